//! A segment in the making: what a backend's calls leave behind for the reader.

use super::symbols::Symbols;
use super::{Fault, Span};
use crate::TextKind;
use crate::model::link::{Target, WideLink};
use crate::model::names::Name;
use crate::model::segment::{
    AssignmentEntry, DeclarationDetail, InstanceDetail, Node, Run, TextEntry, Tree,
};
use crate::model::shapes::{ShapeKey, Shapes};
use std::any::Any;
use std::ops::Range;

/// The arrays of a [`Segment`](crate::model::segment::Segment), with names still to be resolved.
///
/// Where a segment holds an id in the module's scope, a draft holds an index of `uses`. Where it
/// holds a line, a draft holds an offset. Each thread keeps one, so its memory stays in cache.
#[derive(Default)]
pub(crate) struct Draft {
    pub runs: Vec<Run>,
    /// For each run, the offset at which the item before it ends.
    pub run_offsets: Vec<u32>,
    pub headers: Vec<DraftHeader>,
    pub ports: Vec<WideLink>,
    /// The name of each declarator.
    pub declared: Vec<Name>,
    /// The tag of each declarator.
    pub declared_tags: Vec<u32>,
    /// The first declarator of each statement, and its offset.
    pub declarations: Vec<(u32, u32)>,
    pub declaration_details: Vec<DeclarationDetail>,
    /// The declarators that are not nets.
    pub non_nets: Vec<u32>,
    pub uses: Vec<Name>,
    pub instances: DraftInstances,
    pub instance_details: Vec<InstanceDetail>,
    /// An index of `uses` for each link that is a whole net, and 0 for the others.
    pub links: Vec<u32>,
    /// Those others, by index.
    pub selects: Vec<(u32, Target)>,
    pub link_attributes: Vec<(u32, Tree)>,
    pub connections: u64,
    /// Kept from chunk to chunk.
    pub shapes: Shapes,
    pub shape_key: ShapeKey,
    pub assignments: Vec<AssignmentEntry>,
    pub assignment_offsets: Vec<u32>,
    pub nodes: Vec<Node>,
    /// The token and the node of each leaf that holds an index of this array until the chunk ends.
    pub spelled_leaves: Vec<(Span, u32)>,
    pub texts: Vec<TextEntry>,
    /// The offset of each of `texts`.
    pub text_offsets: Vec<u32>,
    pub symbols: Symbols,
    /// How far the names had come at each `endmodule`.
    pub module_ends: Vec<NameCounts>,
    pub line_feeds: Vec<LineFeeds>,
    /// The text is known to hold no comment and no directive.
    pub is_bare: bool,
    pub backend_memory: Option<Box<dyn Any + Send>>,
    /// The offset after the last complete item.
    pub committed: usize,
    /// The first fault that the builder found in text that is otherwise well formed.
    pub fault: Option<Fault>,
}

/// A directive or an encrypted region, which backends never see.
pub(crate) struct KeptText {
    pub offset: usize,
    pub kind: TextKind,
    pub text: Box<[u8]>,
}

/// The line feeds of 64 bytes of text.
#[derive(Clone, Copy, Default)]
pub struct LineFeeds {
    /// One bit for each byte.
    pub bits: u64,
    /// How many the text before has.
    pub before: u32,
}

impl LineFeeds {
    pub(crate) fn find(text: &[u8], blocks: &mut [Self]) {
        let mut before = 0;
        for (bytes, block) in text.as_chunks::<64>().0.iter().zip(blocks) {
            let flags = bytes.map(|byte| u8::from(byte == b'\n'));
            // The product has the eight flags of a word in its top byte.
            let gather =
                |flags| (u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
            let bits =
                u64::from_le_bytes(std::array::from_fn(|at| gather(flags.as_chunks().0[at])));
            *block = Self { bits, before };
            before += bits.count_ones();
        }
    }

    /// How many there are before `offset`.
    #[inline(always)]
    pub(crate) fn count(blocks: &[Self], offset: usize) -> u32 {
        blocks[offset / 64].count_before(offset)
    }

    /// The same, for an offset in these bytes.
    #[inline(always)]
    pub(crate) fn count_before(&self, offset: usize) -> u32 {
        self.before + (self.bits & !(u64::MAX << (offset % 64))).count_ones()
    }
}

/// One row for each instance, as in [`Instances`](crate::model::segment::Instances).
#[derive(Default)]
pub(crate) struct DraftInstances {
    /// Where each name stands in the text, less its backslash.
    pub name_offsets: Vec<u32>,
    pub name_lengths: Vec<u32>,
    pub link_starts: Vec<u32>,
    /// In the draft's own table.
    pub shapes: Vec<u32>,
    pub tags: Vec<u32>,
}

impl DraftInstances {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.name_offsets.len()
    }

    /// Where the last one's name stands.
    pub fn last_name(&self) -> Option<Range<usize>> {
        let start = *self.name_offsets.last()? as usize;
        Some(start..start + *self.name_lengths.last()? as usize)
    }
}

pub(crate) struct DraftHeader {
    pub at: u32,
    pub name: u32,
    pub attributes: Option<Tree>,
    pub ports: Range<u32>,
    pub declarators: Range<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct NameCounts {
    pub declared: usize,
    pub non_nets: usize,
    pub uses: usize,
}

/// The bytes for which an array keeps its memory from one chunk to the next.
pub(crate) const KEPT_CAPACITY: usize = 1 << 20;

impl Draft {
    pub fn name_counts(&self) -> NameCounts {
        NameCounts {
            declared: self.declared.len(),
            non_nets: self.non_nets.len(),
            uses: self.uses.len(),
        }
    }

    /// Where the names of the chunk's `index`th module start and end.
    pub fn names_of_part(&self, index: usize) -> (NameCounts, NameCounts) {
        let from = index.checked_sub(1).map_or(NameCounts::default(), |i| self.module_ends[i]);
        (from, self.module_ends.get(index).copied().unwrap_or(self.name_counts()))
    }

    /// Makes it ready for a text of `length` bytes.
    pub fn reset(&mut self, length: usize) {
        macro_rules! recycle {
            ($($array:ident),*) => { $(recycle(&mut self.$array);)* };
        }
        recycle!(runs, run_offsets, headers, ports, declared, declared_tags, non_nets, uses);
        recycle!(declaration_details, instance_details, links);
        let DraftInstances { name_offsets, name_lengths, link_starts, shapes, tags } =
            &mut self.instances;
        [name_offsets, name_lengths, link_starts, shapes, tags].into_iter().for_each(recycle);
        recycle!(declarations, selects, link_attributes, assignment_offsets);
        recycle!(assignments, nodes, spelled_leaves, texts, text_offsets, module_ends);
        // Enough for a usual netlist, since each step of growing would touch fresh pages.
        let names = length.next_power_of_two().min(KEPT_CAPACITY) / 16;
        [&mut self.uses, &mut self.declared].into_iter().for_each(|array| array.reserve(names));
        [&mut self.links, &mut self.declared_tags]
            .into_iter()
            .for_each(|array| array.reserve(names));
        self.nodes.push(Node::PLACEHOLDER);
        self.symbols.reset();
        (self.connections, self.is_bare) = (0, false);
        self.committed = 0;
        self.fault = None;
    }
}

/// Empties `array`, and gives back what one giant statement made it take.
fn recycle<T>(array: &mut Vec<T>) {
    array.clear();
    array.shrink_to(KEPT_CAPACITY / size_of::<T>());
}
