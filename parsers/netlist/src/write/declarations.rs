//! Prints module headers and declarations.

use super::printer::Printer;
use super::trees::Place;
use crate::model::Context;
use crate::model::segment::{DeclarationDetail, DeclarationHead};
use crate::{Declaration, DeclarationKind};
use std::ops::Range;

impl<'a> Printer<'a> {
    pub fn header(&mut self) {
        let module = self.context.module();
        let declarators: Vec<_> = module.header_declarations().collect();
        let (parameters, ports) =
            declarators.split_at(declarators.partition_point(|entry| !entry.kind().is_port()));

        self.either("", "\n\n");
        self.module_attributes();
        self.put("module ");
        self.name(module.name());
        if !parameters.is_empty() {
            self.either(" #", " #\n");
            self.header_declarations(parameters);
        }
        self.either(" ", "\n");
        if ports.is_empty() {
            self.port_list();
        } else {
            self.header_declarations(ports);
        }
        self.either(";\n", ";\n\n");
    }

    fn header_declarations(&mut self, declarators: &[Declaration<'a>]) {
        for (index, &declarator) in declarators.iter().enumerate() {
            self.put(if index == 0 { "(\n  " } else { ",\n  " });
            self.header_declaration(declarator);
        }
        self.put("\n)");
    }

    /// A port that an edit added has its trees in another segment than the header.
    pub fn header_declaration(&mut self, declarator: Declaration<'a>) {
        let home = std::mem::replace(&mut self.context, declarator.context);
        self.head(&declarator.detail().head);
        self.declarator(declarator);
        self.context = home;
    }

    pub fn module_attributes(&mut self) {
        let (context, attributes) = self.context.module().attribute_tree();
        let home = std::mem::replace(&mut self.context, context);
        self.attributes(attributes);
        self.context = home;
    }

    fn port_list(&mut self) {
        let mut line_start = self.out.len();
        self.either("(", "(\n");
        for (index, port) in self.context.module().ports().enumerate() {
            match (index, self.pyverilog) {
                (0, _) => self.either("", "  "),
                (_, true) => self.put(",\n  "),
                (_, false) => self.wrapping_comma(&mut line_start),
            }
            self.connection(port);
        }
        self.either(")", "\n)");
    }

    /// pyverilog repeats the head for each name of a statement, and keeps them in one line.
    pub fn declarations(&mut self, indices: Range<u32>) {
        // Where the open statement's head is, and where its last line starts.
        let (mut open, mut line_start) = (None::<Range<usize>>, 0);
        let mut last_head = None::<(&DeclarationDetail, Range<usize>)>;
        for index in indices.clone() {
            if !self.context.segment.declarators.continues(index) && open.take().is_some() {
                self.put(";\n");
            }
            let Some(declarator) = Declaration::live(self.context, index) else { continue };
            match &open {
                None => {
                    line_start = self.out.len();
                    // In pyverilog's one line, nothing shows where a long list was cut.
                    let is_same_line = self.pyverilog
                        && index == 0
                        && self.context.segment.declarators.continues(0);
                    self.put(if is_same_line { "" } else { "  " });
                    let head_start = self.out.len();
                    // Most statements have the head of the one before.
                    let is_same =
                        |last: &(&DeclarationDetail, _)| std::ptr::eq(last.0, declarator.detail());
                    match last_head.clone().filter(is_same) {
                        Some((_, head)) => self.out.extend_from_within(head),
                        None => self.head(&declarator.detail().head),
                    }
                    open = Some(head_start..self.out.len());
                    last_head = Some((declarator.detail(), head_start..self.out.len()));
                }
                Some(head) if self.pyverilog => {
                    self.put(";");
                    self.out.extend_from_within(head.clone());
                }
                Some(_) => self.wrapping_comma(&mut line_start),
            }
            self.declarator(declarator);
        }
        if open.is_some() {
            self.put(if self.pyverilog && self.list_goes_on(indices.end) { ";" } else { ";\n" });
        }
    }

    /// Whether the statement that ends before the declarator at `end` goes on in the next segment.
    fn list_goes_on(&self, end: u32) -> bool {
        let Context { netlist, segment, .. } = self.context;
        let next = netlist.segments.get(segment.number as usize + 1).map(|next| &next.declarators);
        end == segment.declarators.names.len()
            && next.is_some_and(|next| next.names.len() > 0 && next.continues(0))
    }

    pub fn head(&mut self, head: &DeclarationHead) {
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
    fn declarator(&mut self, declarator: Declaration<'_>) {
        self.scoped(declarator.name_id);
        let detail = declarator.detail();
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
}
