//! The instances of modules that one question passes through.

use super::design::Query;
use super::scope::Scope;
use crate::error::{Error, Result};
use crate::link::{Gap, element_name};
use bstr::BString;
use gatebench_netlist::{Instance, InstanceId, Module, TextKind};
use hashbrown::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

/// A frame, an instance there, and the element of that instance.
type Step<I> = (usize, I, u64);

/// What holds each of the frames of an answer.
type Holders = Arc<[Option<Step<InstanceId>>]>;

/// One instance of a module in the flattened design.
pub struct Frame<'a> {
    pub scope: Rc<Scope<'a>>,
    pub holder: Option<Step<Instance<'a>>>,
    /// Whether the question left open which instance of the module it meant.
    pub is_guess: bool,
    depth: usize,
}

#[derive(Default)]
pub struct Frames<'a> {
    pub all: Vec<Frame<'a>>,
    by_step: HashMap<Step<InstanceId>, usize>,
}

/// An instance and, where that is known, the place of its module in the hierarchy.
#[derive(Clone, Debug)]
pub struct Occurrence {
    /// The instance.
    pub instance: InstanceId,
    /// The frames of the answer that gave it, and its own among them.
    frames: Option<(Holders, usize)>,
    /// Which element it is, if it stands for one of an array.
    pub(super) element: Option<u64>,
}

impl From<InstanceId> for Occurrence {
    fn from(instance: InstanceId) -> Self {
        Self { instance, frames: None, element: None }
    }
}

impl Occurrence {
    /// From its own module up.
    fn steps(&self) -> impl Iterator<Item = Step<InstanceId>> {
        self.frames
            .iter()
            .flat_map(|(all, own)| std::iter::successors(all[*own], |step| all[step.0]))
    }
}

impl PartialEq for Occurrence {
    fn eq(&self, other: &Self) -> bool {
        let place = |(_, instance, element)| (instance, element);
        (self.instance, self.element) == (other.instance, other.element)
            && self.steps().map(place).eq(other.steps().map(place))
    }
}

impl Eq for Occurrence {}

impl<'a> Frames<'a> {
    pub fn add_top(&mut self, top: Module<'a>) -> usize {
        let scope = Rc::new(Scope::new(top, &[]));
        self.all.push(Frame { scope, holder: None, is_guess: false, depth: 1 });
        self.all.len() - 1
    }

    pub fn enter(
        &mut self,
        step @ (holder, instance, element): Step<Instance<'a>>,
        child: Module<'a>,
    ) -> Result<usize> {
        let frame = *self.by_step.entry((holder, instance.id(), element)).or_insert(self.all.len());
        if frame == self.all.len() {
            let (outer, depth) = (&self.all[holder].scope, self.all[holder].depth + 1);
            let scope = Rc::new(outer.enter(instance, child));
            self.all.push(Frame { scope, holder: Some(step), is_guess: false, depth });
            // Looking only now and then keeps a deep hierarchy from taking quadratic time.
            if depth.is_power_of_two() {
                let mut seen = HashSet::new();
                let repeat =
                    self.steps(frame).find(|(_, instance, _)| !seen.insert(instance.cell()));
                repeat.map_or(Ok(()), |(_, instance, _)| Err(Error::endless(instance)))?;
            }
        }
        Ok(frame)
    }

    /// From `frame` up.
    pub fn steps(&self, frame: usize) -> impl Iterator<Item = Step<Instance<'a>>> {
        std::iter::successors(self.all[frame].holder, |step| self.all[step.0].holder)
    }

    /// The path of a frame, with a `/` after each name.
    pub fn prefix(&self, frame: usize) -> BString {
        let mut prefix = BString::default();
        for (holder, instance, element) in Vec::from_iter(self.steps(frame)).into_iter().rev() {
            let index = self.all[holder].scope.array(instance).map(|span| span.index(element));
            prefix.extend_from_slice(&element_name(instance, index));
            prefix.push(b'/');
        }
        prefix
    }

    /// Makes the occurrence of an instance in any of these frames.
    pub fn occurrences(&self) -> impl Fn(usize, Instance<'a>, Option<u64>) -> Occurrence + use<'a> {
        let plain =
            |(holder, instance, element): Step<Instance<'_>>| (holder, instance.id(), element);
        let all: Arc<[_]> = self.all.iter().map(|frame| frame.holder.map(plain)).collect();
        move |frame, instance, element| Occurrence {
            instance: instance.id(),
            frames: Some((all.clone(), frame)),
            element,
        }
    }

    /// The frame that holds `occurrence`. Where its place is not known, or edits have changed the way
    /// there, the first instance of each module is taken.
    pub fn reach(
        &mut self,
        query: &Query<'a>,
        occurrence: &Occurrence,
        home: Module<'a>,
    ) -> Result<usize> {
        let (mut known, mut module, mut way) = (occurrence.steps(), home, Vec::new());
        let tops = query.intended_tops()?;
        while !tops.iter().any(|top| top.id() == module.id()) {
            let step = known
                .next()
                .and_then(|(_, id, element)| Some((query.netlist.instance(id)?, element)));
            let step = step.filter(|(instance, _)| instance.cell() == module.name());
            let mut all = module.instantiations();
            let Some((instance, element)) = step.or_else(|| Some((all.next()?, 0))) else { break };
            if way.len() > query.netlist.module_bound() {
                return Err(Error::endless(instance));
            }
            let is_guess = step.is_none() && (all.next().is_some() || instance.range().is_some());
            way.push((instance, element, module, is_guess));
            module = instance.module();
        }
        let mut frame = self.add_top(module);
        for (instance, element, child, is_guess) in way.into_iter().rev() {
            frame = self.enter((frame, instance, element), child)?;
            self.all[frame].is_guess = is_guess;
        }
        Ok(frame)
    }

    /// What could hide drivers and loads in their modules.
    pub fn gaps(&self) -> Vec<Gap> {
        let of_module = |module: Module<'_>| {
            let holds = |kind: TextKind| module.has_text(kind);
            Gap::all_of(module, holds, module.has_far_defparams(), true)
        };
        let modules = self.all.iter().map(|frame| frame.scope.module);
        let doubtful = modules.filter(|it| it.has_any_text() || it.has_far_defparams());
        let mut modules: Vec<_> = doubtful.collect();
        modules.sort_by_key(|module| module.id());
        modules.dedup_by_key(|module| module.id());
        modules.into_iter().flat_map(of_module).collect()
    }
}
