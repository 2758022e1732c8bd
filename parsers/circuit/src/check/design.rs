//! Takes the rules over all units of a design.

use super::instances::Leaves;
use super::loops::Loops;
use super::notes::CheckNotes;
use super::{Checked, Finding, FindingKind, declarations, drivers, hierarchical_names, instances};
use crate::bits::Wiring;
use crate::error::{Place, Result, several};
use crate::link::{Callee, Circuit, Definition, Gap, Slot};
use bstr::BStr;
use gatebench_netlist::Item;
use hashbrown::HashSet;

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
        Ok(Checked { gaps: Gap::distinct(checked.gaps), ..checked })
    }

    /// Also gives the last parts of all hierarchical names. Nets called as in `excused` count as driven.
    fn check_units(&self, excused: &HashSet<&'a BStr>) -> Result<(Checked, HashSet<&'a BStr>)> {
        let (mut checked, mut driven_from_afar) = (Checked::default(), HashSet::new());
        let (mut cells, mut loops) = (Leaves::new(self)?, Loops::new(self));
        let mut summaries = vec![None; self.units.len()];
        let mut is_declared = vec![false; self.definitions.len()];
        let stubs = self.stubs().filter(|stub| !self.tops.contains(stub));
        for index in stubs.filter_map(|stub| self.units_of(stub).first().copied()) {
            declarations::check(&mut CheckNotes::new(self, index, &mut checked.findings));
        }
        for index in self.units_bottom_up() {
            let (unit, findings) = (&self.units[index], &mut checked.findings);
            let (definition, mut notes) =
                (&self.definitions[unit.definition], CheckNotes::new(self, index, findings));
            if !std::mem::replace(&mut is_declared[unit.definition], true) {
                declarations::check(&mut notes);
                instances::check_names(&mut notes);
                checked.gaps.extend(definition.gaps(true));
                checked.gaps.extend(self.unordered_pins(definition));
            }
            let mut wiring = Wiring::new(self, unit)?;
            for &(item, bit, target, value) in &wiring.joins.misfits {
                let target = several(target, "bit");
                let message = format!("starts a target of {target} that is assigned {value}");
                notes.add(FindingKind::Width, &wiring.layout.name(bit), item, &message);
            }
            if unit.has_unknown_array || wiring.layout.has_unknown_range() {
                checked.gaps.push(Gap::new(unit.module, "has a range that is no known constant"));
            }
            if !loops.check(&mut notes, &wiring)? {
                let what = "has too many paths to follow loops through it";
                checked.gaps.push(Gap::new(unit.module, what));
            }
            summaries[index] =
                Some(drivers::check(&mut notes, &mut wiring, &mut cells, &summaries, excused)?);
            for select in wiring.bad_selects {
                notes.add(FindingKind::Width, select.net.name(), select.item, &select.message);
            }
            hierarchical_names::check(&mut notes, &wiring.logic, &mut driven_from_afar);
        }
        checked.undefined = cells.undefined.into_iter().map(BStr::to_owned).collect();
        Ok((checked, driven_from_afar))
    }

    /// The Liberty cells that a module connects by position, with no module to give the order.
    fn unordered_pins(&self, definition: &Definition<'a>) -> impl Iterator<Item = Gap> {
        let is_unordered = |slot: &Slot<'a>| slot.key.name().is_none() && !slot.is_missing;
        let cells = definition.uses.iter().filter(|it| matches!(it.callee, Callee::Liberty(_)));
        cells.filter(move |it| self.binding(it.first).slots.iter().any(is_unordered)).map(|used| {
            let why = "only a module (-v) gives the order of pins, so their directions are unknown";
            let what = format!("connects {} by position, but {why}", used.first.cell());
            Gap::new(definition.module, &what)
        })
    }

    fn check_modules(&self, findings: &mut Vec<Finding>) {
        for &instance in &self.cycles {
            let (item, module, name) =
                (Item::Instance(instance), instance.module(), instance.name());
            let message =
                format!("contains itself, through the instance {name} in {}", module.name());
            findings.push(Finding::new(FindingKind::Cycle, instance.cell(), item, module, message));
        }
        for (index, module) in self.netlist.modules().enumerate().filter(|it| !it.1.is_library()) {
            let (name, item) = (module.name(), Item::Module(module));
            let first = self.definition_named(name).unwrap_or(index);
            if first != index && (!self.is_top_chosen || !self.units_of(first).is_empty()) {
                let place = Place::of_module(self.definitions[first].module);
                let message = format!("is a module that is already defined at {place}");
                findings.push(Finding::new(FindingKind::Duplicate, name, item, module, message));
            }
        }
    }
}
