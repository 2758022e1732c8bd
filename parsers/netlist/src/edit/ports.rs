//! Adds, renames and removes ports, and the pins that connect them.

use super::mentions::has_wildcard;
use super::sketch::Sketch;
use super::uses::{PORT, for_each_net};
use super::value::Value;
use super::{Edit, EditError, Editor, Removed, Wires};
use crate::diagnostic::quoted;
use crate::model::link::Target;
use crate::model::segment::{DeclarationDetail, Tree};
use crate::{
    Connection, DataType, Declaration, DeclarationKind, Direction, Instance, InstanceId, Item,
    Module, ModuleId, NetId,
};

/// The name by which instances connect a port, if it has one.
pub(super) fn name_of<'a>(port: Connection<'a>) -> Option<&'a [u8]> {
    let net = || port.as_net().filter(|(_, bit)| bit.is_none()).map(|(net, _)| net.name());
    port.pin().or_else(net).map(|name| &**name)
}

impl Editor<'_> {
    /// Adds a port after the others, in the style of the module's header. Instances leave it open.
    pub fn add_port(
        &mut self,
        id: ModuleId,
        name: impl AsRef<[u8]>,
        direction: Direction,
        range: Option<(i64, i64)>,
    ) -> Edit<NetId> {
        let (module, name) = (self.module(id)?, name.as_ref());
        self.check_port_name(module, name)?;
        if self.netlist.references().has_wildcards {
            self.instances_of(module)?;
        }
        let is_ansi = module.header_declarations().any(|entry| entry.kind().is_port());
        let needs_type = module.index().implicit_type != Some(DataType::Wire);
        let (net, mut port) = self.new_net(id, name, range, PORT)?;
        port.head.kind = DeclarationKind::Port(direction);
        port.head.data_type = needs_type.then_some(DataType::Wire);
        if is_ansi {
            self.netlist.append_header_declaration(net, port);
        } else {
            self.netlist.append_declaration(net, port);
        }
        self.netlist.append_port(net);
        Ok(net)
    }

    /// Removes a port, and its pin from each instance of the module. Its net stays if it is used.
    pub fn remove_port(&mut self, id: ModuleId, name: impl AsRef<[u8]>) -> Edit {
        let (module, name) = (self.module(id)?, name.as_ref());
        let refuse = |cause: &str| {
            EditError::in_module(
                module,
                format!("cannot remove the port {}: {cause}", quoted(name)),
            )
        };
        let (position, port) = module
            .ports()
            .enumerate()
            .find(|(_, port)| name_of(*port) == Some(name))
            .ok_or_else(|| refuse("there is none"))?;
        let net = match port.wide.target {
            Target::Open => None,
            Target::Net(net)
                if module
                    .ports()
                    .flat_map(Connection::nets)
                    .filter(|other| other.id == net)
                    .count()
                    == 1 =>
            {
                Some(NetId { module: id, index: net })
            }
            _ => return Err(refuse("it is not the whole of a net of its own")),
        };
        let declarations = net.map(|net| declarations_of(module, net)).unwrap_or_default();
        use DataType::{Integer, Real, Realtime, Time};
        if declarations
            .iter()
            .any(|entry| matches!(entry.data_type(), Some(Integer | Real | Realtime | Time)))
        {
            return Err(refuse("it is a variable, and no wire could take its place"));
        }
        let instances = self.instances_of(module)?;
        self.netlist.remove_port(id, position);
        net.into_iter().for_each(|net| self.make_inner(net));
        for id in instances {
            let (instance, mut loosened) = (self.instance(id)?, Vec::new());
            let mut sketch = Sketch::of(instance);
            let (count, mut positions) = (sketch.pins.len(), 0..);
            for_each_net(instance, |net| loosened.push(net));
            sketch.pins.retain(|pin| match (positions.next(), &pin.name) {
                (_, Some(pin)) => **pin != *name,
                (at, None) => at != Some(position),
            });
            if sketch.pins.len() < count {
                sketch.replace(self.netlist, id);
                self.netlist.release(id.module, loosened, Wires::Keep, &mut Removed::default());
            }
        }
        Ok(())
    }

    /// Turns the declaration of a port into that of a wire, or lets the net go.
    fn make_inner(&mut self, net: NetId) {
        let Some(module) = self.netlist.module(net.module) else { return };
        let (ports, wires): (Vec<_>, Vec<_>) = declarations_of(module, net)
            .into_iter()
            .partition(|entry| entry.kind() != DeclarationKind::Net);
        let places: Vec<_> =
            ports.iter().map(|port| (port.context.segment.number, port.index)).collect();
        let wire = wires.is_empty().then(|| Wire::like(ports.first().copied()));
        places.into_iter().for_each(|(segment, index)| {
            self.netlist.changes(segment).removed_declarators.insert(index)
        });
        if let Some(Wire { mut detail, trees }) = wire {
            let side = self.netlist.side_segment(net.module);
            for (slot, tree) in tree_slots(&mut detail).into_iter().zip(trees) {
                *slot = tree.map(|tree| tree.store(side));
            }
            self.netlist.append_declaration(net, detail);
        }
        self.netlist.update_uses(net.module, |uses| uses.forget(net.index, PORT));
        self.netlist.release(net.module, vec![net.index], Wires::Remove, &mut Removed::default());
    }

    /// Renames the pins of a port that goes by the name of its net.
    pub(super) fn rename_port(&mut self, net: NetId, name: &[u8]) -> Edit {
        let (module, old) = (self.module(net.module)?, self.net(net)?.name().to_vec());
        if !module
            .ports()
            .any(|port| port.pin().is_none() && port.wide.target == Target::Net(net.index))
        {
            return Ok(());
        }
        self.check_port_name(module, name)?;
        for id in self.instances_of(module)? {
            let mut sketch = Sketch::of(self.instance(id)?);
            let pins = sketch.pins.iter_mut().filter_map(|pin| pin.name.as_mut());
            if pins.filter(|pin| ***pin == *old).map(|pin| *pin = name.into()).count() > 0 {
                sketch.replace(self.netlist, id);
            }
        }
        Ok(())
    }

    fn check_port_name(&self, module: Module<'_>, name: &[u8]) -> Edit {
        match module.ports().any(|port| port.pin().is_some_and(|pin| pin == name)) {
            true => Err(EditError::in_module(
                module,
                format!("there is already a port named {}", quoted(name)),
            )),
            false => Ok(()),
        }
    }

    /// All instances of a module, unless some are out of an edit's reach.
    fn instances_of(&self, module: Module<'_>) -> Edit<Vec<InstanceId>> {
        let refuse =
            |cause: &str| EditError::in_module(module, format!("cannot change its ports: {cause}"));
        let (name, mut found) = (module.name(), Vec::new());
        if self.netlist.find_module(name).map(Module::id) != Some(module.id()) {
            return Ok(Vec::new());
        }
        for parent in self.netlist.modules() {
            if parent.mentions().in_kept_text(name) {
                return Err(refuse("kept text may hold an instance of it"));
            }
            if parent.cells().contains(name) {
                found.extend(
                    parent.instances().filter(|one| one.cell() == name && !one.is_primitive()),
                );
            }
        }
        if found.iter().any(has_wildcard) {
            return Err(refuse("an instance connects them by '.*'"));
        }
        Ok(found.into_iter().map(Instance::id).collect())
    }
}

fn declarations_of(module: Module<'_>, net: NetId) -> Vec<Declaration<'_>> {
    let in_body = module
        .items()
        .filter_map(|item| if let Item::Declaration(entry) = item { Some(entry) } else { None });
    module.header_declarations().chain(in_body).filter(|entry| entry.name_id == net.index).collect()
}

fn tree_slots(detail: &mut DeclarationDetail) -> [&mut Option<Tree>; 6] {
    let DeclarationDetail { head, dimensions, value } = detail;
    [&mut head.attributes, &mut head.strength, &mut head.range, &mut head.delay, dimensions, value]
}

/// The declaration of a wire, with its trees apart.
struct Wire {
    detail: DeclarationDetail,
    trees: [Option<Value>; 6],
}

impl Wire {
    fn like(port: Option<Declaration<'_>>) -> Self {
        let mut detail = port.map(|port| *port.detail()).unwrap_or_default();
        let head = &mut detail.head;
        head.kind = DeclarationKind::Net;
        head.data_type.get_or_insert(DataType::Wire);
        let trees = tree_slots(&mut detail).map(|slot| *slot);
        Self { detail, trees: trees.map(|tree| Some(Value::of_tree(port?.context, tree?))) }
    }
}
