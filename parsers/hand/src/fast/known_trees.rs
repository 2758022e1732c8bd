//! Text that stands again, such as `[31:0]` or `#(.INIT(1'b0))`, shares the tree that it had before.

use super::text::Text;
use gatebench_netlist::backend::{Name, Span, Tree};

const SLOT_BITS: u32 = 8;

/// A tree, and an offset after it.
pub(super) type Read = Option<(Tree, usize)>;

pub(super) struct KnownTrees {
    /// By a hash of the text. The latest takes the slot.
    slots: [Known; 1 << SLOT_BITS],
    generation: u32,
}

#[derive(Clone, Copy, Default)]
struct Known {
    span: Span,
    tree: Option<Tree>,
    generation: u32,
}

impl Default for KnownTrees {
    fn default() -> Self {
        Self { slots: [Known::default(); _], generation: 0 }
    }
}

impl KnownTrees {
    /// For a new chunk, and after a statement was taken back.
    pub fn forget(&mut self) {
        self.generation += 1;
    }

    /// What `read` gives for the text at `at`, which is guessed to end at `end`. It must give the end of
    /// its last token, and a tree that names no net.
    #[inline(always)]
    pub fn share(
        &mut self,
        text: &Text<'_>,
        (at, end): (usize, Option<usize>),
        read: impl FnOnce() -> Read,
    ) -> Read {
        let (end, generation) = (end.unwrap_or(at), self.generation);
        let bytes = text.bytes.get(at..end)?;
        let known = &mut self.slots[slot(bytes, *text.array(at)?)];
        if known.generation == generation && text.bytes.get(known.span.range()) == Some(bytes) {
            return Some((known.tree?, end));
        }
        let (tree, true_end) = read()?;
        if true_end == end {
            *known = Known { span: Span::new(at, end), tree: Some(tree), generation };
        }
        Some((tree, true_end))
    }
}

/// `head` is the eight bytes at the start of `bytes`, which may be fewer.
#[inline(always)]
fn slot(bytes: &[u8], head: [u8; 8]) -> usize {
    let mix =
        |hash: u64, word: &[u8; 8]| hash.rotate_left(13).wrapping_add(u64::from_le_bytes(*word));
    let hash = bytes.as_rchunks().1.iter().fold(Name::head(head, bytes.len()), mix);
    ((hash ^ hash >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOT_BITS)) as usize
}
