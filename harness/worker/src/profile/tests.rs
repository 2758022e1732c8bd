//! The sampler against workloads whose true profile is known.

use std::hint::black_box;
use std::{env, thread};

use super::{ENOUGH_SAMPLES, Profile, sample};

/// Profiles `workload` and checks the result in a process where no other test is running.
fn alone(workload: fn(), check: fn(&Profile)) {
    const MARK: &str = "GATEBENCH_TEST_ALONE";
    if env::var_os(MARK).is_some() {
        let parse = || {
            workload();
            Ok(())
        };
        return check(&sample(parse).unwrap());
    }
    let test = thread::current().name().unwrap().to_owned();
    let child = duct::cmd!(env::current_exe().unwrap(), "--exact", test).env(MARK, "1");
    let output = child.stderr_to_stdout().stdout_capture().unchecked().run().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("ok. 1 passed"), "{text}");
}

/// The per cent of all samples that lie under a frame whose name holds one of `names`.
fn share(profile: &Profile, names: &[&str]) -> f64 {
    let named = |frame: &str| names.iter().any(|name| frame.contains(name));
    let under = profile.stacks.iter().filter(|(stack, _)| stack.split(';').any(named));
    100.0 * under.map(|(_, samples)| samples).sum::<u64>() as f64 / profile.stacks.samples() as f64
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
    assert!(profile.stacks.samples() >= ENOUGH_SAMPLES);
    let (large, small) = (share(profile, &["three_quarters"]), share(profile, &["one_quarter"]));
    assert!((large - 75.0).abs() < 5.0 && (small - 25.0).abs() < 5.0, "{large} and {small}");
}

#[test]
fn a_known_split_is_found() {
    let workload = || {
        three_quarters();
        one_quarter();
    };
    alone(workload, is_three_to_one);
}

#[test]
fn threads_count_by_their_cpu_time_and_not_while_they_wait() {
    let workload = || {
        thread::scope(|scope| {
            scope.spawn(|| (0..20).for_each(|_| three_quarters()));
            scope.spawn(|| (0..20).for_each(|_| one_quarter()));
        });
    };
    alone(workload, is_three_to_one);
}

#[test]
fn time_in_the_allocator_is_not_lost() {
    // Clearing these blocks, which the allocator does, is nearly all the work.
    let workload = || (0..1000).for_each(|_| drop(black_box(vec![0_u8; 60_000])));
    alone(workload, |profile| {
        let share = share(profile, &["calloc", "memset", "free", "[libc.so.6]"]);
        assert!(share > 50.0, "{share}%:\n{}", profile.stacks);
    });
}
