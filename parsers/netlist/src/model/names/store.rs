//! Names by id.

use super::keys::{PIECE, ROW};
use super::{ALIAS, BLOCK, FEWEST, Name, STORED};
use crate::cpu::Cpu;
use crate::memory;
use crate::pool::Pool;
use bytes::BytesMut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// What the hash table asks of the names that it finds.
pub(crate) trait Store: Copy {
    fn name(self, id: u32) -> Name;

    fn prefetch(self, id: u32);

    /// What the name of `id` points into, if it is long.
    fn text<'a>(self, id: u32) -> &'a [u8]
    where
        Self: 'a;

    #[inline(always)]
    fn holds(self, id: u32, name: Name, text: &[u8]) -> bool {
        let stored = self.name(id);
        if name.is_long() {
            stored.is_long() && stored.long_bytes(self.text(id)) == name.long_bytes(text)
        } else {
            stored == name
        }
    }
}

/// Threads make these on their own. They are joined at whole blocks, which leaves gaps in the ids.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub(super) names: Vec<Name>,
    /// For each block, up to the last that has a long name.
    pub(super) texts: Vec<BytesMut>,
}

impl Store for (&[Name], &[BytesMut]) {
    #[inline(always)]
    fn name(self, id: u32) -> Name {
        self.0[id as usize]
    }

    #[inline(always)]
    fn prefetch(self, id: u32) {
        memory::prefetch(self.0, id as usize);
    }

    #[inline(always)]
    fn text<'a>(self, id: u32) -> &'a [u8]
    where
        Self: 'a,
    {
        self.1.get(id as usize / BLOCK).map_or(&[], |text| text)
    }
}

impl Names {
    /// Long names point into `text`.
    #[inline(never)]
    pub fn of(names: &[Name], text: &[u8], pool: &Pool, cpu: Cpu) -> Self {
        let mut all = Self { names: memory::collect(names.iter().copied()), texts: Vec::new() };
        cpu.run(
            #[inline(always)]
            || {
                let blocks = names.len().div_ceil(BLOCK);
                for (number, names) in all.names.chunks_mut(BLOCK).enumerate() {
                    let length = names.iter().map(|name| name.long_length()).sum();
                    if length > 0 {
                        all.texts.reserve_exact(blocks - all.texts.len());
                        all.texts.resize_with(number, BytesMut::new);
                        all.texts.push(if are_mostly_short(names.len(), length) {
                            moved_long_names::<PIECE>(names, length, text, pool)
                        } else {
                            moved_long_names::<ROW>(names, length, text, pool)
                        });
                    }
                }
            },
        );
        all
    }

    #[inline(always)]
    pub(super) fn store(&self) -> impl Store {
        (&self.names[..], &self.texts[..])
    }

    /// `id` must not be that of an alias.
    #[inline]
    pub fn get(&self, id: u32) -> &[u8] {
        let name = &self.names[id as usize];
        name.bytes(if name.is_long() { &self.texts[id as usize / BLOCK] } else { &[] })
    }

    /// A number above every id.
    pub fn bound(&self) -> usize {
        self.names.len()
    }

    pub fn count(&self) -> usize {
        self.names.chunks(BLOCK).map(|block| block.partition_point(|&name| name != Name::GAP)).sum()
    }

    pub fn contains(&self, id: usize) -> bool {
        self.names.get(id).is_some_and(|&name| name != Name::GAP)
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.names).filter(|(_, name)| **name != Name::GAP).map(|(id, _)| id)
    }

    /// The name of each number below [`Self::bound`]. That of a gap or an alias is empty.
    pub fn by_id(&self) -> impl Iterator<Item = &[u8]> {
        let name = |(id, name): (usize, &Name)| {
            if name.mark() == ALIAS { &[] } else { self.get(id as u32) }
        };
        self.names.iter().enumerate().map(name)
    }

    /// Adds a name, new or not, that points into `text` if it is long.
    #[inline]
    pub fn push(&mut self, name: Name, text: &[u8]) -> u32 {
        let id = self.names.len();
        if id == self.names.capacity() {
            // Doubling would be dear for a module of millions of nets.
            self.names.reserve_exact(id.clamp(4, BLOCK) + id / 8);
        }
        self.names.push(name);
        self.set(id as u32, name, text);
        id as u32
    }

    #[inline]
    pub fn set(&mut self, id: u32, mut name: Name, text: &[u8]) {
        if name.is_long() {
            let block = id as usize / BLOCK;
            self.texts.reserve_exact(self.texts.is_empty().into());
            self.texts.resize_with(self.texts.len().max(block + 1), BytesMut::new);
            let (offset, bytes) = (self.texts[block].len(), name.long_bytes(text));
            if self.texts[block].capacity() < offset + bytes.len() {
                // Left to itself, a piece of a slab would grow to 64 KiB at once.
                let mut larger = BytesMut::with_capacity(offset + offset / 2 + bytes.len());
                larger.extend_from_slice(&self.texts[block]);
                self.texts[block] = larger;
            }
            self.texts[block].extend_from_slice(bytes);
            name = Name::long(STORED, offset, bytes.len());
        }
        self.names[id as usize] = name;
    }

    /// Each declaration of a name gets an id. All but the first then become aliases of the first.
    pub fn make_alias(&mut self, id: u32, original: u32) {
        self.names[id as usize] =
            Name((u64::from(ALIAS) << 56 | u64::from(original)).to_le_bytes());
    }

    /// What `id` is an alias of, or else `id`.
    #[inline]
    pub fn original(&self, id: u32) -> u32 {
        let name = self.names[id as usize];
        if name.mark() == ALIAS { name.word() as u32 } else { id }
    }

    pub fn shrink_to_fit(&mut self) {
        self.names.shrink_to_fit();
        self.texts.shrink_to_fit();
        for text in self.texts.iter_mut().filter(|text| text.capacity() > text.len() + SLACK) {
            *text = text[..].into();
        }
    }
}

/// Spare bytes that are not worth a copy.
const SLACK: usize = 32;

/// Where there are many, spare bytes follow, so that a vector can load the last one too.
#[inline(always)]
fn moved_long_names<const FIXED: usize>(
    names: &mut [Name],
    length: usize,
    text: &[u8],
    pool: &Pool,
) -> BytesMut {
    let mut all = pool.bytes(length + if names.len() < FEWEST { 0 } else { FIXED });
    let (store, mut end) = (&mut all[..], 0);
    for name in names.iter_mut().filter(|name| name.is_long()) {
        copy_name::<FIXED>(store, end, text, name.offset(), name.length());
        (*name, end) =
            (Name::long(STORED, end as usize, name.length()), end + name.length() as u32);
    }
    all
}

/// Whether a short fixed size suits [`copy_name`] for `count` names of `length` bytes in all.
#[inline(always)]
pub(crate) fn are_mostly_short(count: usize, length: usize) -> bool {
    length <= 24 * count
}

/// Copies `length` bytes, and maybe some after them: a copy of fixed size needs no call and no loop.
#[inline(always)]
pub(crate) fn copy_name<const FIXED: usize>(
    store: &mut [u8],
    to: u32,
    text: &[u8],
    from: usize,
    length: usize,
) {
    /// Apart, or the compiler would merge the two copies into one call.
    #[inline(never)]
    fn exactly(target: &mut [u8], bytes: &[u8]) {
        target.copy_from_slice(bytes);
    }
    let to = to as usize;
    match (store.get_mut(to..to + FIXED), text.get(from..from + FIXED)) {
        (Some(target), Some(bytes)) if length <= FIXED => target.copy_from_slice(bytes),
        _ => exactly(&mut store[to..to + length], &text[from..from + length]),
    }
}

/// [`Names`] that threads fill and read side by side.
#[derive(Default)]
pub(crate) struct SharedNames {
    names: Box<[AtomicU64]>,
    texts: Box<[OnceLock<BytesMut>]>,
}

impl Store for (&[AtomicU64], &[OnceLock<BytesMut>]) {
    #[inline(always)]
    fn name(self, id: u32) -> Name {
        // The slot that gave the id was filled after the name, and read with `Acquire`.
        Name(self.0[id as usize].load(Relaxed).to_le_bytes())
    }

    #[inline(always)]
    fn prefetch(self, id: u32) {
        memory::prefetch(self.0, id as usize);
    }

    #[inline(always)]
    fn text<'a>(self, id: u32) -> &'a [u8]
    where
        Self: 'a,
    {
        self.1.get(id as usize / BLOCK).and_then(OnceLock::get).map_or(&[], |text| text)
    }
}

impl SharedNames {
    /// For `blocks` blocks, of which `used` are sure to come.
    pub fn new(blocks: usize, used: usize) -> Self {
        let names = memory::zeroed_table(blocks * BLOCK, used * BLOCK);
        Self { names, texts: (0..blocks).map(|_| OnceLock::new()).collect() }
    }

    #[inline(always)]
    pub fn store(&self) -> impl Store {
        (&self.names[..], &self.texts[..])
    }

    /// Gives `names` the ids from `first` on, which starts a block.
    pub fn put(&self, first: usize, Names { names, texts }: Names) {
        let places = &self.names[first..][..names.len().next_multiple_of(BLOCK)];
        memory::map_now(places);
        let (places, gap) = places.split_at(names.len());
        places.iter().zip(names).for_each(|(place, name)| place.store(name.word(), Relaxed));
        gap.iter().for_each(|place| place.store(Name::GAP.word(), Relaxed));
        for (place, text) in self.texts[first / BLOCK..].iter().zip(texts) {
            place.get_or_init(|| text);
        }
    }

    /// A copy of the names with these ids, of which the first starts a block.
    pub fn copy(&self, ids: std::ops::Range<usize>) -> Names {
        let texts = &self.texts[ids.start / BLOCK..ids.end.div_ceil(BLOCK)];
        Names {
            names: ids.map(|id| self.store().name(id as u32)).collect(),
            texts: texts.iter().map(|text| text.get().cloned().unwrap_or_default()).collect(),
        }
    }

    /// [`Self::copy`], which moves the texts. A slab would never use their memory again.
    pub fn take(&mut self, ids: std::ops::Range<usize>) -> Names {
        let texts = &mut self.texts[ids.start / BLOCK..ids.end.div_ceil(BLOCK)];
        let texts = texts.iter_mut().map(|text| text.take().unwrap_or_default()).collect();
        Names { texts, ..self.copy(ids) }
    }

    /// The names below `bound`.
    pub fn into_names(self, bound: usize) -> Names {
        let mut names = self.names.into_vec();
        names.truncate(bound);
        let texts = self.texts.into_iter().take(bound.div_ceil(BLOCK));
        let mut all = Names {
            // This keeps the memory, and so costs nothing.
            names: names.into_iter().map(|word| Name(word.into_inner().to_le_bytes())).collect(),
            texts: texts.map(|text| text.into_inner().unwrap_or_default()).collect(),
        };
        all.shrink_to_fit();
        all
    }
}
