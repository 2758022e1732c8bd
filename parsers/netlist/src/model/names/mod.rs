//! Names in eight bytes, and the blocks that hold them.

mod batch;
mod keys;
mod lookups;
mod slots;
mod table;

pub(crate) use lookups::ABSENT;
pub(crate) use slots::Slots;
pub(crate) use table::NameTable;

use crate::cloned::cloned;
use std::hint::select_unpredictable;

/// The longest name that is held inline, after spaces that pad it.
const INLINE: usize = 8;
const SPACES: u64 = u64::from_le_bytes([b' '; INLINE]);
/// Last bytes, which no name has: of a long name in some text, of one in a block, and of an alias.
const LONG: u8 = b'\t';
const STORED: u8 = b'\r';
const ALIAS: u8 = b'\n';
const LENGTH_BITS: u32 = 24;

/// By a name's length, the bits that pad it and their value. A table is quicker than the sums, and
/// one this long needs no check for the lengths that a word of a bitmap can give.
const PADDINGS: &[(u64, u64); 80] = &{
    let mut paddings = [(0, 0); 80];
    // Not a byte of an empty name is kept, since all bits are set.
    paddings[0].1 = u64::MAX;
    let mut length = 1;
    while length < INLINE {
        paddings[length] = (8 * (INLINE - length) as u64, SPACES >> (8 * length));
        length += 1;
    }
    paddings
};

/// Ids in a block.
pub(crate) const BLOCK: usize = 256;

/// A short name itself, or the length and the offset of a long one in some other bytes.
///
/// So a look-up of a short name hashes and compares one word, and follows no pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(8))]
pub struct Name([u8; INLINE]);

impl Name {
    /// The name at `text[start..start + length]`, where `text` has eight bytes from `start` on and
    /// `length` is from 1 to the limit on tokens.
    #[inline(always)]
    pub fn new(text: &[u8], start: usize, length: usize) -> Self {
        let bytes = *text[start..].first_chunk().expect("the text is padded");
        let (head, long) = (Self::head(bytes, length), Self::long(LONG, start, length).word());
        Self(select_unpredictable(length > INLINE, long, head).to_le_bytes())
    }

    /// A name's first eight bytes, after any spaces that pad it, given the eight bytes at its start.
    #[inline(always)]
    pub const fn head(bytes: [u8; INLINE], length: usize) -> u64 {
        let (shift, padding) = PADDINGS[if length < PADDINGS.len() { length } else { INLINE }];
        u64::from_le_bytes(bytes).wrapping_shl(shift as u32) | padding
    }

    /// A factor and an addend for [`Self::with_terms`], which a hot loop can keep in a table.
    pub const fn terms(length: usize) -> (u64, u64) {
        match length {
            1..=INLINE => (1 << PADDINGS[length].0, PADDINGS[length].1),
            _ => (1 << LENGTH_BITS, ((LONG as u64) << 56) + length as u64),
        }
    }

    /// [`Self::new`], given the eight bytes at `start` and the [`Self::terms`] of `length`.
    #[inline(always)]
    pub fn with_terms(bytes: u64, start: usize, length: usize, terms: (u64, u64)) -> Self {
        let base = select_unpredictable(length > INLINE, start as u64, bytes);
        Self(base.wrapping_mul(terms.0).wrapping_add(terms.1).to_le_bytes())
    }

    /// The name that is all of `text`.
    #[inline]
    pub(crate) fn of(text: &[u8]) -> Self {
        let head = text.iter().take(INLINE).rfold(0, |head, &byte| head << 8 | u64::from(byte));
        Self::new(&head.to_le_bytes(), 0, text.len())
    }

    #[inline(always)]
    fn long(mark: u8, offset: usize, length: usize) -> Self {
        let word = (u64::from(mark) << 56) + ((offset as u64) << LENGTH_BITS) + length as u64;
        Self(word.to_le_bytes())
    }

    #[inline(always)]
    fn word(self) -> u64 {
        u64::from_le_bytes(self.0)
    }

    #[inline(always)]
    fn mark(self) -> u8 {
        (self.word() >> 56) as u8
    }

    #[inline(always)]
    fn is_long(self) -> bool {
        self.mark() | (LONG ^ STORED) == STORED
    }

    #[inline(always)]
    fn offset(self) -> usize {
        (self.word() >> LENGTH_BITS) as u32 as usize
    }

    #[inline(always)]
    fn length(self) -> usize {
        self.word() as usize % (1 << LENGTH_BITS)
    }

    /// Whether this is a long name in a block, and as long as the `other`, which is in some text.
    #[inline(always)]
    fn has_length_of(self, other: Self) -> bool {
        let outside_offset = !(u64::from(u32::MAX) << LENGTH_BITS);
        (self.word() ^ other.word()) & outside_offset == u64::from(LONG ^ STORED) << 56
    }

    /// The length of a long name, and 0 for a short one.
    #[inline(always)]
    fn long_length(self) -> usize {
        select_unpredictable(self.is_long(), self.length(), 0)
    }

    #[inline(always)]
    fn long_bytes(self, text: &[u8]) -> &[u8] {
        &text[self.offset()..][..self.length()]
    }

    /// The name's bytes, given the bytes that long names point into.
    #[inline(always)]
    pub(crate) fn bytes<'a>(&'a self, text: &'a [u8]) -> &'a [u8] {
        if self.is_long() {
            self.long_bytes(text)
        } else {
            &self.0[(self.word() ^ SPACES).trailing_zeros() as usize / 8..]
        }
    }
}

/// Up to [`BLOCK`] names with consecutive ids. Threads fill blocks on their own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    names: Vec<Name>,
    text: Vec<u8>,
}

impl Block {
    /// The blocks that hold `names`, whose long ones point into `text`.
    pub fn all_of<'a>(names: &'a [Name], text: &'a [u8]) -> impl Iterator<Item = Self> + 'a {
        names.chunks(BLOCK).map(|names| Self::of(names, text))
    }

    fn of(names: &[Name], text: &[u8]) -> Self {
        /// A copy of fixed size needs no call.
        const COPY: usize = 64;
        cloned(
            #[inline(always)]
            move || {
                let length: usize = names.iter().map(|name| name.long_length()).sum();
                let mut block = Self { names: names.to_vec(), text: Vec::with_capacity(length) };
                for name in block.names.iter_mut().filter(|name| length > 0 && name.is_long()) {
                    let offset = block.text.len();
                    match keys::window::<COPY>(text, name.offset()) {
                        Some(bytes) if name.length() <= COPY && offset + COPY <= length => {
                            block.text.extend_from_slice(bytes);
                            block.text.truncate(offset + name.length());
                            *name = Name::long(STORED, offset, name.length());
                        }
                        _ => *name = copied(*name, text, &mut block.text),
                    }
                }
                block
            },
        )
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    #[inline(always)]
    fn holds(&self, id: u32, name: Name, text: &[u8]) -> bool {
        let stored = self.names[id as usize % BLOCK];
        if name.is_long() {
            stored.is_long() && stored.long_bytes(&self.text) == name.long_bytes(text)
        } else {
            stored == name
        }
    }
}

/// `name`, whose bytes are moved from `text` to the end of `store` if it is long.
#[inline(always)]
fn copied(name: Name, text: &[u8], store: &mut Vec<u8>) -> Name {
    if !name.is_long() {
        return name;
    }
    let (offset, bytes) = (store.len(), name.long_bytes(text));
    store.extend_from_slice(bytes);
    Name::long(STORED, offset, bytes.len())
}

/// Names by id. A block that is not full leaves a gap in the ids.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub blocks: Vec<Block>,
}

impl Names {
    /// `id` must not be that of an alias.
    #[inline]
    pub fn get(&self, id: u32) -> &[u8] {
        let block = &self.blocks[id as usize / BLOCK];
        block.names[id as usize % BLOCK].bytes(&block.text)
    }

    /// A number above every id.
    pub fn bound(&self) -> usize {
        self.blocks.last().map_or(0, |last| (self.blocks.len() - 1) * BLOCK + last.len())
    }

    pub fn count(&self) -> usize {
        self.blocks.iter().map(Block::len).sum()
    }

    pub fn contains(&self, id: usize) -> bool {
        self.blocks.get(id / BLOCK).is_some_and(|block| id % BLOCK < block.len())
    }

    /// Whether `id` is that of this short name.
    #[inline(always)]
    pub fn holds(&self, id: u32, short: Name) -> bool {
        let block = self.blocks.get(id as usize / BLOCK);
        block.and_then(|block| block.names.get(id as usize % BLOCK)) == Some(&short)
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> {
        let firsts = (0..).step_by(BLOCK);
        firsts.zip(&self.blocks).flat_map(|(first, block)| first..first + block.len() as u32)
    }

    /// The name of each number below [`Self::bound`]. That of a gap or an alias is empty.
    pub fn by_id(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.bound()).map(|id| {
            let block = &self.blocks[id / BLOCK];
            match block.names.get(id % BLOCK) {
                Some(name) if name.mark() != ALIAS => name.bytes(&block.text),
                _ => &[],
            }
        })
    }

    /// Adds a name, new or not, that points into `text` if it is long.
    #[inline]
    pub fn push(&mut self, name: Name, text: &[u8]) -> u32 {
        if self.blocks.last().is_none_or(|last| last.len() == BLOCK) {
            self.blocks.reserve_exact(self.blocks.is_empty().into());
            self.blocks.push(Block::default());
        }
        let block = self.blocks.last_mut().expect("there is a block with room");
        block.names.push(copied(name, text, &mut block.text));
        self.bound() as u32 - 1
    }

    pub fn set(&mut self, id: u32, name: Name, text: &[u8]) {
        let block = &mut self.blocks[id as usize / BLOCK];
        block.names[id as usize % BLOCK] = copied(name, text, &mut block.text);
    }

    /// Each declaration of a name gets an id. All but the first then become aliases of the first.
    pub fn make_alias(&mut self, id: u32, original: u32) {
        self.set(id, Name((u64::from(ALIAS) << 56 | u64::from(original)).to_le_bytes()), &[]);
    }

    /// What `id` is an alias of, or else `id`.
    #[inline]
    pub fn original(&self, id: u32) -> u32 {
        let name = self.blocks[id as usize / BLOCK].names[id as usize % BLOCK];
        if name.mark() == ALIAS { name.word() as u32 } else { id }
    }

    pub fn shrink_to_fit(&mut self) {
        self.blocks.shrink_to_fit();
        for block in &mut self.blocks {
            block.names.shrink_to_fit();
            block.text.shrink_to_fit();
        }
    }
}
