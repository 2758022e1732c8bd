//! What a comparison of logic saw through.

use super::flat::{Counts, Flat};
use super::names::Spelling;
use super::{NEW, OLD};
use crate::link::Callee;
use hashbrown::HashMap;

/// The changes that do not count. Each pair holds the numbers in the old and the new design, flattened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeenThrough {
    /// Buffers, delay cells among them.
    pub buffers: [u64; 2],
    /// Inverters.
    pub inverters: [u64; 2],
    /// Tie cells.
    pub ties: [u64; 2],
    /// Cells without an output: fillers, taps, decaps and diodes.
    pub fillers: [u64; 2],
    /// Ports that only this design has, and that feed no signal.
    pub power_ports: [u64; 2],
    /// Instances that have another cell of the same function.
    pub resized: u64,
}

impl SeenThrough {
    pub(super) fn new(flats: &[Flat<'_, '_>; 2]) -> Self {
        let both = |count: fn(Counts) -> u64| flats.each_ref().map(|flat| count(flat.counts));
        Self {
            buffers: both(|counts| counts.buffers),
            inverters: both(|counts| counts.inverters),
            ties: both(|counts| counts.ties),
            fillers: both(|counts| counts.fillers),
            power_ports: both(|counts| counts.power_ports),
            resized: resized(flats),
        }
    }
}

fn resized(flats: &[Flat<'_, '_>; 2]) -> u64 {
    let cell = |side: usize, origin| flats[side].circuit.library.cell(flats[side].cell(origin)?);
    let [old, new] = flats.each_ref().map(|flat| {
        let keyed = |origin| {
            let instance = flat.instance(origin)?;
            let is_known = matches!(flat.circuit.binding(instance).callee, Callee::Liberty(_));
            is_known.then(|| (flat.key(origin, Spelling::Loose), instance.shape().id(), origin))
        };
        let mut cells: Vec<_> = (0..flat.origins.len() as u32).filter_map(keyed).collect();
        cells.sort_unstable_by_key(|it| it.0);
        cells
    });
    let (mut old, mut by_shapes, mut count) = (old.into_iter().peekable(), HashMap::new(), 0);
    for (key, new_shape, new) in new {
        while old.next_if(|it| it.0 < key).is_some() {}
        if let Some((_, old_shape, old)) = old.next_if(|it| it.0 == key) {
            let is_resized = || {
                flats[OLD].cell(old) != flats[NEW].cell(new)
                    && cell(OLD, old)
                        .zip(cell(NEW, new))
                        .is_some_and(|it| it.0.pin_renaming(it.1).is_some())
            };
            count += u64::from(*by_shapes.entry((old_shape, new_shape)).or_insert_with(is_resized));
        }
    }
    count
}
