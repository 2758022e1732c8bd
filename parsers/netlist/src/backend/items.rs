//! The builder's calls for headers, declarations, instances, assignments and kept text.

use super::draft::DraftHeader;
use super::{Builder, Cause, DeclarationHead, Modifiers, Span, SyntaxError, Tree, opaque};
use crate::model::segment::{
    AssignmentEntry, CONTINUES, DETAILED, DeclarationDetail, InstanceDetail, InstanceEntry, Link,
    PRIMITIVE, RunKind, TextEntry,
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
            let detail = (draft.declared_details[index] & !CONTINUES) as usize;
            if let DeclarationKind::Port(_) = draft.declaration_details[detail].head.kind {
                let target = draft.uses.len() as u32;
                draft.uses.push(draft.declared[index]);
                draft.ports.push(Link { target, pin: Link::POSITIONAL, select: Link::WHOLE });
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
        self.tag = details.len() as u32 - 1;
        self.head = head;
        self.first_entry = self.draft.declared.len() as u32;
    }

    /// A port or net that is only a name.
    #[inline(always)]
    pub fn declare(&mut self, name: Span) {
        self.push_declarator(name, self.tag);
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
        self.push_declarator(name, detail | self.tag & CONTINUES);
    }

    #[inline(always)]
    fn push_declarator(&mut self, name: Span, detail: u32) {
        let name = self.key(name);
        self.draft.declared.push(name);
        self.draft.declared_details.push(detail);
        self.tag |= CONTINUES;
    }

    /// Ends a declaration in a module's body.
    #[inline(always)]
    pub fn end_declaration(&mut self, end: usize) {
        self.commit(RunKind::Declarations, self.draft.declared.len(), end);
    }

    /// Begins an instantiation of a cell or, with `primitive`, of the gate with that keyword.
    #[inline(always)]
    pub fn instantiation(&mut self, cell: Span, primitive: bool, modifiers: Modifiers) {
        self.tag = self.symbol(cell) | if primitive { PRIMITIVE } else { 0 };
        self.modifiers = modifiers;
        self.first_entry = self.draft.instances.len() as u32;
    }

    /// Begins an instance; its connections follow. For one without a name, `name` is an empty span
    /// at its opening parenthesis.
    #[inline(always)]
    pub fn instance(&mut self, name: Span, range: Option<Tree>) {
        let plain = range.is_none() && self.modifiers == Modifiers::default();
        let cell = if plain { self.tag } else { self.detailed_cell(range) };
        self.tag |= CONTINUES;
        let (start, length) = self.spelling(name);
        let names = &mut self.draft.instance_names;
        let name_start = names.len();
        if length <= 32 {
            // A copy of fixed size needs no call and no loop.
            names.extend_from_slice(&self.padded[start..start + 32]);
            names.truncate(name_start + length);
        } else {
            names.extend_from_slice(&self.padded[start..start + length]);
        }
        self.draft.instances.push(InstanceEntry {
            name_start: name_start as u32,
            links_start: self.draft.links.len() as u32,
            cell,
            line: name.start,
        });
    }

    #[inline(never)]
    fn detailed_cell(&mut self, range: Option<Tree>) -> u32 {
        let flags = self.tag & (CONTINUES | PRIMITIVE);
        let details = &mut self.draft.instance_details;
        details.push(InstanceDetail { cell: self.tag & !flags, modifiers: self.modifiers, range });
        (details.len() as u32 - 1) | flags | DETAILED
    }

    /// Ends an instantiation.
    #[inline(always)]
    pub fn end_instantiation(&mut self, end: usize) {
        if self.tag & PRIMITIVE != 0 {
            self.check_gate_terminals();
        }
        self.commit(RunKind::Instances, self.draft.instances.len(), end);
    }

    /// Gates share the grammar of cells, but their terminals go by position and none is empty.
    #[inline(never)]
    fn check_gate_terminals(&mut self) {
        let is_terminal = |link: &Link| {
            link.pin == Link::POSITIONAL && link.select != Link::OPEN && link.select != Link::WIDE
        };
        let mut links_end = self.draft.links.len();
        for index in (self.first_entry as usize..self.draft.instances.len()).rev() {
            let gate = self.draft.instances[index];
            let links = &self.draft.links[gate.links_start as usize..links_end];
            if links.is_empty() || !links.iter().all(is_terminal) {
                self.fail(gate.line as usize, Cause::GateWithoutTerminals);
            }
            links_end = gate.links_start as usize;
        }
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
        let continues = self.draft.assignments.len() as u32 > self.first_entry;
        let modifiers = self.modifiers;
        self.draft.assignments.push(AssignmentEntry { modifiers, continues, target, value });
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
        let text = self.padded[at..end].replace("\r\n", "\n").into();
        self.push_text(TextEntry { kind, attributes, text }, at);
        self.draft.committed = end;
        Ok(end)
    }
}
