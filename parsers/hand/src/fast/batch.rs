//! What the hot loops have read and the builder has not yet heard of.

use gatebench_netlist::backend::{Builder, Name, ShapedInstance, Span};

/// Entries of each kind: few enough that all stay in the first-level cache.
pub(super) const ROOM: usize = 256;

pub(super) struct Batch {
    /// One for each link or declarator.
    pub names: [Name; ROOM],
    /// The links that are not whole nets.
    pub selects: [Select; ROOM],
    pub instances: [ShapedInstance; ROOM],
    pub offsets: [u32; ROOM],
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
            instances: [ShapedInstance::default(); ROOM],
            offsets: [0; ROOM],
        }
    }
}

impl Batch {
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
