//! What the instances of undefined cells tell of them.

use crate::bits::{Pins, Size, Wiring};
use crate::error::Result;
use crate::link::{Callee, Circuit};
use crate::{Cell, CellPin, PinDirection};
use bstr::BStr;
use gatebench_netlist::Instance;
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
            let is_undefined =
                |&it: &Instance<'a>| matches!(self.binding(it).callee, Callee::Undefined);
            for instance in self.units[unit].module.instances().filter(is_undefined) {
                let cell = *cell_indices.entry(instance.cell()).or_insert_with(|| {
                    cells.push((instance.cell(), Vec::new()));
                    cells.len() - 1
                });
                let (lowered, known) = (pins.lower(instance)?, &mut cells[cell].1);
                for pin in pins.all(&lowered, 0) {
                    let index = *pin_indices.entry((cell, pin.slot.key)).or_insert_with(|| {
                        let name = pin.slot.key.name().unwrap_or_default().to_owned();
                        known.push(CellPin::new(name, PinDirection::Unknown, Some(1), None));
                        known.len() - 1
                    });
                    let width = (pin.size == Size::Exact).then_some(pin.bits.len());
                    known[index].width = known[index].width.max(width);
                }
            }
        }
        Ok(cells.into_iter().map(|(name, pins)| (name, Cell::new(pins, None))).collect())
    }
}
