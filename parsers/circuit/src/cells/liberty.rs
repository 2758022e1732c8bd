//! What the statements of a Liberty file say of a cell: its pins, their functions, and what it stores.

use super::cell::{Cell, CellPin, PinBit, PinDirection};
use super::function::{self, Function, FunctionStep, Operand, Storage};
use super::syntax::{self, LibertyStatement};
use crate::constant::{Span, bit_name};
use crate::error::Result;
use crate::{fingerprint, limits};
use bstr::{BStr, BString, ByteSlice};
use hashbrown::HashMap;
use std::path::Path;

pub fn cells(file: &Path, text: &[u8]) -> Result<Vec<(BString, Cell)>> {
    let mut cells = Vec::new();
    for library in &syntax::libraries(file, text)? {
        let types = types(library);
        for group in library.named("cell") {
            if group.value().is_empty() {
                return Err(group.error("this cell has no name"));
            }
            cells.push((group.value().to_owned(), CellReader::new(group, &types)?.cell(group)?));
        }
    }
    Ok(cells)
}

type Types<'s> = HashMap<&'s BStr, &'s LibertyStatement>;

fn types(group: &LibertyStatement) -> Types<'_> {
    group.named("type").map(|group| (group.value(), group)).collect()
}

/// The groups that describe one bit. A later one overrides an earlier.
#[derive(Clone, Default)]
struct BitGroups<'s> {
    groups: Vec<&'s LibertyStatement>,
    /// In a bus or a bundle: its place from the left, and how many there are.
    lane: Option<(usize, usize)>,
}

impl<'s> BitGroups<'s> {
    fn find(&self, name: &'static str) -> Option<&'s LibertyStatement> {
        self.groups.iter().rev().find_map(|group| group.named(name).next_back())
    }

    fn attribute(&self, name: &'static str) -> Option<&'s BStr> {
        self.find(name).map(LibertyStatement::value)
    }

    /// The text of what it drives.
    fn function(&self) -> Option<&'s BStr> {
        ["function", "state_function", "internal_node"].into_iter().find_map(|n| self.attribute(n))
    }
}

struct PinGroups<'s> {
    name: &'s BStr,
    span: Option<Span>,
    /// From the right end.
    bits: Vec<BitGroups<'s>>,
}

#[derive(Default)]
struct CellReader<'s> {
    /// Those that a netlist can connect come first, and internal ones after them.
    pins: Vec<PinGroups<'s>>,
    places: HashMap<&'s BStr, usize>,
    bundles: HashMap<&'s BStr, Vec<&'s BStr>>,
    /// For each name of a stored bit or a bank of them: the steps that read each.
    states: HashMap<&'s BStr, Vec<Vec<FunctionStep>>>,
}

impl<'s> CellReader<'s> {
    fn new(cell: &'s LibertyStatement, library_types: &Types<'_>) -> Result<Self> {
        let (mut reader, own_types) = (Self::default(), types(cell));
        for group in &cell.members {
            match &group.name[..] {
                b"pin" => group.values.iter().for_each(|name| reader.describe(name, group)),
                b"bus" => {
                    let span = bus_span(group, [&own_types, library_types])?;
                    for name in &group.values {
                        let width = span.len() as usize;
                        let lanes = (0..width).rev().map(|lane| Some((lane, width)));
                        let bits = lanes.map(|lane| BitGroups { groups: vec![group], lane });
                        let pin = reader.pin(name.as_bstr());
                        (pin.span, pin.bits) = (Some(span), bits.collect());
                    }
                }
                b"bundle" => {
                    let lists = group.named("members").flat_map(|members| &members.values);
                    let members: Vec<&BStr> = lists.map(|name| name.as_bstr()).collect();
                    for (lane, &name) in members.iter().enumerate() {
                        reader.describe(name, group);
                        reader.pin(name).bits[0].lane = Some((lane, members.len()));
                    }
                    reader.bundles.insert(group.value(), members);
                }
                _ => continue,
            }
            for pin in group.named("pin") {
                let is_own = |name: &&BString| group.name != "bus" || reader.bits(name).is_some();
                let names: Vec<&BString> = pin.values.iter().filter(is_own).collect();
                names.into_iter().for_each(|name| reader.describe(name, pin));
            }
        }
        reader.pins.sort_by_key(is_internal);
        reader.places = reader.pins.iter().enumerate().map(|(at, pin)| (pin.name, at)).collect();
        Ok(reader)
    }

    fn pin(&mut self, name: &'s BStr) -> &mut PinGroups<'s> {
        let place = *self.places.entry(name).or_insert_with(|| {
            self.pins.push(PinGroups { name, span: None, bits: vec![BitGroups::default()] });
            self.pins.len() - 1
        });
        &mut self.pins[place]
    }

    /// The pin and the offsets that `A`, `A[1]` or `A[3:0]` names.
    fn bits(&self, name: &[u8]) -> Option<(usize, std::ops::Range<usize>)> {
        if let Some(&pin) = self.places.get(name.as_bstr()) {
            return Some((pin, 0..self.pins[pin].bits.len()));
        }
        let (bus, select) =
            name.to_str().ok()?.strip_suffix([']', '>'])?.rsplit_once(['[', '<'])?;
        let pin = *self.places.get(BStr::new(bus))?;
        let offset = |index: &str| self.pins[pin].span?.offset(index.trim().parse().ok()?);
        let (from, to) = select.split_once(':').unwrap_or((select, select));
        let (from, to) = (offset(from)? as usize, offset(to)? as usize);
        Some((pin, from.min(to)..from.max(to) + 1))
    }

    fn describe(&mut self, name: &'s [u8], group: &'s LibertyStatement) {
        let bits = match self.bits(name) {
            Some((pin, offsets)) => &mut self.pins[pin].bits[offsets],
            None => &mut self.pin(name.as_bstr()).bits[..],
        };
        bits.iter_mut().for_each(|bit| bit.groups.push(group));
    }

    fn cell(mut self, cell: &'s LibertyStatement) -> Result<Cell> {
        let storage = self.storage(cell);
        let mut pins = Vec::new();
        for pin in self.pins.iter().filter(|pin| !is_internal(pin)) {
            let bits = pin.bits.iter().map(|bit| self.pin_bit(bit)).collect::<Result<_>>()?;
            pins.push(CellPin::of_bits(pin.name, pin.span, bits));
        }
        for group in cell.named("pg_pin") {
            let is_switched = group.attribute("direction").is_some_and(|word| word == "output")
                || group.attribute("pg_function").is_some();
            let direction =
                if is_switched { PinDirection::ThreeState } else { PinDirection::Power };
            for name in &group.values {
                let pin = CellPin::new(name.clone(), direction, Some(1), None);
                pins.push(CellPin { is_power: true, ..pin });
            }
        }
        let holds_state = |member: &LibertyStatement| {
            let others = ["statetable", "memory", "clock_gating_integrated_cell"];
            controls(&member.name).is_some() || others.iter().any(|name| member.name == *name)
        };
        let is_sequential = cell.members.iter().any(holds_state);
        Ok(Cell::of_library(pins, number(cell, "area")?, is_sequential, storage))
    }

    fn pin_bit(&self, bit: &BitGroups<'_>) -> Result<PinBit> {
        let read = |text: Option<&BStr>| self.function(text?, bit.lane).map(Box::new);
        let (function, three_state) = (read(bit.function()), read(bit.attribute("three_state")));
        let is_three_state = bit.attribute("three_state").is_some();
        // Some libraries call their tie cells open-drain, though they never let go.
        let is_tie = function.as_ref().is_some_and(|function| function.constant().is_some());
        let is_weak =
            bit.attribute("driver_type").is_some_and(|word| !(is_tie && word.starts_with(b"open")));
        let direction = match bit.find("direction").map(|stated| (stated, &**stated.value())) {
            None | Some((_, b"internal")) => PinDirection::Unknown,
            Some((_, b"input")) => PinDirection::Input,
            Some((_, b"output")) if is_three_state || is_weak => PinDirection::ThreeState,
            Some((_, b"output")) => PinDirection::Output,
            Some((_, b"inout")) => PinDirection::Inout,
            Some((stated, _)) => {
                let word = stated.value();
                let message =
                    format!("a direction is input, output, inout or internal, not {word:?}");
                return Err(stated.error(message));
            }
        };
        let is_understood = is_three_state == three_state.is_some();
        let function = function.filter(|_| is_understood && direction != PinDirection::Input);
        Ok(PinBit { direction, function, three_state, is_weak })
    }

    /// Names the stored bits, and gives them if all are understood.
    fn storage(&mut self, cell: &'s LibertyStatement) -> Option<Vec<Storage>> {
        let mut bits: Vec<(_, Vec<&BStr>, _)> = Vec::new();
        for group in &cell.members {
            let value = |place: usize| group.values.get(place).map(|value| value.as_bstr());
            if group.name == "statetable" {
                let words =
                    |place| Some(value(place)?.fields_with(char::is_whitespace).map(BStr::new));
                let mut table = group.attribute("table")?.to_vec();
                table.retain(|byte| !byte.is_ascii_whitespace());
                for (column, name) in words(1)?.enumerate() {
                    let read = FunctionStep::Read(name.to_owned(), Operand::State(bits.len()));
                    self.states.insert(name, vec![vec![read]]);
                    bits.push(((fingerprint((&table, column)), None), words(0)?.collect(), None));
                }
            }
            let Some(controls) = controls(&group.name) else { continue };
            let stated = controls.map(|name| group.attribute(name));
            let texts = stated.map(|text| text.unwrap_or(BStr::new("0")));
            // While both clear and preset hold, the second variable need not be the first's inverse.
            let on_both = stated[2].and(stated[3]).map(|_| {
                ["clear_preset_var1", "clear_preset_var2"].map(|name| group.attribute(name))
            });
            let is_inverse = on_both.is_none_or(|values| {
                let values = values.map(|value| &**value.unwrap_or_default());
                matches!(values, [b"L", b"H"] | [b"H", b"L"] | [b"N", b"N"] | [b"T", b"T"])
            });
            let width = match group.name.ends_with(b"_bank") {
                true => value(2)?.to_str().ok()?.parse().ok().filter(|&n| n <= limits::BUS_BITS)?,
                false => 1,
            };
            for lane in 0..width {
                let lane = group.name.ends_with(b"_bank").then_some((lane, width));
                let mut steps = Vec::new();
                for (variable, name) in group.values.iter().take(2).enumerate() {
                    if variable == 1 && is_inverse {
                        steps.push(FunctionStep::Not);
                    } else {
                        steps = vec![FunctionStep::Read(name.clone(), Operand::State(bits.len()))];
                        let kind = |on_both| {
                            fingerprint((controls[0], on_both, stated[4].is_some(), variable))
                        };
                        let inverse = is_inverse.then(|| kind(on_both.map(|[a, b]| [b, a])));
                        bits.push(((kind(on_both), inverse), texts.to_vec(), lane));
                    }
                    self.states.entry(name.as_bstr()).or_default().push(steps.clone());
                }
            }
        }
        let is_remapped = self.pins.iter().flat_map(|pin| &pin.bits).any(|bit| {
            bit.attribute("input_map").is_some()
                || bit.attribute("inverted_output").is_some_and(|word| word == "true")
        });
        if is_remapped {
            self.states.clear();
            return None;
        }
        let storage = |((kind, inverse_kind), texts, lane): (_, Vec<&BStr>, _)| {
            let controls = texts.iter().map(|text| self.function(text, lane));
            Some(Storage { kind, inverse_kind, controls: controls.collect::<Option<_>>()? })
        };
        bits.into_iter().map(storage).collect()
    }

    fn function(&self, text: &BStr, lane: Option<(usize, usize)>) -> Option<Function> {
        Function::new(text, &function::parse(text, &|name| self.resolve(name, lane, 3))?)
    }

    /// A bus, bundle or bank stands for its bit in `lane`, and an output for its own function.
    fn resolve(
        &self,
        name: &BStr,
        lane: Option<(usize, usize)>,
        depth: usize,
    ) -> Option<Vec<FunctionStep>> {
        let place = |width| match lane {
            _ if width == 1 => Some(0),
            lane => lane.filter(|lane| lane.1 == width).map(|lane| lane.0),
        };
        if let Some(bank) = self.states.get(name) {
            return Some(bank[place(bank.len())?].clone());
        }
        let name = self.bundles.get(name).map_or(Some(name), |all| Some(all[place(all.len())?]))?;
        let (index, offsets) = self.bits(name)?;
        let (pin, offset) = (&self.pins[index], offsets.end - 1 - place(offsets.len())?);
        let bit = &pin.bits[offset];
        if let b"input" | b"inout" = &**bit.attribute("direction")? {
            let name = bit_name(pin.name, pin.span, offset);
            return Some(vec![FunctionStep::Read(name, Operand::Pin(index, offset))]);
        }
        let depth = depth.checked_sub(1).filter(|_| bit.attribute("three_state").is_none())?;
        function::parse(bit.function()?, &|name| self.resolve(name, bit.lane, depth))
    }
}

/// The attributes that control a flip-flop or a latch.
fn controls(group: &[u8]) -> Option<[&'static str; 5]> {
    match group.strip_suffix(b"_bank").unwrap_or(group) {
        b"ff" => Some(["clocked_on", "next_state", "clear", "preset", "clocked_on_also"]),
        b"latch" => Some(["enable", "data_in", "clear", "preset", "enable_also"]),
        _ => None,
    }
}

fn is_internal(pin: &PinGroups<'_>) -> bool {
    pin.bits.iter().all(|bit| bit.attribute("direction").is_some_and(|word| word == "internal"))
}

fn bus_span(bus: &LibertyStatement, types: [&Types<'_>; 2]) -> Result<Span> {
    let name = bus.attribute("bus_type").ok_or_else(|| bus.error("this bus has no bus_type"))?;
    let group = types.iter().find_map(|types| types.get(name));
    let group = group.ok_or_else(|| bus.error(format!("the bus_type {name:?} is not defined")))?;
    let index = |name| Result::Ok(number(group, name)?.map(|number| i64::from(number as i32)));
    let is_downto = group.attribute("downto").is_some_and(|word| word == "true");
    let span = match (index("bit_from")?, index("bit_to")?, index("bit_width")?) {
        (None, None, Some(width)) if is_downto => Span { left: width - 1, right: 0 },
        (None, None, Some(width)) => Span { left: 0, right: width - 1 },
        (left, right, _) => Span { left: left.unwrap_or(0), right: right.unwrap_or(0) },
    };
    match span.len() <= limits::BUS_BITS as u64 {
        true => Ok(span),
        false => Err(bus.error(format!("this bus has more than {} bits", limits::BUS_BITS))),
    }
}

fn number(group: &LibertyStatement, name: &'static str) -> Result<Option<f64>> {
    let value = |attribute: &LibertyStatement| {
        attribute.number.ok_or_else(|| attribute.error(format!("this {name} is not a number")))
    };
    group.named(name).next_back().map(value).transpose()
}
