//! Declarations of ports and nets.

use super::batch::{Batch, NAMES};
use super::clauses;
use super::hints::rarely;
use super::learned::Learned;
use super::phrase::first_bits;
use super::text::Text;
use crate::keywords::Keyword;
use crate::scan::{PHRASE, Task, Vector};
use gatebench_netlist::DeclarationKind;
use gatebench_netlist::backend::{Builder, DeclarationHead, Tree};
use std::ops::Range;

/// Reads a declaration, and those after it that have the same head. `opening` reaches from the end
/// of the statement before to that of the keyword.
#[inline(always)]
pub(super) fn statements(
    vector: impl Vector,
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    Learned { batch, trees, .. }: &mut Learned,
    (keyword, attributes): (Keyword, Option<Tree>),
    opening: Range<usize>,
) -> Option<usize> {
    let mut head = DeclarationHead { attributes, ..DeclarationHead::default() };
    match keyword {
        Keyword::Direction(direction) => head.kind = DeclarationKind::Port(direction),
        Keyword::NetType(data_type) => head.data_type = Some(data_type),
        _ => return None,
    }
    let mut at = text.gap(opening.end)?;
    if text.byte(at)? == b'[' {
        let (range, next) = clauses::range(text, builder, trees, at)?;
        (head.range, at) = (Some(range), next);
    }
    builder.declaration(head);
    // `wire` must not be taken for the start of `wires`.
    let may_repeat = at - opening.start <= PHRASE && text.byte(at - 1)? == b' ';
    let (lead, limit) = (opening.start..at, if may_repeat { builder.next_directive() } else { 0 });
    loop {
        let read = vector.run(Declarators { text: *text, batch, lead: lead.clone(), limit, at })?;
        builder.declare_names(&batch.names[..read.names], at, &batch.statements[..read.statements]);
        if let Some(end) = text.end_of(read.end, b';') {
            builder.end_declaration(end);
            return Some(end);
        }
        at = text.past(read.end, b',')?;
    }
}

/// Reads one or more names. Between two stands a comma, or else a `;` and the `lead`. If it goes past a
/// `;`, it also stops at one.
struct Declarators<'a> {
    text: Text<'a>,
    batch: &'a mut Batch,
    /// The white space and the head before the first statement's names.
    lead: Range<usize>,
    /// Further statements must end before this.
    limit: usize,
    at: usize,
}

/// How much of a batch is in use, and the offset after its last name.
#[derive(Clone, Copy, Default)]
struct NamesFilled {
    names: usize,
    statements: usize,
    end: usize,
}

impl Task for Declarators<'_> {
    type Output = Option<NamesFilled>;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> Option<NamesFilled> {
        let (text, Self { batch, lead, limit, mut at, .. }) = (self.text.for_loop()?, self);
        let (spelling, wanted) = (*text.array(lead.start)?, first_bits(lead.len()));
        let (mut read, step) = (NamesFilled::default(), 1 + lead.len().min(PHRASE));
        while read.names < NAMES
            && let Some(word) = text.word(at)
        {
            batch.names[read.names] = word.name;
            (read.names, read.end) = (read.names + 1, word.after);
            let mut after = text.array::<{ 1 + PHRASE }>(read.end)?;
            if after[0] == b' ' {
                rarely();
                read.end += text.few_spaces(read.end);
                after = text.array(read.end)?;
            }
            match after {
                [b';', next @ ..] if read.end < limit => {
                    if vector.first_difference(&spelling, next, wanted).is_some() {
                        return Some(read);
                    }
                    at = read.end + step;
                    batch.statements[read.statements % NAMES] = (read.names as u32, at as u32);
                    read.statements += 1;
                }
                [b',', b' ', next, ..] if *next > b' ' => at = read.end + 2,
                [b',', ..] => at = read.end + 1 + text.few_spaces(read.end + 1),
                _ => break,
            }
        }
        // Back to the last `;`, if it went past one.
        if let Some(&(names, at)) = batch.statements[..read.statements].last() {
            let (names, statements) = (names as usize, read.statements - 1);
            read = NamesFilled { names, statements, end: at as usize - step };
        }
        Some(read).filter(|read| read.names > 0)
    }
}
