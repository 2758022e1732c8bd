//! How long chunks are.
//!
//! The reader's own memory grows with the length of a chunk, and each page of it has to be mapped.
//! Each chunk has a fixed cost too. The sum is least where the length goes with the root of the text's.

const SHORTEST_CHUNK: usize = 16 << 10;
/// The length of a chunk over the square root of the text's.
const ROOT_FACTOR: u64 = 48;
/// The most that is read at a time, unless one comment or directive needs more.
const LONGEST_READ: usize = 64 << 10;

pub(super) struct ChunkSize {
    most: usize,
    /// Of all files that have been opened, and all macros that have been expanded.
    text_bytes: u64,
}

impl ChunkSize {
    pub fn up_to(most: usize) -> Self {
        Self { most, text_bytes: 0 }
    }

    /// A text whose length is unknown counts as huge.
    pub fn add_text(&mut self, bytes: Option<u64>) {
        self.text_bytes = self.text_bytes.saturating_add(bytes.unwrap_or(u64::MAX));
    }

    pub fn bytes(&self) -> usize {
        let best = usize::try_from(ROOT_FACTOR * self.text_bytes.isqrt()).unwrap_or(usize::MAX);
        best.max(SHORTEST_CHUNK).min(self.most)
    }

    pub fn read_bytes(&self) -> usize {
        self.bytes().min(LONGEST_READ)
    }

    /// Whether the text would need more than one of the longest chunks.
    pub fn is_text_long(&self) -> bool {
        self.text_bytes > self.most as u64
    }
}
