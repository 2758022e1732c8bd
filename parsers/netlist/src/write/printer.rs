//! The printer's state, and how it prints assignments and kept text. The rest of its work is in
//! `declarations`, `instances` and `trees`.

use super::Style;
use super::spelling::{Spellings, push_name};
use super::trees::{Place, Step};
use crate::model::link::Target;
use crate::model::segment::{RunKind, TextEntry};
use crate::model::{Context, Stored, bit_digits};
use crate::outline::pragmas::is_guard;
use crate::{Assignment, BString, Expr, Item, Module, Netlist, TextKind};
use bstr::ByteSlice;
use std::ops::Range;

/// The column after which a list goes on in a new line.
const WRAP_COLUMN: usize = 88;
/// Characters of an item that a message quotes.
const SNIPPET_CHARS: usize = 200;

/// Prints what one segment holds of one module.
pub(super) struct Printer<'a> {
    pub out: Vec<u8>,
    pub context: Context<'a>,
    pub pyverilog: bool,
    /// Those of the words of shapes and of the module's names. A fragment is printed without them.
    pub spellings: Option<[&'a Spellings; 2]>,
    /// What is left to print of the current tree, last step first.
    pub steps: Vec<Step>,
    /// The column at which pyverilog goes on with a chain of conditions.
    pub hanging_indent: usize,
}

impl<'a> Printer<'a> {
    pub fn new(out: Vec<u8>, context: Context<'a>, style: Style) -> Self {
        let pyverilog = style == Style::Pyverilog;
        Self { out, context, pyverilog, spellings: None, steps: Vec::new(), hanging_indent: 4 }
    }

    /// What `print` prints, in the compact style.
    pub fn fragment(context: Context<'a>, print: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut printer = Self::new(Vec::new(), context, Style::Compact);
        print(&mut printer);
        printer.out
    }

    /// A run of the segment, with the comments that tools act on and with what edits put beside it.
    pub fn run(&mut self, number: usize) {
        let (run, pragmas) = (&self.context.segment.runs[number], self.pragmas_of(number));
        let entry = self.context.netlist.modules.get(self.context.scope.module.index());
        if entry.is_some_and(|entry| entry.is_removed()) {
            // A guard's other half may stand outside the module.
            let lines = pragmas.iter().flat_map(|pragmas| pragmas.before.lines_with_terminator());
            lines.filter(|line| is_guard(line)).for_each(|line| self.out.extend_from_slice(line));
        } else if pragmas.is_empty() {
            self.entries(run.kind, run.places());
        } else {
            self.run_with_pragmas(run, pragmas);
        }
        match (run.kind, entry) {
            (RunKind::Header, Some(entry)) if !entry.is_removed() => self.added_runs(true),
            (RunKind::EndModule, Some(entry)) => {
                let ids = entry.edits.iter().flat_map(|edits| &edits.copies);
                let netlist = self.context.netlist;
                ids.filter_map(|&id| netlist.module(id)).for_each(|copy| self.module(copy));
            }
            _ => {}
        }
    }

    fn module(&mut self, module: Module<'a>) {
        let (home, spellings) = (self.context, self.spellings.take());
        for (context, number) in module.own_runs() {
            self.context = context;
            self.run(number);
        }
        (self.context, self.spellings) = (home, spellings);
    }

    pub fn entries(&mut self, kind: RunKind, entries: Range<u32>) {
        let (context, first) = (self.context, entries.start as usize);
        match kind {
            _ if entries.is_empty() => {}
            RunKind::Header => self.header(),
            RunKind::EndModule => {
                self.added_runs(false);
                self.either("endmodule\n\n", "\nendmodule\n\n");
            }
            RunKind::Declarations => self.declarations(entries),
            RunKind::Instances if self.pyverilog => self.instances::<true>(entries),
            RunKind::Instances => self.instances::<false>(entries),
            RunKind::Assigns | RunKind::Defparams => {
                let keyword = if kind == RunKind::Assigns { "assign " } else { "defparam " };
                let live = entries.filter_map(|index| Assignment::live(context, index));
                live.for_each(|assignment| self.assignment(keyword, assignment));
            }
            RunKind::Text => self.text(&context.segment.texts[first]),
        }
    }

    fn added_runs(&mut self, declarations: bool) {
        let home = self.context;
        for (context, run) in home.module().added_runs(declarations) {
            self.context = context;
            self.entries(run.kind, run.entries.clone());
        }
        self.context = home;
    }

    /// A cell or a pin, by its word among the shapes.
    #[inline(always)]
    pub fn shape_word(&mut self, word: usize) {
        match self.spellings {
            Some([shapes, _]) => shapes.push(&mut self.out, word),
            None => self.name(self.context.netlist.shapes.name(word).unwrap_or_default()),
        }
    }

    /// A name of the module's scope.
    #[inline(always)]
    pub fn scoped(&mut self, id: u32) {
        match self.spellings {
            Some([_, scoped]) => scoped.push(&mut self.out, id as usize),
            None => self.name(self.context.scope.names.get(id)),
        }
    }

    #[inline(never)]
    pub fn name(&mut self, name: &[u8]) {
        // With room for an escape and a short select, a fragment is allocated once.
        self.out.reserve(name.len() + 8);
        push_name(&mut self.out, name, name.len());
    }

    /// A name among the segment's symbols.
    pub fn symbol(&mut self, id: u32) {
        self.name(self.context.segment.symbols.get(id));
    }

    fn assignment(&mut self, keyword: &str, assignment: Assignment<'a>) {
        let (entry, line_start) = (assignment.entry, self.out.len());
        let home = std::mem::replace(&mut self.context, assignment.context);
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
        (self.hanging_indent, self.context) = (usual_indent, home);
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

/// The modules that edits added, with their copies.
pub(super) fn added_modules(netlist: &Netlist, style: Style) -> Vec<u8> {
    let mut text = Vec::new();
    for entry in &netlist.modules {
        let is_copy = entry.edits.as_ref().is_some_and(|edits| edits.original.is_some());
        if netlist.segments[entry.header.segment as usize].source.is_none() && !is_copy {
            let module = Module::new(netlist, entry);
            let mut printer = Printer::new(text, module.header().0, style);
            printer.module(module);
            text = printer.out;
        }
    }
    text
}

impl Expr<'_> {
    /// The expression as Verilog text. An escaped name in it has its backslash and its space.
    pub fn to_verilog(self) -> BString {
        let print = |printer: &mut Printer<'_>| match self.stored {
            Stored::Tree(tree) => printer.tree(tree, Place::EXPRESSION),
            Stored::Scoped(net) => printer.target(Target::Net(net)),
            Stored::Bit(net, bit) => printer.target(Target::Bit(net, bit)),
            Stored::BitNumber(bit) => printer.out.extend_from_slice(bit_digits(bit)),
        };
        Printer::fragment(self.context, print).into()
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
    let mut printer = Printer::new(Vec::new(), context, Style::Compact);
    match item {
        Item::Module(_) => printer.header(),
        Item::Declaration(declaration) => {
            printer.declarations(declaration.index..declaration.index + 1)
        }
        Item::Instance(instance) => printer.instances::<false>(instance.index..instance.index + 1),
        Item::Assign(assignment) => printer.assignment("assign ", assignment),
        Item::Defparam(assignment) => printer.assignment("defparam ", assignment),
        Item::Text(text) => printer.text(text.entry),
    }
    let line = bstr::join(" ", printer.out.fields_with(char::is_whitespace));
    let mut characters = line.chars();
    let start: String = characters.by_ref().take(SNIPPET_CHARS).collect();
    if characters.next().is_some() { start + "..." } else { start }
}
