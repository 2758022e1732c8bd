//! The lines in which `write` says what its edits did.

use std::collections::{BTreeSet, HashMap, HashSet};

use bstr::{BString, ByteSlice};
use gatebench_circuit::Undriven;
use gatebench_netlist::{Connection, InstanceId, Item, Module, NetId, Netlist, Removal, Removed};

use super::circuit_args::SHOWN;
use crate::support::units::several;

/// Instances whose pins are noted for each line that is shown.
const NOTED_PER_LINE: usize = 100;

pub struct Report {
    pub lines: Vec<String>,
    /// The longest list.
    most: usize,
    /// The first pin that each net lost.
    lost_pins: HashMap<NetId, String>,
}

impl Report {
    pub fn new(lists_all: bool) -> Self {
        let most = if lists_all { usize::MAX } else { SHOWN };
        Self { lines: Vec::new(), most, lost_pins: HashMap::new() }
    }

    pub fn removal(&mut self, removed: &Removed) {
        self.lines.push(format!(
            "removed {}, {} and {}; {} lost a pin",
            several(removed.instances, "instance"),
            several(removed.defparams, "defparam"),
            several(removed.nets, "wire"),
            several(removed.nets_that_lost_a_pin, "remaining net"),
        ));
    }

    fn shortened<T>(
        &self,
        items: impl ExactSizeIterator<Item = T>,
        show: impl Fn(T) -> String,
    ) -> Vec<String> {
        let left_out = items.len().saturating_sub(self.most);
        let rest = (left_out > 0).then(|| format!("... and {left_out} more; --all lists them"));
        items.take(self.most).map(show).chain(rest).map(|line| format!("  {line}")).collect()
    }

    pub fn list<T>(&mut self, items: impl ExactSizeIterator<Item = T>, show: impl Fn(T) -> String) {
        self.lines.extend(self.shortened(items, show));
    }

    /// Lines that name these instances, for use once they have gone.
    pub fn instances(&self, netlist: &Netlist, ids: &[InstanceId]) -> Vec<String> {
        self.shortened(ids.iter(), |&id| {
            let found = netlist.instance(id).zip(netlist.module(id.module()));
            let shown = found.map(|(instance, module)| {
                let (file, line) = (instance.file().display(), instance.line());
                format!(
                    "{file}:{line}: {} {} in {}",
                    instance.cell(),
                    instance.name(),
                    module.name()
                )
            });
            shown.unwrap_or_default()
        })
    }

    /// Call this before the instances go.
    pub fn note_pins(&mut self, netlist: &Netlist, ids: &[InstanceId]) {
        let noted = ids.iter().take(self.most.saturating_mul(NOTED_PER_LINE));
        for instance in noted.filter_map(|&id| netlist.instance(id)) {
            for (position, connection) in instance.connections().enumerate() {
                let pin = connection.pin().map_or(position.to_string(), ToString::to_string);
                for net in connection.nets() {
                    self.lost_pins
                        .entry(net.id())
                        .or_insert_with(|| format!("{}/{pin}", instance.name()));
                }
            }
        }
    }

    /// The instances of matching cells, outside cell models. It warns if there is none.
    pub fn of_cells(&mut self, netlist: &Netlist, flag: &str, glob: &[u8]) -> Vec<InstanceId> {
        let mut found = netlist.matching(&Removal::default().cell(glob));
        found.retain(|id| netlist.module(id.module()).is_some_and(|module| !module.is_library()));
        if found.is_empty() {
            self.lines.push(format!("warning: {flag} '{}' matched nothing", glob.as_bstr()));
        }
        found
    }

    /// Names the nets that lost a pin, where it is not known whether that was their driver.
    pub fn unjudged(&mut self, netlist: &Netlist, mut nets: Vec<NetId>, lost: Option<&Undriven>) {
        if let Some(lost) = lost {
            let modules: BTreeSet<_> = nets.iter().map(|net| net.module()).collect();
            let modules = modules.into_iter().filter_map(|id| netlist.module(id));
            let unsure: HashSet<NetId> =
                modules.flat_map(|module| may_reach(netlist, module, &lost.undefined)).collect();
            nets.retain(|net| unsure.contains(net));
        }
        nets.retain(|&id| netlist.net(id).is_some());
        nets.sort_by_cached_key(|&id| (!self.lost_pins.contains_key(&id), id));
        nets.dedup();
        if nets.is_empty() {
            return;
        }
        let cells = match lost.map(|lost| &lost.undefined[..]) {
            Some([only]) => only.to_string(),
            Some([first, rest @ ..]) => {
                format!("{first} and {}", several(rest.len() as u64, "other cell"))
            }
            _ => "the cells".to_owned(),
        };
        let named = self.shortened(nets.iter(), |&id| {
            let found = netlist.net(id).zip(netlist.module(id.module()));
            let pin = self.lost_pins.get(&id).map(|pin| format!(" lost {pin}")).unwrap_or_default();
            found
                .map(|(net, module)| format!("{} in {}{pin}", net.name(), module.name()))
                .unwrap_or_default()
        });
        self.lines.push(format!(
            "these nets may have lost their driver; to tell, give --liberty, -v or -y for {cells}:"
        ));
        self.lines.extend(named);
    }
}

/// The nets that are on one of the sorted `cells`, or may lead to one through a port or an `assign`.
fn may_reach(netlist: &Netlist, module: Module<'_>, cells: &[BString]) -> Vec<NetId> {
    let mut nets: Vec<_> = module.ports().flat_map(Connection::nets).collect();
    module.items().for_each(|item| match item {
        Item::Instance(instance)
            if cells.binary_search_by(|cell| cell.as_bstr().cmp(instance.cell())).is_ok()
                || netlist
                    .find_module(instance.cell())
                    .is_some_and(|child| !child.is_library()) =>
        {
            nets.extend(instance.connections().flat_map(Connection::nets));
        }
        Item::Assign(assign) => nets.extend(assign.target().nets().chain(assign.value().nets())),
        _ => {}
    });
    nets.into_iter().map(|net| net.id()).collect()
}
