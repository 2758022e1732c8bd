//! Follows a bit through ports and `assign`s, to all that drives it and all that it drives.

use super::contacts::{Contact, item_of};
use super::design::Query;
use super::frames::{Frames, Occurrence};
use super::path::{End, pin_offset};
use super::scope::{Found, NetBit};
use super::slots::{PinSlot, port_direction};
use crate::error::{Error, Result};
use crate::limits::TERMINALS;
use crate::link::Gap;
use crate::{PinDirection, constant};
use bstr::{BString, ByteSlice};
use gatebench_netlist::{Expr, Item, PinKey, Site};
use hashbrown::HashSet;
use std::collections::VecDeque;

/// The bit that a question is about.
#[derive(Clone, Copy, Debug)]
pub enum Probe<'p> {
    /// A net or a pin, such as `core/sum[3]` or `core/U7/Y`.
    Path(&'p [u8]),
    /// A pin of an instance, with an index if it is a bus.
    Pin(&'p Occurrence, PinKey<'p>, Option<i64>),
}

/// Where a net ends.
#[derive(Clone, Copy)]
pub enum Stop<'a> {
    Pin {
        slot: PinSlot<'a>,
        element: u64,
        offset: u64,
    },
    Port {
        position: usize,
        offset: u64,
    },
    Constant(u8),
    /// Operators that drive it.
    Result(Expr<'a>),
    /// Operators that read it.
    Operand(Site<'a>),
    Vague,
    Text,
}

pub struct Hit<'a> {
    pub frame: usize,
    pub stop: Stop<'a>,
    pub item: Item<'a>,
    /// What it does to the net.
    pub direction: PinDirection,
}

pub struct Tracer<'a> {
    pub query: Query<'a>,
    /// That of the bit that it started from.
    pub path: BString,
    pub frames: Frames<'a>,
    pub hits: Vec<Hit<'a>>,
    pub gaps: Vec<Gap>,
    seen: HashSet<(usize, NetBit<'a>)>,
    waiting: VecDeque<(usize, NetBit<'a>)>,
}

impl<'a> Tracer<'a> {
    pub fn new(query: Query<'a>, probe: Probe<'_>) -> Result<Self> {
        let (frames, frame, end, path) = match probe {
            Probe::Path(path) => {
                let (frames, frame, end) = query.find_bit(path.as_bstr())?;
                (frames, frame, end, path.into())
            }
            Probe::Pin(occurrence, key, index) => {
                let instance = query.netlist.instance(occurrence.instance);
                let instance =
                    instance.ok_or_else(|| Error::new("this instance has been removed"))?;
                let (mut frames, element) = (Frames::default(), occurrence.element.unwrap_or(0));
                let frame = frames.reach(&query, occurrence, instance.module())?;
                let slot = query.slot(&frames.all[frame].scope, instance, key);
                let slot = slot
                    .ok_or_else(|| Error::of_instance(instance, format!("it has no pin {key}")))?;
                if slot.elements() > 1 && occurrence.element.is_none() {
                    let cause =
                        format!("it is an array; name one element, as in '{}'", slot.path(0, 0));
                    return Err(Error::of_instance(instance, cause));
                }
                let offset = pin_offset(&slot, element, index)?;
                let path = slot.path_after(&frames.prefix(frame), element, offset);
                (frames, frame, End::Pin { slot: slot.into(), element, offset }, path)
            }
        };
        let (hits, gaps, seen, waiting) = Default::default();
        let mut tracer = Self { query, path, frames, hits, gaps, seen, waiting };
        match end {
            End::Net(bit) => tracer.reach_bit(frame, bit),
            End::Pin { slot, element, offset } => {
                // A net leads back to the pin.
                if !matches!(tracer.leave_pin(frame, &slot, element, offset), Found::Net(_)) {
                    tracer.touch(frame, Contact::Pin { slot: *slot, element, offset })?;
                }
            }
        }
        Ok(tracer)
    }

    /// Visits all that has been reached, and all that is joined to it.
    pub fn run(&mut self) -> Result<()> {
        let query = self.query;
        while let Some((frame, bit)) = self.waiting.pop_front() {
            let (scope, first, mut outcome) =
                (self.frames.all[frame].scope.clone(), self.hits.len(), Ok(()));
            query.contacts(&scope, bit, &mut |contact| {
                if self.hits.len() + self.frames.all.len() > TERMINALS {
                    outcome = Err(Error::new(format!("this net has more than {TERMINALS} pins")));
                } else if outcome.is_ok() {
                    outcome = self.touch(frame, contact);
                }
            });
            outcome?;
            let mut is_power = None;
            for hit in
                self.hits[first..].iter_mut().filter(|hit| hit.direction == PinDirection::Unknown)
            {
                if matches!(hit.stop, Stop::Pin { slot, .. } if slot.callee.cell.is_some() && slot.formal.name.is_some())
                    && *is_power.get_or_insert_with(|| query.is_power_net(scope.module, bit.net))
                {
                    hit.direction = PinDirection::Power;
                }
            }
        }
        Ok(())
    }

    pub fn reach_bit(&mut self, frame: usize, bit: NetBit<'a>) {
        self.waiting.extend(self.seen.insert((frame, bit)).then_some((frame, bit)));
    }

    /// Goes from a pin to what is connected to it, and gives that.
    pub fn leave_pin(
        &mut self,
        frame: usize,
        slot: &PinSlot<'a>,
        element: u64,
        offset: u64,
    ) -> Found<'a> {
        let found = slot.outside(&self.frames.all[frame].scope, element, offset);
        self.reach(frame, found, Item::Instance(slot.instance));
        found
    }

    fn reach(&mut self, frame: usize, found: Found<'a>, item: Item<'a>) {
        let (stop, direction) = match found {
            Found::Net(bit) => return self.reach_bit(frame, bit),
            Found::Nothing | Found::Constant(constant::OPEN) => return,
            Found::Constant(digit) => (Stop::Constant(digit), PinDirection::Output),
            Found::Logic(expr) => (Stop::Result(expr), PinDirection::Output),
            Found::Vague => (Stop::Vague, PinDirection::Unknown),
        };
        self.hits.push(Hit { frame, stop, item, direction });
    }

    pub fn touch(&mut self, frame: usize, contact: Contact<'a>) -> Result<()> {
        let (scope, holder) = (self.frames.all[frame].scope.clone(), self.frames.all[frame].holder);
        let module = scope.module;
        let (stop, item, direction) = match (contact, holder) {
            (Contact::Port { position, offset }, Some((outer, instance, element))) => {
                if std::mem::take(&mut self.frames.all[frame].is_guess) {
                    let what = "has several instances, and only the first is followed";
                    self.gaps.push(Gap::new(module, what));
                }
                let holder = &self.frames.all[outer].scope;
                if let Some(slot) = self.query.slot_of_port(holder, instance, module, position) {
                    self.leave_pin(outer, &slot, element, offset);
                }
                return Ok(());
            }
            (Contact::Port { position, offset }, None) => {
                let direction = match port_direction(module, module.port(position)) {
                    PinDirection::Input => PinDirection::Output,
                    PinDirection::Output => PinDirection::Input,
                    other => other,
                };
                (Stop::Port { position, offset }, Item::Module(module), direction)
            }
            (Contact::Pin { slot, element, offset }, _) => {
                let item = Item::Instance(slot.instance);
                if let Some((child, port)) = slot.callee.inside().zip(slot.formal.port) {
                    let inner = self.frames.enter((frame, slot.instance, element), child)?;
                    let scope = &self.frames.all[inner].scope;
                    let found = child.port(port).expr().map(|expr| scope.at(expr, offset, None));
                    found.into_iter().for_each(|found| self.reach(inner, found, item));
                    return Ok(());
                }
                (Stop::Pin { slot, element, offset }, item, slot.direction(offset))
            }
            (Contact::Across { other, item, .. }, _) => {
                self.reach(frame, other, item);
                return Ok(());
            }
            (Contact::Operand(site), _) => {
                (Stop::Operand(site), item_of(&scope, site), PinDirection::Input)
            }
            (Contact::Vague(item), _) => (Stop::Vague, item, PinDirection::Unknown),
            (Contact::Text, _) => (Stop::Text, Item::Module(module), PinDirection::Unknown),
        };
        self.hits.push(Hit { frame, stop, item, direction });
        Ok(())
    }

    pub fn into_gaps(self) -> Vec<Gap> {
        Gap::distinct(self.frames.gaps().into_iter().chain(self.gaps))
    }
}
