//! Takes the findings of one unit.

use super::{Finding, FindingKind};
use crate::link::{Circuit, Definition};
use bstr::BString;
use gatebench_netlist::Item;
use std::cell::OnceCell;

/// Gives the name and the statement of what acts on a bit. It is asked only for a finding.
pub type Cause<'n, 'a> = &'n dyn Fn() -> (BString, Item<'a>);

pub struct CheckNotes<'c, 'a> {
    pub circuit: &'c Circuit<'a>,
    pub unit: usize,
    prefix: OnceCell<BString>,
    findings: &'c mut Vec<Finding>,
}

impl<'c, 'a> CheckNotes<'c, 'a> {
    pub fn new(circuit: &'c Circuit<'a>, unit: usize, findings: &'c mut Vec<Finding>) -> Self {
        Self { circuit, unit, prefix: OnceCell::new(), findings }
    }

    pub fn definition(&self) -> &'c Definition<'a> {
        self.circuit.definition_of(self.unit)
    }

    pub fn add(&mut self, kind: FindingKind, name: &[u8], item: Item<'a>, message: &str) {
        let prefix = self.prefix.get_or_init(|| self.circuit.prefix(self.unit));
        let (name, module) = ([prefix, name].concat(), self.definition().module);
        self.findings.push(Finding::new(kind, &name, item, module, message.to_owned()));
    }
}
