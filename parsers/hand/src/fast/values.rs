//! Expressions, but for calls, replications and hierarchical names.
//!
//! Each function starts at the first byte of what it reads, and gives the start of the next token.
//! Every caller goes on only at a bracket or a separator, with which no longer expression could continue.
//! With `NETS`, an expression stands where its names may be nets.

use super::known_trees::Read;
use super::text::Text;
use super::words::Word;
use crate::operators::{self, CONDITIONAL};
use gatebench_netlist::backend::{Builder, Form, Span, Tree};

/// Anything deeper is left to the general parser, which knows the limit on nesting.
const DEEPEST: u8 = 32;

/// What encloses an expression.
#[derive(Clone, Copy)]
struct Context {
    /// The lowest precedence that an operator in it may have.
    precedence: u8,
    depth: u8,
}

impl Context {
    const OUTERMOST: Self = Self { precedence: CONDITIONAL, depth: 0 };

    #[inline(always)]
    fn inner(self, precedence: u8) -> Option<Self> {
        (self.depth < DEEPEST).then_some(Self { precedence, depth: self.depth + 1 })
    }
}

#[inline(always)]
pub(super) fn value<const NETS: bool>(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    at: usize,
) -> Read {
    expression::<NETS>(text, builder, at, Context::OUTERMOST)
}

/// What may stand on the left of an `assign`.
#[inline(always)]
pub(super) fn target(text: &Text<'_>, builder: &mut Builder<'_>, at: usize) -> Read {
    match text.word(at) {
        Some(word) => reference::<true>(text, builder, (at, word), Context::OUTERMOST),
        None if text.byte(at)? == b'{' => {
            concatenation::<true>(text, builder, at, Context::OUTERMOST)
        }
        None => None,
    }
}

#[inline(always)]
fn expression<const NETS: bool>(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    at: usize,
    context: Context,
) -> Read {
    let (first, next) = operand::<NETS>(text, builder, at, context)?;
    if matches!(text.byte(next)?, b',' | b')' | b';') {
        return Some((first, next));
    }
    operations::<NETS>(text, builder, (first, next), context)
}

/// Reads on from the first operand.
#[inline(never)]
fn operations<const NETS: bool>(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    (mut left, mut at): (Tree, usize),
    context: Context,
) -> Read {
    while let Some(operator) = operators::at_start(text.array::<3>(at)?) {
        let precedence = operators::binary_precedence(operator)?;
        if precedence < context.precedence {
            return Some((left, at));
        }
        let right = text.gap(at + operator.symbol().len())?;
        (_, at) = expression::<NETS>(text, builder, right, context.inner(precedence + 1)?)?;
        left = builder.branch(Form::Binary(operator), left);
    }
    if text.byte(at)? == b'?' && context.precedence == CONDITIONAL {
        for separator in *b"?:" {
            let start = text.past(at, separator)?;
            (_, at) = expression::<NETS>(text, builder, start, context.inner(CONDITIONAL)?)?;
        }
        left = builder.branch(Form::Conditional, left);
    }
    Some((left, at))
}

#[inline(always)]
fn operand<const NETS: bool>(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    at: usize,
    context: Context,
) -> Read {
    match text.word(at) {
        Some(word) => reference::<NETS>(text, builder, (at, word), context),
        None => other_operand::<NETS>(text, builder, at, context),
    }
}

#[inline(never)]
fn other_operand<const NETS: bool>(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    at: usize,
    context: Context,
) -> Read {
    let (bytes, inner) = (text.array::<3>(at)?, context.inner(CONDITIONAL)?);
    match bytes[0] {
        b'0'..=b'9' | b'\'' | b'"' => {
            let end = text.literal_end(at)?;
            let span = Span::new(at, end);
            let leaf = if bytes[0] == b'"' { builder.string(span) } else { builder.number(span) };
            Some((leaf, text.gap(end)?))
        }
        b'{' => concatenation::<NETS>(text, builder, at, inner),
        b'(' => {
            let (tree, close) = expression::<NETS>(text, builder, text.gap(at + 1)?, inner)?;
            Some((tree, text.past(close, b')')?))
        }
        _ => {
            let operator = operators::at_start(bytes).filter(|&it| operators::is_unary(it))?;
            let start = text.gap(at + operator.symbol().len())?;
            let (tree, next) = operand::<NETS>(text, builder, start, inner)?;
            Some((builder.branch(Form::Unary(operator), tree), next))
        }
    }
}

#[inline(never)]
fn concatenation<const NETS: bool>(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    at: usize,
    context: Context,
) -> Read {
    let (first, close) = list(
        text,
        at + 1,
        #[inline(always)]
        |at| expression::<NETS>(text, builder, at, context),
    )?;
    Some((builder.branch(Form::Concatenation, first), text.past(close, b'}')?))
}

/// A name with at most one select.
#[inline(always)]
fn reference<const NETS: bool>(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    (at, word): (usize, Word),
    context: Context,
) -> Read {
    if NETS
        && text.byte(word.after)? == b'['
        && let Some((bit, end)) = text.bit(word.after)
    {
        return Some((builder.net_bit(word.name, bit), text.gap(end)?));
    }
    let span = Span::new(at, word.span.end as usize);
    let base = if NETS { builder.net(word.name) } else { builder.name(span) };
    match text.gap(word.after)? {
        next if text.byte(next)? == b'[' => select::<NETS>(text, builder, (base, next), context),
        next => Some((base, next)),
    }
}

#[inline(never)]
fn select<const NETS: bool>(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    (base, at): (Tree, usize),
    context: Context,
) -> Read {
    let (mut form, inner) = (Form::Index, context.inner(CONDITIONAL)?);
    let (_, mut close) = expression::<NETS>(text, builder, text.gap(at + 1)?, inner)?;
    if text.byte(close)? == b':' {
        (_, close) = expression::<NETS>(text, builder, text.gap(close + 1)?, inner)?;
        form = Form::PartSelect;
    }
    Some((builder.branch(form, base), text.past(close, b']')?))
}

/// A name that is no net.
#[inline(always)]
pub(super) fn name(text: &Text<'_>, builder: &mut Builder<'_>, at: usize) -> Read {
    let word = text.word(at)?;
    Some((builder.name(Span::new(at, word.span.end as usize)), text.gap(word.after)?))
}

/// Entries with commas between them, after any white space at `at`. Gives the first.
#[inline(always)]
pub(super) fn list(text: &Text<'_>, mut at: usize, mut entry: impl FnMut(usize) -> Read) -> Read {
    let mut first = None;
    loop {
        let (tree, next) = entry(text.gap(at)?)?;
        let first = *first.get_or_insert(tree);
        if text.byte(next)? != b',' {
            return Some((first, next));
        }
        at = next + 1;
    }
}
