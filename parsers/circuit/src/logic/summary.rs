//! What a comparison of logic saw through.

use super::flat::{Flat, IdleCells};
use super::{NEW, OLD, pairing};
use gatebench_netlist::Instance;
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
        let both = |count: fn(IdleCells) -> u64| flats.each_ref().map(|flat| count(flat.counts));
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
    let (mut by_shapes, mut count) = (HashMap::new(), 0);
    let cell = |side: usize, it: Instance<'_>| flats[side].circuit.library.cell(it.cell());
    let mut compare = |old: Instance<'_>, new: Instance<'_>| {
        let renaming = || cell(OLD, old)?.pin_renaming(cell(NEW, new)?);
        let is_resized = || old.cell() != new.cell() && renaming().is_some();
        let shapes = (old.shape().id(), new.shape().id());
        count += u64::from(*by_shapes.entry(shapes).or_insert_with(is_resized));
    };
    // Namesakes that stand in the same place need no sorting.
    let (mut origins, mut others) = (flats.each_ref().map(Flat::origins), [Vec::new(), Vec::new()]);
    while let pair @ ([Some(_), _] | [_, Some(_)]) = origins.each_mut().map(Iterator::next) {
        let instances = [OLD, NEW].map(|side| flats[side].instance(pair[side]?));
        let scope = |side: usize| {
            Some(flats[side].scopes[flats[side].origin(pair[side]?).scope as usize].keys)
        };
        match instances {
            [Some(old), Some(new)] if old.name() == new.name() && scope(OLD) == scope(NEW) => {
                compare(old, new)
            }
            _ => (0..2).for_each(|side| others[side].extend(instances[side].and(pair[side]))),
        }
    }
    let key = |side: usize, origin, spelling| flats[side].key(origin, spelling);
    for pair in pairing::by_path(others, key).pairs {
        if let [Some(old), Some(new)] = [OLD, NEW].map(|side| flats[side].instance(pair[side])) {
            compare(old, new);
        }
    }
    count
}
