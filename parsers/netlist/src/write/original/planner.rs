//! Walks the statements of some segments, and gathers the patches that their changes call for.

use super::layout::Layouts;
use super::splicer::{Patch, PatchKind, Splicer, ends_in_escaped_name};
use super::window::Window;
use crate::backend::lexical::tokens;
use crate::keywords::is_space;
use crate::model::segment::RunKind;
use crate::model::{Context, ModuleId};
use crate::outline::{Cursor, Span, atoms, net_names};
use crate::write::changed::{has_changed, may_have_changed};
use crate::write::spelling::spelled;
use crate::{Diagnostic, Module};
use bstr::ByteSlice;
use hashbrown::HashMap;
use std::ops::Range;

pub(super) type Planned<T = ()> = Result<T, Diagnostic>;

type Renames<'a> = HashMap<&'a [u8], &'a [u8]>;

/// What lasts from one unit of segments to the next.
pub(super) struct Memory<'a> {
    pub layouts: Layouts,
    /// For one module, the present name of each net that has another in the text.
    pub renames: Option<(ModuleId, Renames<'a>)>,
}

pub(super) struct Planner<'a, 'w> {
    pub window: &'w Window<'w>,
    pub text: &'w [u8],
    pub memory: &'w mut Memory<'a>,
    pub patches: Vec<Patch>,
}

impl<'a, 'w> Planner<'a, 'w> {
    /// For the first `length` bytes of the window's text.
    pub fn new(window: &'w Window<'w>, length: usize, memory: &'w mut Memory<'a>) -> Self {
        Self { window, text: &window.text()[..length], memory, patches: Vec::new() }
    }

    /// `runs` are all that the text holds, each with its number in its segment.
    pub fn plan(mut self, runs: &[(Context<'a>, usize)]) -> Planned<Vec<Patch>> {
        self.walk(runs, 0).map(|()| self.patches)
    }

    fn walk(&mut self, runs: &[(Context<'a>, usize)], start: usize) -> Planned {
        let (mut cursor, mut module_start) = (Cursor::new(self.text, start), start);
        for (place, &(context, number)) in runs.iter().enumerate() {
            let (segment, run) = (context.segment, &context.segment.runs[number]);
            let is_touched = may_have_changed(context, run.kind);
            let is_removed = is_touched && context.module().entry.is_removed();
            let sample = self.memory.layouts.sample_in(context, run);
            let mut first = run.places().start;
            while first < run.places().end {
                if run.kind == RunKind::Declarations && segment.declarators.continues(first) {
                    // The rest of a list that an earlier segment began.
                    first += 1;
                    continue;
                }
                let (span, entries) = cursor.statement(segment, run, first);
                first = entries.end;
                let Some(span) = span else { continue };
                if sample.is_some_and(|sample| entries.contains(&sample)) {
                    self.memory.layouts.learn(context, self.text, &span);
                }
                match run.kind {
                    RunKind::Header => module_start = span.start,
                    RunKind::EndModule if is_touched => {
                        self.whole_module(context, module_start..span.end)?
                    }
                    _ => {}
                }
                match run.kind {
                    _ if is_removed => {}
                    RunKind::Declarations => {
                        let rest = if first == run.entries.end { &runs[place + 1..] } else { &[] };
                        self.declaration(context, &span, entries, rest)?;
                    }
                    _ if !is_touched => {}
                    RunKind::Header => self.header(context, &span)?,
                    RunKind::EndModule => self.end_module(context, &span)?,
                    kind if !has_changed(context, kind, entries.clone()) => {}
                    RunKind::Instances => self.instantiation(context, &span, entries)?,
                    kind => self.assignments(context, kind, &span, entries)?,
                }
            }
        }
        Ok(())
    }

    /// Takes out a module that was removed, and puts its copies after it.
    fn whole_module(&mut self, context: Context<'a>, span: Span) -> Planned {
        let edits =
            context.module().entry.edits.as_deref().filter(|edits| edits.original.is_none());
        let Some(edits) = edits else { return Ok(()) };
        let mut copies = Vec::new();
        for copy in edits.copies.iter().filter_map(|&id| context.netlist.module(id)) {
            copies.extend(self.window.line_end().repeat(2).bytes());
            self.copy(copy, &span, &mut copies)?;
        }
        match (edits.is_removed, copies.is_empty()) {
            (true, true) => self.delete(&span, PatchKind::DeleteStatement),
            (true, false) => {
                self.patch(&span, PatchKind::Replace(copies.trim_ascii_start().into()))
            }
            (false, true) => Ok(()),
            (false, false) => self.patch(&(span.end..span.end), PatchKind::Replace(copies)),
        }
    }

    /// A copy is the text of its original, with patches of its own.
    fn copy(&mut self, copy: Module<'a>, span: &Span, out: &mut Vec<u8>) -> Planned {
        let (range, raw) = (self.window.positions(span)?, self.window.raw());
        self.check_directives(span, &range, false)?;
        let mut planner = Planner::new(self.window, span.end, self.memory);
        planner.walk(&copy.own_runs().collect::<Vec<_>>(), span.start)?;
        let mut splicer = Splicer::starting_at(out, range.start);
        let spliced =
            splicer.apply(raw, planner.patches).and_then(|()| splicer.copy_to(raw, range.end));
        spliced.and_then(|()| splicer.finish()).expect("a vector takes any bytes");
        Ok(())
    }

    pub fn delete(&mut self, span: &Span, change: PatchKind) -> Planned {
        if span.is_empty() { Ok(()) } else { self.patch(span, change) }
    }

    pub fn insert(&mut self, at: usize, text: &[u8]) -> Planned {
        self.replace(&(at..at), text)
    }

    /// `text` has line feeds, and a space after each escaped name.
    pub fn replace(&mut self, span: &Span, text: &[u8]) -> Planned {
        let (mut range, raw) = (self.window.positions(span)?, self.window.raw());
        self.check_directives(span, &range, true)?;
        let mut text = text.replace("\n", self.window.line_end());
        let (old, next) = (raw.get(range.clone()), raw.from(range.end));
        if range.is_empty()
            && next.first().is_none_or(|&byte| is_space(byte))
            && ends_in_escaped_name(raw.before(range.start))
            && !text.first().is_some_and(|&byte| is_space(byte))
        {
            text.insert(0, b' ');
        }
        if text.ends_with(b" ")
            && ends_in_escaped_name(&text[..text.len() - 1])
            && next.first().is_some_and(|&byte| is_space(byte))
        {
            text.pop();
        } else if ends_in_escaped_name(old)
            && matches!(next, [b' ', b' ' | b')' | b'[' | b'}' | b',' | b';', ..])
        {
            range.end += 1;
        }
        self.patches.push(Patch { range, change: PatchKind::Replace(text) });
        Ok(())
    }

    /// `span` is all before the word that follows the attributes. What stands between those stays.
    pub fn replace_attributes(&mut self, span: Span, old: &[u8], new: &[u8]) -> Planned {
        match atoms(self.text, span.clone()).last() {
            _ if old == new => Ok(()),
            Some(last) if new.is_empty() => self.delete(&(span.start..last.end), PatchKind::Delete),
            Some(last) => self.replace(&(span.start..last.end), new.trim_ascii_end()),
            None => {
                let at = self.window.positions(&(span.end..span.end + 1))?.start;
                self.patches.push(Patch { range: at..at, change: PatchKind::Replace(new.into()) });
                Ok(())
            }
        }
    }

    fn patch(&mut self, span: &Span, change: PatchKind) -> Planned {
        let range = self.window.positions(span)?;
        self.check_directives(span, &range, true)?;
        self.patches.push(Patch { range, change });
        Ok(())
    }

    /// Conditionals must balance in text that goes or is copied, and no macro may go with it.
    fn check_directives(&self, span: &Span, range: &Range<u64>, goes: bool) -> Planned {
        let bytes = self.window.raw().get(range.clone());
        let mut depth = 0_usize;
        let is_sound = directives(bytes).all(|(word, _)| match word {
            b"ifdef" | b"ifndef" => {
                depth += 1;
                true
            }
            b"else" | b"elsif" => depth > 0,
            b"endif" => depth.checked_sub(1).map(|outer| depth = outer).is_some(),
            b"define" | b"undef" | b"undefineall" => !goes,
            _ => true,
        });
        let refusal = || {
            self.window.refusal(span.start, "that takes a `define or a part of an `ifdef with it")
        };
        if is_sound && depth == 0 { Ok(()) } else { Err(refusal()) }
    }

    /// The file's own bytes between two tokens, where it has such.
    pub fn gap(&self, span: &Span) -> Option<&'w [u8]> {
        let [start, end] = [span.start, span.end].map(|at| self.window.positions(&(at..at)).ok());
        let next = (span.end < self.text.len()).then(|| span.end..span.end + 1);
        let end = next.and_then(|next| self.window.positions(&next).ok()).or(end);
        Some(self.window.raw().get(start?.start..end?.start))
    }

    /// Gives the nets in an expression or a declarator their present names.
    pub fn rename_in(&mut self, context: Context<'a>, span: &Span) -> Planned {
        if self.renames(context).is_empty() {
            return Ok(());
        }
        for token in net_names(self.text, span.clone()) {
            let old = &self.text[token.clone()];
            if let Some(&new) = self.renames(context).get(old.strip_prefix(b"\\").unwrap_or(old)) {
                self.replace(&token, &spelled(new))?;
            }
        }
        Ok(())
    }

    pub fn renames(&mut self, context: Context<'a>) -> &Renames<'a> {
        let module = context.module();
        self.memory.renames.take_if(|(other, _)| *other != module.id());
        let gather = || {
            let firsts = module.entry.edits.iter().flat_map(|edits| &edits.first_names);
            let pairs = firsts.map(|(&id, first)| (&**first, context.scope.names.get(id)));
            (module.id(), pairs.filter(|(first, now)| first != now).collect())
        };
        &self.memory.renames.get_or_insert_with(gather).1
    }
}

/// The name of each directive or macro in a file's own bytes, and the offset after it.
pub(super) fn directives(bytes: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
    let searched = if bytes.contains(&b'`') { bytes } else { &[] };
    let all = tokens(searched, 0);
    let pairs = all.clone().zip(all.skip(1)).filter(|(mark, _)| bytes[mark.start] == b'`');
    pairs.map(|(_, word)| (&bytes[word.clone()], word.end))
}
