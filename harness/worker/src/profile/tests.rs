//! The sampler against workloads whose true profile is known.

use std::hint::black_box;
use std::{env, thread};

use super::{ENOUGH_SAMPLES, Frame, KERNEL, Profile, Trace, sample, weigh};

/// Runs `check` in a process where no other test is running.
fn in_own_process(check: impl FnOnce()) {
    const MARK: &str = "GATEBENCH_TEST_ALONE";
    if env::var_os(MARK).is_some() {
        return check();
    }
    let test = thread::current().name().unwrap().to_owned();
    let child = duct::cmd!(env::current_exe().unwrap(), "--exact", test).env(MARK, "1");
    let output = child.stderr_to_stdout().stdout_capture().unchecked().run().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("ok. 1 passed"), "{text}");
}

/// Profiles `workload`, and checks the result.
fn alone(workload: fn(), check: fn(&Profile)) {
    let parse = || {
        workload();
        Ok(())
    };
    in_own_process(|| check(&sample(parse).unwrap()));
}

/// The per cent of all weight that lies under a frame that `matches`.
fn share_under(traces: &[Trace], matches: impl Fn(&Frame) -> bool) -> f64 {
    let under = traces.iter().filter(|trace| trace.frames.iter().any(&matches));
    let all: u64 = traces.iter().map(|trace| trace.weight).sum();
    100.0 * under.map(|trace| trace.weight).sum::<u64>() as f64 / all as f64
}

/// The per cent of all samples that lie under a frame whose name holds one of `names`.
fn share(profile: &Profile, names: &[&str]) -> f64 {
    share_under(&profile.traces, |frame| names.iter().any(|name| frame.function.contains(name)))
}

#[inline(never)]
fn spin() {
    for step in 0..400_000_u64 {
        black_box(step);
    }
}

#[inline(never)]
fn three_quarters() {
    (0..3).for_each(|_| spin());
    black_box(3);
}

#[inline(never)]
fn one_quarter() {
    spin();
    black_box(1);
}

fn is_three_to_one(profile: &Profile) {
    assert!(profile.samples() >= ENOUGH_SAMPLES);
    let (large, small) = (share(profile, &["three_quarters"]), share(profile, &["one_quarter"]));
    assert!((large - 75.0).abs() < 5.0 && (small - 25.0).abs() < 5.0, "{large} and {small}");
}

/// Returns the number of the line of its loop.
#[inline(always)]
#[rustfmt::skip]
fn inlined_three_quarters(mut left: u64) -> u32 {
    while left > 0 { left = black_box(left) - 1 }
    line!() - 1
}

#[inline(always)]
#[rustfmt::skip]
fn inlined_one_quarter(mut left: u64) {
    while left > 0 { left = black_box(left) - 1 }
}

#[test]
fn a_known_split_between_inlined_functions_is_found_with_its_line() {
    let workload = || {
        inlined_three_quarters(900_000);
        inlined_one_quarter(300_000);
    };
    alone(workload, |profile| {
        is_three_to_one(profile);
        let is_real = |frame: &Frame| !frame.inlined && frame.function.contains("inlined_three");
        assert_eq!(share_under(&profile.traces, is_real), 0.0, "it was not inlined");
        let line = inlined_three_quarters(0);
        let is_there = |frame: &Frame| {
            frame.place.as_ref().is_some_and(|place| place.0.ends_with(file!()) && place.1 == line)
        };
        // The compiler gives a few instructions no line.
        assert!((50.0..80.0).contains(&share_under(&profile.traces, is_there)));
    });
}

#[test]
fn threads_count_by_their_cpu_time_and_not_while_they_wait() {
    let workload = || {
        thread::scope(|scope| {
            scope.spawn(|| (0..20).for_each(|_| three_quarters()));
            scope.spawn(|| (0..20).for_each(|_| one_quarter()));
        });
    };
    // A busy machine skews this by some points. Counting the wait would make it nearly even.
    alone(workload, |profile| {
        let [large, small] = ["three_quarters", "one_quarter"].map(|name| share(profile, &[name]));
        assert!((large - 75.0).abs() < 10.0 && (small - 25.0).abs() < 10.0, "{large} and {small}");
    });
}

#[test]
fn time_in_the_allocator_is_not_lost() {
    // Clearing these blocks, which the allocator does, is nearly all the work.
    let workload = || (0..1000).for_each(|_| drop(black_box(vec![0_u8; 60_000])));
    alone(workload, |profile| {
        let share = share(profile, &["calloc", "memset", "free", "[libc.so.6]"]);
        assert!(share > 50.0, "{share}%:\n{profile:?}");
    });
}

#[test]
fn a_system_call_is_the_kernels_time() {
    let workload = || {
        let zeros = std::fs::File::open("/dev/zero").unwrap();
        let mut block = vec![0; 1 << 20];
        (0..50).for_each(|_| std::io::Read::read_exact(&mut &zeros, &mut block).unwrap());
    };
    alone(workload, |profile| assert!(share(profile, &[KERNEL]) > 50.0, "{profile:?}"));
}

#[inline(never)]
fn megabytes(count: usize) -> Vec<Vec<u8>> {
    (0..count).map(|_| vec![0; 1_000_000]).collect()
}

#[test]
fn a_heap_holds_what_was_live_at_its_peak() {
    fn freed_earlier() {
        black_box(megabytes(70));
    }
    fn sixty() -> Vec<Vec<u8>> {
        megabytes(60)
    }
    fn twenty() -> Vec<u8> {
        let mut grown = Vec::new();
        (1..=20).for_each(|count| grown.reserve_exact(count * 1_000_000));
        grown
    }
    let parse = || {
        freed_earlier();
        let large = thread::spawn(sixty).join().unwrap();
        drop(black_box((large, twenty())));
        Ok(megabytes(10))
    };
    in_own_process(|| {
        let traces = weigh(parse).unwrap();
        let share = |name| share_under(&traces, |frame| frame.function.ends_with(name)).round();
        assert_eq!(["::sixty", "::twenty", "::freed_earlier"].map(share), [75.0, 25.0, 0.0]);
        let largest = traces.iter().max_by_key(|trace| trace.weight).unwrap();
        assert_eq!((largest.weight, largest.allocations), (60_000_000, 60));
    });
}
