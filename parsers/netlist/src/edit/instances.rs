//! Adds and changes instances.

use super::mentions::has_wildcard;
use super::sketch::{Entry, Sketch, place_of};
use super::value::{Names, Value};
use super::{Edit, EditError, Editor, PinKey, Wires, check_spelling, ports};
use crate::diagnostic::quoted;
use crate::{Instance, InstanceId, ModuleId};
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
        let mut sketch = Sketch::new(cell.as_ref(), name.as_ref());
        self.check_new_name(module, &sketch.name)?;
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
                return Err(EditError::in_module(self.module(module)?, cause));
            }
            sketch.pins.push(Entry { value: self.connection(module, text)?, ..Entry::new(key) });
        }
        check_spelling(&sketch.cell)?;
        let parent = self.module(module)?;
        self.check_not_recursive(module, &sketch.cell)
            .and_then(|()| self.check_pins(&sketch))
            .map_err(|cause| EditError::in_module(parent, cause))?;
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
            module.mentions().has_encrypted_text.then_some("encrypted text may mention it");
        if let Some(cause) = module.hidden_user_of_instance(instance.name()).or(encrypted) {
            return Err(EditError::of_instance(instance, format!("cannot rename it: {cause}")));
        }
        let mut sketch = Sketch::of(instance);
        sketch.name = name.into();
        self.netlist.rename_in_defparams(id, name);
        sketch.replace(self.netlist, id);
        Ok(())
    }

    /// Makes it an instance of another cell or module. Its connections and parameters stay.
    pub fn set_cell(&mut self, id: InstanceId, cell: impl AsRef<[u8]>) -> Edit {
        let Some(sketch) = self.with_cell(id, cell.as_ref())? else { return Ok(()) };
        let cells = [self.instance(id)?.cell(), cell.as_ref()];
        if cells.iter().any(|cell| self.netlist.find_module(cell).is_some()) {
            self.netlist.forget_defparams();
        }
        sketch.replace(self.netlist, id);
        Ok(())
    }

    /// Refuses what [`Self::set_cell`] would, and changes nothing.
    pub fn check_set_cell(&self, id: InstanceId, cell: impl AsRef<[u8]>) -> Edit {
        self.with_cell(id, cell.as_ref()).map(drop)
    }

    /// There is none if the instance has that cell already.
    fn with_cell(&self, id: InstanceId, cell: &[u8]) -> Edit<Option<Sketch>> {
        let instance = self.instance(id)?;
        let refuse = |cause: String| EditError::of_instance(instance, cause);
        if instance.cell() == cell {
            return Ok(None);
        }
        check_spelling(cell)?;
        if instance.is_primitive() {
            return Err(refuse("a gate primitive has no cell to change".into()));
        }
        let [old, new] = [instance.cell(), cell].map(|cell| self.netlist.find_module(cell));
        let has_same_ports = old.zip(new).is_some_and(|(old, new)| {
            old.ports().map(ports::name_of).eq(new.ports().map(ports::name_of))
        });
        let mut sketch = Sketch::of(instance);
        sketch.cell = cell.into();
        self.check_not_recursive(id.module, cell).map_err(refuse)?;
        if has_wildcard(&instance) && !has_same_ports {
            return Err(refuse("its '.*' might connect other pins of another cell".into()));
        }
        if !has_same_ports {
            self.check_pins(&sketch).map_err(refuse)?;
        }
        Ok(Some(sketch))
    }

    /// Connects a pin, which is added if the instance does not list it. Empty text leaves it open.
    /// A net that is left without any connection stays.
    pub fn connect(&mut self, id: InstanceId, pin: PinKey<'_>, text: impl AsRef<[u8]>) -> Edit {
        let (instance, value) = (self.instance(id)?, self.connection(id.module, text.as_ref())?);
        let refuse = |cause: String| EditError::of_instance(instance, cause);
        let position = place_of_pin(instance, pin)?;
        if instance.is_primitive() && value.is_none() {
            return Err(refuse("a terminal of a gate primitive cannot be open".into()));
        }
        if position < instance.connections().len() {
            self.reconnect(id, position, value);
            return Ok(());
        }
        if let PinKey::Name(name) = pin {
            check_spelling(name)?;
        }
        let mut sketch = Sketch::of(instance);
        sketch.pins.push(Entry { value, ..Entry::new(pin) });
        self.check_pins(&sketch).map_err(refuse)?;
        sketch.replace(self.netlist, id);
        Ok(())
    }

    /// Leaves a pin open, as `.A()`.
    pub fn disconnect(&mut self, id: InstanceId, pin: PinKey<'_>) -> Edit {
        let instance = self.instance(id)?;
        if !has_wildcard(&instance) {
            listed_pin(instance, pin)?;
        }
        self.connect(id, pin, "")
    }

    fn connection(&self, module: ModuleId, text: &[u8]) -> Edit<Option<Value>> {
        let is_open = text.trim_ascii().is_empty();
        (!is_open).then(|| self.value(module, text, Names::NetsAndParameters)).transpose()
    }

    /// The instance is copied only for its first change, so wide ones are as cheap as narrow ones.
    fn reconnect(&mut self, id: InstanceId, position: usize, value: Option<Value>) {
        let Some(instance) = self.netlist.instance(id) else { return };
        let connection = instance.connection(position);
        let old = Value::of_target(connection.context, connection.wide.target);
        if old == value {
            return;
        }
        let [from, to]: [Vec<u32>; 2] =
            [&old, &value].map(|side| side.iter().flat_map(Value::nets).collect());
        let is_in_side =
            instance.context.module().entry.side == Some(instance.context.segment.number);
        if is_in_side && instance.connections().len() > 1 {
            let (index, mut link) = (instance.index, connection.wide);
            let side = self.netlist.side_segment(id.module);
            link.target = Value::store_target(value.as_ref(), side);
            let start = side.instances.link_starts.get(index) as usize;
            side.links[start + position] = side.overflow.pack(link);
            self.netlist.count_move(id, &from, &to);
        } else {
            let mut sketch = Sketch::of(instance);
            sketch.pins[position].value = value;
            sketch.replace(self.netlist, id);
        }
        self.netlist.release(id.module, from, Wires::Keep, &mut super::Removed::default());
    }

    fn check_not_recursive(&self, parent: ModuleId, cell: &[u8]) -> Result<(), String> {
        let mut pending = Vec::from_iter(self.netlist.find_module(cell));
        let mut seen = HashSet::new();
        while let Some(module) = pending.pop() {
            if module.id() == parent {
                return Err(format!(
                    "with {} in it, the module would contain itself",
                    quoted(cell)
                ));
            }
            let children = module.cells().names().filter_map(|cell| self.netlist.find_module(cell));
            pending.extend(children.filter(|child| seen.insert(child.id())));
        }
        Ok(())
    }

    /// Only a module of the netlist has pins that are known here.
    fn check_pins(&self, sketch: &Sketch) -> Result<(), String> {
        let module = self.netlist.find_module(&sketch.cell).filter(|_| !sketch.is_primitive);
        let Some(module) = module else { return Ok(()) };
        let ports: HashSet<&[u8]> = module.ports().filter_map(ports::name_of).collect();
        let mut keys = sketch.pins.iter().enumerate().map(|(position, pin)| {
            pin.name.as_deref().map_or(PinKey::Position(position), PinKey::Name)
        });
        let is_unknown = |key: &PinKey<'_>| match *key {
            PinKey::Name(name) => !name.is_empty() && !ports.contains(name),
            PinKey::Position(position) => position >= module.ports().len(),
        };
        keys.find(is_unknown)
            .map_or(Ok(()), |key| Err(format!("{} has no port {key}", quoted(&sketch.cell))))
    }
}

fn place_of_pin(instance: Instance<'_>, pin: PinKey<'_>) -> Edit<usize> {
    place_of(pin, instance.shape().pins().map(|pin| pin.map(|pin| &**pin))).map_err(|cause| {
        EditError::of_instance(instance, format!("it can have no pin {pin}: {cause}"))
    })
}

/// The position of a pin that the instance lists.
pub(super) fn listed_pin(instance: Instance<'_>, pin: PinKey<'_>) -> Edit<usize> {
    Some(place_of_pin(instance, pin)?)
        .filter(|&position| position < instance.connections().len())
        .ok_or_else(|| EditError::of_instance(instance, format!("it has no pin {pin}")))
}
