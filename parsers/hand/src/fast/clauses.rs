//! Ranges, attributes and parameters, which a netlist repeats far more often than it varies them.
//!
//! Each function starts at the first byte of its clause, and gives the start of the next token.

use super::known_trees::{KnownTrees, Read};
use super::text::Text;
use super::values::{list, name, value};
use gatebench_netlist::backend::{Builder, Form};

/// The end of a longer clause is not guessed, and so its tree is not shared.
const LONGEST_SHARED: usize = 1024;

/// The offset after the first `closer` from `at` on that `is_last` accepts, given the offset after it.
#[inline(always)]
fn guess_end(
    text: &Text<'_>,
    at: usize,
    closer: u8,
    is_last: impl Fn(usize) -> Option<bool>,
) -> Option<usize> {
    let near = text.before(at + LONGEST_SHARED).bytes.get(at..)?;
    let mut ends = memchr::memchr_iter(closer, near).map(|distance| at + distance + 1);
    ends.find(|&end| is_last(end) == Some(true))
}

/// `[left:right]`
#[inline(never)]
pub(super) fn range(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    trees: &mut KnownTrees,
    at: usize,
) -> Read {
    let end = guess_end(text, at, b']', |_| Some(true));
    let (tree, end) = trees.share(text, (at, end), || {
        let (left, colon) = value::<false>(text, builder, text.gap(at + 1)?)?;
        let (_, close) = value::<false>(text, builder, text.past(colon, b':')?)?;
        Some((builder.branch(Form::Range, left), text.end_of(close, b']')?))
    })?;
    Some((tree, text.gap(end)?))
}

/// All the `(* *)` that stand in a row.
#[inline(never)]
pub(super) fn attributes(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    trees: &mut KnownTrees,
    at: usize,
) -> Read {
    let end = guess_end(text, at, b')', |end| Some(text.byte(end + text.few_spaces(end))? != b'('));
    let (tree, end) = trees.share(text, (at, end), || {
        let (mut first, mut next, mut end) = (None, at, at);
        while text.array(next)? == b"(*" {
            let (entry, close) = list(text, next + 2, |at| {
                let (name, mut next) = name(text, builder, at)?;
                if text.byte(next)? == b'=' {
                    (_, next) = value::<false>(text, builder, text.gap(next + 1)?)?;
                }
                Some((builder.branch(Form::Named, name), next))
            })?;
            end = (text.array(close)? == b"*)").then_some(close + 2)?;
            (first, next) = (first.or(Some(entry)), text.gap(end)?);
        }
        Some((builder.branch(Form::Attributes, first?), end))
    })?;
    Some((tree, text.gap(end)?))
}

/// `#(.name(value), ...)`
#[inline(never)]
pub(super) fn parameters(
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    trees: &mut KnownTrees,
    at: usize,
) -> Read {
    let is_last = |end| Some(!matches!(text.byte(end + text.few_spaces(end))?, b',' | b')'));
    let (tree, end) = trees.share(text, (at, guess_end(text, at, b')', is_last)), || {
        let (first, close) = list(text, text.end_of(at + 1, b'(')?, |at| {
            let (name, open) = name(text, builder, text.past(at, b'.')?)?;
            let (_, close) = value::<false>(text, builder, text.past(open, b'(')?)?;
            Some((builder.branch(Form::Named, name), text.past(close, b')')?))
        })?;
        Some((builder.branch(Form::List, first), text.end_of(close, b')')?))
    })?;
    Some((tree, text.gap(end)?))
}
