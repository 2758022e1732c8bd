//! Values without operators, and the attributes, parameters and ranges that are made of them.
//!
//! Each function starts at the first byte of what it reads. It does not look at what follows: every
//! caller goes on only at a bracket or a separator, with which no longer expression could continue.

use super::text::Text;
use gatebench_netlist::backend::{Builder, Form, Span, Tree};

/// A tree, and the offset after it.
type Read<T = Tree> = Option<(T, usize)>;

/// A [`part`], or a concatenation of parts. With `NETS`, it stands where its names may be nets.
#[inline]
pub(super) fn value<const NETS: bool>(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    at: usize,
) -> Read {
    if text.byte(at)? != b'{' {
        return part::<NETS>(text, builder, at);
    }
    let (first, end) = list(text, builder, at + 1, part::<NETS>)?;
    Some((builder.branch(Form::Concatenation, first), text.end_of(end, b'}')?))
}

/// A literal, or a name with at most one select.
#[inline(always)]
fn part<const NETS: bool>(text: &Text<'_>, builder: &mut Builder<'_>, at: usize) -> Read {
    let Some(word) = text.word(at) else { return literal(text, builder, at) };
    let span = Span::new(at, word.span.end as usize);
    let base = if NETS { builder.net(word.name) } else { builder.name(span) };
    let Some(after) = text.end_of(word.after, b'[') else { return Some((base, word.after)) };
    if NETS && let Some((bit, end)) = text.bit(after - 1) {
        builder.small_number(bit);
        return Some((builder.branch(Form::Index, base), end));
    }
    select(text, builder, base, after)
}

/// Reads on from after the `[`.
#[inline(never)]
fn select(text: &Text<'_>, builder: &mut Builder<'_>, base: Tree, at: usize) -> Read {
    let (_, mut end) = literal(text, builder, text.gap(at)?)?;
    let mut form = Form::Index;
    if let Some(right) = text.past(end, b':') {
        (form, end) = (Form::PartSelect, literal(text, builder, right)?.1);
    }
    Some((builder.branch(form, base), text.end_of(end, b']')?))
}

#[inline(always)]
pub(super) fn name(text: &Text<'_>, builder: &mut Builder<'_>, at: usize) -> Read {
    let word = text.word(at)?;
    Some((builder.name(Span::new(at, word.span.end as usize)), word.after))
}

#[inline(always)]
fn literal(text: &Text<'_>, builder: &mut Builder<'_>, at: usize) -> Read {
    let end = text.literal_end(at)?;
    let span = Span::new(at, end);
    Some((if text.byte(at)? == b'"' { builder.string(span) } else { builder.number(span) }, end))
}

/// Entries with commas between them, of which it gives the first.
#[inline(always)]
fn list(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    at: usize,
    entry: impl Fn(&Text<'_>, &mut Builder<'_>, usize) -> Read,
) -> Read {
    let (first, mut end) = entry(text, builder, text.gap(at)?)?;
    while let Some(next) = text.past(end, b',') {
        (_, end) = entry(text, builder, next)?;
    }
    Some((first, end))
}

/// `[left:right]`, and the start of the next token.
#[inline(never)]
pub(super) fn range(text: &Text<'_>, builder: &mut Builder<'_>, at: usize) -> Read<Option<Tree>> {
    let (left, end) = literal(text, builder, text.gap(at + 1)?)?;
    let (_, end) = literal(text, builder, text.past(end, b':')?)?;
    Some((Some(builder.branch(Form::Range, left)), text.past(end, b']')?))
}

/// All the `(* *)` that stand in a row, and the start of the next token.
#[inline(never)]
pub(super) fn attributes(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    mut at: usize,
) -> Read<Option<Tree>> {
    let attribute = |text: &Text<'_>, builder: &mut Builder<'_>, at| {
        let (name, mut end) = name(text, builder, at)?;
        if let Some(start) = text.past(end, b'=') {
            (_, end) = literal(text, builder, start)?;
        }
        Some((builder.branch(Form::Named, name), end))
    };
    let mut first = None;
    while text.array(at)? == b"(*" {
        let (entry, end) = list(text, builder, at + 2, attribute)?;
        let close = text.gap(end).filter(|&close| text.array(close) == Some(b"*)"))?;
        (first, at) = (first.or(Some(entry)), text.gap(close + 2)?);
    }
    Some((Some(builder.branch(Form::Attributes, first?)), at))
}

/// `#(.name(value), ...)`, and the start of the next token.
pub(super) fn parameters(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    at: usize,
) -> Read<Option<Tree>> {
    let parameter = |text: &Text<'_>, builder: &mut Builder<'_>, at| {
        let (name, end) = name(text, builder, text.past(at, b'.')?)?;
        let (_, end) = value::<false>(text, builder, text.past(end, b'(')?)?;
        Some((builder.branch(Form::Named, name), text.end_of(end, b')')?))
    };
    let (first, end) = list(text, builder, text.end_of(at + 1, b'(')?, parameter)?;
    Some((Some(builder.branch(Form::List, first)), text.past(end, b')')?))
}
