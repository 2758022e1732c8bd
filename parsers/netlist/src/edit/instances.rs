//! Adds instances, renames them and changes their cells.

use super::editor::{Editor, check_spelling};
use super::error::{Edit, EditError};
use super::key::PinKey;
use super::pins::untaken_pin;
use super::removal::{Removed, Wires};
use super::sketch::{InstanceSketch, ListEntry};
use crate::diagnostic::quoted;
use crate::index::User;
use crate::{BStr, DeclarationKind, Instance, InstanceId, Module, ModuleId, TextKind};
use hashbrown::HashSet;

impl Editor<'_> {
    /// Adds an instance of `cell` at the end of a module. An empty value leaves its pin open.
    pub fn add_instance(
        &mut self,
        module: ModuleId,
        cell: impl AsRef<[u8]>,
        name: impl AsRef<[u8]>,
        connections: &[(PinKey<'_>, &[u8])],
    ) -> Edit<InstanceId> {
        let mut sketch = InstanceSketch::new(cell.as_ref(), name.as_ref());
        self.check_new_name(module, &sketch.name)?;
        let parent = self.module(module)?;
        let by_name = matches!(connections, [(PinKey::Name(_), _), ..]);
        let mut seen = HashSet::new();
        for (position, &(key, text)) in connections.iter().enumerate() {
            let is_in_place = match key {
                PinKey::Name(pin) => check_spelling(pin).map(|()| by_name && seen.insert(pin))?,
                PinKey::Position(given) => !by_name && given == position,
            };
            if !is_in_place {
                let cause = format!(
                    "the pin {key} is out of place: give each pin once, all by name or all in order"
                );
                return Err(EditError::in_module(parent, cause));
            }
            sketch.pins.push(ListEntry::new(key, self.connection(module, text)?));
        }
        check_spelling(&sketch.cell)?;
        if let Some(child) = self.netlist.find_module(&sketch.cell) {
            check_not_recursive(parent, child)
                .and_then(|()| check_ports(child, &sketch))
                .map_err(|cause| EditError::in_module(parent, cause))?;
            // Some readers refuse a list by position that is shorter than the ports.
            if !by_name && !connections.is_empty() {
                sketch.pins.resize_with(child.ports().len(), ListEntry::default);
            }
        }
        Ok(sketch.append_to(self.netlist, module))
    }

    /// Renames an instance, also in the `defparam`s that lead through it.
    pub fn rename_instance(&mut self, id: InstanceId, name: impl AsRef<[u8]>) -> Edit {
        let (instance, module, name) = (self.instance(id)?, self.module(id.module)?, name.as_ref());
        if instance.name() == name {
            return Ok(());
        }
        self.check_new_name(id.module, name)?;
        let encrypted =
            module.has_text(TextKind::Protected).then_some("encrypted text may mention it");
        let hidden = module.hidden_word(instance.name()).or(encrypted);
        if let Some(cause) = hidden.or(module.hidden_user_of_instance(instance.name())) {
            return Err(EditError::of_instance(instance, format!("cannot rename it: {cause}")));
        }
        let mut sketch = InstanceSketch::of(instance);
        sketch.name = name.into();
        let defparams = instance.near_defparams().into_iter().chain(instance.far_defparams());
        let steps: Vec<_> = defparams.map(|it| (it.assignment.id(), it.step)).collect();
        sketch.replace(self.netlist, id);
        self.netlist.rename_steps(&steps, name);
        Ok(())
    }

    /// Makes it an instance of another cell or module. Its connections and parameters stay.
    pub fn set_cell(&mut self, id: InstanceId, cell: impl AsRef<[u8]>) -> Edit {
        self.set_cell_and_pins(id, cell.as_ref(), None)
    }

    /// [`Self::set_cell`], where `pins` gives each connection its new name, or none to remove it.
    pub fn set_cell_and_pins(
        &mut self,
        id: InstanceId,
        cell: &[u8],
        pins: Option<&[Option<&BStr>]>,
    ) -> Edit {
        let (sketch, mut nets) = (self.with_cell(id, cell, pins)?, Vec::new());
        if self.instance(id)?.cell() == cell && pins.is_none() {
            return Ok(());
        }
        if pins.is_some_and(|pins| pins.contains(&None)) {
            self.netlist.for_each_use_by(User::Instance(id), &mut |entry| nets.push(entry.net));
        }
        self.netlist.abandon(id);
        sketch.replace(self.netlist, id);
        self.netlist.release(id.module, nets, Wires::Keep, &mut Removed::default());
        Ok(())
    }

    /// Refuses what [`Self::set_cell_and_pins`] would, and changes nothing.
    pub fn check_set_cell_and_pins(
        &self,
        id: InstanceId,
        cell: &[u8],
        pins: Option<&[Option<&BStr>]>,
    ) -> Edit {
        self.with_cell(id, cell, pins).map(drop)
    }

    fn with_cell(
        &self,
        id: InstanceId,
        cell: &[u8],
        pins: Option<&[Option<&BStr>]>,
    ) -> Edit<InstanceSketch> {
        let (instance, holder) = (self.instance(id)?, self.module(id.module)?);
        let refuse = |cause: String| EditError::of_instance(instance, cause);
        let mut sketch = InstanceSketch::of(instance);
        if instance.cell() == cell && pins.is_none() {
            return Ok(sketch);
        }
        check_spelling(cell)?;
        if instance.is_primitive() {
            return Err(refuse("a gate primitive has no cell to change".into()));
        }
        sketch.cell = cell.into();
        if let Some(pins) = pins {
            let pairs = instance.shape().pins().zip(pins);
            let mut changed = pairs.filter(|(old, new)| old != *new).filter_map(|(old, _)| old);
            if let Some(pin) = changed.find(|it| holder.has_untaken_pin(it)) {
                return Err(untaken_pin(instance, pin));
            }
            let renamed = |(pin, name): (ListEntry, &Option<&BStr>)| {
                Some(ListEntry { name: Some((*name)?.to_vec().into()), ..pin })
            };
            sketch.pins = sketch.pins.into_iter().zip(pins).filter_map(renamed).collect();
        }
        let [old, new] = [instance.cell(), cell].map(|cell| self.netlist.find_module(cell));
        let has_same_ports = old.zip(new).is_some_and(|(old, new)| old.has_same_ports(new));
        if instance.has_wildcard() && !has_same_ports {
            return Err(refuse("its '.*' might connect other pins of another cell".into()));
        }
        if old.zip(new).is_none_or(|(old, new)| old.original() != new.original()) {
            check_insides(instance, old, new).map_err(refuse)?;
        }
        if let Some(new) = new {
            check_not_recursive(holder, new).map_err(refuse)?;
            (!has_same_ports).then(|| check_ports(new, &sketch)).transpose().map_err(refuse)?;
        }
        Ok(sketch)
    }
}

fn check_not_recursive(parent: Module<'_>, child: Module<'_>) -> Result<(), String> {
    if !child.is_library() && child.contains(parent.id()) {
        return Err(format!(
            "with {} in it, the module would contain itself",
            quoted(child.name())
        ));
    }
    Ok(())
}

/// Only a module of the netlist has pins that are known here.
fn check_ports(module: Module<'_>, sketch: &InstanceSketch) -> Result<(), String> {
    sketch.pins.iter().enumerate().try_for_each(|(position, pin)| {
        module.check_port(pin.name.as_deref().map_or(PinKey::Position(position), PinKey::Name))
    })
}

/// What names the parameters or the contents of the `old` cell must hold for the `new` one.
fn check_insides(
    instance: Instance<'_>,
    old: Option<Module<'_>>,
    new: Option<Module<'_>>,
) -> Result<(), String> {
    let deeper = instance.far_defparams().iter().any(|it| it.step + 2 < it.assignment.path().len());
    if deeper || old.is_some() && instance.context.netlist.is_step(instance.name()) {
        return Err("a defparam or a hierarchical name leads into its module".into());
    }
    let Some(new) = new else { return Ok(()) };
    let (old_names, new_names) = (old.map(open_parameters), open_parameters(new));
    let set = instance.defparams().map(|(name, _)| Some(name));
    let far = instance.far_defparams().into_iter().map(|it| it.assignment.path().pop());
    let given = instance.parameters().map(|parameter| parameter.name).chain(set).chain(far);
    for (position, name) in given.enumerate() {
        let was = old_names.as_ref().map(|names| names.get(position));
        let (key, fits) = match name {
            Some(name) => (PinKey::Name(name), new_names.contains(&name)),
            None => (position.into(), was.is_none_or(|was| was == new_names.get(position))),
        };
        if !fits {
            return Err(format!("{} has no such parameter {key}", quoted(new.name())));
        }
    }
    Ok(())
}

fn open_parameters(module: Module<'_>) -> Vec<&BStr> {
    let open = module.parameters().filter(|it| it.kind() == DeclarationKind::Parameter);
    open.map(|parameter| parameter.name()).collect()
}
