//! Finds the bits that have a load and no driver. Each is judged in its own module, where the input
//! ports and the outputs of all instances drive.

use super::editor::CircuitEditor;
use crate::PinDirection::{self, Input, Output, Power, Unknown};
use crate::Query;
use crate::error::{Error, Result};
use crate::query::{Contact, Found, NetBit, Numbering, Scope, indices, port_direction, port_name};
use bstr::BString;
use gatebench_netlist::{DataType, Expr, Instance, Item, Module, ModuleId, NetId};
use hashbrown::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::ops::Range;

/// The bits that have a load and no driver.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Undriven {
    /// Each in the lowest module that shows it.
    pub bits: Vec<UndrivenBit>,
    /// Bits without a known driver that an unknown pin, kept text, an untaken branch or a cell beyond
    /// their module may drive.
    pub doubtful: Vec<UndrivenBit>,
    /// The cells of those unknown pins.
    pub undefined: BTreeSet<BString>,
}

/// One bit of a net.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UndrivenBit {
    /// The net.
    pub net: NetId,
    /// An index for each of its ranges.
    pub indices: Vec<i64>,
    /// Its path, in the first instance of its module.
    pub path: BString,
    /// One of its loads or, for a doubtful bit, the pin that it lost.
    pub pin: BString,
}

/// What is known of a bit: a set of the flags below.
type Effects = u8;
const SUSPECT: Effects = 1;
const DRIVEN: Effects = 2;
const LOADED: Effects = 4;
/// It goes on through a port or an `assign`, which may lead to a load.
const PASSED_ON: Effects = 8;
const UNSURE: Effects = 16;

/// Learns what some bits undergo, and from which pin, if it is one.
type Visitor<'v, 'a> = &'v mut dyn FnMut(Range<u32>, Effects, Option<(Instance<'a>, usize)>);

/// A bit of one of [`DriverSearch::scopes`].
type ScopedBit<'a> = (usize, NetBit<'a>);

struct DriverSearch<'a> {
    query: Query<'a>,
    scopes: Vec<Scope<'a>>,
    by_module: HashMap<ModuleId, Vec<usize>>,
    tops: HashSet<ModuleId>,
    /// For each shape, the effect of each of its connections.
    effects: Vec<std::cell::OnceCell<Vec<Effects>>>,
}

fn effect_of(direction: PinDirection, is_leaf: bool) -> Effects {
    match direction {
        Input if is_leaf => LOADED,
        Input => PASSED_ON,
        Power => 0,
        Unknown => UNSURE,
        _ => DRIVEN,
    }
}

fn pin_path((instance, position): (Instance<'_>, usize)) -> BString {
    let pin = instance.connection(position).pin().map_or(position.to_string(), ToString::to_string);
    [&**instance.name(), b"/", pin.as_bytes()].concat().into()
}

impl<'a> DriverSearch<'a> {
    fn effects(&self, instance: Instance<'a>) -> &[Effects] {
        self.effects[instance.shape().index()].get_or_init(|| {
            let mut callee = self.query.callee(instance);
            if !callee.is_known() {
                callee.module = self.query.netlist.former_module(instance.cell());
            }
            let of_pin = |(at, name)| {
                effect_of(callee.formal(instance, name, at).direction, callee.editable().is_none())
            };
            instance.shape().pins().enumerate().map(of_pin).collect()
        })
    }

    fn visit_item(
        &self,
        scope: &Scope<'a>,
        bits: &Numbering,
        item: Item<'a>,
        visit: Visitor<'_, 'a>,
    ) {
        let [target, value] = match item {
            Item::Instance(instance) => return self.visit_pins(scope, bits, instance, visit),
            Item::Assign(assign) => [assign.target(), assign.value()],
            Item::Declaration(declaration) => {
                use DataType::{Supply0, Supply1, Tri0, Tri1, Trireg};
                let Some(net) = declaration.net() else { return };
                if let Some(Supply0 | Supply1 | Tri0 | Tri1 | Trireg) = declaration.data_type() {
                    visit(bits.all(net), DRIVEN, None);
                }
                let Some(value) = declaration.value() else { return };
                [Expr::of_net(scope.module, net), value]
            }
            _ => return,
        };
        bits.operands(scope, target).for_each(|range| visit(range, DRIVEN, None));
        bits.operands(scope, value).for_each(|range| visit(range, PASSED_ON, None));
    }

    fn visit_pins(
        &self,
        scope: &Scope<'a>,
        bits: &Numbering,
        instance: Instance<'a>,
        visit: Visitor<'_, 'a>,
    ) {
        let ranges = |expr: Option<_>| expr.into_iter().flat_map(|it| bits.operands(scope, it));
        for (at, (pin, &effect)) in instance.connections().zip(self.effects(instance)).enumerate() {
            if let Some(range) = bits.plain(pin) {
                visit(range, effect, Some((instance, at)));
            } else if !pin.is_wildcard() {
                ranges(pin.expr()).for_each(|range| visit(range, effect, Some((instance, at))));
            } else if !self.query.callee(instance).is_known() {
                visit(0..bits.end(), UNSURE, None);
            } else {
                for slot in self.query.slots(scope, instance).iter().filter(|it| it.position == at)
                {
                    let effect = effect_of(slot.formal.direction, false);
                    ranges(slot.expr).for_each(|range| visit(range, effect, None));
                }
            }
        }
    }

    fn visit_all(&self, scope: &Scope<'a>, bits: &Numbering, visit: Visitor<'_, 'a>) {
        let module = scope.module;
        for port in module.ports() {
            let effect = if port_direction(module, port) == Output { PASSED_ON } else { DRIVEN };
            let ranges = port.expr().into_iter().flat_map(|expr| bits.operands(scope, expr));
            ranges.for_each(|range| visit(range, effect, None));
        }
        module.all_items().for_each(|item| self.visit_item(scope, bits, item, visit));
    }

    /// The bits that what edits took out may have driven, and those that edits added.
    fn visit_suspects(&self, scope: &Scope<'a>, bits: &Numbering, visit: Visitor<'_, 'a>) {
        scope.module.added_nets().for_each(|net| visit(bits.all(net), SUSPECT, None));
        for item in scope.module.former_items() {
            let now = match item {
                Item::Instance(former) => self.query.netlist.instance(former.id()),
                _ => None,
            };
            let nets = now.into_iter().flat_map(Instance::connections).flat_map(|pin| pin.nets());
            let still_on: HashSet<_> = nets.collect();
            self.visit_item(scope, bits, item, &mut |range, effect, pin| {
                let is_gone = |(instance, at): (Instance<'a>, usize)| {
                    instance.connection(at).nets().any(|net| !still_on.contains(&net))
                };
                if effect == DRIVEN || effect == UNSURE && pin.is_some_and(is_gone) {
                    visit(range, SUSPECT, pin);
                }
            });
        }
    }

    /// The first load that a bit leads to. `unread` holds the bits that are known to lead to none.
    fn first_load(
        &self,
        start: ScopedBit<'a>,
        unread: &mut HashSet<ScopedBit<'a>>,
    ) -> Option<BString> {
        let (mut waiting, mut seen, mut load) = (vec![start], HashSet::new(), None);
        while let Some(next @ (index, bit)) = waiting.pop().filter(|_| load.is_none()) {
            if unread.contains(&next) || !seen.insert(next) {
                continue;
            }
            let scope = &self.scopes[index];
            self.query.contacts(scope, bit, &mut |contact| match contact {
                Contact::Across { other: Found::Net(other), is_source: false, .. } => {
                    waiting.push((index, other))
                }
                Contact::Across { .. } => {}
                Contact::Port { position, offset } if self.tops.contains(&scope.module.id()) => {
                    let name = port_name(scope, position, offset);
                    load = Some([b"the port ", &name[..]].concat().into());
                }
                Contact::Port { position, offset } => {
                    self.outside(scope.module, position, offset, &mut waiting)
                }
                Contact::Pin { slot, element, offset } => {
                    match slot.callee.editable().zip(slot.formal.port) {
                        _ if !slot.direction(offset).loads()
                            && slot.direction(offset) != Unknown => {}
                        Some((child, port)) => self.inside(child, port, offset, &mut waiting),
                        None => load = Some(slot.path(element, offset)),
                    }
                }
                _ => load = Some("an expression".into()),
            });
        }
        if load.is_none() {
            unread.extend(seen);
        }
        load
    }

    /// Whether something drives a net that this bit leads to through `assign`s and output ports, as on
    /// a three-state bus. A tie would fight with that.
    fn meets_driver(&self, start: ScopedBit<'a>) -> bool {
        let (mut waiting, mut seen, mut is_met) = (vec![start], HashSet::new(), false);
        while let Some(next @ (index, bit)) = waiting.pop().filter(|_| !is_met) {
            if !seen.insert(next) {
                continue;
            }
            let scope = &self.scopes[index];
            self.query.contacts(scope, bit, &mut |contact| match contact {
                Contact::Across { other: Found::Net(other), .. } => waiting.push((index, other)),
                Contact::Across { is_source, .. } => is_met |= is_source,
                Contact::Port { position, offset } => {
                    is_met |= port_direction(scope.module, scope.module.port(position)) != Output;
                    self.outside(scope.module, position, offset, &mut waiting);
                }
                Contact::Pin { slot, offset, .. } if slot.direction(offset).drives() => {
                    match slot.callee.editable().zip(slot.formal.port) {
                        Some((child, port)) => self.inside(child, port, offset, &mut waiting),
                        None => is_met = true,
                    }
                }
                _ => {}
            });
        }
        is_met
    }

    /// Adds what a bit of a port is connected to, in each instance of its module.
    fn outside(&self, module: Module<'a>, port: usize, offset: u64, bits: &mut Vec<ScopedBit<'a>>) {
        for instance in module.instantiations() {
            for &outer in self.by_module.get(&instance.id().module()).into_iter().flatten() {
                let holder = &self.scopes[outer];
                let Some(slot) = self.query.slot_of_port(holder, instance, module, port) else {
                    continue;
                };
                for element in 0..if slot.stride > 0 { slot.elements() } else { 1 } {
                    if let Found::Net(bit) = slot.outside(holder, element, offset) {
                        bits.push((outer, bit));
                    }
                }
            }
        }
    }

    /// Adds what a bit of a port is in its module, under each set of parameters.
    fn inside(&self, module: Module<'a>, port: usize, offset: u64, bits: &mut Vec<ScopedBit<'a>>) {
        let Some(expr) = module.port(port).expr() else { return };
        for &inner in self.by_module.get(&module.id()).into_iter().flatten() {
            if let Found::Net(bit) = self.scopes[inner].at(expr, offset, None) {
                bits.push((inner, bit));
            }
        }
    }

    fn search(
        &self,
        index: usize,
        only_lost: bool,
        unread: &mut HashSet<ScopedBit<'a>>,
    ) -> Result<Undriven> {
        let (scope, mut found) = (&self.scopes[index], Undriven::default());
        let module = scope.module;
        let is_edited =
            || module.former_items().next().is_some() || module.added_nets().next().is_some();
        if only_lost && !is_edited() {
            return Ok(found);
        }
        let bits = Numbering::new(scope, 0)?;
        let mut states = vec![if only_lost { 0 } else { SUSPECT }; bits.end() as usize];
        let mut note =
            |range: Range<u32>, state, _| range.for_each(|bit| states[bit as usize] |= state);
        if only_lost {
            self.visit_suspects(scope, &bits, &mut note);
        }
        self.visit_all(scope, &bits, &mut note);
        let is_used_undriven = |state| state & (SUSPECT | DRIVEN) == SUSPECT && state != SUSPECT;
        let is_at_risk = |bit: &u32| is_used_undriven(states[*bit as usize]);
        if !(0..bits.end()).any(|bit| is_at_risk(&bit)) {
            return Ok(found);
        }
        // Only now is it worth finding out which pins those bits are on.
        let (mut pins, mut undefined) = (HashMap::new(), HashSet::new());
        let mut note = |range: Range<u32>, state, pin: Option<(Instance<'a>, usize)>| {
            for (bit, pin) in range.filter(is_at_risk).zip(pin.into_iter().cycle()) {
                if pins.try_insert((bit, state), pin).is_ok() && state == UNSURE {
                    undefined.insert(pin.0.cell());
                }
            }
        };
        self.visit_suspects(scope, &bits, &mut note);
        self.visit_all(scope, &bits, &mut note);
        found.undefined.extend(undefined.into_iter().map(ToOwned::to_owned));
        let prefix = first_path(module);
        for net in module.nets() {
            for number in bits.all(net).filter(is_at_risk) {
                let (bit, spans) = (
                    NetBit { net, offset: (number - bits.all(net).start).into() },
                    scope.spans(net),
                );
                let pin_of = |state| pins.get(&(number, state)).copied().map(pin_path);
                let is_hidden = module.text_reaches(net.name())
                    || module.has_untaken_word(net.name())
                    || self.query.netlist.is_step(net.name())
                    || states[number as usize] & PASSED_ON != 0 && self.meets_driver((index, bit));
                let is_doubtful =
                    states[number as usize] & UNSURE != 0 || is_hidden || spans.is_none();
                let pin = match is_doubtful {
                    true => Some(pin_of(SUSPECT).unwrap_or_default()),
                    false => pin_of(LOADED).or_else(|| self.first_load((index, bit), unread)),
                };
                let Some(pin) = pin else { continue };
                let indices = indices(&spans.unwrap_or_default(), bit.offset);
                let path = [&prefix[..], &scope.bit_name(bit)].concat().into();
                let list = if is_doubtful { &mut found.doubtful } else { &mut found.bits };
                list.push(UndrivenBit { net: net.id(), indices, path, pin });
            }
        }
        Ok(found)
    }
}

/// The path of the first instance of a module that lies on no cycle, with a `/` after each name.
fn first_path(module: Module<'_>) -> Vec<u8> {
    let mut seen = HashSet::new();
    let upwards = std::iter::successors(module.instantiations().next(), |it| {
        it.module().instantiations().next()
    });
    let steps: Vec<_> = upwards.take_while(|step| seen.insert(step.id())).collect();
    steps.iter().rev().flat_map(|step| [&**step.name(), b"/"]).flatten().copied().collect()
}

impl CircuitEditor<'_> {
    /// The bits below the top that have a load and no driver.
    ///
    /// # Errors
    /// Fails if a module contains itself or is past the limit on bits, or if its instances differ in
    /// their parameters and so in these bits.
    pub fn undriven(&self) -> Result<Undriven> {
        self.find_undriven(false)
    }

    /// Those of them that edits have left so.
    ///
    /// # Errors
    /// As for [`Self::undriven`].
    pub fn lost_drivers(&self) -> Result<Undriven> {
        self.find_undriven(true)
    }

    fn find_undriven(&self, only_lost: bool) -> Result<Undriven> {
        let (query, mut by_module) = (self.query(), HashMap::<_, Vec<_>>::new());
        let mut tops = query.anchors()?;
        tops.retain(|top| {
            !top.is_library() && top.has_body() && self.library.cell(top.name()).is_none()
        });
        let scopes = query.scopes_below(&tops)?;
        for (index, scope) in scopes.iter().enumerate() {
            by_module.entry(scope.module.id()).or_default().push(index);
        }
        let effects = vec![Default::default(); self.netlist().shapes().len()];
        let tops = tops.into_iter().map(Module::id).collect();
        let search = DriverSearch { query, scopes, by_module, tops, effects };
        let (mut all, mut unread) = (Undriven::default(), HashSet::new());
        for module in self.netlist().modules() {
            let Some(variants) = search.by_module.get(&module.id()) else { continue };
            let found = search.search(variants[0], only_lost, &mut unread)?;
            for &variant in &variants[1..] {
                let other = search.search(variant, only_lost, &mut unread)?;
                if !other.bits.iter().map(|it| &it.path).eq(found.bits.iter().map(|it| &it.path)) {
                    let cause = "has other undriven bits under other parameters; uniquify it first";
                    return Err(Error::of_module(
                        module,
                        format!("module {} {cause}", module.name()),
                    ));
                }
            }
            all.bits.extend(found.bits);
            all.doubtful.extend(found.doubtful);
            all.undefined.extend(found.undefined);
        }
        Ok(all)
    }
}
