//! What the hot loops have read and the builder has not yet heard of.

use super::bitmaps::ENDS_PER_BLOCK;
use super::connections::{self, Simple};
use super::known_trees::KnownTrees;
use super::steps::StepIndex;
use super::text::Text;
use gatebench_netlist::backend::{Builder, Name, ShapedInstances, Span};

/// Few enough that a batch stays in the first-level cache.
pub(super) const NAMES: usize = 1024;
pub(super) const INSTANCES: usize = 128;

pub(super) struct Batch {
    /// One for each link or declarator.
    pub names: [Name; NAMES],
    /// The declarators that begin further statements, and their offsets.
    pub statements: [(u32, u32); NAMES],
    /// The links that are not whole nets, in order.
    selects: [Select; NAMES],
    select_count: usize,
    pub ends: [u32; INSTANCES + ENDS_PER_BLOCK],
    pub heads: [Head; INSTANCES],
    offsets: [u32; INSTANCES],
    lengths: [u32; INSTANCES],
    shapes: [u32; INSTANCES],
    first_links: [u32; INSTANCES],
}

/// What is known of a statement before its connections are read.
#[derive(Clone, Copy)]
pub(super) struct Head {
    pub opener: u16,
    /// The first step of that opener, which the loop over the bodies would have to wait for.
    pub cell: StepIndex,
    /// The offsets after its name and after the next `;`.
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy)]
struct Select {
    /// An index of `names`.
    link: u16,
    /// A bit of that net, or one of the constants below.
    bit: u16,
    /// The offset of a constant.
    at: u32,
}

impl Select {
    const OPEN: u16 = u16::MAX;
    const CONSTANT: u16 = u16::MAX - 1;
}

/// From a constant, so that it is not made on the stack first, whose pages would have to be mapped.
impl Default for Box<Batch> {
    fn default() -> Self {
        Self::new(Batch::EMPTY)
    }
}

impl Batch {
    const EMPTY: Self = Self {
        names: [Name::ZEROS; _],
        statements: [(0, 0); _],
        selects: [Select { link: 0, bit: 0, at: 0 }; _],
        select_count: 0,
        offsets: [0; _],
        ends: [0; _],
        heads: [Head { opener: 0, cell: 0, start: 0, end: 0 }; _],
        lengths: [0; _],
        shapes: [0; _],
        first_links: [0; _],
    };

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

    /// A link without a net repeats the name before it, so that all names can be told in one piece.
    #[inline(always)]
    pub fn set_link(&mut self, link: usize, value: Simple) {
        let before = || self.names[link.wrapping_sub(1) % NAMES];
        let (name, bit, at) = match value {
            Simple::Net(name) => return self.names[link % NAMES] = name,
            Simple::Bit(name, bit) => (name, bit, 0),
            Simple::Open => (before(), Select::OPEN, 0),
            Simple::Constant(at) => (before(), Select::CONSTANT, at as u32),
        };
        self.names[link % NAMES] = name;
        self.selects[self.select_count % NAMES] = Select { link: link as u16, bit, at };
        self.select_count += 1;
    }

    /// Tells the first `count` links, and forgets all selects.
    #[inline(always)]
    pub fn tell_links(
        &mut self,
        count: usize,
        text: &Text<'_>,
        builder: &mut Builder<'_>,
        trees: &mut KnownTrees,
    ) {
        let selects = self.selects[..std::mem::take(&mut self.select_count)].iter();
        let mut selects = selects.take_while(|select| usize::from(select.link) < count).peekable();
        let mut constant = |builder: &mut Builder<'_>, select: &Select| {
            let is_constant = select.bit == Select::CONSTANT;
            is_constant.then(|| connections::constant(text, builder, trees, select.at as usize))
        };
        // Those before the first net have no name to repeat.
        let (first, mut nameless) = (builder.link_count(), 0);
        while let Some(select) =
            selects.next_if(|it| it.link == nameless && it.bit >= Select::CONSTANT)
        {
            let value = constant(builder, select);
            builder.link_expression(value);
            nameless += 1;
        }
        builder.link_nets(&self.names[nameless.into()..count]);
        for select in selects {
            let link = first + u32::from(select.link);
            if select.bit < Select::CONSTANT {
                builder.select_bit(link, select.bit);
            } else {
                let value = constant(builder, select);
                builder.replace_link(link, value);
            }
        }
    }
}
