//! Edits of pins, which must be pins that the cell has.

use super::editor::CircuitEditor;
use crate::error::Result;
use crate::query::CellViews;
use bstr::{BString, ByteSlice};
use gatebench_netlist::{EditError, Glob, Instance, InstanceId, Module, ModuleId, PinKey, Wires};
use hashbrown::HashMap;
use std::collections::BTreeMap;

/// What [`CircuitEditor::remove_matching_pins`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RemovedPins {
    /// How many pins of each name went.
    pub by_name: BTreeMap<BString, u64>,
    /// The instances that lost some.
    pub instances: Vec<InstanceId>,
    /// Those that kept theirs, since [`CircuitEditor::keep`] protects them.
    pub kept: Vec<InstanceId>,
}

/// A connection: its position, and its name if it has one. It borrows nothing, so edits may follow.
#[derive(Clone)]
pub(super) struct ListedPin(pub usize, Option<BString>);

impl ListedPin {
    pub fn of(instance: Instance<'_>, position: usize) -> Self {
        Self(position, instance.connection(position).pin().map(ToOwned::to_owned))
    }

    pub fn key(&self) -> PinKey<'_> {
        self.1.as_ref().map_or(PinKey::Position(self.0), |name| PinKey::Name(name))
    }
}

impl CircuitEditor<'_> {
    /// [`Editor::add_instance`](gatebench_netlist::Editor::add_instance).
    ///
    /// # Errors
    /// Also fails as [`Self::connect`] does.
    pub fn add_instance(
        &mut self,
        module: ModuleId,
        cell: impl AsRef<[u8]>,
        name: impl AsRef<[u8]>,
        connections: &[(PinKey<'_>, &[u8])],
    ) -> Result<InstanceId> {
        for &(pin, text) in connections {
            if let Some(cause) = self.misfit(module, cell.as_ref(), pin, text)? {
                return Err(EditError::in_module(self.netlist().editable(module)?, cause).into());
            }
        }
        Ok(self.editor.add_instance(module, cell, name, connections)?)
    }

    /// [`Editor::connect`](gatebench_netlist::Editor::connect).
    ///
    /// # Errors
    /// Also fails to add a pin that a Liberty cell lacks, unless it is put on a power net.
    pub fn connect(
        &mut self,
        id: InstanceId,
        pin: PinKey<'_>,
        text: impl AsRef<[u8]>,
    ) -> Result<()> {
        let (instance, text) = (self.instance(id)?, text.as_ref());
        if let Some(cause) = self.misfit(id.module(), instance.cell(), pin, text)?
            && !instance.is_primitive()
            && instance.listed_pin(pin).is_err()
        {
            return Err(EditError::of_instance(instance, cause).into());
        }
        Ok(self.editor.connect(id, pin, text)?)
    }

    /// Why a Liberty cell cannot have this connection.
    fn misfit(
        &self,
        module: ModuleId,
        name: &[u8],
        pin: PinKey<'_>,
        text: &[u8],
    ) -> Result<Option<String>> {
        let Some(cell) = self.library.cell(name) else { return Ok(None) };
        let (query, name) = (self.query(), name.as_bstr());
        Ok(match pin {
            PinKey::Name(pin) if cell.pin(pin).is_some() => None,
            // The ports of a module are checked with the netlist's own edits.
            _ if query.named(name).module.is_some() => None,
            PinKey::Position(_) => {
                Some(format!("Liberty gives no order to the pins of {name}, so name them"))
            }
            PinKey::Name(_) => {
                let (module, net) = (self.netlist().editable(module)?, self.net_in(module, text)?);
                let is_power = net.is_some_and(|net| query.is_power_net(module, net));
                let pins = bstr::join(", ", cell.pins().iter().map(|pin| pin.name()));
                (!is_power).then(|| format!("{name} has no pin {pin}; it has {}", pins.as_bstr()))
            }
        })
    }

    /// Removes the pins whose names match a [`Glob`] from all leaves outside library files, and the
    /// wires that only those used. In a list by position they are left open.
    ///
    /// # Errors
    /// None is known: gates, whose terminals have no names, are passed over.
    pub fn remove_matching_pins(&mut self, patterns: &[impl AsRef<[u8]>]) -> Result<RemovedPins> {
        let (query, mut done) = (self.query(), RemovedPins::default());
        let matches =
            |name: &[u8]| patterns.iter().any(|pattern| Glob(pattern.as_ref()).matches(name));
        // For each shape, each pin that goes, with its name.
        let plan = |instance: Instance<'_>, callee: CellViews<'_>| {
            let pins = instance.shape().pins().enumerate().filter(|_| callee.editable().is_none());
            let named = pins.filter_map(|(at, name)| {
                let of_port =
                    || callee.module.filter(|it| at < it.ports().len())?.port(at).port_name();
                Some((ListedPin::of(instance, at), name.or_else(of_port)?.to_owned()))
            });
            named.filter(|(_, name)| !name.is_empty() && matches(name)).collect::<Vec<_>>()
        };
        let (mut plans, mut shapes) = (HashMap::new(), Vec::new());
        let is_own = |it: &Module<'_>| !it.is_library() && self.library.cell(it.name()).is_none();
        for instance in self.netlist().modules().filter(is_own).flat_map(Module::instances) {
            let shape = instance.shape().id();
            let (pins, count) =
                plans.entry(shape).or_insert_with(|| (plan(instance, query.callee(instance)), 0));
            if pins.is_empty() {
                continue;
            } else if self.is_kept(instance) {
                done.kept.push(instance.id());
            } else {
                *count += 1;
                done.instances.push(instance.id());
                shapes.push(shape);
            }
        }
        for (&id, shape) in done.instances.iter().zip(shapes) {
            let keys = Vec::from_iter(plans[&shape].0.iter().map(|(listed, _)| listed.key()));
            self.editor.remove_pins(id, &keys, Wires::Remove)?;
        }
        for (pins, count) in plans.into_values().filter(|(_, count)| *count > 0) {
            pins.into_iter().for_each(|(_, name)| *done.by_name.entry(name).or_default() += count);
        }
        Ok(done)
    }
}
