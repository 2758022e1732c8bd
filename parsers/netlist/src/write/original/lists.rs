//! Patches for lists: entries that go, entries that come, and the commas between them.

use super::planner::{Planned, Planner, directives};
use super::splicer::{PatchKind, comment_end};
use crate::backend::lexical::end_of;
use crate::keywords::is_space;
use crate::outline::pragmas::is_guard;
use crate::outline::{List, Span};
use bstr::ByteSlice;

const CONDITIONALS: [&[u8]; 5] = [b"ifdef", b"ifndef", b"elsif", b"else", b"endif"];

impl Planner<'_, '_> {
    /// Deletes the entries that are not `kept`, and puts `added` after the rest.
    pub fn edit_list(&mut self, list: &List, kept: &[bool], added: &[Vec<u8>]) -> Planned {
        let last_kept = kept.iter().rposition(|&stays| stays);
        let mut open: Option<Span> = None;
        for (index, entry) in list.entries.iter().enumerate().filter(|(index, _)| !kept[*index]) {
            // An entry takes the comma after it along or, where none stays after it, the one before.
            let comma = |index: usize| list.commas.get(index).map(|&at| at..at + 1);
            let pieces = match last_kept.is_some_and(|last| index < last) {
                true => [Some(entry.clone()), comma(index)],
                false => [index.checked_sub(1).and_then(comma), Some(entry.clone())],
            };
            // Under other macros, a comma beyond a conditional belongs to another entry.
            let (between, fences): (_, &[&[u8]]) = match &pieces {
                [Some(first), Some(second)] => (first.end..second.start, &CONDITIONALS),
                _ => (list.inside.start.min(entry.start)..entry.start, &[b"endif"]),
            };
            let own = Some(&between).filter(|gap| !gap.is_empty()).and_then(|gap| self.gap(gap));
            if directives(own.unwrap_or_default()).any(|(word, _)| fences.contains(&word)) {
                let place = "that leaves a comma too many or too few for another `ifdef branch";
                return Err(self.window.refusal(entry.start, place));
            }
            for piece in pieces.into_iter().flatten() {
                match &mut open {
                    Some(span) if self.is_white(span.end..piece.start) => span.end = piece.end,
                    _ => open
                        .replace(piece)
                        .map_or(Ok(()), |span| self.delete(&span, PatchKind::Delete))?,
                }
            }
        }
        open.map_or(Ok(()), |span| self.delete(&span, PatchKind::Delete))?;
        if added.is_empty() {
            return Ok(());
        }
        let separator = super::layout::separator(self.text, list);
        let added = bstr::join(&separator, added);
        let start = list.entries.first().map_or(list.inside.start, |first| first.start);
        match last_kept {
            None => self.insert(start, &added),
            Some(last) if last + 1 < kept.len() => {
                self.insert(list.entries[last].end, &[separator, added].concat())
            }
            Some(last) => self.append(list.entries[last].end..list.inside.end, &separator, &added),
        }
    }

    /// New entries stay out of the `ifdef` or the guard that the last one stands in, and leave it its comment.
    fn append(&mut self, gap: Span, separator: &[u8], added: &[u8]) -> Planned {
        let mut comments = Vec::new();
        let mut at = end_of(self.text, gap.start, is_space);
        while let Some(end) = comment_end(self.text, at).filter(|_| at < gap.end) {
            comments.push(at..end);
            at = end_of(self.text, end, is_space);
        }
        let is_fenced = self.gap(&gap).is_some_and(|own| directives(own).next().is_some())
            || comments.iter().any(|comment| is_guard(&self.text[comment.clone()]));
        match comments.last() {
            _ if is_fenced => self.replace(&(gap.end..gap.end + 1), &[b", ", added, b")"].concat()),
            Some(comment) => {
                let line =
                    separator.rfind_byte(b'\n').map_or(&b"\n    "[..], |at| &separator[at..]);
                self.insert(gap.start, b",")?;
                self.insert(comment.end, &[&line[..end_of(line, 0, is_space)], added].concat())
            }
            None => self.insert(gap.start, &[separator, added].concat()),
        }
    }

    fn is_white(&self, gap: Span) -> bool {
        gap.is_empty() || self.gap(&gap).is_some_and(|own| own.iter().all(|&byte| is_space(byte)))
    }
}
