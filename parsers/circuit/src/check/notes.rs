//! Takes the findings of one unit.

use super::{Finding, FindingKind, NetBit};
use crate::bits::{Bit, Layout};
use crate::error::Place;
use crate::link::Circuit;
use bstr::BString;
use gatebench_netlist::Item;
use std::cell::OnceCell;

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

    pub fn add(
        &mut self,
        kind: FindingKind,
        name: &[u8],
        item: Item<'a>,
        message: impl Into<String>,
    ) {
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

    pub fn add_bit(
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
