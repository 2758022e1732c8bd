//! Instances and their connections.

use super::expr::{self, Shape};
use super::segment::{
    CONTINUES, DETAILED, InstanceDetail, InstanceEntry, Link, PRIMITIVE, Tree, WideLink,
};
use super::{Context, Expr, NamedValue, Net, Range, debug_as};
use bstr::{BStr, ByteSlice};
use std::path::Path;

/// An instance of a cell, a module or a gate primitive, or an array of them.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) index: u32,
}

impl<'a> Instance<'a> {
    pub(crate) fn new(context: Context<'a>, index: u32) -> Self {
        Self { context, index }
    }

    /// The instance's name. It is empty for a primitive that has none.
    #[inline]
    pub fn name(self) -> &'a BStr {
        let names = &self.context.segment.instance_names;
        let end = self.next().map_or(names.len(), |next| next.name_start as usize);
        names[self.entry().name_start as usize..end].as_bstr()
    }

    /// The name of the cell or module, or the keyword of the gate.
    #[inline]
    pub fn cell(self) -> &'a BStr {
        self.context.segment.symbols.get(self.detail().cell).as_bstr()
    }

    /// Whether it is a built-in gate or switch, such as `nand`.
    pub fn is_primitive(self) -> bool {
        self.entry().cell & PRIMITIVE != 0
    }

    /// The file that it stands in.
    pub fn file(self) -> &'a Path {
        let files = &self.context.segment.instance_files;
        &files[files.partition_point(|(first, _)| *first <= self.index) - 1].1
    }

    /// The line of its name or, if it has none, of its connection list.
    pub fn line(self) -> u64 {
        self.entry().line.into()
    }

    /// The range of an instance array.
    pub fn range(self) -> Option<Range<'a>> {
        self.detail().range.map(|tree| Range::of(self.context, tree))
    }

    /// The entries of its connection list, empty ones included.
    #[inline]
    pub fn connections(self) -> impl ExactSizeIterator<Item = Connection<'a>> {
        self.links().iter().map(move |&link| Connection::new(self.context, link))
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

    #[inline]
    pub(crate) fn entry(self) -> &'a InstanceEntry {
        &self.context.segment.instances[self.index as usize]
    }

    #[inline]
    pub(crate) fn links(self) -> &'a [Link] {
        let links = &self.context.segment.links;
        let end = self.next().map_or(links.len(), |next| next.links_start as usize);
        &links[self.entry().links_start as usize..end]
    }

    #[inline]
    pub(crate) fn detail(self) -> InstanceDetail {
        let cell = self.entry().cell & !(CONTINUES | PRIMITIVE);
        match cell & DETAILED {
            0 => InstanceDetail { cell, ..InstanceDetail::default() },
            _ => self.context.segment.instance_details[(cell & !DETAILED) as usize],
        }
    }

    #[inline]
    fn next(self) -> Option<&'a InstanceEntry> {
        self.context.segment.instances.get(self.index as usize + 1)
    }
}

/// An entry in an instance's connection list, or in a module's port list.
#[derive(Clone, Copy)]
pub struct Connection<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) wide: WideLink,
}

impl<'a> Connection<'a> {
    #[inline]
    pub(crate) fn new(context: Context<'a>, link: Link) -> Self {
        let wide = if link.select == Link::WIDE {
            context.segment.wide_links[link.target as usize]
        } else {
            let pin = (link.pin != Link::POSITIONAL).then_some(link.pin.into());
            WideLink { pin, attributes: None, link }
        };
        Self { context, wide }
    }

    /// The name after the dot, unless the connection is by position.
    #[inline]
    pub fn pin(self) -> Option<&'a BStr> {
        self.wide.pin.map(|pin| self.context.segment.symbols.get(pin).as_bstr())
    }

    /// Whether it is `.*`, which stands for all other pins. Its own pin has an empty name.
    pub fn is_wildcard(self) -> bool {
        self.pin().is_some_and(|pin| pin.is_empty())
    }

    /// What is connected, unless the connection is empty.
    #[inline]
    pub fn expr(self) -> Option<Expr<'a>> {
        let Link { target, select, .. } = self.wide.link;
        let shape = match select {
            Link::OPEN => return None,
            Link::WHOLE => Shape::Scoped(target),
            Link::EXPRESSION => Shape::Tree(Tree::at(target as usize)),
            bit => Shape::Bit(target, bit),
        };
        Some(Expr { context: self.context, shape })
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
