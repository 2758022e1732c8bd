//! The logic that feeds a bit, or that it feeds.

use super::design::Query;
use super::frames::Occurrence;
use super::scope::NetBit;
use super::trace::{Hit, Probe, Stop, Tracer};
use crate::PinDirection::{self, Unknown};
use crate::error::Result;
use crate::link::Gap;
use hashbrown::{HashMap, HashSet};

/// The way in which a cone is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toward {
    /// The fan-in.
    Drivers,
    /// The fan-out.
    Loads,
}

/// The leaves of a cone. It ends at ports of the top and at sequential cells, which belong to it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Cone {
    /// The nearest first. An instance in a module that is used twice may stand here twice.
    pub instances: Vec<Occurrence>,
    /// What could hide further instances.
    pub gaps: Vec<Gap>,
}

impl Query<'_> {
    /// The cone of a bit.
    ///
    /// # Errors
    /// As for [`Self::net`].
    pub fn cone(&self, probe: Probe<'_>, toward: Toward) -> Result<Cone> {
        let [drives, loads] = [PinDirection::drives, PinDirection::loads];
        let [enters, leaves] =
            if toward == Toward::Drivers { [drives, loads] } else { [loads, drives] };
        let (mut tracer, mut found, mut seen) =
            (Tracer::new(*self, probe)?, Vec::new(), HashSet::new());
        let (mut has_state, mut doubts) = (HashMap::new(), HashMap::new());
        tracer.run()?;
        while !tracer.hits.is_empty() {
            for Hit { frame, stop, direction, .. } in std::mem::take(&mut tracer.hits) {
                let scope = tracer.frames.all[frame].scope.clone();
                match stop {
                    Stop::Pin { slot, .. } if direction == Unknown => {
                        doubts.entry(slot.instance.cell()).or_insert(scope.module);
                    }
                    _ if !enters(direction) => {}
                    Stop::Pin { slot, element, .. }
                        if seen.insert((frame, slot.instance.id(), element)) =>
                    {
                        let instance = slot.instance;
                        found.push((frame, instance, element));
                        let state = has_state.entry(instance.shape().id());
                        let holds_state = || self.holds_state(slot.callee, instance.cell());
                        let state = *state.or_insert_with(holds_state);
                        if state.is_none() {
                            doubts.entry(instance.cell()).or_insert(scope.module);
                        }
                        if state != Some(false) {
                            continue;
                        }
                        for slot in self.slots(&scope, instance) {
                            let offsets = (0..slot.width).filter(|&it| leaves(slot.direction(it)));
                            offsets.for_each(|offset| {
                                _ = tracer.leave_pin(frame, &slot, element, offset)
                            });
                        }
                    }
                    Stop::Result(expr) => {
                        for (net, bits) in scope.operands(expr) {
                            bits.for_each(|offset| tracer.reach_bit(frame, NetBit { net, offset }));
                        }
                    }
                    Stop::Operand(site) => {
                        let mut results = Vec::new();
                        self.cross(&scope, site, 0..u64::MAX, &mut |contact| results.push(contact));
                        results.into_iter().try_for_each(|contact| tracer.touch(frame, contact))?;
                    }
                    _ => {}
                }
            }
            tracer.run()?;
        }
        let mut doubts = Vec::from_iter(doubts);
        doubts.sort_by_key(|&(cell, _)| cell);
        let doubt = |(cell, module)| {
            Gap::new(module, &format!("uses {cell}, whose pins or function are unknown"))
        };
        tracer.gaps.extend(doubts.into_iter().map(doubt));
        let occurrence = tracer.frames.occurrences();
        let instances =
            found.into_iter().map(|(frame, it, element)| occurrence(frame, it, Some(element)));
        Ok(Cone { instances: instances.collect(), gaps: tracer.into_gaps() })
    }
}
