//! Which pin each connection of an instance goes to. That is worked out once for each shape.

use super::{Callee, Circuit};
use crate::cells::terminal_direction;
use crate::constant::Span;
use crate::{CellPin, PinDirection, fingerprint};
use bstr::{BStr, BString, ByteSlice};
use gatebench_netlist::Instance;
use hashbrown::HashSet;
use std::fmt;

/// What tells a pin or a parameter from the others: its name, where that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key<'a> {
    Name(&'a BStr),
    Position(usize),
}

impl Key<'_> {
    /// Unlike its display, this keeps bytes that are not UTF-8.
    pub fn text(self) -> Vec<u8> {
        match self {
            Self::Name(name) => name.to_vec(),
            Self::Position(position) => position.to_string().into_bytes(),
        }
    }
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Position(position) => position.fmt(f),
        }
    }
}

/// A connection, or a pin that `.*` connects.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub key: Key<'a>,
    pub direction: PinDirection,
    pub width: Option<usize>,
    pub span: Option<Span>,
    /// Its place among the ports of the callee, if that is a module.
    pub port: Option<usize>,
    /// Whether the callee is known to have no such pin.
    pub is_missing: bool,
}

impl Slot<'_> {
    /// `instance/pin`, with an index if the pin is a bus.
    pub fn path(&self, instance: &[u8], offset: usize) -> BString {
        let index =
            self.span.map_or(String::new(), |span| format!("[{}]", span.index(offset as u64)));
        [instance, b"/", &self.key.text(), index.as_bytes()].concat().into()
    }
}

pub struct Binding<'a> {
    pub callee: Callee<'a>,
    /// One for each connection but `.*`, in their order; then those of `.*`.
    pub slots: Vec<Slot<'a>>,
    /// Indices of `slots`, sorted by key.
    pub sorted: Vec<usize>,
    /// Whether it has a `.*` whose pins are unknown.
    pub has_blind_wildcard: bool,
    /// Whether a pin is missing or named twice.
    pub is_faulty: bool,
    /// Whether it is a leaf whose pins are all listed, and none is known to be a bus.
    pub is_scalar: bool,
    /// Sums up the cell and the set of keys.
    pub signature: u64,
}

impl<'a> Binding<'a> {
    /// What a pin of `instance` does to its net. A gate with a strength may be overridden.
    #[inline(always)]
    pub fn direction(&self, instance: Instance<'a>, slot: &Slot<'a>) -> PinDirection {
        match (self.callee, slot.direction) {
            (Callee::Gate, PinDirection::Output) if instance.strength().next().is_some() => {
                PinDirection::ThreeState
            }
            (_, direction) => direction,
        }
    }
}

impl<'a> Circuit<'a> {
    #[inline]
    pub(crate) fn binding(&self, instance: Instance<'a>) -> &Binding<'a> {
        self.bindings[instance.shape().index()].get_or_init(|| Box::new(self.bind(instance)))
    }

    fn bind(&self, instance: Instance<'a>) -> Binding<'a> {
        let callee = self.callee(instance);
        let liberty = if let Callee::Liberty(cell) = callee { Some(cell) } else { None };
        // A module beside a Liberty cell gives the order of the pins, and any that the cell lacks.
        let definition =
            self.definition_named(instance.cell()).filter(|_| !instance.is_primitive());
        let interface = definition.map(|definition| self.interface(definition));
        let names: Vec<Option<&'a BStr>> = match (definition, liberty) {
            (Some(definition), _) => {
                let ports = self.definitions[definition].module.ports();
                let net_name = |(net, bit): (gatebench_netlist::Net<'a>, Option<u32>)| {
                    bit.is_none().then(|| net.name())
                };
                ports.map(|port| port.pin().or_else(|| net_name(port.as_net()?))).collect()
            }
            (None, Some(cell)) => cell.pins().iter().map(|pin| Some(pin.name.as_bstr())).collect(),
            (None, None) => Vec::new(),
        };
        let count = instance.connections().len();
        let slot = |name: Option<&'a BStr>, position: usize| {
            let is_positional = name.is_none();
            let name = name.or_else(|| *names.get(position)?);
            let port = interface.and_then(|cell| match is_positional {
                true => (position < names.len()).then_some(position),
                false => cell.position(name?),
            });
            let of_module = || Some(&interface?.pins()[port?]);
            let pin: Option<&CellPin> = liberty.and_then(|cell| cell.pin(name?)).or_else(of_module);
            let is_gate = matches!(callee, Callee::Gate);
            Slot {
                key: name.map_or(Key::Position(position), Key::Name),
                direction: match pin {
                    Some(pin) => pin.direction,
                    None if is_gate && is_positional => {
                        terminal_direction(instance.cell(), position, count)
                    }
                    None => PinDirection::Unknown,
                },
                width: if is_gate { Some(1) } else { pin.and_then(CellPin::width) },
                span: pin.and_then(|pin| pin.span),
                port: port.filter(|_| liberty.is_none()),
                is_missing: pin.is_none() && (liberty.is_some() || interface.is_some()),
            }
        };
        let listed =
            instance.connections().enumerate().filter(|(_, connection)| !connection.is_wildcard());
        let mut slots: Vec<Slot<'a>> =
            listed.map(|(position, connection)| slot(connection.pin(), position)).collect();
        let has_wildcard = slots.len() < count;
        if has_wildcard {
            let mut taken: HashSet<Key<'a>> = slots.iter().map(|slot| slot.key).collect();
            let implied = names.iter().flatten().filter(|name| taken.insert(Key::Name(name)));
            slots.extend(implied.map(|&name| slot(Some(name), 0)));
        }
        let mut sorted: Vec<usize> = (0..slots.len()).collect();
        sorted.sort_by_key(|&slot| slots[slot].key);
        let is_faulty = slots.iter().any(|slot| slot.is_missing)
            || sorted.windows(2).any(|pair| slots[pair[0]].key == slots[pair[1]].key);
        let has_blind_wildcard = has_wildcard && matches!(callee, Callee::Undefined);
        let is_scalar = !is_faulty
            && !has_wildcard
            && self.inside(callee).is_none()
            && definition.is_none_or(|definition| self.units[definition].variants.is_none())
            && slots.iter().all(|slot| slot.width.is_none_or(|width| width == 1));
        let keys: Vec<Key<'a>> = sorted.iter().map(|&slot| slots[slot].key).collect();
        let signature = fingerprint((instance.cell(), instance.is_primitive(), keys));
        Binding { callee, slots, sorted, has_blind_wildcard, is_faulty, is_scalar, signature }
    }
}
