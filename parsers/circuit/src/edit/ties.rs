//! Drives bits with constants: by `assign`s, or by tie cells.

use super::editor::CircuitEditor;
use super::undriven::{Undriven, UndrivenBit};
use crate::constant::indexed;
use crate::error::{Error, Result};
use crate::link::suggestion;
use crate::{CellPin, Library, PinDirection};
use bstr::{BStr, BString, ByteSlice};
use gatebench_netlist::{Module, PinKey};

impl CircuitEditor<'_> {
    /// Drives each of these bits with a constant, by an `assign`. Gives their number.
    ///
    /// # Errors
    /// Fails if a net has gone since the bits were found, or if no pin on them has a known direction.
    pub fn tie_off(&mut self, bits: &Undriven, high: bool) -> Result<u64> {
        for (bit, text) in bits.bits.iter().zip(self.spellings(bits)?) {
            self.editor.add_assign(bit.net.module(), text, if high { "1'b1" } else { "1'b0" })?;
        }
        Ok(bits.bits.len() as u64)
    }

    /// Likewise by an instance of `cell` for each, named `tie_1` and so on. Its power pins are connected
    /// as those of the module's other instances are.
    ///
    /// # Errors
    /// Also fails if `cell` is not known to be a tie cell for that value, or if the instances of a module
    /// that has power do not show which net one of its power pins belongs on.
    pub fn tie_off_with(
        &mut self,
        bits: &Undriven,
        high: bool,
        cell: impl AsRef<[u8]>,
    ) -> Result<u64> {
        let cell = cell.as_ref().as_bstr();
        let (output, power) = self.tie_pins(cell, high)?;
        let mut texts = self.spellings(bits)?.into_iter();
        let groups =
            || bits.bits.chunk_by(|first, second| first.net.module() == second.net.module());
        let rails = |group: &[UndrivenBit]| {
            rails(self.netlist().editable(group[0].net.module())?, self.library, &power)
        };
        let rails = groups().map(rails).collect::<Result<Vec<_>>>()?;
        for (group, rails) in groups().zip(rails) {
            let (module, mut number) = (group[0].net.module(), 0);
            for text in texts.by_ref().take(group.len()) {
                let home = self.netlist().editable(module)?;
                let is_free = |number: &u64| home.is_free(format!("tie_{number}").as_bytes());
                number = (number + 1..).find(is_free).unwrap_or(0);
                let pins = rails.iter().map(|(pin, net)| (PinKey::Name(pin), &net[..]));
                let pins: Vec<_> =
                    [(PinKey::Name(&output), &text[..])].into_iter().chain(pins).collect();
                self.editor.add_instance(module, cell, format!("tie_{number}"), &pins)?;
            }
        }
        Ok(bits.bits.len() as u64)
    }

    fn spellings(&self, bits: &Undriven) -> Result<Vec<Vec<u8>>> {
        let knows_cells =
            !self.library.is_empty() || self.netlist().modules().any(Module::is_library);
        if bits.bits.is_empty() && !bits.undefined.is_empty() && !knows_cells {
            let remedy = "give the cells' Liberty library or models";
            return Err(Error::new(format!("tying off needs the directions of pins: {remedy}")));
        }
        let spell = |bit: &UndrivenBit| {
            let gone = || Error::new(format!("{} has gone", bit.path));
            let escaped =
                [b"\\", &**self.netlist().net(bit.net).ok_or_else(gone)?.name(), b" "].concat();
            self.check_assignable(bit.net)?;
            Ok(indexed(&escaped, bit.indices.iter().copied()).into())
        };
        bits.bits.iter().map(spell).collect()
    }

    /// The output of a tie cell, and its power pins.
    fn tie_pins(&self, name: &BStr, high: bool) -> Result<(BString, Vec<BString>)> {
        let unknown = || {
            Error::new(format!("there is no cell {name}{}", suggestion(name, self.library.names())))
        };
        let cell = self.query().cell(name).ok_or_else(unknown)?;
        let (power, signals): (Vec<_>, Vec<_>) = cell.pins().iter().partition(|pin| pin.is_power());
        let output = match signals[..] {
            // Where nothing tells its value, the user's word is taken.
            [only]
                if only.function().is_none()
                    && only.direction() == PinDirection::Output
                    && only.width() == Some(1) =>
            {
                let value = self.query().constant_of(name);
                value.is_none_or(|value| value == high).then_some(only)
            }
            _ => cell.tie_pin(high),
        };
        let refusal = || Error::new(format!("{name} is no cell that ties to {}", u8::from(high)));
        let power = power.into_iter().map(|pin| pin.name().to_owned()).collect();
        Ok((output.ok_or_else(refusal)?.name().to_owned(), power))
    }
}

/// For each of these pins that the module's instances connect, what they connect it to.
fn rails(
    module: Module<'_>,
    library: &Library,
    pins: &[BString],
) -> Result<Vec<(BString, BString)>> {
    let refuse = |pin: &BString, doubt: &str| {
        let message = format!("a tie cell's {pin} {doubt} in module {}", module.name());
        Err(Error::of_module(module, message))
    };
    let mut rails = Vec::new();
    for pin in pins {
        let connections =
            module.instances().filter_map(|it| it.connection(it.find_pin(pin)?).expr());
        let mut texts = connections.map(|expr| expr.to_verilog());
        let Some(first) = texts.next() else {
            // Netlists often leave out the pins of wells, on all cells alike.
            let mut cells = module.instances().filter_map(|it| library.cell(it.cell()));
            if cells.any(|cell| cell.pin(pin).is_some()) || !has_power(module, library) {
                continue;
            }
            return refuse(pin, "would be left open, since no other cell has such a pin");
        };
        if let Some(other) = texts.find(|text| *text != first) {
            return refuse(pin, &format!("might belong on {first} or on {other}"));
        }
        rails.push((pin.clone(), first));
    }
    Ok(rails)
}

/// Whether one of its instances connects a `pg_pin`.
fn has_power(module: Module<'_>, library: &Library) -> bool {
    module.instances().any(|instance| {
        let connected = instance.connections().filter(|it| it.expr().is_some());
        connected
            .filter_map(|it| library.cell(instance.cell())?.pin(it.pin()?))
            .any(CellPin::is_power)
    })
}
