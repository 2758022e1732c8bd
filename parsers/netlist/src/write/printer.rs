//! The printer's state, and how it prints assignments and kept text. The rest of its work is in
//! `declarations`, `instances` and `trees`.

use super::Style;
use super::spelling::{Spellings, push_name};
use super::trees::{Place, Step};
use crate::model::Context;
use crate::model::segment::{AssignmentEntry, Run, RunKind, TextEntry};
use crate::{Assignment, Item, TextKind};
use bstr::ByteSlice;

/// The column after which a list goes on in a new line.
const WRAP_COLUMN: usize = 88;
/// Characters of an item that a message quotes.
const SNIPPET_CHARS: usize = 200;

/// Prints what one segment holds of one module.
pub(super) struct Printer<'a> {
    pub out: Vec<u8>,
    pub context: Context<'a>,
    pub pyverilog: bool,
    pub shapes: &'a Spellings,
    pub scoped: &'a Spellings,
    /// What is left to print of the current tree, last step first.
    pub steps: Vec<Step>,
    /// The column at which pyverilog goes on with a chain of conditions.
    pub hanging_indent: usize,
}

impl<'a> Printer<'a> {
    pub fn new(
        out: Vec<u8>,
        context: Context<'a>,
        style: Style,
        shapes: &'a Spellings,
        scoped: &'a Spellings,
    ) -> Self {
        let pyverilog = style == Style::Pyverilog;
        Self { out, context, pyverilog, shapes, scoped, steps: Vec::new(), hanging_indent: 4 }
    }

    pub fn run(&mut self, run: &Run) {
        let segment = self.context.segment;
        let first = run.entries.start as usize;
        match run.kind {
            RunKind::Header => {
                self.header(&segment.headers[first]);
                self.added_runs(true);
            }
            RunKind::EndModule => {
                self.added_runs(false);
                self.either("endmodule\n\n", "\nendmodule\n\n");
            }
            RunKind::Declarations => self.declarations(run.entries.clone()),
            RunKind::Instances if self.pyverilog => self.instances::<true>(run.entries.clone()),
            RunKind::Instances => self.instances::<false>(run.entries.clone()),
            RunKind::Assigns | RunKind::Defparams => {
                let keyword = if run.kind == RunKind::Assigns { "assign " } else { "defparam " };
                let context = self.context;
                let live = run.entries.clone().filter_map(|index| Assignment::live(context, index));
                live.for_each(|assignment| self.assignment(keyword, assignment.entry));
            }
            RunKind::Text => self.text(&segment.texts[first]),
        }
    }

    fn added_runs(&mut self, declarations: bool) {
        let home = self.context;
        for (context, run) in home.module().added_runs(declarations) {
            self.context = context;
            self.run(run);
        }
        self.context = home;
    }

    /// A name among the segment's symbols.
    pub fn symbol(&mut self, id: u32) {
        let name = self.context.segment.symbols.get(id);
        push_name(&mut self.out, name, name.len());
    }

    fn assignment(&mut self, keyword: &str, entry: &AssignmentEntry) {
        let line_start = self.out.len();
        self.put("  ");
        self.attributes(entry.modifiers.attributes);
        self.put(keyword);
        self.strength(entry.modifiers.strength);
        self.delay(entry.modifiers.parameters);
        self.tree(entry.target, Place::EXPRESSION);
        self.put(" = ");
        let indent = (self.out.len() - line_start).min(2 * WRAP_COLUMN);
        let usual_indent = std::mem::replace(&mut self.hanging_indent, indent);
        self.tree(entry.value, if keyword == "assign " { Place::EXPRESSION } else { Place::VALUE });
        self.hanging_indent = usual_indent;
        self.put(";\n");
    }

    fn text(&mut self, entry: &TextEntry) {
        if !matches!(entry.kind, TextKind::Directive | TextKind::Protected | TextKind::Primitive) {
            self.put("  ");
        }
        self.attributes(entry.attributes);
        self.out.extend_from_slice(&entry.text);
        self.put("\n");
    }

    /// Separates two entries of a list, in a new line if the one from `line_start` is full.
    #[inline(always)]
    pub fn wrapping_comma(&mut self, line_start: &mut usize) {
        if self.out.len() - *line_start > WRAP_COLUMN {
            *line_start = self.out.len() + 2;
            self.put(",\n    ");
        } else {
            self.put(", ");
        }
    }

    #[inline(always)]
    pub fn put(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    pub fn either(&mut self, compact: &str, pyverilog: &str) {
        if self.pyverilog { self.put(pyverilog) } else { self.put(compact) }
    }
}

/// The start of one item in one line, for a message. Of a module it gives the header.
pub(crate) fn snippet(item: Item<'_>) -> String {
    let context = match item {
        Item::Module(module) => module.header().0,
        Item::Declaration(declaration) => declaration.context,
        Item::Instance(instance) => instance.context,
        Item::Assign(assignment) | Item::Defparam(assignment) => assignment.context,
        Item::Text(text) => text.context,
    };
    let shapes = Spellings::of_shapes(context.netlist);
    let scoped = Spellings::of(context.scope.names.by_id());
    let mut printer = Printer::new(Vec::new(), context, Style::Compact, &shapes, &scoped);
    match item {
        Item::Module(module) => printer.header(module.header().1),
        Item::Declaration(declaration) => {
            printer.declarations(declaration.index..declaration.index + 1)
        }
        Item::Instance(instance) => printer.instances::<false>(instance.index..instance.index + 1),
        Item::Assign(assignment) => printer.assignment("assign ", assignment.entry),
        Item::Defparam(assignment) => printer.assignment("defparam ", assignment.entry),
        Item::Text(text) => printer.text(text.entry),
    }
    let line = bstr::join(" ", printer.out.fields_with(char::is_whitespace));
    let mut characters = line.chars();
    let start: String = characters.by_ref().take(SNIPPET_CHARS).collect();
    if characters.next().is_some() { start + "..." } else { start }
}
