//! Removes instances, with their `defparam`s and the wires that only they used.

use super::uses::{DECLARED, READ, User, for_each_net};
use super::{Edit, EditError, Editor};
use crate::model::segment::DeclarationDetail;
use crate::{BString, DataType, InstanceId, ModuleId, NetId, Netlist};

/// What becomes of the wires that only removed instances used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wires {
    /// They go too.
    Remove,
    /// They stay, to be connected again.
    Keep,
}

/// What a removal did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Removed {
    /// Instances that went.
    pub instances: u64,
    /// `defparam` entries that went with them.
    pub defparams: u64,
    /// Nets that went, because only those instances used them.
    pub nets: u64,
    /// Nets that remain, but lost a pin.
    pub nets_that_lost_a_pin: u64,
    /// Which nets those are.
    pub loosened_nets: Vec<NetId>,
    /// The cell patterns that matched nothing.
    pub unmatched_cells: Vec<BString>,
    /// The instance patterns that matched nothing.
    pub unmatched_instances: Vec<BString>,
}

impl Editor<'_> {
    /// Removes instances and the `defparam`s that lead through them. Nothing is reconnected.
    pub fn remove_instances(&mut self, ids: &[InstanceId], wires: Wires) -> Edit<Removed> {
        ids.iter().try_for_each(|&id| self.check_removable(id))?;
        Ok(self.netlist.take_out(ids, wires))
    }

    /// Refuses what [`Self::remove_instances`] would, and changes nothing.
    pub fn check_removable(&self, id: InstanceId) -> Edit {
        let instance = self.instance(id)?;
        match self.module(id.module)?.hidden_user_of_instance(instance.name()) {
            Some(cause) => {
                Err(EditError::of_instance(instance, format!("cannot remove it: {cause}")))
            }
            None => Ok(()),
        }
    }
}

impl Netlist {
    /// Removes instances, whatever mentions them.
    pub(crate) fn take_out(&mut self, ids: &[InstanceId], wires: Wires) -> Removed {
        // Paths are followed while all their instances are there.
        let defparams = ids.iter().map(|&id| self.remove_defparams_through(id)).sum();
        let mut removed = Removed { defparams, ..Removed::default() };
        let mut ids = ids.to_vec();
        ids.sort_unstable();
        for ids in ids.chunk_by(|first, second| first.module == second.module) {
            let mut loosened = Vec::new();
            for &id in ids {
                let Some(instance) = self.instance(id) else { continue };
                for_each_net(instance, |net| loosened.push(net));
                self.count_user(id.module, User::Instance(id), -1);
                self.remove_instance(id);
                removed.instances += 1;
            }
            self.release(ids[0].module, loosened, wires, &mut removed);
        }
        removed
    }

    /// Sees to nets that lost a pin. An implicit one may have lost the pin that brought it into being.
    pub(super) fn release(
        &mut self,
        id: ModuleId,
        mut nets: Vec<u32>,
        wires: Wires,
        removed: &mut Removed,
    ) {
        nets.sort_unstable();
        nets.dedup();
        for index in nets {
            let Some(module) = self.module(id) else { return };
            let Some(net) = module.entry.scope.net(index) else { continue };
            let (uses, mentions, name, net) =
                (module.uses(), module.mentions(), net.name(), net.id());
            let is_used = uses.is_used(index);
            if wires == Wires::Remove && !is_used && module.hidden_user_of_net(name).is_none() {
                self.bury_net(net);
                removed.nets += 1;
                continue;
            }
            removed.nets_that_lost_a_pin += 1;
            removed.loosened_nets.push(net);
            // Encrypted text may hold the declaration.
            let is_read = || {
                !mentions.has_encrypted_text
                    && (uses.knows(index, READ) || mentions.in_kept_text(name))
            };
            if !uses.knows(index, DECLARED) && (!is_used || is_read()) {
                let mut wire = DeclarationDetail::default();
                wire.head.data_type = Some(module.index().implicit_type.unwrap_or(DataType::Wire));
                self.append_declaration(net, wire);
                self.update_uses(id, |uses| uses.note(index, DECLARED));
            }
        }
    }
}
