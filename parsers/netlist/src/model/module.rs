//! Modules and their nets.

use super::lookup::ByName;
use super::module_changes::ModuleEdits;
use super::segment::{Header, Run, RunKind};
use super::{
    Connection, Context, Declaration, Instance, InstanceId, Item, ModuleId, NamedValue, NetId,
    Netlist, Scope, debug_as, expr,
};
use bstr::{BStr, ByteSlice};
use std::path::Path;

/// The place of a run in a netlist.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RunIndex {
    pub segment: u32,
    pub run: u32,
}

#[derive(Debug)]
pub(crate) struct ModuleEntry {
    pub header: RunIndex,
    pub end: RunIndex,
    /// The segment that holds what edits added.
    pub side: Option<u32>,
    pub scope: Scope,
    pub instances_by_name: ByName<InstanceId>,
    pub is_library: bool,
    pub edits: Option<Box<ModuleEdits>>,
}

impl ModuleEntry {
    pub fn new(header: RunIndex, end: RunIndex, scope: Scope) -> Self {
        Self {
            header,
            end,
            side: None,
            scope,
            instances_by_name: ByName::default(),
            is_library: false,
            edits: None,
        }
    }

    #[inline]
    pub fn is_removed(&self) -> bool {
        self.edits.as_ref().is_some_and(|edits| edits.is_removed)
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

    /// The items of the body, in order. A statement with several entries gives an item for each.
    pub fn items(self) -> impl Iterator<Item = Item<'a>> {
        self.runs().flat_map(|(context, run)| {
            run.entries.clone().filter_map(move |index| Item::new(context, run.kind, index))
        })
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
        let context = self.context(self.entry.header.segment);
        let run = &context.segment.runs[self.entry.header.run as usize];
        (context, &context.segment.headers[run.entries.start as usize])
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

/// A net of one module: a scalar, a whole bus or an array. Equal views are the same net.
#[derive(Clone, Copy)]
pub struct Net<'a> {
    pub(crate) scope: &'a Scope,
    pub(crate) id: u32,
}

impl<'a> Net<'a> {
    /// An id that [`Netlist::net`] turns back into this net.
    #[inline]
    pub fn id(self) -> NetId {
        NetId { module: self.scope.module, index: self.id }
    }

    /// A number below [`Module::net_bound`], for arrays over the module's nets.
    #[inline]
    pub fn index(self) -> usize {
        self.id as usize
    }

    /// The net's name.
    #[inline]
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
