//! The hot loops, for instances in a row that look like the last of their cells.
//!
//! A cell's name is slow to look up, and the number of its pins cannot be predicted. So the heads of
//! some statements are read first, side by side, from the `;`s that should end them. Each pass over
//! them is a function of its own, and small enough to keep its state in registers.

use super::batch::{Batch, Body, Head, INSTANCES, NAMES};
use super::bitmaps::statement_ends;
use super::hints::{rarely, usually};
use super::instances::{name_at, simple_value};
use super::learned::Learned;
use super::openers::{Finder, LastInstance, Opener, Openers};
use super::text::Text;
use crate::scan::{BLOCK, Task, Vector};
use gatebench_netlist::backend::{Builder, Modifiers, Span};

/// The statements whose heads are read ahead at first.
const FEWEST_AHEAD: usize = 3;
/// Instances of a cell that are not compared with the one before, after two have differed.
const PAUSE: u8 = 200;
const LONGEST_REPEAT: usize = 3 * BLOCK;

/// Reads such instances from `at` on, and gives their end.
#[inline(always)]
pub(super) fn instances(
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
        let mut plan = vector.run(Planning { text, learned, heads, first_link });
        let was_full = plan.instances < heads && plan.names > NAMES / 2;
        let read = vector.run(Bodies { text, learned, count: plan.bodies });
        if read < plan.bodies {
            plan.stop_at(learned.batch.bodies[read], learned);
        }
        learned.batch.tell_links(plan.names, builder);
        if let Some(last) = learned.batch.heads[..plan.instances].last() {
            at = last.end as usize;
            let instances = learned.batch.instances(plan.instances);
            builder.shaped_instances(instances, Modifiers::default(), plan.connections, at);
        }
        if was_full && read == plan.bodies {
            wanted = plan.instances;
        } else if plan.instances == wanted {
            wanted = INSTANCES.min(4 * wanted);
        } else {
            // Where few instances in a row are as expected, reading ahead does not pay.
            let was_in_vain = wanted == FEWEST_AHEAD && plan.instances < 2;
            learned.doubt = if was_in_vain { learned.doubt.saturating_add(1).min(64) } else { 0 };
            learned.pause = learned.doubt / 2;
            return at;
        }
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
        let Some(text) = &self.text.for_loop() else { return 0 };
        let Learned { openers, batch, .. } = self.learned;
        let (mut at, openers) = (self.at, openers.finder());
        let count =
            statement_ends(text.bitmaps, at..text.bytes.len(), self.wanted, &mut batch.ends);
        let wanted = count.min(self.wanted).min(INSTANCES);
        for index in 0..wanted {
            let Some((opener, name, start)) = head(vector, text, openers, at) else { return index };
            at = batch.ends[index] as usize;
            batch.heads[index] =
                Head { opener: opener as u32, start: start as u32, end: at as u32 };
            batch.set_name(index, name);
        }
        wanted
    }
}

/// Gives the opener, the instance's name and the offset after that.
#[inline(always)]
fn head(
    vector: impl Vector,
    text: &Text<'_>,
    openers: Finder<'_>,
    at: usize,
) -> Option<(usize, Span, usize)> {
    let (start, length) = text.near_token(at)?;
    let end = start + length;
    let opener = openers.find(vector, text, start, length)?;
    if text.array(end)? == b" "
        && let Some(name) = text.word(end + 1)
    {
        return Some((opener, name.span, name.after));
    }
    rarely();
    let (name, after) = name_at(text, end + text.few_spaces(end))?;
    Some((opener, name, after))
}

/// Gives each head its shape and its links, and lists those that do not repeat earlier connections.
struct Planning<'a> {
    text: &'a Text<'a>,
    learned: &'a mut Learned,
    heads: usize,
    /// The index that the batch's first link will have.
    first_link: u32,
}

/// How much of a batch is in use, if its bodies are as expected.
#[derive(Clone, Copy, Default)]
struct Plan {
    instances: usize,
    bodies: usize,
    names: usize,
    connections: u32,
}

impl Plan {
    fn stop_at(&mut self, body: Body, Learned { openers, batch, .. }: &mut Learned) {
        for head in &batch.heads[body.instance.into()..self.instances] {
            let opener = &mut openers.all[head.opener as usize];
            self.connections -= opener.pins;
            if opener.last.start >= batch.heads[usize::from(body.instance)].start {
                opener.last.stretch = 0;
            }
        }
        (self.instances, self.names) = (body.instance.into(), body.first_name.into());
    }
}

impl Task for Planning<'_> {
    type Output = Plan;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> Plan {
        let Some(text) = &self.text.for_loop() else { return Plan::default() };
        let (Learned { openers, batch, stretch, .. }, mut plan) = (self.learned, Plan::default());
        let (openers, heads) = (&mut openers.all[..], self.heads.min(INSTANCES));
        for instance in 0..heads {
            let Opener { last, shape, pins, .. } =
                &mut openers[batch.heads[instance].opener as usize];
            if plan.names + *pins as usize > NAMES {
                return Plan { instances: instance, ..plan };
            }
            plan.connections += *pins;
            let first_link = self.first_link + plan.names as u32;
            if last.pause > 0 {
                last.pause -= 1;
            } else {
                let head = batch.heads[instance];
                if last.stretch == *stretch && repeats(vector, text, last, head) {
                    batch.set_connections(instance, *shape, last.first_link);
                    continue;
                }
                (last.stretch, last.first_link) = (*stretch, first_link);
                (last.start, last.length) = (head.start, head.end.wrapping_sub(head.start));
            }
            batch.set_connections(instance, *shape, first_link);
            batch.bodies[plan.bodies % INSTANCES] =
                Body { instance: instance as u16, first_name: plan.names as u16 };
            (plan.bodies, plan.names) = (plan.bodies + 1, plan.names + *pins as usize);
        }
        Plan { instances: heads, ..plan }
    }
}

/// Whether the connections that follow `head` have the text of the last instance's.
#[inline(always)]
fn repeats(vector: impl Vector, text: &Text<'_>, last: &mut LastInstance, head: Head) -> bool {
    let (known, found, length) = (last.start as usize, head.start as usize, last.length as usize);
    let is_repeat = head.end.wrapping_sub(head.start) == last.length
        && length <= LONGEST_REPEAT
        && agree(vector, text, [known, found], length, 0)
        && (length <= BLOCK
            || agree(vector, text, [known, found], length, 1)
                && (length <= 2 * BLOCK || agree(vector, text, [known, found], length, 2)));
    last.pause = if !is_repeat && last.has_differed { PAUSE } else { 0 };
    last.has_differed = !is_repeat;
    is_repeat
}

/// Compares one block of the two texts of `length` bytes.
#[inline(always)]
fn agree(
    vector: impl Vector,
    text: &Text<'_>,
    starts: [usize; 2],
    length: usize,
    block: usize,
) -> bool {
    match (text.array(starts[0] + block * BLOCK), text.array(starts[1] + block * BLOCK)) {
        (Some(a), Some(b)) => vector.agree(a, b, (length - block * BLOCK) as u8),
        _ => false,
    }
}

/// Reads the batch's bodies for as long as they take the expected steps, and gives how many.
struct Bodies<'a> {
    text: &'a Text<'a>,
    learned: &'a mut Learned,
    count: usize,
}

impl Task for Bodies<'_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> usize {
        let Some(text) = &self.text.for_loop() else { return 0 };
        let Learned { openers, batch, .. } = self.learned;
        let count = self.count.min(INSTANCES);
        for index in 0..count {
            if body(vector, text, openers, batch, index).is_none() {
                return index;
            }
        }
        count
    }
}

#[inline(always)]
fn body(
    vector: impl Vector,
    text: &Text<'_>,
    openers: &Openers,
    Batch { heads, bodies, names, selects, .. }: &mut Batch,
    index: usize,
) -> Option<()> {
    let Body { instance, first_name } = bodies[index];
    let head = &heads[usize::from(instance) % INSTANCES];
    let mut steps = &usually(openers.all.get(head.opener as usize))?.expected[..];
    let (mut at, mut link) = (head.start as usize, usize::from(first_name));
    loop {
        let (step, rest) = usually(steps.split_first())?;
        at = step.phrase.end(vector, text, at)?;
        if rest.is_empty() {
            return usually((at == head.end as usize).then_some(()));
        }
        (names[link % NAMES], at) = simple_value(text, step, selects, link, at)?;
        (steps, link) = (rest, link + 1);
    }
}
