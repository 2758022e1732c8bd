//! The builder's calls for expressions and lists.
//!
//! Trees are built in postfix order: first the children, from left to right and with no other tree
//! between them, then the branch.

use super::{Builder, Cause, Form, Span, Tree};
use crate::limits;
use crate::model::segment::{Leaf, Node};

impl Builder<'_> {
    /// A plain or escaped name, or the keyword of a strength.
    #[inline]
    pub fn name(&mut self, token: Span) -> Tree {
        self.leaf(Leaf::Name, token)
    }

    /// A name that starts with `$`.
    pub fn system_name(&mut self, token: Span) -> Tree {
        self.leaf(Leaf::SystemName, token)
    }

    /// A whole number: its size, base and digits, with any spaces between them.
    #[inline]
    pub fn number(&mut self, token: Span) -> Tree {
        self.leaf(Leaf::Number, token)
    }

    /// A string, with its quotes.
    #[inline]
    pub fn string(&mut self, token: Span) -> Tree {
        self.leaf(Leaf::String, token)
    }

    /// A branch whose children are `first_child` and every tree built since.
    #[inline]
    pub fn branch(&mut self, form: Form, first_child: Tree) -> Tree {
        let nodes = &mut self.draft.nodes;
        let (start, end) = (first_child.start(nodes), nodes.len());
        match form {
            Form::Member => [start, end - 1].into_iter().for_each(|at| make_label(&mut nodes[at])),
            Form::Call => make_label(&mut nodes[start]),
            Form::Attributes => nodes[start..].iter_mut().for_each(make_label),
            _ => {}
        }
        nodes.push(Node::Branch(form, start as u32));
        Tree::at(end)
    }

    #[inline(always)]
    fn leaf(&mut self, leaf: Leaf, token: Span) -> Tree {
        if token.range().len() > limits::TOKEN_BYTES {
            self.fail(token.start as usize, Cause::TokenTooLong);
        }
        let node = self.draft.nodes.len();
        self.draft.nodes.push(Node::Leaf(leaf, self.draft.spelled_leaves.len() as u32));
        self.draft.spelled_leaves.push((token, node as u32));
        Tree::at(node)
    }

    /// Has the names in `tree` resolved in their module, since it stands where nets may.
    pub(super) fn resolve_names_in(&mut self, tree: Tree) {
        for index in tree.start(&self.draft.nodes)..=tree.index() {
            if let Node::Leaf(Leaf::Name, span) = self.draft.nodes[index] {
                let name = self.use_name(self.draft.spelled_leaves[span as usize].0);
                self.draft.nodes[index] = Node::Leaf(Leaf::Scoped, name);
            }
        }
    }

    /// Turns each leaf that still points into the text into a symbol.
    #[inline(never)]
    pub(super) fn intern_leaves(&mut self) {
        for index in 0..self.draft.spelled_leaves.len() {
            let (token, node) = self.draft.spelled_leaves[index];
            let Node::Leaf(leaf, _) = self.draft.nodes[node as usize] else {
                unreachable!("a leaf is taken back with its token")
            };
            if leaf == Leaf::Scoped {
                continue;
            }
            let name = self.key(token);
            let symbol = match leaf {
                Leaf::Number => self.draft.symbols.intern_number(name, self.padded),
                _ => self.draft.symbols.intern(name, self.padded),
            };
            self.draft.nodes[node as usize] = Node::Leaf(leaf, symbol);
        }
    }
}

#[inline]
fn make_label(node: &mut Node) {
    if let Node::Leaf(leaf @ Leaf::Name, _) = node {
        *leaf = Leaf::Label;
    }
}
