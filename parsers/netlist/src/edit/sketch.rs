//! An instance that belongs to no segment, while it is being changed.

use super::PinKey;
use super::uses::User;
use super::value::Value;
use crate::model::changes::NewInstance;
use crate::model::link::WideLink;
use crate::model::segment::{InstanceDetail, Modifiers};
use crate::model::shapes::ShapeKey;
use crate::{Instance, InstanceId, ModuleId, Netlist};

#[derive(Default)]
pub(super) struct Sketch {
    pub name: Vec<u8>,
    pub cell: Vec<u8>,
    pub is_primitive: bool,
    pub pins: Vec<Entry>,
    pub parameters: Option<Value>,
    attributes: Option<Value>,
    strength: Option<Value>,
    range: Option<Value>,
}

/// A connection or a parameter.
#[derive(Default)]
pub(super) struct Entry {
    pub name: Option<Box<[u8]>>,
    pub value: Option<Value>,
    pub attributes: Option<Value>,
}

impl Sketch {
    pub fn new(cell: &[u8], name: &[u8]) -> Self {
        Self { name: name.into(), cell: cell.into(), ..Self::default() }
    }

    pub fn of(instance: Instance<'_>) -> Self {
        let InstanceDetail { modifiers, range } = instance.detail();
        let copy = |tree: Option<_>| tree.map(|tree| Value::of_tree(instance.context, tree));
        let pins = instance.connections().map(|connection| Entry {
            name: connection.pin().map(|pin| pin.to_vec().into()),
            value: Value::of_target(instance.context, connection.wide.target),
            attributes: copy(connection.wide.attributes),
        });
        Self {
            is_primitive: instance.is_primitive(),
            pins: pins.collect(),
            parameters: copy(modifiers.parameters),
            attributes: copy(modifiers.attributes),
            strength: copy(modifiers.strength),
            range: copy(range),
            ..Self::new(instance.cell(), instance.name())
        }
    }

    fn store<T>(
        &self,
        netlist: &mut Netlist,
        module: ModuleId,
        put: impl FnOnce(&mut Netlist, NewInstance<'_>) -> T,
    ) -> T {
        let mut key = ShapeKey::default();
        key.begin(&self.cell, self.is_primitive);
        // `()` has no connection, so one open one by position cannot be written.
        let pins = match &self.pins[..] {
            [Entry { name: None, value: None, attributes: None }] => &[],
            pins => pins,
        };
        pins.iter().for_each(|pin| key.push_pin(pin.name.as_deref()));
        let shape = netlist.shapes.intern(&key);
        let side = netlist.side_segment(module);
        let link = |pin: &Entry| WideLink {
            target: Value::store_target(pin.value.as_ref(), side),
            attributes: pin.attributes.as_ref().map(|attributes| attributes.store(side)),
            port_name: None,
        };
        let links: Vec<WideLink> = pins.iter().map(link).collect();
        let [attributes, strength, parameters, range] =
            [&self.attributes, &self.strength, &self.parameters, &self.range]
                .map(|value| value.as_ref().map(|value| value.store(side)));
        let detail =
            InstanceDetail { modifiers: Modifiers { attributes, strength, parameters }, range };
        put(netlist, NewInstance { name: &self.name, shape, links: &links, detail })
    }

    pub fn append_to(&self, netlist: &mut Netlist, module: ModuleId) -> InstanceId {
        let id = self.store(netlist, module, |netlist, new| netlist.append_instance(module, new));
        netlist.count_user(module, User::Instance(id), 1);
        id
    }

    pub fn replace(&self, netlist: &mut Netlist, id: InstanceId) {
        netlist.count_user(id.module, User::Instance(id), -1);
        self.store(netlist, id.module, |netlist, new| netlist.replace_instance(id, new));
        netlist.count_user(id.module, User::Instance(id), 1);
    }
}

impl Entry {
    /// An open one.
    pub fn new(key: PinKey<'_>) -> Self {
        let name = if let PinKey::Name(name) = key { Some(name.into()) } else { None };
        Self { name, ..Self::default() }
    }
}

/// Where `key` stands among entries with these `names`. Their number means that it can be added.
pub(super) fn place_of<'a>(
    key: PinKey<'_>,
    names: impl ExactSizeIterator<Item = Option<&'a [u8]>>,
) -> Result<usize, String> {
    let (count, mut names) = (names.len(), names.peekable());
    match (key, names.peek()) {
        (PinKey::Name([]), _) => Err("a name cannot be empty".into()),
        (PinKey::Name(_), Some(None)) => Err("its list goes by position".into()),
        (PinKey::Position(_), Some(Some(_))) => Err("its list goes by name".into()),
        (PinKey::Name(name), _) => Ok(names.position(|other| other == Some(name)).unwrap_or(count)),
        (PinKey::Position(position), _) if position <= count => Ok(position),
        (PinKey::Position(_), _) => Err(format!("the next position is {count}")),
    }
}
