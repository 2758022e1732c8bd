//! Works out the [`Binding`] of each shape, on first use.

use super::{Binding, Callee, Circuit, Definition, Key, Slot};
use crate::cells::terminal_direction;
use crate::{CellPin, PinDirection, fingerprint};
use bstr::{BStr, ByteSlice};
use gatebench_netlist::{Connection, Instance};
use hashbrown::HashSet;

impl<'a> Circuit<'a> {
    #[inline]
    pub(crate) fn binding(&self, instance: Instance<'a>) -> &Binding<'a> {
        self.bindings[instance.shape().index()].get_or_init(|| Box::new(self.bind(instance)))
    }

    /// Whether it connects an undefined cell by `.*`.
    pub(crate) fn has_blind_wildcard(&self, definition: &Definition<'a>) -> bool {
        definition.uses.iter().any(|used| self.binding(used.first).has_blind_wildcard)
    }

    fn bind(&self, instance: Instance<'a>) -> Binding<'a> {
        let callee = self.callee(instance);
        let liberty = if let Callee::Liberty(cell) = callee { Some(cell) } else { None };
        // A module beside a Liberty cell gives the order of the pins, and any that the cell lacks.
        let definition =
            self.definition_named(instance.cell()).filter(|_| !instance.is_primitive());
        let interface = definition.map(|definition| self.interface(definition));
        let count = instance.connections().len();
        let has_wildcard = instance.connections().any(|connection| connection.is_wildcard());
        let names: Vec<Option<&'a BStr>> = match (definition, liberty) {
            (Some(definition), _) => {
                self.definitions[definition].module.ports().map(Connection::port_name).collect()
            }
            // The order of a library's pins means nothing, unless a caller says so.
            (None, Some(cell)) if has_wildcard || self.library.has_ordered_pins => {
                cell.pins().iter().map(|pin| Some(pin.name.as_bstr())).collect()
            }
            (None, _) => Vec::new(),
        };
        let slot = |name: Option<&'a BStr>, position: usize| {
            let is_positional = name.is_none();
            let name = name.or_else(|| *names.get(position)?);
            let port = interface.and_then(|cell| match is_positional {
                true => (position < names.len()).then_some(position),
                false => cell.position(name?),
            });
            let of_module = || Some(&interface?.pins()[port?]);
            let of_liberty = liberty.and_then(|cell| cell.pin(name?));
            let pin: Option<&CellPin> = of_liberty.or_else(of_module);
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
                liberty: of_liberty,
                is_missing: pin.is_none() && (liberty.and(name).is_some() || interface.is_some()),
            }
        };
        let listed =
            instance.connections().enumerate().filter(|(_, connection)| !connection.is_wildcard());
        let mut slots: Vec<Slot<'a>> =
            listed.map(|(position, connection)| slot(connection.pin(), position)).collect();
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
