//! `diff` must never call two designs the same whose waves differ in Icarus Verilog.

mod grammar;
mod icarus;

use crate::compare;
use crate::soundness::simulated_faults;
use fastrand::Rng;
use gatebench_circuit::{Detail, Verdict};
use grammar::Grammar;
use std::ops::Range;

/// The pairs in one simulation.
const BATCH: u64 = 500;

fn mutated_pairs(seeds: Range<u64>) -> Vec<[String; 2]> {
    let grammar = Grammar::new();
    let pair = |seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut tree = grammar.grow("design", Vec::new(), rng);
        let old = tree.verilog();
        while tree.verilog() == old || rng.u8(..4) == 0 {
            grammar.mutate(&mut tree, rng);
        }
        [old, tree.verilog()]
    };
    seeds.map(pair).collect()
}

fn is_same(pair: [&String; 2], ignored: &[Detail]) -> bool {
    let [old, new] = pair.map(|design| design.replace("@ ", " "));
    compare(&old, &new, None, ignored).verdict() == Verdict::Same
}

/// `MUTATED_PAIRS` sets the number of pairs.
#[test]
#[ignore = "needs Icarus Verilog"]
fn no_mutant_with_other_waves_is_called_the_same() {
    let count = std::env::var("MUTATED_PAIRS").map_or(BATCH, |count| count.parse().unwrap());
    let (mut same, mut differing, mut wrong) = (0, 0, Vec::new());
    for start in (0..count).step_by(BATCH as usize) {
        let pairs = mutated_pairs(start..count.min(start + BATCH));
        let simulated = icarus::differing(&pairs, "mutants");
        differing += simulated.len() as u64;
        for (index, [old, new]) in pairs.iter().enumerate() {
            for design in [old, new] {
                assert!(is_same([design; 2], &[]), "this differs from itself:\n{design}");
            }
            if is_same([old, new], &[]) {
                same += 1;
                let seed = start + index as u64;
                if simulated.contains(&index) {
                    wrong.push(format!("seed {seed}:\n{old}\n{new}"));
                }
            }
        }
    }
    let wrongly = wrong.len();
    println!(
        "{count} pairs: {differing} with other waves, {same} called the same, {wrongly} wrongly"
    );
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    assert!(same.min(differing) > count / 10, "the pairs test too little");
}

/// The planted fault is a `diff` that overlooks the direction of an `assign`.
#[test]
#[ignore = "needs Icarus Verilog"]
fn a_careless_diff_is_caught() {
    let mut pairs = mutated_pairs(0..4 * BATCH);
    pairs.retain(|[old, new]| is_same([old, new], &[Detail::AssignDirection]));
    assert!(!icarus::differing(&pairs, "careless").is_empty());
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn the_listed_faults_have_other_waves() {
    let pairs = simulated_faults();
    let differing = icarus::differing(&pairs, "faults");
    for (index, pair) in pairs.iter().enumerate() {
        assert!(differing.contains(&index), "{pair:?}");
    }
}
