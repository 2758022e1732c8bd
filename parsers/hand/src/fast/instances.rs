//! Statements of one instance, whatever their cells had before. The fast path learns from these.

use super::batch::{Batch, Select, Selects};
use super::hints::{rarely, usually};
use super::learned::Learned;
use super::steps::{Kind, Step, StepIndex};
use super::text::Text;
use super::values;
use crate::scan::Vector;
use gatebench_netlist::backend::{Builder, Modifiers, Name, Span, Tree};

/// The instance's name, which is empty if its connections follow at once, and the offset after it.
#[inline(always)]
pub(super) fn name_at(text: &Text<'_>, at: usize) -> Option<(Span, usize)> {
    match text.word(at) {
        Some(word) => Some((word.span, word.after)),
        None => (text.byte(at)? == b'(').then_some((Span::new(at, at), at)),
    }
}

/// Just after the name or the value that belongs to `step`, or after the `;` if that is an end.
struct Place {
    step: StepIndex,
    at: usize,
    /// How many of the batch's are in use.
    names: usize,
}

/// Reads connections for as long as they follow the steps from `index` on. Fails if it stops before the end.
#[inline(always)]
fn expected_pins(
    vector: impl Vector,
    text: &Text<'_>,
    steps: &[Step],
    batch: &mut Batch,
    mut index: StepIndex,
    place: &mut Place,
) -> Option<()> {
    loop {
        let step = usually(steps.get(usize::from(index)))?;
        let mut at = step.phrase.end(vector, text, place.at)?;
        if step.kind == Kind::End {
            text.byte(at)?;
            (place.step, place.at) = (index, at);
            return Some(());
        }
        let (link, Batch { names, selects, .. }) = (place.names, &mut *batch);
        let name = usually(names.get_mut(link))?;
        (*name, at) = simple_value(text, step, selects, link, at)?;
        *place = Place { step: index, at, names: link + 1 };
        index = step.next;
    }
}

/// Reads the value of `step` for `link`, if it is a net, a bit, a constant or nothing. Gives any name,
/// and the offset after the value.
#[inline(always)]
pub(super) fn simple_value(
    text: &Text<'_>,
    step: &Step,
    selects: &mut Selects,
    link: usize,
    mut at: usize,
) -> Option<(Name, usize)> {
    let net = match text.word(at) {
        Some(net) => net,
        None => {
            rarely();
            at += text.few_spaces(at);
            let other = match text.array::<5>(at)? {
                [b')', ..] if step.kind == Kind::Named => Some((Select::OPEN, 0)),
                [b'1', b'\'', b'b' | b'h', b'0' | b'1', b')' | b',' | b' '] => {
                    Some((Select::CONSTANT, 4))
                }
                _ => None,
            };
            if let Some((value, length)) = other {
                selects.push(link, value, at);
                return Some((Name::default(), at + length));
            }
            text.word(at)?
        }
    };
    if text.array(net.after)? != b"[" {
        return Some((net.name, net.after));
    }
    rarely();
    let (bit, after) = text.bit(net.after)?;
    selects.push(link, bit, net.after);
    Some((net.name, after))
}

/// Reads any instance on from the end of its cell's name, and learns from it. Gives the offset after
/// the `;`, and whether the hot loops could read its like.
#[inline(always)]
pub(super) fn any_one(
    vector: impl Vector,
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    Learned { openers, steps, batch, pause, .. }: &mut Learned,
    attributes: Option<Tree>,
    (opener, at): (usize, usize),
) -> Option<(usize, bool)> {
    let (mut modifiers, mut at) = (Modifiers { attributes, ..Modifiers::default() }, text.gap(at)?);
    if text.byte(at)? == b'#' {
        (modifiers.parameters, at) = values::parameters(text, builder, at)?;
    }
    let (name, at) = name_at(text, at)?;
    let opener = &mut openers.all[opener];
    let (first_link, mut step, mut at) = (builder.link_count(), opener.first_step, at);
    let mut has_departed = false;
    while steps.steps[usize::from(step)].kind != Kind::End {
        let mut place = Place { step, at, names: 0 };
        let is_complete = loop {
            let next = steps.steps[usize::from(place.step)].next;
            if expected_pins(vector, text, &steps.steps, batch, next, &mut place).is_some() {
                break true;
            }
            opener.forget();
            has_departed = true;
            if !steps.switch(vector, text, place.step, place.at) {
                break false;
            }
        };
        if place.names > 0 {
            batch.tell_links(place.names, builder);
        }
        (step, at) = (place.step, place.at);
        if !is_complete {
            (step, at) = steps.turn(text, builder, step, at)?;
            at = any_value(text, builder, steps.steps[usize::from(step)].kind, at)?;
        }
    }
    let Step { shape, pins, .. } = steps.steps[usize::from(step)];
    batch.set_name(0, name);
    batch.set_connections(0, shape, first_link);
    builder.shaped_instances(batch.instances(1), modifiers, pins, at);
    let is_plain = modifiers == Modifiers::default();
    // While reading ahead is in vain, only a cell that has stayed the same is worth learning.
    if is_plain && opener.expected.is_empty() && (*pause == 0 || !has_departed) {
        opener.learn(steps);
    }
    Some((at, is_plain))
}

#[inline(never)]
fn any_value(text: &Text<'_>, builder: &mut Builder<'_>, kind: Kind, at: usize) -> Option<usize> {
    let some = |(value, end)| (Some(value), end);
    let (value, end) = match kind {
        Kind::End => return Some(at),
        Kind::Named if text.byte(at)? == b')' => (None, at),
        // The builder tells a lone net or bit from other trees by their leaves.
        _ if text.byte(at)? == b'{' => values::value::<true>(text, builder, at).map(some)?,
        _ => match text.word(at) {
            Some(net) if matches!(text.byte(text.skip_spaces(net.after)?)?, b')' | b',') => {
                builder.link_net(net.name);
                return Some(net.after);
            }
            _ => values::value::<false>(text, builder, at).map(some)?,
        },
    };
    builder.link_value(value);
    Some(end)
}
