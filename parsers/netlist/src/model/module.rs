//! Modules and their nets.

use super::names::Names;
use super::segment::{Header, Run, RunKind};
use super::{
    Connection, Context, Declaration, Instance, Item, NamedValue, Netlist, debug_as, expr,
};
use bstr::{BStr, ByteSlice};
use std::path::Path;
use std::sync::LazyLock;

/// The place of a run in a netlist.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RunIndex {
    pub segment: u32,
    pub run: u32,
}

#[derive(Debug, Default)]
pub(crate) struct ModuleEntry {
    pub header: RunIndex,
    pub end: RunIndex,
    pub scope: Scope,
}

/// The names that a module declares or connects.
#[derive(Debug, Default)]
pub(crate) struct Scope {
    pub names: Names,
    /// The sorted ids of the names that are not nets: parameters and variables.
    pub non_nets: Vec<u32>,
}

impl Scope {
    pub fn empty() -> &'static Self {
        static EMPTY: LazyLock<Scope> = LazyLock::new(Scope::default);
        &EMPTY
    }

    pub fn net_count(&self) -> usize {
        self.names.len() - self.non_nets.len()
    }

    #[inline]
    pub fn net(&self, id: u32) -> Option<Net<'_>> {
        self.non_nets.binary_search(&id).is_err().then_some(Net { scope: self, id })
    }
}

/// A module definition.
#[derive(Clone, Copy)]
pub struct Module<'a> {
    pub(crate) netlist: &'a Netlist,
    pub(crate) entry: &'a ModuleEntry,
}

impl<'a> Module<'a> {
    pub(crate) fn new(netlist: &'a Netlist, entry: &'a ModuleEntry) -> Self {
        Self { netlist, entry }
    }

    /// The module's name.
    pub fn name(self) -> &'a BStr {
        let (context, header) = self.header();
        context.segment.symbols.get(header.name).as_bstr()
    }

    /// The file that holds its header.
    pub fn file(self) -> &'a Path {
        &self.header().1.file
    }

    /// The line of the word `module`, from 1.
    pub fn line(self) -> u64 {
        self.header().1.line.into()
    }

    /// The attributes before the word `module`.
    pub fn attributes(self) -> impl Iterator<Item = NamedValue<'a>> {
        let (context, header) = self.header();
        expr::named_values(context, header.attributes)
    }

    /// The entries of the header's port list. Only `.name(...)` has a [`Connection::pin`].
    pub fn ports(self) -> impl ExactSizeIterator<Item = Connection<'a>> {
        let (context, header) = self.header();
        let ports = &context.segment.ports[header.ports.start as usize..header.ports.end as usize];
        ports.iter().map(move |&link| Connection::new(context, link))
    }

    /// What the header itself declares: parameters, then the ports of an ANSI header.
    pub fn header_declarations(self) -> impl Iterator<Item = Declaration<'a>> {
        let (context, header) = self.header();
        header.declarators.clone().map(move |index| Declaration::new(context, index))
    }

    /// The items of the body, in order. A statement with several entries gives an item for each.
    pub fn items(self) -> impl Iterator<Item = Item<'a>> {
        self.runs().flat_map(|(context, run)| {
            run.entries.clone().filter_map(move |index| Item::new(context, run.kind, index))
        })
    }

    /// The cell, module and gate instances, in order.
    pub fn instances(self) -> impl Iterator<Item = Instance<'a>> {
        self.runs().filter(|(_, run)| run.kind == RunKind::Instances).flat_map(|(context, run)| {
            run.entries.clone().map(move |index| Instance::new(context, index))
        })
    }

    /// Every net, declared or implicit, once.
    pub fn nets(self) -> impl Iterator<Item = Net<'a>> {
        let scope = &self.entry.scope;
        (0..scope.names.len() as u32).filter_map(|id| scope.net(id))
    }

    pub(crate) fn header(self) -> (Context<'a>, &'a Header) {
        let context = self.context(self.entry.header.segment);
        let run = &context.segment.runs[self.entry.header.run as usize];
        (context, &context.segment.headers[run.entries.start as usize])
    }

    /// The runs between the header and `endmodule`.
    pub(crate) fn runs(self) -> impl Iterator<Item = (Context<'a>, &'a Run)> {
        let ModuleEntry { header, end, .. } = self.entry;
        (header.segment..=end.segment).flat_map(move |segment| {
            let context = self.context(segment);
            let runs = &context.segment.runs;
            let from = if segment == header.segment { header.run as usize + 1 } else { 0 };
            let to = if segment == end.segment { end.run as usize } else { runs.len() };
            runs[from..to].iter().map(move |run| (context, run))
        })
    }

    fn context(self, segment: u32) -> Context<'a> {
        Context { segment: &self.netlist.segments[segment as usize], scope: &self.entry.scope }
    }
}

/// A net of one module: a scalar, a whole bus or an array. Equal views are the same net.
#[derive(Clone, Copy)]
pub struct Net<'a> {
    pub(crate) scope: &'a Scope,
    pub(crate) id: u32,
}

impl<'a> Net<'a> {
    /// The net's name.
    pub fn name(self) -> &'a BStr {
        self.scope.names.get(self.id).as_bstr()
    }
}

impl PartialEq for Net<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.scope, other.scope)
    }
}

impl Eq for Net<'_> {}

impl std::hash::Hash for Net<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.id, std::ptr::from_ref(self.scope)).hash(state);
    }
}

debug_as!(Module, name);
debug_as!(Net, name);
