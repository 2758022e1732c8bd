//! The lines in which `write` says what its edits did.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bstr::{BStr, BString, ByteSlice};
use gatebench_circuit::{Bypassed, Query, RemovedPins, Swept, Undriven};
use gatebench_netlist::{InstanceId, Netlist, Removed};

use super::circuit_args::SHOWN;
use crate::support::units::several;

pub struct Report {
    pub lines: Vec<String>,
    lists_all: bool,
}

fn count<T>(items: &[T], noun: &str) -> String {
    several(items.len() as u64, noun)
}

impl Report {
    pub fn new(lists_all: bool) -> Self {
        Self { lines: Vec::new(), lists_all }
    }

    pub fn say(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    pub fn list<T>(&mut self, items: impl ExactSizeIterator<Item = T>, show: impl Fn(T) -> String) {
        let most = if self.lists_all { usize::MAX } else { SHOWN };
        let left_out = items.len().saturating_sub(most);
        let rest = (left_out > 0).then(|| format!("... and {left_out} more; --all lists them"));
        self.lines.extend(items.take(most).map(show).chain(rest).map(|line| format!("  {line}")));
    }

    /// The commonest first.
    fn totals<T>(
        &mut self,
        totals: impl IntoIterator<Item = (T, u64)>,
        show: impl Fn(T) -> String,
    ) {
        let mut totals = Vec::from_iter(totals);
        totals.sort_by_key(|&(_, count)| Reverse(count));
        self.list(totals.into_iter(), |(what, count)| format!("{count} {}", show(what)));
    }

    fn instances(&mut self, netlist: &Netlist, ids: &[InstanceId]) {
        let listed = if self.lists_all { ids } else { &[] };
        self.list(listed.iter().map(|&id| netlist.former_instance(id)), |it| {
            let (file, line) = (it.file().display(), it.line());
            format!("{file}:{line}: {} {} in {}", it.cell(), it.name(), it.module().name())
        });
    }

    pub fn by_cell(&mut self, netlist: &Netlist, ids: &[InstanceId]) {
        self.totals(netlist.count_by_cell(ids), BStr::to_string);
        self.instances(netlist, ids);
    }

    pub fn unmatched(&mut self, flag: &str, globs: impl IntoIterator<Item = impl AsRef<[u8]>>) {
        for glob in globs {
            self.say(format!("warning: {flag} '{}' matched nothing", glob.as_ref().as_bstr()));
        }
    }

    pub fn passed_over(&mut self, netlist: &Netlist, ids: &[InstanceId], reason: &str) {
        if !ids.is_empty() {
            self.say(format!("passed over {} {reason}", count(ids, "instance")));
            self.by_cell(netlist, ids);
        }
    }

    pub fn removal(&mut self, removed: &Removed) {
        self.say(format!(
            "removed {}, {} and {}; {} lost a pin",
            several(removed.instances, "instance"),
            several(removed.defparams, "defparam"),
            several(removed.nets, "wire"),
            several(removed.nets_that_lost_a_pin, "remaining net"),
        ));
    }

    pub fn copies(&mut self, copies: &[(&BStr, &BStr)]) {
        if !copies.is_empty() {
            let modules = count(copies, "module");
            self.say(format!("copied {modules}, since other instances stay as they were"));
            self.list(copies.iter(), |(original, copy)| format!("{original} as {copy}"));
        }
    }

    pub fn modules(&mut self, removed: &[BString]) {
        if !removed.is_empty() {
            self.say(format!("removed {}", count(removed, "unused module")));
            self.list(removed.iter(), BString::to_string);
        }
    }

    pub fn pins(&mut self, netlist: &Netlist, removed: &RemovedPins) {
        self.passed_over(netlist, &removed.kept, "for --keep");
        let pins = several(removed.by_name.values().sum(), "pin");
        self.say(format!("removed {pins} from {}", count(&removed.instances, "instance")));
        self.totals(removed.by_name.clone(), |pin| pin.to_string());
        self.instances(netlist, &removed.instances);
    }

    pub fn bypassed(&mut self, netlist: &Netlist, bypassed: &Bypassed) {
        self.passed_over(netlist, &bypassed.dont_touch, "marked dont_touch");
        self.passed_over(netlist, &bypassed.not_buffers, "of cells that are not buffers");
        self.say(format!("bypassed {}", count(&bypassed.instances, "instance")));
        self.by_cell(netlist, &bypassed.instances);
    }

    pub fn swept(&mut self, netlist: &Netlist, swept: &Swept) {
        self.passed_over(netlist, &swept.kept, "for --keep");
        self.passed_over(netlist, &swept.dont_touch, "marked dont_touch");
        self.say(format!(
            "removed {}, {} and {}",
            count(&swept.instances, "dead instance"),
            several(swept.assigns as u64, "assign"),
            several(swept.removed.nets, "wire"),
        ));
        self.by_cell(netlist, &swept.instances);
        self.modules(&swept.modules);
        if !swept.undefined.is_empty() {
            self.say("warning: these cells are unknown, so they stay with all that they read:");
            self.list(swept.undefined.iter(), BString::to_string);
        }
    }

    /// Call this before the changes are made.
    pub fn swaps(&mut self, query: &Query<'_>, netlist: &Netlist, changes: &[(InstanceId, &[u8])]) {
        let mut pairs = BTreeMap::<_, u64>::new();
        for &(id, new) in changes {
            *pairs.entry((netlist.former_instance(id).cell(), new.as_bstr())).or_default() += 1;
        }
        self.say(format!("changed the cell of {}", count(changes, "instance")));
        self.totals(pairs.clone(), |(old, new)| format!("{old} to {new}"));
        self.instances(netlist, &Vec::from_iter(changes.iter().map(|&(id, _)| id)));
        let unknown = pairs.keys().filter(|(_, new)| query.cell(new).is_none()).count() as u64;
        if unknown > 0 {
            let cells = several(unknown, "new cell");
            self.say(format!("warning: {cells} could not be checked; give --liberty, -v or -y"));
        }
        for (old, new) in
            pairs.keys().filter(|it| query.is_same_function(it.0, it.1) == Some(false))
        {
            self.say(format!("warning: {new} has another function than {old}"));
        }
    }

    pub fn lost(&mut self, lost: &Undriven, tied_to: Option<u8>) {
        let bits = count(&lost.bits, "bit");
        let its = if lost.bits.len() == 1 { "its" } else { "their" };
        match (tied_to, lost.bits.len()) {
            (Some(value), _) => self.say(format!("tied {bits} to {value}, for want of a driver")),
            (None, 0) if lost.doubtful.is_empty() => self.say("no bit lost its driver"),
            (None, 0) => {}
            _ => self.say(format!(
                "warning: {bits} lost {its} driver; --tie-off 0 or 1 would tie that off"
            )),
        }
        self.list(lost.bits.iter(), |bit| {
            format!("{} has no driver, and is read by {}", bit.path, bit.pin)
        });
        if lost.doubtful.is_empty() {
            return;
        }
        let cause = match (lost.undefined.first(), lost.undefined.len() as u64) {
            (None, _) => "unread text or another module may drive them".to_owned(),
            (Some(only), 1) => format!("to tell, give --liberty, -v or -y for {only}"),
            (Some(first), count) => {
                let others = several(count - 1, "other cell");
                format!("to tell, give --liberty, -v or -y for {first} and {others}")
            }
        };
        self.say(format!("these nets may have lost their driver; {cause}:"));
        self.list(lost.doubtful.iter(), |bit| match bit.pin.is_empty() {
            true => bit.path.to_string(),
            false => format!("{} lost {}", bit.path, bit.pin),
        });
    }
}
