//! Takes buffers out, and nothing else unless it is told to.

use super::editor::{CircuitEditor, is_dont_touch};
use crate::PinDirection::{Input, Output};
use crate::Query;
use crate::error::{Error, Result};
use crate::query::Scope;
use bstr::BString;
use gatebench_netlist::{Instance, InstanceId, ModuleId, PinKey, Wires};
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

/// A connection: its position, and its name if it has one.
#[derive(Clone)]
struct Listed(usize, Option<BString>);

impl Listed {
    fn key(&self) -> PinKey<'_> {
        self.1.as_ref().map_or(PinKey::Position(self.0), |name| PinKey::Name(name))
    }
}

/// What the instances of one shape are.
#[derive(Clone)]
enum Kind {
    /// With its input and its output, if it lists both.
    Buffer(Option<[Listed; 2]>),
    Other,
    Unknown(&'static str),
}

fn kind<'a>(query: &Query<'a>, instance: Instance<'a>) -> Kind {
    let (callee, cell) = (query.callee(instance), instance.cell());
    let is_buffer = match query.cell(cell).filter(|_| !callee.is_gate) {
        None if instance.is_primitive() => cell == "buf" && instance.connections().len() == 2,
        None if callee.is_gate => instance.connections().len() == 2,
        None => {
            return Kind::Unknown("its pins are unknown; give its Liberty library or its model");
        }
        Some(known) => known.through_pins().is_some_and(|[input, output]| {
            let is_told = output.function().is_some() || known.is_sequential();
            let is_other =
                callee.editable().is_some() || is_told || query.is_sequential(cell) == Some(true);
            input.width() == output.width()
                && query.inverts(cell).map_or(!is_other, |inverts| !inverts)
        }),
    };
    if !is_buffer {
        return Kind::Other;
    }
    let pins: Vec<_> = instance.shape().pins().enumerate().collect();
    if pins.iter().any(|(_, name)| name.is_some_and(|name| name.is_empty())) {
        return Kind::Unknown("it is connected by '.*'");
    }
    if matches!(pins[..], [(_, None), ..]) && callee.module.is_none() && !callee.is_gate {
        return Kind::Unknown(
            "it is connected by position, and the order of its pins is unknown; give its model",
        );
    }
    let [input, output] = [Input, Output].map(|wanted| {
        let (at, name) = pins
            .iter()
            .find(|&&(at, name)| callee.formal(instance, name, at).direction == wanted)?;
        Some(Listed(*at, name.map(ToOwned::to_owned)))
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

impl CircuitEditor<'_> {
    /// Removes buffers, and joins the two nets of each as [`Editor::bypass`] does. It passes over
    /// `dont_touch` instances, and cells that are known to be other than buffers. A cell of one input
    /// and one output whose function is not given counts as a buffer.
    ///
    /// # Errors
    /// Fails if a cell's pins are unknown, or as [`Editor::bypass`] does.
    ///
    /// [`Editor::bypass`]: gatebench_netlist::Editor::bypass
    pub fn bypass(&mut self, instances: &[InstanceId]) -> Result<Bypassed> {
        let (query, mut done) = (self.query(), Bypassed::default());
        let (mut kinds, mut plans, mut seen) = (HashMap::new(), Vec::new(), HashSet::new());
        let mut scopes: HashMap<ModuleId, Scope<'_>> = HashMap::new();
        for &id in instances.iter().filter(|&&id| seen.insert(id)) {
            let instance = self.instance(id)?;
            match kinds.entry(instance.shape().id()).or_insert_with(|| kind(&query, instance)) {
                Kind::Other => done.not_buffers.push(id),
                _ if is_dont_touch(instance) => done.dont_touch.push(id),
                Kind::Unknown(cause) => return Err(refusal(instance, cause)),
                Kind::Buffer(pins) => {
                    let scope = scopes
                        .entry(id.module())
                        .or_insert_with(|| Scope::new(instance.module(), &[]));
                    let count = pins
                        .as_ref()
                        .map(|[from, to]| copies(&query, scope, instance, [from.0, to.0]));
                    let count = count.transpose()?;
                    match pins {
                        Some(pins) => {
                            self.check_bypass_copies(id, pins.each_ref().map(Listed::key), count)?
                        }
                        None => self.check_removable(id)?,
                    }
                    plans.push((instance.shape().id(), count));
                    done.instances.push(id);
                }
            }
        }
        drop(scopes);
        for (&id, (shape, count)) in done.instances.iter().zip(plans) {
            match &kinds[&shape] {
                Kind::Buffer(Some(pins)) => {
                    self.editor.bypass_copies(id, pins.each_ref().map(Listed::key), count)?
                }
                _ => drop(self.editor.remove_instances(&[id], Wires::Remove)?),
            }
        }
        Ok(done)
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
        let pins = match (&kind, pins) {
            _ if is_dont_touch(instance) && !forced => {
                return Err(refusal(instance, "it is dont_touch"));
            }
            (Kind::Other, pins) if pins.is_none() || !forced => {
                let cause = format!(
                    "{} is no buffer; to change the logic, name two pins and force it",
                    instance.cell()
                );
                return Err(refusal(instance, &cause));
            }
            (_, Some(pins)) => pins,
            (Kind::Buffer(Some(pins)), _) => pins.each_ref().map(Listed::key),
            (Kind::Unknown(cause), _) => return Err(refusal(instance, cause)),
            _ => return Ok(self.editor.remove_instances(&[id], Wires::Remove).map(drop)?),
        };
        let positions = [instance.listed_pin(pins[0])?, instance.listed_pin(pins[1])?];
        let count = copies(&query, &Scope::new(instance.module(), &[]), instance, positions)?;
        Ok(self.editor.bypass_copies(id, pins, Some(count))?)
    }
}
