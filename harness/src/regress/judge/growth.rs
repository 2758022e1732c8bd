//! Counting both sides' instructions on ever larger netlists, until they tell how the cost grows.

use std::collections::BTreeSet;

use anyhow::Result;

use super::counting::{self, Counter, Method};
use super::projection::{CountsAtSize, FEWEST_SIZES, Projection};
use super::subject::SizeSeries;
use super::trial::{BASE, HEAD, Trial};
use crate::measure::callgrind::LibraryCalls;
use crate::measure::{Task, take_sample};
use crate::store::{Limits, Status};
use crate::support::terminal::say;
use crate::support::{home, units};

/// Once the sizes differ by this many, which take valgrind seconds, smaller ones are added instead.
const ENOUGH_INSTRUCTIONS: u64 = 500_000_000;

/// glibc copies blocks of a middle size with one repeated instruction, which valgrind counts for each
/// byte. That hump would hide how the copying grows.
const ONE_WAY_TO_COPY: &str = "glibc.cpu.x86_rep_movsb_threshold=0x10000000000:\
    glibc.cpu.x86_rep_stosb_threshold=0x10000000000:\
    glibc.cpu.x86_non_temporal_threshold=0x10000000000";

/// Leaves in the trial a projection, a failure, or why nothing was counted.
pub fn measure(
    trial: &mut Trial,
    sizes: SizeSeries,
    threshold: f64,
    limits: &Limits,
) -> Result<()> {
    say!("Counting the instructions of {} at several sizes", trial.subject.case());
    let (mut counted, mut calls) = (Vec::<CountsAtSize>::new(), Default::default());
    let (mut bytes, mut is_confirming) = (sizes.first_bytes(), false);
    loop {
        let Some((latest, its_calls)) = count(trial, sizes, bytes, limits)? else { return Ok(()) };
        let place = counted.partition_point(|it| it.bytes < latest.bytes);
        if place == counted.len() {
            calls = its_calls;
        }
        counted.insert(place, latest);
        let [smallest, largest] = [&counted[0], &counted[counted.len() - 1]];
        let cost = |it: &CountsAtSize| it.functions[HEAD].values().sum::<u64>();
        if counted.len() < FEWEST_SIZES {
            let is_slow = cost(largest) > cost(smallest) + ENOUGH_INSTRUCTIONS;
            bytes = if is_slow { smallest.bytes / 2 } else { largest.bytes * 2 };
            continue;
        }
        let mut projection = Projection::of(&counted, sizes.target_bytes);
        // A term that raises an alarm must also foretell a size that it was not fitted to.
        let is_alarm = projection.ratio() > 1.0 + threshold && !projection.growing.is_empty();
        if is_alarm && !is_confirming {
            (bytes, is_confirming) = (largest.bytes * 2, true);
            continue;
        }
        for growing in &mut projection.growing {
            growing.function = with_caller(&growing.function, &calls);
        }
        trial.functions = Some(projection.functions.clone());
        trial.projection = Some(projection);
        return Ok(());
    }
}

fn count(
    trial: &mut Trial,
    sizes: SizeSeries,
    bytes: u64,
    limits: &Limits,
) -> Result<Option<(CountsAtSize, [LibraryCalls; 2])>> {
    let (subject, corpus) = (trial.subject, sizes.corpus(bytes)?);
    let (folder, size) = (home::scratch_folder()?, units::bytes(bytes as f64));
    let (mut runs, mut answers) = (Vec::new(), BTreeSet::new());
    for side in [BASE, HEAD] {
        let task = Task { corpus: &corpus, ..subject.task(trial.sites[side].clone()) };
        let mut task = counting::under_valgrind(task, folder.path());
        task.site.wrapper.env.push(("GLIBC_TUNABLES".into(), ONE_WAY_TO_COPY.into()));
        let outcome = take_sample(&task, limits)?;
        // No other run has read this netlist, so a wrong answer is not put down to valgrind.
        let wrong = outcome.clone().err().filter(|failure| failure.status == Status::Wrong);
        match counting::collect(outcome, folder.path())? {
            Ok((executed, mut counts)) => {
                counts.retain(|name, _| trial.counts[BASE].contains_key(name));
                answers.insert(counts);
                runs.push(executed);
            }
            Err(_) if wrong.is_some() => trial.failures[side] = wrong,
            Err(why) => trial.uncounted = Some(format!("{why} at {size}")),
        }
    }
    let Ok(mut runs) = <[_; 2]>::try_from(runs) else { return Ok(None) };
    if answers.len() > 1 {
        trial.uncounted = Some(format!("the sides report different counts at {size}"));
        return Ok(None);
    }
    let calls = runs.each_mut().map(|run| std::mem::take(&mut run.library_calls));
    let (functions, workload_alone) = counting::comparable(runs);
    trial.method = Some(Method::new(&subject.tool, Counter::Valgrind, workload_alone));
    Ok(Some((CountsAtSize { bytes: corpus.info.bytes, functions }, calls)))
}

/// That `memcpy` grows says little without the caller for which it grew most.
fn with_caller(function: &str, [base, head]: &[LibraryCalls; 2]) -> String {
    let calls = head.iter().filter(|((callee, _), _)| callee == function);
    let most = calls.max_by_key(|(call, cost)| cost.saturating_sub(*base.get(call).unwrap_or(&0)));
    most.map_or(function.into(), |((_, caller), _)| format!("{function}, called by {caller}"))
}
