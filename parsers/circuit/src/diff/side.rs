//! One of two units that are compared, with its nets sorted into classes that carry one signal each.

use super::Detail;
use super::design::DiffInput;
use super::drivers::{DRIVEN, DriverFlags, SHARED, UNCERTAIN};
use crate::bits::{Assigned, Bit, Classes, FIRST_NET_BIT, Pins, Wiring};
use crate::constant::UNKNOWN;
use crate::error::Place;
use crate::link::{Circuit, Definition, Unit, is_variable};
use gatebench_netlist::{DeclarationKind, Direction, Instance, Item, Net, TextKind};
use hashbrown::{HashMap, HashSet};
use std::cell::OnceCell;

pub struct Side<'s, 'a> {
    pub design: &'s DiffInput<'s, 'a>,
    pub circuit: &'s Circuit<'a>,
    pub index: usize,
    pub unit: &'s Unit<'a>,
    pub definition: &'s Definition<'a>,
    /// Its classes are joined only by `assign`s that are just another name for a net.
    pub wiring: Wiring<'a>,
    pub states: Vec<DriverFlags>,
    /// The other `assign`s.
    pub directed: Vec<Assigned>,
    /// The supply nets that do not count as constants.
    pub rails: Vec<Net<'a>>,
    /// The classes that were joined on the assumption that a pin of unknown direction on the root
    /// drives them, and none of those on their other nets.
    pub assumed: HashSet<Bit>,
    nets_of_logic: OnceCell<HashMap<Bit, Bit>>,
}

impl<'s, 'a> Side<'s, 'a> {
    /// The supplies that carry one of `named_supplies` are told apart by name.
    pub fn new(
        design: &'s DiffInput<'s, 'a>,
        index: usize,
        wiring: Wiring<'a>,
        states: Vec<DriverFlags>,
        named_supplies: &[Bit],
    ) -> Self {
        let (circuit, unit) = (design.circuit, &design.circuit.units[index]);
        let mut side = Self {
            design,
            circuit,
            index,
            unit,
            definition: &circuit.definitions[unit.definition],
            wiring,
            states,
            directed: Vec::new(),
            rails: Vec::new(),
            assumed: HashSet::new(),
            nets_of_logic: OnceCell::new(),
        };
        let constants = side.constants(named_supplies);
        side.join(&constants, &HashSet::new());
        if design.counts(Detail::AssignDirection) {
            let uncertain =
                side.wiring.classes.joined().filter(|&(bit, _)| side.state(bit) & UNCERTAIN != 0);
            let roots =
                uncertain.map(|(_, root)| root).filter(|&root| side.state(root) & DRIVEN == 0);
            let (assumed, undriven): (_, HashSet<Bit>) =
                roots.partition(|&root| side.state(root) != 0);
            side.assumed = assumed;
            // With nothing at the root, a pin on another net may well be the driver.
            if !undriven.is_empty() {
                let members =
                    side.wiring.classes.joined().filter(|(_, root)| undriven.contains(root));
                side.join(&constants, &members.map(|(bit, _)| bit).collect());
            }
        }
        side
    }

    fn state(&self, bit: Bit) -> DriverFlags {
        self.states.get(bit as usize).copied().unwrap_or(DRIVEN)
    }

    /// The bits that are constants without an `assign`: supplies, and variables that nothing sets.
    fn constants(&mut self, named_supplies: &[Bit]) -> Vec<(Bit, Bit)> {
        let layout = &self.wiring.layout;
        let is_rail = |&(bit, constant): &(Bit, Bit)| {
            self.design.counts(Detail::SupplyName)
                && (named_supplies.contains(&constant) || self.state(bit) & SHARED != 0)
        };
        let (rails, mut constants): (Vec<_>, Vec<_>) =
            self.wiring.joins.supplies.iter().copied().partition(is_rail);
        let variables =
            self.definition.contents().declarations.iter().filter(|&&it| is_variable(it));
        let bits = variables.filter_map(|it| it.net()).flat_map(|net| layout.bits(net));
        constants.extend(bits.filter(|&bit| self.state(bit) == 0).map(|bit| (bit, UNKNOWN.into())));
        self.rails = rails.iter().filter_map(|&(bit, _)| Some(layout.locate(bit)?.0)).collect();
        self.rails.dedup();
        constants
    }

    /// Fills the classes and `directed`. No `assign` to one of the bits `apart` joins anything.
    fn join(&mut self, constants: &[(Bit, Bit)], apart: &HashSet<Bit>) {
        let (joins, mut classes) = (&self.wiring.joins, Classes::default());
        let [has_direction, has_delay] =
            [Detail::AssignDirection, Detail::Delay].map(|detail| self.design.counts(detail));
        // A constant must stay the root of its class.
        let mut join = |target, source| match (classes.find(target), classes.find(source)) {
            (target, source) if target == source => !has_direction,
            (..FIRST_NET_BIT, ..FIRST_NET_BIT) => false,
            (target, source) => {
                let (member, root) =
                    if target < FIRST_NET_BIT { (source, target) } else { (target, source) };
                classes.join(member, root);
                true
            }
        };
        constants.iter().for_each(|&(bit, constant)| _ = join(bit, constant));
        let is_directed = |&&Assigned { target, source, statement }: &&Assigned| {
            has_delay && joins.statements[statement as usize].delay.is_some()
                || has_direction && (self.state(target) & SHARED != 0 || apart.contains(&target))
                || !join(target, source)
        };
        self.directed = joins.assigned.iter().filter(is_directed).copied().collect();
        classes.settle();
        self.wiring.classes = classes;
    }

    /// A net that is tied to a constant is that constant.
    #[inline]
    pub fn class(&self, bit: Bit) -> Bit {
        self.wiring.classes.root(bit)
    }

    pub fn pins(&self) -> Pins<'_, 'a> {
        Pins::new(self.circuit, self.index, &self.wiring)
    }

    pub fn place(&self, item: Item<'a>) -> Place {
        Place::of_item(item, self.unit.module)
    }

    /// The class of `bit` or, if that is a result of logic, a net that carries it.
    pub fn named_bit(&self, bit: Bit) -> Bit {
        let root = self.class(bit);
        let named = self.nets_of_logic.get_or_init(|| self.wiring.nets_of_logic());
        named.get(&root).copied().unwrap_or(root)
    }

    /// Why the unit's structure does not tell all that it does, if that is so.
    pub fn why_incomplete(&self) -> Option<&'static str> {
        let Self { circuit, definition, unit, .. } = self;
        let shapes = definition.uses.iter().map(|used| used.first);
        let instances = || shapes.clone().chain(unit.children.iter().map(|child| child.1));
        let callee = |instance| {
            let child = circuit.callee(instance).module()?;
            let (callee, unit) =
                (&circuit.definitions[child], circuit.unit_of(self.index, instance, child));
            (!callee.is_library_cell).then_some((callee, unit))
        };
        let callees = || instances().filter_map(callee);
        let is_unknown_array = |it: Instance<'a>| it.range().is_some() && unit.array(it).is_none();
        let fills_open_inputs = |callee: &Definition<'_>| {
            let declarations = callee.contents().declarations.iter();
            let mut inputs =
                declarations.filter(|it| it.kind() == DeclarationKind::Port(Direction::Input));
            self.design.counts(Detail::UnconnectedDrive) && callee.directives.open_inputs.is_some()
                || inputs.any(|input| input.value().is_some())
        };
        let has_unknown_width =
            |callee| circuit.interface(callee).pins().iter().any(|pin| pin.width.is_none());
        Some(if self.design.is_used_unseen[unit.definition] && !definition.parameters.is_empty() {
            "its parameters may be used from a generate block, a hierarchical name or a cycle"
        } else if self.wiring.layout.has_unknown_range()
            || definition.has_arrays && unit.module.instances().any(is_unknown_array)
            || callees().any(|(_, callee)| has_unknown_width(callee))
        {
            "a width in it cannot be worked out"
        } else if unit.parameters.reads_unknown_name {
            "one of its parameters cannot be worked out"
        } else if definition.changes_net_type {
            "`default_nettype changes inside it"
        } else if definition.texts.iter().any(|text| text.kind() == TextKind::Protected) {
            "it has an encrypted region"
        } else if circuit.has_blind_wildcard(definition) {
            "it connects an undefined cell by .*"
        } else if callees().any(|(callee, _)| fills_open_inputs(callee)) {
            "it instantiates a module whose open inputs have a value"
        } else {
            return None;
        })
    }
}
