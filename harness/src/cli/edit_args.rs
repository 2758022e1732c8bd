//! The edits of `write`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use gatebench_circuit::{CircuitEditor, Undriven};
use gatebench_netlist::{Backend, NetId, Netlist, Removal};

use super::circuit_args::CircuitArgs;
use super::edit_report::Report;
use crate::support::errors::UsageError;
use crate::support::units::several;

#[derive(clap::Args)]
#[command(next_help_heading = "Edits, made in this order")]
pub struct EditArgs {
    /// Remove the one instance at this path, and copy a module on the way that is used elsewhere
    #[arg(long, value_name = "PATH")]
    drop_path: Vec<OsString>,
    /// Remove the instances of matching cells, their defparams and the wires only they used
    #[arg(long, value_name = "GLOB")]
    drop_cell: Vec<OsString>,
    /// Likewise for the instances with a matching name, in every module
    #[arg(long, value_name = "GLOB")]
    drop_instance: Vec<OsString>,
    /// Remove matching cells of one input and one output, and join the two nets
    #[arg(long, value_name = "GLOB")]
    bypass_cell: Vec<OsString>,
    /// Make the instances of cells that match the glob OLD instances of NEW
    #[arg(long, value_name = "OLD=NEW")]
    swap_cell: Vec<OsString>,
    /// Tie the bits that the edits left without a driver
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u8).range(..=1))]
    tie_off: Option<u8>,
    /// Do not shorten the lists of what was done
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    circuit: CircuitArgs,
}

impl EditArgs {
    /// Makes the edits, and gives the report.
    pub fn apply(&self, netlist: &mut Netlist, parser: &dyn Backend) -> Result<Vec<String>> {
        let mut report = Report::new(self.all);
        let library = self.circuit.library()?;
        let drops = self.drop_path.len() + self.drop_cell.len() + self.drop_instance.len() > 0;
        let is_judged = self.tie_off.is_some()
            || drops && (self.circuit.is_given() || knows_directions(netlist));
        let mut editor = CircuitEditor::new(netlist, &library, self.circuit.top(), parser);
        let before = match is_judged.then(|| editor.undriven()) {
            Some(Err(error)) if self.tie_off.is_none() && !self.circuit.is_given() => {
                report.lines.push(format!("warning: drivers were not judged: {}", error.message()));
                None
            }
            before => before.transpose()?,
        };
        let mut loosened = self.drop_paths(&mut editor, &mut report)?;
        loosened.extend(self.drop_patterns(editor.netlist(), &mut report)?);
        self.bypass(&mut editor, &mut report)?;
        self.swap(&mut editor, &mut report)?;

        let lost = before.map(|before| editor.undriven_since(&before)).transpose()?;
        if let Some(lost) = &lost {
            self.settle(lost, &mut editor, &mut report)?;
        }
        if lost.as_ref().is_none_or(|lost| !lost.undefined.is_empty()) {
            report.unjudged(editor.netlist(), loosened, lost.as_ref());
        }
        Ok(report.lines)
    }

    fn drop_paths(
        &self,
        editor: &mut CircuitEditor<'_>,
        report: &mut Report,
    ) -> Result<Vec<NetId>> {
        if self.drop_path.is_empty() {
            return Ok(Vec::new());
        }
        let paths: Vec<&[u8]> = self.drop_path.iter().map(|path| path.as_bytes()).collect();
        let removed = editor.remove_paths(&paths)?;
        report.removal(&removed);
        report.list(paths.iter(), |path| path.as_bstr().to_string());
        let copies = editor.copies();
        if !copies.is_empty() {
            report.lines.push(format!(
                "copied {}, since other instances stay as they were",
                several(copies.len() as u64, "module")
            ));
            report.list(copies.iter(), |(original, copy)| format!("{original} as {copy}"));
        }
        Ok(removed.loosened_nets)
    }

    fn drop_patterns(&self, netlist: &mut Netlist, report: &mut Report) -> Result<Vec<NetId>> {
        if self.drop_cell.is_empty() && self.drop_instance.is_empty() {
            return Ok(Vec::new());
        }
        let cells = self
            .drop_cell
            .iter()
            .map(|glob| glob.as_bytes())
            .fold(Removal::default(), Removal::cell);
        let removal =
            self.drop_instance.iter().map(|glob| glob.as_bytes()).fold(cells, Removal::instance);
        let instances = netlist.matching(&removal);
        let named = report.instances(netlist, &instances);
        report.note_pins(netlist, &instances);
        let removed = netlist.remove(&removal);
        for (flag, globs) in
            [("cell", &removed.unmatched_cells), ("instance", &removed.unmatched_instances)]
        {
            report.lines.extend(
                globs.iter().map(|glob| format!("warning: --drop-{flag} '{glob}' matched nothing")),
            );
        }
        removed.refusal.clone().map_or(Ok(()), Err)?;
        report.removal(&removed);
        report.lines.extend(named);
        Ok(removed.loosened_nets)
    }

    fn bypass(&self, editor: &mut CircuitEditor<'_>, report: &mut Report) -> Result<()> {
        if self.bypass_cell.is_empty() {
            return Ok(());
        }
        let found = self
            .bypass_cell
            .iter()
            .map(|glob| report.of_cells(editor.netlist(), "--bypass-cell", glob.as_bytes()));
        let mut instances = found.collect::<Vec<_>>().concat();
        instances.sort_unstable();
        instances.dedup();
        let named = report.instances(editor.netlist(), &instances);
        editor.bypass(&instances)?;
        report.lines.push(format!("bypassed {}", several(instances.len() as u64, "instance")));
        report.lines.extend(named);
        Ok(())
    }

    /// All swaps are made at once, so two cells can change places. An instance takes the first that fits.
    fn swap(&self, editor: &mut CircuitEditor<'_>, report: &mut Report) -> Result<()> {
        let (mut changes, mut taken) = (Vec::new(), std::collections::HashSet::new());
        for swap in &self.swap_cell {
            let sides = swap
                .as_bytes()
                .rsplit_once_str("=")
                .filter(|(old, new)| !old.is_empty() && !new.is_empty());
            let (old, new) = sides
                .ok_or_else(|| UsageError(format!("--swap-cell takes OLD=NEW, not {swap:?}")))?;
            let mut instances = report.of_cells(editor.netlist(), "--swap-cell", old);
            instances.retain(|&id| taken.insert(id));
            report.lines.push(format!(
                "changed {} to {}",
                several(instances.len() as u64, "instance"),
                new.as_bstr()
            ));
            report.lines.extend(report.instances(editor.netlist(), &instances));
            changes.extend(instances.into_iter().map(|id| (id, new)));
        }
        if !changes.is_empty() {
            editor.set_cells(&changes)?;
        }
        Ok(())
    }

    fn settle(
        &self,
        lost: &Undriven,
        editor: &mut CircuitEditor<'_>,
        report: &mut Report,
    ) -> Result<()> {
        let count = lost.findings.len() as u64;
        match self.tie_off {
            Some(value) => {
                ensure!(
                    count > 0
                        || lost.undefined.is_empty()
                        || self.circuit.is_given()
                        || knows_directions(editor.netlist()),
                    "--tie-off needs the directions of pins: give --liberty, -v or -y"
                );
                let tied = editor.tie_off(lost, value == 1)?;
                report.lines.push(format!(
                    "tied {} to {value}, for want of a driver",
                    several(tied, "bit")
                ));
            }
            None if count > 0 => {
                let its = if count == 1 { "its" } else { "their" };
                report.lines.push(format!(
                    "warning: {} lost {its} driver; --tie-off 0 or 1 would tie that off",
                    several(count, "bit")
                ));
            }
            None if lost.undefined.is_empty() => {
                report.lines.push("no bit lost its driver".to_owned())
            }
            None => {}
        }
        report
            .list(lost.findings.iter(), |finding| format!("{} {}", finding.name, finding.message));
        Ok(())
    }
}

/// Whether there are cell models, or no cells to need them.
fn knows_directions(netlist: &Netlist) -> bool {
    netlist.modules().any(|module| module.is_library())
        || netlist
            .shapes()
            .all(|shape| shape.is_primitive() || netlist.find_module(shape.cell()).is_some())
}
