//! The functions of a profile, by their samples.

use std::collections::{BTreeMap, BTreeSet};

use gatebench_worker::profile::KERNEL;

use crate::profile::stacks::Stacks;
use crate::store::HotFunction;

/// Every function, hottest first. A recursive one counts once per sample.
pub fn functions(stacks: &Stacks) -> Vec<HotFunction> {
    let mut counts = BTreeMap::<&str, (u64, u64)>::new();
    for (stack, samples) in stacks.iter() {
        let stack = without_kernel(stack);
        counts.entry(stack.rsplit(';').next().unwrap_or(stack)).or_default().0 += samples;
        for frame in stack.split(';').collect::<BTreeSet<_>>() {
            counts.entry(frame).or_default().1 += samples;
        }
    }
    let function = |(name, (self_samples, total_samples)): (&str, _)| HotFunction {
        name: name.into(),
        self_samples,
        total_samples,
    };
    let mut functions: Vec<_> = counts.into_iter().map(function).collect();
    functions.sort_by_key(|it| std::cmp::Reverse((it.self_samples, it.total_samples)));
    functions
}

/// The kernel's time counts for the function that caused it, as it must where no profiler tells
/// the two apart.
pub fn without_kernel(stack: &str) -> &str {
    stack.strip_suffix(KERNEL).and_then(|stack| stack.strip_suffix(';')).unwrap_or(stack)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recursion_counts_once_towards_a_total() {
        let functions = functions(&Stacks::parse("a;b;b 3\na;b;c;[kernel] 2\na 1").unwrap());
        let rows: Vec<_> =
            functions.iter().map(|row| (&*row.name, row.self_samples, row.total_samples)).collect();
        assert_eq!(rows, [("b", 3, 5), ("c", 2, 2), ("a", 1, 6)]);
    }
}
