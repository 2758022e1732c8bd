//! Cells as their instances see them, and libraries of them.

mod arithmetic;
mod cell;
mod function;
mod gates;
mod liberty;
mod renaming;
mod syntax;
mod truth_table;

pub(crate) use cell::looks_like_power;
pub use cell::{Cell, CellPin, PinBit, PinDirection};
pub use function::Function;
pub(crate) use function::{Operand, Storage};
pub(crate) use gates::{is_three_state_gate, terminal_direction};
pub use truth_table::TruthTable;

use crate::error::{Error, Result};
use bstr::{BString, ByteSlice};
use gatebench_netlist::DataType::{Supply0, Supply1};
use gatebench_netlist::{Item, Module, Net};
use hashbrown::{HashMap, HashSet};
use std::path::Path;

/// The cells of any number of Liberty files. The default is empty.
#[derive(Clone, Debug, Default)]
pub struct Library {
    cells: HashMap<BString, Cell>,
    pub(crate) has_ordered_pins: bool,
}

impl Library {
    /// Adds the cells of a Liberty file, which may be compressed. Of two cells with one name, the
    /// first stays.
    ///
    /// # Errors
    /// Gives the first fault in the file, or the reason why it cannot be read. No cell is added then.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.parse(&path, &syntax::read_file(path.as_ref()).map_err(Error::new)?)
    }

    /// As [`Library::read`], with `text` standing for the file `name`.
    ///
    /// # Errors
    /// Gives the first fault in the text.
    pub fn parse(&mut self, name: impl AsRef<Path>, text: &[u8]) -> Result<()> {
        for (name, cell) in liberty::cells(name.as_ref(), text)? {
            self.cells.entry(name).or_insert(cell);
        }
        Ok(())
    }

    /// Makes connections by position go by the order in which a cell lists its pins. Liberty gives
    /// that order no meaning, but tools that link against it do.
    pub fn take_pins_in_order(&mut self) {
        self.has_ordered_pins = true;
    }

    /// Whether it has no cell.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// The names of its cells, in no order.
    pub fn names(&self) -> impl Iterator<Item = &bstr::BStr> {
        self.cells.keys().map(|name| name.as_bstr())
    }

    /// The cell of that name.
    pub fn cell(&self, name: impl AsRef<[u8]>) -> Option<&Cell> {
        self.cells.get(name.as_ref().as_bstr())
    }

    /// In lower case: the names of its `pg_pin`s, and the usual names of power pins.
    pub(crate) fn power_pin_names(&self) -> HashSet<Vec<u8>> {
        let pins = self.cells.values().flat_map(Cell::pins).filter(|pin| pin.is_power());
        let usual = cell::POWER_NAMES.map(|name| name.into());
        pins.map(|pin| pin.name().to_ascii_lowercase()).chain(usual).collect()
    }

    /// The nets of `module` that are supplies, or that feed power pins of this library's cells. A pin
    /// that a cell lacks counts as a power pin if it is on one of these, as well pins often are.
    pub(crate) fn power_nets<'a>(&self, module: Module<'a>) -> HashSet<Net<'a>> {
        let mut nets = HashSet::new();
        for item in module.all_items() {
            match item {
                Item::Declaration(declaration) => {
                    let is_supply = matches!(declaration.data_type(), Some(Supply0 | Supply1));
                    nets.extend(declaration.net().filter(|_| is_supply));
                }
                Item::Instance(instance) => {
                    let Some(cell) = self.cell(instance.cell()) else { continue };
                    let is_power = |pin| cell.pin(pin).is_some_and(CellPin::is_power);
                    let pins = instance.connections().filter(|pin| pin.pin().is_some_and(is_power));
                    nets.extend(pins.flat_map(|pin| pin.nets()));
                }
                _ => {}
            }
        }
        nets
    }
}
