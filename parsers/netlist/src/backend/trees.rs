//! The builder's calls for expressions and lists.
//!
//! Trees are built in postfix order: first the children, from left to right and with no other tree
//! between them, then the branch.

use super::draft::{Draft, SMALL_NUMBER};
use super::lexical::tokens;
use super::{Builder, Cause, Form, PADDING, Span, Tree};
use crate::keywords::is_space;
use crate::limits;
use crate::model::bit_digits;
use crate::model::names::Name;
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
        self.draft.nodes.push(Node::Leaf(leaf, self.draft.leaf_spans.len() as u32));
        self.draft.leaf_spans.push(token);
        Tree::at(self.draft.nodes.len() - 1)
    }

    /// Has the names in `tree` resolved in their module, since it stands where nets may.
    pub(super) fn resolve_names_in(&mut self, tree: Tree) {
        for index in tree.start(&self.draft.nodes)..=tree.index() {
            if let Node::Leaf(Leaf::Name, span) = self.draft.nodes[index] {
                let name = self.use_name(self.draft.leaf_spans[span as usize]);
                self.draft.nodes[index] = Node::Leaf(Leaf::Scoped, name);
            }
        }
    }

    /// Turns each leaf that still points into the text into a symbol.
    #[inline(never)]
    pub(super) fn intern_leaves(&mut self) {
        for index in 0..self.draft.nodes.len() {
            let Node::Leaf(leaf, span) = self.draft.nodes[index] else { continue };
            if leaf == Leaf::Scoped {
                continue;
            }
            if span & SMALL_NUMBER != 0 {
                self.draft.nodes[index] = Node::Leaf(leaf, self.intern_number(span as u16));
                continue;
            }
            let token = self.draft.leaf_spans[span as usize];
            let spelled = &self.padded[token.range()];
            let symbol = if leaf == Leaf::Number
                && spelled.iter().any(|&byte| is_space(byte) || byte == b'/')
            {
                self.intern_without_spaces(spelled)
            } else {
                self.symbol(token)
            };
            self.draft.nodes[index] = Node::Leaf(leaf, symbol);
        }
    }

    #[inline(always)]
    fn intern_number(&mut self, value: u16) -> u32 {
        let (Draft { number_symbols, symbols, .. }, digits) = (&mut self.draft, bit_digits(value));
        number_symbols.resize(number_symbols.len().max(usize::from(value) + 1), 0);
        let (symbol, name) = (&mut number_symbols[usize::from(value)], Name::of(digits));
        if !symbols.names.holds(*symbol, name) {
            *symbol = symbols.intern(name, digits);
        }
        *symbol
    }

    #[cold]
    fn intern_without_spaces(&mut self, spelled: &[u8]) -> u32 {
        let digits = tokens(spelled, 0).flat_map(|token| &spelled[token]).copied();
        let mut text: Vec<u8> = digits.take(limits::TOKEN_BYTES).collect();
        let length = text.len();
        text.resize(length + PADDING, b' ');
        self.draft.symbols.intern(Name::new(&text, 0, length), &text)
    }
}

#[inline]
fn make_label(node: &mut Node) {
    if let Node::Leaf(leaf @ Leaf::Name, _) = node {
        *leaf = Leaf::Label;
    }
}
