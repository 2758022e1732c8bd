//! The bounds of ranges.

use bstr::{BString, ByteVec};
use std::fmt;

/// The bounds of a range, worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub left: i64,
    pub right: i64,
}

impl Span {
    pub fn len(self) -> u64 {
        self.left.abs_diff(self.right).saturating_add(1)
    }

    /// How far `index` lies from the right end, if it lies within.
    #[inline]
    pub fn offset(self, index: i64) -> Option<u64> {
        let within = self.left.min(self.right)..=self.left.max(self.right);
        within.contains(&index).then(|| index.abs_diff(self.right))
    }

    pub fn index(self, offset: u64) -> i64 {
        match self.left >= self.right {
            true => self.right.wrapping_add_unsigned(offset),
            false => self.right.wrapping_sub_unsigned(offset),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}:{}]", self.left, self.right)
    }
}

/// `name[1][0]`, for those indices.
pub fn indexed(name: &[u8], indices: impl IntoIterator<Item = i64>) -> BString {
    let mut name = BString::from(name);
    indices.into_iter().for_each(|index| name.push_str(format!("[{index}]")));
    name
}

/// The name of one bit of a pin, which has an index if the pin has a range.
pub fn bit_name(name: &[u8], span: Option<Span>, offset: usize) -> BString {
    indexed(name, span.map(|span| span.index(offset as u64)))
}
