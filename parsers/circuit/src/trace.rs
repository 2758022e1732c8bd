//! The drivers and loads of one bit, followed through ports and `assign`s.

use crate::bits::{
    Attachment, Bit, FIRST_NET_BIT, Index, Logic, LogicKind, Lowered, OPEN, Pins, Wiring,
    constant_name,
};
use crate::error::{Error, Place, Result};
use crate::link::{Callee, Circuit, Gap, element_name};
use crate::path::{End, Step};
use crate::{PinDirection, limits};
use bstr::{BString, ByteSlice, ByteVec};
use gatebench_netlist::{Instance, InstanceId, Item};
use hashbrown::{HashMap, HashSet};

/// Something on a net: a pin of a leaf, a port of the top, a constant or an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Terminal {
    /// The path of the pin or port. A constant is spelled out, and what has no name is in `<>`.
    pub path: BString,
    /// The cell, if it is a pin.
    pub cell: Option<BString>,
    /// The connection, if it is a pin.
    pub pin: Option<TerminalPin>,
    /// Where it stands.
    pub place: Place,
}

/// A connection of an instance, as the netlist has it and as edits name it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TerminalPin {
    /// The instance.
    pub instance: InstanceId,
    /// The name of the pin, unless it is connected by position.
    pub name: Option<BString>,
    /// Its place in a list that goes by position, from 0.
    pub position: usize,
}

/// All that one bit is joined to. An inout pin is both a driver and a load.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Traced {
    /// Outputs of leaves, inputs of the top, constants and the results of expressions.
    pub drivers: Vec<Terminal>,
    /// Inputs and power pins of leaves, outputs of the top and the operands of expressions.
    pub loads: Vec<Terminal>,
    /// Pins whose direction is not known, and kept text.
    pub unknown: Vec<Terminal>,
    /// What could hide further drivers or loads.
    pub gaps: Vec<Gap>,
}

impl<'a> Index<'a> {
    fn new(circuit: &Circuit<'a>, unit: usize) -> Result<Self> {
        let mut wiring = Wiring::new(circuit, &circuit.units[unit])?;
        let (mut attachments, mut outside) = (Vec::new(), HashMap::new());
        let mut pins = Pins::new(circuit, unit, &wiring);
        for instance in circuit.units[unit].module.instances() {
            let lowered = pins.lower(instance)?;
            let is_hierarchy = circuit.inside(lowered.binding.callee).is_some();
            pins.for_each_bit(&lowered, |element, slot, pin, offset| {
                let (instance, element, offset, bit) =
                    (instance.id(), element as u32, offset as u32, pin.bit(offset));
                if let Some(port) = pin.slot.port.filter(|_| is_hierarchy) {
                    outside.insert((instance, element, port as u32, offset), bit);
                }
                if bit >= FIRST_NET_BIT {
                    attachments.push((
                        bit,
                        Attachment::Pin { instance, element, slot: slot as u32, offset },
                    ));
                }
            });
        }
        let in_pins = pins.lowerer.logic;
        wiring.logic.extend(in_pins);
        for (port, bits) in (0..).zip(&wiring.ports) {
            attachments.extend(
                (0..).zip(bits).map(|(offset, &bit)| (bit, Attachment::Port { port, offset })),
            );
        }
        for (index, Logic { inputs, outputs, .. }) in (0..).zip(&wiring.logic) {
            attachments.extend(
                inputs.iter().map(|&bit| (bit, Attachment::Logic { index, is_output: false })),
            );
            attachments.extend(
                outputs.clone().map(|bit| (bit, Attachment::Logic { index, is_output: true })),
            );
        }
        let constants = wiring.joins.ties.iter().chain(&wiring.joins.supplies);
        attachments.extend(constants.map(|&(bit, constant)| (bit, Attachment::Constant(constant))));
        attachments.iter_mut().for_each(|(bit, _)| *bit = wiring.classes.root(*bit));
        attachments.sort_by_key(|&(class, _)| class);
        Ok(Self { wiring, attachments, outside })
    }
}

/// One instance of a unit in the flattened design.
struct Frame<'a> {
    unit: usize,
    /// The frame that holds it, with its instance and element there.
    holder: Option<(usize, Instance<'a>, u32)>,
    prefix: BString,
}

struct Tracer<'c, 'a> {
    circuit: &'c Circuit<'a>,
    frames: Vec<Frame<'a>>,
    frame_indices: HashMap<(usize, InstanceId, u32), usize>,
    seen: HashSet<(usize, Bit)>,
    waiting: std::collections::VecDeque<(usize, Bit)>,
    /// The instance that was lowered last, with its unit: an array has many pins on one net.
    last: Option<((usize, InstanceId), Pins<'c, 'a>, Lowered<'c, 'a>)>,
    traced: Traced,
}

impl<'a> Circuit<'a> {
    /// What drives the bit that `path` names, and what it drives. The first call for a module visits
    /// all its pins; later ones take time only for what they find.
    ///
    /// # Errors
    /// Fails unless the path names exactly one bit of a net or pin.
    pub fn net(&self, path: impl AsRef<[u8]>) -> Result<Traced> {
        let target = self.target(path.as_ref().as_bstr())?;
        let top = target.steps.first().map_or(target.unit, |step| step.unit);
        let mut tracer = Tracer {
            circuit: self,
            frames: vec![Frame { unit: top, holder: None, prefix: BString::default() }],
            frame_indices: HashMap::new(),
            seen: HashSet::new(),
            waiting: Default::default(),
            last: None,
            traced: Traced::default(),
        };
        let enter = |frame, step: &Step<'a>| {
            tracer.enter(frame, step.instance, step.element.unwrap_or(0) as u32)
        };
        let frame = target.steps.iter().fold(0, enter);
        tracer.start(frame, target.end)?;
        let mut visits = 0;
        while let Some((frame, class)) = tracer.waiting.pop_front() {
            visits += tracer.visit(frame, class)?;
            if visits > limits::TERMINALS {
                return Err(Error::new(format!(
                    "this net has more than {} pins",
                    limits::TERMINALS
                )));
            }
        }
        let mut definitions: Vec<usize> =
            tracer.frames.iter().map(|frame| self.units[frame.unit].definition).collect();
        definitions.sort_unstable();
        definitions.dedup();
        let gaps =
            definitions.iter().flat_map(|&definition| self.definitions[definition].gaps(true));
        Ok(Traced { gaps: gaps.collect(), ..tracer.traced })
    }

    pub(crate) fn index(&self, unit: usize) -> Result<&Index<'a>> {
        let index = self.indexes[unit].get_or_init(|| Index::new(self, unit).map(Box::new));
        index.as_deref().map_err(Error::clone)
    }
}

impl<'a> Tracer<'_, 'a> {
    fn start(&mut self, frame: usize, end: End<'a>) -> Result<()> {
        let (step, key, index) = match end {
            End::Net(bit) => {
                return self.reach(
                    frame,
                    bit,
                    Item::Module(self.circuit.units[self.frames[frame].unit].module),
                );
            }
            End::Pin { step, key, index } => (step, key, index),
        };
        let Index { wiring, attachments, .. } = self.circuit.index(step.unit)?;
        let mut pins = Pins::new(self.circuit, step.unit, wiring);
        let (lowered, element) = (pins.lower(step.instance)?, step.element.unwrap_or(0));
        let slot = lowered.binding.slots.iter().position(|slot| slot.key == key).unwrap_or(0);
        let pin = pins.pin(&lowered, slot, element);
        let offset = match (index, pin.slot.span) {
            (None, _) => (pin.width() <= 1
                || pin.slot.width.is_none() && pin.size != crate::bits::Size::Exact)
                .then_some(0),
            (Some(index), Some(span)) => span.offset(index).map(|offset| offset as usize),
            (Some(index), None) => {
                usize::try_from(index).ok().filter(|&offset| offset < pin.width())
            }
        };
        let Some(offset) = offset else {
            let (count, example) =
                (crate::error::several(pin.width(), "bit"), pin.path(&lowered.name(element), 0));
            return Err(Error::new(format!(
                "the pin {key} has {count}; name one, such as '{example}'"
            )));
        };
        let mut bit = pin.bit(offset);
        if bit < FIRST_NET_BIT {
            self.add_pin(frame, step.instance, element, slot, offset)?;
        } else if bit >= wiring.end {
            // The results of logic in connections have the bits that the index gave them.
            let place = (step.instance.id(), element as u32, slot as u32, offset as u32);
            let is_it = |attachment: &Attachment| matches!(*attachment, Attachment::Pin { instance, element, slot, offset } if (instance, element, slot, offset) == place);
            bit = attachments
                .iter()
                .rfind(|(_, attachment)| is_it(attachment))
                .map_or(OPEN, |found| found.0);
        }
        self.reach(frame, bit, Item::Instance(step.instance))
    }

    fn enter(&mut self, holder: usize, instance: Instance<'a>, element: u32) -> usize {
        *self.frame_indices.entry((holder, instance.id(), element)).or_insert_with(|| {
            let (circuit, Frame { unit, prefix, .. }) = (self.circuit, &self.frames[holder]);
            let index = circuit.units[*unit].array(instance).map(|span| span.index(element.into()));
            let prefix = [&prefix[..], &element_name(instance, index), b"/"].concat().into();
            let Callee::Module(definition) = circuit.callee(instance) else {
                unreachable!("only modules are entered")
            };
            let unit = circuit.unit_of(*unit, instance, definition);
            self.frames.push(Frame { unit, holder: Some((holder, instance, element)), prefix });
            self.frames.len() - 1
        })
    }

    fn reach(&mut self, frame: usize, bit: Bit, item: Item<'a>) -> Result<()> {
        let unit = self.frames[frame].unit;
        if bit >= FIRST_NET_BIT {
            let class = self.circuit.index(unit)?.wiring.classes.root(bit);
            self.waiting.extend(self.seen.insert((frame, class)).then_some((frame, class)));
        } else if bit != OPEN {
            let place = Place::of_item(item, self.circuit.units[unit].module);
            self.add(
                PinDirection::Output,
                Terminal { path: constant_name(bit).into(), cell: None, pin: None, place },
            );
        }
        Ok(())
    }

    /// Takes all that is on one class of one frame, and tells how much that was.
    fn visit(&mut self, frame: usize, class: Bit) -> Result<usize> {
        let (circuit, Frame { unit, holder, .. }) = (self.circuit, &self.frames[frame]);
        let (unit, holder, module) = (*unit, *holder, circuit.units[*unit].module);
        let Index { wiring, attachments, .. } = circuit.index(unit)?;
        let from = &attachments[attachments.partition_point(|entry| entry.0 < class)..];
        let on_class = &from[..from.partition_point(|entry| entry.0 == class)];
        let mut last_logic = None;
        for &(_, attachment) in on_class {
            match (attachment, holder) {
                (Attachment::Constant(constant), _) => {
                    self.reach(frame, constant, Item::Module(module))?
                }
                (Attachment::Port { port, offset }, Some((holder, instance, element))) => {
                    let outside = &circuit.index(self.frames[holder].unit)?.outside;
                    let bit = outside.get(&(instance.id(), element, port, offset));
                    self.reach(holder, bit.copied().unwrap_or(OPEN), Item::Instance(instance))?;
                }
                (Attachment::Port { port, offset }, None) => {
                    let pin = &circuit.interface(unit).pins()[port as usize];
                    let direction = match pin.direction {
                        PinDirection::Input => PinDirection::Output,
                        PinDirection::Output | PinDirection::ThreeState => PinDirection::Input,
                        other => other,
                    };
                    let path = wiring.port_name(pin, port as usize, offset as usize);
                    self.add(
                        direction,
                        Terminal { path, cell: None, pin: None, place: Place::of_module(module) },
                    );
                }
                (Attachment::Logic { index, is_output }, _)
                    if last_logic.replace((index, is_output)) != Some((index, is_output)) =>
                {
                    self.add_logic(frame, &wiring.logic[index as usize], is_output);
                }
                (Attachment::Logic { .. }, _) => {}
                (Attachment::Pin { instance, element, slot, offset }, _) => {
                    let instance =
                        circuit.netlist.instance(instance).expect("the index is of this netlist");
                    let binding = circuit.binding(instance);
                    match circuit.inside(binding.callee).and(binding.slots[slot as usize].port) {
                        Some(port) => {
                            let inner = self.enter(frame, instance, element);
                            let bits = &circuit.index(self.frames[inner].unit)?.wiring.ports[port];
                            self.reach(
                                inner,
                                bits.get(offset as usize).copied().unwrap_or(OPEN),
                                Item::Instance(instance),
                            )?;
                        }
                        None => self.add_pin(
                            frame,
                            instance,
                            element as usize,
                            slot as usize,
                            offset as usize,
                        )?,
                    }
                }
            }
        }
        Ok(on_class.len())
    }

    fn add_pin(
        &mut self,
        frame: usize,
        instance: Instance<'a>,
        element: usize,
        slot: usize,
        offset: usize,
    ) -> Result<()> {
        let Frame { unit, prefix, .. } = &self.frames[frame];
        let (pins, lowered) = match self.last.take() {
            Some((last, pins, lowered)) if last == (*unit, instance.id()) => (pins, lowered),
            _ => {
                let mut pins = Pins::new(self.circuit, *unit, &self.circuit.index(*unit)?.wiring);
                let lowered = pins.lower(instance)?;
                (pins, lowered)
            }
        };
        let (unit, pin) = (*unit, pins.pin(&lowered, slot, element));
        let path = pin.path(&[&prefix[..], &lowered.name(element)].concat(), offset);
        let cell = Some(instance.cell().to_owned());
        let is_named = instance.shape().pins().any(|name| name.is_some());
        let name = is_named.then(|| pin.slot.key.text().into());
        let own = Some(TerminalPin { instance: instance.id(), name, position: slot });
        self.add(
            pin.slot.direction_of(offset),
            Terminal { path, cell, pin: own, place: Place::of_instance(instance) },
        );
        self.last = Some(((unit, instance.id()), pins, lowered));
        Ok(())
    }

    fn add_logic(&mut self, frame: usize, logic: &Logic<'a>, is_output: bool) {
        let Frame { unit, prefix, .. } = &self.frames[frame];
        let place = Place::of_item(logic.item, self.circuit.units[*unit].module);
        let (direction, what) = match logic.kind {
            LogicKind::Pull | LogicKind::Wired => return,
            LogicKind::Text => (PinDirection::Unknown, "<kept text>".to_owned()),
            kind => {
                let direction = if is_output { PinDirection::Output } else { PinDirection::Input };
                let direction =
                    if kind == LogicKind::Vague { PinDirection::Unknown } else { direction };
                (direction, format!("<expression at line {}>", place.line))
            }
        };
        let mut path = prefix.clone();
        path.push_str(what);
        self.add(direction, Terminal { path, cell: None, pin: None, place });
    }

    fn add(&mut self, direction: PinDirection, terminal: Terminal) {
        match direction {
            PinDirection::Output | PinDirection::ThreeState => self.traced.drivers.push(terminal),
            PinDirection::Input | PinDirection::Power => self.traced.loads.push(terminal),
            PinDirection::Unknown => self.traced.unknown.push(terminal),
            PinDirection::Inout => {
                self.traced.drivers.push(terminal.clone());
                self.traced.loads.push(terminal);
            }
        }
    }
}
