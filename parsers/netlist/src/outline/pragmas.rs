//! The comments that tools act on, such as `// synopsys translate_off`, and where each stands.

pub(crate) use crate::model::pragmas::Pragmas;

use super::{Cursor, Span};
use crate::backend::lexical::{hiding_end, skip_trivia};
use crate::diagnostic::Location;
use crate::keywords::{is_space, is_word};
use crate::model::segment::{RunKind, Segment};
use bstr::ByteSlice;
use memchr::{memchr3, memmem};
use std::ops::Range;

/// In lower case, since "Synopsys" or "Altera" starts many a comment that is only prose.
const FIRST_WORDS: [&str; 14] = [
    "synopsys",
    "synthesis",
    "pragma",
    "cadence",
    "ambit",
    "exemplar",
    "altera",
    "xilinx",
    "mentor",
    "verilator",
    "spyglass",
    "leda",
    "$s",
    "$S",
];

/// The run of comments that trail the last statement of the segment before, until [`rejoin`].
const EARLIER_SEGMENT: u32 = u32::MAX;

fn words(comment: &[u8]) -> impl Iterator<Item = &[u8]> {
    let line = &comment[2..comment.len().min(200)];
    let words = line.split(|&byte| is_space(byte) || b"/*:".contains(&byte));
    words.filter(|word| !word.is_empty())
}

/// Whether a guard with this word switches reading off, or on again.
fn switches_off(word: &[u8]) -> Option<bool> {
    const GUARDS: [&str; 4] = ["translate_off", "translate_on", "synthesis_off", "synthesis_on"];
    let guard = GUARDS.iter().find(|guard| word.eq_ignore_ascii_case(guard.as_bytes()))?;
    Some(guard.ends_with("off"))
}

/// Whether the comment switches reading off or on. It then belongs to no statement.
pub(crate) fn is_guard(comment: &[u8]) -> bool {
    words(comment).take(2).any(|word| switches_off(word).is_some())
}

/// Whether the last guard in `text` switches reading off, if there is one.
pub(crate) fn last_guard(text: &[u8]) -> Option<bool> {
    text.rsplit(|&byte| !is_word(byte)).find_map(switches_off)
}

pub(crate) fn is_pragma(comment: &[u8]) -> bool {
    let is_known = |word: &[u8]| FIRST_WORDS.iter().any(|first| first.as_bytes() == word);
    words(comment).next().is_some_and(is_known) || is_guard(comment)
}

/// The pragmas in the text of `segment`, whose kept texts stand at `text_offsets`.
pub(crate) fn find(
    segment: &Segment,
    text: &[u8],
    text_offsets: &[u32],
    locate: impl FnMut(usize) -> Location,
) -> Vec<Pragmas> {
    let mut openers = ["//", "/*"].into_iter().flat_map(|opener| memmem::find_iter(text, opener));
    if openers.any(|at| is_pragma(&text[at..])) {
        place(segment, text, text_offsets, locate)
    } else {
        Vec::new()
    }
}

/// Segments are cut at a `;`. This gives the comments that trail one back to its statement.
pub(crate) fn rejoin(segments: &mut [Segment]) {
    for later in 0..segments.len() {
        if segments[later].pragmas.first().is_none_or(|first| first.run != EARLIER_SEGMENT) {
            continue;
        }
        let stray = segments[later].pragmas.remove(0);
        let owner = segments[..later].iter_mut().rfind(|segment| !segment.runs.is_empty());
        let Some(Segment { runs, pragmas, .. }) = owner else {
            let before = [b" ", &stray.after[..], b"\n"].concat();
            segments[later]
                .pragmas
                .insert(0, Pragmas { run: 0, before, after: Vec::new(), ..stray });
            continue;
        };
        let (run, end) = (runs.len() as u32 - 1, runs[runs.len() - 1].places().end);
        let place = pragmas.partition_point(|other| (other.run, other.entries.end) < (run, end));
        match pragmas.get_mut(place).filter(|same| same.run == run) {
            Some(same) => {
                same.after.extend(stray.after);
                same.count += stray.count;
            }
            None => pragmas.insert(place, Pragmas { run, entries: end - 1..end, ..stray }),
        }
    }
}

#[cold]
fn place(
    segment: &Segment,
    text: &[u8],
    text_offsets: &[u32],
    mut locate: impl FnMut(usize) -> Location,
) -> Vec<Pragmas> {
    let previous = (locate(0).column > 1).then_some((EARLIER_SEGMENT, 0..0));
    let mut finder = Finder { text, locate, found: Vec::new(), previous, in_script: false };
    let (mut cursor, mut done) = (Cursor::new(text, 0), 0);
    for (number, run) in (0..).zip(&segment.runs) {
        let mut first = run.places().start;
        while first < run.places().end {
            let (span, entries) = cursor.statement(segment, run, first);
            first = entries.end;
            let directive = || text_offsets[entries.start as usize] as usize;
            let whole =
                span.clone().unwrap_or_else(|| directive().max(done)..directive().max(done));
            let here = (number, entries);
            finder.gap(done..whole.start, &here);
            if !matches!(run.kind, RunKind::Text | RunKind::EndModule) {
                finder.statement(whole.clone(), &here);
            }
            (done, finder.previous) = (whole.end, span.map(|_| here));
        }
    }
    finder.gap(done..text.len(), &(segment.runs.len() as u32, 0..0));
    finder.found
}

/// A run, and the entries of one of its statements.
type Statement = (u32, Range<u32>);

struct Finder<'a, Locate> {
    text: &'a [u8],
    locate: Locate,
    found: Vec<Pragmas>,
    previous: Option<Statement>,
    /// Between `dc_script_begin` and `dc_script_end`, every comment is a command.
    in_script: bool,
}

impl<Locate: FnMut(usize) -> Location> Finder<'_, Locate> {
    fn gap(&mut self, gap: Span, next: &Statement) {
        let text = self.text;
        for comment in self.pragmas_in(gap.clone()) {
            let spelled = text[comment.clone()].trim_ascii_end().replace("\r\n", "\n");
            let is_trailing =
                !is_guard(&spelled) && !text[gap.start..comment.start].contains(&b'\n');
            match self.previous.clone().filter(|_| is_trailing) {
                Some(previous) => {
                    self.of(&previous, &comment).after.extend([b" ", &spelled[..]].concat())
                }
                None => {
                    self.of(next, &comment).before.extend([b"  ", &spelled[..], b"\n"].concat())
                }
            }
        }
    }

    fn statement(&mut self, span: Span, here: &Statement) {
        let text = self.text;
        for comment in self.pragmas_in(span.clone()) {
            let spelled = text[comment.clone()].trim_ascii_end().replace("\r\n", "\n");
            let location = (self.locate)(comment.start);
            let pragmas = self.of(here, &comment);
            if text.get(skip_trivia(text, comment.end)) == Some(&b';') && !is_guard(&spelled) {
                let line_end = if spelled.starts_with(b"//") { "\n  " } else { "" };
                pragmas.closing.extend([b" ", &spelled[..], line_end.as_bytes()].concat());
            } else {
                pragmas.inner_count += 1;
                if pragmas.inner_count == 1 {
                    pragmas.location = location;
                }
                pragmas
                    .verbatim
                    .get_or_insert_with(|| text[span.clone()].replace("\r\n", "\n").into());
            }
        }
    }

    fn of(&mut self, (run, entries): &Statement, comment: &Span) -> &mut Pragmas {
        if self.found.last().is_none_or(|last| (last.run, &last.entries) != (*run, entries)) {
            self.found.push(Pragmas::new(*run, entries.clone(), (self.locate)(comment.start)));
        }
        let pragmas = self.found.last_mut().expect("there is one");
        pragmas.count += 1;
        pragmas
    }

    fn pragmas_in(&mut self, Span { start: mut at, end }: Span) -> Vec<Span> {
        let (text, mut found) = (self.text, Vec::new());
        while let Some(distance) =
            text.get(at..end).and_then(|rest| memchr3(b'/', b'\\', b'"', rest))
        {
            let start = at + distance;
            at = hiding_end(text, start).unwrap_or(start + 1);
            let comment = &text[start..at];
            if text[start] == b'/' && comment.len() > 1 && (self.in_script || is_pragma(comment)) {
                let script_word = words(comment).find(|word| word.starts_with(b"dc_"));
                self.in_script =
                    script_word.map_or(self.in_script, |word| word.ends_with(b"script_begin"));
                found.push(start..at);
            }
        }
        found
    }
}

impl Pragmas {
    /// As [`last_guard`], among the comments before its statement and inside it.
    pub fn last_guard(&self) -> Option<bool> {
        self.verbatim.as_deref().and_then(last_guard).or_else(|| last_guard(&self.before))
    }

    fn new(run: u32, entries: Range<u32>, location: Location) -> Self {
        let (before, closing, after) = Default::default();
        let (verbatim, inner_count, count) = (None, 0, 0);
        Self { run, entries, before, closing, after, verbatim, inner_count, count, location }
    }
}
