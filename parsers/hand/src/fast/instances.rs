//! Statements of one instance: the hot loop, and the way round it for those that it does not expect.

use super::batch::{Batch, Filled, ROOM, Select};
use super::openers::LastInstance;
use super::phrase::first_bits;
use super::steps::{Kind, Step, StepIndex};
use super::text::{Text, rarely};
use super::{Learned, values};
use crate::scan::{PHRASE, Task, Vector};
use gatebench_netlist::backend::{Builder, Modifiers, Span, Tree};

/// Links for which a batch must have room when an instance begins. Larger instances may not fit.
const USUAL_LINKS: usize = 24;
/// Instances of a cell that are not compared with the one before, after two have differed.
const PAUSE: u8 = 200;

/// Reads the instances from `at` on that look like the last of their cells, and gives their end.
#[inline(always)]
pub(super) fn expected_ones(
    vector: impl Vector,
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    learned: &mut Learned,
    mut at: usize,
) -> usize {
    loop {
        let (text, first_link) = (text.before(builder.next_directive()), builder.link_count());
        let read = vector.run(ExpectedOnes { text, learned, first_link, at });
        if read.instances > 0 {
            learned.batch.tell_links(read.filled, builder);
            let instances = learned.batch.instances(read.instances);
            builder.shaped_instances(instances, Modifiers::default(), read.connections, read.at);
        }
        at = read.at;
        if read.has_room() {
            return at;
        }
    }
}

struct ExpectedOnes<'a> {
    text: Text<'a>,
    learned: &'a mut Learned,
    /// The index that the batch's first link will have.
    first_link: u32,
    at: usize,
}

/// The whole instances in a batch, and their end.
#[derive(Clone, Copy, Default)]
struct Read {
    filled: Filled,
    instances: usize,
    connections: u32,
    at: usize,
}

impl Read {
    #[inline(always)]
    fn has_room(&self) -> bool {
        self.filled.names < ROOM - USUAL_LINKS && self.instances < ROOM
    }
}

impl Task for ExpectedOnes<'_> {
    type Output = Read;

    #[inline(always)]
    fn run(mut self, vector: impl Vector) -> Read {
        let mut read = Read { at: self.at, ..Read::default() };
        while read.has_room() && self.instance(vector, &mut read).is_some() {}
        read
    }
}

impl ExpectedOnes<'_> {
    #[inline(always)]
    fn instance(&mut self, vector: impl Vector, read: &mut Read) -> Option<()> {
        let (text, Learned { openers, steps, batch, stretch }) = (&self.text, &mut *self.learned);
        let start = text.skip_spaces(read.at)?;
        let end = text.token_end(start)?;
        let index = openers.find(vector, text, start..end)?;
        let cell = openers.all.get_mut(index)?;
        let (name, start) = match text.word(end + 1) {
            Some(word) if text.byte(end)? == b' ' => (word.span, word.after),
            _ => {
                rarely();
                name_at(text, text.skip_spaces(end)?)?
            }
        };
        let (last, mut first_link) = (&mut cell.last, self.first_link + read.filled.names as u32);
        let (step, end);
        if last.pause == 0 && last.stretch == *stretch && repeats(vector, text, last, start)? {
            (step, end, first_link) = (last.end_step, start + last.length, last.first_link);
        } else {
            let mut place = Place { step: cell.first_step, at: start, filled: read.filled };
            expected_pins(vector, text, &steps.steps, batch, &mut place)?;
            (step, end, read.filled) = (place.step, place.at, place.filled);
            if last.pause == 0 {
                rarely();
                (last.stretch, last.start, last.length) = (*stretch, start, end - start);
                (last.end_step, last.first_link) = (step, first_link);
            } else {
                last.pause -= 1;
            }
        }
        let &Step { shape, pins, .. } = &steps.steps[usize::from(step)];
        batch.set_instance(read.instances, name, shape, first_link);
        (read.instances, read.connections, read.at) =
            (read.instances + 1, read.connections + pins, end);
        Some(())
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

/// Whether the text at `start` is that of the last instance's connections.
#[inline(always)]
fn repeats(
    vector: impl Vector,
    text: &Text<'_>,
    last: &mut LastInstance,
    start: usize,
) -> Option<bool> {
    let mut done = 0;
    while done < last.length {
        let (known, found) = (text.array(last.start + done)?, text.array(start + done)?);
        if vector.first_difference(known, found, first_bits(last.length - done)).is_some() {
            last.pause = if last.has_differed { PAUSE } else { 0 };
            last.has_differed = true;
            return Some(false);
        }
        done += PHRASE;
    }
    last.has_differed = false;
    Some(true)
}

/// Just after the name or the value that belongs to `step`, or after the `;` if that is an end.
struct Place {
    step: StepIndex,
    at: usize,
    filled: Filled,
}

/// Reads connections for as long as they are the expected ones. Fails if it stops before the end.
#[inline(always)]
fn expected_pins(
    vector: impl Vector,
    text: &Text<'_>,
    steps: &[Step],
    batch: &mut Batch,
    place: &mut Place,
) -> Option<()> {
    let mut index = steps.get(usize::from(place.step))?.next;
    loop {
        let step = steps.get(usize::from(index))?;
        let mut at = step.phrase.end(vector, text, place.at)?;
        if step.kind == Kind::End {
            text.byte(at)?;
            (place.step, place.at) = (index, at);
            return Some(());
        }
        let Filled { names: link, mut selects } = place.filled;
        let name = batch.names.get_mut(link)?;
        let mut select = |bit, at| {
            batch.selects[selects % ROOM] = Select { link: link as u16, bit, at: at as u32 };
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
                let (bit, after) = text.bit(at)?;
                select(bit, at);
                at = after;
            }
        } else {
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
        let is_complete = expected_pins(vector, text, &steps.steps, batch, &mut place).is_some();
        batch.tell_links(place.filled, builder);
        (step, at) = (place.step, place.at);
        if !is_complete {
            (step, at) = steps.turn(text, builder, step, at)?;
            at = any_value(text, builder, steps.steps[usize::from(step)].kind, at)?;
        }
    }
    let Step { shape, pins, .. } = steps.steps[usize::from(step)];
    batch.set_instance(0, name, shape, first_link);
    builder.shaped_instances(batch.instances(1), modifiers, pins, at);
    Some((at, modifiers == Modifiers::default()))
}

#[inline(never)]
fn any_value(text: &Text<'_>, builder: &mut Builder<'_>, kind: Kind, at: usize) -> Option<usize> {
    let (value, end) = match kind {
        Kind::End => return Some(at),
        Kind::Named if text.byte(at)? == b')' => (None, at),
        _ => values::value(text, builder, at).map(|(value, end)| (Some(value), end))?,
    };
    builder.link_value(value);
    Some(end)
}
