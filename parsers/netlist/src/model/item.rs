//! The items of a netlist or a module, and the two smallest kinds: assignments and kept text.

use super::places::Places;
use super::segment::{AssignmentEntry, RunKind, TextEntry};
use super::{
    Context, Declaration, EntryId, Expr, Instance, Module, NamedValue, TextKind, debug_as, expr,
};
use bstr::{BStr, ByteSlice};
use std::path::Path;

/// One thing in a netlist or in a module's body.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Item<'a> {
    /// A module definition. Modules do not nest.
    Module(Module<'a>),
    /// One name of a port, net or parameter declaration.
    Declaration(Declaration<'a>),
    /// One instance.
    Instance(Instance<'a>),
    /// One `lhs = rhs` of an `assign`.
    Assign(Assignment<'a>),
    /// One `path = value` of a `defparam`.
    Defparam(Assignment<'a>),
    /// Something that is kept as text.
    Text(Text<'a>),
}

impl<'a> Item<'a> {
    #[inline]
    pub(crate) fn new(context: Context<'a>, kind: RunKind, index: u32) -> Option<Self> {
        Some(match kind {
            RunKind::Header | RunKind::EndModule => return None,
            RunKind::Declarations => Self::Declaration(Declaration::live(context, index)?),
            RunKind::Instances => Self::Instance(Instance::live(context, index)?),
            RunKind::Assigns => Self::Assign(Assignment::live(context, index)?),
            RunKind::Defparams => Self::Defparam(Assignment::live(context, index)?),
            RunKind::Text => Self::Text(Text::new(context, index)),
        })
    }
}

impl<'a> Module<'a> {
    /// The items of the body, in order. A statement with several entries gives an item for each.
    pub fn items(self) -> impl Iterator<Item = Item<'a>> {
        self.runs().flat_map(|(context, run)| {
            run.entries.clone().filter_map(move |index| Item::new(context, run.kind, index))
        })
    }
}

/// A continuous assignment or a `defparam`.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) entry: &'a AssignmentEntry,
    /// Where it was first. After a change `context` and `entry` are elsewhere.
    id: EntryId,
}

impl<'a> Assignment<'a> {
    /// The assignment at `index` as edits have left it, unless they have removed it.
    pub(crate) fn live(context: Context<'a>, index: u32) -> Option<Self> {
        let as_read = Self::as_read(context, index);
        let Some(changes) = context.changes() else { return Some(as_read) };
        let aside = |&index| Self { id: as_read.id, ..Self::as_read(context.side(), index) };
        let now = changes.replaced_assignments.get(&index).map_or(as_read, aside);
        (!changes.removed_assignments.contains(index)).then_some(now)
    }

    pub(crate) fn as_read(context: Context<'a>, index: u32) -> Self {
        let id = EntryId { module: context.scope.module, segment: context.segment.number, index };
        Self { context, entry: &context.segment.assignments[index as usize], id }
    }

    /// An id that [`Netlist::assignment`](crate::Netlist::assignment) turns back into this one.
    pub fn id(self) -> EntryId {
        self.id
    }

    /// The file that it stands in.
    pub fn file(self) -> &'a Path {
        self.places().file(self.id.index).unwrap_or_else(|| self.context.file())
    }

    /// The line of its left side, or 0 if an edit added it.
    pub fn line(self) -> u64 {
        self.places().line(self.id.index)
    }

    fn places(self) -> &'a Places {
        &self.context.netlist.segments[self.id.segment as usize].assignment_places
    }

    /// The left side.
    pub fn target(self) -> Expr<'a> {
        Expr::of(self.context, self.entry.target)
    }

    /// The right side.
    pub fn value(self) -> Expr<'a> {
        Expr::of(self.context, self.entry.value)
    }

    /// The attributes of its statement.
    pub fn attributes(self) -> impl Iterator<Item = NamedValue<'a>> {
        expr::named_values(self.context, self.entry.modifiers.attributes)
    }

    /// The keywords of its drive strength.
    pub fn strength(self) -> impl Iterator<Item = &'a BStr> {
        expr::words(self.context, self.entry.modifiers.strength)
    }

    /// The values after `#`.
    pub fn delays(self) -> impl Iterator<Item = Expr<'a>> {
        expr::values(self.context, self.entry.modifiers.parameters)
    }
}

/// An item that is kept as text and written back unchanged.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) entry: &'a TextEntry,
}

impl<'a> Text<'a> {
    pub(crate) fn new(context: Context<'a>, index: u32) -> Self {
        Self { context, entry: &context.segment.texts[index as usize] }
    }

    /// What kind of item it is.
    pub fn kind(self) -> TextKind {
        self.entry.kind
    }

    /// Its text after preprocessing, from its first token to its last, with LF line ends.
    pub fn text(self) -> &'a BStr {
        self.entry.text.as_bstr()
    }

    /// The attributes before it.
    pub fn attributes(self) -> impl Iterator<Item = NamedValue<'a>> {
        expr::named_values(self.context, self.entry.attributes)
    }
}

debug_as!(Assignment, target);
debug_as!(Text, text);
