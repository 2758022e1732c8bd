//! The one step that sees the chunks in their order: it pairs headers with their `endmodule`s,
//! picks the first error, and says which module each stretch of a chunk belongs to.

use super::chunk::{Anchor, Chunk, Ending};
use super::explain::{self, OpenModule};
use super::feed::Return;
use super::lines::Lines;
use super::parsed::{Origin, Parsed};
use super::resolve::Part;
use super::shared_scope::{Share, SharedScope};
use super::stretch::Refusal;
use super::warnings::KeptItemWarnings;
use crate::backend::draft::Draft;
use crate::backend::lexical::skip_trivia;
use crate::cpu::Cpu;
use crate::diagnostic::Location;
use crate::model::names::BLOCK;
use crate::model::segment::RunKind;
use crate::model::{ModuleEntry, RunIndex, Scope, TopLevel};
use crate::{Backend, Diagnostic, ModuleId, Netlist, TextKind, limits};
use std::ops::Range;

/// What remains to be done for a chunk, by its own thread.
pub(super) struct Plan {
    pub segment: usize,
    /// Where its text lies in that of all chunks.
    pub text: Range<u64>,
    pub parts: Vec<Part>,
}

impl Plan {
    /// Whether it can be begun without a wait for earlier chunks.
    pub fn is_ready(&self) -> bool {
        self.parts.first().and_then(|part| part.share.as_ref()).is_none_or(Share::is_ready)
    }
}

pub(super) enum Admission {
    Planned(Plan),
    /// It is kept, to be parsed again with the next.
    PutAside,
    /// It is a stretch that was a wrong guess, as are those after it.
    Refused(Return),
    Failed,
}

#[derive(Default)]
pub(super) struct Sequencer {
    /// Where the last stretch ended, and whether that was in a list.
    after_stretch: Option<(Anchor, bool)>,
    /// Without its segments.
    netlist: Netlist,
    segments: usize,
    /// The bytes of text that they were read from.
    text_bytes: u64,
    open: Option<OpenModule>,
    /// The scope of the open module, once that spans chunks.
    shared_scope: Option<SharedScope>,
    /// A kept item, such as an `always` block, that a chunk's end cut through; and the length at
    /// which it is worth parsing again.
    unfinished: Option<(Chunk, usize)>,
    /// The netlist's modules and top-level items when the current file began.
    file_start: (usize, usize),
    warnings: KeptItemWarnings,
    strict: bool,
    has_one_thread: bool,
    cpu: Cpu,
    /// A directive stood in a list that was cut, and so did not get to the front of its statement.
    pub has_misplaced_directive: bool,
    error: Option<Diagnostic>,
}

impl Sequencer {
    pub fn new(strict: bool, threads: usize, cpu: Cpu) -> Self {
        Self { strict, has_one_thread: threads == 1, cpu, ..Self::default() }
    }

    pub fn finish(mut self) -> Result<Netlist, Diagnostic> {
        self.netlist.warnings = self.warnings.finish();
        self.error.map_or(Ok(self.netlist), Err)
    }

    pub fn file_scope(&mut self, scope: Scope) {
        let module = scope.module.index();
        self.netlist.modules[module].scope = scope;
    }

    /// Takes the next chunk. None may follow one that has failed.
    #[inline(never)]
    pub fn admit(
        &mut self,
        parsed: &mut Parsed,
        origin: Origin,
        backend: &dyn Backend,
    ) -> Admission {
        if let Origin::Stretch { first, loaded } = origin {
            let before = first.map(|anchor| (anchor, false)).or(self.after_stretch.take());
            let (anchor, is_in_list) = before.expect("a row of stretches has a first");
            let is_cut_well = || {
                !parsed.chunk.ends_in_list
                    || self.unfinished.is_none() && parsed.ends_in_plain_wires()
            };
            if let Some(refusal) =
                loaded.err().or_else(|| (!is_cut_well()).then_some(Refusal { bytes: None }))
            {
                return Admission::Refused(Return { anchor, is_in_list, refusal });
            }
            self.after_stretch =
                Some((parsed.anchor_after(anchor.clone()), parsed.chunk.ends_in_list));
            parsed.chunk.begin_at(anchor);
        }
        match self.try_admit(parsed, backend) {
            Ok(plan) => plan.map_or(Admission::PutAside, Admission::Planned),
            Err(error) => {
                self.error = Some(error);
                Admission::Failed
            }
        }
    }

    fn try_admit(
        &mut self,
        parsed: &mut Parsed,
        backend: &dyn Backend,
    ) -> Result<Option<Plan>, Diagnostic> {
        // The chunk was parsed on the guess that it starts between items. Here that proves wrong.
        if let Some((mut joined, retry_at)) = self.unfinished.take() {
            joined.append(std::mem::take(&mut parsed.chunk));
            if joined.text().len() < retry_at && matches!(joined.ending, Ending::More) {
                self.unfinished = Some((joined, retry_at));
                return Ok(None);
            }
            parsed.chunk = joined;
            parsed.parse(backend);
        }
        let (first_module, was_open) = (self.netlist.modules.len(), self.open.is_some());
        self.walk_items(&parsed.chunk, &parsed.draft)?;
        self.check_ending(parsed)?;
        let starts_with_text =
            parsed.draft.runs.first().is_some_and(|run| run.kind == RunKind::Text);
        self.has_misplaced_directive |= parsed.chunk.starts_in_list && starts_with_text;
        let parts = self.parts(first_module - usize::from(was_open), &parsed.draft);
        let put_aside = self.unfinished.as_ref().map_or(0, |(tail, _)| tail.text().len());
        let text = self.text_bytes
            ..self.text_bytes + (parsed.chunk.source_text().len() - put_aside) as u64;
        self.text_bytes = text.end;
        self.segments += 1;
        Ok(Some(Plan { segment: self.segments - 1, text, parts }))
    }

    /// Files the complete items of a chunk, up to the first that is wrong where it stands.
    fn walk_items(&mut self, chunk: &Chunk, draft: &Draft) -> Result<(), Diagnostic> {
        let fault = draft.fault.as_ref().filter(|fault| fault.at < draft.committed);
        let (mut is_open, mut last_header, mut texts) = (self.open.is_some(), None, Vec::new());
        let mut misplaced = None;
        for (index, (run, &after)) in draft.runs.iter().zip(&draft.run_offsets).enumerate() {
            if fault.is_some_and(|fault| fault.at < after as usize) {
                break;
            }
            let here = RunIndex { segment: self.segments as u32, run: index as u32 };
            let entry = run.entries.start as usize;
            let text_kind = (run.kind == RunKind::Text).then(|| draft.texts[entry].kind);
            let may_stand_here = match text_kind {
                Some(TextKind::Directive | TextKind::Protected) => true,
                Some(TextKind::Primitive) => !is_open,
                _ => (run.kind == RunKind::Header) != is_open,
            };
            if !may_stand_here {
                misplaced = Some(skip_trivia(chunk.text(), after as usize));
                break;
            }
            match run.kind {
                RunKind::Header => {
                    (is_open, last_header) = (true, Some(&draft.headers[entry]));
                    self.netlist.top_level.push(TopLevel::Module(self.netlist.modules.len()));
                    let scope = Scope::new(ModuleId(self.netlist.modules.len() as u32));
                    self.netlist.modules.push(ModuleEntry::new(here, here, scope));
                }
                RunKind::EndModule => {
                    (is_open, last_header, self.open) = (false, None, None);
                    self.netlist.modules.last_mut().expect("a module was open").end = here;
                }
                RunKind::Text if !is_open => self.netlist.top_level.push(TopLevel::Text(here)),
                _ => {}
            }
            texts.extend(text_kind.map(|kind| (draft.text_offsets[entry] as usize, kind)));
        }
        if let Some(header) = last_header {
            let name = draft.symbols.get(header.name, &chunk.padded).into();
            let line =
                Lines { line_feeds: &draft.line_feeds, anchors: &chunk.anchors }.line(header.at);
            self.open = Some(OpenModule { name, line, names: 0 });
        }
        self.warnings.note(chunk, texts, self.strict)?;
        if let Some(at) = misplaced {
            return Err(explain::misplaced(chunk, at, self.open.as_ref()));
        }
        fault.map_or(Ok(()), |fault| Err(explain::fault(chunk, draft, fault, self.open.as_ref())))
    }

    fn check_ending(&mut self, parsed: &mut Parsed) -> Result<(), Diagnostic> {
        let Parsed { chunk, draft, error } = parsed;
        let rest = error.as_ref().map_or(&[][..], |error| &chunk.text()[error.at..]);
        let ends_token = |byte: &u8| byte.is_ascii_whitespace() || *byte == b';';
        match (&chunk.ending, &*error) {
            // The failure may have cut a token short, and so be the cause of the syntax error.
            (Ending::Failure(failure), _) if !rest.iter().any(ends_token) => {
                return Err(failure.clone());
            }
            (Ending::More, Some(_)) if rest.is_empty() => {
                let tail = chunk.take_tail(draft.committed);
                let length = tail.text().len();
                if length > limits::STATEMENT_BYTES {
                    return Err(
                        tail.error(skip_trivia(tail.text(), 0), explain::statement_too_long())
                    );
                }
                self.unfinished = Some((tail, (2 * length).min(limits::STATEMENT_BYTES + 1)));
            }
            (_, Some(error)) => {
                return Err(explain::syntax_error(chunk, draft, error, self.open.as_ref()));
            }
            (Ending::File { name, has_directives, is_library, is_last }, None) => {
                if let Some(open) = &self.open {
                    return Err(explain::unclosed_module(chunk, open));
                }
                let now = (self.netlist.modules.len(), self.netlist.top_level.len());
                let before = std::mem::replace(&mut self.file_start, now);
                self.netlist.modules[before.0..]
                    .iter_mut()
                    .for_each(|entry| entry.is_library = *is_library);
                if (now == before && !has_directives) || (*is_last && now.0 == 0) {
                    let is_empty = chunk.text().trim_ascii().is_empty() && !has_directives;
                    let start = Location::start_of(name.clone());
                    return Err(explain::no_module(
                        start,
                        is_empty,
                        self.warnings.first_encrypted(),
                    ));
                }
            }
            _ => {}
        }
        if let Some(open) = &mut self.open {
            // Each chunk may leave two gaps in the ids.
            open.names += draft.declared.len() + draft.uses.len() + 2 * BLOCK;
            if open.names > limits::MODULE_NAMES {
                return Err(explain::too_many_names(chunk, open));
            }
        }
        Ok(())
    }

    /// One part for each module from `first` on. Only the first and the last can span chunks.
    fn parts(&mut self, first: usize, draft: &Draft) -> Vec<Part> {
        let count = self.netlist.modules.len();
        let part = |module| {
            let closes = module + 1 < count || self.open.is_none();
            if !closes {
                self.shared_scope
                    .get_or_insert_with(|| SharedScope::new(self.has_one_thread, self.cpu));
            }
            let share = self.shared_scope.as_mut().map(|scope| {
                let (from, to) = draft.names_of_part(module - first);
                scope.share(to.declared > from.declared)
            });
            if closes {
                self.shared_scope = None;
            }
            Part { module: ModuleId(module as u32), closes, share }
        };
        (first..count).map(part).collect()
    }
}
