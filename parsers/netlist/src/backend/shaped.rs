//! The builder's calls for a backend that knows an instance's shape beforehand, and that tries a
//! statement before it knows whether it can finish it.

use super::draft::LineFeeds;
use super::{Builder, Form, Modifiers, Span, Tree};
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
    spelled_leaves: usize,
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
            spelled_leaves: draft.spelled_leaves.len(),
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
        draft.spelled_leaves.truncate(mark.spelled_leaves);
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

    /// [`Self::name`], in an `assign` or in the tree of a [`Self::link_expression`].
    #[inline(always)]
    pub fn net(&mut self, net: Name) -> Tree {
        self.draft.nodes.push(Node::Leaf(Leaf::Scoped, self.draft.uses.len() as u32));
        self.draft.uses.push(net);
        Tree::at(self.draft.nodes.len() - 1)
    }

    /// [`Self::net`] with a select of a bit below 10,000, which was spelled without a leading zero.
    #[inline(always)]
    pub fn net_bit(&mut self, net: Name, bit: u16) -> Tree {
        let (start, draft) = (self.draft.nodes.len(), &mut self.draft);
        draft.nodes.extend([
            Node::Leaf(Leaf::Scoped, draft.uses.len() as u32),
            Node::Leaf(Leaf::Number, draft.symbols.small_number(bit)),
            Node::Branch(Form::Index, start as u32),
        ]);
        draft.uses.push(net);
        Tree::at(start + 2)
    }

    /// A whole statement of one `target = value` whose `span` starts at its first leaf. The trees of
    /// an `assign` have their names from [`Self::net`].
    #[inline(always)]
    pub fn lone_assignment(
        &mut self,
        is_defparam: bool,
        attributes: Option<Tree>,
        (target, value): (Tree, Tree),
        span: Span,
    ) {
        let modifiers = Modifiers { attributes, ..Modifiers::default() };
        self.first_entry = self.draft.assignments.len() as u32;
        self.draft.assignments.push(AssignmentEntry { modifiers, target, value });
        self.draft.assignment_offsets.push(span.start);
        let kind = if is_defparam { RunKind::Defparams } else { RunKind::Assigns };
        self.commit(kind, self.draft.assignments.len(), span.end as usize);
    }

    /// Narrows a link from its net to a bit below 10,000, which was spelled without a leading zero.
    #[inline(always)]
    pub fn select_bit(&mut self, link: u32, bit: u16) {
        self.draft.selects.push((link, Target::Bit(self.draft.links[link as usize], bit)));
    }

    /// Gives a link a constant in place of its net, or leaves it open.
    #[inline(always)]
    pub fn replace_link(&mut self, link: u32, constant: Option<Tree>) {
        self.draft.selects.push((link, constant.map_or(Target::Open, Target::Expression)));
    }

    /// Connects the next pin to a tree that is neither a net nor a bit, or leaves it open.
    #[inline(always)]
    pub fn link_expression(&mut self, value: Option<Tree>) {
        self.push_link(value.map_or(Target::Open, Target::Expression));
    }

    /// Connects the next pin to the tree that was built last, with its names from [`Self::name`].
    #[inline]
    pub fn link_value(&mut self, value: Tree) {
        let target = self.target(Some(value));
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
        connections: u32,
        end: usize,
    ) {
        self.first_entry = self.draft.instances.len() as u32;
        let all = &mut self.draft.instances;
        all.name_offsets.extend_from_slice(instances.name_offsets);
        all.name_lengths.extend_from_slice(instances.name_lengths);
        all.shapes.extend_from_slice(instances.shapes);
        all.link_starts.extend_from_slice(instances.first_links);
        all.tags.extend(std::iter::repeat_n(tagged(0, false), instances.shapes.len()));
        self.draft.connections += u64::from(connections);
        self.commit(RunKind::Instances, self.draft.instances.len(), end);
    }

    /// A statement of one instance, which has all links from `first_link` on.
    #[inline(always)]
    pub fn shaped_instance(
        &mut self,
        name: Span,
        (shape, first_link): (u32, u32),
        modifiers: Modifiers,
        end: usize,
    ) {
        let tag = tagged(self.instance_detail(modifiers, None), false);
        self.first_entry = self.draft.instances.len() as u32;
        let all = &mut self.draft.instances;
        all.name_offsets.push(name.start);
        all.name_lengths.push(name.end - name.start);
        all.shapes.push(shape);
        all.link_starts.push(first_link);
        all.tags.push(tag);
        self.draft.connections += u64::from(self.link_count() - first_link);
        self.commit(RunKind::Instances, self.draft.instances.len(), end);
    }

    /// [`Self::declare`] for each of `names`, of which the first stands at `at`. Some may begin further
    /// `statements` with the same head: those are given by index, and by their offsets.
    #[inline(always)]
    pub fn declare_names(&mut self, names: &[Name], at: usize, statements: &[(u32, u32)]) {
        let Some((&name, rest)) = names.split_first() else { return };
        let first = self.draft.declared.len();
        self.push_declarator(name, at as u32, self.tag);
        if rest.is_empty() {
            return;
        }
        let draft = &mut self.draft;
        draft.declared.extend_from_slice(rest);
        let has_lists = statements.len() < rest.len();
        let tags = std::iter::repeat_n(tagged(self.tag >> 1, has_lists), rest.len());
        draft.declared_tags.extend(tags);
        draft.declarations.extend(statements.iter().map(|&(index, at)| (first as u32 + index, at)));
        if has_lists {
            let tags = &mut draft.declared_tags[first..];
            statements.iter().for_each(|&(index, _)| tags[index as usize] &= !1);
        }
    }

    /// A port that is only a name: a short cut for [`Self::port`].
    #[inline(always)]
    pub fn port_name(&mut self, name: Name) {
        self.draft.ports.push(Target::Net(self.draft.uses.len() as u32).into());
        self.draft.uses.push(name);
    }
}
