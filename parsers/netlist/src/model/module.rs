//! Modules.

use super::indexes::ModuleIndexes;
use super::segment::{Header, Run, RunKind, Tree};
use super::{
    Connection, Context, Declaration, Instance, ModuleEdits, ModuleEntry, ModuleId, NamedValue,
    Net, Netlist, debug_as, expr,
};
use bstr::{BStr, ByteSlice};
use std::path::Path;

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

    /// An id that [`Netlist::module`] turns back into this module.
    #[inline]
    pub fn id(self) -> ModuleId {
        self.entry.scope.module
    }

    /// The module's name.
    pub fn name(self) -> &'a BStr {
        let (context, header) = self.header();
        let new = self.edits().and_then(|edits| edits.name.as_deref());
        new.unwrap_or_else(|| context.segment.symbols.get(header.name)).as_bstr()
    }

    /// The file that holds its header.
    pub fn file(self) -> &'a Path {
        &self.header().1.file
    }

    /// The line of the word `module`, from 1.
    pub fn line(self) -> u64 {
        self.header().1.line.into()
    }

    /// Whether it comes from a [library file](crate::Source::library) or a library folder.
    pub fn is_library(self) -> bool {
        self.entry.is_library
    }

    /// The attributes before the word `module`.
    pub fn attributes(self) -> impl Iterator<Item = NamedValue<'a>> {
        let (context, tree) = self.attribute_tree();
        expr::named_values(context, tree)
    }

    pub(crate) fn attribute_tree(self) -> (Context<'a>, Option<Tree>) {
        let (context, header) = self.header();
        match self.edits().and_then(|edits| edits.attributes) {
            Some(Some(tree)) => (context.side(), Some(tree)),
            Some(None) => (context, None),
            None => (context, header.attributes),
        }
    }

    /// The entries of the header's port list. Only `.name(...)` has a [`Connection::pin`].
    pub fn ports(self) -> impl ExactSizeIterator<Item = Connection<'a>> {
        let edited = self.edits().and_then(|edits| edits.ports.as_ref());
        let count = edited.map_or(self.header().1.ports.len(), |ports| ports.len());
        (0..count).map(move |position| self.port(position))
    }

    /// The port at `position`, which must be there.
    pub fn port(self, position: usize) -> Connection<'a> {
        let (context, header) = self.header();
        match self.edits().and_then(|edits| edits.ports.as_ref()) {
            Some(ports) => Connection { context, pin_word: None, wide: ports[position].1 },
            None => {
                let ports = header.ports.start as usize..header.ports.end as usize;
                Connection::of_port(context, context.segment.ports[ports][position])
            }
        }
    }

    /// A number that a port keeps when others go.
    pub(crate) fn port_serial(self, position: usize) -> u32 {
        let edited = self.edits().and_then(|edits| edits.ports.as_ref());
        edited.map_or(position as u32, |ports| ports[position].0)
    }

    pub(crate) fn port_position(self, serial: u32) -> Option<usize> {
        match self.edits().and_then(|edits| edits.ports.as_ref()) {
            Some(ports) => ports.binary_search_by_key(&serial, |port| port.0).ok(),
            None => Some(serial as usize),
        }
    }

    pub(crate) fn port_by_serial(self, serial: u32) -> Option<Connection<'a>> {
        self.port_position(serial).map(|position| self.port(position))
    }

    /// What the header itself declares: parameters, then the ports of an ANSI header.
    pub fn header_declarations(self) -> impl Iterator<Item = Declaration<'a>> {
        let (context, header) = self.header();
        let added = self.entry.side.zip(self.entry.edits.as_ref()).into_iter();
        let added = added.flat_map(move |(side, edits)| {
            edits.header_declarators.iter().map(move |&index| (self.context(side), index))
        });
        let all = header.declarators.clone().map(move |index| (context, index)).chain(added);
        all.filter_map(|(context, index)| Declaration::live(context, index))
    }

    /// The cell, module and gate instances, in order.
    pub fn instances(self) -> impl Iterator<Item = Instance<'a>> {
        self.runs().filter(|(_, run)| run.kind == RunKind::Instances).flat_map(|(context, run)| {
            run.entries.clone().filter_map(move |index| Instance::live(context, index))
        })
    }

    /// Every net, declared or implicit, once.
    pub fn nets(self) -> impl Iterator<Item = Net<'a>> {
        let scope = &self.entry.scope;
        scope.names.ids().filter_map(|id| scope.net(id))
    }

    /// The number of those.
    pub fn net_count(self) -> usize {
        self.entry.scope.net_count()
    }

    /// A number above the [`Net::index`] of every net. Some numbers below it are no net's.
    #[inline]
    pub fn net_bound(self) -> usize {
        self.entry.scope.names.bound()
    }

    /// The net with this [`Net::index`].
    #[inline]
    pub fn net_at(self, index: usize) -> Option<Net<'a>> {
        let scope = &self.entry.scope;
        scope.net(index as u32).filter(|_| scope.names.contains(index))
    }

    /// The module whose text it has: itself, unless it is a copy.
    pub fn original(self) -> ModuleId {
        self.edits().and_then(|edits| edits.original).unwrap_or(self.id())
    }

    /// Whether the header itself declares the ports.
    pub(crate) fn is_ansi(self) -> bool {
        let (context, header) = self.header();
        let last = header.declarators.clone().next_back();
        last.is_some_and(|last| context.segment.declarators.detail(last).head.kind.is_port())
    }

    #[inline]
    pub(crate) fn edits(self) -> Option<&'a ModuleEdits> {
        self.entry.edits.as_deref()
    }

    pub(crate) fn indexes(self) -> &'a ModuleIndexes {
        self.entry.indexes.get_or_init(Box::default)
    }

    pub(crate) fn header(self) -> (Context<'a>, &'a Header) {
        self.context(self.entry.header.segment).header()
    }

    /// The runs between the header and `endmodule`. Their entries may have tombstones.
    pub(crate) fn runs(self) -> impl Iterator<Item = (Context<'a>, &'a Run)> {
        self.added_runs(true).chain(self.read_runs()).chain(self.added_runs(false))
    }

    /// What edits added: declarations, which stand first in the body, or all else, which stands last.
    pub(crate) fn added_runs(
        self,
        declarations: bool,
    ) -> impl Iterator<Item = (Context<'a>, &'a Run)> {
        self.entry.side.into_iter().flat_map(move |side| {
            let context = self.context(side);
            let is_wanted = move |run: &&Run| (run.kind == RunKind::Declarations) == declarations;
            context.segment.runs.iter().filter(is_wanted).map(move |run| (context, run))
        })
    }

    fn read_runs(self) -> impl Iterator<Item = (Context<'a>, &'a Run)> {
        let runs =
            self.own_runs().map(|(context, number)| (context, &context.segment.runs[number]));
        runs.filter(|(_, run)| !matches!(run.kind, RunKind::Header | RunKind::EndModule))
    }

    /// The number of each run from the header to `endmodule`, without those that edits added.
    pub(crate) fn own_runs(self) -> impl Iterator<Item = (Context<'a>, usize)> {
        let ModuleEntry { header, end, .. } = self.entry;
        (header.segment..=end.segment).flat_map(move |segment| {
            let context = self.context(segment);
            let from = if segment == header.segment { header.run as usize } else { 0 };
            let to = if segment == end.segment {
                end.run as usize + 1
            } else {
                context.segment.runs.len()
            };
            (from..to).map(move |number| (context, number))
        })
    }

    #[inline]
    pub(crate) fn context(self, segment: u32) -> Context<'a> {
        let Self { netlist, entry } = self;
        Context { netlist, segment: &netlist.segments[segment as usize], scope: &entry.scope }
    }
}

debug_as!(Module, name);

impl<'a> Context<'a> {
    pub fn module(self) -> Module<'a> {
        Module::new(self.netlist, &self.netlist.modules[self.scope.module.index()])
    }
}
