//! The hot loops, for instances in a row whose pins come in an order that their cells have had.
//!
//! A cell's name is slow to look up, and the number of its pins cannot be predicted. So the heads of
//! some statements are read first, side by side, from the `;`s that should end them. Each pass over
//! them is a function of its own, and small enough to keep its state in registers.

use super::batch::{Batch, Head, INSTANCES, NAMES};
use super::bitmaps::statement_ends;
use super::connections;
use super::hints::{rarely, usually};
use super::instances::name_at;
use super::learned::Learned;
use super::openers::{Finder, LastInstance};
use super::steps::{self, Kind, Step};
use super::text::Text;
use crate::scan::{BLOCK, Task, Vector};
use gatebench_netlist::backend::{Builder, Span};

/// The statements whose heads are read ahead at first.
const FEWEST_AHEAD: usize = 3;
/// Instances of a cell that are not compared with the one before, after two have differed.
const PAUSE: u8 = 200;
/// Batches in which none is compared, after a long one without a repeat.
const REPEATS_PAUSE: u8 = 31;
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
        let read = if learned.repeats_pause > 0 {
            learned.repeats_pause -= 1;
            vector.run(Bodies::<false> { text, learned, heads, first_link })
        } else {
            let read = vector.run(Bodies::<true> { text, learned, heads, first_link });
            if read.instances > INSTANCES / 4 && read.shared == 0 {
                learned.repeats_pause = REPEATS_PAUSE;
            }
            read
        };
        learned.batch.tell_links(read.links, text, builder, &mut learned.trees);
        if let Some(last) = learned.batch.heads[..read.instances].last() {
            at = last.end as usize;
            let connections = read.links as u32 + read.shared;
            builder.shaped_instances(learned.batch.instances(read.instances), connections, at);
        }
        if read.instances < heads && read.links > NAMES / 2 {
            wanted = read.instances;
        } else if read.instances == wanted {
            wanted = INSTANCES.min(4 * wanted);
        } else {
            // Where few instances in a row are as expected, reading ahead does not pay.
            let was_in_vain = wanted == FEWEST_AHEAD && read.instances < 2;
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
            let cell = openers.all[opener].first_step;
            batch.heads[index] =
                Head { opener: opener as u16, cell, start: start as u32, end: at as u32 };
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

/// Gives the heads their shapes and their links, for as long as they take known steps.
/// With `SHARES`, those that repeat the connections of their cell's last instance share its links.
struct Bodies<'a, const SHARES: bool> {
    text: &'a Text<'a>,
    learned: &'a mut Learned,
    heads: usize,
    /// The index that the batch's first link will have.
    first_link: u32,
}

/// How much of a batch is in use.
#[derive(Clone, Copy, Default)]
struct BatchFilled {
    instances: usize,
    links: usize,
    /// The connections that have no links of their own.
    shared: u32,
}

impl<const SHARES: bool> Task for Bodies<'_, SHARES> {
    type Output = BatchFilled;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> BatchFilled {
        let Some(text) = &self.text.for_loop() else { return BatchFilled::default() };
        let Learned { openers, steps, batch, stretch, .. } = self.learned;
        let (openers, steps, batch) = (&mut openers.all[..], &steps.steps[..], &mut **batch);
        let (heads, mut links, mut shared) = (self.heads.min(INSTANCES), 0, 0);
        for index in 0..heads {
            let head = batch.heads[index];
            let mut last = SHARES.then(|| &mut openers[usize::from(head.opener)].last);
            if let Some(last) = &mut last {
                if last.pause > 0 {
                    last.pause -= 1;
                } else if last.stretch == *stretch && repeats(vector, text, last, head) {
                    batch.set_connections(index, last.shape, last.first_link);
                    shared += last.pins;
                    continue;
                }
            }
            let cell = &steps[usize::from(head.cell)];
            let Some(&Step { shape, pins, .. }) =
                body(vector, text, steps, batch, (cell, head), links)
            else {
                return BatchFilled { instances: index, links, shared };
            };
            let first_link = self.first_link + links as u32;
            batch.set_connections(index, shape, first_link);
            // Where a pause ends, the next instance is compared with this one.
            if let Some(last) = last.filter(|last| last.pause == 0) {
                let (start, length) = (head.start, head.end - head.start);
                *last = LastInstance {
                    stretch: *stretch,
                    start,
                    length,
                    shape,
                    pins,
                    first_link,
                    ..*last
                };
            }
            links += pins as usize;
        }
        BatchFilled { instances: heads, links, shared }
    }
}

/// Reads the connections that follow `head` into the batch, from `link` on. Gives their last step.
#[inline(always)]
fn body<'s>(
    vector: impl Vector,
    text: &Text<'_>,
    steps: &'s [Step],
    batch: &mut Batch,
    (mut step, head): (&'s Step, Head),
    link: usize,
) -> Option<&'s Step> {
    let mut at = head.start as usize;
    for link in link..NAMES {
        (step, at) = steps::follow(vector, text, steps, step, at)?;
        if step.kind == Kind::End {
            return usually((at == head.end as usize).then_some(step));
        }
        let (value, end) = connections::simple(text, step.kind, at)?;
        batch.set_link(link, value);
        at = end;
    }
    None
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
