//! The edits of `write`. Each is one call of the editor.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use anyhow::Result;
use bstr::{BString, ByteSlice};
use gatebench_circuit::CircuitEditor;
use gatebench_netlist::{Backend, Glob, InstanceId, Netlist, Removal, Wires};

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
    /// Remove the matching pins from the instances of leaves
    #[arg(long, value_name = "GLOB")]
    drop_pin: Vec<OsString>,
    /// Remove matching buffers, and join the two nets of each
    #[arg(long, value_name = "GLOB")]
    bypass_cell: Vec<OsString>,
    /// Change cells that match the glob OLD to NEW, where each * takes what that of OLD matched
    #[arg(long, value_name = "OLD=NEW")]
    swap_cell: Vec<OsString>,
    /// Remove the logic that reaches no port of the top, and the modules that it does not use
    #[arg(long)]
    drop_dead: bool,
    /// Tie the bits that the edits left without a driver
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u8).range(..=1))]
    tie_off: Option<u8>,
    /// Tie them with instances of this cell, not with assigns
    #[arg(long, value_name = "CELL", requires = "tie_off")]
    tie_cell: Option<OsString>,
    /// Give each instance of a module its own copy
    #[arg(long)]
    uniquify: bool,
    /// Dissolve the hierarchy into the top, joining names with /
    #[arg(long)]
    flatten: bool,
    /// Have the other globs and --drop-dead pass over these cells or instances
    #[arg(long, value_name = "GLOB")]
    keep: Vec<OsString>,
    /// List each instance, and do not shorten other lists
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    circuit: CircuitArgs,
}

fn bytes(words: &[OsString]) -> Vec<&[u8]> {
    words.iter().map(|word| word.as_bytes()).collect()
}

fn cells(globs: &[&[u8]]) -> Removal {
    globs.iter().fold(Removal::default(), Removal::cell)
}

fn sides(swap: &OsStr) -> Result<(&[u8], &[u8]), UsageError> {
    let stars = |side: &[u8]| side.find_iter("*").count();
    let sides = swap.as_bytes().rsplit_once_str("=");
    let fits = |&(old, new): &(&[u8], &[u8])| {
        !old.is_empty() && !new.is_empty() && stars(new) <= stars(old) && !new.contains(&b'?')
    };
    sides.filter(fits).ok_or_else(|| {
        UsageError(format!(
            "--swap-cell takes OLD=NEW, where NEW has no ? and no more * than OLD, not {swap:?}"
        ))
    })
}

impl EditArgs {
    /// Makes the edits, and gives the report.
    pub fn apply(&self, netlist: &mut Netlist, parser: &dyn Backend) -> Result<Vec<String>> {
        let swaps = self.swap_cell.iter().map(|swap| sides(swap)).collect::<Result<Vec<_>, _>>()?;
        let (library, mut report) = (self.circuit.library()?, Report::new(self.all));
        let editor = &mut CircuitEditor::new(netlist, &library, self.circuit.top(), parser);
        for glob in bytes(&self.keep) {
            let matches = editor.netlist().search(&cells(&[glob]).instance(glob));
            report.unmatched("--keep", matches.instances.is_empty().then_some(glob));
            editor.keep(glob);
        }
        self.drop_instances(editor, &mut report)?;
        if !self.drop_pin.is_empty() {
            let removed = editor.remove_matching_pins(&bytes(&self.drop_pin))?;
            let is_unmatched =
                |glob: &&[u8]| !removed.by_name.keys().any(|pin| Glob(glob).matches(pin));
            report.unmatched("--drop-pin", bytes(&self.drop_pin).into_iter().filter(is_unmatched));
            report.pins(editor.netlist(), &removed);
        }
        if !self.bypass_cell.is_empty() {
            let chosen =
                select(editor, &cells(&bytes(&self.bypass_cell)), "--bypass-cell", &mut report);
            let bypassed = editor.bypass(&chosen)?;
            report.bypassed(editor.netlist(), &bypassed);
        }
        swap(editor, &swaps, &mut report)?;
        self.drop_dead(editor, &mut report)?;
        self.settle(editor, &mut report)?;
        if self.uniquify && !self.flatten {
            let done = editor.uniquify()?;
            let instances = several(done.copies as u64, "instance");
            report.say(format!("made a copy of a module for {instances}"));
            report.modules(&done.removed_modules);
        }
        if self.flatten {
            let done = editor.flatten()?;
            let (dissolved, moved) =
                (several(done.dissolved, "instance"), several(done.moved, "cell"));
            report.say(format!("dissolved {dissolved} of modules, and moved {moved} into the top"));
            report.modules(&done.removed_modules);
        }
        // Logic that only some instances of a shared module needed can go now.
        if self.uniquify || self.flatten {
            self.drop_dead(editor, &mut report)?;
        }
        Ok(report.lines)
    }

    fn drop_instances(&self, editor: &mut CircuitEditor<'_>, report: &mut Report) -> Result<()> {
        if !self.drop_path.is_empty() {
            report.removal(&editor.remove_paths(&bytes(&self.drop_path))?);
            report.list(self.drop_path.iter(), |path| path.display().to_string());
            report.copies(&editor.copies());
        }
        if !self.drop_cell.is_empty() || !self.drop_instance.is_empty() {
            let names = bytes(&self.drop_instance).into_iter();
            let removal = names.fold(cells(&bytes(&self.drop_cell)), Removal::instance);
            let chosen = select(editor, &removal, "--drop-cell", report);
            let removed = editor.remove_instances(&chosen, Wires::Remove);
            report.removal(&removed.map_err(gatebench_circuit::Error::from)?);
            report.by_cell(editor.netlist(), &chosen);
        }
        Ok(())
    }

    fn drop_dead(&self, editor: &mut CircuitEditor<'_>, report: &mut Report) -> Result<()> {
        if self.drop_dead {
            let swept = editor.remove_dead()?;
            report.swept(editor.netlist(), &swept);
        }
        Ok(())
    }

    /// Ties off the bits that lost their driver, or warns of them.
    fn settle(&self, editor: &mut CircuitEditor<'_>, report: &mut Report) -> Result<()> {
        let drops = [&self.drop_path, &self.drop_cell, &self.drop_instance, &self.drop_pin];
        if self.tie_off.is_none() && drops.iter().all(|drop| drop.is_empty()) {
            return Ok(());
        }
        let lost = match editor.lost_drivers() {
            Err(error) if self.tie_off.is_none() => {
                report.say(format!("warning: drivers were not judged: {}", error.message()));
                return Ok(());
            }
            lost => lost?,
        };
        match (self.tie_off, &self.tie_cell) {
            (Some(value), Some(cell)) => editor.tie_off_with(&lost, value == 1, cell.as_bytes())?,
            (Some(value), None) => editor.tie_off(&lost, value == 1)?,
            (None, _) => 0,
        };
        report.lost(&lost, self.tie_off);
        Ok(())
    }
}

fn select(
    editor: &CircuitEditor<'_>,
    patterns: &Removal,
    flag: &str,
    report: &mut Report,
) -> Vec<InstanceId> {
    let selection = editor.select(patterns);
    report.unmatched(flag, &selection.matches.unmatched_cells);
    report.unmatched("--drop-instance", &selection.matches.unmatched_instances);
    report.passed_over(editor.netlist(), &selection.kept, "for --keep");
    selection.matches.instances
}

/// All swaps are made at once, so two cells can change places. An instance takes the first that fits.
fn swap(
    editor: &mut CircuitEditor<'_>,
    swaps: &[(&[u8], &[u8])],
    report: &mut Report,
) -> Result<()> {
    if swaps.is_empty() {
        return Ok(());
    }
    let olds: Vec<_> = swaps.iter().map(|&(old, _)| old).collect();
    let chosen = select(editor, &cells(&olds), "--swap-cell", report);
    let netlist = editor.netlist();
    let translate =
        |cell: &[u8]| swaps.iter().find_map(|&(old, new)| Glob(old).translate(cell, new));
    let news: Vec<Option<BString>> =
        netlist.shapes().map(|shape| translate(shape.cell())).collect();
    let new_of = |&id| Some((id, &news[netlist.instance(id)?.shape().index()].as_ref()?[..]));
    let changes: Vec<(InstanceId, &[u8])> = chosen.iter().filter_map(new_of).collect();
    report.swaps(&editor.query(), netlist, &changes);
    Ok(editor.set_cells(&changes)?)
}
