//! Paths: instance names joined by `/`, then a pin or a net. Names may hold `/` themselves.

use super::design::Query;
use super::frames::{Frames, Occurrence};
use super::scope::{NetBit, Scope, bit_count};
use super::slots::PinSlot;
use crate::constant::Span;
use crate::error::{Error, Result, several};
use crate::link::suggestion;
use bstr::{BStr, ByteSlice};
use gatebench_netlist::{Instance, Module, Net, PinKey};

/// Ways to cut one path into names that are followed. More can only be an ambiguity.
const MOST_READINGS: usize = 100_000;

/// A frame that the start of a path leads to, and the rest of the path.
type Reading<'p> = (usize, &'p BStr);

/// One bit in a frame.
pub enum End<'a> {
    Net(NetBit<'a>),
    Pin { slot: Box<PinSlot<'a>>, element: u64, offset: u64 },
}

/// `name[3]` as `name` and 3.
fn without_index(text: &BStr) -> Option<(&BStr, i64)> {
    let (name, index) = text.strip_suffix(b"]")?.rsplit_once_str("[")?;
    Some((name.as_bstr(), index.to_str().ok()?.parse().ok()?))
}

/// Each way to cut `text` at a `/` that could follow the name of an instance of `module`.
fn cuts<'p>(
    module: Module<'_>,
    text: &'p BStr,
) -> impl Iterator<Item = (&'p BStr, &'p BStr)> + use<'p> {
    let reach = text.len().min(module.longest_name() + "[-9223372036854775808]/".len());
    memchr::memchr_iter(b'/', &text[..reach]).map(move |at| (&text[..at], &text[at + 1..]))
}

/// The instances that go by `name`, each with its element unless it is an array as a whole.
fn instances_named<'a>(
    scope: &Scope<'a>,
    name: &BStr,
) -> impl Iterator<Item = (Instance<'a>, Option<u64>)> + use<'a> {
    let find = |name: &BStr| {
        let fits = (1..=scope.module.longest_name()).contains(&name.len());
        fits.then(|| scope.module.find_instance(name))?
    };
    let whole = find(name).map(|instance| (instance, instance.range().is_none().then_some(0)));
    let element = without_index(name).and_then(|(name, index)| {
        let instance = find(name)?;
        Some((instance, Some(scope.array(instance)?.offset(index)?)))
    });
    whole.into_iter().chain(element)
}

/// The bit of a pin that an index names. A pin of one bit needs none.
pub fn pin_offset(slot: &PinSlot<'_>, element: u64, index: Option<i64>) -> Result<u64> {
    let offset = match (index, slot.span) {
        (Some(index), Some(span)) => span.offset(index),
        (Some(index), None) => u64::try_from(index).ok().filter(|&offset| offset < slot.width),
        (None, _) => (slot.width <= 1).then_some(0),
    };
    offset.ok_or_else(|| {
        let (count, example) = (several(slot.width as usize, "bit"), slot.path(element, 0));
        Error::new(format!("the pin {} has {count}; name one, such as '{example}'", slot.label()))
    })
}

fn select<'a>(scope: &Scope<'a>, net: Net<'a>, indices: &[i64]) -> Result<NetBit<'a>> {
    let spans = scope.spans(net).unwrap_or_default();
    let append = |offset: u64, (span, &index): (&Span, &i64)| {
        Some(offset * span.len() + span.offset(index)?)
    };
    let is_whole = indices.len() == spans.len() || indices.is_empty() && bit_count(&spans) == 1;
    let offset = spans.iter().zip(indices).try_fold(0, append).filter(|_| is_whole);
    offset.map(|offset| NetBit { net, offset }).ok_or_else(|| {
        let (count, example) =
            (several(bit_count(&spans) as usize, "bit"), scope.bit_name(NetBit { net, offset: 0 }));
        let ranges: String = spans.iter().map(Span::to_string).collect();
        Error::new(format!("{}{ranges} has {count}; name one, such as '{example}'", net.name()))
    })
}

/// What `text` may mean as a net with indices. A net that it does not select one bit of is an error.
fn bits_named<'a>(scope: &Scope<'a>, text: &BStr) -> Vec<Result<NetBit<'a>>> {
    let (mut name, mut indices, mut found) = (text, Vec::new(), Vec::new());
    loop {
        let net = (name.len() <= scope.module.longest_name()).then(|| scope.module.find_net(name));
        found.extend(net.flatten().map(|net| select(scope, net, &indices)));
        let Some((shorter, index)) = without_index(name) else { return found };
        name = shorter;
        indices.insert(0, index);
    }
}

impl<'a> Query<'a> {
    /// The instances that `path` leads through, from the top down, each with the module that holds it.
    ///
    /// # Errors
    /// Fails if the path names no instance, more than one, or a single element of an array.
    pub fn instance(&self, path: impl AsRef<[u8]>) -> Result<Vec<(Module<'a>, Instance<'a>)>> {
        let (frames, frame, last) = self.find_instance(path.as_ref().as_bstr())?;
        let above = frames.steps(frame).map(|(_, instance, _)| instance);
        let steps: Vec<_> = [last].into_iter().chain(above).collect();
        Ok(steps.into_iter().rev().map(|instance| (instance.module(), instance)).collect())
    }

    /// The last of those, with its place in the hierarchy.
    ///
    /// # Errors
    /// As for [`Self::instance`].
    pub fn occurrence(&self, path: impl AsRef<[u8]>) -> Result<Occurrence> {
        let (frames, frame, last) = self.find_instance(path.as_ref().as_bstr())?;
        Ok(frames.occurrences()(frame, last, None))
    }

    fn find_instance(&self, path: &BStr) -> Result<(Frames<'a>, usize, Instance<'a>)> {
        let named = |scope: &Scope<'a>, rest: &BStr| instances_named(scope, rest).map(Ok).collect();
        let (frames, frame, (last, element)) = self.resolve(path, "instance", named)?;
        let arrays =
            frames.steps(frame).map(|(_, instance, _)| instance).chain(element.map(|_| last));
        if let Some(array) = { arrays }.find(|instance| instance.range().is_some()) {
            let name = array.name();
            let through = format!("one element of the instance array {name}");
            return Err(Error::new(format!("'{path}' goes through {through}")));
        }
        Ok((frames, frame, last))
    }

    /// The net or pin that `path` names.
    pub(super) fn find_bit(&self, path: &BStr) -> Result<(Frames<'a>, usize, End<'a>)> {
        self.resolve(path, "net or pin", |scope, rest| {
            let mut found: Vec<_> =
                bits_named(scope, rest).into_iter().map(|bit| bit.map(End::Net)).collect();
            for (name, pin) in cuts(scope.module, rest) {
                for (instance, element) in instances_named(scope, name) {
                    let element = element.filter(|_| self.callee(instance).inside().is_none());
                    found.extend(element.map(|it| self.pin_named(scope, instance, it, pin)));
                }
            }
            found
        })
    }

    fn pin_named(
        &self,
        scope: &Scope<'a>,
        instance: Instance<'a>,
        element: u64,
        pin: &BStr,
    ) -> Result<End<'a>> {
        let mut spellings =
            [(pin, None)].into_iter().chain(without_index(pin).map(|(pin, at)| (pin, Some(at))));
        let found = spellings.find_map(|(pin, index)| {
            let by_position =
                || self.slot(scope, instance, PinKey::Position(pin.to_str().ok()?.parse().ok()?));
            Some((self.slot(scope, instance, PinKey::Name(pin)).or_else(by_position)?, index))
        });
        let (slot, index) = found.ok_or_else(|| {
            let names = bstr::join(", ", self.slots(scope, instance).iter().map(PinSlot::label));
            let (name, names) = (instance.name(), names.as_bstr());
            Error::new(format!("{name} has no connection '{pin}'; it has {names}"))
        })?;
        Ok(End::Pin { offset: pin_offset(&slot, element, index)?, slot: slot.into(), element })
    }

    /// The one thing that `named` finds at the end of a reading of `path`. Modules that edits left
    /// without an instance come second, so that they make no path ambiguous.
    fn resolve<T>(
        &self,
        path: &BStr,
        what: &str,
        named: impl Fn(&Scope<'a>, &BStr) -> Vec<Result<T>>,
    ) -> Result<(Frames<'a>, usize, T)> {
        let below = |tops: &[Module<'a>]| {
            let mut frames = Frames::default();
            let readings = self.readings(&mut frames, tops, path)?;
            let (mut found, mut refusal) = (Vec::new(), None);
            for &(frame, rest) in &readings {
                for outcome in named(&frames.all[frame].scope, rest) {
                    outcome
                        .map_or_else(|error| refusal = Some(error), |it| found.push((frame, it)));
                }
            }
            match (found.pop(), found.is_empty()) {
                (Some((frame, only)), true) => Ok((frames, frame, only)),
                (Some(_), false) => {
                    let hint = if tops.len() > 1 { "; choose one of the top modules" } else { "" };
                    let cause = format!("it names more than one {what}{hint}");
                    Err(Error::new(format!("'{path}' is ambiguous: {cause}")))
                }
                (None, _) => {
                    Err(refusal.unwrap_or_else(|| not_found(&frames, &readings, path, what)))
                }
            }
        };
        let intended = self.intended_tops()?;
        below(&intended).or_else(|error| match self.tops()? {
            all if all.iter().map(|it| it.id()).eq(intended.iter().map(|it| it.id())) => Err(error),
            all => below(&all),
        })
    }

    fn readings<'p>(
        &self,
        frames: &mut Frames<'a>,
        tops: &[Module<'a>],
        path: &'p BStr,
    ) -> Result<Vec<Reading<'p>>> {
        let mut readings: Vec<_> = tops.iter().map(|&top| (frames.add_top(top), path)).collect();
        let mut next = 0;
        while let Some(&(frame, rest)) = readings.get(next) {
            let scope = frames.all[frame].scope.clone();
            for (name, rest) in cuts(scope.module, rest) {
                for (instance, element) in instances_named(&scope, name) {
                    if let Some((element, child)) = element.zip(self.callee(instance).inside()) {
                        readings.push((frames.enter((frame, instance, element), child)?, rest));
                    }
                }
            }
            if readings.len() > tops.len() + path.len() + MOST_READINGS {
                return Err(Error::new(format!("'{path}' is ambiguous")));
            }
            next += 1;
        }
        Ok(readings)
    }
}

fn not_found(frames: &Frames<'_>, readings: &[Reading<'_>], path: &BStr, what: &str) -> Error {
    let Some(&(frame, rest)) = readings.iter().min_by_key(|(_, rest)| rest.len()) else {
        return Error::new("the design has no top module");
    };
    let module = frames.all[frame].scope.module;
    let (instances, nets) =
        (|| module.instances().map(Instance::name), || module.nets().map(Net::name));
    let guess = match rest.split_once_str("/") {
        Some((first, _)) if first == module.name() => {
            "; a path starts below the top module".to_owned()
        }
        Some((first, _)) if !instances().chain(nets()).any(|name| name.contains(&b'/')) => {
            suggestion(first.as_bstr(), instances())
        }
        _ => suggestion(rest, nets().filter(|_| what != "instance").chain(instances())),
    };
    Error::new(format!("'{path}' names no {what}: module {} has no '{rest}'{guess}", module.name()))
}
