//! Pairs the things of two designs by their paths.

use super::names::Spelling;
use super::{NEW, OLD};

#[derive(Default)]
pub struct Paired {
    /// In the order of the new side.
    pub pairs: Vec<[u32; 2]>,
    pub lone: [Vec<u32>; 2],
}

/// Things with the same path are paired in their order. Then those are paired that alone have one
/// loose path. Any pairing is sound, since all that a pair reads is compared.
pub fn by_path(things: [Vec<u32>; 2], key: impl Fn(usize, u32, Spelling) -> u64) -> Paired {
    let mut paired = Paired { pairs: Vec::new(), lone: things };
    for spelling in [Spelling::Exact, Spelling::Loose] {
        let mut keyed = Vec::new();
        for side in [OLD, NEW] {
            let lone = std::mem::take(&mut paired.lone[side]).into_iter();
            keyed.extend(lone.map(|thing| (key(side, thing, spelling), side as u8, thing)));
        }
        keyed.sort_unstable();
        for group in keyed.chunk_by(|a, b| a.0 == b.0) {
            let (old, new) = group.split_at(group.partition_point(|it| usize::from(it.1) == OLD));
            let is_clear = spelling == Spelling::Exact || group.len() == 2;
            let count = if is_clear { old.len().min(new.len()) } else { 0 };
            paired.pairs.extend((0..count).map(|at| [old[at].2, new[at].2]));
            for (side, things) in [old, new].into_iter().enumerate() {
                paired.lone[side].extend(things[count..].iter().map(|it| it.2));
            }
        }
    }
    paired.pairs.sort_unstable_by_key(|pair| pair[NEW]);
    paired.lone.iter_mut().for_each(|lone| lone.sort_unstable());
    paired
}
