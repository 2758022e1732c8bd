//! A sample's figures, from what the tool said and what the launcher saw.

use std::fs;

use gatebench_worker::protocol::Answer;

use crate::process::ResourceUsage;
use crate::store::{Sample, Workload};
use crate::support::sys;

/// Fails with the cause if the tool reports a time that cannot be true.
pub fn combine(
    answer: &Answer,
    usage: ResourceUsage,
    workload: Workload,
) -> Result<Sample, String> {
    let check = answer.check_seconds.unwrap_or(0.0);
    let wall_seconds = usage.wall_seconds - check;
    let times = [answer.seconds, answer.parse_seconds, answer.teardown_seconds, Some(check)];
    let impossible = |time: &f64| !(0.0..usage.wall_seconds).contains(time);
    if let Some(time) = times.into_iter().chain([answer.queued_seconds]).flatten().find(impossible)
    {
        return Err(format!("it reported {time} s, in a run of {:.4} s", usage.wall_seconds));
    }
    let (parse_seconds, before_clock) = match workload {
        Workload::Parse => (answer.seconds, None),
        Workload::Write => (answer.parse_seconds, answer.parse_seconds),
        Workload::Edit => (answer.parse_seconds, None),
    };
    let outside: f64 = [before_clock, answer.teardown_seconds].into_iter().flatten().sum();
    // A clock too coarse to see the work is no better than none.
    let own_seconds = answer.seconds.filter(|&seconds| seconds > 0.0);
    let check_cpu = answer.check_cpu_seconds.unwrap_or(0.0).clamp(0.0, usage.cpu_seconds);
    let sample = Sample {
        seconds: own_seconds.unwrap_or(wall_seconds),
        net_seconds: None,
        wall_seconds,
        peak_rss_bytes: answer.peak_rss_bytes.unwrap_or(usage.peak_rss_bytes),
        process_peak_rss_bytes: answer.peak_rss_bytes.and(Some(usage.peak_rss_bytes)),
        check_seconds: answer.check_seconds,
        startup_seconds: own_seconds.map(|seconds| (wall_seconds - seconds - outside).max(0.0)),
        parse_seconds,
        teardown_seconds: answer.teardown_seconds,
        cpu_seconds: Some(usage.cpu_seconds - check_cpu),
        queued_seconds: queued_share(&usage, sys::cores()).map(|share| share * wall_seconds),
        workload_queued_seconds: own_seconds.and(answer.queued_seconds),
        load: load(),
        page_faults: Some(usage.page_faults),
        allocations: answer.allocations,
        // Some hypervisors offer a counter that never moves.
        instructions: answer.instructions.filter(|&count| count > 0),
        counters: usage.counters,
    };
    let wait = sample.wait().filter(|&wait| sample.is_starved() && wait < sample.seconds);
    Ok(Sample { net_seconds: wait.map(|wait| sample.seconds - wait), ..sample })
}

/// The share of the wall time that other programs took from the command.
///
/// Threads that wait at once delay it only once. Even an idle machine would need the time of its
/// busiest thread, and that of all threads shared among `cores`.
fn queued_share(usage: &ResourceUsage, cores: usize) -> Option<f64> {
    let queued = usage.queued_seconds?;
    let share = queued / usage.wall_seconds.max(usage.cpu_seconds + queued);
    let least = (usage.cpu_seconds - usage.helping_seconds).max(usage.cpu_seconds / cores as f64);
    Some(share.min(1.0 - least / usage.wall_seconds).max(0.0))
}

fn load() -> Option<f64> {
    fs::read_to_string("/proc/loadavg").ok()?.split(' ').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(wall_seconds: f64, cpu_seconds: f64, queued: f64) -> ResourceUsage {
        ResourceUsage {
            wall_seconds,
            cpu_seconds,
            queued_seconds: Some(queued),
            ..ResourceUsage::default()
        }
    }

    #[test]
    fn only_the_checks_cpu_time_is_taken_off_cpu_time() {
        let cpu = |check_cpu_seconds| {
            let answer =
                Answer { check_seconds: Some(0.9), check_cpu_seconds, ..Answer::default() };
            combine(&answer, usage(1.9, 1.0, 0.0), Workload::Parse).unwrap().cpu_seconds
        };
        assert_eq!([None, Some(0.25), Some(7.0)].map(cpu), [1.0, 0.75, 0.0].map(Some));
    }

    #[test]
    fn a_starved_run_is_ranked_without_its_wait() {
        let ranked =
            |usage| combine(&Answer::default(), usage, Workload::Parse).unwrap().ranked_seconds();
        assert_eq!([usage(4.0, 1.0, 3.0), usage(1.0625, 1.0, 0.0625)].map(ranked), [1.0, 1.0625]);
    }

    #[test]
    fn the_wait_for_a_cpu_is_told_from_sleep_and_from_a_tools_own_threads() {
        let alone = |wall, cpu, queued, helping_seconds| {
            let usage = ResourceUsage { helping_seconds, ..usage(wall, cpu, queued) };
            wall * (1.0 - queued_share(&usage, 2).unwrap())
        };
        assert_eq!(alone(4.0, 1.0, 3.0, 0.0), 1.0, "one thread, starved");
        assert_eq!(alone(4.0, 1.0, 1.0, 0.0), 3.0, "it also sleeps for two seconds");
        assert_eq!(alone(4.0, 1.0, 5.0, 0.0), 1.0, "a wrapper waits at the same time");
        assert_eq!(alone(4.0, 2.0, 6.0, 1.0), 1.0, "two threads, starved");
        assert_eq!(alone(4.0, 8.0, 24.0, 7.0), 4.0, "eight threads on an idle machine");
    }
}
