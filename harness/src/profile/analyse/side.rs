//! One of two profiles that are compared, which may have been taken several times.
//!
//! No margin covers all the noise of a busy machine or of threads, so a change counts only if it
//! shows between every take of one side and every take of the other.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::growth::{CountUnit, Scaled, SizeChange, grown};
use crate::profile::files::{self, Scale};
use crate::profile::request::View;
use crate::profile::stacks::Stacks;

/// By chance alone, all of four takes exceed all of four others once in 70 times.
const MOST_TAKES: usize = 4;

pub struct ProfileSide {
    pub(super) label: String,
    /// The latest, which is drawn, comes first. Stacks from elsewhere have no scale.
    takes: Vec<Take>,
}

type Take = (Stacks, Option<Scale>);

impl ProfileSide {
    /// Reads folded stacks, such as `out.join(record.folded)`. `label` names them in titles and files.
    pub fn load(label: &str, folded: &Path) -> Result<Self> {
        Ok(Self { label: label.into(), takes: vec![files::load(folded)?] })
    }

    /// Adds a later profile of the same thing.
    pub fn add(&mut self, later: Self) {
        self.takes.splice(..0, later.takes);
    }

    /// How it was taken, if that was stored with it.
    pub fn view(&self) -> Option<View> {
        self.takes[0].1.as_ref().map(|scale| scale.view)
    }

    /// Whether something seems to have changed since `before`, and more takes could tell.
    pub fn needs_another_take(&self, before: &Self) -> bool {
        before.view().is_some()
            && self.takes.len() < MOST_TAKES
            && !(self.grown_since(before).is_empty() && before.grown_since(self).is_empty())
    }

    pub(super) fn is_timed(&self) -> bool {
        seconds(&self.takes[0]).is_some()
    }

    /// The latest takes of `before` and of this side, in one unit.
    pub(super) fn beside<'a>(&'a self, before: &'a Self) -> [Scaled<'a>; 2] {
        scaled([&before.takes[0], &self.takes[0]])
    }

    /// The functions that grew in every pair of takes, with their figures in the latest.
    pub(super) fn grown_since(&self, before: &Self) -> Vec<SizeChange> {
        let pairs =
            before.takes.iter().flat_map(|old| self.takes.iter().map(move |new| [old, new]));
        let in_each = pairs.map(scaled).map(|[old, new]| grown(old, new));
        let in_all = in_each.reduce(|mut kept, others| {
            let names: BTreeSet<String> = others.into_iter().map(|change| change.name).collect();
            kept.retain(|change| names.contains(&change.name));
            kept
        });
        in_all.unwrap_or_default()
    }
}

fn seconds((_, scale): &Take) -> Option<f64> {
    scale.as_ref()?.seconds_per_parse
}

/// A take without a scale is read as the other one is.
fn scaled(takes: [&Take; 2]) -> [Scaled<'_>; 2] {
    let is_heap = takes.iter().flat_map(|take| &take.1).any(|scale| scale.view.heap);
    let either = takes.into_iter().find_map(seconds).unwrap_or(1.0);
    takes.map(|take| {
        let sample = CountUnit::Sample(seconds(take).unwrap_or(either) / take.0.samples() as f64);
        Scaled { stacks: &take.0, unit: if is_heap { CountUnit::Byte } else { sample } }
    })
}
