//! How expressions and lists are stored.

use super::Operator;
use std::num::NonZeroU32;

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

    /// The tree itself, or the one that it has moved to.
    #[inline(always)]
    pub(crate) fn resolved(self, nodes: &[Node]) -> Self {
        match nodes[self.index()] {
            Node::Leaf(Leaf::Moved, root) => Self::at(root as usize),
            _ => self,
        }
    }

    /// Its nodes as if none had moved, for the place where its first one is.
    pub(crate) fn settled(self, nodes: &[Node]) -> Vec<Node> {
        let (first, mut all, mut starts) = (self.start(nodes), Vec::new(), Vec::new());
        for at in first..=self.index() {
            starts.push((first + all.len()) as u32);
            let tree = Self::at(at).resolved(nodes);
            let own = if tree.index() == at { at } else { tree.start(nodes) };
            all.extend(nodes[own..=tree.index()].iter().map(|&node| match node {
                Node::Branch(form, start) if own == at => {
                    Node::Branch(form, starts[start as usize - first])
                }
                Node::Branch(form, start) => {
                    Node::Branch(form, starts[at - first] + start - own as u32)
                }
                leaf => leaf,
            }));
        }
        all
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

impl Node {
    /// Node 0, which is in no tree.
    pub const PLACEHOLDER: Self = Self::Branch(Form::List, 0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leaf {
    /// A name in a place where a net may stand.
    Scoped,
    /// A name anywhere else.
    Name,
    /// A name that is no net wherever its expression stands, such as that of a function.
    Label,
    /// What an edit put in the place of one leaf: the index of the root of another tree.
    Moved,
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
