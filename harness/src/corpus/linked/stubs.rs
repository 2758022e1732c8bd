//! Empty definitions of the cells that a netlist uses, for tools that cannot link without them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use gatebench_circuit::{Cell, CellPin, Circuit, Library, PinDirection};
use gatebench_netlist::{BStr, BString, ExprKind, Netlist};
use serde::{Deserialize, Serialize};

use crate::support::home;

/// OpenSTA refuses a library without these.
const THRESHOLDS: [(&str, u8); 4] =
    [("input", 50), ("output", 50), ("slew_lower", 20), ("slew_upper", 80)];

/// What was found out while the stubs were written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stubs {
    /// The modules that nothing instantiates.
    pub tops: Vec<String>,
    pub in_verilog: StubCounts,
    pub in_liberty: StubCounts,
}

/// How many stubs are of cells that no library defines, and how many replace a library's cell.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct StubCounts {
    pub unknown: u64,
    pub replacing: u64,
}

/// Each with its width, in the order that connections by position take.
type Pins = Vec<(BString, usize)>;
/// For each cell, its parameters by name, and whether each takes a string.
type Parameters<'a> = BTreeMap<&'a BStr, BTreeMap<&'a BStr, bool>>;

impl Stubs {
    /// The cells that the corpus's own libraries lack, or of which they lack a signal pin.
    pub fn liberty(folder: &Path) -> PathBuf {
        folder.join("stubs.lib")
    }

    /// All the cells, one module on each line.
    pub fn verilog(folder: &Path) -> PathBuf {
        folder.join("stubs.v")
    }
}

pub(super) fn write(netlist: Option<&Netlist>, library: &Library, folder: &Path) -> Result<Stubs> {
    let (mut stubs, mut verilog, mut lacking) = (Stubs::default(), String::new(), Vec::new());
    let no_library = Library::default();
    if let Some(netlist) = netlist {
        let circuit = Circuit::link(netlist, &no_library, None)?;
        stubs.tops = circuit.tops().map(|top| top.name().to_string()).collect();
        let parameters = parameters(netlist);
        for (name, used) in circuit.undefined_cells()? {
            let known = library.cell(name);
            let count = |counts: &mut StubCounts| match known {
                Some(_) => counts.replacing += 1,
                None => counts.unknown += 1,
            };
            count(&mut stubs.in_verilog);
            let pins = pins(known, &used);
            verilog += &module(name, &pins, &parameters);
            // Some tools do not take a library's power pins as pins.
            let is_signal = |cell: &Cell, name| {
                cell.pin(name).is_some_and(|pin| pin.direction() != PinDirection::Power)
            };
            let mut named = used.pins().iter().map(CellPin::name).filter(|name| !name.is_empty());
            if !known.is_some_and(|cell| named.all(|name| is_signal(cell, name))) {
                count(&mut stubs.in_liberty);
                lacking.push((name, pins));
            }
        }
        lacking.extend(gates(netlist));
    }
    fs::write(Stubs::verilog(folder), verilog).with_context(home::cannot_write)?;
    fs::write(Stubs::liberty(folder), liberty(&lacking)).with_context(home::cannot_write)?;
    Ok(stubs)
}

/// The library's pins, then the other named ones, then as many as connections by position still need.
fn pins(known: Option<&Cell>, used: &Cell) -> Pins {
    let sized = |pin: &CellPin| (pin.name().to_owned(), pin.width().unwrap_or(1));
    let (ordered, named): (Vec<_>, Vec<_>) =
        used.pins().iter().partition(|pin| pin.name().is_empty());
    let is_new = |pin: &&CellPin| known.is_none_or(|cell| cell.pin(pin.name()).is_none());
    let all = known.into_iter().flat_map(Cell::pins).chain(named.into_iter().filter(is_new));
    let mut pins: Pins = all.map(sized).collect();
    for (position, (_, width)) in ordered.into_iter().map(sized).enumerate() {
        match pins.get_mut(position) {
            Some(pin) => pin.1 = pin.1.max(width),
            None => pins.push((format!("_{position}").into(), width)),
        }
    }
    pins
}

/// OpenSTA takes a gate for a cell like any other.
fn gates(netlist: &Netlist) -> BTreeMap<&BStr, Pins> {
    let mut gates = BTreeMap::<_, Pins>::new();
    for gate in netlist.shapes().filter(|shape| shape.is_primitive()) {
        let pins = gates.entry(gate.cell()).or_default();
        pins.extend(
            (pins.len()..gate.pins().len()).map(|position| (format!("_{position}").into(), 1)),
        );
    }
    gates
}

fn parameters(netlist: &Netlist) -> Parameters<'_> {
    let mut all = Parameters::new();
    for instance in netlist.modules().flat_map(|module| module.instances()) {
        for parameter in instance.parameters() {
            let is_string =
                parameter.value.is_some_and(|it| matches!(it.kind(), ExprKind::String(_)));
            all.entry(instance.cell()).or_default().extend(parameter.name.zip(Some(is_string)));
        }
    }
    all
}

fn module(name: &BStr, pins: &Pins, parameters: &Parameters) -> String {
    let ports: Vec<String> = pins.iter().map(|(pin, _)| format!("\\{pin} ")).collect();
    let mut text = format!("module \\{name} ({});", ports.join(","));
    for (name, &is_string) in parameters.get(name).into_iter().flatten() {
        text += &format!(" parameter \\{name} = {};", if is_string { "\"\"" } else { "0" });
    }
    for (&(_, width), port) in pins.iter().zip(ports) {
        let range = if width > 1 { format!("[{}:0] ", width - 1) } else { String::new() };
        text += &format!(" input {range}{port};");
    }
    text + " endmodule\n"
}

fn liberty(cells: &[(&BStr, Pins)]) -> String {
    let quoted = |name: &BStr| format!("\"{}\"", name.replace("\"", "\\\"").as_bstr());
    let mut text = String::from("library (gatebench_stubs) {\n");
    for (kind, percent) in THRESHOLDS {
        for edge in ["rise", "fall"] {
            text += &format!("  {kind}_threshold_pct_{edge} : {percent};\n");
        }
    }
    let widths: BTreeSet<usize> =
        cells.iter().flat_map(|(_, pins)| pins).map(|pin| pin.1).collect();
    for width in widths.range(2..) {
        text += &format!(
            "  type (bits{width}) {{ base_type : array; data_type : bit; bit_width : {width}; \
             bit_from : {}; bit_to : 0; }}\n",
            width - 1
        );
    }
    for (name, pins) in cells {
        text += &format!("  cell ({}) {{\n", quoted(name));
        for (name, width) in pins {
            let name = quoted(name.as_bstr());
            text += &match width {
                1 => format!("    pin ({name}) {{ direction : input; }}\n"),
                bits => {
                    format!("    bus ({name}) {{ bus_type : bits{bits}; direction : input; }}\n")
                }
            };
        }
        text += "  }\n";
    }
    text + "}\n"
}
