//! What changed between two profiles.
//!
//! Both are scaled to time per parse, since comparing shares would hide a uniform slowdown. There
//! are two graphs because each can only show the code that exists on its own side.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use gatebench_worker::profile::Stacks;
use inferno::flamegraph::color::{Color, StrokeColor};
use serde::{Deserialize, Serialize};

use super::hottest::functions;
use super::{files, flamegraph};

const GROWN_KEPT: usize = 10;

/// One of the two profiles.
pub struct Side {
    label: String,
    stacks: Stacks,
    seconds_per_parse: Option<f64>,
}

impl Side {
    /// Reads folded stacks, such as `out.join(record.folded)`. `label` names them in titles and files.
    pub fn load(label: &str, folded: &Path) -> Result<Self> {
        let (stacks, seconds_per_parse) = files::load(folded)?;
        Ok(Self { label: label.into(), stacks, seconds_per_parse })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// Shaped like the later profile: red frames grew, blue ones shrank. Relative to `out`.
    pub after_svg: String,
    /// Shaped like the earlier profile, in the same colours: it shows the code that went away.
    pub before_svg: String,
    /// The functions whose own time grew by more than sampling noise, most first.
    pub grown: Vec<Growth>,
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

/// Draws both differential flamegraphs into `subfolder` of `out`.
pub fn difference(before: &Side, after: &Side, out: &Path, subfolder: &str) -> Result<Difference> {
    let timed = before.seconds_per_parse.is_some() && after.seconds_per_parse.is_some();
    let either = before.seconds_per_parse.or(after.seconds_per_parse).unwrap_or(1.0);
    let [old, new] = [before, after].map(|side| Scaled {
        stacks: &side.stacks,
        sample_seconds: side.seconds_per_parse.unwrap_or(either) / side.stacks.samples() as f64,
    });

    // inferno counts in whole units, and its `factor` would falsify the percentages.
    let fine = old.sample_seconds.min(new.sample_seconds) < 1e-4;
    let (unit, per_second) = if fine { ("ns", 1e9) } else { ("µs", 1e6) };

    let title = format!("{} against {}", after.label, before.label);
    let scale = if timed { "time per parse" } else { "shares only: one side has no timing" };
    let stem = files::stem(&[&after.label, "against", &before.label]);
    let draw = |shape: &Scaled, other: &Scaled, label: &str, is_before: bool| {
        let subtitle =
            format!("Widths from {label}. Red is slower in {}, blue faster ({scale})", after.label);
        let mut options = flamegraph::options(&title, &subtitle);
        (options.count_name, options.negate_differentials) = (unit.into(), is_before);
        // Unchanged frames are white, and would run together.
        options.stroke_color = StrokeColor::Color(Color { r: 200, g: 200, b: 200 });
        let name = format!("{stem}.{}.svg", if is_before { "before" } else { "after" });
        files::write(
            out,
            subfolder,
            &name,
            &flamegraph::draw(&shape.folded_against(other, per_second), options)?,
        )
    };
    Ok(Difference {
        after_svg: draw(&new, &old, &after.label, false)?,
        before_svg: draw(&old, &new, &before.label, true)?,
        grown: grown(&old, &new),
        timed,
    })
}

struct Scaled<'a> {
    stacks: &'a Stacks,
    /// How much of one parse a sample stands for.
    sample_seconds: f64,
}

impl Scaled<'_> {
    fn times(&self, per_second: f64) -> impl Iterator<Item = (&str, u64)> {
        self.stacks.iter().map(move |(stack, samples)| {
            (stack, (samples as f64 * self.sample_seconds * per_second).round() as u64)
        })
    }

    /// Lines of `stack other own`. inferno takes widths from the last column.
    fn folded_against(&self, other: &Self, per_second: f64) -> String {
        let mut times = BTreeMap::<&str, (u64, u64)>::new();
        other.times(per_second).for_each(|(stack, time)| times.entry(stack).or_default().0 = time);
        self.times(per_second).for_each(|(stack, time)| times.entry(stack).or_default().1 = time);
        times.iter().map(|(stack, (other, own))| format!("{stack} {other} {own}\n")).collect()
    }
}

fn grown(old: &Scaled, new: &Scaled) -> Vec<Growth> {
    let old_samples: BTreeMap<_, _> =
        functions(old.stacks).into_iter().map(|old| (old.name, old.self_samples)).collect();
    let mut grown = Vec::new();
    for function in functions(new.stacks) {
        let before_seconds = old_samples
            .get(&function.name)
            .map_or(0.0, |&samples| samples as f64 * old.sample_seconds);
        let after_seconds = function.self_samples as f64 * new.sample_seconds;
        // A count of samples varies by about its square root.
        let noise =
            (before_seconds * old.sample_seconds + after_seconds * new.sample_seconds).sqrt();
        if after_seconds - before_seconds > 2.0 * noise {
            grown.push(Growth { name: function.name, before_seconds, after_seconds });
        }
    }
    let gain = |growth: &Growth| growth.after_seconds - growth.before_seconds;
    grown.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
    grown.truncate(GROWN_KEPT);
    grown
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The difference, and the graphs shaped like before and after.
    fn compare(profiles: [(&str, f64); 2]) -> (Difference, [String; 2]) {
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
        let [before, after] = paths.each_ref().map(|folded| Side::load("tool", folded).unwrap());
        let difference = difference(&before, &after, folder.path(), "profiles").unwrap();
        let graphs = [&difference.before_svg, &difference.after_svg]
            .map(|svg| fs::read_to_string(folder.path().join(svg)).unwrap());
        (difference, graphs)
    }

    #[test]
    fn a_uniform_slowdown_shows() {
        let (difference, [_, after]) =
            compare([("main;a 768\nmain;b 256", 1.0), ("main;a 768\nmain;b 256", 2.0)]);
        assert_eq!(
            difference.grown[0],
            Growth { name: "a".into(), before_seconds: 0.75, after_seconds: 1.5 }
        );
        assert!(after.contains("a (1,500,000 µs, 75.00%; +37.50%)"));
    }

    #[test]
    fn removed_and_added_code_each_show_in_one_graph_and_noise_is_not_growth() {
        let (difference, [before, after]) = compare([
            ("main;gone 500\nmain;same 500", 1.0),
            ("main;fresh 490\nmain;same 510", 1.0),
        ]);
        assert!(
            before.contains("gone (500,000 µs, 50.00%; -50.00%)") && !before.contains("fresh (")
        );
        assert!(after.contains("fresh (") && !after.contains("gone ("));
        assert_eq!(
            difference.grown.iter().map(|growth| &growth.name).collect::<Vec<_>>(),
            ["fresh"]
        );
    }
}
