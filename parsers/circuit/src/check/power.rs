//! The rails: supply nets, and nets that feed power pins that a library knows.

use crate::CellPin;
use crate::bits::{Bit, Classes, FIRST_NET_BIT, Pins, Wiring};
use crate::error::Result;
use crate::link::{Callee, Circuit, Slot, is_supply};

#[derive(Default)]
struct UnitRails {
    classes: Classes,
    /// By the root of a class.
    is_rail: Vec<bool>,
    ports: Vec<Vec<Bit>>,
    /// Each bit that is on a port of a module, with that unit and its bit.
    below: Vec<(Bit, usize, Bit)>,
}

impl UnitRails {
    fn holds(&self, bit: Bit) -> bool {
        self.is_rail.get(self.classes.root(bit) as usize) == Some(&true)
    }

    fn mark(&mut self, bit: Bit) {
        if let Some(is_rail) = self.is_rail.get_mut(self.classes.root(bit) as usize) {
            *is_rail = bit >= FIRST_NET_BIT;
        }
    }
}

/// A port of a module is a rail if it is on one in any instance.
#[derive(Default)]
pub struct Rails(Vec<UnitRails>);

impl Rails {
    pub fn new(circuit: &Circuit<'_>) -> Result<Self> {
        let definitions = || circuit.bottom_up.iter().map(|&index| &circuit.definitions[index]);
        let has_power_pin = |callee| match callee {
            Callee::Liberty(cell) => cell.pins().iter().any(CellPin::is_power),
            _ => false,
        };
        if !definitions().flat_map(|it| &it.uses).any(|used| has_power_pin(used.callee))
            && !definitions().flat_map(|it| &it.contents().declarations).any(|&it| is_supply(it))
        {
            return Ok(Self::default());
        }
        let mut units: Vec<_> = circuit.units.iter().map(|_| UnitRails::default()).collect();
        for index in circuit.units_bottom_up() {
            let mut wiring = Wiring::new(circuit, &circuit.units[index])?;
            let mut own = UnitRails {
                classes: std::mem::take(&mut wiring.classes),
                is_rail: vec![false; wiring.layout.end() as usize],
                ports: std::mem::take(&mut wiring.ports),
                below: Vec::new(),
            };
            wiring.joins.supplies.iter().for_each(|&(bit, _)| own.mark(bit));
            let mut pins = Pins::new(circuit, index, &wiring);
            for instance in circuit.units[index].module.instances() {
                let binding = circuit.binding(instance);
                let is_power = |slot: &Slot<'_>| slot.liberty.is_some_and(CellPin::is_power);
                if circuit.inside(binding.callee).is_none() && !binding.slots.iter().any(is_power) {
                    continue;
                }
                let lowered = pins.lower(instance)?;
                for pin in (0..lowered.elements).flat_map(|element| pins.all(&lowered, element)) {
                    for offset in 0..pin.width() {
                        let inner = lowered.callee.zip(pin.slot.port).and_then(|(unit, port)| {
                            Some((unit, *units[unit].ports.get(port)?.get(offset)?))
                        });
                        let bit = pin.bit(offset);
                        if is_power(&pin.slot) || inner.is_some_and(|it| units[it.0].holds(it.1)) {
                            own.mark(bit);
                        } else {
                            own.below.extend(inner.map(|(unit, inner)| (bit, unit, inner)));
                        }
                    }
                }
            }
            units[index] = own;
        }
        for index in circuit.units_bottom_up().rev() {
            for (bit, unit, inner) in std::mem::take(&mut units[index].below) {
                if units[index].holds(bit) {
                    units[unit].mark(inner);
                }
            }
        }
        Ok(Self(units))
    }

    pub fn holds(&self, unit: usize, bit: Bit) -> bool {
        self.0.get(unit).is_some_and(|rails| rails.holds(bit))
    }
}
