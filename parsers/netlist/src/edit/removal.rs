//! Removes instances, with their `defparam`s and the wires that only they used.

use super::editor::Editor;
use super::error::{Edit, EditError};
use crate::index::{Change, DECLARED, READ, User};
use crate::model::segment::DeclarationDetail;
use crate::{BString, DataType, InstanceId, ModuleId, NetId, Netlist};

/// What becomes of the wires that only removed instances or pins used.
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
    /// Why [`Netlist::remove`] removed nothing, if it was refused.
    pub refusal: Option<EditError>,
}

impl Editor<'_> {
    /// Removes instances and the `defparam`s that lead through them. Nothing is reconnected.
    pub fn remove_instances(&mut self, ids: &[InstanceId], wires: Wires) -> Edit<Removed> {
        self.netlist.remove_instances(ids, wires)
    }

    /// Refuses what [`Self::remove_instances`] would, and changes nothing.
    pub fn check_removable(&self, id: InstanceId) -> Edit {
        self.netlist.check_removable(id)
    }
}

impl Netlist {
    fn check_removable(&self, id: InstanceId) -> Edit {
        let instance = self.editable_instance(id)?;
        let refuse = |cause| EditError::of_instance(instance, format!("cannot remove it: {cause}"));
        instance.module().hidden_user_of_instance(instance.name()).map(refuse).map_or(Ok(()), Err)
    }

    pub(super) fn remove_instances(&mut self, ids: &[InstanceId], wires: Wires) -> Edit<Removed> {
        ids.iter().try_for_each(|&id| self.check_removable(id))?;
        // Paths are followed while all their instances are there.
        let instances = ids.iter().filter_map(|&id| self.instance(id));
        let through =
            instances.flat_map(|it| it.near_defparams().into_iter().chain(it.far_defparams()));
        let mut defparams: Vec<_> = through.map(|defparam| defparam.assignment.id()).collect();
        defparams.sort_unstable();
        defparams.dedup();
        defparams.iter().try_for_each(|id| self.editable(id.module).map(drop))?;
        let mut removed = Removed { defparams: defparams.len() as u64, ..Removed::default() };
        defparams.into_iter().for_each(|id| self.bury_assignment(id));
        let mut ids = ids.to_vec();
        ids.sort_unstable();
        ids.dedup();
        for ids in ids.chunk_by(|first, second| first.module == second.module) {
            let mut loosened = Vec::new();
            for &id in ids {
                self.for_each_use_by(User::Instance(id), &mut |entry| loosened.push(entry.net));
                self.abandon(id);
                self.track(User::Instance(id), Change::Goes);
                self.bury_instance(id);
            }
            removed.instances += ids.len() as u64;
            self.release(ids[0].module, loosened, wires, &mut removed);
        }
        Ok(removed)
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
            let (facts, name, net) = (module.net_facts(), net.name(), net.id());
            let is_used = facts.is_used(index);
            if wires == Wires::Remove && !is_used && module.hidden_user_of_net(name).is_none() {
                self.bury_net(net);
                removed.nets += 1;
                continue;
            }
            removed.nets_that_lost_a_pin += 1;
            removed.loosened_nets.push(net);
            // Encrypted text may hold the declaration.
            let is_read = || {
                !module.has_text(crate::TextKind::Protected)
                    && (facts.knows(index, READ)
                        || module.mentions().kept_words.contains_key(&**name))
            };
            if !facts.knows(index, DECLARED) && (!is_used || is_read()) {
                let mut wire = DeclarationDetail::default();
                wire.head.data_type = Some(module.implicit_type().unwrap_or(DataType::Wire));
                let declaration = self.append_declaration(net, wire);
                self.track_declaration(declaration);
            }
        }
    }
}
