//! Adds, renames and removes nets, and adds `assign`s.

use super::mentions::words;
use super::uses::{BUS, DECLARED, Facts, PORT, User};
use super::value::{Names, Part, Value};
use super::{Edit, EditError, Editor};
use crate::diagnostic::quoted;
use crate::model::segment::{AssignmentEntry, DeclarationDetail, Form, Modifiers, RunKind};
use crate::{DataType, Item, Module, ModuleId, NetId, Netlist, TextKind};

impl Editor<'_> {
    /// Declares a wire or, with a range such as `(7, 0)`, a bus.
    pub fn add_net(
        &mut self,
        module: ModuleId,
        name: impl AsRef<[u8]>,
        range: Option<(i64, i64)>,
    ) -> Edit<NetId> {
        let (net, mut wire) = self.new_net(module, name.as_ref(), range, 0)?;
        wire.head.data_type = Some(DataType::Wire);
        self.netlist.append_declaration(net, wire);
        Ok(net)
    }

    /// A net, and the start of a declaration that the caller must add.
    pub(super) fn new_net(
        &mut self,
        module: ModuleId,
        name: &[u8],
        range: Option<(i64, i64)>,
        facts: Facts,
    ) -> Edit<(NetId, DeclarationDetail)> {
        self.check_new_name(module, name)?;
        let net = self.netlist.append_net(module, name);
        let facts = facts | DECLARED | range.map_or(0, |_| BUS);
        self.netlist.update_uses(module, |uses| uses.note(net.index, facts));
        let mut detail = DeclarationDetail::default();
        detail.head.range =
            range.map(|range| Value::range(range).store(self.netlist.side_segment(module)));
        Ok((net, detail))
    }

    /// Renames a net. If it is a port, the pins of the module's instances follow.
    pub fn rename_net(&mut self, id: NetId, name: impl AsRef<[u8]>) -> Edit {
        let (old, module, name) =
            (self.net(id)?.name().to_vec(), self.module(id.module)?, name.as_ref());
        if old == name {
            return Ok(());
        }
        self.check_new_name(id.module, name)?;
        if let Some(cause) = module.hidden_user_of_net(&old) {
            return Err(EditError::in_module(
                module,
                format!("cannot rename {}: {cause}", quoted(&old)),
            ));
        }
        if module.uses().knows(id.index, PORT) {
            self.rename_port(id, name)?;
        }
        self.netlist.set_net_name(id, name);
        if id.index < self.module(id.module)?.entry.scope.first_added {
            self.netlist.module_edits(id.module).first_names.entry(id.index).or_insert(old.into());
        }
        Ok(())
    }

    /// Removes a net that nothing uses.
    pub fn remove_net(&mut self, id: NetId) -> Edit {
        let (name, module) = (self.net(id)?.name(), self.module(id.module)?);
        let cause = match module.uses() {
            uses if uses.knows(id.index, PORT) => Some("it is a port"),
            uses if uses.is_used(id.index) => Some("it is still connected"),
            _ => module.hidden_user_of_net(name),
        };
        if let Some(cause) = cause {
            return Err(EditError::in_module(
                module,
                format!("cannot remove {}: {cause}", quoted(name)),
            ));
        }
        self.netlist.bury_net(id);
        Ok(())
    }

    /// Adds `assign target = value;` at the end of a module. With `1'b0` that ties a bit off.
    pub fn add_assign(
        &mut self,
        module: ModuleId,
        target: impl AsRef<[u8]>,
        value: impl AsRef<[u8]>,
    ) -> Edit {
        let read = |text| self.value(module, text, Names::NetsAndParameters);
        let (left, right, home) =
            (read(target.as_ref())?, read(value.as_ref())?, self.module(module)?);
        if !is_assignable(home, &left) {
            return Err(EditError::in_module(
                home,
                format!("{} cannot be assigned to", quoted(target.as_ref())),
            ));
        }
        self.netlist.assign(module, &left, &right);
        Ok(())
    }
}

/// Whether it is a net, a select of one, or a concatenation of those.
pub(super) fn is_assignable(module: Module<'_>, target: &Value) -> bool {
    use Form::{Index, PartSelect, PartSelectDown, PartSelectUp};
    match target.0[..] {
        [.., Part::Branch(Form::Concatenation, _)] => {
            target.children().iter().all(|part| is_assignable(module, part))
        }
        [Part::Scoped(net)]
        | [
            Part::Scoped(net),
            ..,
            Part::Branch(Index | PartSelect | PartSelectUp | PartSelectDown, _),
        ] => module.entry.scope.net(net).is_some(),
        _ => false,
    }
}

impl Netlist {
    pub(super) fn assign(&mut self, module: ModuleId, target: &Value, value: &Value) {
        let side = self.side_segment(module);
        let user = User::Assign(side.number, side.assignments.len() as u32);
        let [target, value] = [target, value].map(|tree| tree.store(side));
        let entry = AssignmentEntry { modifiers: Modifiers::default(), target, value };
        self.append_assignment(module, RunKind::Assigns, entry);
        self.count_user(module, user, 1);
    }
}

/// Each module, with the type that `` `default_nettype `` gives to its implicit nets.
pub(super) fn implicit_types(
    netlist: &Netlist,
) -> impl Iterator<Item = (ModuleId, Option<DataType>)> {
    let mut in_force = Some(DataType::Wire);
    netlist.items().filter_map(move |item| {
        match item {
            Item::Module(module) => return Some((module.id(), in_force)),
            Item::Text(text) if text.kind() == TextKind::Directive => {
                match words(text.text()).collect::<Vec<_>>()[..] {
                    [_, b"resetall"] => in_force = Some(DataType::Wire),
                    [_, b"default_nettype", name] => in_force = DataType::from_keyword(name),
                    _ => {}
                }
            }
            _ => {}
        }
        None
    })
}
