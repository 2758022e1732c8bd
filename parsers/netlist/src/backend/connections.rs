//! The builder's calls for connections and ports.

use super::{Builder, Form, Span, Tree};
use crate::model::link::{Target, WideLink};
use crate::model::segment::{Leaf, Node};

impl Builder<'_> {
    /// A connection to a whole net: a short cut for [`Self::connect`].
    #[inline(always)]
    pub fn connect_net(&mut self, pin: Option<Span>, net: Span) {
        self.push_pin(pin);
        let net = self.use_name(net);
        self.draft.links.push(net);
    }

    /// A connection to `net[index]`, where `index` is a number: a short cut for [`Self::connect`].
    #[inline(always)]
    pub fn connect_bit(&mut self, pin: Option<Span>, net: Span, index: Span) {
        if let Some(bit) = bit_number(&self.padded[index.range()]) {
            self.push_pin(pin);
            let net = self.use_name(net);
            self.push_link(Target::Bit(net, bit));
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
        self.push_pin(pin);
        self.finish_connection(attributes, value);
    }

    /// The `.*` of the current instance.
    pub fn connect_wildcard(&mut self, attributes: Option<Tree>) {
        self.draft.shape_key.push_pin(Some(b""));
        self.finish_connection(attributes, None);
    }

    /// An entry of a port list that is not ANSI. `value` must be the tree that was built last.
    pub fn port(&mut self, external_name: Option<Span>, value: Option<Tree>) {
        let target = self.target(value);
        let port_name = external_name.map(|name| self.symbol(name));
        self.draft.ports.push(WideLink { target, attributes: None, port_name });
    }

    #[inline(always)]
    fn push_pin(&mut self, pin: Option<Span>) {
        self.has_no_terminal |= pin.is_some();
        let pin = pin.map(|pin| self.spelled(pin));
        self.draft.shape_key.push_pin(pin);
    }

    #[inline(always)]
    fn finish_connection(&mut self, attributes: Option<Tree>, value: Option<Tree>) {
        self.has_no_terminal |= attributes.is_some() || value.is_none();
        let index = self.draft.links.len() as u32;
        self.draft.link_attributes.extend(attributes.map(|attributes| (index, attributes)));
        let target = self.target(value);
        self.push_link(target);
    }

    #[inline(always)]
    pub(super) fn push_link(&mut self, target: Target) {
        if let Target::Net(net) = target {
            return self.draft.links.push(net);
        }
        self.draft.selects.push((self.draft.links.len() as u32, target));
        self.draft.links.push(0);
    }

    /// Turns a net or a bit of one into its compact form, however the backend came by it.
    pub(super) fn target(&mut self, value: Option<Tree>) -> Target {
        let Some(tree) = value else { return Target::Open };
        let start = tree.start(&self.draft.nodes);
        let span = |index: u32| self.draft.spelled_leaves[index as usize].0;
        let compact = match self.draft.nodes[start..] {
            [Node::Leaf(Leaf::Name, net)] => Some((net, None)),
            [
                Node::Leaf(Leaf::Name, net),
                Node::Leaf(Leaf::Number, index),
                Node::Branch(Form::Index, _),
            ] => bit_number(&self.padded[span(index).range()]).map(|bit| (net, Some(bit))),
            _ => None,
        };
        if let Some((leaf, bit)) = compact {
            let net = span(leaf);
            self.draft.spelled_leaves.truncate(leaf as usize);
            self.draft.nodes.truncate(start);
            let net = self.use_name(net);
            bit.map_or(Target::Net(net), |bit| Target::Bit(net, bit))
        } else {
            self.resolve_names_in(tree);
            Target::Expression(tree)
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
