//! The fast path: reads the statements that netlists are made of, with no stream of tokens.
//!
//! An instance is matched against the text that its cell last had between its names. The fast path
//! accepts only what the general parser would, and tells the builder the same. It reports no error:
//! at the first byte that it does not know, it takes the statement back and stops.
//!
//! The hot loops call nothing. They fill a batch, which is then told to the builder in one go.
//! Each is a [`Task`], as is the loop around them, and so is compiled for each CPU variant.

mod batch;
mod bitmaps;
mod clauses;
mod connections;
mod declarations;
mod expected;
mod hints;
mod instances;
mod items;
mod known_trees;
mod learned;
mod openers;
mod phrase;
mod steps;
mod text;
mod values;
mod words;

use crate::keywords::Keyword;
use crate::scan::{self, Task, Vector};
use bitmaps::Bitmaps;
use gatebench_netlist::backend::Builder;
use gatebench_netlist::cpu::Cpu;
use learned::Learned;
use openers::Opener;
use text::Text;

/// What is kept from one chunk to the next.
#[derive(Default)]
pub(crate) struct FastPath {
    bitmaps: Bitmaps,
    /// Whether the bitmaps are those of this chunk.
    is_ready: bool,
    learned: Learned,
}

impl FastPath {
    /// Calls `parse` with the fast path, made ready for the builder's text.
    pub fn with<R>(
        builder: &mut Builder<'_>,
        cpu: Cpu,
        parse: impl FnOnce(&mut Builder<'_>, &mut Self) -> R,
    ) -> R {
        let kept = builder.memory().take().and_then(|kept| kept.downcast::<Self>().ok());
        let mut fast = kept.unwrap_or_default();
        fast.is_ready = fast.bitmaps.fill(builder, cpu);
        let result = parse(builder, &mut fast);
        *builder.memory() = Some(fast);
        result
    }

    /// Reads as many statements from `at` on as it can, and gives the offset after the last.
    #[inline]
    pub fn read(&mut self, builder: &mut Builder<'_>, cpu: Cpu, at: usize) -> usize {
        if !self.is_ready {
            return at;
        }
        if self.learned.steps.is_full() || self.learned.stretch > u32::MAX / 2 {
            self.learned = Learned::default();
        }
        self.learned.stretch += 1;
        self.learned.trees.forget();
        let text = Text { bytes: builder.padded_text(), bitmaps: &self.bitmaps.0 };
        scan::run(cpu, Statements { builder, learned: &mut self.learned, text: &text, at })
    }
}

struct Statements<'a, 'b> {
    builder: &'b mut Builder<'a>,
    learned: &'b mut Learned,
    text: &'b Text<'b>,
    at: usize,
}

impl Task for Statements<'_, '_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, vector: impl Vector) -> usize {
        let Self { builder, learned, text, mut at } = self;
        let mut expects_instances = false;
        while text.is_stop(at) {
            if expects_instances {
                at = expected::instances(vector, text, builder, learned, at);
            }
            let mark = builder.mark();
            let Some((end, is_plain_instance)) = statement(vector, text, builder, learned, at)
            else {
                builder.rewind(mark);
                return at;
            };
            (at, expects_instances) = (end, is_plain_instance);
        }
        at
    }
}

/// Gives the offset after the statement at `at`, and whether it was an instance and nothing more.
#[inline(always)]
fn statement(
    vector: impl Vector,
    text: &Text<'_>,
    builder: &mut Builder<'_>,
    learned: &mut Learned,
    at: usize,
) -> Option<(usize, bool)> {
    let (mut start, mut attributes) = (text.gap(at)?, None);
    if text.byte(start)? == b'(' {
        let (tree, next) = clauses::attributes(text, builder, &mut learned.trees, start)?;
        (attributes, start) = (Some(tree), next);
    }
    let word = start..text.token_end(start)?;
    let index = match learned.openers.finder().find(vector, text, start, word.len()) {
        Some(index) => index,
        None => learned.openers.look_up(text, word.clone(), &mut learned.steps)?,
    };
    let Opener { keyword, first_step, .. } = learned.openers.all[index];
    let end = match keyword {
        None | Some(Keyword::Gate) => {
            let cell = (first_step, word.end);
            return instances::any_one(vector, text, builder, learned, attributes, cell);
        }
        Some(keyword @ (Keyword::NetType(_) | Keyword::Direction(_))) => {
            let head = (keyword, attributes);
            declarations::statements(vector, text, builder, learned, head, at..word.end)
        }
        Some(keyword) => {
            learned.stretch += u32::from(keyword == Keyword::Module);
            items::other_item(text, builder, keyword, attributes, word)
        }
    };
    Some((end?, false))
}
