//! Declarations of ports and nets.

use super::batch::{Batch, NAMES};
use super::hints::rarely;
use super::phrase::first_bits;
use super::text::Text;
use super::values;
use crate::keywords::Keyword;
use crate::scan::{PHRASE, Task, Vector};
use gatebench_netlist::DeclarationKind;
use gatebench_netlist::backend::{Builder, DeclarationHead, Tree};
use std::ops::Range;

/// Reads a declaration, and those after it that have the same head and one name, as `wire n1;` has.
#[inline(always)]
pub(super) fn statements(
    vector: impl Vector,
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    batch: &mut Batch,
    (keyword, attributes): (Keyword, Option<Tree>),
    word: Range<usize>,
) -> Option<usize> {
    let mut head = DeclarationHead { attributes, ..DeclarationHead::default() };
    match keyword {
        Keyword::Direction(direction) => head.kind = DeclarationKind::Port(direction),
        Keyword::NetType(data_type) => head.data_type = Some(data_type),
        _ => return None,
    }
    let mut first = text.gap(word.end)?;
    if text.byte(first)? == b'[' {
        (head.range, first) = values::range(text, builder, first)?;
    }
    builder.declaration(head);
    let mut at = first;
    let mut end = loop {
        if let Some(name) = text.word(at).filter(|name| text.byte(name.after) == Some(b';')) {
            builder.declare_name(name.name, at);
            break name.after + 1;
        }
        let (count, after) = vector.run(NameList { text: *text, batch, at })?;
        builder.declare_names(&batch.names[..count], at);
        match text.end_of(after, b';') {
            Some(end) => break end,
            None => at = text.past(after, b',')?,
        }
    };
    builder.end_declaration(end);

    // `wire` must not be taken for the start of `wires`.
    if attributes.is_some() || text.byte(first - 1) != Some(b' ') {
        return Some(end);
    }
    let (start, length) = (end + text.few_spaces(end), first - word.start);
    let lead = end..start + length;
    let is_same_head = match (text.array(word.start), text.array(start)) {
        (Some(a), Some(b)) => vector.first_difference(a, b, first_bits(length)).is_none(),
        _ => false,
    };
    if !is_same_head || lead.len() > PHRASE {
        return Some(end);
    }
    loop {
        let (text, lead) = (text.before(builder.next_directive()), lead.clone());
        let (count, after) = vector.run(Repeats { text, batch, lead, at: end });
        if count > 0 {
            end = after;
            builder.repeat_declaration(&batch.names[..count], &batch.offsets[..count], end);
        }
        if count < NAMES {
            return Some(end);
        }
    }
}

/// Reads one or more names with commas between them. Gives their number, and the end of the last.
struct NameList<'a> {
    text: Text<'a>,
    batch: &'a mut Batch,
    at: usize,
}

impl Task for NameList<'_> {
    type Output = Option<(usize, usize)>;

    #[inline(always)]
    fn run(self, _: impl Vector) -> Self::Output {
        let (text, Self { batch, at, .. }) = (self.text.for_loop()?, self);
        let (mut count, mut after, mut at) = (0, 0, Some(at));
        while count < NAMES
            && let Some(start) = at
            && let Some(word) = text.word(start)
        {
            (batch.names[count], after) = (word.name, word.after);
            (count, at) = (count + 1, next_in_list(&text, after));
        }
        (count > 0).then_some((count, after))
    }
}

/// Where the name after the comma at `at` starts.
#[inline(always)]
fn next_in_list(text: &Text<'_>, at: usize) -> Option<usize> {
    match *text.array(at)? {
        [b',', b' ', next] if next > b' ' => Some(at + 2),
        [b',', ..] => {
            rarely();
            Some(at + 1 + text.few_spaces(at + 1))
        }
        _ => None,
    }
}

/// Reads statements that are a head, a name and `;`. Gives their number and their end.
struct Repeats<'a> {
    text: Text<'a>,
    batch: &'a mut Batch,
    /// The white space and the head that come next, and so are expected each time.
    lead: Range<usize>,
    at: usize,
}

impl Task for Repeats<'_> {
    type Output = (usize, usize);

    #[inline(always)]
    fn run(self, vector: impl Vector) -> Self::Output {
        let Self { text, batch, lead, mut at } = self;
        let (Some(text), Some(&spelling)) = (text.for_loop(), text.array(lead.start)) else {
            return (0, at);
        };
        let (wanted, length, mut count) = (first_bits(lead.len()), lead.len().min(PHRASE), 0);
        while count < NAMES
            && let Some(found) = text.array(at)
            && vector.first_difference(&spelling, found, wanted).is_none()
            && let Some(word) = text.word(at + length)
            && text.array(word.after) == Some(b";")
        {
            (batch.names[count], batch.offsets[count]) = (word.name, word.span.start);
            (count, at) = (count + 1, word.after + 1);
        }
        (count, at)
    }
}
