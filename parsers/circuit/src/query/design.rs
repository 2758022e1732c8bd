//! The design that is asked about: its tops, and what its instances are instances of.

use super::scope::Scope;
use crate::error::{Error, Result};
use crate::link::no_such_module;
use crate::{Cell, Library, limits};
use gatebench_netlist::{Instance, Module, Netlist, Root};
use hashbrown::HashSet;

/// Answers questions about a netlist as it now stands. It costs nothing to make.
///
/// The first question about a module indexes it, and edits keep that index up to date. So a question
/// takes time for what it finds, whatever edits have come before it.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    pub(crate) netlist: &'a Netlist,
    pub(crate) library: &'a Library,
    top: Option<&'a [u8]>,
}

/// What an instance is an instance of.
#[derive(Clone, Copy)]
pub struct CellViews<'a> {
    /// It takes precedence, and a module beside it gives only the order of the pins.
    pub cell: Option<&'a Cell>,
    pub module: Option<Module<'a>>,
    /// Whether it is a built-in or user-defined primitive.
    pub is_gate: bool,
}

impl<'a> CellViews<'a> {
    pub fn is_known(self) -> bool {
        self.cell.is_some() || self.module.is_some() || self.is_gate
    }

    /// Its module, if the hierarchy goes on inside it.
    pub fn inside(self) -> Option<Module<'a>> {
        self.module.filter(|module| self.cell.is_none() && !module.is_leaf())
    }

    /// Its module, if edits go on inside it. That holds even once they have emptied it.
    pub fn editable(self) -> Option<Module<'a>> {
        self.module.filter(|it| self.cell.is_none() && !it.is_library() && it.has_body())
    }
}

impl<'a> Query<'a> {
    /// `library` and `top` are those of [`Circuit::link`](crate::Circuit::link).
    pub fn new(netlist: &'a Netlist, library: &'a Library, top: Option<&'a [u8]>) -> Self {
        Self { netlist, library, top }
    }

    pub(crate) fn named(&self, cell: &[u8]) -> CellViews<'a> {
        let (liberty, module) = (self.library.cell(cell), self.netlist.find_module(cell));
        let is_gate = liberty.is_none() && module.is_none() && self.netlist.is_primitive(cell);
        CellViews { cell: liberty, module, is_gate }
    }

    pub(crate) fn callee(&self, instance: Instance<'a>) -> CellViews<'a> {
        match instance.is_primitive() {
            true => CellViews { cell: None, module: None, is_gate: true },
            false => self.named(instance.cell()),
        }
    }

    fn chosen_top(&self) -> Result<Option<Module<'a>>> {
        let find =
            |name| self.netlist.find_module(name).ok_or_else(|| no_such_module(self.netlist, name));
        self.top.map(find).transpose()
    }

    pub(crate) fn roots(&self, kind: Root) -> Vec<Module<'a>> {
        let roots = self.netlist.roots(kind);
        roots.filter(|root| self.library.cell(root.name()).is_none()).collect()
    }

    /// The top that was chosen, or else each module that nothing instantiates. Those that only declare
    /// count if there is no other.
    ///
    /// # Errors
    /// Fails if the chosen top names no module.
    pub fn tops(&self) -> Result<Vec<Module<'a>>> {
        if let Some(top) = self.chosen_top()? {
            return Ok(vec![top]);
        }
        let mut tops = [Root::Top, Root::Orphan, Root::Stub].map(|kind| self.roots(kind)).concat();
        if tops.iter().any(|top| !top.is_leaf()) {
            tops.retain(|top| !top.is_leaf());
        }
        tops.sort_by_key(|top| (top.original(), top.id()));
        Ok(tops)
    }

    /// The tops, without the modules that are tops only because edits took their last instance.
    pub(crate) fn intended_tops(&self) -> Result<Vec<Module<'a>>> {
        let tops = if self.top.is_some() { Vec::new() } else { self.roots(Root::Top) };
        if tops.is_empty() { self.tops() } else { Ok(tops) }
    }

    /// Its instances of the modules in which edits go on.
    pub(crate) fn children(
        &self,
        module: Module<'a>,
    ) -> impl Iterator<Item = (Instance<'a>, Module<'a>)> + use<'a> {
        let library = self.library;
        module
            .children()
            .filter(move |(_, child)| library.cell(child.name()).is_none() && child.has_body())
    }

    /// `roots` and the modules below them, with each set of values that their parameters take. Each
    /// stands after those that it instantiates.
    pub(crate) fn scopes_below(&self, roots: &[Module<'a>]) -> Result<Vec<Scope<'a>>> {
        let (mut done, mut seen, mut open) = (Vec::new(), HashSet::new(), HashSet::new());
        let (mut stack, most) = (Vec::new(), self.netlist.module_bound() + limits::VARIANTS);
        for &root in roots {
            let mut next = Some(Scope::new(root, &[]));
            loop {
                if let Some(scope) =
                    next.take().filter(|it| seen.insert((it.module.id(), it.variant)))
                {
                    open.insert(scope.module.id());
                    stack.push((self.children(scope.module), scope));
                }
                let Some((children, scope)) = stack.last_mut() else { break };
                match children.next() {
                    Some((instance, child)) if open.contains(&child.id()) => {
                        return Err(Error::endless(instance));
                    }
                    Some((instance, _)) if seen.len() > most => {
                        return Err(Error::too_many_variants(instance));
                    }
                    Some((instance, child)) => next = Some(scope.enter(instance, child)),
                    None => {
                        open.remove(&scope.module.id());
                        done.extend(stack.pop().map(|(_, scope)| scope));
                    }
                }
            }
        }
        Ok(done)
    }
}
