//! What the hot loops have read and the builder has not yet heard of.

use super::steps::StepIndex;
use super::text::ENDS;
use gatebench_netlist::backend::{Builder, Name, ShapedInstances, Span};

/// Few enough that a batch stays in the first-level cache.
pub(super) const NAMES: usize = 512;

pub(super) struct Batch {
    /// One for each link or declarator.
    pub names: [Name; NAMES],
    /// The links that are not whole nets.
    pub selects: [Select; NAMES],
    /// Of the names of instances, or of declarators.
    pub offsets: [u32; NAMES],
    pub ends: [u32; ENDS],
    pub heads: [Head; ENDS],
    lengths: [u32; ENDS],
    shapes: [u32; ENDS],
    first_links: [u32; ENDS],
}

/// What is known of a statement before its connections are read.
#[derive(Clone, Copy, Default)]
pub(super) struct Head {
    pub opener: u16,
    pub first_pin: StepIndex,
    /// The offsets after its name and after the next `;`.
    pub start: u32,
    pub end: u32,
}

/// How much of a batch's `names` and `selects` is in use. The loops keep this in registers.
#[derive(Clone, Copy, Default)]
pub(super) struct Filled {
    pub names: usize,
    pub selects: usize,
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

impl Default for Batch {
    fn default() -> Self {
        Self {
            names: [Name::default(); _],
            selects: [Select { link: 0, bit: 0, at: 0 }; _],
            offsets: [0; _],
            ends: [0; _],
            heads: [Head::default(); _],
            lengths: [0; _],
            shapes: [0; _],
            first_links: [0; _],
        }
    }
}

impl Batch {
    #[inline(always)]
    pub fn set_name(&mut self, index: usize, name: Span) {
        (self.offsets[index % ENDS], self.lengths[index % ENDS]) =
            (name.start, name.end - name.start);
    }

    #[inline(always)]
    pub fn set_connections(&mut self, index: usize, shape: u32, first_link: u32) {
        (self.shapes[index % ENDS], self.first_links[index % ENDS]) = (shape, first_link);
    }

    #[inline(always)]
    pub fn instances(&self, count: usize) -> ShapedInstances<'_> {
        let [name_lengths, shapes, first_links] =
            [&self.lengths, &self.shapes, &self.first_links].map(|all| &all[..count]);
        let name_offsets = &self.offsets[..count];
        ShapedInstances { name_offsets, name_lengths, shapes, first_links }
    }

    #[inline(always)]
    pub fn tell_links(&self, filled: Filled, builder: &mut Builder<'_>) {
        let (first, selects) = (builder.link_count(), &self.selects[..filled.selects]);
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
        builder.link_nets(&self.names[told..filled.names]);
        for select in selects.iter().filter(|select| select.bit < Select::CONSTANT) {
            builder.select_bit(first + u32::from(select.link), select.bit);
        }
    }
}
