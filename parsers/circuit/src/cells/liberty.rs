//! The cells of a Liberty file: their pins, buses, directions and area.

use super::syntax::{Reader, Statement};
use super::{Cell, CellPin, PinDirection};
use crate::constant::Span;
use crate::error::Result;
use bstr::{BStr, BString, ByteSlice};
use hashbrown::HashMap;
use std::path::Path;
use std::str::FromStr;

pub fn cells(file: &Path, text: &[u8]) -> Result<Vec<(BString, Cell)>> {
    let mut reader = Reader::new(file, text);
    let mut cells = Vec::new();
    for library in &reader.libraries()? {
        let meaning = Meaning { reader: &reader, types: types(library) };
        if let Some(include) = library.named("include_file").next() {
            let message = "include_file is not supported; put that file's text in its place";
            return Err(reader.error(include.offset, message));
        }
        for cell in library.named("cell") {
            let name = cell.values.first();
            let name = name.ok_or_else(|| reader.error(cell.offset, "this cell has no name"))?;
            cells.push(((*name).to_owned(), meaning.cell(cell)?));
        }
    }
    Ok(cells)
}

type Types<'s> = HashMap<&'s BStr, &'s Statement<'s>>;

fn types<'s>(group: &'s Statement<'s>) -> Types<'s> {
    group.named("type").filter_map(|group| Some((*group.values.first()?, group))).collect()
}

struct Meaning<'s> {
    reader: &'s Reader<'s>,
    types: Types<'s>,
}

impl Meaning<'_> {
    fn cell(&self, cell: &Statement<'_>) -> Result<Cell> {
        let (mut pins, own_types) = (Vec::new(), types(cell));
        let mut add = |name: &BStr, direction: Option<PinDirection>, span: Option<Span>| {
            let width = Some(span.map_or(1, |span| span.len() as usize));
            pins.extend(direction.map(|direction| CellPin {
                name: name.to_owned(),
                direction,
                width,
                span,
            }));
        };
        for group in &cell.members {
            match group.name.as_bytes() {
                b"pin" => {
                    let direction = self.direction(&[group])?;
                    group.values.iter().for_each(|name| add(name, direction, None));
                }
                b"bus" => {
                    let groups: Vec<_> = std::iter::once(group).chain(group.named("pin")).collect();
                    let (direction, span) =
                        (self.direction(&groups)?, self.span(group, &own_types)?);
                    group.values.iter().for_each(|name| add(name, direction, Some(span)));
                }
                b"bundle" => {
                    for name in group.named("members").flat_map(|members| &members.values) {
                        let own = group.named("pin").filter(|pin| pin.values.contains(name));
                        add(name, self.direction(&own.chain([group]).collect::<Vec<_>>())?, None);
                    }
                }
                _ => {}
            }
        }
        // After the signals, since connections by position leave them out.
        for group in cell.named("pg_pin") {
            let is_switched = group.attribute("direction").is_some_and(|word| word == "output")
                || group.attribute("pg_function").is_some();
            let direction =
                if is_switched { PinDirection::ThreeState } else { PinDirection::Power };
            group.values.iter().for_each(|name| add(name, Some(direction), None));
        }
        Ok(Cell::new(pins, self.number(cell, "area")?))
    }

    /// The first direction that `groups` state. An internal pin has none.
    fn direction(&self, groups: &[&Statement<'_>]) -> Result<Option<PinDirection>> {
        let Some(stated) = groups.iter().find_map(|group| group.named("direction").next()) else {
            return Ok(Some(PinDirection::Unknown));
        };
        let may_let_go = |group: &&Statement<'_>| {
            group.attribute("three_state").or(group.attribute("driver_type")).is_some()
        };
        Ok(Some(match stated.values.first().map_or(&b""[..], |word| word.as_bytes()) {
            b"input" => PinDirection::Input,
            b"output" if groups.iter().any(may_let_go) => PinDirection::ThreeState,
            b"output" => PinDirection::Output,
            b"inout" => PinDirection::Inout,
            b"internal" => return Ok(None),
            word => {
                let message = format!(
                    "a direction is input, output, inout or internal, not {:?}",
                    word.as_bstr()
                );
                return Err(self.reader.error(stated.offset, message));
            }
        }))
    }

    fn span(&self, bus: &Statement<'_>, own_types: &Types<'_>) -> Result<Span> {
        let fault = |message: String| self.reader.error(bus.offset, message);
        let name =
            bus.attribute("bus_type").ok_or_else(|| fault("this bus has no bus_type".into()))?;
        let group = own_types.get(name).or(self.types.get(name));
        let group = group.ok_or_else(|| fault(format!("the bus_type {name:?} is not defined")))?;
        let number = |name| Ok(self.number::<i32>(group, name)?.map(i64::from));
        Ok(match (number("bit_from")?, number("bit_to")?, number("bit_width")?) {
            (None, None, Some(width))
                if group.attribute("downto").is_some_and(|word| word == "true") =>
            {
                Span { left: width - 1, right: 0 }
            }
            (None, None, Some(width)) => Span { left: 0, right: width - 1 },
            (left, right, _) => Span { left: left.unwrap_or(0), right: right.unwrap_or(0) },
        })
    }

    fn number<T: FromStr>(&self, group: &Statement<'_>, name: &'static str) -> Result<Option<T>> {
        let parse = |attribute: &Statement<'_>| {
            let number =
                attribute.values.first().and_then(|text| text.to_str().ok()?.trim().parse().ok());
            number.ok_or_else(|| {
                self.reader.error(attribute.offset, format!("this {name} is not a number"))
            })
        };
        group.named(name).next().map(parse).transpose()
    }
}
