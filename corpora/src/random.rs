//! SplitMix64, keyed by position.
//!
//! Written out here because a seed must mean the same netlist for good, which no crate promises.

/// What a stream decides. Streams for different purposes are independent.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Module,
    CellType,
    Wiring,
    Register,
    Block,
    Filler,
    Sample,
}

pub(crate) struct Random(u64);

impl Random {
    pub fn at(seed: u64, purpose: Purpose, index: u64) -> Self {
        Self(mix(mix(seed) ^ (index << 3 | purpose as u64)))
    }

    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        ((u128::from(self.next()) * u128::from(limit)) >> 64) as u64
    }

    pub fn percent(&mut self, chance: u64) -> bool {
        self.below(100) < chance
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len() as u64) as usize]
    }
}

fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
