//! What a module holds, in brief.

use super::mentions::{hierarchical, words};
use crate::model::indexes::{Directives, Summary};
use crate::outline::pragmas::Pragmas;
use crate::{
    DataType, Declaration, Instance, InstanceId, Item, Module, ModuleId, Netlist, TextKind,
};
use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};
use xxhash_rust::xxh3::xxh3_64;

/// Beside the bit for each [`TextKind`]: a comment in the body that switches reading off or on.
const GUARD: u16 = 1 << 15;

impl<'a> Module<'a> {
    /// What its header declares, and then its [`Self::items`].
    #[inline]
    pub fn all_items(self) -> impl Iterator<Item = Item<'a>> {
        self.header_declarations().map(Item::Declaration).chain(self.items())
    }

    pub(crate) fn summary(self) -> &'a Summary {
        self.indexes().summary.get_or_init(|| {
            let (mut summary, mut parameters) = (Summary::default(), Vec::new());
            self.all_items().for_each(|item| match item {
                Item::Instance(_) | Item::Assign(_) => summary.statements += 1,
                Item::Declaration(it) if it.detail().value.is_none() => {}
                Item::Declaration(it) if it.kind().is_parameter() => parameters.push(it.id()),
                Item::Declaration(_) => summary.has_other_logic = true,
                Item::Defparam(it) => summary.has_far_defparams |= it.instance_beside().is_none(),
                Item::Text(text) => {
                    use TextKind::{Directive, Specify, Variable};
                    summary.text_kinds |= 1 << text.kind() as u16;
                    summary.has_other_logic |=
                        !matches!(text.kind(), Directive | Specify | Variable);
                }
                Item::Module(_) => {}
            });
            if self.body_pragmas().any(|pragmas| pragmas.last_guard().is_some()) {
                summary.text_kinds |= GUARD;
            }
            summary.is_model = self.is_library()
                && (self.directives().in_cell_define || self.instances().all(Instance::is_gate));
            Summary { parameters: parameters.into(), ..summary }
        })
    }

    /// Whether the hierarchy ends at it: it only declares, or is a library's model of a cell.
    pub fn is_leaf(self) -> bool {
        let summary = self.summary();
        summary.is_model || summary.statements == 0 && !summary.has_other_logic
    }

    /// Whether it holds kept text of this kind.
    pub fn has_text(self, kind: TextKind) -> bool {
        self.summary().text_kinds >> kind as u16 & 1 != 0
    }

    /// Whether it holds kept text of any kind.
    pub fn has_any_text(self) -> bool {
        self.summary().text_kinds & !GUARD != 0
    }

    pub(super) fn has_guard(self) -> bool {
        self.summary().text_kinds & GUARD != 0
    }

    /// The comments that tools act on, between its header and its `endmodule`.
    fn body_pragmas(self) -> impl Iterator<Item = &'a Pragmas> {
        let (first, last) = (self.entry.header, self.entry.end);
        (first.segment..=last.segment).flat_map(move |number| {
            let all = &self.context(number).segment.pragmas;
            let [start, end] = [first, last]
                .map(|run| all.partition_point(|it| (number, it.run) <= (run.segment, run.run)));
            &all[start..end]
        })
    }

    /// Its parameters and local parameters, in order.
    pub fn parameters(self) -> impl Iterator<Item = Declaration<'a>> {
        self.summary().parameters.iter().filter_map(move |&id| self.netlist.declaration(id))
    }

    /// A length that no name of its nets and instances exceeds.
    pub fn longest_name(self) -> usize {
        *self.indexes().longest_name.get_or_init(|| {
            let names = self.instances().map(Instance::name).chain(self.nets().map(|it| it.name()));
            names.map(|name| name.len()).max().unwrap_or(0)
        })
    }

    fn instance_ids(self) -> &'a BTreeSet<InstanceId> {
        self.indexes().instances.get_or_init(|| self.instances().map(Instance::id).collect())
    }

    /// The number of its instances. Only the first call visits them.
    pub fn instance_count(self) -> usize {
        self.instance_ids().len()
    }

    /// The ids of its instances that follow `last`, or of all. Only the first call visits the others.
    pub fn instances_after(
        self,
        last: Option<InstanceId>,
    ) -> impl DoubleEndedIterator<Item = InstanceId> + 'a {
        self.instance_ids().range((last.map_or(Unbounded, Excluded), Unbounded)).copied()
    }

    /// Nothing is taken for granted in a module that an edit added, so its ports state their type.
    pub(crate) fn directives(self) -> Directives {
        let all = self.netlist.indexes.directives.get_or_init(|| directives(self.netlist));
        all.get(self.original().index()).copied().unwrap_or_default()
    }

    /// What would be lost, or mean something else, if its statements were moved into `other`.
    pub fn immovable_part(self, other: Self) -> Option<&'static str> {
        let has_delay = |item| match item {
            Item::Instance(it) => it.is_gate() && it.parameters().next().is_some(),
            Item::Assign(it) => it.delays().next().is_some(),
            Item::Declaration(it) => it.delays().next().is_some(),
            _ => false,
        };
        let directives = self.directives();
        let is_timed_apart = directives.timescale != other.directives().timescale;
        Some(match self.summary().text_kinds & !(GUARD | 1 << TextKind::Directive as u16) {
            1.. => "text that is kept unparsed",
            _ if self.has_untaken_branch() => "an `ifdef branch that is not taken",
            _ if self.items().any(|item| !hierarchical(item).is_empty()) => "a hierarchical name",
            _ if self.body_pragmas().next().is_some() => "a comment that tools act on",
            _ if self.has_far_defparams() => "a defparam with a longer path",
            _ if directives.pulls_open_inputs => "`unconnected_drive",
            _ if is_timed_apart && self.items().any(has_delay) => "delays in another `timescale",
            _ => return None,
        })
    }

    /// The type that `` `default_nettype `` gives to its implicit nets, unless that is `none`.
    pub fn implicit_type(self) -> Option<DataType> {
        self.directives().implicit_type
    }
}

impl Netlist {
    /// The ids of the modules that follow `last`, or of all. Only the first call visits the others.
    pub fn modules_after(&self, last: Option<ModuleId>) -> impl Iterator<Item = ModuleId> {
        let key = |module: Module<'_>| [module.original(), module.id()];
        let all = self.indexes.modules.get_or_init(|| self.modules().map(key).collect());
        let start = last.map_or(Unbounded, |last| Excluded(key(self.any_module(last))));
        all.range((start, Unbounded)).map(|&[_, id]| id)
    }
}

fn directives(netlist: &Netlist) -> Vec<Directives> {
    let initial = Directives { implicit_type: Some(DataType::Wire), ..Directives::default() };
    let (mut in_force, mut all) = (initial, Vec::new());
    for item in netlist.items_as_read() {
        let directive: Vec<_> = match item {
            Item::Text(text) if text.kind() == TextKind::Directive => words(text.text()).collect(),
            _ => Vec::new(),
        };
        all.extend(matches!(item, Item::Module(_)).then_some(in_force));
        match directive[..] {
            [_, b"resetall"] => in_force = initial,
            [_, b"celldefine"] => in_force.in_cell_define = true,
            [_, b"endcelldefine"] => in_force.in_cell_define = false,
            [_, b"unconnected_drive", _] => in_force.pulls_open_inputs = true,
            [_, b"nounconnected_drive"] => in_force.pulls_open_inputs = false,
            [_, b"timescale", ref units @ ..] => in_force.timescale = xxh3_64(&units.concat()),
            [_, b"default_nettype", name] => in_force.implicit_type = DataType::from_keyword(name),
            _ => {}
        }
    }
    all
}
