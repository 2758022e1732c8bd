//! The builder's calls for a backend that knows an instance's shape beforehand, and that tries a
//! statement before it knows whether it can finish it.

use super::draft::{LineFeeds, SMALL_NUMBER};
use super::{Builder, Modifiers, Tree};
use crate::model::link::Target;
use crate::model::names::Name;
use crate::model::segment::{AssignmentEntry, Leaf, Node, RunKind, tagged};
use std::any::Any;

/// How far the builder had come before a statement.
#[derive(Clone, Copy)]
pub struct Mark {
    uses: usize,
    links: usize,
    nodes: usize,
    declared: usize,
    ports: usize,
}

/// Whole statements of one instance each. Every slice has an entry for each.
#[derive(Clone, Copy)]
pub struct ShapedInstances<'a> {
    /// Without their backslashes, and within the limit on tokens.
    pub name_offsets: &'a [u32],
    /// The lengths of those names.
    pub name_lengths: &'a [u32],
    /// From [`Builder::shape`].
    pub shapes: &'a [u32],
    /// Each has a link for each pin of its shape. Instances of one module may share theirs.
    pub first_links: &'a [u32],
}

impl Builder<'_> {
    /// What the backend keeps from one chunk to the next. The ids of [`Self::shape`] last as long.
    pub fn memory(&mut self) -> &mut Option<Box<dyn Any + Send>> {
        &mut self.draft.backend_memory
    }

    /// An entry for each whole 64 bytes of the padded text. A backend that asks for them must fill
    /// them all, which spares the reader a pass over the text.
    pub fn line_feeds(&mut self) -> &mut [LineFeeds] {
        self.draft.line_feeds.resize(self.padded.len() / 64, LineFeeds::default());
        self.has_line_feeds = true;
        &mut self.draft.line_feeds
    }

    /// Says that the text holds no `/`, `"`, backtick or carriage return outside escaped names. That
    /// spares the reader a search for directives, and one for pragmas.
    pub fn is_bare(&mut self) {
        self.draft.is_bare = true;
    }

    /// The place to come back to, if the statement that starts here is given up.
    #[inline(always)]
    pub fn mark(&self) -> Mark {
        let draft = &self.draft;
        Mark {
            uses: draft.uses.len(),
            links: draft.links.len(),
            nodes: draft.nodes.len(),
            declared: draft.declared.len(),
            ports: draft.ports.len(),
        }
    }

    /// Forgets a statement that has not been ended. It may have told a header, ports, declarators,
    /// trees and links, but no instance, parameter or assignment.
    #[inline(never)]
    pub fn rewind(&mut self, mark: Mark) {
        let draft = &mut self.draft;
        draft.uses.truncate(mark.uses);
        draft.links.truncate(mark.links);
        draft.nodes.truncate(mark.nodes);
        draft.declared.truncate(mark.declared);
        draft.declared_tags.truncate(mark.declared);
        draft.ports.truncate(mark.ports);
        while draft.selects.pop_if(|(link, _)| *link as usize >= mark.links).is_some() {}
        draft.declarations.pop_if(|(first, _)| *first as usize >= mark.declared);
        draft.headers.pop_if(|header| header.at as usize >= draft.committed);
    }

    /// The shape of a cell with these pins, all without backslashes. A connection by position has none.
    pub fn shape<'p>(
        &mut self,
        cell: &[u8],
        is_primitive: bool,
        pins: impl Iterator<Item = Option<&'p [u8]>>,
    ) -> u32 {
        let key = &mut self.draft.shape_key;
        key.begin(cell, is_primitive);
        pins.for_each(|pin| key.push_pin(pin));
        self.draft.shapes.intern(key).0
    }

    /// The index of the next link.
    #[inline(always)]
    pub fn link_count(&self) -> u32 {
        self.draft.links.len() as u32
    }

    /// Connects the next pins to `nets`.
    #[inline(always)]
    pub fn link_nets(&mut self, nets: &[Name]) {
        let first = self.draft.uses.len() as u32;
        self.draft.links.extend(first..first + nets.len() as u32);
        self.draft.uses.extend_from_slice(nets);
    }

    /// Connects the next pin to `net`.
    #[inline(always)]
    pub fn link_net(&mut self, net: Name) {
        self.draft.links.push(self.draft.uses.len() as u32);
        self.draft.uses.push(net);
    }

    /// [`Self::name`], for a part of a connection's concatenation or for a side of an `assign`.
    #[inline(always)]
    pub fn net(&mut self, net: Name) -> Tree {
        self.draft.nodes.push(Node::Leaf(Leaf::Scoped, self.draft.uses.len() as u32));
        self.draft.uses.push(net);
        Tree::at(self.draft.nodes.len() - 1)
    }

    /// [`Self::number`], for one below 10,000 that was spelled without a leading zero.
    #[inline(always)]
    pub fn small_number(&mut self, value: u16) -> Tree {
        self.draft.nodes.push(Node::Leaf(Leaf::Number, SMALL_NUMBER | u32::from(value)));
        Tree::at(self.draft.nodes.len() - 1)
    }

    /// [`Self::assignment`], whose target starts at `at`.
    #[inline]
    pub fn assignment_at(&mut self, at: usize, target: Tree, value: Tree) {
        self.draft.assignments.push(AssignmentEntry { modifiers: self.modifiers, target, value });
        self.draft.assignment_offsets.push(at as u32);
    }

    /// Narrows a link from its net to a bit below 10,000, which was spelled without a leading zero.
    #[inline(always)]
    pub fn select_bit(&mut self, link: u32, bit: u16) {
        self.draft.selects.push((link, Target::Bit(self.draft.links[link as usize], bit)));
    }

    /// Connects the next pin to the tree that was built last, or leaves it open.
    #[inline]
    pub fn link_value(&mut self, value: Option<Tree>) {
        let target = self.target(value);
        self.push_link(target);
    }

    /// The offset of the next directive. Only one statement at a time may be told past it.
    #[inline(always)]
    pub fn next_directive(&self) -> usize {
        self.next_kept
    }

    /// Statements in a row, which have `connections` in all and of which the last ends at `end`.
    #[inline(always)]
    pub fn shaped_instances(
        &mut self,
        instances: ShapedInstances<'_>,
        modifiers: Modifiers,
        connections: u32,
        end: usize,
    ) {
        let tag = tagged(self.instance_detail(modifiers, None), false);
        self.first_entry = self.draft.instances.len() as u32;
        let all = &mut self.draft.instances;
        all.name_offsets.extend_from_slice(instances.name_offsets);
        all.name_lengths.extend_from_slice(instances.name_lengths);
        all.shapes.extend_from_slice(instances.shapes);
        all.link_starts.extend_from_slice(instances.first_links);
        all.tags.extend(std::iter::repeat_n(tag, instances.shapes.len()));
        self.draft.connections += u64::from(connections);
        self.commit(RunKind::Instances, self.draft.instances.len(), end);
    }

    /// [`Self::declare`], for a name that stands at `at`.
    #[inline(always)]
    pub fn declare_name(&mut self, name: Name, at: usize) {
        self.push_declarator(name, at as u32, self.tag);
    }

    /// [`Self::declare`] for each of `names`, of which the first stands at `at`.
    #[inline(always)]
    pub fn declare_names(&mut self, names: &[Name], at: usize) {
        let Some((&first, rest)) = names.split_first() else { return };
        self.declare_name(first, at);
        self.draft.declared.extend_from_slice(rest);
        self.draft.declared_tags.extend(std::iter::repeat_n(self.tag, rest.len()));
    }

    /// Statements of one name each, with the head of the declaration that has just ended.
    #[inline(always)]
    pub fn repeat_declaration(&mut self, names: &[Name], offsets: &[u32], end: usize) {
        let draft = &mut self.draft;
        self.first_entry = draft.declared.len() as u32;
        let indices = self.first_entry..self.first_entry + names.len() as u32;
        draft.declarations.extend(indices.zip(offsets.iter().copied()));
        draft.declared.extend_from_slice(names);
        draft.declared_tags.extend(std::iter::repeat_n(self.tag & !1, names.len()));
        self.end_declaration(end);
    }

    /// A port that is only a name: a short cut for [`Self::port`].
    #[inline(always)]
    pub fn port_name(&mut self, name: Name) {
        self.draft.ports.push(Target::Net(self.draft.uses.len() as u32).into());
        self.draft.uses.push(name);
    }
}
