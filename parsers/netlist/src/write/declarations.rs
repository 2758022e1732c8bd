//! Prints module headers and declarations.

use super::printer::Printer;
use super::trees::Place;
use crate::DeclarationKind;
use crate::model::segment::{CONTINUES, DeclarationDetail, DeclarationHead, Declarator, Header};

impl<'a> Printer<'a> {
    pub fn header(&mut self, header: &Header) {
        let segment = self.context.segment;
        let declarators = header.declarators.start as usize..header.declarators.end as usize;
        let declarators = &segment.declarators[declarators];
        let is_port = |entry| matches!(self.detail(entry).head.kind, DeclarationKind::Port(_));
        let (parameters, ports) =
            declarators.split_at(declarators.partition_point(|&entry| !is_port(entry)));

        self.either("", "\n\n");
        self.attributes(header.attributes);
        self.put("module ");
        self.symbols.push(&mut self.out, header.name);
        if !parameters.is_empty() {
            self.either(" #", " #\n");
            self.header_declarations(parameters);
        }
        self.either(" ", "\n");
        if ports.is_empty() {
            self.port_list(header);
        } else {
            self.header_declarations(ports);
        }
        self.either(";\n", ";\n\n");
    }

    fn header_declarations(&mut self, declarators: &[Declarator]) {
        for (index, &declarator) in declarators.iter().enumerate() {
            self.put(if index == 0 { "(\n  " } else { ",\n  " });
            self.head(&self.detail(declarator).head);
            self.declarator(declarator);
        }
        self.put("\n)");
    }

    fn port_list(&mut self, header: &Header) {
        let ports = header.ports.start as usize..header.ports.end as usize;
        let mut line_start = self.out.len();
        self.either("(", "(\n");
        for (index, &port) in self.context.segment.ports[ports].iter().enumerate() {
            match (index, self.pyverilog) {
                (0, _) => self.either("", "  "),
                (_, true) => self.put(",\n  "),
                (_, false) => self.wrapping_comma(&mut line_start),
            }
            self.link(port);
        }
        self.either(")", "\n)");
    }

    /// pyverilog repeats the head for each name of a statement, and keeps them in one line.
    pub fn declarations(&mut self, declarators: &[Declarator]) {
        for statement in declarators.chunk_by(|_, next| next.detail & CONTINUES != 0) {
            let mut line_start = self.out.len();
            self.put("  ");
            self.head(&self.detail(statement[0]).head);
            let head = line_start + 2..self.out.len();
            self.declarator(statement[0]);
            for &declarator in &statement[1..] {
                if self.pyverilog {
                    self.put(";");
                    self.out.extend_from_within(head.clone());
                } else {
                    self.wrapping_comma(&mut line_start);
                }
                self.declarator(declarator);
            }
            self.put(";\n");
        }
    }

    fn head(&mut self, head: &DeclarationHead) {
        self.attributes(head.attributes);
        self.keyword(head.kind.keyword());
        self.keyword(head.data_type.map(|data_type| data_type.keyword()));
        self.strength(head.strength);
        self.keyword(head.vectored.map(|vectored| if vectored { "vectored" } else { "scalared" }));
        self.keyword(head.signed.then_some("signed"));
        if let Some(range) = head.range {
            self.tree(range, Place::EXPRESSION);
            self.put(" ");
        }
        self.delay(head.delay);
    }

    #[inline(always)]
    fn keyword(&mut self, keyword: Option<&str>) {
        if let Some(keyword) = keyword {
            self.put(keyword);
            self.put(" ");
        }
    }

    #[inline(always)]
    fn declarator(&mut self, declarator: Declarator) {
        self.scoped.push(&mut self.out, declarator.name);
        let detail = self.detail(declarator);
        if detail.dimensions.is_some() || detail.value.is_some() {
            self.dimensions_and_value(detail);
        }
    }

    fn dimensions_and_value(&mut self, detail: &DeclarationDetail) {
        if let Some(dimensions) = detail.dimensions {
            self.put(" ");
            self.list(dimensions, "");
        }
        if let Some(value) = detail.value {
            self.put(" = ");
            let is_net =
                matches!(detail.head.kind, DeclarationKind::Net | DeclarationKind::Port(_));
            self.tree(value, if is_net { Place::EXPRESSION } else { Place::VALUE });
        }
    }

    #[inline(always)]
    fn detail(&self, declarator: Declarator) -> &'a DeclarationDetail {
        &self.context.segment.declaration_details[(declarator.detail & !CONTINUES) as usize]
    }
}
