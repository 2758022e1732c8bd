//! Patches for the two ends of a module: its name, its ports, and the statements that edits added.

use super::layout::Layout;
use super::planner::{Planned, Planner, directives};
use super::splicer::{Patch, PatchKind, comment_end, is_blank, is_line_end, line_end_length};
use crate::backend::lexical::{end_of, skip_trivia};
use crate::model::Context;
use crate::model::segment::RunKind;
use crate::outline::pragmas::is_guard;
use crate::outline::{List, Span, atoms, declared_name};
use crate::write::changed::has_changed;
use crate::write::printer::Printer;
use crate::write::spelling::spelled;
use crate::{Declaration, Item, Module};
use bstr::ByteSlice;

impl<'a> Planner<'a, '_> {
    pub fn header(&mut self, context: Context<'a>, span: &Span) -> Planned {
        let (module, text) = (context.module(), self.text);
        if has_changed(context, RunKind::Header, 0..0) {
            let parts: Vec<Span> = atoms(text, span.start..span.end - 1)
                .skip_while(|atom| text[atom.start] == b'(')
                .collect();
            let new = Printer::fragment(context, Printer::module_attributes);
            let old = Printer::fragment(context, |it| it.attributes(module.header().1.attributes));
            self.replace_attributes(span.start..parts[0].start, &old, &new)?;
            self.name_module(module, &parts[1])?;
            let ports = match &parts[2..] {
                [hash, _] if text[hash.start] == b'#' => None,
                rest => rest.last(),
            };
            let list = ports.map(|group| List::in_brackets(text, group));
            self.ports(context, list, parts[parts.len() - 1].end)?;
        }
        let fallback = Layout::default();
        let mut lines = added_statements(module, true, &fallback).peekable();
        if lines.peek().is_none() { Ok(()) } else { self.lines_after(span.end, lines) }
    }

    pub fn end_module(&mut self, context: Context<'a>, span: &Span) -> Planned {
        let (module, fallback) = (context.module(), Layout::default());
        if let Some(label) = atoms(self.text, span.clone()).nth(2) {
            self.name_module(module, &label)?;
        }
        let layout = self.memory.layouts.of_module(module.id()).unwrap_or(&fallback);
        let mut lines = added_statements(module, false, layout).peekable();
        if lines.peek().is_none() {
            return Ok(());
        }
        let at = self.window.positions(&(span.start..span.start + 1))?.start;
        let before = self.window.raw().before(at);
        let blanks = before.iter().rev().take_while(|&&byte| is_blank(byte)).count();
        let (at, text) = match before[..before.len() - blanks].last() {
            Some(&last) if is_line_end(last) => {
                (at - blanks as u64, self.joined(lines, &layout.indent, b"\n"))
            }
            _ => (at, self.joined(lines, b"", b" ")),
        };
        self.insert_at(at, text);
        Ok(())
    }

    fn name_module(&mut self, module: Module<'_>, name: &Span) -> Planned {
        match module.edits().is_some_and(|edits| edits.name.is_some()) {
            true => self.replace(name, &spelled(module.name())),
            false => Ok(()),
        }
    }

    fn ports(&mut self, context: Context<'a>, list: Option<List>, head_end: usize) -> Planned {
        let (module, text) = (context.module(), self.text);
        let header = module.header().1;
        let declares_port =
            |&index: &u32| context.segment.declarators.detail(index).head.kind.is_port();
        let declarators: Vec<u32> = header.declarators.clone().filter(declares_port).collect();
        // Ports keep their order, and new ones come last.
        let read = 0..header.ports.len() as u32;
        let kept: Vec<bool> = read.map(|serial| module.port_position(serial).is_some()).collect();
        let rest = module.ports().skip(kept.iter().filter(|&&stays| stays).count());
        let mut declared = module
            .header_declarations()
            .filter(|entry| entry.context.segment.number != context.segment.number);
        let print = |port| match declared.next() {
            Some(entry) => Printer::fragment(entry.context, |it| it.header_declaration(entry)),
            None => Printer::fragment(context, |it| it.connection(port)),
        };
        let added: Vec<Vec<u8>> = rest.map(print).collect();
        let Some(list) = list else {
            let all = [b" (", &bstr::join(", ", &added)[..], b")"].concat();
            return if added.is_empty() { Ok(()) } else { self.insert(head_end, &all) };
        };
        let mut has_lost_head = false;
        for (index, entry) in list.entries.iter().enumerate() {
            let Some(&declarator) = declarators.get(index) else {
                // `.name(net)` is no function.
                let inner = atoms(text, entry.clone()).nth(2).filter(|_| text[entry.start] == b'.');
                if kept[index] {
                    self.rename_in(context, inner.as_ref().unwrap_or(entry))?;
                }
                continue;
            };
            let name = declared_name(text, entry);
            has_lost_head = (has_lost_head && name.start == entry.start)
                || (name.start > entry.start && !kept[index]);
            if let Some(port) = Declaration::live(context, declarator).filter(|_| kept[index]) {
                if std::mem::take(&mut has_lost_head) {
                    let head = Printer::fragment(context, |it| it.head(&port.detail().head));
                    self.insert(name.start, &head)?;
                }
                self.rename_declarator(context, entry)?;
            }
        }
        self.edit_list(&list, &kept, &added)
    }

    /// Puts lines after the header that ends at `end`, and outside the `ifdef` that chose that header.
    fn lines_after(&mut self, end: usize, lines: impl Iterator<Item = Vec<u8>>) -> Planned {
        let header_end = self.window.positions(&(end - 1..end))?.end;
        let rest = self.window.raw().from(header_end);
        let mut at = 0;
        while let Some(length) = branch_end(&rest[skip_trivia(rest, at)..]) {
            at = skip_trivia(rest, at) + length;
        }
        let mut line_end = end_of(rest, at, is_blank);
        while let Some(end) =
            comment_end(rest, line_end).filter(|&end| !is_guard(&rest[line_end..end]))
        {
            line_end = end_of(rest, end, is_blank);
        }
        match line_end_length(&rest[line_end..]) {
            Some(length) => {
                let body = &rest[line_end + length..];
                let is_code = |line: &&[u8]| {
                    line.trim_ascii_start().first().is_some_and(|first| !b"`/*".contains(first))
                };
                let first = body
                    .split(|&byte| is_line_end(byte))
                    .find(is_code)
                    .filter(|line| !line.trim_ascii_start().starts_with(b"endmodule"));
                let indent = first.map_or(&b"  "[..], |line| &line[..end_of(line, 0, is_blank)]);
                let text = self.joined(lines, indent, b"\n");
                self.insert_at(header_end + (line_end + length) as u64, text);
            }
            None => self.insert_at(header_end + at as u64, self.joined(lines, b" ", b"")),
        }
        Ok(())
    }

    fn insert_at(&mut self, position: u64, text: Vec<u8>) {
        self.patches.push(Patch { range: position..position, change: PatchKind::Replace(text) });
    }

    /// Each line between `before` and `after`, with the file's own line ends.
    fn joined(&self, lines: impl Iterator<Item = Vec<u8>>, before: &[u8], after: &[u8]) -> Vec<u8> {
        let mut text = Vec::new();
        for line in lines {
            [before, &line, after].concat().replace_into("\n", self.window.line_end(), &mut text);
        }
        text
    }
}

/// If `text` starts with the end of a branch, the offset after the `endif` of its conditional.
fn branch_end(text: &[u8]) -> Option<usize> {
    let word = &text[..end_of(text, text.len().min(1), crate::keywords::is_word)];
    matches!(word, b"`else" | b"`elsif" | b"`endif").then_some(())?;
    let mut depth = 1;
    let closes = |&(word, _): &(&[u8], usize)| {
        depth += i64::from(matches!(word, b"ifdef" | b"ifndef")) - i64::from(word == b"endif");
        depth == 0
    };
    directives(text).find(closes).map(|(_, end)| end)
}

/// The declarations that edits added, or all else. None has an indent or a line end.
fn added_statements(
    module: Module<'_>,
    declarations: bool,
    layout: &Layout,
) -> impl Iterator<Item = Vec<u8>> {
    module.added_runs(declarations).flat_map(move |(context, run)| {
        run.entries.clone().filter_map(move |index| match Item::new(context, run.kind, index)? {
            Item::Instance(instance) if Layout::suits(instance) => Some(layout.instance(instance)),
            _ => {
                let print = |printer: &mut Printer<'_>| printer.entries(run.kind, index..index + 1);
                Some(Printer::fragment(context, print).trim_ascii().into())
            }
        })
    })
}
