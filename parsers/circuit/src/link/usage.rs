//! How often each module and cell stands in the flattened design.

use super::{Callee, Circuit, Gap};
use crate::error::{Error, Result};
use bstr::BStr;
use gatebench_netlist::Module;
use hashbrown::HashMap;

/// What the flattened design is made of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Usage<'a> {
    /// The leaves, the most used first.
    pub cells: Vec<CellUsage<'a>>,
    /// The tops and the modules below them that are no leaves, each before those that it instantiates.
    pub modules: Vec<ModuleUsage<'a>>,
    /// What could hide further instances.
    pub gaps: Vec<Gap>,
}

/// One kind of leaf.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CellUsage<'a> {
    /// The name of the cell, or the keyword of the gate.
    pub name: &'a BStr,
    /// Its instances in the flattened design.
    pub count: u128,
    /// The area of one, if a Liberty file gives it.
    pub area: Option<f64>,
    /// Whether it is a gate, a module or a Liberty cell.
    pub is_defined: bool,
}

/// One module of the hierarchy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModuleUsage<'a> {
    /// The module.
    pub module: Module<'a>,
    /// Its instances in the flattened design. A top has one.
    pub count: u128,
    /// The leaves in all of those, at any depth.
    pub cells: u128,
    /// Indices of [`Usage::modules`] for the modules that it instantiates.
    pub children: Vec<usize>,
}

impl<'a> Circuit<'a> {
    /// Counts the flattened design, without flattening it.
    ///
    /// # Errors
    /// Fails if a module contains itself, or if a count does not fit in 128 bits.
    pub fn usage(&self) -> Result<Usage<'a>> {
        self.refuse_cycles()?;
        let mut usage = Usage { cells: Vec::new(), modules: Vec::new(), gaps: Vec::new() };
        let (mut cell_rows, mut module_rows) =
            (HashMap::new(), vec![usize::MAX; self.definitions.len()]);
        for unit in self.units_bottom_up().rev().map(|unit| &self.units[unit]) {
            if module_rows[unit.definition] == usize::MAX {
                module_rows[unit.definition] = usage.modules.len();
                let (module, children) = (unit.module, Vec::new());
                usage.modules.push(ModuleUsage { module, count: 0, cells: 0, children });
                usage.gaps.extend(self.definitions[unit.definition].gaps(false));
            }
        }
        let mut leaves_below = vec![0u128; self.units.len()];
        for index in self.units_bottom_up() {
            let unit = &self.units[index];
            let row = &mut usage.modules[module_rows[unit.definition]];
            for &(callee, first, count) in &unit.children {
                let each = if let Some(child) = self.inside(callee) {
                    row.children.push(module_rows[child]);
                    leaves_below[self.unit_of(index, first, child)]
                } else {
                    let name = first.cell();
                    let place = *cell_rows.entry(name).or_insert_with(|| {
                        let area =
                            if let Callee::Liberty(cell) = callee { cell.area() } else { None };
                        let is_defined = !matches!(callee, Callee::Undefined);
                        usage.cells.push(CellUsage { name, count: 0, area, is_defined });
                        usage.cells.len() - 1
                    });
                    add_product(&mut usage.cells[place].count, count, unit.count);
                    1
                };
                add_product(&mut leaves_below[index], count, each);
            }
            add_product(&mut row.count, unit.count, 1);
            add_product(&mut row.cells, unit.count, leaves_below[index]);
            if row.count.max(row.cells) == u128::MAX {
                return Err(Error::of_module(
                    unit.module,
                    "the design has more than 2^128 instances",
                ));
            }
            if unit.has_unknown_array {
                let what = "has an instance array of unknown size, counted as one";
                usage.gaps.push(Gap::new(unit.module, what));
            }
        }
        for row in &mut usage.modules {
            row.children.sort_unstable();
            row.children.dedup();
        }
        if !self.encrypted.is_empty() && usage.cells.iter().any(|cell| !cell.is_defined) {
            let gap =
                |top| Gap::new(top, "uses undefined cells, which an encrypted region may define");
            usage.gaps.extend(self.tops().take(1).map(gap));
        }
        usage.cells.sort_by_key(|cell| (std::cmp::Reverse(cell.count), cell.name));
        Ok(usage)
    }
}

fn add_product(sum: &mut u128, left: u128, right: u128) {
    *sum = sum.saturating_add(left.saturating_mul(right));
}
