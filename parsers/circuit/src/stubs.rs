//! What the instances of undefined cells tell of them.

use crate::bits::{Pins, Size, Wiring};
use crate::error::Result;
use crate::link::{Callee, Circuit, Key};
use crate::{Cell, CellPin, PinDirection};
use bstr::BStr;
use hashbrown::HashMap;

impl<'a> Circuit<'a> {
    /// Each undefined cell below the tops, with the pins that its instances connect, in the order
    /// first seen. A pin is as wide as its widest connection, and has no name if it goes by position.
    ///
    /// # Errors
    /// Fails if a net or an expression is wider than the limit.
    pub fn undefined_cells(&self) -> Result<Vec<(&'a BStr, Cell)>> {
        let mut cells: Vec<(&'a BStr, Vec<CellPin>)> = Vec::new();
        let (mut cell_indices, mut pin_indices) = (HashMap::new(), HashMap::new());
        for unit in self.units_bottom_up() {
            let wiring = Wiring::new(self, &self.units[unit])?;
            let mut pins = Pins::new(self, unit, &wiring);
            let instances = self.units[unit].module.instances();
            for instance in instances
                .filter(|&instance| matches!(self.binding(instance).callee, Callee::Undefined))
            {
                let cell = *cell_indices.entry(instance.cell()).or_insert_with(|| {
                    cells.push((instance.cell(), Vec::new()));
                    cells.len() - 1
                });
                let (lowered, known) = (pins.lower(instance)?, &mut cells[cell].1);
                for pin in (0..lowered.binding.slots.len()).map(|slot| pins.pin(&lowered, slot, 0))
                {
                    let index = *pin_indices.entry((cell, pin.slot.key)).or_insert_with(|| {
                        let name = if let Key::Name(name) = pin.slot.key {
                            name.to_owned()
                        } else {
                            "".into()
                        };
                        known.push(CellPin::new(name, PinDirection::Unknown, Some(1), None));
                        known.len() - 1
                    });
                    known[index].width =
                        known[index].width.max((pin.size == Size::Exact).then_some(pin.bits.len()));
                }
            }
        }
        Ok(cells.into_iter().map(|(name, pins)| (name, Cell::new(pins, None))).collect())
    }
}
