//! How a netlist is stored: one segment of flat arrays for each chunk of its text.
//!
//! Indices in a segment point into that same segment, except for the ids of nets, which belong to
//! the module, and those of shapes. So threads fill segments on their own, and nothing is copied to join them.

pub use super::tree::{Form, Tree};
pub(crate) use super::tree::{Leaf, Node};

use super::bits::Bits;
use super::column::Column;
use super::link::{Link, Links, Overflow};
use super::names::{Name, Names};
use super::places::Places;
use super::pragmas::Pragmas;
use super::{DataType, DeclarationKind, InstanceId, NetId, ShapeId, TextKind};
use crate::array::Array;
use bytes::BytesMut;
use hashbrown::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

// What there are millions of.
const _: () = {
    assert!(size_of::<Link>() == 4);
    assert!(size_of::<Name>() == 8);
    assert!(size_of::<Node>() == 8);
    assert!(size_of::<InstanceDetail>() == 16);
    assert!(size_of::<AssignmentEntry>() == 20);
    assert!(size_of::<NetId>() == 8);
    assert!(size_of::<InstanceId>() == 12);
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Segment {
    /// Its index among the netlist's segments.
    pub number: u32,
    /// Absent from those that edits made, such as the side segment that holds what they added to a module.
    pub source: Option<SourceRange>,
    /// The items in their order.
    pub runs: Array<Run>,
    pub headers: Vec<Header>,
    pub ports: Vec<Link>,
    pub declarators: Declarators,
    pub instances: Instances,
    pub links: Links,
    pub overflow: Overflow,
    /// The connections that were read. Instances may share links, so there can be fewer of those.
    pub connections: u64,
    /// Continuous assignments and `defparam`s.
    pub assignments: Array<AssignmentEntry>,
    pub assignment_places: Places,
    /// Entries may share a tree.
    pub nodes: Array<Node>,
    pub texts: Vec<TextEntry>,
    /// Literals, and the names that are neither nets nor in shapes.
    pub symbols: Names,
    pub pragmas: Vec<Pragmas>,
}

impl Segment {
    pub fn empty(number: u32) -> Self {
        Self { number, nodes: vec![Node::PLACEHOLDER].into(), ..Self::default() }
    }
}

/// What edits did to the entries of one segment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Changes {
    pub removed_instances: Bits,
    pub removed_declarators: Bits,
    pub removed_assignments: Bits,
    /// For an entry that was changed, its index in the side segment.
    pub replaced_instances: HashMap<u32, u32>,
    pub replaced_assignments: HashMap<u32, u32>,
}

/// What edits did to the entries of one module. Copies of a module share its segments, but not this.
#[derive(Clone, Debug, Default)]
pub(crate) struct ModuleChanges {
    /// The segment of its header, which `read` starts with.
    pub first: u32,
    pub read: Vec<Option<Box<Changes>>>,
    pub side: Option<Box<Changes>>,
}

impl ModuleChanges {
    #[inline]
    pub fn of(&self, segment: &Segment) -> Option<&Changes> {
        match segment.source {
            Some(_) => self.read.get((segment.number - self.first) as usize)?.as_deref(),
            None => self.side.as_deref(),
        }
    }
}

/// The text that a segment was read from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SourceRange {
    /// Offsets in the preprocessed text of all the sources, end to end.
    pub bytes: Range<u64>,
    pub hash: u64,
}

impl SourceRange {
    pub fn new(start: u64, text: &[u8]) -> Self {
        Self { bytes: start..start + text.len() as u64, hash: crc_fast::crc64_nvme(text) }
    }
}

/// An index, and whether its entry shares a statement with the entry before it.
#[inline(always)]
pub(crate) fn tagged(index: u32, continues: bool) -> u32 {
    index << 1 | u32::from(continues)
}

/// One row for each instance.
#[derive(Clone, Debug, Default)]
pub(crate) struct Instances {
    /// A name ends where the next one starts.
    pub name_starts: Column,
    pub names: BytesMut,
    /// An instance has a link for each pin of its shape.
    pub link_starts: Column,
    /// Indices of `shape_ids`, which are smaller than the ids themselves.
    pub shapes: Column,
    pub shape_ids: Vec<ShapeId>,
    /// [`tagged`]: 0, or one more than an index of `details`.
    pub tags: Column,
    pub details: Array<InstanceDetail>,
    pub places: Places,
}

impl Instances {
    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.shapes.len()
    }

    #[inline(always)]
    pub fn name_range(&self, index: u32) -> Range<usize> {
        let is_last = index + 1 == self.len();
        let end = if is_last { self.names.len() } else { self.name_starts.get(index + 1) as usize };
        self.name_starts.get(index) as usize..end
    }

    #[inline(always)]
    pub fn continues(&self, index: u32) -> bool {
        self.tags.get(index) & 1 != 0
    }

    #[inline(always)]
    pub fn detail(&self, index: u32) -> InstanceDetail {
        let detail = (self.tags.get(index) >> 1).checked_sub(1);
        detail.map_or_else(InstanceDetail::default, |detail| self.details[detail as usize])
    }
}

/// One row for each name of a declaration.
#[derive(Clone, Debug, Default)]
pub(crate) struct Declarators {
    /// Ids in the module's scope, which may be those of aliases.
    pub names: Column,
    /// [`tagged`] indices of `details`.
    pub tags: Column,
    pub details: Array<DeclarationDetail>,
    /// The first row of each statement, and its place.
    pub statements: Column,
    pub places: Places,
}

impl Declarators {
    /// The segment's first row does so where a long statement was cut.
    #[inline(always)]
    pub fn continues(&self, index: u32) -> bool {
        self.tags.get(index) & 1 != 0
    }

    #[inline(always)]
    pub fn detail(&self, index: u32) -> &DeclarationDetail {
        &self.details[self.tags.get(index) as usize >> 1]
    }
}

/// Consecutive items of one kind: a range of the array that holds that kind.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub kind: RunKind,
    pub entries: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RunKind {
    Header,
    EndModule,
    Declarations,
    Instances,
    Assigns,
    Defparams,
    Text,
}

#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub name: u32,
    pub attributes: Option<Tree>,
    pub ports: Range<u32>,
    /// Parameters, then the ports of an ANSI header.
    pub declarators: Range<u32>,
    pub file: Arc<Path>,
    pub line: u32,
    pub column: u32,
}

/// What a declaration says before its names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DeclarationHead {
    /// A [`Form::Attributes`].
    pub attributes: Option<Tree>,
    /// Whether it declares ports, nets or parameters.
    pub kind: DeclarationKind,
    /// `wire`, `reg` and so on.
    pub data_type: Option<DataType>,
    /// A [`Form::List`] of names.
    pub strength: Option<Tree>,
    /// True for `vectored`, false for `scalared`.
    pub vectored: Option<bool>,
    /// Whether it says `signed`.
    pub signed: bool,
    /// A [`Form::Range`].
    pub range: Option<Tree>,
    /// A [`Form::List`] of values.
    pub delay: Option<Tree>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DeclarationDetail {
    pub head: DeclarationHead,
    pub dimensions: Option<Tree>,
    pub value: Option<Tree>,
}

/// What an instantiation or an `assign` says before its entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// A [`Form::Attributes`].
    pub attributes: Option<Tree>,
    /// A [`Form::List`] of names.
    pub strength: Option<Tree>,
    /// The parameters or delays after `#`: a [`Form::List`] of values or of [`Form::Named`].
    pub parameters: Option<Tree>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct InstanceDetail {
    pub modifiers: Modifiers,
    pub range: Option<Tree>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct AssignmentEntry {
    pub modifiers: Modifiers,
    pub target: Tree,
    pub value: Tree,
}

#[derive(Clone, Debug)]
pub(crate) struct TextEntry {
    pub kind: TextKind,
    pub attributes: Option<Tree>,
    pub text: Box<[u8]>,
}
