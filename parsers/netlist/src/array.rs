//! An array that may lie in a slab of the pool, and that moves to the heap if it has to grow.
#![allow(unsafe_code)]

use crate::memory;
use crate::pool::{ALIGNMENT, Pool};
use bytes::BytesMut;
use std::mem::{MaybeUninit, needs_drop};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::{fmt, slice};

pub(crate) struct Array<T>(ArrayPlace<T>);

enum ArrayPlace<T> {
    Heap(Vec<T>),
    /// The items lie in the spare capacity of the piece, which nothing else touches.
    Slab {
        items: NonNull<[T]>,
        _piece: BytesMut,
    },
}

// SAFETY: an array owns its items, as a `Vec` does.
unsafe impl<T: Send> Send for Array<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Array<T> {}

impl<T: Clone> Array<T> {
    #[inline(always)]
    pub fn collect(pool: &Pool, items: impl ExactSizeIterator<Item = T>) -> Self {
        const { assert!(!needs_drop::<T>() && align_of::<T>() <= ALIGNMENT) };
        let Some(mut piece) = pool.cut(items.len() * size_of::<T>()) else {
            return memory::collect(items).into();
        };
        piece.clear();
        let spare = piece.spare_capacity_mut();
        let (len, first) = (spare.len() / size_of::<T>(), NonNull::from(spare).cast::<T>());
        // SAFETY: the pool aligns its pieces, and this one has room for `len` items.
        let places: &mut [MaybeUninit<T>] =
            unsafe { slice::from_raw_parts_mut(first.cast().as_ptr(), len) };
        let written = places.iter_mut().zip(items).fold(0, |written, (place, item)| {
            place.write(item);
            written + 1
        });
        Self(ArrayPlace::Slab {
            items: NonNull::slice_from_raw_parts(first, written),
            _piece: piece,
        })
    }

    pub fn push(&mut self, item: T) {
        self.extend([item]);
    }
}

impl<T: Clone> Extend<T> for Array<T> {
    fn extend<Items: IntoIterator<Item = T>>(&mut self, items: Items) {
        match &mut self.0 {
            ArrayPlace::Heap(all) => all.extend(items),
            ArrayPlace::Slab { .. } => {
                *self = Vec::from_iter(self.iter().cloned().chain(items)).into()
            }
        }
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.0 {
            ArrayPlace::Heap(items) => items,
            // SAFETY: `collect` wrote them all, and the piece keeps the slab alive.
            ArrayPlace::Slab { items, .. } => unsafe { items.as_ref() },
        }
    }
}

impl<T> DerefMut for Array<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            ArrayPlace::Heap(items) => items,
            // SAFETY: as in `deref`, and no other piece of the slab overlaps this one.
            ArrayPlace::Slab { items, .. } => unsafe { items.as_mut() },
        }
    }
}

impl<'a, T> IntoIterator for &'a Array<T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self(ArrayPlace::Heap(items))
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Clone> Clone for Array<T> {
    fn clone(&self) -> Self {
        self.to_vec().into()
    }
}

impl<T: fmt::Debug> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_in_a_slab_outlast_the_pool_and_survive_growing() {
        let pool = Pool::default();
        drop(pool.bytes(1 << 20));
        let items = |fill: u8| (0..100_u32).map(move |index| (fill, index));
        let mut arrays = [1, 2].map(|fill| Array::collect(&pool, items(fill)));
        assert!(arrays.iter().all(|array| matches!(array.0, ArrayPlace::Slab { .. })));
        drop(pool);
        arrays[0][99].0 = 7;
        arrays[0].push((8, 0));
        assert_eq!(arrays[0][98..], [(1, 98), (7, 99), (8, 0)]);
        assert_eq!(arrays[1].clone()[..], Vec::from_iter(items(2)));
    }
}
