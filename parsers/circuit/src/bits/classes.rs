//! Sets of bits that are joined.

use super::Bit;

/// A union-find. It costs nothing for the bits past the last that was joined.
#[derive(Default)]
pub struct Classes {
    parents: Vec<Bit>,
}

impl Classes {
    /// The root of `source` stays the root, so that a class is named by where its signal comes from.
    pub fn join(&mut self, target: Bit, source: Bit) {
        let (target, source) = (self.find(target), self.find(source));
        self.parents.extend(self.parents.len() as Bit..=target);
        self.parents[target as usize] = source;
    }

    /// The root of `bit` while classes are still being joined.
    pub fn find(&mut self, mut bit: Bit) -> Bit {
        while self.root(bit) != bit {
            let grandparent = self.root(self.root(bit));
            self.parents[bit as usize] = grandparent;
            bit = grandparent;
        }
        bit
    }

    /// Makes [`Classes::root`] right, after joining.
    pub fn settle(&mut self) {
        for bit in 0..self.parents.len() {
            self.parents[bit] = self.find(bit as Bit);
        }
    }

    #[inline]
    pub fn root(&self, bit: Bit) -> Bit {
        self.parents.get(bit as usize).copied().unwrap_or(bit)
    }

    /// Each bit that is not a root, with its root.
    pub fn joined(&self) -> impl Iterator<Item = (Bit, Bit)> {
        (0..).zip(self.parents.iter().copied()).filter(|(bit, root)| bit != root)
    }
}
