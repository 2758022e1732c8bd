//! Paths: instance names joined by `/`, then a pin or a net. Names may hold `/` themselves.

use crate::bits::{Bit, Layout};
use crate::error::{Error, Result, several};
use crate::link::{Circuit, Key, suggestion};
use bstr::{BStr, BString, ByteSlice};
use gatebench_netlist::{Instance, Module};

/// Ways to cut one path into names that are followed. More can only be an ambiguity.
const MOST_READINGS: usize = 100_000;

/// An instance, or one element of an array.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// The unit that holds it.
    pub unit: usize,
    pub instance: Instance<'a>,
    /// From the right end of the array's range. There is none for an array as a whole.
    pub element: Option<usize>,
}

/// The start of a path, followed down the hierarchy.
struct Reading<'a, 'p> {
    /// The reading that this one goes on from, and how.
    from: Option<(usize, Step<'a>)>,
    unit: usize,
    rest: &'p BStr,
}

/// One bit in the flattened design.
pub struct Target<'a> {
    pub steps: Vec<Step<'a>>,
    pub unit: usize,
    pub end: End<'a>,
}

pub enum End<'a> {
    Net(Bit),
    Pin { step: Step<'a>, key: Key<'a>, index: Option<i64> },
}

/// `name[3]` as `name` and 3.
fn without_index(text: &BStr) -> Option<(&BStr, i64)> {
    let (name, index) = text.strip_suffix(b"]")?.rsplit_once_str("[")?;
    Some((name.as_bstr(), index.to_str().ok()?.parse().ok()?))
}

/// Each way to cut `text` at a `/`.
fn cuts(text: &BStr) -> impl Iterator<Item = (&BStr, &BStr)> {
    text.find_iter("/").map(move |at| (&text[..at], &text[at + 1..]))
}

impl<'a> Circuit<'a> {
    /// The instances that `path` leads through, from the top down, each with the module that holds it.
    ///
    /// # Errors
    /// Fails if the path names no instance, more than one, or a single element of an array.
    pub fn instance(&self, path: impl AsRef<[u8]>) -> Result<Vec<(Module<'a>, Instance<'a>)>> {
        let path = path.as_ref().as_bstr();
        let readings = self.readings(path)?;
        let found = readings.iter().enumerate().flat_map(|(index, reading)| {
            let steps = steps(&readings, index);
            self.steps_named(reading.unit, reading.rest)
                .map(move |last| [&steps[..], &[last]].concat())
        });
        let steps = self.only(found, path, &readings, "instance")?;
        if let Some(step) =
            steps.iter().find(|step| step.element.is_some() && step.instance.range().is_some())
        {
            return Err(Error::new(format!(
                "'{path}' goes through one element of the instance array {}",
                step.instance.name()
            )));
        }
        Ok(steps.iter().map(|step| (self.units[step.unit].module, step.instance)).collect())
    }

    /// The net or pin that `path` names.
    pub(crate) fn target(&self, path: &BStr) -> Result<Target<'a>> {
        let (readings, mut found, mut refusal) = (self.readings(path)?, Vec::new(), None);
        for (index, &Reading { unit, rest, .. }) in readings.iter().enumerate() {
            let mut add = |end| found.push(Target { steps: steps(&readings, index), unit, end });
            for bit in self.bits_named(unit, rest)? {
                bit.map(End::Net).map_or_else(|error| refusal = Some(error), &mut add);
            }
            for (instance, pin) in cuts(rest) {
                let is_leaf = |step: &Step<'a>| self.inside(self.callee(step.instance)).is_none();
                for step in self
                    .steps_named(unit, instance)
                    .filter(|step| step.element.is_some())
                    .filter(is_leaf)
                {
                    let keys = self.pin_keys(step.instance);
                    let spellings = [(pin, None)]
                        .into_iter()
                        .chain(without_index(pin).map(|(pin, index)| (pin, Some(index))));
                    for (pin, index) in spellings {
                        let key = keys.iter().find(|key| key.text() == pin);
                        key.into_iter().for_each(|&key| add(End::Pin { step, key, index }));
                    }
                    let names = keys.iter().map(Key::to_string).collect::<Vec<_>>().join(", ");
                    refusal.get_or_insert(Error::new(format!(
                        "{instance} has no connection '{pin}'; it has {names}"
                    )));
                }
            }
        }
        match refusal.filter(|_| found.is_empty()) {
            Some(refusal) => Err(refusal),
            None => self.only(found.into_iter(), path, &readings, "net or pin"),
        }
    }

    fn pin_keys(&self, instance: Instance<'a>) -> Vec<Key<'a>> {
        self.binding(instance).slots.iter().map(|slot| slot.key).collect()
    }

    /// What `text` may mean as a net with indices. A net that it does not select one bit of is an error.
    fn bits_named(&self, unit: usize, text: &BStr) -> Result<Vec<Result<Bit>>> {
        let (module, mut found) = (self.units[unit].module, Vec::new());
        let (mut name, mut indices) = (text, Vec::new());
        loop {
            if let Some(net) = module.find_net(name) {
                found.push(select(&self.index(unit)?.wiring.layout, net, &indices));
            }
            let Some((shorter, index)) = without_index(name) else { return Ok(found) };
            name = shorter;
            indices.insert(0, index);
        }
    }

    fn steps_named(&self, unit: usize, name: &BStr) -> impl Iterator<Item = Step<'a>> + use<'a> {
        let holder = &self.units[unit];
        let whole = holder.module.find_instance(name).filter(|_| !name.is_empty());
        let whole = whole.map(|instance| Step {
            unit,
            instance,
            element: instance.range().is_none().then_some(0),
        });
        let element = without_index(name).and_then(|(name, index)| {
            let instance = holder.module.find_instance(name)?;
            Some(Step {
                unit,
                instance,
                element: Some(holder.array(instance)?.offset(index)? as usize),
            })
        });
        whole.into_iter().chain(element)
    }

    fn readings<'p>(&self, path: &'p BStr) -> Result<Vec<Reading<'a, 'p>>> {
        self.refuse_cycles()?;
        let mut readings: Vec<_> =
            self.tops.iter().map(|&unit| Reading { from: None, unit, rest: path }).collect();
        let (mut next, most) = (0, readings.len() + MOST_READINGS);
        while let Some(&Reading { unit, rest, .. }) = readings.get(next) {
            for (name, rest) in cuts(rest) {
                for step in self.steps_named(unit, name).filter(|step| step.element.is_some()) {
                    let inside = self.inside(self.callee(step.instance));
                    let unit =
                        inside.map(|definition| self.unit_of(unit, step.instance, definition));
                    readings.extend(unit.map(|unit| Reading {
                        from: Some((next, step)),
                        unit,
                        rest,
                    }));
                }
            }
            if readings.len() > most {
                return Err(Error::new(format!("'{path}' is ambiguous")));
            }
            next += 1;
        }
        Ok(readings)
    }

    fn only<T>(
        &self,
        mut found: impl Iterator<Item = T>,
        path: &BStr,
        readings: &[Reading<'a, '_>],
        what: &str,
    ) -> Result<T> {
        match (found.next(), found.next()) {
            (Some(only), None) => Ok(only),
            (Some(_), Some(_)) => {
                let hint = if self.tops.len() > 1 { "; choose one of the top modules" } else { "" };
                Err(Error::new(format!(
                    "'{path}' is ambiguous: it names more than one {what}{hint}"
                )))
            }
            _ => {
                let Some(Reading { unit, rest, .. }) =
                    readings.iter().min_by_key(|reading| reading.rest.len())
                else {
                    return Err(Error::new("the design has no top module"));
                };
                let module = self.units[*unit].module;
                let nets = module.nets().filter(|_| what != "instance").map(|net| net.name());
                let names = || module.instances().map(|instance| instance.name());
                let guess = match cuts(rest).next() {
                    Some((first, _)) if first == module.name() => {
                        "; a path starts below the top module".to_owned()
                    }
                    Some((first, _))
                        if !names()
                            .chain(module.nets().map(|net| net.name()))
                            .any(|name| name.contains(&b'/')) =>
                    {
                        suggestion(first, names())
                    }
                    _ => suggestion(rest, nets.chain(names())),
                };
                Err(Error::new(format!(
                    "'{path}' names no {what}: module {} has no '{rest}'{guess}",
                    module.name()
                )))
            }
        }
    }
}

fn steps<'a>(readings: &[Reading<'a, '_>], last: usize) -> Vec<Step<'a>> {
    let upwards = std::iter::successors(readings[last].from, |&(from, _)| readings[from].from);
    let mut steps: Vec<Step<'a>> = upwards.map(|(_, step)| step).collect();
    steps.reverse();
    steps
}

fn select<'a>(
    layout: &Layout<'a>,
    net: gatebench_netlist::Net<'a>,
    indices: &[i64],
) -> Result<Bit> {
    let (first, extent) = layout.of(net);
    let append = |offset: u64, (span, &index): (&crate::constant::Span, &i64)| {
        Some(offset * span.len() + span.offset(index)?)
    };
    let is_whole = indices.len() == extent.spans.len() || indices.is_empty() && extent.width == 1;
    match extent.spans.iter().zip(indices).try_fold(0, append) {
        Some(offset) if is_whole => Ok(first + offset as Bit),
        _ => {
            let (count, example): (_, BString) =
                (several(extent.width as usize, "bit"), layout.name(first));
            let ranges: String = extent.spans.iter().map(|span| span.to_string()).collect();
            Err(Error::new(format!(
                "{}{ranges} has {count}; name one, such as '{example}'",
                net.name()
            )))
        }
    }
}
