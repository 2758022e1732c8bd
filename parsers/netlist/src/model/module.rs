//! Modules.

use super::segment::{Header, Run, RunKind};
use super::{
    Connection, Context, Declaration, Instance, ModuleEntry, ModuleId, NamedValue, Net, Netlist,
    debug_as, expr,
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

    /// Whether it comes from a [library file](crate::Source::library) or a library folder.
    pub fn is_library(self) -> bool {
        self.entry.is_library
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
        ports.iter().map(move |&link| Connection::of_port(context, link))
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
