//! An array of numbers, each in as few bytes as the spread of them all needs.

use crate::pool::Pool;
use bytes::BytesMut;

/// Number `i` is `base + step * i` plus the `width` bytes at `width * i`, in wrapping arithmetic.
/// So a column that is constant, or that only counts, takes no memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    bytes: BytesMut,
    len: u32,
    base: u32,
    step: u8,
    width: u8,
}

impl Column {
    #[inline(always)]
    pub fn of(pool: &Pool, values: impl ExactSizeIterator<Item = u32> + Clone) -> Self {
        let signed = values.clone().map(u32::cast_signed);
        let (low, high) =
            signed.fold((i32::MAX, i32::MIN), |(low, high), n| (low.min(n), high.max(n)));
        Self::between(pool, low.cast_unsigned(), high.cast_unsigned(), values)
    }

    /// For numbers that mostly rise by one.
    #[inline(always)]
    pub fn counting(pool: &Pool, values: impl ExactSizeIterator<Item = u32> + Clone) -> Self {
        let lags = values.enumerate().map(|(index, value)| value.wrapping_sub(index as u32));
        Self { step: 1, ..Self::of(pool, lags) }
    }

    /// For numbers whose bounds are known.
    #[inline(always)]
    pub fn between(
        pool: &Pool,
        low: u32,
        high: u32,
        values: impl ExactSizeIterator<Item = u32>,
    ) -> Self {
        let len = values.len() as u32;
        let excess = values.map(|value| value.wrapping_sub(low));
        let (width, bytes) = match high.wrapping_sub(low) {
            0 => (0, BytesMut::new()),
            1..=0xFF => (1, pool.collect(excess.map(|n| [n as u8]))),
            0x100..=0xFFFF => (2, pool.collect(excess.map(|n| (n as u16).to_le_bytes()))),
            _ => (4, pool.collect(excess.map(u32::to_le_bytes))),
        };
        Self { bytes, len, base: low, step: 0, width }
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> u32 {
        debug_assert!(index < self.len);
        let at = index as usize;
        let excess = match self.width {
            0 => 0,
            1 => self.bytes[at].into(),
            2 => u16::from_le_bytes(self.bytes.as_chunks().0[at]).into(),
            _ => u32::from_le_bytes(self.bytes.as_chunks().0[at]),
        };
        self.base.wrapping_add(u32::from(self.step) * index).wrapping_add(excess)
    }

    pub fn is_all_zeros(&self) -> bool {
        (self.base, self.step, self.width) == (0, 0, 0)
    }

    /// How many numbers of a sorted column are at most `limit`.
    pub fn count_up_to(&self, limit: u32) -> u32 {
        let (mut low, mut high) = (0, self.len);
        while low < high {
            let middle = low.midpoint(high);
            if self.get(middle) <= limit { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// Changes a number that was pushed.
    pub fn set(&mut self, index: u32, value: u32) {
        self.bytes.as_chunks_mut().0[index as usize] = value.to_le_bytes();
    }

    /// A column that grows has four bytes for each number.
    pub fn push(&mut self, value: u32) {
        if (self.width, self.base, self.step) != (4, 0, 0) {
            let bytes = (0..self.len).flat_map(|index| self.get(index).to_le_bytes()).collect();
            *self = Self { bytes, len: self.len, base: 0, step: 0, width: 4 };
        }
        self.bytes.extend_from_slice(&value.to_le_bytes());
        self.len += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_back_from_the_fewest_bytes() {
        let cases: [(&[u32], usize, usize); 6] = [
            (&[], 0, 0),
            (&[7, 7, 7], 0, 3),
            (&[900, 901, 902], 3, 0),
            (&[1000, 1255, 1003], 3, 3),
            (&[256, 0, 9], 6, 6),
            (&[u32::MAX, 0, 1 << 31], 12, 12),
        ];
        for (values, plain_bytes, counting_bytes) in cases {
            let (numbers, pool) = (values.iter().copied(), Pool::default());
            let columns = [Column::of(&pool, numbers.clone()), Column::counting(&pool, numbers)];
            for (mut column, bytes) in columns.into_iter().zip([plain_bytes, counting_bytes]) {
                assert_eq!(column.bytes.len(), bytes, "{values:?}");
                column.push(5);
                let found: Vec<_> = (0..column.len()).map(|index| column.get(index)).collect();
                assert_eq!(found, [values, &[5]].concat());
            }
        }
    }
}
