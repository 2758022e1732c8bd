//! Binary search over commits, of which some cannot be judged.

use std::ops::RangeInclusive;

use anyhow::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommitState {
    Good,
    Bad,
    Skip,
}

/// Narrows `count` commits, the last known to be bad, to those that can be the first bad one.
/// The last of the range is bad; any before it were skipped.
pub fn first_bad(
    count: usize,
    mut judge: impl FnMut(usize) -> Result<CommitState>,
) -> Result<RangeInclusive<usize>> {
    let (mut first, mut last) = (0, count - 1);
    let mut untried: Vec<usize> = (first..last).collect();
    while !untried.is_empty() {
        let commit = untried.remove(untried.len() / 2);
        match judge(commit)? {
            CommitState::Good => first = commit + 1,
            CommitState::Bad => last = commit,
            CommitState::Skip => {}
        }
        untried.retain(|commit| (first..last).contains(commit));
    }
    Ok(first..=last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_culprit_is_found_whichever_commits_are_broken() {
        const COUNT: usize = 9;
        for culprit in 0..COUNT {
            for mask in 0..1_u32 << (COUNT - 1) {
                let broken = |commit: usize| mask >> commit & 1 == 1;
                let mut tried = 0;
                let suspects = first_bad(COUNT, |commit| {
                    tried += 1;
                    Ok(match commit {
                        _ if broken(commit) => CommitState::Skip,
                        _ if commit < culprit => CommitState::Good,
                        _ => CommitState::Bad,
                    })
                });
                let first = (0..culprit).rfind(|&c| !broken(c)).map_or(0, |good| good + 1);
                let last = (culprit..COUNT).find(|&c| !broken(c)).unwrap();
                assert_eq!(suspects.unwrap(), first..=last);
                assert!(tried <= 4 + mask.count_ones());
            }
        }
    }
}
