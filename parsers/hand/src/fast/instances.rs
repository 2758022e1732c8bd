//! Statements of one instance, whatever their cells had before. The fast path learns from these.

use super::learned::Learned;
use super::steps::{self, Kind, StepIndex};
use super::text::Text;
use super::{clauses, connections};
use crate::scan::Vector;
use gatebench_netlist::backend::{Builder, Modifiers, Span, Tree};

/// The instance's name, which is empty if its connections follow at once, and the offset after it.
#[inline(always)]
pub(super) fn name_at(text: &Text<'_>, at: usize) -> Option<(Span, usize)> {
    match text.word(at) {
        Some(word) => Some((word.span, word.after)),
        None => (text.byte(at)? == b'(').then_some((Span::new(at, at), at)),
    }
}

/// Reads any instance on from the end of its cell's name, and learns from it. Gives the offset after
/// the `;`, and whether the hot loops could read its like.
#[inline(always)]
pub(super) fn any_one(
    vector: impl Vector,
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    Learned { steps, trees, .. }: &mut Learned,
    attributes: Option<Tree>,
    (mut step, at): (StepIndex, usize),
) -> Option<(usize, bool)> {
    let (mut modifiers, mut at) = (Modifiers { attributes, ..Modifiers::default() }, text.gap(at)?);
    if text.byte(at)? == b'#' {
        let (parameters, next) = clauses::parameters(text, builder, trees, at)?;
        (modifiers.parameters, at) = (Some(parameters), next);
    }
    let ((name, mut at), first_link) = (name_at(text, at)?, builder.link_count());
    loop {
        let from = &steps.steps[usize::from(step)];
        (step, at) = match steps::follow(vector, text, &steps.steps, from, at) {
            // The `(` before a connection by position is also how other lists begin.
            Some((next, start)) if next.kind != Kind::Positional || starts_value(text, start)? => {
                (from.next.get(), start)
            }
            _ => steps.turn(text, builder, step, at)?,
        };
        match &steps.steps[usize::from(step)] {
            end if end.kind == Kind::End => {
                builder.shaped_instance(name, (end.shape, first_link), modifiers, at);
                return Some((at, modifiers == Modifiers::default()));
            }
            pin => at = connections::link(text, builder, trees, pin.kind, at)?,
        }
    }
}

#[inline(always)]
fn starts_value(text: &Text<'_>, at: usize) -> Option<bool> {
    Some(!matches!(text.byte(text.skip_spaces(at)?)?, b'.' | b')'))
}
