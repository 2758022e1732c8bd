//! What the hot loops have read and the builder has not yet heard of.

use super::bitmaps::ENDS_PER_BLOCK;
use gatebench_netlist::backend::{Builder, Name, ShapedInstances, Span};

/// Few enough that a batch stays in the first-level cache.
pub(super) const NAMES: usize = 1024;
pub(super) const INSTANCES: usize = 128;

pub(super) struct Batch {
    /// One for each link or declarator.
    pub names: [Name; NAMES],
    pub selects: Selects,
    /// Of the names of instances, or of declarators.
    pub offsets: [u32; NAMES],
    pub ends: [u32; INSTANCES + ENDS_PER_BLOCK],
    pub heads: [Head; INSTANCES],
    /// The instances whose connections are to be read.
    pub bodies: [Body; INSTANCES],
    lengths: [u32; INSTANCES],
    shapes: [u32; INSTANCES],
    first_links: [u32; INSTANCES],
}

/// What is known of a statement before its connections are read.
#[derive(Clone, Copy, Default)]
pub(super) struct Head {
    pub opener: u32,
    /// The offsets after its name and after the next `;`.
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Body {
    /// Indices of `heads` and of `names`.
    pub instance: u16,
    pub first_name: u16,
}

/// The links that are not whole nets, in order.
pub(super) struct Selects {
    all: [Select; NAMES],
    count: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Select {
    /// An index of `names`.
    pub link: u16,
    /// A bit of that net, or one of the constants below.
    pub bit: u16,
    pub at: u32,
}

impl Select {
    pub const OPEN: u16 = u16::MAX;
    /// A number such as `1'b0`, of four bytes from `at` on.
    pub const CONSTANT: u16 = u16::MAX - 1;
}

impl Selects {
    #[inline(always)]
    pub fn push(&mut self, link: usize, bit: u16, at: usize) {
        self.all[self.count % NAMES] = Select { link: link as u16, bit, at: at as u32 };
        self.count += 1;
    }
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            names: [Name::default(); _],
            selects: Selects { all: [Select { link: 0, bit: 0, at: 0 }; _], count: 0 },
            offsets: [0; _],
            ends: [0; _],
            heads: [Head::default(); _],
            bodies: [Body::default(); _],
            lengths: [0; _],
            shapes: [0; _],
            first_links: [0; _],
        }
    }
}

impl Batch {
    #[inline(always)]
    pub fn set_name(&mut self, index: usize, name: Span) {
        (self.offsets[index % INSTANCES], self.lengths[index % INSTANCES]) =
            (name.start, name.end - name.start);
    }

    #[inline(always)]
    pub fn set_connections(&mut self, index: usize, shape: u32, first_link: u32) {
        (self.shapes[index % INSTANCES], self.first_links[index % INSTANCES]) = (shape, first_link);
    }

    #[inline(always)]
    pub fn instances(&self, count: usize) -> ShapedInstances<'_> {
        let [name_lengths, shapes, first_links] =
            [&self.lengths, &self.shapes, &self.first_links].map(|all| &all[..count]);
        let name_offsets = &self.offsets[..count];
        ShapedInstances { name_offsets, name_lengths, shapes, first_links }
    }

    /// Tells the first `names` links, and forgets all selects.
    #[inline(always)]
    pub fn tell_links(&mut self, names: usize, builder: &mut Builder<'_>) {
        let mut selects = &self.selects.all[..std::mem::take(&mut self.selects.count)];
        while let [rest @ .., last] = selects
            && usize::from(last.link) >= names
        {
            selects = rest;
        }
        let first = builder.link_count();
        let mut told = 0;
        for &Select { link, bit, at } in
            selects.iter().filter(|select| select.bit >= Select::CONSTANT)
        {
            builder.link_nets(&self.names[told..link.into()]);
            let value =
                (bit == Select::CONSTANT).then(|| builder.number(Span { start: at, end: at + 4 }));
            builder.link_value(value);
            told = usize::from(link) + 1;
        }
        builder.link_nets(&self.names[told..names]);
        for select in selects.iter().filter(|select| select.bit < Select::CONSTANT) {
            builder.select_bit(first + u32::from(select.link), select.bit);
        }
    }
}
