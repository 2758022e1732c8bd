//! The builder's calls for connections and ports.

use super::{Builder, Form, Span, Tree};
use crate::model::names::Name;
use crate::model::segment::{Leaf, Link, Node, WideLink};

impl Builder<'_> {
    /// A connection to a whole net: a short cut for [`Self::connect`].
    #[inline(always)]
    pub fn connect_net(&mut self, pin: Option<Span>, net: Span) {
        let target = self.use_name(net);
        let link = self.link(pin, None, target, Link::WHOLE);
        self.draft.links.push(link);
    }

    /// A connection to `net[index]`, where `index` is a number: a short cut for [`Self::connect`].
    #[inline(always)]
    pub fn connect_bit(&mut self, pin: Option<Span>, net: Span, index: Span) {
        if let Some(bit) = bit_number(&self.padded[index.range()]) {
            let target = self.use_name(net);
            let link = self.link(pin, None, target, bit);
            self.draft.links.push(link);
        } else {
            let base = self.name(net);
            self.number(index);
            let select = self.branch(Form::Index, base);
            self.connect(pin, None, Some(select));
        }
    }

    /// A connection of the current instance. `value` must be the tree that was built last.
    #[inline(never)]
    pub fn connect(&mut self, pin: Option<Span>, attributes: Option<Tree>, value: Option<Tree>) {
        let (target, select) = self.target(value);
        let link = self.link(pin, attributes, target, select);
        self.draft.links.push(link);
    }

    /// The `.*` of the current instance.
    pub fn connect_wildcard(&mut self, attributes: Option<Tree>) {
        let end = self.text().len();
        let pin = self.draft.symbols.intern(Name::new(self.padded, end, 0), self.padded);
        let link = Link { target: 0, pin: Link::POSITIONAL, select: Link::OPEN };
        let link = self.widen(Some(pin), attributes, link);
        self.draft.links.push(link);
    }

    /// An entry of a port list that is not ANSI. `value` must be the tree that was built last.
    pub fn port(&mut self, external_name: Option<Span>, value: Option<Tree>) {
        let (target, select) = self.target(value);
        let link = self.link(external_name, None, target, select);
        self.draft.ports.push(link);
    }

    #[inline(always)]
    fn link(
        &mut self,
        pin: Option<Span>,
        attributes: Option<Tree>,
        target: u32,
        select: u16,
    ) -> Link {
        let link = Link { target, pin: Link::POSITIONAL, select };
        let Some(pin) = pin else {
            return if attributes.is_none() { link } else { self.widen(None, attributes, link) };
        };
        match self.symbol(pin) {
            pin if pin < Link::POSITIONAL.into() && attributes.is_none() => {
                Link { pin: pin as u16, ..link }
            }
            pin => self.widen(Some(pin), attributes, link),
        }
    }

    #[cold]
    fn widen(&mut self, pin: Option<u32>, attributes: Option<Tree>, link: Link) -> Link {
        self.draft.wide_links.push(WideLink { pin, attributes, link });
        Link { target: self.draft.wide_links.len() as u32 - 1, select: Link::WIDE, ..link }
    }

    /// Turns a net or a bit of one into its compact form, however the backend came by it.
    fn target(&mut self, value: Option<Tree>) -> (u32, u16) {
        let Some(tree) = value else { return (0, Link::OPEN) };
        let start = tree.start(&self.draft.nodes);
        let span = |index: u32| self.draft.leaf_spans[index as usize];
        let compact = match self.draft.nodes[start..] {
            [Node::Leaf(Leaf::Name, net)] => Some((net, Link::WHOLE)),
            [
                Node::Leaf(Leaf::Name, net),
                Node::Leaf(Leaf::Number, index),
                Node::Branch(Form::Index, _),
            ] => bit_number(&self.padded[span(index).range()]).map(|bit| (net, bit)),
            _ => None,
        };
        if let Some((net, select)) = compact {
            let net = span(net);
            self.draft.nodes.truncate(start);
            (self.use_name(net), select)
        } else {
            self.resolve_names_in(tree);
            (tree.index() as u32, Link::EXPRESSION)
        }
    }
}

/// The value of `digits`, if a link can hold it and writing it back gives the same digits.
#[inline(always)]
fn bit_number(digits: &[u8]) -> Option<u16> {
    if digits.len() > 4 || (digits.len() > 1 && digits[0] == b'0') {
        return None;
    }
    let add = |value: u16, digit: &u8| {
        digit.is_ascii_digit().then(|| 10 * value + u16::from(digit - b'0'))
    };
    digits.iter().try_fold(0, add)
}
