//! Patches for the two ends of a module: its name, its ports, and the statements that edits added.

use super::layout::Layout;
use super::planner::{Planned, Planner, directives};
use super::splicer::{Change, Patch, comment_end, is_blank, is_line_end, line_end_length};
use crate::backend::lexical::{end_of, skip_trivia};
use crate::model::Context;
use crate::model::segment::RunKind;
use crate::outline::pragmas::is_guard;
use crate::outline::{List, Span, atoms, declared_name};
use crate::write::changed::has_changed;
use crate::write::printer::Printer;
use crate::write::spelling::spelled;
use crate::{Connection, Declaration, Instance, Item, Module};
use bstr::ByteSlice;

impl<'a> Planner<'a, '_> {
    pub fn header(&mut self, context: Context<'a>, span: &Span) -> Planned {
        let (module, text) = (context.module(), self.text);
        if has_changed(context, RunKind::Header, 0..0) {
            let parts: Vec<Span> = atoms(text, span.start..span.end - 1)
                .skip_while(|atom| text[atom.start] == b'(')
                .collect();
            self.name_module(module, &parts[1])?;
            let ports = match &parts[2..] {
                [hash, _] if text[hash.start] == b'#' => None,
                rest => rest.last(),
            };
            let list = ports.map(|group| List::in_brackets(text, group));
            self.ports(context, list, parts[parts.len() - 1].end)?;
        }
        let lines = added_statements(module, true, &Layout::default());
        if lines.is_empty() { Ok(()) } else { self.lines_after(span.end, &lines) }
    }

    pub fn end_module(&mut self, context: Context<'a>, span: &Span) -> Planned {
        let (module, fallback) = (context.module(), Layout::default());
        if let Some(label) = atoms(self.text, span.clone()).nth(2) {
            self.name_module(module, &label)?;
        }
        let layout = self.memory.layouts.of_module(module.id()).unwrap_or(&fallback);
        let lines = added_statements(module, false, layout);
        if lines.is_empty() {
            return Ok(());
        }
        let at = self.window.positions(&(span.start..span.start + 1))?.start;
        let before = self.window.raw().before(at);
        let blanks = before.iter().rev().take_while(|&&byte| is_blank(byte)).count();
        let (at, text) = match before[..before.len() - blanks].last() {
            Some(&last) if is_line_end(last) => {
                (at - blanks as u64, whole_lines(&lines, &layout.indent))
            }
            _ => (at, [bstr::join(" ", &lines), b" ".into()].concat()),
        };
        self.insert_at(at, &text);
        Ok(())
    }

    /// Only a copy has another name than its text gives it.
    fn name_module(&mut self, module: Module<'_>, name: &Span) -> Planned {
        match module.entry.edits.as_ref().is_some_and(|edits| edits.original.is_some()) {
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
        let read = module.entry.edits.as_ref().and_then(|edits| edits.read_ports.clone());
        let read = read
            .unwrap_or(header.ports.clone())
            .map(|at| Connection::of_port(context, context.segment.ports[at as usize]));
        // Ports keep their order, and new ones come last.
        let mut rest = module.ports().peekable();
        let kept: Vec<bool> =
            read.map(|port| rest.next_if(|next| next.wide == port.wide).is_some()).collect();
        let mut declared = module
            .header_declarations()
            .filter(|entry| entry.context.segment.number != context.segment.number);
        let added: Vec<Vec<u8>> = rest
            .map(|port| match declared.next() {
                Some(entry) => {
                    Printer::fragment(entry.context, |printer| printer.header_declaration(entry))
                }
                None => Printer::fragment(context, |printer| printer.connection(port)),
            })
            .collect();
        let Some(list) = list else {
            let all = [b" (", &bstr::join(", ", &added)[..], b")"].concat();
            return if added.is_empty() { Ok(()) } else { self.insert(head_end, &all) };
        };
        let mut has_lost_head = false;
        for (index, entry) in list.entries.iter().enumerate() {
            let Some(&declarator) = declarators.get(index) else {
                // `.name(net)` is no function.
                let inner = atoms(text, entry.clone()).nth(2).filter(|_| text[entry.start] == b'.');
                kept[index]
                    .then(|| self.rename_in(context, &inner.unwrap_or(entry.clone())))
                    .transpose()?;
                continue;
            };
            let name = declared_name(text, entry);
            has_lost_head = (has_lost_head && name.start == entry.start)
                || (name.start > entry.start && !kept[index]);
            if let Some(port) = Declaration::live(context, declarator).filter(|_| kept[index]) {
                if std::mem::take(&mut has_lost_head) {
                    self.insert(
                        name.start,
                        &Printer::fragment(context, |printer| printer.head(&port.detail().head)),
                    )?;
                }
                self.rename_declarator(context, entry)?;
            }
        }
        self.edit_list(&list, &kept, &added)
    }

    /// Puts lines after the header that ends at `end`, and outside the `ifdef` that chose that header.
    fn lines_after(&mut self, end: usize, lines: &[Vec<u8>]) -> Planned {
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
                self.insert_at(
                    header_end + (line_end + length) as u64,
                    &whole_lines(lines, indent),
                );
            }
            None => self
                .insert_at(header_end + at as u64, &[b" ".into(), bstr::join(" ", lines)].concat()),
        }
        Ok(())
    }

    fn insert_at(&mut self, position: u64, text: &[u8]) {
        let change = Change::Replace(text.replace("\n", self.window.line_end()));
        self.patches.push(Patch { range: position..position, change });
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

fn whole_lines(lines: &[Vec<u8>], indent: &[u8]) -> Vec<u8> {
    lines.iter().flat_map(|line| [indent, line, b"\n"]).collect::<Vec<_>>().concat()
}

/// The declarations that edits added, or all else. None has an indent or a line end.
fn added_statements(module: Module<'_>, declarations: bool, layout: &Layout) -> Vec<Vec<u8>> {
    let mut lines = Vec::new();
    for (context, run) in module.added_runs(declarations) {
        for index in
            run.entries.clone().filter(|&index| Item::new(context, run.kind, index).is_some())
        {
            lines.push(match run.kind {
                RunKind::Instances => Instance::live(context, index)
                    .map(|new| layout.instance(new))
                    .unwrap_or_default(),
                kind => {
                    Printer::fragment(context, |printer| printer.entries(kind, index..index + 1))
                        .trim_ascii()
                        .into()
                }
            });
        }
    }
    lines
}
