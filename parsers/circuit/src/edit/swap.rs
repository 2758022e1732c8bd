//! Changes the cells of instances, so that each connection lands on the pin that suits it.

use super::editor::CircuitEditor;
use crate::cells::looks_like_power;
use crate::error::{Error, Result};
use crate::link::suggestion;
use crate::{Cell, CellPin, PinDirection, Query};
use bstr::{BStr, BString, ByteSlice};
use gatebench_netlist::{Instance, InstanceId, Module};
use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};
use std::borrow::Cow;

/// The new name of each connection, or none if it goes. It is absent if all stay as they are.
type Renaming = Option<Vec<Option<BString>>>;

impl CircuitEditor<'_> {
    /// [`Self::set_cells`] for one instance.
    ///
    /// # Errors
    /// As for that.
    pub fn set_cell(&mut self, id: InstanceId, cell: impl AsRef<[u8]>) -> Result<()> {
        self.set_cells(&[(id, cell.as_ref())])
    }

    /// Changes the cell of each instance. Where both cells are known to have the same function, the
    /// pins are renamed to suit.
    ///
    /// # Errors
    /// Fails if the new cell is unknown although the old one is known, if a connection would land on no
    /// pin or on one of another direction or width, or if a new input would be left open. Where the
    /// instance has power, that goes for new power pins too.
    pub fn set_cells(&mut self, changes: &[(InstanceId, &[u8])]) -> Result<()> {
        let (mut plans, mut steps) = (HashMap::new(), Vec::new());
        for &(id, cell) in changes {
            let instance = self.instance(id)?;
            let open = instance.connections().enumerate().filter(|(_, pin)| pin.expr().is_none());
            let key = (instance.shape().id(), cell, Vec::from_iter(open.map(|(at, _)| at)));
            let count = plans.len();
            let refuse = |cause| Error::of_instance(instance, cause);
            let (number, renaming) = match plans.entry(key) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert((
                    count,
                    renaming(&self.query(), instance, cell.as_bstr()).map_err(refuse)?,
                )),
            };
            self.editor.check_set_cell_and_pins(id, cell, borrowed(renaming).as_deref())?;
            steps.push(*number);
        }
        let renamings: HashMap<usize, Renaming> = plans.into_values().collect();
        for (&(id, cell), number) in changes.iter().zip(steps) {
            self.editor.set_cell_and_pins(id, cell, borrowed(&renamings[&number]).as_deref())?;
        }
        Ok(())
    }
}

fn borrowed(renaming: &Renaming) -> Option<Vec<Option<&BStr>>> {
    Some(renaming.as_ref()?.iter().map(|name| name.as_ref().map(|it| it.as_bstr())).collect())
}

/// A Liberty cell may omit power pins that its module has.
fn pin<'c>(cells: &'c [Option<Cow<'_, Cell>>; 2], name: &BStr) -> Option<&'c CellPin> {
    cells.iter().flatten().find_map(|cell| cell.pin(name))
}

fn renaming<'a>(
    query: &Query<'a>,
    instance: Instance<'a>,
    name: &BStr,
) -> std::result::Result<Renaming, String> {
    let (old, new, old_name) = (query.callee(instance), query.named(name), instance.cell());
    let is_positional = instance.is_positional();
    let is_copy = old
        .module
        .zip(new.module)
        .is_some_and(|(old, new)| old.original() == new.original() && old.has_same_ports(new));
    if old_name == name || instance.is_primitive() || is_copy || old.is_gate && new.is_gate {
        return Ok(None);
    }
    if old.is_known() && !new.is_known() {
        let known = query.library.names().chain(query.netlist.modules().map(Module::name));
        return Err(format!("there is no cell or module {name}{}", suggestion(name, known)));
    }
    if is_positional && old.module.is_none() {
        return Err(format!(
            "it is connected by position, and the order of {old_name}'s pins is unknown; give its model"
        ));
    }
    if !new.is_known() || instance.has_wildcard() {
        return Ok(None);
    }
    let [old_cells, new_cells] = [old, new].map(|it| {
        [it.cell.map(Cow::Borrowed), it.module.map(|it| Cow::Owned(query.interface(it)))]
    });
    let pairs = old.cell.zip(new.cell).and_then(|(old, new)| old.pin_renaming(new));
    let pairs = pairs.or_else(|| {
        // Two models of buffers, or of inverters.
        (query.inverts(old_name)? == query.inverts(name)?).then_some(())?;
        let [from, to] = [&old_cells, &new_cells]
            .map(|cells| cells.iter().flatten().next().and_then(|it| it.through_pins()));
        Some(from?.into_iter().zip(to?).map(|(from, to)| (from.name(), to.name())).collect())
    });
    let pairs: HashMap<&BStr, &BStr> = pairs.into_iter().flatten().collect();
    let omits_power = new.cell.is_some_and(|it| !it.pins().iter().any(CellPin::is_power));
    let (mut names, mut is_same) = (Vec::new(), true);
    for (position, connection) in instance.connections().enumerate() {
        let from = old.formal(instance, connection.pin(), position).name;
        let from = from
            .ok_or_else(|| format!("its pin at position {position} has no name in {old_name}"))?;
        let to = pairs.get(from).copied().unwrap_or(from);
        let is_on_power =
            || connection.nets().any(|net| query.is_power_net(instance.module(), net));
        let stays = match (pin(&old_cells, from), pin(&new_cells, to)) {
            (Some(old), Some(new)) if !is_alike(old, new) && connection.expr().is_some() => {
                return Err(format!("the pin '{from}' has another direction or width in {name}"));
            }
            (_, Some(_)) => true,
            _ if connection.expr().is_none() => false,
            // Libraries omit well pins, and some omit all power pins.
            (None, None) if new.module.is_none() && (old.is_known() || is_on_power()) => true,
            (Some(old), None) if new.module.is_none() && old.is_power() && omits_power => true,
            _ => return Err(format!("{name} has no pin '{from}'")),
        };
        is_same &= stays
            && match is_positional {
                true => new.module.and_then(|module| module.find_port(to)) == Some(position),
                false => to == from,
            };
        names.push(stays.then(|| to.to_owned()));
    }
    let connected = instance.connections().zip(&names).filter(|(pin, _)| pin.expr().is_some());
    let connected: HashSet<_> =
        connected.filter_map(|(_, name)| Some(name.as_ref()?.as_bstr())).collect();
    let is_input = |pin: &CellPin| pin.direction() == PinDirection::Input;
    let is_new_and_open = |name: &BStr, is_alike: &dyn Fn(&CellPin) -> bool| {
        let was_open = pin(&old_cells, name).is_some_and(is_alike)
            || !old.is_known() && instance.find_pin(name).is_some();
        !connected.contains(name) && !was_open
    };
    // Renaming keeps each input that was open.
    let own = new_cells.iter().flatten().next().filter(|_| pairs.is_empty());
    let mut inputs = own.into_iter().flat_map(|cell| cell.pins()).filter(|it| is_input(it));
    if let Some(input) = inputs.find(|it| is_new_and_open(it.name(), &is_input)) {
        return Err(format!("the input '{}' of {name} would be left open", input.name()));
    }
    let is_power = |name: &BStr| {
        looks_like_power(name)
            || [&old_cells, &new_cells]
                .iter()
                .any(|cells| pin(cells, name).is_some_and(CellPin::is_power))
    };
    if connected.iter().any(|name| is_power(name)) {
        let pins = new_cells.iter().flatten().flat_map(|cell| cell.pins());
        let mut taking = pins
            .filter(|it| !matches!(it.direction(), PinDirection::Output | PinDirection::ThreeState))
            .map(CellPin::name);
        if let Some(open) = taking.find(|it| is_power(it) && is_new_and_open(it, &|_| true)) {
            return Err(format!("the power pin '{open}' of {name} would be left open"));
        }
    }
    drop(connected);
    Ok((!is_same).then_some(names))
}

fn is_alike(old: &CellPin, new: &CellPin) -> bool {
    let way = |pin: &CellPin| match pin.direction() {
        PinDirection::Input => Some(false),
        PinDirection::Output | PinDirection::ThreeState => Some(true),
        _ => None,
    };
    let differ =
        |old, new| Option::zip(old, new).is_some_and(|(old, new): (usize, usize)| old != new);
    !differ(way(old).map(usize::from), way(new).map(usize::from))
        && !differ(old.width(), new.width())
}
