//! The same splits as in `split.c`.

use std::hint::black_box;

#[inline(always)]
fn three_quarters(x: u64) -> u64 {
    (0..300_000).fold(x, |x, _| x.wrapping_mul(x) ^ 1) // hottest
}

#[inline(always)]
fn one_quarter(x: u64) -> u64 {
    (0..100_000).fold(x, |x, _| x.wrapping_mul(x) ^ 3)
}

#[inline(never)]
fn freed_earlier() {
    black_box(vec![0_u8; 70_000_000]);
}

#[inline(never)]
fn sixty(blocks: &mut Vec<Vec<u8>>) {
    blocks.extend((0..60).map(|_| vec![1; 1_000_000])); // largest
}

#[inline(never)]
fn twenty(blocks: &mut Vec<Vec<u8>>) {
    blocks.extend((0..20).map(|_| vec![1; 1_000_000]));
}

fn main() {
    if std::env::args().nth(1).as_deref() == Some("time") {
        black_box((0..2000).fold(black_box(3), |x, _| one_quarter(three_quarters(x))));
    } else {
        freed_earlier();
        let mut blocks = Vec::with_capacity(80);
        sixty(&mut blocks);
        twenty(&mut blocks);
        black_box(blocks);
    }
}
