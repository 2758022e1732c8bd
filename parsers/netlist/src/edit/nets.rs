//! Adds, renames and removes nets.

use super::editor::Editor;
use super::error::{Edit, EditError};
use super::value::Value;
use crate::diagnostic::quoted;
use crate::index::{Change, PORT, User};
use crate::model::segment::DeclarationDetail;
use crate::{DataType, ModuleId, NetId};

impl Editor<'_> {
    /// Declares a wire or, with a range such as `(7, 0)`, a bus.
    pub fn add_net(
        &mut self,
        module: ModuleId,
        name: impl AsRef<[u8]>,
        range: Option<(i64, i64)>,
    ) -> Edit<NetId> {
        let (net, mut wire) = self.new_net(module, name.as_ref(), range)?;
        wire.head.data_type = Some(DataType::Wire);
        let declaration = self.netlist.append_declaration(net, wire);
        self.netlist.track_declaration(declaration);
        Ok(net)
    }

    /// A net, and the start of a declaration that the caller must add.
    pub(super) fn new_net(
        &mut self,
        module: ModuleId,
        name: &[u8],
        range: Option<(i64, i64)>,
    ) -> Edit<(NetId, DeclarationDetail)> {
        self.check_new_name(module, name)?;
        let (net, mut detail) =
            (self.netlist.append_net(module, name), DeclarationDetail::default());
        detail.head.range =
            range.map(|range| Value::range(range).store(self.netlist.side_segment(module)));
        Ok((net, detail))
    }

    /// Renames a net. If it is a port, the pins of the module's instances follow.
    pub fn rename_net(&mut self, id: NetId, name: impl AsRef<[u8]>) -> Edit {
        let (old, module, name) = (self.net(id)?.name(), self.module(id.module)?, name.as_ref());
        if old == name {
            return Ok(());
        }
        self.check_new_name(id.module, name)?;
        if let Some(cause) = module.hidden_user_of_net(old) {
            let cause = format!("cannot rename {}: {cause}", quoted(old));
            return Err(EditError::in_module(module, cause));
        }
        // A port that goes by the name of this net.
        let port = module.find_port(old).filter(|&position| module.port(position).pin().is_none());
        let port = port.map(|position| User::Port(id.module, module.port_serial(position)));
        let old = old.to_vec();
        if port.is_some() {
            self.rename_pins(id.module, &old, name)?;
        }
        port.into_iter().for_each(|port| self.netlist.track(port, Change::Goes));
        self.netlist.set_net_name(id, name);
        port.into_iter().for_each(|port| self.netlist.track(port, Change::Comes));
        self.netlist.update(id.module, |_, indexes| indexes.note_name(name));
        Ok(())
    }

    /// Removes a net that nothing uses.
    pub fn remove_net(&mut self, id: NetId) -> Edit {
        let (name, module) = (self.net(id)?.name(), self.module(id.module)?);
        let cause = match module.net_facts() {
            facts if facts.knows(id.index, PORT) => Some("it is a port"),
            facts if facts.is_used(id.index) => Some("it is still connected"),
            _ => module.hidden_user_of_net(name),
        };
        if let Some(cause) = cause {
            let cause = format!("cannot remove {}: {cause}", quoted(name));
            return Err(EditError::in_module(module, cause));
        }
        self.netlist.bury_net(id);
        Ok(())
    }
}
