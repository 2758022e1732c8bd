//! Connects, adds, renames and removes the pins of an instance.
//!
//! An instance of many pins is changed in place, so that it costs no more than one of few.

use super::editor::{Editor, check_spelling};
use super::error::{Edit, EditError};
use super::key::PinKey;
use super::removal::{Removed, Wires};
use super::sketch::{InstanceSketch, ListEntry};
use super::value::Value;
use crate::diagnostic::quoted;
use crate::index::{Change, User};
use crate::model::changes::NewInstance;
use crate::model::link::{Target, WideLink};
use crate::model::segment::InstanceDetail;
use crate::model::shapes::MANY_PINS;
use crate::{Instance, InstanceId, Module, Netlist};

impl Editor<'_> {
    /// Connects a pin, which is added if the instance does not list it. Empty text leaves it open.
    /// A net that is left without any connection stays.
    pub fn connect(&mut self, id: InstanceId, pin: PinKey<'_>, text: impl AsRef<[u8]>) -> Edit {
        let (instance, value) = (self.instance(id)?, self.connection(id.module, text.as_ref())?);
        let refuse = |cause: String| EditError::of_instance(instance, cause);
        let position = place_of_pin(instance, pin)?;
        if instance.is_primitive() && value.is_none() {
            return Err(refuse("a terminal of a gate primitive cannot be open".into()));
        }
        let home = self.module(id.module)?;
        let mut nets =
            value.iter().flat_map(Value::nets).filter_map(|net| home.entry.scope.net(net));
        if let Some(late) = nets.find(|&net| home.declares_after(net, User::Instance(id))) {
            return Err(refuse(format!("{} is declared only after it", quoted(late.name()))));
        }
        drop(nets);
        if position < instance.connections().len() {
            let nets = nets_on(instance, position).collect();
            self.netlist.set_pin(id, position, value);
            self.netlist.release(id.module, nets, Wires::Keep, &mut Removed::default());
            return Ok(());
        }
        if let PinKey::Name(name) = pin {
            check_spelling(name)?;
            // A pin that both kinds of branch connected would stand twice.
            if instance.line() > 0 && home.has_untaken_pin(name) {
                return Err(untaken_pin(instance, name));
            }
        }
        let module = self.netlist.find_module(instance.cell()).filter(|_| !instance.is_primitive());
        module.map(|module| module.check_port(pin)).transpose().map_err(refuse)?;
        self.netlist.add_pin(id, ListEntry::new(pin, value));
        Ok(())
    }

    /// Leaves a pin open, as `.A()`.
    pub fn disconnect(&mut self, id: InstanceId, pin: PinKey<'_>) -> Edit {
        let instance = self.instance(id)?;
        if !instance.has_wildcard() {
            instance.listed_pin(pin)?;
        }
        self.connect(id, pin, "")
    }

    /// Takes connections out of an instance's list. In a list by position, or beside a `.*`, they stay
    /// as open ones, since other pins would otherwise take their place.
    pub fn remove_pins(&mut self, id: InstanceId, pins: &[PinKey<'_>], wires: Wires) -> Edit {
        let instance = self.instance(id)?;
        let positions = pins.iter().map(|&pin| instance.listed_pin(pin));
        let mut positions = positions.collect::<Edit<Vec<_>>>()?;
        if instance.is_primitive() && !pins.is_empty() {
            return Err(EditError::of_instance(
                instance,
                "a gate primitive needs all its terminals",
            ));
        }
        positions.sort_unstable();
        positions.dedup();
        let nets = positions.iter().flat_map(|&position| nets_on(instance, position)).collect();
        if matches!(pins, [PinKey::Position(_), ..]) || instance.has_wildcard() {
            positions.into_iter().for_each(|position| self.netlist.set_pin(id, position, None));
        } else {
            self.netlist.take_pins(id, &positions);
        }
        self.netlist.release(id.module, nets, wires, &mut Removed::default());
        Ok(())
    }
}

pub(super) fn untaken_pin(instance: Instance<'_>, pin: &[u8]) -> EditError {
    let cause = format!("an `ifdef branch that is not taken may connect {}", quoted(pin));
    EditError::of_instance(instance, cause)
}

pub(super) fn nets_on(instance: Instance<'_>, position: usize) -> impl Iterator<Item = u32> {
    instance.connection(position).nets().map(|net| net.id)
}

fn place_of_pin(instance: Instance<'_>, pin: PinKey<'_>) -> Edit<usize> {
    let mut names = instance.shape().pins();
    let (count, is_named) = (names.len(), names.next().map(|first| first.is_some()));
    pin.place(count, is_named, |name| instance.find_pin(name)).map_err(|cause| {
        EditError::of_instance(instance, format!("it can have no pin {pin}: {cause}"))
    })
}

impl Instance<'_> {
    /// The position of a pin that it lists.
    ///
    /// # Errors
    /// Fails if it lists no such pin.
    pub fn listed_pin(self, pin: PinKey<'_>) -> Edit<usize> {
        Some(place_of_pin(self, pin)?)
            .filter(|&position| position < self.connections().len())
            .ok_or_else(|| EditError::of_instance(self, format!("it has no pin {pin}")))
    }
}

impl Module<'_> {
    pub(super) fn check_port(self, key: PinKey<'_>) -> Result<(), String> {
        let is_there = match key {
            PinKey::Name(name) => name.is_empty() || self.find_port(name).is_some(),
            PinKey::Position(position) => position < self.ports().len(),
        };
        if is_there { Ok(()) } else { Err(format!("{} has no port {key}", quoted(self.name()))) }
    }
}

impl Netlist {
    /// Has an instance stand in its module's side segment, where it can be changed in place.
    pub(super) fn move_aside(&mut self, id: InstanceId) {
        let Some(read) = self.instance(id).filter(|it| it.context.segment.source.is_some()) else {
            return;
        };
        let links: Vec<_> = read.connections().map(|pin| pin.wide).collect();
        let has_tree = |link: &WideLink| {
            link.attributes.is_some() || matches!(link.target, Target::Expression(_))
        };
        if read.detail() != InstanceDetail::default() || links.iter().any(has_tree) {
            return InstanceSketch::of(read).replace(self, id);
        }
        // The indexes hold ids, which stay, and the places of trees, of which it has none.
        let (name, shape, detail) = (&read.name().to_vec(), read.shape().id(), read.detail());
        self.replace_instance(id, NewInstance { name, shape, links: &links, detail });
    }

    /// Changes a narrow instance through a sketch, and says so. A wide one is only moved aside.
    fn change_narrow(&mut self, id: InstanceId, change: impl FnOnce(&mut Vec<ListEntry>)) -> bool {
        let narrow = self.instance(id).filter(|it| it.connections().len() < MANY_PINS);
        let Some(mut sketch) = narrow.map(InstanceSketch::of) else {
            self.move_aside(id);
            return false;
        };
        change(&mut sketch.pins);
        sketch.replace(self, id);
        true
    }

    pub(super) fn set_pin(&mut self, id: InstanceId, position: usize, value: Option<Value>) {
        let Some(instance) = self.instance(id) else { return };
        let old = instance.connection(position);
        if Value::of_target(old.context, old.wide.target) == value {
            return;
        }
        if instance.connections().len() == 1 {
            self.change_narrow(id, |pins| pins[0].value = value);
            return;
        }
        self.move_aside(id);
        self.track_pin(id, position, Change::Goes);
        let target = Value::store_target(value.as_ref(), self.side_segment(id.module));
        self.set_link(id, position, target);
        self.track_pin(id, position, Change::Comes);
    }

    pub(super) fn add_pin(&mut self, id: InstanceId, pin: ListEntry) {
        let mut pin = Some(pin);
        self.change_narrow(id, |pins| pins.extend(pin.take()));
        if let Some(ListEntry { name, value, .. }) = pin {
            let position = self.push_link(id, name.as_deref());
            self.set_pin(id, position, value);
        }
    }

    /// `positions` are sorted.
    pub(super) fn take_pins(&mut self, id: InstanceId, positions: &[usize]) {
        for (count, &position) in positions.iter().enumerate().rev() {
            let rest = positions[..=count].iter().rev();
            if self.change_narrow(id, |pins| rest.for_each(|&at| drop(pins.remove(at)))) {
                return;
            }
            self.track_pin(id, position, Change::Goes);
            self.remove_link(id, position);
        }
    }

    pub(super) fn rename_pin(&mut self, id: InstanceId, position: usize, name: &[u8]) {
        if !self.change_narrow(id, |pins| pins[position].name = Some(name.into())) {
            self.rename_link(id, position, name);
        }
    }
}
