//! Statements of one instance: the hot loop, and the way round it for those that it does not expect.

use super::batch::{Batch, Filled, Head, NAMES, Select};
use super::openers::{LastInstance, Openers};
use super::phrase::first_bits;
use super::steps::{Kind, Step, StepIndex};
use super::text::{ENDS, Text, rarely, usually};
use super::{Learned, values};
use crate::scan::{PHRASE, Task, Vector};
use gatebench_netlist::backend::{Builder, Modifiers, Span, Tree};
use std::ops::Range;

/// The statements whose heads are read ahead, at first and at most.
const FEWEST_AHEAD: usize = 3;
const MOST_AHEAD: usize = ENDS - 16;
/// Instances of a cell that are not compared with the one before, after two have differed.
const PAUSE: u8 = 200;

/// Reads the instances from `at` on that look like the last of their cells, and gives their end.
///
/// A cell's name is slow to look up, and the number of its pins cannot be predicted. So the heads of
/// some statements are read first, side by side, from the `;`s that should end them.
#[inline(always)]
pub(super) fn expected_ones(
    vector: impl Vector,
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    learned: &mut Learned,
    mut at: usize,
) -> usize {
    if learned.pause > 0 {
        learned.pause -= 1;
        return at;
    }
    let mut wanted = FEWEST_AHEAD;
    loop {
        let (text, first_link) = (&text.before(builder.next_directive()), builder.link_count());
        let heads = vector.run(Heads { text, learned, at, wanted });
        let read = vector.run(Bodies { text, learned, heads, first_link });
        if read.instances > 0 {
            learned.batch.tell_links(read.filled, builder);
            let instances = learned.batch.instances(read.instances);
            builder.shaped_instances(instances, Modifiers::default(), read.connections, read.end);
            at = read.end;
        }
        let was_full = read.instances > 0 && read.filled.names > NAMES / 2;
        if read.instances < wanted && !was_full {
            // Where few instances in a row are as expected, reading ahead does not pay.
            let was_in_vain = wanted == FEWEST_AHEAD && read.instances < 2;
            learned.doubt = if was_in_vain { learned.doubt.saturating_add(1).min(64) } else { 0 };
            learned.pause = learned.doubt / 2;
            return at;
        }
        wanted = if read.instances < wanted { read.instances } else { MOST_AHEAD.min(4 * wanted) };
    }
}

/// Reads cells and names into the batch, and gives how many.
struct Heads<'a> {
    text: &'a Text<'a>,
    learned: &'a mut Learned,
    at: usize,
    wanted: usize,
}

impl Task for Heads<'_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> usize {
        let (text, Learned { openers, steps, batch, .. }) = (&{ *self.text }, self.learned);
        let count = text.statement_ends(self.at, self.wanted, &mut batch.ends).min(ENDS);
        let mut at = self.at;
        for index in 0..count {
            let Some((opener, name, start)) = head(vector, text, openers, at) else { return index };
            let first_pin = steps.steps[usize::from(openers.all[opener].first_step)].next;
            let (opener, start, end) = (opener as u16, start as u32, batch.ends[index]);
            batch.heads[index] = Head { opener, first_pin, start, end };
            batch.set_name(index, name);
            at = end as usize;
        }
        count
    }
}

/// Gives the opener, the instance's name and the offset after that.
#[inline(always)]
fn head(
    vector: impl Vector,
    text: &Text<'_>,
    openers: &Openers,
    at: usize,
) -> Option<(usize, Span, usize)> {
    let start = text.skip_spaces(at)?;
    let end = text.token_end(start)?;
    let opener = openers.find(vector, text, start..end)?;
    let (name, after) = match text.word(end + 1) {
        Some(word) if text.byte(end)? == b' ' => (word.span, word.after),
        _ => {
            rarely();
            name_at(text, text.skip_spaces(end)?)?
        }
    };
    Some((opener, name, after))
}

/// Reads the connections that follow the batch's heads.
struct Bodies<'a> {
    text: &'a Text<'a>,
    learned: &'a mut Learned,
    heads: usize,
    /// The index that the batch's first link will have.
    first_link: u32,
}

/// The whole instances in a batch, and their end.
#[derive(Clone, Copy, Default)]
struct Read {
    filled: Filled,
    instances: usize,
    connections: u32,
    end: usize,
}

impl Task for Bodies<'_> {
    type Output = Read;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> Read {
        let (text, Learned { openers, steps, batch, stretch, .. }) =
            (&{ *self.text }, self.learned);
        let (steps, mut read) = (&steps.steps[..], Read::default());
        while read.instances < self.heads {
            let Head { opener, first_pin, start, end } = batch.heads[read.instances % ENDS];
            let (last, body) =
                (&mut openers.all[usize::from(opener)].last, start as usize..end as usize);
            let (step, mut first_link);
            first_link = self.first_link + read.filled.names as u32;
            if last.pause == 0
                && last.stretch == *stretch
                && repeats(vector, text, last, body.clone())
            {
                (step, first_link) = (last.end_step, last.first_link);
            } else {
                let mut place = Place { step: 0, at: body.start, filled: read.filled };
                let is_complete =
                    expected_pins(vector, text, steps, batch, first_pin, &mut place).is_some();
                if !is_complete || place.at != body.end {
                    break;
                }
                (step, read.filled) = (place.step, place.filled);
                if last.pause == 0 {
                    rarely();
                    (last.stretch, last.start, last.length) = (*stretch, body.start, body.len());
                    (last.end_step, last.first_link) = (step, first_link);
                } else {
                    last.pause -= 1;
                }
            }
            let Step { shape, pins, .. } = steps[usize::from(step)];
            batch.set_connections(read.instances, shape, first_link);
            (read.instances, read.connections) = (read.instances + 1, read.connections + pins);
        }
        read.end = batch.heads[read.instances.saturating_sub(1) % ENDS].end as usize;
        read
    }
}

/// The instance's name, which is empty if its connections follow at once, and the offset after it.
#[inline(always)]
fn name_at(text: &Text<'_>, at: usize) -> Option<(Span, usize)> {
    if text.byte(at)? == b'(' {
        return Some((Span::new(at, at), at));
    }
    text.word(at).map(|word| (word.span, word.after))
}

/// Whether `body` is the text of the last instance's connections.
#[inline(always)]
fn repeats(
    vector: impl Vector,
    text: &Text<'_>,
    last: &mut LastInstance,
    body: Range<usize>,
) -> bool {
    let agrees = |done: usize| match (text.array(last.start + done), text.array(body.start + done))
    {
        (Some(known), Some(found)) => {
            vector.first_difference(known, found, first_bits(last.length - done)).is_none()
        }
        _ => false,
    };
    let mut done = 0;
    while body.len() == last.length && done < last.length && agrees(done) {
        done += PHRASE;
    }
    let is_repeat = done >= last.length;
    last.pause = if !is_repeat && last.has_differed { PAUSE } else { 0 };
    last.has_differed = !is_repeat;
    is_repeat
}

/// Just after the name or the value that belongs to `step`, or after the `;` if that is an end.
struct Place {
    step: StepIndex,
    at: usize,
    filled: Filled,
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
        let Filled { names: link, mut selects } = place.filled;
        let name = usually(batch.names.get_mut(link))?;
        let mut select = |bit, at| {
            batch.selects[selects % NAMES] = Select { link: link as u16, bit, at: at as u32 };
            selects += 1;
        };
        let mut word = text.word(at);
        if word.is_none() {
            rarely();
            at = text.skip_spaces(at)?;
            word = text.word(at);
        }
        if let Some(net) = word {
            (*name, at) = (net.name, net.after);
            if text.byte(at)? == b'[' {
                rarely();
                let (bit, after) = text.bit(at)?;
                select(bit, at);
                at = after;
            }
        } else {
            rarely();
            match text.array::<5>(at)? {
                [b')', ..] if step.kind == Kind::Named => select(Select::OPEN, at),
                [b'1', b'\'', b'b' | b'h', b'0' | b'1', b')' | b',' | b' '] => {
                    select(Select::CONSTANT, at);
                    at += 4;
                }
                _ => return None,
            }
        }
        *place = Place { step: index, at, filled: Filled { names: link + 1, selects } };
        index = step.next;
    }
}

/// Reads any instance on from the end of its cell's name, and learns from it. Gives the offset after
/// the `;`, and whether [`expected_ones`] could read its like.
#[inline(always)]
pub(super) fn any_one(
    vector: impl Vector,
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    Learned { steps, batch, .. }: &mut Learned,
    attributes: Option<Tree>,
    (first_step, at): (StepIndex, usize),
) -> Option<(usize, bool)> {
    let (mut modifiers, mut at) = (Modifiers { attributes, ..Modifiers::default() }, text.gap(at)?);
    if text.byte(at)? == b'#' {
        (modifiers.parameters, at) = values::parameters(text, builder, at)?;
    }
    let (name, at) = name_at(text, at)?;
    let (first_link, mut step, mut at) = (builder.link_count(), first_step, at);
    while steps.steps[usize::from(step)].kind != Kind::End {
        let mut place = Place { step, at, filled: Filled::default() };
        let next = steps.steps[usize::from(step)].next;
        let is_complete =
            expected_pins(vector, text, &steps.steps, batch, next, &mut place).is_some();
        if place.filled.names > 0 {
            batch.tell_links(place.filled, builder);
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
    Some((at, modifiers == Modifiers::default()))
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
