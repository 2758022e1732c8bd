//! A segment in the making: what a backend's calls leave behind for the reader.

use super::{Fault, Span};
use crate::model::names::{Name, NameTable};
use crate::model::segment::{
    AssignmentEntry, DeclarationDetail, InstanceDetail, InstanceEntry, Leaf, Link, Node, Run,
    TextEntry, Tree, WideLink,
};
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
    pub ports: Vec<Link>,
    /// The name of each declarator.
    pub declared: Vec<Name>,
    /// The `detail` of each declarator.
    pub declared_details: Vec<u32>,
    pub declaration_details: Vec<DeclarationDetail>,
    /// The declarators that are not nets.
    pub non_nets: Vec<u32>,
    pub uses: Vec<Name>,
    pub instances: Vec<InstanceEntry>,
    pub instance_details: Vec<InstanceDetail>,
    pub instance_names: Vec<u8>,
    pub links: Vec<Link>,
    pub wide_links: Vec<WideLink>,
    pub assignments: Vec<AssignmentEntry>,
    /// A leaf that is not scoped holds an index of `leaf_spans`.
    pub nodes: Vec<Node>,
    pub leaf_spans: Vec<Span>,
    pub texts: Vec<TextEntry>,
    /// The offset of each of `texts`.
    pub text_offsets: Vec<u32>,
    pub symbols: NameTable,
    /// How far the names had come at each `endmodule`.
    pub module_ends: Vec<NameCounts>,
    /// The offset after the last complete item.
    pub committed: usize,
    /// The first fault that the builder found in text that is otherwise well formed.
    pub fault: Option<Fault>,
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

/// Entries for which an array keeps its memory from one chunk to the next.
const KEPT_CAPACITY: usize = 1 << 20;

impl Draft {
    pub fn name_counts(&self) -> NameCounts {
        NameCounts {
            declared: self.declared.len(),
            non_nets: self.non_nets.len(),
            uses: self.uses.len(),
        }
    }

    pub fn reset(&mut self) {
        macro_rules! recycle {
            ($($array:ident),*) => { $(recycle(&mut self.$array);)* };
        }
        recycle!(runs, run_offsets, headers, ports, declared, declared_details, non_nets, uses);
        recycle!(declaration_details, instances, instance_details, instance_names, links);
        recycle!(wide_links, assignments, nodes, leaf_spans, texts, text_offsets, module_ends);
        self.nodes.push(Node::Leaf(Leaf::Scoped, 0));
        self.symbols = NameTable::default();
        self.symbols.reserve(500);
        self.committed = 0;
        self.fault = None;
    }
}

/// Empties `array`, and gives back what one giant statement made it take.
pub(crate) fn recycle<T>(array: &mut Vec<T>) {
    array.clear();
    array.shrink_to(KEPT_CAPACITY / size_of::<T>());
}
