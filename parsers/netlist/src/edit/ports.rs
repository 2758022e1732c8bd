//! Adds, renames and removes ports, and the pins that connect them.

use super::editor::Editor;
use super::error::{Edit, EditError};
use super::pins::nets_on;
use super::removal::{Removed, Wires};
use super::sketch::{ListEntry, NetSketch};
use crate::diagnostic::quoted;
use crate::index::{Change, PORT, User, WIRE};
use crate::model::link::Target;
use crate::{
    DataType, Declaration, DeclarationKind, Direction, Instance, Module, ModuleId, NetId, Site,
};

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
        check_port_name(module, name)?;
        // A list by position must have an entry for each port.
        let mut by_position = Vec::new();
        if module.has_unnamed_connections() {
            let is_full = |it: &Instance<'_>| {
                it.is_positional() && it.connections().len() == module.ports().len()
            };
            by_position =
                instances_of(module, name)?.into_iter().filter(is_full).map(Instance::id).collect();
        }
        let (is_ansi, needs_type) =
            (module.is_ansi(), module.implicit_type() != Some(DataType::Wire));
        let (net, mut port) = self.new_net(id, name, range)?;
        port.head.kind = DeclarationKind::Port(direction);
        port.head.data_type = needs_type.then_some(DataType::Wire);
        let declaration = match is_ansi {
            true => self.netlist.append_header_declaration(net, port),
            false => self.netlist.append_declaration(net, port),
        };
        self.netlist.track_declaration(declaration);
        let serial = self.netlist.append_port(net);
        self.netlist.track(User::Port(id, serial), Change::Comes);
        by_position.into_iter().for_each(|id| self.netlist.add_pin(id, ListEntry::default()));
        Ok(net)
    }

    /// Removes a port, and its pin from each instance of the module. Its net stays if it is used.
    pub fn remove_port(&mut self, id: ModuleId, name: impl AsRef<[u8]>) -> Edit {
        let (module, name) = (self.module(id)?, name.as_ref());
        let refuse = |cause: &str| {
            let cause = format!("cannot remove the port {}: {cause}", quoted(name));
            EditError::in_module(module, cause)
        };
        let position = module.find_port(name).ok_or_else(|| refuse("there is none"))?;
        let ports_on =
            |net| module.uses_of(net, None).filter(|it| matches!(it.site, Site::Port(_)));
        let net = match (module.port(position).wide.target, module.port(position).as_net()) {
            (Target::Open, _) => None,
            (_, Some((net, None))) if ports_on(net).count() == 1 => Some(net),
            _ => return Err(refuse("it is not the whole of a net of its own")),
        };
        use DataType::{Integer, Real, Realtime, Time};
        let is_variable =
            |it: Declaration<'_>| matches!(it.data_type(), Some(Integer | Real | Realtime | Time));
        if net.is_some_and(|net| module.declarations_of(net).any(is_variable)) {
            return Err(refuse("it is a variable, and no wire could take its place"));
        }
        if module.has_untaken_word(name) {
            return Err(refuse("an `ifdef branch that is not taken mentions it"));
        }
        let pin_of = |instance: Instance<'_>| {
            let own = Some(position).filter(|&at| at < instance.connections().len());
            let at = if instance.is_positional() { own } else { instance.find_pin(name) }?;
            Some((instance.id(), at, nets_on(instance, at).collect()))
        };
        let pins: Vec<_> = instances_of(module, name)?.into_iter().filter_map(pin_of).collect();
        let (port, net) = (User::Port(id, module.port_serial(position)), net.map(|net| net.id()));
        self.netlist.track(port, Change::Goes);
        self.netlist.bury_port(id, position);
        net.into_iter().for_each(|net| self.make_inner(net));
        for (instance, at, nets) in pins {
            self.netlist.take_pins(instance, &[at]);
            self.netlist.release(instance.module, nets, Wires::Keep, &mut Removed::default());
        }
        Ok(())
    }

    /// Turns the declaration of a port into that of a wire, or lets the net go.
    fn make_inner(&mut self, id: NetId) {
        let module = self.netlist.any_module(id.module);
        let declarations =
            self.netlist.net(id).into_iter().flat_map(|net| module.declarations_of(net));
        let ports: Vec<_> = declarations.filter(|it| it.kind().is_port()).collect();
        let usual = module.implicit_type().unwrap_or(DataType::Wire);
        let wire = (!module.net_facts().knows(id.index, WIRE))
            .then(|| NetSketch::rewritten(&ports, usual, &mut |_| None));
        for port in Vec::from_iter(ports.into_iter().map(Declaration::id)) {
            self.netlist.track(User::Initialiser(port), Change::Goes);
            self.netlist.bury_declaration(port);
        }
        wire.into_iter().for_each(|wire| wire.declare(self.netlist, id));
        self.netlist.update(id.module, |_, indexes| {
            indexes.nets.get_mut().into_iter().for_each(|nets| nets.facts[id.index()] &= !PORT)
        });
        self.netlist.release(id.module, vec![id.index], Wires::Remove, &mut Removed::default());
    }

    /// Renames the pins that connect a port.
    pub(super) fn rename_pins(&mut self, id: ModuleId, old: &[u8], new: &[u8]) -> Edit {
        let module = self.module(id)?;
        check_port_name(module, new)?;
        let instances = instances_of(module, old)?.into_iter();
        let pins: Vec<_> = instances.filter_map(|it| Some((it.id(), it.find_pin(old)?))).collect();
        pins.into_iter().for_each(|(id, position)| self.netlist.rename_pin(id, position, new));
        Ok(())
    }
}

fn check_port_name(module: Module<'_>, name: &[u8]) -> Edit {
    if module.find_port(name).is_some_and(|position| module.port(position).pin().is_some()) {
        let cause = format!("there is already a port named {}", quoted(name));
        return Err(EditError::in_module(module, cause));
    }
    Ok(())
}

/// All instances of a module, unless an edit of this port could not reach them all.
fn instances_of<'a>(module: Module<'a>, port: &[u8]) -> Edit<Vec<Instance<'a>>> {
    let instances: Vec<_> = module.instantiations().collect();
    let obstacle = |instance: &Instance<'_>| match instance.module() {
        _ if instance.has_wildcard() => Some("an instance connects them by '.*'"),
        holder if holder.is_library() => Some("a library file has an instance of it"),
        holder if holder.has_untaken_pin(port) => {
            Some("an `ifdef branch that is not taken may connect it")
        }
        _ => None,
    };
    if let Some(cause) = module.hidden_instance().or_else(|| instances.iter().find_map(obstacle)) {
        return Err(EditError::in_module(module, format!("cannot change its ports: {cause}")));
    }
    Ok(instances)
}
