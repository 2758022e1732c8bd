//! Takes the rules over all units of a design.

use super::instances::Leaves;
use super::loops::Loops;
use super::notes::CheckNotes;
use super::{Checked, Finding, FindingKind, declarations, drivers, far_names, instances};
use crate::bits::Wiring;
use crate::error::{Place, Result, several};
use crate::link::{Callee, Circuit, Gap, Key};
use bstr::BStr;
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
        let mut seen = HashSet::new();
        checked.gaps.retain(|gap| seen.insert(gap.clone()));
        Ok(checked)
    }

    /// Also gives the last parts of all hierarchical names. Nets called as in `excused` count as driven.
    fn check_units(&self, excused: &HashSet<&'a BStr>) -> Result<(Checked, HashSet<&'a BStr>)> {
        let (mut checked, mut driven_from_afar) = (Checked::default(), HashSet::new());
        let (mut cells, mut loops) = (Leaves::new(self)?, Loops::new(self));
        let mut summaries = vec![None; self.units.len()];
        let mut is_declared = vec![false; self.definitions.len()];
        let leaves = (0..self.definitions.len()).filter(|&index| {
            self.definitions[index].is_leaf
                && !self.definitions[index].is_library_cell
                && !self.tops.contains(&index)
        });
        for index in leaves.filter_map(|leaf| self.units_of(leaf).first().copied()) {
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
                for used in
                    definition.uses.iter().filter(|it| matches!(it.callee, Callee::Liberty(_)))
                {
                    let slots = &self.binding(used.first).slots;
                    if slots
                        .iter()
                        .any(|slot| matches!(slot.key, Key::Position(_)) && !slot.is_missing)
                    {
                        let cell = used.first.cell();
                        let what = format!(
                            "connects {cell} by position, but only a module (-v) gives the order of pins, so their directions are unknown"
                        );
                        checked.gaps.push(Gap::new(unit.module, &what));
                    }
                }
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
            if !loops.check(&mut notes, &wiring)? {
                checked
                    .gaps
                    .push(Gap::new(unit.module, "has too many paths to follow loops through it"));
            }
            summaries[index] =
                Some(drivers::check(&mut notes, &mut wiring, &mut cells, &summaries, excused)?);
            for select in wiring.bad_selects {
                notes.add(FindingKind::Width, select.net.name(), select.item, select.message);
            }
            far_names::check(&mut notes, &wiring.logic, &mut driven_from_afar);
        }
        checked.undefined = cells.undefined.into_iter().map(BStr::to_owned).collect();
        Ok((checked, driven_from_afar))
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
