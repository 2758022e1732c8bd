//! What the hot loops have read and the builder has not yet heard of.

use gatebench_netlist::backend::{Builder, Name, ShapedInstances, Span};

/// Entries of each kind: few enough that all stay in the first-level cache.
pub(super) const ROOM: usize = 256;

pub(super) struct Batch {
    /// One for each link or declarator.
    pub names: [Name; ROOM],
    /// The links that are not whole nets.
    pub selects: [Select; ROOM],
    /// Of the names of instances, or of declarators.
    pub offsets: [u32; ROOM],
    lengths: [u32; ROOM],
    shapes: [u32; ROOM],
    first_links: [u32; ROOM],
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
            names: [Name::default(); ROOM],
            selects: [Select { link: 0, bit: 0, at: 0 }; ROOM],
            offsets: [0; ROOM],
            lengths: [0; ROOM],
            shapes: [0; ROOM],
            first_links: [0; ROOM],
        }
    }
}

impl Batch {
    #[inline(always)]
    pub fn set_instance(&mut self, index: usize, name: Span, shape: u32, first_link: u32) {
        let index = index % ROOM;
        (self.offsets[index], self.lengths[index]) = (name.start, name.end - name.start);
        (self.shapes[index], self.first_links[index]) = (shape, first_link);
    }

    #[inline(always)]
    pub fn instances(&self, count: usize) -> ShapedInstances<'_> {
        let [name_offsets, name_lengths, shapes, first_links] =
            [&self.offsets, &self.lengths, &self.shapes, &self.first_links]
                .map(|all| &all[..count]);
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
