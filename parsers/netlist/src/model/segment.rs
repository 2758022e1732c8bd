//! How a netlist is stored: one segment of flat arrays for each chunk of its text.
//!
//! Indices in a segment point into that same segment, except for the ids of nets, which belong to
//! the module. So threads fill segments on their own, and nothing is copied to join them.

use super::names::Names;
use super::{DataType, DeclarationKind, Operator, TextKind};
use std::num::NonZeroU32;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

#[derive(Debug, Default)]
pub(crate) struct Segment {
    /// The items in their order.
    pub runs: Vec<Run>,
    pub headers: Vec<Header>,
    pub ports: Vec<Link>,
    pub declarators: Vec<Declarator>,
    pub declaration_details: Vec<DeclarationDetail>,
    pub instances: Vec<InstanceEntry>,
    pub instance_details: Vec<InstanceDetail>,
    pub instance_names: Vec<u8>,
    /// The first instance that comes from each file.
    pub instance_files: Vec<(u32, Arc<Path>)>,
    pub links: Vec<Link>,
    pub wide_links: Vec<WideLink>,
    /// Continuous assignments and `defparam`s.
    pub assignments: Vec<AssignmentEntry>,
    pub nodes: Vec<Node>,
    pub texts: Vec<TextEntry>,
    /// Cell types, pin names, literals and other names that are not nets.
    pub symbols: Names,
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

/// Set on an entry that shares a statement with the entry before it.
pub(crate) const CONTINUES: u32 = 1 << 31;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declarator {
    /// An id in the module's scope.
    pub name: u32,
    /// An index of `declaration_details`, and [`CONTINUES`].
    pub detail: u32,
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

/// Set on an instance of a gate or switch primitive.
pub(crate) const PRIMITIVE: u32 = 1 << 30;
/// Set on an instance whose `cell` is an index of `instance_details`.
pub(crate) const DETAILED: u32 = 1 << 29;

/// Its name and its links end where those of the next entry begin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InstanceEntry {
    pub name_start: u32,
    pub links_start: u32,
    /// A symbol, with [`CONTINUES`], [`PRIMITIVE`] and [`DETAILED`].
    pub cell: u32,
    pub line: u32,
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

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct InstanceDetail {
    pub cell: u32,
    pub modifiers: Modifiers,
    pub range: Option<Tree>,
}

/// A connection or a port, in eight bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// An id in the module's scope, a node or an index of `wide_links`, as `select` says.
    pub target: u32,
    /// A symbol, or [`Link::POSITIONAL`].
    pub pin: u16,
    /// A bit of the net, or one of the constants below.
    pub select: u16,
}

impl Link {
    pub const POSITIONAL: u16 = u16::MAX;
    /// Selects below this are bits.
    pub const BITS: u16 = 10_000;
    pub const WHOLE: u16 = Self::BITS;
    pub const OPEN: u16 = Self::BITS + 1;
    pub const EXPRESSION: u16 = Self::BITS + 2;
    pub const WIDE: u16 = Self::BITS + 3;

    /// Whether `target` is an id in the module's scope.
    #[inline(always)]
    pub fn names_a_net(self) -> bool {
        self.select <= Self::WHOLE
    }
}

/// A connection with attributes, or whose pin does not fit in a [`Link`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct WideLink {
    pub pin: Option<u32>,
    pub attributes: Option<Tree>,
    pub link: Link,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct AssignmentEntry {
    pub modifiers: Modifiers,
    pub continues: bool,
    pub target: Tree,
    pub value: Tree,
}

#[derive(Clone, Debug)]
pub(crate) struct TextEntry {
    pub kind: TextKind,
    pub attributes: Option<Tree>,
    pub text: Box<[u8]>,
}

/// An expression or a list: the index of its root among the nodes, where index 0 is unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tree(pub(crate) NonZeroU32);

impl Tree {
    #[inline(always)]
    pub(crate) fn at(index: usize) -> Self {
        Self(NonZeroU32::new(index as u32).expect("node 0 is a placeholder"))
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize
    }

    /// The index of the first node of this tree.
    #[inline(always)]
    pub(crate) fn start(self, nodes: &[Node]) -> usize {
        match nodes[self.index()] {
            Node::Branch(_, start) => start as usize,
            Node::Leaf(..) => self.index(),
        }
    }

    /// The children of this tree's root, from the last to the first.
    pub(crate) fn children_reversed(self, nodes: &[Node]) -> impl Iterator<Item = Tree> {
        let start = self.start(nodes);
        let before = move |index: usize| (index > start).then(|| Tree::at(index - 1));
        std::iter::successors(before(self.index()), move |child| before(child.start(nodes)))
    }
}

/// Trees lie in postfix order, so no walk over them has to recurse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    /// With a symbol or, for [`Leaf::Scoped`], an id in the module's scope.
    Leaf(Leaf, u32),
    /// With the index of the first node of its first child.
    Branch(Form, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leaf {
    /// A name in a place where a net may stand.
    Scoped,
    /// A name anywhere else.
    Name,
    /// A name that is no net wherever its expression stands, such as that of a function.
    Label,
    SystemName,
    Number,
    String,
}

/// What a branch of a tree means. The comments give its children; `attributes` are optional.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// attributes, operand
    Unary(Operator),
    /// left, attributes, right
    Binary(Operator),
    /// condition, attributes, then, else
    Conditional,
    /// minimum, typical, maximum
    MinTypMax,
    /// one or more parts
    Concatenation,
    /// count, a concatenation
    Replication,
    /// base, index
    Index,
    /// base, left, right
    PartSelect,
    /// base, start, width (`+:`)
    PartSelectUp,
    /// base, start, width (`-:`)
    PartSelectDown,
    /// base, a name
    Member,
    /// function, attributes, one or more arguments
    Call,
    /// left, right
    Range,
    /// a name, an optional value
    Named,
    /// one or more [`Form::Named`], from all the `(* *)` that stand in a row
    Attributes,
    /// one or more ranges, strengths, delays or parameter values
    List,
}
