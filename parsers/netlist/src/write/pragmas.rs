//! Prints the comments that tools act on, and warns of those that a style drops.

use super::Style;
use super::changed::has_changed;
use super::printer::Printer;
use crate::model::Item;
use crate::model::segment::{Run, RunKind};
use crate::outline::pragmas::Pragmas;
use crate::{Diagnostic, Module, Netlist};
use bstr::ByteSlice;

impl<'a> Printer<'a> {
    pub fn pragmas_of(&self, run: usize) -> &'a [Pragmas] {
        if self.pyverilog { &[] } else { self.context.pragmas(run) }
    }

    #[cold]
    pub fn run_with_pragmas(&mut self, run: &Run, all: &[Pragmas]) {
        let mut next = run.places().start;
        let entry = self.context.netlist.modules.get(self.context.scope.module.index());
        let edits = entry.and_then(|entry| entry.edits.as_ref());
        let is_copy = edits.is_some_and(|edits| edits.original.is_some());
        for pragmas in all {
            self.entries(run.kind, next..pragmas.entries.start);
            // What stands before a module has been printed before its original.
            if !(is_copy && run.kind == RunKind::Header) {
                self.out.extend_from_slice(&pragmas.before);
            }
            self.statement(run.kind, pragmas);
            next = pragmas.entries.end;
        }
        self.entries(run.kind, next..run.places().end);
    }

    fn statement(&mut self, kind: RunKind, pragmas: &Pragmas) {
        let (start, entries) = (self.out.len(), pragmas.entries.clone());
        match &pragmas.verbatim {
            Some(text) if !has_changed(self.context, kind, entries.clone()) => {
                self.put(if kind == RunKind::Header { "" } else { "  " });
                // A long list of wires may have been cut at a comma.
                self.out.extend_from_slice(&text[..text.len() - 1]);
                self.put(";\n");
            }
            _ => {
                self.entries(kind, entries);
                if let Some(at) = self.out[start..].rfind_byte(b';').map(|at| start + at) {
                    self.out.splice(at..at, pragmas.closing.iter().copied());
                }
            }
        }
        let end = start + self.out[start..].trim_ascii_end().len();
        if end > start {
            self.out.splice(end..end, pragmas.after.iter().copied());
        }
    }
}

impl Netlist {
    pub(super) fn dropped_pragmas(&self, style: Style) -> Option<Diagnostic> {
        let (dropped, cause): (Vec<(&Pragmas, u32)>, _) = match style {
            Style::Original => return None,
            Style::Compact => {
                (self.modules().flat_map(inside_changed).collect(), "inside a changed statement")
            }
            Style::Pyverilog => {
                let read = self.segments.iter().filter(|segment| segment.source.is_some());
                let all = read.flat_map(|segment| &segment.pragmas);
                (all.map(|pragmas| (pragmas, pragmas.count)).collect(), "in the pyverilog style")
            }
        };
        let count: u32 = dropped.iter().map(|(_, count)| count).sum();
        dropped.first().map(|(first, _)| {
            let message =
                format!("a comment that tools act on is dropped {cause} ({count} in all)");
            Diagnostic::error(first.location.clone(), message)
                .with_hint("the original style keeps every comment")
                .into_warning()
        })
    }
}

fn inside_changed(module: Module<'_>) -> impl Iterator<Item = (&Pragmas, u32)> {
    let runs = module.own_runs().filter(|(context, _)| !context.segment.pragmas.is_empty());
    runs.flat_map(|(context, number)| {
        let kind = context.segment.runs[number].kind;
        let is_dropped = move |pragmas: &&Pragmas| {
            let mut entries = pragmas.entries.clone();
            pragmas.verbatim.is_some()
                && has_changed(context, kind, entries.clone())
                && (kind == RunKind::Header
                    || entries.any(|at| Item::new(context, kind, at).is_some()))
        };
        let dropped = context.pragmas(number).iter().filter(is_dropped);
        dropped.map(|pragmas| (pragmas, pragmas.inner_count))
    })
}
