//! Edits that need the circuit: by path, by the directions of pins, and by what has a driver.

use crate::cells::terminal_direction;
use crate::error::{Error, Place, Result};
use crate::{Cell, Checked, Circuit, Finding, FindingKind, Library, NetBit, PinDirection};
use bstr::{BStr, BString, ByteSlice};
use gatebench_netlist::backend::words;
use gatebench_netlist::{
    Backend, EditError, Instance, InstanceId, Item, Module, ModuleId, Netlist, PinKey, Removed,
    TextKind, Wires,
};
use hashbrown::{HashMap, HashSet};

/// Changes a netlist with the help of its hierarchy and its cells.
///
/// Each call links the netlist, so give it all its instances at once. A call checks them all before
/// it changes any.
pub struct CircuitEditor<'a> {
    netlist: &'a mut Netlist,
    library: &'a Library,
    top: Option<&'a [u8]>,
    parser: &'a dyn Backend,
    /// The name of each module that was copied, by the name of the copy.
    originals: HashMap<BString, BString>,
}

/// The bits that have a load and no driver, each in the lowest module that shows it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Undriven {
    /// One for each bit.
    pub findings: Vec<Finding>,
    /// The cells whose pins are unknown. No bit on one of their pins is among the findings.
    pub undefined: Vec<BString>,
    /// The modules that are no leaves.
    with_contents: HashSet<BString>,
}

fn refused(error: EditError) -> Error {
    match error.file().zip(error.line()) {
        Some((file, line)) => Error::at(Place::new(file, line), error.message()),
        None => Error::new(error.message()),
    }
}

fn refusal(instance: Instance<'_>, cause: &str) -> Error {
    let message = format!("{cause} (instance '{}' of {})", instance.name(), instance.cell());
    match instance.line() {
        0 => Error::new(message),
        _ => Error::at(Place::of_instance(instance), message),
    }
}

impl<'a> CircuitEditor<'a> {
    /// `library` and `top` are those of [`Circuit::link`], and `parser` that of [`Netlist::edit`].
    pub fn new(
        netlist: &'a mut Netlist,
        library: &'a Library,
        top: Option<&'a [u8]>,
        parser: &'a dyn Backend,
    ) -> Self {
        Self { netlist, library, top, parser, originals: HashMap::new() }
    }

    /// The netlist, for edits of other kinds.
    pub fn netlist(&mut self) -> &mut Netlist {
        self.netlist
    }

    /// The modules that were copied so far, each as the names of the original and the copy.
    pub fn copies(&self) -> Vec<(&BStr, &BStr)> {
        let pairs =
            self.originals.iter().map(|(copy, original)| (original.as_bstr(), copy.as_bstr()));
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_unstable();
        pairs
    }

    fn link(&self) -> Result<Circuit<'_>> {
        Circuit::link(self.netlist, self.library, self.top)
    }

    fn instance(&self, id: InstanceId) -> Result<Instance<'_>> {
        self.netlist.instance(id).ok_or_else(|| Error::new("this instance has been removed"))
    }

    /// Removes the one instance that each path names. A module on the way that is also used elsewhere
    /// is copied first, as `NAME_1` or the next that is free.
    ///
    /// # Errors
    /// Fails if a path names no single instance, or if kept text mentions that instance.
    pub fn remove_paths(&mut self, paths: &[impl AsRef<[u8]>]) -> Result<Removed> {
        let circuit = self.link()?;
        let (mut routes, mut lasts) = (Vec::new(), Vec::new());
        for path in paths {
            let steps = circuit.instance(path)?;
            lasts.extend(steps.last().map(|(_, last)| last.id()));
            let route = steps.iter().map(|(module, step)| (module.id(), step.name().to_owned()));
            routes.push(route.collect::<Vec<_>>());
        }
        drop(circuit);
        let editor = self.netlist.edit(self.parser);
        lasts.iter().try_for_each(|&id| editor.check_removable(id)).map_err(refused)?;
        // What lies inside an instance that goes needs no copy.
        routes.sort_unstable();
        routes.dedup_by(|inner, outer| inner.starts_with(outer));
        let mut uses = HashMap::new();
        self.netlist.modules().for_each(|module| count_cells(module, &mut uses));
        let ids = routes.iter().map(|route| self.make_unique(route, &mut uses));
        let ids = ids.collect::<Result<Vec<_>>>()?;
        self.netlist.edit(self.parser).remove_instances(&ids, Wires::Remove).map_err(refused)
    }

    /// The instance at the end of `route`, once no other route leads to its module.
    fn make_unique(
        &mut self,
        route: &[(ModuleId, BString)],
        uses: &mut HashMap<BString, u64>,
    ) -> Result<InstanceId> {
        let find = |netlist: &Netlist, module, name| {
            let instance = netlist.module(module).and_then(|module| module.find_instance(name));
            instance.map(Instance::id).ok_or_else(|| Error::new("an instance on the path has gone"))
        };
        let mut id = find(self.netlist, route[0].0, &route[0].1)?;
        for (linked, name) in &route[1..] {
            let cell = self.instance(id)?.cell().to_owned();
            let copy =
                self.netlist.find_module(&cell).filter(|_| self.originals.contains_key(&cell));
            let mut module = copy.map_or(*linked, Module::id);
            if uses[&cell] > 1 {
                let is_free = |name: &BString| {
                    !uses.contains_key(name)
                        && self.netlist.find_module(name).is_none()
                        && self.library.cell(name).is_none()
                };
                let names = (1..)
                    .map(|number| [&cell[..], format!("_{number}").as_bytes()].concat().into());
                let unique: BString =
                    names.into_iter().find(is_free).expect("there is no end of names");
                let mut editor = self.netlist.edit(self.parser);
                module = editor.copy_module(module, &unique).map_err(refused)?;
                editor.set_cell(id, &unique).map_err(refused)?;
                self.netlist.module(module).into_iter().for_each(|copy| count_cells(copy, uses));
                uses.entry(cell.clone()).and_modify(|count| *count -= 1);
                uses.insert(unique.clone(), 1);
                self.originals.insert(unique, cell);
            }
            id = find(self.netlist, module, name)?;
        }
        Ok(id)
    }

    /// Removes instances of one input and one output, and joins the two nets of each. What the cell
    /// does is not looked at, so an inverter is bypassed like a buffer.
    ///
    /// # Errors
    /// Fails if a cell's pins are unknown or are others, or as [`Editor::bypass`] does.
    ///
    /// [`Editor::bypass`]: gatebench_netlist::Editor::bypass
    pub fn bypass(&mut self, instances: &[InstanceId]) -> Result<()> {
        let circuit = self.link()?;
        let (mut plans, mut seen) = (Vec::new(), HashSet::new());
        for &id in instances.iter().filter(|&&id| seen.insert(id)) {
            plans.push((id, through_pins(&circuit, self.instance(id)?)?));
        }
        drop(circuit);
        let mut editor = self.netlist.edit(self.parser);
        for (id, pins) in &plans {
            match pins {
                [Some(input), Some(output)] => editor.check_bypass(*id, input.key(), output.key()),
                _ => editor.check_removable(*id),
            }
            .map_err(refused)?;
        }
        for (id, pins) in &plans {
            match pins {
                [Some(input), Some(output)] => editor.bypass(*id, input.key(), output.key()),
                _ => editor.remove_instances(&[*id], Wires::Remove).map(drop),
            }
            .map_err(refused)?;
        }
        Ok(())
    }

    /// Changes the cell of each instance. Pins are checked where the new cell is known.
    ///
    /// # Errors
    /// Fails if the new cell lacks a pin that is connected, or if that pin changes its direction.
    pub fn set_cells(&mut self, changes: &[(InstanceId, &[u8])]) -> Result<()> {
        let circuit = self.link()?;
        let mut checked = HashSet::new();
        for &(id, cell) in changes {
            let instance = self.instance(id)?;
            if checked.insert((instance.shape().id(), cell)) {
                check_swap(&circuit, instance, cell.as_bstr())?;
            }
        }
        drop(circuit);
        let mut editor = self.netlist.edit(self.parser);
        changes
            .iter()
            .try_for_each(|&(id, cell)| editor.check_set_cell(id, cell))
            .map_err(refused)?;
        changes.iter().try_for_each(|&(id, cell)| editor.set_cell(id, cell)).map_err(refused)
    }

    /// The bits that are undriven now.
    ///
    /// # Errors
    /// As for [`Circuit::check`].
    pub fn undriven(&self) -> Result<Undriven> {
        self.undriven_since(&Undriven::default())
    }

    /// Those that are undriven now, and were not `before`.
    ///
    /// # Errors
    /// As for [`Circuit::check`].
    pub fn undriven_since(&self, before: &Undriven) -> Result<Undriven> {
        let had_contents =
            |module: Module<'_>| before.with_contents.contains(self.original(module.name()));
        let mut circuit = Circuit::link_edited(self.netlist, self.library, self.top, had_contents)?;
        circuit.judges_outputs_inside = true;
        let key = |finding: &Finding| {
            let name = finding.bit.is_none().then(|| finding.name.clone());
            (self.original(finding.module.as_bstr()).to_owned(), finding.bit.clone(), name)
        };
        let known: HashSet<_> = before.findings.iter().map(key).collect();
        let Checked { mut findings, undefined, .. } = circuit.check()?;
        findings.retain(|one| one.kind == FindingKind::Undriven && !known.contains(&key(one)));
        let inner = circuit.definitions.iter().filter(|definition| !definition.is_leaf);
        let with_contents = inner.map(|definition| definition.module.name().to_owned()).collect();
        Ok(Undriven { findings, undefined, with_contents })
    }

    fn original<'n>(&'n self, module: &'n BStr) -> &'n BStr {
        self.originals.get(module).map_or(module, |copied| self.original(copied.as_bstr()))
    }

    /// Drives each of these bits with a constant, by an `assign`. Gives their number.
    ///
    /// # Errors
    /// Fails if a net has gone since the bits were found.
    pub fn tie_off(&mut self, bits: &Undriven, high: bool) -> Result<u64> {
        let mut ties = Vec::new();
        let mut seen = HashSet::new();
        for finding in bits.findings.iter().filter(|one| seen.insert((&one.module, &one.bit))) {
            let Some(NetBit { net, indices }) = &finding.bit else { continue };
            let module = self
                .netlist
                .find_module(&finding.module)
                .filter(|home| home.find_net(net).is_some());
            let module = module.ok_or_else(|| Error::new(format!("{} has gone", finding.name)))?;
            let selects: String = indices.iter().map(|index| format!("[{index}]")).collect();
            ties.push((module.id(), [b"\\", &net[..], b" ", selects.as_bytes()].concat()));
        }
        let mut editor = self.netlist.edit(self.parser);
        for (module, bit) in &ties {
            editor.add_assign(*module, bit, if high { "1'b1" } else { "1'b0" }).map_err(refused)?;
        }
        Ok(ties.len() as u64)
    }
}

/// Any word of a `generate` region may be a cell that it instantiates.
fn count_cells(module: Module<'_>, uses: &mut HashMap<BString, u64>) {
    let mut count = |cell: &BStr| *uses.entry_ref(cell).or_default() += 1;
    module.items().for_each(|item| match item {
        Item::Instance(instance) => count(instance.cell()),
        Item::Text(text) if text.kind() == TextKind::Generate => {
            words(text.text()).for_each(&mut count)
        }
        _ => {}
    });
}

/// A connection of an instance: its position, and its name if it has one.
struct Listed(usize, Option<BString>);

impl Listed {
    fn key(&self) -> PinKey<'_> {
        self.1.as_ref().map_or(PinKey::Position(self.0), |name| PinKey::Name(name))
    }
}

/// The input and the output of a buffer, where the instance lists them.
fn through_pins(circuit: &Circuit<'_>, instance: Instance<'_>) -> Result<[Option<Listed>; 2]> {
    let refuse = |cause: &str| refusal(instance, &format!("cannot bypass it: {cause}"));
    let count = instance.connections().len();
    let pins: Vec<(Option<&BStr>, PinDirection)> = if instance.is_primitive() {
        (0..count).map(|at| (None, terminal_direction(instance.cell(), at, count))).collect()
    } else {
        let cell = circuit.cell(instance.cell());
        let cell = cell
            .ok_or_else(|| refuse("its pins are unknown; give its Liberty library or its model"))?;
        if cell.pins().iter().any(|pin| pin.width() != Some(1)) {
            return Err(refuse("it has a pin of several bits"));
        }
        cell.pins().iter().map(|pin| (Some(pin.name()), pin.direction())).collect()
    };
    let signals =
        || pins.iter().enumerate().filter(|(_, (_, direction))| *direction != PinDirection::Power);
    let only = |wanted| {
        signals()
            .find(|(_, (_, direction))| *direction == wanted)
            .filter(|_| signals().count() == 2)
    };
    let (input, output) = only(PinDirection::Input)
        .zip(only(PinDirection::Output))
        .ok_or_else(|| refuse("its cell has other pins than one input and one output"))?;
    if instance.connections().any(|connection| connection.is_wildcard()) {
        return Err(refuse("it is connected by '.*'"));
    }
    Ok([input, output].map(|(position, &(name, _))| {
        let is_it = |&(at, pin): &(usize, Option<&BStr>)| {
            if pin.is_some() { pin == name } else { at == position }
        };
        let (at, pin) = instance.shape().pins().enumerate().find(is_it)?;
        Some(Listed(at, pin.map(ToOwned::to_owned)))
    }))
}

fn check_swap(circuit: &Circuit<'_>, instance: Instance<'_>, name: &BStr) -> Result<()> {
    let Some(new) = circuit.cell(name) else { return Ok(()) };
    let old = circuit.cell(instance.cell());
    for (position, pin) in instance.shape().pins().enumerate() {
        let find = |cell: &Cell| match pin {
            Some(pin) => cell.pin(pin).map(|pin| (pin.direction(), pin.width())),
            None => cell.pins().get(position).map(|pin| (pin.direction(), pin.width())),
        };
        let shown = pin.map_or_else(|| format!("at position {position}"), |pin| format!("'{pin}'"));
        let is_input = |direction| direction == PinDirection::Input;
        match (old.and_then(find), find(new)) {
            _ if pin.is_some_and(|pin| pin.is_empty()) => {}
            (_, None) => return Err(refusal(instance, &format!("{name} has no pin {shown}"))),
            (Some(old), Some(new)) if (is_input(old.0), old.1) != (is_input(new.0), new.1) => {
                return Err(refusal(
                    instance,
                    &format!("the pin {shown} has another direction or width in {name}"),
                ));
            }
            _ => {}
        }
    }
    Ok(())
}
