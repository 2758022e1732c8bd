//! The variant for any CPU: eight bytes at a time in ordinary registers.

use super::bytes::BLOCK;
use super::vector::{CLASS_BITS, Classes, Task, Vector};

#[inline(never)]
fn run_scalar<T: Task>(task: T) -> T::Output {
    task.run(Scalar)
}

#[derive(Clone, Copy)]
pub(super) struct Scalar;

/// For each byte, a 1 in the lane of each class that it is in.
static LANES: [u64; 256] = {
    let mut lanes = [0; 256];
    let mut index = 0;
    while index < 256 {
        let mut lane = 0;
        while lane < 8 {
            lanes[index] |= (CLASS_BITS[index] as u64 >> lane & 1) << (8 * lane);
            lane += 1;
        }
        index += 1;
    }
    lanes
};

impl Vector for Scalar {
    #[inline(always)]
    fn run<T: Task>(self, task: T) -> T::Output {
        run_scalar(task)
    }

    #[inline(always)]
    fn classify(self, block: &[u8; BLOCK]) -> Classes {
        let mut classes = Classes::default();
        for (index, bytes) in block.as_chunks::<8>().0.iter().enumerate() {
            let lanes =
                bytes.iter().rev().fold(0, |lanes, &byte| 2 * lanes + LANES[usize::from(byte)]);
            let [space, word, small, backslash, opener, line_feed, semicolon, special] =
                lanes.to_le_bytes().map(|lane| u64::from(lane) << (8 * index));
            classes.space |= space;
            classes.word |= word;
            classes.small |= small;
            classes.backslash |= backslash;
            classes.opener |= opener;
            classes.special |= special;
            classes.line_feed |= line_feed;
            classes.semicolon |= semicolon;
        }
        classes
    }
}
