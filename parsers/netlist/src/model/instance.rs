//! Instances and their connections.

use super::expr::{self, Stored};
use super::link::{Link, Target, WideLink};
use super::places::Places;
use super::segment::InstanceDetail;
use super::{Context, Expr, InstanceId, NamedValue, Net, Range, Shape, debug_as};
use bstr::{BStr, ByteSlice};
use std::path::Path;

/// An instance of a cell, a module or a gate primitive, or an array of them.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    /// Where it is stored. After a change that is not where `id` points.
    pub(crate) context: Context<'a>,
    pub(crate) index: u32,
    id: InstanceId,
}

impl<'a> Instance<'a> {
    /// The instance at `index` as edits have left it, unless they have removed it.
    #[inline]
    pub(crate) fn live(context: Context<'a>, index: u32) -> Option<Self> {
        match context.changes() {
            None => Some(Self::as_read(context, index)),
            Some(changes) if changes.removed_instances.contains(index) => None,
            Some(_) => Some(Self::last_form(context, index)),
        }
    }

    /// The instance at `index` as edits have left it, even if they have removed it.
    #[inline]
    pub(crate) fn last_form(context: Context<'a>, index: u32) -> Self {
        let as_read @ Self { id, .. } = Self::as_read(context, index);
        let replaced = context.changes().and_then(|changes| changes.replaced_instances.get(&index));
        replaced.map_or(as_read, |&index| Self { context: context.side(), index, id })
    }

    /// The instance at `index` as its text has it, whatever edits have done.
    #[inline]
    pub(crate) fn as_read(context: Context<'a>, index: u32) -> Self {
        let (module, segment) = (context.scope.module, context.segment.number);
        Self { context, index, id: InstanceId { module, segment, index } }
    }

    /// An id that [`Netlist::instance`](crate::Netlist::instance) turns back into this instance.
    #[inline]
    pub fn id(self) -> InstanceId {
        self.id
    }

    /// The instance's name. It is empty for a primitive that has none.
    #[inline]
    pub fn name(self) -> &'a BStr {
        let instances = &self.context.segment.instances;
        instances.names[instances.name_range(self.index)].as_bstr()
    }

    /// Its cell and pins, which it shares with many other instances.
    #[inline]
    pub fn shape(self) -> Shape<'a> {
        let instances = &self.context.segment.instances;
        let id = instances.shape_ids[instances.shapes.get(self.index) as usize];
        self.context.netlist.shapes.get(id)
    }

    /// The name of the cell or module, or the keyword of the gate.
    #[inline]
    pub fn cell(self) -> &'a BStr {
        self.shape().cell()
    }

    /// Whether it is a built-in gate or switch, such as `nand`.
    #[inline]
    pub fn is_primitive(self) -> bool {
        self.shape().is_primitive()
    }

    /// The file that it stands in.
    pub fn file(self) -> &'a Path {
        self.places().file(self.id.index).unwrap_or_else(|| self.context.file())
    }

    /// The line of its name or, if it has none, of its connection list; or 0 if an edit added it.
    pub fn line(self) -> u64 {
        self.places().line(self.id.index)
    }

    /// The range of an instance array.
    pub fn range(self) -> Option<Range<'a>> {
        self.detail().range.map(|tree| Range::of(self.context, tree))
    }

    /// The entries of its connection list, empty ones included.
    #[inline]
    pub fn connections(self) -> impl ExactSizeIterator<Item = Connection<'a>> {
        let pins = self.shape().pin_words().zip(self.links());
        pins.map(move |(word, &link)| Connection::of_pin(self.context, word, link))
    }

    /// The values after `#`: a cell's parameters or a gate's delays.
    pub fn parameters(self) -> impl Iterator<Item = NamedValue<'a>> {
        expr::named_values(self.context, self.detail().modifiers.parameters)
    }

    /// The keywords of its drive strength.
    pub fn strength(self) -> impl Iterator<Item = &'a BStr> {
        expr::words(self.context, self.detail().modifiers.strength)
    }

    /// The attributes of its statement.
    pub fn attributes(self) -> impl Iterator<Item = NamedValue<'a>> {
        expr::named_values(self.context, self.detail().modifiers.attributes)
    }

    /// Whether an edit has changed it since it was read or added.
    #[inline]
    pub(crate) fn is_replaced(self) -> bool {
        (self.id.segment, self.id.index) != (self.context.segment.number, self.index)
    }

    /// The entry of its connection list at `position`, which must be there.
    #[inline]
    pub fn connection(self, position: usize) -> Connection<'a> {
        let word = self.shape().pin_words().start + position;
        Connection::of_pin(self.context, word, self.links()[position])
    }

    #[inline]
    pub(crate) fn links(self) -> &'a [Link] {
        let segment = self.context.segment;
        let start = segment.instances.link_starts.get(self.index) as usize;
        &segment.links[start..][..self.shape().pin_words().len()]
    }

    #[inline]
    pub(crate) fn detail(self) -> InstanceDetail {
        self.context.segment.instances.detail(self.index)
    }

    fn places(self) -> &'a Places {
        &self.context.netlist.segments[self.id.segment as usize].instances.places
    }
}

/// An entry in an instance's connection list, or in a module's port list.
#[derive(Clone, Copy)]
pub struct Connection<'a> {
    pub(crate) context: Context<'a>,
    /// Among the words of the netlist's shapes. A port has none.
    pub(crate) pin_word: Option<usize>,
    pub(crate) wide: WideLink,
}

impl<'a> Connection<'a> {
    #[inline(always)]
    fn of_pin(context: Context<'a>, word: usize, link: Link) -> Self {
        Self { pin_word: Some(word), ..Self::of_port(context, link) }
    }

    #[inline(always)]
    pub(crate) fn of_port(context: Context<'a>, link: Link) -> Self {
        Self { context, pin_word: None, wide: context.segment.overflow.unpack(link) }
    }

    /// The name after the dot, unless the connection is by position. That of `.*` is empty.
    #[inline]
    pub fn pin(self) -> Option<&'a BStr> {
        let name = match self.pin_word {
            Some(word) => self.context.netlist.shapes.name(word),
            None => self.wide.port_name.map(|name| self.context.segment.symbols.get(name)),
        };
        name.map(ByteSlice::as_bstr)
    }

    /// Whether it is `.*`, which connects each pin that is not listed to the net of its name.
    #[inline]
    pub fn is_wildcard(self) -> bool {
        self.pin().is_some_and(|pin| pin.is_empty())
    }

    /// What is connected, unless the connection is empty.
    #[inline]
    pub fn expr(self) -> Option<Expr<'a>> {
        let stored = match self.wide.target {
            Target::Open => return None,
            Target::Net(net) => Stored::Scoped(net),
            Target::Bit(net, bit) => Stored::Bit(net, bit),
            Target::Expression(tree) => Stored::Tree(tree),
        };
        Some(Expr { context: self.context, stored })
    }

    /// A short cut for the commonest cases of [`Self::expr`]: a whole net, or a net and one of its
    /// bits. It gives nothing for a bit that is not a plain decimal number below 10,000.
    #[inline]
    pub fn as_net(self) -> Option<(Net<'a>, Option<u32>)> {
        let (net, bit) = match self.wide.target {
            Target::Net(net) => (net, None),
            Target::Bit(net, bit) => (net, Some(bit.into())),
            _ => return None,
        };
        Some((self.context.scope.net(net)?, bit))
    }

    /// Each net that the connection names, as often as it names it.
    pub fn nets(self) -> impl Iterator<Item = Net<'a>> {
        self.expr().into_iter().flat_map(Expr::nets)
    }

    /// The attributes before it.
    pub fn attributes(self) -> impl Iterator<Item = NamedValue<'a>> {
        expr::named_values(self.context, self.wide.attributes)
    }
}

debug_as!(Instance, name);
debug_as!(Connection, pin);
