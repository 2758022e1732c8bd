//! The figures of one sample.

use gatebench_worker::protocol::Answer;

use crate::process::Usage;
use crate::store::{Sample, Workload};

/// Joins what the tool said with what the launcher saw.
pub fn combine(answer: &Answer, usage: Usage, workload: Workload) -> Result<Sample, String> {
    let check = answer.check_seconds.unwrap_or(0.0);
    let wall_seconds = usage.wall_seconds - check;
    let times = [answer.seconds, answer.parse_seconds, answer.teardown_seconds, Some(check)];
    let impossible = |time: &f64| !(0.0..usage.wall_seconds).contains(time);
    if let Some(time) = times.into_iter().flatten().find(impossible) {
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
    Ok(Sample {
        seconds: own_seconds.unwrap_or(wall_seconds),
        wall_seconds,
        peak_rss_bytes: answer.peak_rss_bytes.unwrap_or(usage.peak_rss_bytes),
        startup_seconds: own_seconds.map(|seconds| (wall_seconds - seconds - outside).max(0.0)),
        parse_seconds,
        teardown_seconds: answer.teardown_seconds,
        cpu_seconds: Some((usage.cpu_seconds - check).max(0.0)),
        page_faults: Some(usage.page_faults),
        allocations: answer.allocations,
        counters: usage.counters,
    })
}
