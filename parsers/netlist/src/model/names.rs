//! Names in a fixed 16 bytes, and the table that gives each distinct one an id.

use std::hash::Hasher;

/// The longest name that is held inline. The last of the 16 bytes is its length.
const INLINE: usize = 15;
/// Stands in the place of the length when the name is held elsewhere.
const LONG: u64 = 0xFF << 56;
const OFFSET_BITS: u32 = 35;

/// For each length, the bytes of a 16-byte load that belong to the name.
static PREFIX_MASKS: [u128; INLINE + 1] = {
    let mut masks = [0; INLINE + 1];
    let mut length = 0;
    while length <= INLINE {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

/// A short name itself or, for a long one, its hash, length and offset in some other bytes.
///
/// Most names are short, so most look-ups hash and compare two words and follow no pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(16))]
pub(crate) struct Name([u8; 16]);

impl Name {
    /// The name at `text[start..start + length]`, where `text` has 16 bytes after `start` and
    /// `length` is within the limit on tokens.
    #[inline(always)]
    pub fn new(text: &[u8], start: usize, length: usize) -> Self {
        if length > INLINE {
            let mut hasher =
                foldhash::fast::FoldHasher::with_seed(0, foldhash::SharedSeed::global_fixed());
            hasher.write(&text[start..start + length]);
            return Self::long(hasher.finish(), start, length);
        }
        let loaded = u128::from_le_bytes(text[start..start + 16].try_into().expect("16 bytes"));
        Self((loaded & PREFIX_MASKS[length] | (length as u128) << 120).to_le_bytes())
    }

    #[inline(always)]
    fn long(hash: u64, offset: usize, length: usize) -> Self {
        let place = LONG | (length as u64) << OFFSET_BITS | offset as u64;
        Self((u128::from(place) << 64 | u128::from(hash)).to_le_bytes())
    }

    #[inline(always)]
    fn words(&self) -> (u64, u64) {
        let both = u128::from_le_bytes(self.0);
        (both as u64, (both >> 64) as u64)
    }

    #[inline(always)]
    fn is_long(&self) -> bool {
        self.words().1 >= LONG
    }

    /// The name's bytes, given the bytes that long names point into.
    #[inline(always)]
    pub fn bytes<'a>(&'a self, long_names: &'a [u8]) -> &'a [u8] {
        let (_, high) = self.words();
        if self.is_long() {
            let offset = (high & ((1 << OFFSET_BITS) - 1)) as usize;
            &long_names[offset..][..((high & !LONG) >> OFFSET_BITS) as usize]
        } else {
            &self.0[..usize::from(self.0[INLINE])]
        }
    }

    /// The seeds are fixed so that a file costs the same in every run. Each holds a byte that no
    /// name has in its place, so neither factor can be zero.
    #[inline(always)]
    fn hash(&self) -> u64 {
        let (low, high) = self.words();
        let high = if self.is_long() { 0 } else { high };
        let product =
            u128::from(low ^ 0x9E37_79B9_7F4A_7C20) * u128::from(high ^ 0xD6E8_FEB8_6659_FD93);
        (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xA076_1D64_78BD_642F)
    }
}

/// Names by id.
#[derive(Debug, Default)]
pub(crate) struct Names {
    names: Vec<Name>,
    long_names: Vec<u8>,
}

impl Names {
    #[inline]
    pub fn get(&self, id: u32) -> &[u8] {
        self.names[id as usize].bytes(&self.long_names)
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    #[inline(always)]
    fn holds(&self, id: u32, name: &Name, text: &[u8]) -> bool {
        let stored = &self.names[id as usize];
        if name.is_long() {
            stored.words().0 == name.words().0 && stored.bytes(&self.long_names) == name.bytes(text)
        } else {
            stored == name
        }
    }
}

/// What [`NameTable::find_all`] gives for a name that is not in the table.
pub(crate) const ABSENT: u32 = u32::MAX;
/// Names whose slots are fetched together, so that their cache misses overlap.
const BATCH: usize = 256;

/// Gives names ids, in the order in which they are first added.
///
/// Open addressing with four bytes a slot. The table is at most half full, so an id needs fewer
/// bits than a slot's index, and the spare bits hold more of the hash. Zero is an empty slot.
#[derive(Debug)]
pub(crate) struct NameTable {
    names: Names,
    slots: Vec<u32>,
}

impl Default for NameTable {
    fn default() -> Self {
        Self { names: Names::default(), slots: vec![0; 16] }
    }
}

impl NameTable {
    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn get(&self, id: u32) -> &[u8] {
        self.names.get(id)
    }

    /// Moves the names out, and leaves the table empty.
    pub fn take_names(&mut self) -> Names {
        let mut names = std::mem::take(self).names;
        names.names.shrink_to_fit();
        names.long_names.shrink_to_fit();
        names
    }

    /// Makes room for `additional` more names.
    #[inline]
    pub fn reserve(&mut self, additional: usize) {
        let wanted = 2 * (self.len() + additional);
        if wanted > self.slots.len() {
            self.grow(wanted.next_power_of_two());
            self.names.names.reserve(additional);
        }
    }

    /// The id of `name`, which is added if it is new. Long names point into `text`.
    #[inline(always)]
    pub fn intern(&mut self, name: Name, text: &[u8]) -> u32 {
        let hash = name.hash();
        self.probe(&name, hash, text).unwrap_or_else(|_| self.add_growing(name, text))
    }

    /// Interns each of `names`, and writes its id to `ids`.
    #[inline(never)]
    pub fn intern_all(&mut self, names: &[Name], text: &[u8], ids: &mut [u32]) {
        let mut hashes = [0; BATCH];
        for (batch, ids) in names.chunks(BATCH).zip(ids.chunks_mut(BATCH)) {
            self.reserve(batch.len());
            self.touch_slots(batch, &mut hashes);
            for ((name, &hash), id) in batch.iter().zip(&hashes).zip(ids) {
                let found = self.probe(name, hash, text);
                *id = found.unwrap_or_else(|slot| self.add(*name, hash, slot, text));
            }
        }
    }

    /// Writes the id of each of `names`, or [`ABSENT`], to `ids`.
    #[inline(never)]
    pub fn find_all(&self, names: &[Name], text: &[u8], ids: &mut [u32]) {
        let mask = self.mask();
        let mut hashes = [0; BATCH];
        for (batch, ids) in names.chunks(BATCH).zip(ids.chunks_mut(BATCH)) {
            self.touch_slots(batch, &mut hashes);
            let mut touched = 0;
            for &hash in &hashes[..batch.len()] {
                let id = (self.slots[self.home(hash)] & mask).wrapping_sub(1);
                touched ^= self.names.names.get(id as usize).map_or(0, |name| name.0[0]);
            }
            std::hint::black_box(touched);
            for ((name, &hash), id) in batch.iter().zip(&hashes).zip(ids) {
                *id = self.probe(name, hash, text).unwrap_or(ABSENT);
            }
        }
    }

    /// Hashes a batch and loads its slots. No branch depends on these loads, so they all overlap.
    #[inline(always)]
    fn touch_slots(&self, batch: &[Name], hashes: &mut [u64; BATCH]) {
        let mut touched = 0;
        for (name, hash) in batch.iter().zip(hashes) {
            *hash = name.hash();
            touched ^= self.slots[self.home(*hash)];
        }
        std::hint::black_box(touched);
    }

    #[inline(always)]
    fn mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (hash >> 32) as usize & (self.slots.len() - 1)
    }

    /// The id of `name`, or else the empty slot where it belongs.
    #[inline(always)]
    fn probe(&self, name: &Name, hash: u64, text: &[u8]) -> Result<u32, usize> {
        let mask = self.mask();
        let mut index = self.home(hash);
        loop {
            let slot = self.slots[index];
            if slot == 0 {
                return Err(index);
            }
            let id = (slot & mask) - 1;
            if (slot ^ hash as u32) <= mask && self.names.holds(id, name, text) {
                return Ok(id);
            }
            index = (index + 1) & mask as usize;
        }
    }

    #[inline(always)]
    fn add(&mut self, mut name: Name, hash: u64, slot: usize, text: &[u8]) -> u32 {
        if name.is_long() {
            let offset = self.names.long_names.len();
            self.names.long_names.extend_from_slice(name.bytes(text));
            name = Name::long(name.words().0, offset, self.names.long_names.len() - offset);
        }
        let id = self.len() as u32;
        self.names.names.push(name);
        self.slots[slot] = hash as u32 & !self.mask() | (id + 1);
        id
    }

    #[inline(never)]
    fn add_growing(&mut self, name: Name, text: &[u8]) -> u32 {
        self.reserve(1);
        let hash = name.hash();
        self.probe(&name, hash, text).unwrap_or_else(|slot| self.add(name, hash, slot, text))
    }

    #[inline(never)]
    fn grow(&mut self, slots: usize) {
        // The names alone say where they go, so the old slots are freed first.
        self.slots = Vec::new();
        self.slots.resize(slots, 0);
        let mask = self.mask();
        let mut hashes = [0; BATCH];
        let mut id = 0;
        for batch in self.names.names.chunks(BATCH) {
            self.touch_slots(batch, &mut hashes);
            for &hash in &hashes[..batch.len()] {
                let mut index = self.home(hash);
                while self.slots[index] != 0 {
                    index = (index + 1) & mask as usize;
                }
                id += 1;
                self.slots[index] = hash as u32 & !mask | id;
            }
        }
    }
}
