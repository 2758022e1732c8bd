//! Memory for the large arrays of one netlist, cut from slabs of huge pages.
//!
//! Mapping small pages would take a tenth of a read's time. A slab is freed with its last array.

use crate::memory::{self, HUGE_PAGE};
use bytes::{Buf, BytesMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A netlist has no slab until its arrays come to this, so a small one stays small.
const BYTES_BEFORE_SLABS: usize = 1 << 20;
/// What the reader's own work soon takes again of memory that it has freed.
const WORKING_BYTES: usize = 256 << 10;
/// Pages that are never written take no memory, but they count against `ulimit -v`.
const LARGEST_SLAB: usize = 32 << 20;
/// A page is mapped when this little is left of the one before.
const MAPPED_AHEAD: usize = 256 << 10;
/// Shorter arrays are not worth the lock.
const SHORTEST_ARRAY: usize = 256;
/// Keeps vectors from straddling more cache lines than they must.
pub(crate) const ALIGNMENT: usize = 32;

#[derive(Default)]
pub(crate) struct Pool(Mutex<PoolState>);

#[derive(Default)]
struct PoolState {
    rest_of_slab: BytesMut,
    /// How much of that is mapped.
    mapped: usize,
    given: usize,
    /// What the heap holds free and mapped, as far as is known.
    spare_in_heap: usize,
    /// The text that is still to be read, as a multiple of what has been.
    text_to_come: Option<f64>,
}

impl Pool {
    /// Zeros that are about to be overwritten.
    #[inline(never)]
    pub fn bytes(&self, len: usize) -> BytesMut {
        self.cut(len).unwrap_or_else(|| {
            let mut array = BytesMut::with_capacity(len);
            memory::map_now(array.spare_capacity_mut());
            array.resize(len, 0);
            array
        })
    }

    /// The `items`, end to end.
    #[inline(always)]
    pub fn collect<const N: usize>(
        &self,
        items: impl ExactSizeIterator<Item = [u8; N]>,
    ) -> BytesMut {
        let mut array = self.bytes(N * items.len());
        array.as_chunks_mut().0.iter_mut().zip(items).for_each(|(place, item)| *place = item);
        array
    }

    /// Says that the heap is getting back this much, which the next arrays should then use up.
    pub fn heap_regains(&self, bytes: usize) {
        self.lock().spare_in_heap += bytes.saturating_sub(WORKING_BYTES);
    }

    /// Says how far reading has come, so that no huge page is begun that would stay half empty.
    pub fn note_progress(&self, bytes_read: u64, bytes_left: Option<u64>) {
        self.lock().text_to_come = bytes_left.map(|left| left as f64 / bytes_read as f64);
    }

    fn lock(&self) -> MutexGuard<'_, PoolState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A piece of a slab, unless the heap serves better.
    pub fn cut(&self, len: usize) -> Option<BytesMut> {
        if !(SHORTEST_ARRAY..=HUGE_PAGE / 2).contains(&len) {
            return None;
        }
        let (mut array, next_page) = self.lock().cut(len.next_multiple_of(ALIGNMENT))?;
        // With no lock, so that other threads go on in the page before.
        memory::map_now(next_page);
        array.truncate(len);
        Some(array)
    }
}

impl PoolState {
    /// Also gives a page that is to be mapped, or nothing.
    fn cut(&mut self, len: usize) -> Option<(BytesMut, *const [u8])> {
        self.given += len;
        if self.given < BYTES_BEFORE_SLABS {
            return None;
        } else if let Some(rest) = self.spare_in_heap.checked_sub(len) {
            self.spare_in_heap = rest;
            return None;
        }
        let fills_page = |share| share * self.given as f64 >= (self.mapped + HUGE_PAGE) as f64;
        let mut next_page: *const [u8] = &[];
        if self.mapped < len + MAPPED_AHEAD && self.text_to_come.is_none_or(fills_page) {
            if self.rest_of_slab.len() < len {
                (self.rest_of_slab, self.mapped) = (slab((4 * self.given).min(LARGEST_SLAB)), 0);
            }
            if let Some(page) = self.rest_of_slab.get(self.mapped..self.mapped + HUGE_PAGE) {
                (next_page, self.mapped) = (page, self.mapped + HUGE_PAGE);
            }
        }
        self.mapped = self.mapped.checked_sub(len)?;
        Some((self.rest_of_slab.split_to(len), next_page))
    }
}

fn slab(len: usize) -> BytesMut {
    let len = len.next_multiple_of(HUGE_PAGE);
    let mut slab = BytesMut::zeroed(len + HUGE_PAGE);
    slab.advance(slab.as_ptr().addr().wrapping_neg() % HUGE_PAGE);
    slab.truncate(len);
    memory::ask_for_huge_pages(&slab);
    slab
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrays_keep_their_bytes_across_slabs_and_when_they_grow() {
        let pool = Pool::default();
        let lengths = [0, 1, 255, 256, 257, 70_001, HUGE_PAGE / 2, HUGE_PAGE / 2 + 1].repeat(6);
        let array = |(fill, &len): (u8, _)| pool.collect(std::iter::repeat_n([fill], len));
        let mut arrays: Vec<_> = (1..).zip(&lengths).map(array).collect();
        drop(pool);
        (1..).zip(&mut arrays).for_each(|(fill, array)| array.extend_from_slice(&[fill; 40]));
        for (fill, (array, len)) in (1..).zip(arrays.iter().zip(lengths)) {
            assert!(array[..] == vec![fill; len + 40]);
        }
    }
}
