//! Gives instances modules of their own, and removes the modules that are not used.

use super::editor::CircuitEditor;
use crate::Query;
use crate::error::{Error, Result};
use crate::limits::UNIQUE_MODULES;
use bstr::{BStr, BString};
use gatebench_netlist::{InstanceId, Module, ModuleId, Removed, Root, TextKind, Wires};
use hashbrown::{HashMap, HashSet};

/// What [`CircuitEditor::uniquify`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Uniquified {
    /// The number of copies that it made.
    pub copies: usize,
    /// The unused modules that it removed.
    pub removed_modules: Vec<BString>,
}

/// For each module that has been copied, the number in the name of its last copy.
type Counters = HashMap<ModuleId, u64>;

fn is_shared(module: Module<'_>) -> bool {
    module.instantiations().nth(1).is_some() || module.hidden_holders().next().is_some()
}

impl<'a> Query<'a> {
    /// The tops, and the modules that are used in ways that edits cannot follow.
    pub(super) fn anchors(&self) -> Result<Vec<Module<'a>>> {
        let (netlist, mut all) = (self.netlist, self.intended_tops()?);
        let is_hidden = |module: &Module<'_>| {
            module.hidden_holders().next().is_some()
                || netlist.is_step(module.name()) && module.instantiations().next().is_none()
                || module.instantiations().any(|instance| instance.module().is_library())
        };
        all.extend(netlist.modules().filter(|module| !module.is_library()).filter(is_hidden));
        // Such a module is there to annotate the others.
        all.extend(netlist.roots(Root::Stub).filter(|module| module.has_far_defparams()));
        Ok(all)
    }

    /// How many instances of modules, and how many statements, the flattened design has.
    pub(super) fn expanded_size(&self, tops: &[Module<'a>]) -> Result<(u64, u64)> {
        let mut sizes: HashMap<_, (u64, u64)> = HashMap::new();
        for scope in self.scopes_below(tops)? {
            let mut size = (1u64, scope.module.items().count() as u64);
            for (instance, child) in self.children(scope.module) {
                let each = sizes[&(child.id(), scope.enter(instance, child).variant)];
                let elements = scope.array(instance).map_or(1, |span| span.len());
                size.0 = size.0.saturating_add(each.0.saturating_mul(elements));
                size.1 = size.1.saturating_add(each.1.saturating_mul(elements));
            }
            sizes.insert((scope.module.id(), scope.variant), size);
        }
        Ok(sizes.into_values().fold((0, 0), |most, size| (most.0.max(size.0), most.1.max(size.1))))
    }
}

impl CircuitEditor<'_> {
    /// The modules that this editor has copied, each as the names of the original and the copy.
    pub fn copies(&self) -> Vec<(&BStr, &BStr)> {
        let name = |id| self.netlist().module(id).map(Module::name);
        self.copies.iter().filter_map(|&[original, copy]| name(original).zip(name(copy))).collect()
    }

    /// Removes the one instance that each path names. A module on the way that is also used elsewhere
    /// is copied first, as `NAME_1` or the next that is free.
    ///
    /// # Errors
    /// Fails if a path names no single instance, or if kept text or a hierarchical name mentions it.
    pub fn remove_paths(&mut self, paths: &[impl AsRef<[u8]>]) -> Result<Removed> {
        let mut routes = Vec::new();
        for path in paths {
            let (steps, mut needs_copy) = (self.query().instance(path)?, false);
            for &(module, _) in &steps[1..] {
                needs_copy |= is_shared(self.netlist().editable(module.id())?);
                needs_copy.then(|| self.check_copy(module.id())).transpose()?;
            }
            self.check_removable(steps[steps.len() - 1].1.id())?;
            let route = steps.iter().map(|(module, step)| (module.id(), step.name().to_owned()));
            routes.push(Vec::from_iter(route));
        }
        // What lies inside an instance that goes needs no copy.
        routes.sort_unstable();
        routes.dedup_by(|inner, outer| inner.starts_with(outer));
        let (mut ids, mut counters) = (Vec::new(), Counters::new());
        for route in routes {
            let find = |module: Module<'_>, name| {
                module.find_instance(name).expect("the path led through it").id()
            };
            let mut id = find(self.netlist().editable(route[0].0)?, &route[0].1);
            for (_, name) in &route[1..] {
                let module = self.query().callee(self.instance(id)?).module;
                let module = module.expect("the path led through it");
                let mut own = module.id();
                if is_shared(module) {
                    own = self.give_copy(id, own, &mut counters)?;
                }
                id = find(self.netlist().editable(own)?, name);
            }
            ids.push(id);
        }
        Ok(self.editor.remove_instances(&ids, Wires::Remove)?)
    }

    /// Makes an instance of `module` the only instance of a copy of it.
    fn give_copy(
        &mut self,
        id: InstanceId,
        module: ModuleId,
        counters: &mut Counters,
    ) -> Result<ModuleId> {
        let (netlist, copied) = (self.netlist(), self.netlist().editable(module)?);
        let (stem, query) = (netlist.module(copied.original()).unwrap_or(copied), self.query());
        let number = counters.entry(stem.id()).or_default();
        let name = loop {
            *number += 1;
            let name = [stem.name(), format!("_{number}").as_bytes()].concat();
            if !query.named(&name).is_known() && !netlist.uses_leaf(&name) {
                break name;
            }
        };
        let copy = self.editor.copy_module(module, &name)?;
        self.editor.set_cell(id, &name)?;
        self.copies.push([module, copy]);
        Ok(copy)
    }

    /// Gives each instance of a module its own copy, and removes the modules that are not used. The
    /// first instance keeps the original. The elements of an array share one copy.
    ///
    /// # Errors
    /// Fails if a module contains itself, or if a hierarchical name starts with a shared one's name.
    pub fn uniquify(&mut self) -> Result<Uniquified> {
        let (query, anchors) = (self.query(), self.query().anchors()?);
        let tops = query.intended_tops()?;
        if query.expanded_size(&tops)?.0 > UNIQUE_MODULES {
            return Err(Error::new(format!("that would make more than {UNIQUE_MODULES} modules")));
        }
        let mut shared = HashSet::new();
        for module in query.scopes_below(&tops)?.iter().rev().map(|scope| scope.module) {
            if is_shared(module) || shared.contains(&module.id()) {
                self.check_copy(module.id())?;
                shared.extend(query.children(module).map(|(_, child)| child.id()));
            }
        }
        let mut taken: HashSet<_> = anchors.iter().map(|module| module.id()).collect();
        let (mut waiting, before) =
            (Vec::from_iter(tops.iter().map(|top| top.id())), self.copies.len());
        let (mut next, mut counters) = (0, Counters::new());
        while let Some(&parent) = waiting.get(next) {
            let children = self.query().children(self.netlist().editable(parent)?);
            for (id, mut child) in Vec::from_iter(children.map(|(it, child)| (it.id(), child.id())))
            {
                if !taken.insert(child) {
                    child = self.give_copy(id, child, &mut counters)?;
                }
                waiting.push(child);
            }
            next += 1;
        }
        let copies = self.copies.len() - before;
        Ok(Uniquified { copies, removed_modules: self.remove_unused_modules()? })
    }

    /// Removes the modules that the top does not use, outside library files, and gives their names.
    /// A module that lost its last instance to an edit is no top.
    ///
    /// # Errors
    /// Fails if the chosen top names no module.
    pub fn remove_unused_modules(&mut self) -> Result<Vec<BString>> {
        let (netlist, mut waiting) = (self.netlist(), self.query().anchors()?);
        // A library's modules, and those that a hierarchical name may start with, stay in any case.
        waiting
            .extend(netlist.modules().filter(|it| it.is_library() || netlist.is_step(it.name())));
        let mut used = HashSet::new();
        while let Some(module) = waiting.pop() {
            if used.insert(module.id()) {
                // Encrypted text may instantiate any.
                if module.has_text(TextKind::Protected) && !module.is_library() {
                    return Ok(Vec::new());
                }
                waiting.extend(module.children().map(|(_, child)| child));
            }
        }
        let going = netlist.modules().filter(|module| !used.contains(&module.id()));
        let (ids, names): (Vec<_>, _) =
            going.map(|module| (module.id(), module.name().to_owned())).unzip();
        self.editor.remove_modules(&ids)?;
        Ok(names)
    }
}
