//! Structural faults.

mod declarations;
mod drivers;
mod instances;

use crate::bits::{Bit, Layout, Wiring};
use crate::error::{Place, Result, several};
use crate::link::{Callee, Circuit, Gap};
use bstr::{BStr, BString};
use gatebench_netlist::Item;
use hashbrown::HashSet;
use std::cell::OnceCell;
use std::fmt;

/// The kinds of structural fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// A module that contains itself.
    Cycle,
    /// A module, instance, net, port or pin that is named twice.
    Duplicate,
    /// A port without a direction, or an implicit net where `default_nettype` is `none`.
    Undeclared,
    /// A pin that the cell or module lacks.
    UnknownPin,
    /// A select out of range, or a connection of the wrong width.
    Width,
    /// A bit with two drivers.
    MultipleDrivers,
    /// A bit with a load and no driver.
    Undriven,
}

impl FindingKind {
    /// The word for it in reports, such as `multiple-drivers`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cycle => "cycle",
            Self::Duplicate => "duplicate",
            Self::Undeclared => "undeclared",
            Self::UnknownPin => "unknown-pin",
            Self::Width => "width",
            Self::MultipleDrivers => "multiple-drivers",
            Self::Undriven => "undriven",
        }
    }
}

/// One bit of a net of a module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct NetBit {
    /// The net's name.
    pub net: BString,
    /// An index for each of its ranges.
    pub indices: Vec<i64>,
}

/// One fault. It is found once, however often its module is instantiated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub kind: FindingKind,
    /// The path of what is at fault, in the first instance of its module.
    pub name: BString,
    /// The module that it stands in.
    pub module: BString,
    /// Where it stands.
    pub place: Place,
    /// What is wrong, as words that go on from the name.
    pub message: String,
    /// For a fault of drivers: the bit in `module`, unless it is an open port of an instance there.
    pub bit: Option<NetBit>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: {} {}", self.place, self.kind.name(), self.name, self.message)
    }
}

/// What [`Circuit::check`] found, and what it could not check.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Checked {
    /// The faults, by kind and then by place.
    pub findings: Vec<Finding>,
    /// The cells whose pins are unknown, sorted. No bit on one of their pins is called undriven.
    pub undefined: Vec<BString>,
    /// What could hide further faults.
    pub gaps: Vec<Gap>,
}

/// Takes the findings of one unit.
struct Notes<'c, 'a> {
    circuit: &'c Circuit<'a>,
    unit: usize,
    prefix: OnceCell<BString>,
    findings: &'c mut Vec<Finding>,
}

impl<'a> Notes<'_, 'a> {
    fn add(&mut self, kind: FindingKind, name: &[u8], item: Item<'a>, message: impl Into<String>) {
        let module = self.circuit.units[self.unit].module;
        let prefix = self.prefix.get_or_init(|| self.circuit.prefix(self.unit));
        self.findings.push(Finding {
            kind,
            name: [prefix, name].concat().into(),
            module: module.name().to_owned(),
            place: Place::of_item(item, module),
            message: message.into(),
            bit: None,
        });
    }

    fn add_bit(
        &mut self,
        kind: FindingKind,
        layout: &Layout<'a>,
        bit: Bit,
        item: Item<'a>,
        message: String,
    ) {
        self.add(kind, &layout.name(bit), item, message);
        let located =
            layout.locate(bit).map(|(net, indices)| NetBit { net: net.name().to_owned(), indices });
        self.findings.last_mut().expect("one was added").bit = located;
    }
}

impl<'a> Circuit<'a> {
    /// Looks for structural faults in the top modules and all below them.
    ///
    /// # Errors
    /// Fails if a net or an expression is wider than the limit.
    pub fn check(&self) -> Result<Checked> {
        let (mut checked, reached_from_afar) = self.check_units(&HashSet::new())?;
        // A hierarchical name may drive a net anywhere, and is known only once its module is reached.
        if !reached_from_afar.is_empty()
            && checked.findings.iter().any(|finding| finding.kind == FindingKind::Undriven)
        {
            checked = self.check_units(&reached_from_afar)?.0;
        }
        self.check_modules(&mut checked.findings);
        checked.findings.sort_by(|a, b| {
            (a.kind, &a.place.file, a.place.line).cmp(&(b.kind, &b.place.file, b.place.line))
        });
        checked.undefined.sort_unstable();
        let mut seen = HashSet::new();
        checked.gaps.retain(|gap| seen.insert(gap.clone()));
        Ok(checked)
    }

    /// Also gives the last parts of all hierarchical names. Nets called as in `excused` count as driven.
    fn check_units(&self, excused: &HashSet<&'a BStr>) -> Result<(Checked, HashSet<&'a BStr>)> {
        let (mut checked, mut far_names, mut undefined) =
            (Checked::default(), HashSet::new(), HashSet::new());
        let mut summaries = vec![None; self.units.len()];
        let mut is_declared = vec![false; self.definitions.len()];
        let leaves = (0..self.definitions.len()).filter(|&index| {
            self.definitions[index].is_leaf
                && !self.definitions[index].is_library_cell
                && !self.tops.contains(&index)
        });
        for index in leaves.filter_map(|leaf| self.units_of(leaf).first().copied()) {
            declarations::check(&mut Notes {
                circuit: self,
                unit: index,
                prefix: OnceCell::new(),
                findings: &mut checked.findings,
            });
        }
        for index in self.units_bottom_up() {
            let (unit, findings) = (&self.units[index], &mut checked.findings);
            let (definition, mut notes) = (
                &self.definitions[unit.definition],
                Notes { circuit: self, unit: index, prefix: OnceCell::new(), findings },
            );
            if !std::mem::replace(&mut is_declared[unit.definition], true) {
                declarations::check(&mut notes);
                instances::check_names(&mut notes);
                checked.gaps.extend(definition.gaps(true));
                let unknown =
                    definition.uses.iter().filter(|used| matches!(used.callee, Callee::Undefined));
                undefined.extend(unknown.map(|used| used.first.cell()));
            }
            let mut wiring = Wiring::new(self, unit)?;
            for &(item, bit, target, value) in &wiring.joins.misfits {
                let message = format!(
                    "starts a target of {} that is assigned {value}",
                    several(target, "bit")
                );
                notes.add(FindingKind::Width, &wiring.layout.name(bit), item, message);
            }
            if unit.has_unknown_array || wiring.layout.has_unknown_range() {
                checked.gaps.push(Gap::new(unit.module, "has a range that is no known constant"));
            }
            summaries[index] = Some(drivers::check(&mut notes, &mut wiring, &summaries, excused)?);
            for select in wiring.bad_selects {
                notes.add(FindingKind::Width, select.net.name(), select.item, select.message);
            }
            wiring.logic.iter().for_each(|logic| drivers::note_far_names(logic, &mut far_names));
        }
        checked.undefined = undefined.into_iter().map(BStr::to_owned).collect();
        Ok((checked, far_names))
    }

    fn check_modules(&self, findings: &mut Vec<Finding>) {
        let mut add = |kind, name: &BStr, module: &BStr, place, message| {
            findings.push(Finding {
                kind,
                name: name.to_owned(),
                module: module.to_owned(),
                place,
                message,
                bit: None,
            });
        };
        for &(holder, instance) in &self.cycles {
            let module = self.definitions[holder].module.name();
            let message =
                format!("contains itself, through the instance {} in {module}", instance.name());
            add(FindingKind::Cycle, instance.cell(), module, Place::of_instance(instance), message);
        }
        for (index, module) in
            self.netlist.modules().enumerate().filter(|(_, module)| !module.is_library())
        {
            let first = self.definition_named(module.name()).unwrap_or(index);
            if first != index && (!self.is_top_chosen || !self.units_of(first).is_empty()) {
                let message = format!(
                    "is a module that is already defined at {}",
                    Place::of_module(self.definitions[first].module)
                );
                add(
                    FindingKind::Duplicate,
                    module.name(),
                    module.name(),
                    Place::of_module(module),
                    message,
                );
            }
        }
    }
}
