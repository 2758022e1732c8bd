//! What edits have removed or replaced. It stays in memory, so it can still be looked at.

use crate::model::segment::RunKind;
use crate::{Assignment, BStr, Instance, InstanceId, Item, Module, Net, Netlist};
use std::collections::BTreeMap;

impl Netlist {
    /// An instance as it last stood, even if it has been removed.
    pub fn former_instance(&self, id: InstanceId) -> Instance<'_> {
        Instance::last_form(self.any_module(id.module).context(id.segment), id.index)
    }

    /// How many of these instances each cell has, be they removed or not.
    pub fn count_by_cell(&self, ids: &[InstanceId]) -> BTreeMap<&BStr, u64> {
        let (mut by_shape, mut by_cell) = (vec![0; self.shapes().len()], BTreeMap::new());
        ids.iter().for_each(|&id| by_shape[self.former_instance(id).shape().index()] += 1);
        for (shape, count) in self.shapes().zip(by_shape).filter(|&(_, count)| count > 0) {
            *by_cell.entry(shape.cell()).or_default() += count;
        }
        by_cell
    }

    /// The module that was read with this name, even if it has been removed or renamed.
    pub fn former_module(&self, name: &[u8]) -> Option<Module<'_>> {
        let mut all = self.read_modules().iter().map(|entry| Module::new(self, entry));
        all.find(|module| {
            let (context, header) = module.header();
            context.segment.symbols.get(header.name) == name
        })
    }
}

impl<'a> Module<'a> {
    /// The instances and `assign`s that edits have removed or changed, as they were read.
    pub fn former_items(self) -> impl Iterator<Item = Item<'a>> {
        let runs = self.own_runs().filter(|(context, _)| context.changes().is_some());
        runs.flat_map(|(context, number)| {
            let run = &context.segment.runs[number];
            run.entries.clone().filter_map(move |index| match run.kind {
                RunKind::Instances => Instance::live(context, index)
                    .is_none_or(Instance::is_replaced)
                    .then(|| Item::Instance(Instance::as_read(context, index))),
                RunKind::Assigns => Assignment::live(context, index)
                    .is_none_or(|now| now.context.segment.source.is_none())
                    .then(|| Item::Assign(Assignment::as_read(context, index))),
                _ => None,
            })
        })
    }

    /// The nets that edits have added.
    pub fn added_nets(self) -> impl Iterator<Item = Net<'a>> {
        let first = self.entry.scope.first_added as usize;
        (first..self.net_bound()).filter_map(move |index| self.net_at(index))
    }

    /// Whether it does more than declare, or did before edits emptied it.
    pub fn has_body(self) -> bool {
        let is_statement = |kind| matches!(kind, RunKind::Instances | RunKind::Assigns);
        self.runs().any(|(_, run)| is_statement(run.kind)) || self.summary().has_other_logic
    }
}
