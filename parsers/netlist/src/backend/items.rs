//! The builder's calls for headers, declarations, instances, assignments and kept text.

use super::draft::DraftHeader;
use super::{Builder, Cause, DeclarationHead, Modifiers, Span, SyntaxError, Tree, opaque};
use crate::model::link::Target;
use crate::model::names::Name;
use crate::model::segment::{
    AssignmentEntry, DeclarationDetail, InstanceDetail, Node, RunKind, TextEntry, tagged,
};
use crate::{DeclarationKind, TextKind};
use bstr::ByteSlice;

impl Builder<'_> {
    /// Begins a module's header, whose keyword is at `at`. Parameters and ANSI ports follow as
    /// declarations without [`Self::end_declaration`]; other ports follow by [`Self::port`].
    pub fn header(&mut self, at: usize, name: Span, attributes: Option<Tree>) {
        let name = self.symbol(name);
        let (ports, declarators) =
            (self.draft.ports.len() as u32, self.draft.declared.len() as u32);
        self.draft.headers.push(DraftHeader {
            at: at as u32,
            name,
            attributes,
            ports: ports..ports,
            declarators: declarators..declarators,
        });
    }

    /// Ends a module's header.
    pub fn end_header(&mut self, end: usize) {
        let draft = &mut self.draft;
        let header = draft.headers.last_mut().expect("a header was begun");
        header.declarators.end = draft.declared.len() as u32;
        for index in header.declarators.start as usize..draft.declared.len() {
            let detail = draft.declared_tags[index] as usize >> 1;
            if let DeclarationKind::Port(_) = draft.declaration_details[detail].head.kind {
                draft.ports.push(Target::Net(draft.uses.len() as u32).into());
                draft.uses.push(draft.declared[index]);
            }
        }
        header.ports.end = draft.ports.len() as u32;
        self.first_entry = draft.headers.len() as u32 - 1;
        self.commit(RunKind::Header, self.draft.headers.len(), end);
    }

    /// An `endmodule` that ends at `end`.
    pub fn end_module(&mut self, end: usize) {
        self.draft.module_ends.push(self.draft.name_counts());
        self.first_entry = 0;
        self.commit(RunKind::EndModule, 0, end);
    }

    /// A `;` on its own.
    pub fn empty_item(&mut self, end: usize) {
        self.place_kept_before(end);
        self.draft.committed = end;
    }

    /// Begins a declaration of ports, nets or parameters.
    #[inline(always)]
    pub fn declaration(&mut self, head: DeclarationHead) {
        let detail = DeclarationDetail { head, dimensions: None, value: None };
        let details = &mut self.draft.declaration_details;
        if details.last() != Some(&detail) {
            details.push(detail);
        }
        self.tag = tagged(details.len() as u32 - 1, false);
        self.head = head;
        self.first_entry = self.draft.declared.len() as u32;
    }

    /// A port or net that is only a name.
    #[inline(always)]
    pub fn declare(&mut self, name: Span) {
        let key = self.key(name);
        self.push_declarator(key, name.start, self.tag);
    }

    /// A port, net or parameter, with its dimensions (a list of ranges) and its value.
    pub fn declare_with(&mut self, name: Span, dimensions: Option<Tree>, value: Option<Tree>) {
        match self.head.kind {
            DeclarationKind::Parameter | DeclarationKind::LocalParameter => {
                self.draft.non_nets.push(self.draft.declared.len() as u32);
            }
            _ if dimensions.is_none() && value.is_none() => return self.declare(name),
            _ => value.into_iter().for_each(|value| self.resolve_names_in(value)),
        }
        let detail = self.draft.declaration_details.len() as u32;
        self.draft.declaration_details.push(DeclarationDetail {
            head: self.head,
            dimensions,
            value,
        });
        let key = self.key(name);
        self.push_declarator(key, name.start, tagged(detail, self.tag & 1 != 0));
    }

    #[inline(always)]
    pub(super) fn push_declarator(&mut self, name: Name, at: u32, tag: u32) {
        if tag & 1 == 0 {
            self.draft.declarations.push((self.draft.declared.len() as u32, at));
        }
        self.draft.declared.push(name);
        self.draft.declared_tags.push(tag);
        self.tag |= 1;
    }

    /// Ends a declaration in a module's body.
    #[inline(always)]
    pub fn end_declaration(&mut self, end: usize) {
        self.commit(RunKind::Declarations, self.draft.declared.len(), end);
    }

    /// Begins an instantiation of a cell or, with `primitive`, of the gate with that keyword.
    #[inline(always)]
    pub fn instantiation(&mut self, cell: Span, primitive: bool, modifiers: Modifiers) {
        self.cell = (self.spelled(cell), primitive);
        self.modifiers = modifiers;
        self.first_entry = self.draft.instances.len() as u32;
    }

    /// Begins an instance; its connections follow. For one without a name, `name` is an empty span
    /// at its opening parenthesis.
    #[inline(always)]
    pub fn instance(&mut self, name: Span, range: Option<Tree>) {
        let continues = self.draft.instances.len() as u32 > self.first_entry;
        if continues {
            self.finish_instance();
        }
        let tag = tagged(self.instance_detail(self.modifiers, range), continues);
        let link_start = self.draft.links.len() as u32;
        let (start, length) = self.spelling(name);
        let instances = &mut self.draft.instances;
        instances.name_offsets.push(start as u32);
        instances.name_lengths.push(length as u32);
        instances.link_starts.push(link_start);
        instances.tags.push(tag);
        self.instance_start = (name.start, link_start);
        self.draft.shape_key.begin(self.cell.0, self.cell.1);
        self.has_no_terminal = false;
    }

    /// 0, or one more than an index of the details.
    #[inline(always)]
    pub(super) fn instance_detail(&mut self, modifiers: Modifiers, range: Option<Tree>) -> u32 {
        let (detail, details) =
            (InstanceDetail { modifiers, range }, &mut self.draft.instance_details);
        if detail == InstanceDetail::default() {
            return 0;
        }
        if details.last() != Some(&detail) {
            details.push(detail);
        }
        details.len() as u32
    }

    #[inline]
    fn finish_instance(&mut self) {
        let draft = &mut self.draft;
        draft.instances.shapes.push(draft.shapes.intern(&draft.shape_key).0);
        let (at, link_start) = self.instance_start;
        let links = draft.links.len() - link_start as usize;
        draft.connections += links as u64;
        // Gates share the grammar of cells, but their terminals go by position and none is empty.
        if self.cell.1 && (links == 0 || self.has_no_terminal) {
            self.fail(at as usize, Cause::GateWithoutTerminals);
        }
    }

    /// Ends an instantiation.
    #[inline(always)]
    pub fn end_instantiation(&mut self, end: usize) {
        self.finish_instance();
        self.commit(RunKind::Instances, self.draft.instances.len(), end);
    }

    /// Begins an `assign` or a `defparam`.
    #[inline]
    pub fn assignments(&mut self, modifiers: Modifiers) {
        self.modifiers = modifiers;
        self.first_entry = self.draft.assignments.len() as u32;
    }

    /// One `target = value` of an `assign` or a `defparam`.
    #[inline]
    pub fn assignment(&mut self, target: Tree, value: Tree) {
        let Node::Leaf(_, first) = self.draft.nodes[target.start(&self.draft.nodes)] else {
            unreachable!("a tree starts with a leaf")
        };
        let (token, _) = self.draft.spelled_leaves[first as usize];
        self.draft.assignments.push(AssignmentEntry { modifiers: self.modifiers, target, value });
        self.draft.assignment_offsets.push(token.start);
    }

    /// Ends an `assign`.
    pub fn end_assign(&mut self, end: usize) {
        for index in self.first_entry as usize..self.draft.assignments.len() {
            let AssignmentEntry { target, value, .. } = self.draft.assignments[index];
            self.resolve_names_in(target);
            self.resolve_names_in(value);
        }
        self.commit(RunKind::Assigns, self.draft.assignments.len(), end);
    }

    /// Ends a `defparam`.
    pub fn end_defparam(&mut self, end: usize) {
        self.commit(RunKind::Defparams, self.draft.assignments.len(), end);
    }

    /// Keeps the item whose keyword is at `at` as text, and gives the offset after it.
    pub fn opaque(&mut self, at: usize, attributes: Option<Tree>) -> Result<usize, SyntaxError> {
        let (kind, end) = opaque::skip(self.text(), at)?;
        let is_specparam = self.padded[at..].starts_with(b"specparam");
        if kind == TextKind::Variable || is_specparam {
            self.declaration(DeclarationHead::default());
            for name in opaque::declared_names(&self.padded[..end], at) {
                self.draft.non_nets.push(self.draft.declared.len() as u32);
                self.declare(name);
            }
        }
        self.place_kept_before(end);
        let text = match &self.padded[at..end] {
            text if text.contains(&b'\r') => text.replace("\r\n", "\n").into(),
            text => text.into(),
        };
        self.push_text(TextEntry { kind, attributes, text }, at);
        self.draft.committed = end;
        Ok(end)
    }
}
