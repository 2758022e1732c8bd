//! The shapes that the fast path has met, as a tree: a cell, its pins in order, and an end.
//!
//! Each step knows the text that led to it from the value before, such as `), .B(`, and the step
//! that followed it last. So an instance that looks like the last of its cell takes one comparison
//! for each pin, and one that looks like an earlier one a few more. Any other is read token by token.

use super::hints::{rarely, usually};
use super::phrase::Phrase;
use super::text::Text;
use crate::scan::{PHRASE, Task, Vector};
use gatebench_netlist::backend::Builder;
use std::cell::Cell;
use std::mem::replace;
use std::ops::Range;

pub(super) type StepIndex = u16;

/// Everything is forgotten at this many steps, which bounds the memory.
const MOST_STEPS: usize = 1 << 14;

/// An instance is left to the general parser where more steps than this could come next.
const MOST_CHILDREN: usize = 32;

/// A phrase that has to leave out its white space is slower, and is made only if no shorter text
/// has come in this many turns.
const PATIENCE: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Cell,
    Named,
    Positional,
    End,
}

#[repr(align(64))]
pub(super) struct Step {
    /// The shortest text that has led here.
    pub phrase: Phrase,
    pub kind: Kind,
    /// How often it was reached token by token.
    turns: u8,
    pub next: Cell<StepIndex>,
    /// The steps that have followed one are a list: its child, and that one's siblings.
    child: StepIndex,
    sibling: StepIndex,
    /// At an end, the shape that it completes.
    pub shape: u32,
    /// The pins up to and with this one.
    pub pins: u32,
}

/// What is needed of a step only to find it, and to make its shape.
struct StepKey {
    parent: StepIndex,
    /// The cell or the pin, in `names`.
    name: Range<usize>,
    is_gate: bool,
}

pub(super) struct Steps {
    /// Step 0 matches nothing, and follows each step that has no other yet.
    pub steps: Vec<Step>,
    origins: Vec<StepKey>,
    names: Vec<u8>,
}

impl Default for Steps {
    fn default() -> Self {
        let mut all = Self { steps: Vec::new(), origins: Vec::new(), names: Vec::new() };
        all.add_cell(b"", false);
        all
    }
}

impl Steps {
    pub fn is_full(&self) -> bool {
        self.steps.len() >= MOST_STEPS
    }

    pub fn add_cell(&mut self, cell: &[u8], is_gate: bool) -> Option<StepIndex> {
        self.add(Kind::Cell, 0, cell, is_gate)
    }

    fn add(
        &mut self,
        kind: Kind,
        parent: StepIndex,
        name: &[u8],
        is_gate: bool,
    ) -> Option<StepIndex> {
        if self.is_full() {
            return None;
        }
        let start = self.names.len();
        self.names.extend_from_slice(name);
        let (name, index) = (start..self.names.len(), self.steps.len() as StepIndex);
        let sibling =
            self.steps.get_mut(usize::from(parent)).map_or(0, |up| replace(&mut up.child, index));
        self.origins.push(StepKey { parent, name, is_gate });
        let before = self.steps.get(usize::from(parent)).map_or(0, |parent| parent.pins);
        let pins = before + u32::from(matches!(kind, Kind::Named | Kind::Positional));
        self.steps.push(Step {
            phrase: Phrase::NONE,
            kind,
            turns: 0,
            next: Cell::new(0),
            child: 0,
            sibling,
            shape: 0,
            pins,
        });
        Some(index)
    }

    /// Goes from the end of the value of `step` to the start of the next value, or past the `;`.
    /// What it finds is expected the next time.
    #[inline(never)]
    pub fn turn(
        &mut self,
        text: &Text<'_>,
        builder: &mut Builder<'_>,
        step: StepIndex,
        at: usize,
    ) -> Option<(StepIndex, usize)> {
        let (kind, is_gate) = (self.steps[usize::from(step)].kind, self.origin(step).is_gate);
        let (sequel, end) = read_sequel(text, kind, is_gate, at)?;
        let index = self.child(builder, step, sequel)?;
        self.steps[usize::from(step)].next.set(index);
        let next = &mut self.steps[usize::from(index)];
        next.turns = next.turns.saturating_add(1);
        if end - at < next.phrase.len() && (end - at < PHRASE || next.turns == PATIENCE) {
            next.phrase = Phrase::of(text, at, end).unwrap_or(next.phrase);
        }
        Some((index, end))
    }

    fn child(
        &mut self,
        builder: &mut Builder<'_>,
        parent: StepIndex,
        sequel: Sequel<'_>,
    ) -> Option<StepIndex> {
        let (kind, pin) = match sequel {
            Sequel::Pin(pin) => (Kind::Named, pin),
            Sequel::Position => (Kind::Positional, &[][..]),
            Sequel::End => (Kind::End, &[][..]),
        };
        let mut child = self.steps[usize::from(parent)].child;
        for _ in 0..MOST_CHILDREN {
            if child == 0 {
                let index = self.add(kind, parent, pin, self.origin(parent).is_gate)?;
                if kind == Kind::End {
                    self.steps[usize::from(index)].shape = self.shape(builder, parent);
                }
                return Some(index);
            } else if self.steps[usize::from(child)].kind == kind && self.name(child) == pin {
                return Some(child);
            }
            child = self.steps[usize::from(child)].sibling;
        }
        None
    }

    /// The shape whose last pin, or whose cell if it has none, is `last`.
    fn shape(&self, builder: &mut Builder<'_>, last: StepIndex) -> u32 {
        let parent = |&step: &StepIndex| Some(self.origin(step).parent).filter(|&up| up != 0);
        let mut path: Vec<_> = std::iter::successors(Some(last), parent).collect();
        let cell = path.pop().expect("a path has a cell");
        let pins =
            path.iter().rev().map(|&pin| Some(self.name(pin)).filter(|name| !name.is_empty()));
        builder.shape(self.name(cell), self.origin(cell).is_gate, pins)
    }

    fn origin(&self, step: StepIndex) -> &StepKey {
        &self.origins[usize::from(step)]
    }

    fn name(&self, step: StepIndex) -> &[u8] {
        &self.names[self.origin(step).name.clone()]
    }
}

/// The step after `from` whose text stands at `at`, which is then expected, and the offset after that.
#[inline(always)]
pub(super) fn follow<'s>(
    vector: impl Vector,
    text: &Text<'_>,
    steps: &'s [Step],
    from: &Step,
    at: usize,
) -> Option<(&'s Step, usize)> {
    let next = usually(steps.get(usize::from(from.next.get())))?;
    if let Some(end) = next.phrase.end(vector, text, at) {
        return Some((next, end));
    }
    rarely();
    vector.run(Switch { text: *text, steps, from, at })
}

/// Tries the other steps that have followed one. In a task of its own, this takes no registers of a hot loop.
struct Switch<'a, 's> {
    text: Text<'a>,
    steps: &'s [Step],
    from: &'a Step,
    at: usize,
}

impl<'s> Task for Switch<'_, 's> {
    type Output = Option<(&'s Step, usize)>;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> Self::Output {
        let Self { text, steps, from, at } = self;
        let mut index = from.child;
        while index != 0 {
            let child = &steps[usize::from(index)];
            if index != from.next.get()
                && let Some(end) = child.phrase.end(vector, &text, at)
            {
                from.next.set(index);
                return Some((child, end));
            }
            index = child.sibling;
        }
        None
    }
}

/// What follows an instance's name or one of its values.
#[derive(Clone, Copy)]
enum Sequel<'a> {
    Pin(&'a [u8]),
    Position,
    End,
}

/// Also gives where the next value starts, or where the statement ends.
#[inline(always)]
fn read_sequel<'a>(
    text: &Text<'a>,
    after: Kind,
    is_gate: bool,
    at: usize,
) -> Option<(Sequel<'a>, usize)> {
    let mut at = match after {
        Kind::Cell => text.past(at, b'(')?,
        Kind::Named => text.past(at, b')')?,
        Kind::Positional | Kind::End => text.gap(at)?,
    };
    if text.byte(at)? == b')' {
        let has_terminals = !is_gate || after != Kind::Cell;
        return Some((Sequel::End, text.end_of(at + 1, b';').filter(|_| has_terminals)?));
    }
    if after != Kind::Cell {
        at = text.past(at, b',')?;
    }
    if text.byte(at)? != b'.' {
        return (after != Kind::Named).then_some((Sequel::Position, at));
    }
    let pin = text.word(text.gap(at + 1)?).filter(|_| after != Kind::Positional && !is_gate)?;
    Some((Sequel::Pin(&text.bytes[pin.span.range()]), text.past(pin.after, b'(')?))
}
