//! What changed between two profiles.
//!
//! Both are scaled to time per parse, or are bytes, since comparing shares would hide a uniform
//! growth. There are two graphs because each can only show the code that exists on its own side.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::growth::Scaled;
use super::hottest::without_kernel;
use super::side::ProfileSide;
use crate::profile::files;
use crate::profile::flamegraph::Flamegraph;
use crate::profile::flamegraph::colour::{self, GREW, SHRANK, UNCHANGED};
use crate::profile::stacks::Stacks;
use crate::support::units;

const GROWN_KEPT: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileDifference {
    /// Shaped like the later profile: red frames grew, blue ones shrank. Relative to `out`.
    pub after_svg: String,
    /// Shaped like the earlier profile, in the same colours: it shows the code that went away.
    pub before_svg: String,
    /// The functions whose own time grew by more than noise, most first.
    pub grown: Vec<Growth>,
    /// In place of `grown`, if the profiles are of heaps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heap: Option<Vec<HeapGrowth>>,
    /// False if a side's time per parse is unknown. Both are then taken to be equally fast.
    pub timed: bool,
}

/// A function's own time per parse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    pub name: String,
    pub before_seconds: f64,
    pub after_seconds: f64,
}

/// What a function had allocated of the bytes that were live at the peak.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeapGrowth {
    pub name: String,
    pub before_bytes: u64,
    pub after_bytes: u64,
}

/// Draws both differential flamegraphs into `subfolder` of `out`.
pub fn difference(
    before: &ProfileSide,
    after: &ProfileSide,
    out: &Path,
    subfolder: &str,
) -> Result<ProfileDifference> {
    let kinds: BTreeSet<bool> =
        [before, after].iter().filter_map(|side| Some(side.view()?.heap)).collect();
    ensure!(kinds.len() < 2, "a heap cannot be compared with a profile of time");
    let is_heap = kinds.contains(&true);
    let timed = before.is_timed() && after.is_timed();
    let [old, new] = after.beside(before);

    // Stacks count in whole units.
    let (unit, factor) = match old.size(1).min(new.size(1)) {
        _ if is_heap => ("bytes", 1.0),
        ..1e-4 => ("ns", 1e9),
        _ => ("µs", 1e6),
    };
    let show = if is_heap { units::bytes } else { units::seconds };
    let sizes = |before, after| format!("{} before, {} after", show(before), show(after));
    let totals = sizes(old.total(), new.total());
    let (scale, more, less) = match (is_heap, timed) {
        (true, _) => (format!("Live at the peak: {totals}"), "more memory", "less memory"),
        (false, true) => (format!("Per parse: {totals}"), "more time", "less time"),
        (false, false) => {
            ("Shares only: one side has no timing".into(), "larger share", "smaller share")
        }
    };
    let (grew, shrank) = (after.grown_since(before), before.grown_since(after));
    let grown = grew.iter().map(|it| (&*it.name, (it.before, it.after)));
    let shrunk = shrank.iter().map(|it| (&*it.name, (it.after, it.before)));
    let changes: BTreeMap<&str, (f64, f64)> = grown.chain(shrunk).collect();
    let largest =
        changes.values().map(|(before, after)| (after - before).abs()).fold(0.0, f64::max);
    // Both graphs say the same of a function, since the figures are its own.
    let describe = |function: &str| {
        let Some(&(before, after)) = changes.get(function) else { return (UNCHANGED, None) };
        let mut note = if is_heap || timed {
            format!("The function itself: {}", sizes(before, after))
        } else {
            let [before, after] = [before, after].map(|size| units::percent(size / new.total()));
            format!("The function's own share: {before} before, {after} after")
        };
        if before > 0.0 {
            note += &format!(" ({:+.0}%)", 100.0 * (after / before - 1.0));
        }
        (colour::of_change((after - before) / largest), Some(note))
    };

    let title = format!("{} against {}", after.label, before.label);
    let stem = files::stem(&[&after.label, "against", &before.label]);
    let draw = |shape: Scaled, side: &ProfileSide, name: &str| {
        let graph = Flamegraph {
            title: &title,
            subtitle: &format!(
                "{scale}. Widths are from {name} ({}), and colours show what changed in a function itself.",
                side.label
            ),
            unit,
            legend: vec![(more, GREW), (less, SHRANK), ("no change beyond noise", UNCHANGED)],
            describe: &describe,
        };
        let svg = graph.draw(&in_units(shape, factor))?;
        files::write(out, subfolder, &format!("{stem}.{name}.svg"), svg.as_bytes())
    };
    let kept = || grew.iter().take(GROWN_KEPT);
    let in_time = kept().map(|it| Growth {
        name: it.name.clone(),
        before_seconds: it.before,
        after_seconds: it.after,
    });
    let in_bytes = kept().map(|it| HeapGrowth {
        name: it.name.clone(),
        before_bytes: it.before as u64,
        after_bytes: it.after as u64,
    });
    Ok(ProfileDifference {
        after_svg: draw(new, after, "after")?,
        before_svg: draw(old, before, "before")?,
        grown: if is_heap { Vec::new() } else { in_time.collect() },
        heap: is_heap.then(|| in_bytes.collect()),
        timed,
    })
}

/// Counts of `1 / factor` seconds per parse, or of bytes.
fn in_units(side: Scaled, factor: f64) -> Stacks {
    let mut stacks = Stacks::default();
    for (stack, count) in side.stacks.iter() {
        stacks.add(without_kernel(stack).split(';'), (side.size(count) * factor).round() as u64);
    }
    stacks
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The difference, and the graphs shaped like before and after.
    fn compare(profiles: [(&str, f64); 2]) -> (ProfileDifference, [String; 2]) {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["old.folded", "new.folded"].map(|name| folder.path().join(name));
        for (path, (stacks, seconds)) in paths.iter().zip(profiles) {
            fs::write(path, stacks).unwrap();
            fs::write(
                path.with_extension("scale.json"),
                format!(r#"{{"format":1,"seconds_per_parse":{seconds}}}"#),
            )
            .unwrap();
        }
        let [before, after] =
            paths.each_ref().map(|folded| ProfileSide::load("tool", folded).unwrap());
        let difference = difference(&before, &after, folder.path(), "profiles").unwrap();
        let graphs = [&difference.before_svg, &difference.after_svg]
            .map(|svg| fs::read_to_string(folder.path().join(svg)).unwrap());
        (difference, graphs)
    }

    #[test]
    fn a_uniform_slowdown_shows_with_one_figure_in_both_graphs() {
        let (difference, [before, after]) =
            compare([("main;a 768\nmain;b 256", 1.0), ("main;a 768\nmain;b 256", 2.0)]);
        assert_eq!(
            difference.grown[0],
            Growth { name: "a".into(), before_seconds: 0.75, after_seconds: 1.5 }
        );
        assert!(after.contains("a (1,500,000 µs, 75.00%)"));
        let note = "The function itself: 750 ms before, 1.50 s after (+100%)";
        assert!(before.contains(note) && after.contains(note));
    }

    #[test]
    fn removed_and_added_code_each_show_in_one_graph_and_noise_is_not_growth() {
        let (difference, [before, after]) = compare([
            ("main;gone 500\nmain;same 500", 1.0),
            ("main;fresh 490\nmain;same 510", 1.0),
        ]);
        assert!(before.contains("gone (500,000 µs, 50.00%)") && !before.contains("fresh ("));
        assert!(after.contains("fresh (") && !after.contains("gone ("));
        assert_eq!(
            difference.grown.iter().map(|growth| &growth.name).collect::<Vec<_>>(),
            ["fresh"]
        );
    }
}
