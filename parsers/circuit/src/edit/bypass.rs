//! Takes buffers out, and nothing else unless it is told to.

use super::editor::{CircuitEditor, is_dont_touch, is_within_dont_touch};
use super::pins::ListedPin;
use crate::PinDirection::{Inout, Input, Output};
use crate::Query;
use crate::error::{Error, Result};
use crate::query::{Scope, port_direction};
use gatebench_netlist::{
    Buffer, Expr, ExprKind, Instance, InstanceId, NetUse, PinKey, Site, Wires,
};
use hashbrown::{HashMap, HashSet};

/// What [`CircuitEditor::bypass`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Bypassed {
    /// The instances that went.
    pub instances: Vec<InstanceId>,
    /// Those that stay for their `dont_touch` or `keep` attribute.
    pub dont_touch: Vec<InstanceId>,
    /// Those that stay, since their cells are known to be other than buffers.
    pub not_buffers: Vec<InstanceId>,
}

/// What the instances of one shape are.
#[derive(Clone)]
enum Kind {
    /// With its input and its output, if it lists both.
    Buffer(Option<[ListedPin; 2]>),
    Other,
    Unknown(&'static str),
}

fn kind<'a>(query: &Query<'a>, instance: Instance<'a>) -> Kind {
    let (callee, cell) = (query.callee(instance), instance.cell());
    let is_buffer = match query.cell(cell).filter(|_| !callee.is_gate) {
        None if instance.is_primitive() => cell == "buf" && instance.connections().len() == 2,
        // The table of a user-defined primitive is not read.
        None if callee.is_gate => false,
        None => {
            return Kind::Unknown("its pins are unknown; give its Liberty library or its model");
        }
        Some(known) => known.through_pins().is_some_and(|[input, output]| {
            let is_told = output.function().is_some() || known.is_sequential();
            // A model with a body must show that it is a buffer.
            let is_model = callee.cell.is_none() && callee.module.is_some_and(|it| it.has_body());
            let is_other = is_model || is_told || query.is_sequential(cell) == Some(true);
            input.width() == output.width()
                && query.inverts(cell).map_or(!is_other, |inverts| !inverts)
        }),
    };
    if !is_buffer {
        return Kind::Other;
    }
    if instance.has_wildcard() {
        return Kind::Unknown("it is connected by '.*'");
    }
    if instance.is_positional() && callee.module.is_none() && !callee.is_gate {
        return Kind::Unknown(
            "it is connected by position, and the order of its pins is unknown; give its model",
        );
    }
    let [input, output] = [Input, Output].map(|wanted| {
        let at = (0..instance.connections().len())
            .find(|&at| query.direction(instance, at) == wanted)?;
        Some(ListedPin::of(instance, at))
    });
    Kind::Buffer(input.zip(output).map(Into::into))
}

fn refusal(instance: Instance<'_>, cause: &str) -> Error {
    Error::of_instance(instance, format!("cannot bypass it: {cause}"))
}

/// How many copies of what the input takes make up what the output drives.
fn copies<'a>(
    query: &Query<'a>,
    scope: &Scope<'a>,
    instance: Instance<'a>,
    positions: [usize; 2],
) -> Result<u64> {
    let [input, output] = positions.map(|position| query.slot_at(scope, instance, position));
    let (Some(from), Some(to)) = (input.expr, output.expr) else { return Ok(1) };
    let (given, driven) = (scope.width(from), scope.width(to));
    if input.formal.direction == Output || output.formal.direction == Input {
        return Err(refusal(instance, "the input comes first, and then the output"));
    }
    match (input.elements(), input.stride) {
        _ if driven != Some(output.width * output.elements()) || input.width != output.width => {}
        (1, _) if given.is_none_or(|given| given >= input.width) => return Ok(1),
        (_, 1..) => return Ok(1),
        (elements, _) if given == Some(input.width) => return Ok(elements),
        _ => {}
    }
    Err(refusal(instance, "its connections are not as wide as its pins"))
}

/// Whether the net on the pin at `output` has another driver, but for the instances that `is_twin` names.
fn is_shared<'a>(
    query: &Query<'a>,
    scope: &Scope<'a>,
    (instance, output): (Instance<'a>, usize),
    is_twin: impl Fn(Instance<'a>) -> bool,
) -> bool {
    let (module, Some(to)) = (scope.module, instance.connection(output).expr()) else {
        return false;
    };
    let Some((net, bits)) = scope.selected(to) else { return false };
    let index = to.operands().nth(1).filter(|_| matches!(to.kind(), ExprKind::Index));
    let drives = |used: &NetUse<'a>| match used.site {
        Site::Pin(other, at) => {
            query.direction(other, at).drives() && other.id() != instance.id() && !is_twin(other)
        }
        Site::Port(at) => matches!(port_direction(module, module.port(at)), Input | Inout),
        Site::Assignment { is_target, .. } => is_target,
    };
    let uses = module.uses_of(net, index.and_then(|index| scope.parameters.integer(index)));
    let mut driven = uses.filter(drives).flat_map(|used| scope.operands(used.expr));
    driven.any(|(other, some)| other == net && some.start < bits.end && bits.start < some.end)
}

/// Refuses a buffer that joins other nets under other macros.
fn check_branches<'a>(query: &Query<'a>, instance: Instance<'a>) -> Result<()> {
    let module = instance.module();
    let cell = module.has_untaken_branch().then(|| query.cell(instance.cell())).flatten();
    let mut pins = cell.iter().flat_map(|cell| cell.through_pins()).flatten();
    if pins.any(|pin| module.has_lone_untaken_pin(pin.name())) {
        return Err(refusal(instance, "an `ifdef branch that is not taken may connect it"));
    }
    Ok(())
}

impl CircuitEditor<'_> {
    /// Removes buffers, and joins the two nets of each as [`Editor::bypass`] does. It passes over
    /// `dont_touch` instances, and cells that are known to be other than buffers. A cell of one input
    /// and one output that has neither a function nor a body counts as a buffer.
    ///
    /// # Errors
    /// Fails if a cell's pins are unknown, or as [`Editor::bypass`] does.
    ///
    /// [`Editor::bypass`]: gatebench_netlist::Editor::bypass
    pub fn bypass(&mut self, instances: &[InstanceId]) -> Result<Bypassed> {
        let (query, mut done) = (self.query(), Bypassed::default());
        let (mut kinds, mut plans, mut homes) = (HashMap::new(), Vec::new(), HashMap::new());
        let (chosen, mut seen) = (HashSet::<_>::from_iter(instances), HashSet::new());
        for &id in instances.iter().filter(|&&id| seen.insert(id)) {
            let instance = self.instance(id)?;
            let (scope, is_protected) = &*homes.entry(id.module()).or_insert_with(|| {
                (Scope::new(instance.module(), &[]), is_within_dont_touch(instance.module()))
            });
            let shape = instance.shape().id();
            match kinds.entry(shape).or_insert_with(|| kind(&query, instance)) {
                Kind::Other => done.not_buffers.push(id),
                _ if *is_protected || is_dont_touch(instance) => done.dont_touch.push(id),
                Kind::Unknown(cause) => return Err(refusal(instance, cause)),
                Kind::Buffer(pins) => {
                    check_branches(&query, instance)?;
                    let plan = match pins {
                        Some(pins) => self.plan_bypass(scope, instance, pins, &chosen)?,
                        None => self.check_removable(id).map(|()| (None, false))?,
                    };
                    plans.push((shape, plan));
                    done.instances.push(id);
                }
            }
        }
        drop(homes);
        for (&id, (shape, (copies, is_shared))) in done.instances.iter().zip(plans) {
            if let Kind::Buffer(Some(pins)) = &kinds[&shape] {
                let pins = pins.each_ref().map(ListedPin::key);
                self.editor.bypass_buffer(id, Buffer { pins, copies, is_shared })?;
            } else {
                self.editor.remove_instances(&[id], Wires::Remove)?;
            }
        }
        Ok(done)
    }

    /// Checks one of the `chosen` buffers. Gives its [`Buffer::copies`] and [`Buffer::is_shared`].
    fn plan_bypass<'a>(
        &'a self,
        scope: &Scope<'a>,
        instance: Instance<'a>,
        pins: &[ListedPin; 2],
        chosen: &HashSet<&InstanceId>,
    ) -> Result<(Option<u64>, bool)> {
        let (query, [from, to]) = (self.query(), pins.each_ref().map(|pin| pin.0));
        let copies = Some(copies(&query, scope, instance, [from, to])?);
        let input = |it: Instance<'_>| it.connection(from).expr().map(Expr::to_verilog);
        // One in parallel, which goes too.
        let is_twin = |other: Instance<'_>| {
            other.shape().id() == instance.shape().id()
                && chosen.contains(&other.id())
                && !is_dont_touch(other)
                && input(other) == input(instance)
        };
        let is_shared = is_shared(&query, scope, (instance, to), is_twin);
        let pins = pins.each_ref().map(ListedPin::key);
        self.check_bypass(instance.id(), Buffer { pins, copies, is_shared })?;
        Ok((copies, is_shared))
    }

    /// Bypasses one instance. `pins` are its input and its output, which only an unknown cell needs.
    ///
    /// # Errors
    /// Unless it is `forced`, this fails for what [`Self::bypass`] would pass over.
    pub fn bypass_one(
        &mut self,
        id: InstanceId,
        pins: Option<[PinKey<'_>; 2]>,
        forced: bool,
    ) -> Result<()> {
        let (query, instance) = (self.query(), self.instance(id)?);
        let kind = kind(&query, instance);
        check_branches(&query, instance)?;
        if !forced && (is_dont_touch(instance) || is_within_dont_touch(instance.module())) {
            return Err(refusal(instance, "it is dont_touch"));
        }
        let pins = match (&kind, pins) {
            (Kind::Other, pins) if pins.is_none() || !forced => {
                let remedy = "to change the logic, name two pins and force it";
                return Err(refusal(
                    instance,
                    &format!("{} is no buffer; {remedy}", instance.cell()),
                ));
            }
            (_, Some(pins)) => pins,
            (Kind::Buffer(Some(pins)), _) => pins.each_ref().map(ListedPin::key),
            (Kind::Unknown(cause), _) => return Err(refusal(instance, cause)),
            _ => return Ok(self.editor.remove_instances(&[id], Wires::Remove).map(drop)?),
        };
        let positions = [instance.listed_pin(pins[0])?, instance.listed_pin(pins[1])?];
        let scope = Scope::new(instance.module(), &[]);
        let copies = Some(copies(&query, &scope, instance, positions)?);
        let is_shared = is_shared(&query, &scope, (instance, positions[1]), |_| false);
        drop(scope);
        Ok(self.editor.bypass_buffer(id, Buffer { pins, copies, is_shared })?)
    }
}
