//! What the fast path has learned from the text so far.

use super::batch::Batch;
use super::known_trees::KnownTrees;
use super::openers::Openers;
use super::steps::Steps;

#[derive(Default)]
pub(super) struct Learned {
    pub openers: Openers,
    pub steps: Steps,
    pub trees: Box<KnownTrees>,
    pub batch: Box<Batch>,
    /// Counts the stretches of text within which instances may share their links.
    pub stretch: u32,
    /// How often in a row reading ahead was in vain, and the instances before it is tried again.
    pub doubt: u8,
    pub pause: u8,
    /// The batches that are not searched for repeats, since the last had none.
    pub repeats_pause: u8,
}
