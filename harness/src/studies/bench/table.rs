//! Each goal, judged against `md5sum` and the fastest peers.

use super::{BACKENDS, BenchCase, FileTime, Medians};
use crate::report::document::{Cell, Table, Tone};
use crate::statistics;
use crate::support::units::{bytes, number, percent, seconds, several, times};

pub(super) const COLUMNS: [&str; 5] = ["Case", "Measured", "Ratio", "Goal", "Verdict"];
/// A goal under this reads better as a percentage than as a factor.
const SMALL_SHARE: f64 = 0.1;

#[derive(Clone, Copy)]
pub(super) enum Bound {
    AtMost(f64),
    AtLeast(f64),
}

pub fn verdicts(measured: &Medians) -> Table {
    use self::Bound::{AtLeast, AtMost};
    use super::File::{Flat, Small, Tree};
    let time = |case| measured.cases.iter().find(|known| known.0 == case).map(|known| known.1);
    let read = |file, backend, threads| time(BenchCase::Read(file, backend, threads));
    let mut rows = Vec::new();
    let hand = [(Tree, 1, 0.9), (Tree, 2, 0.6), (Flat, 1, 1.5), (Flat, 2, 0.95)];
    for (file, threads, most) in hand {
        let shape = if file == Flat { "one flat module" } else { "hierarchical" };
        let name = format!("hand, {shape}, {}", several(threads as u64, "thread"));
        let pair = read(file, "hand", threads).zip(time(BenchCase::Md5sum(file)));
        rows.push(row(&name, pair, seconds, AtMost(most), "md5sum"));
    }
    let fastest = measured.peers.iter().min_by(|a, b| a.1.total_cmp(&b.1));
    let pair = fastest.map(|peer| peer.1).zip(read(Tree, "hand", 1));
    let peer = fastest.map_or("none", |peer| peer.0);
    let name = format!("hand, 1 thread, against the fastest peer: {peer}");
    rows.push(row(&name, pair, seconds, AtLeast(6.0), "as fast as that peer"));
    for (index, (shape, most)) in [("hierarchical", 0.5), ("flat", 0.6)].into_iter().enumerate() {
        let (name, pair) = (format!("hand, peak memory, {shape}"), Some(measured.memory[index]));
        rows.push(row(&name, pair, bytes, AtMost(most), "the file"));
        let (name, pair) =
            (format!("hand, under a lock or in turn, {shape}"), measured.in_turn[index]);
        rows.push(row(&name, pair, seconds, AtMost(0.03), "of the parse"));
    }
    let pair = measured.teardown.zip(measured.parse);
    rows.push(row("Freeing the netlist", pair, seconds, AtMost(0.05), "of the parse"));
    let pair = measured.write.zip(time(BenchCase::Md5sum(Tree)));
    rows.push(row("Writing to a null device, 1 thread", pair, seconds, AtMost(1.0), "md5sum"));
    let slang = measured.peers.iter().find(|peer| peer.0 == "slang").map(|peer| peer.1);
    for (backend, least) in [("lalr", 3.0), ("regex", 1.0)] {
        let (name, pair) = (format!("{backend}, 1 thread"), slang.zip(read(Tree, backend, 1)));
        rows.push(row(&name, pair, seconds, AtLeast(least), "as fast as slang"));
    }
    for backend in BACKENDS {
        let scaled = read(Small, backend, 1).map(|time| time * measured.size_ratio);
        let name = format!("{backend}, time per byte");
        let pair = read(Tree, backend, 1).zip(scaled);
        rows.push(row(&name, pair, seconds, AtMost(1.5), "that at a tenth of the size"));
    }
    Table::new(&COLUMNS, rows)
}

pub(super) fn row(
    name: &str,
    pair: Option<(f64, f64)>,
    show: fn(f64) -> String,
    bound: Bound,
    of: &str,
) -> Vec<Cell> {
    let ratio = pair.map(|(numerator, denominator)| numerator / denominator);
    let (words, goal, is_met) = match bound {
        Bound::AtMost(goal) => ("at most", goal, ratio.map(|ratio| ratio <= goal)),
        Bound::AtLeast(goal) => ("at least", goal, ratio.map(|ratio| ratio >= goal)),
    };
    let is_share = goal < SMALL_SHARE;
    let show_ratio = if is_share { percent } else { times };
    let goal = if is_share { percent(goal) } else { format!("{goal}×") };
    let pair = pair.map(|(a, b)| format!("{} / {}", show(a), show(b)));
    vec![
        Cell::text(name),
        Cell::text(pair.unwrap_or_default()),
        Cell::number(ratio, show_ratio),
        Cell::text(format!("{words} {goal} {of}")),
        Cell::text(is_met.map_or("not measured", |is_met| if is_met { "met" } else { "MISSED" })),
    ]
}

pub fn speeds(files: &[FileTime]) -> Table {
    let speed = |file: &FileTime| Some(file.size as f64 / 1e6 / file.seconds.as_ref().ok()?);
    let median = statistics::median(&files.iter().filter_map(speed).collect::<Vec<_>>());
    let rows = files.iter().map(|file| {
        let own = speed(file);
        let remark = match &file.seconds {
            Err(cause) => cause,
            Ok(_) if own < median.map(|median| median / 2.0) => "UNDER HALF THE MEDIAN",
            Ok(_) => "",
        };
        let remark = Cell::text(remark).toned(Tone::Bad);
        let (size, in_turn) =
            (Cell::number(file.size as f64, bytes), Cell::number(file.in_turn, percent));
        vec![Cell::text(file.name), size, Cell::number(own, number), in_turn, remark]
    });
    let mut last = vec![Cell::text("median"), Cell::default(), Cell::number(median, number)];
    last.resize_with(5, Cell::default);
    Table::new(&["File", "Size", "MB/s", "In turn", "Remark"], rows.chain([last]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::studies::bench::File;

    fn last_cell<'a>(table: &'a Table, name: &str) -> &'a str {
        &table.rows.iter().find(|row| row[0].text == name).unwrap().last().unwrap().text
    }

    #[test]
    fn each_goal_is_judged_in_its_own_direction() {
        let table = verdicts(&Medians {
            cases: vec![
                (BenchCase::Md5sum(File::Tree), 0.6),
                (BenchCase::Read(File::Tree, "hand", 1), 0.5),
                (BenchCase::Read(File::Tree, "hand", 2), 0.7),
                (BenchCase::Read(File::Small, "hand", 1), 0.03),
                (BenchCase::Read(File::Tree, "lalr", 1), 5.0),
            ],
            size_ratio: 10.0,
            peers: vec![("slang", 20.0), ("sverilogparse", 2.5), ("opensta", 9.0)],
            ..Medians::default()
        });
        for (name, verdict) in [
            ("hand, hierarchical, 1 thread", "met"),
            ("hand, hierarchical, 2 threads", "MISSED"),
            ("hand, 1 thread, against the fastest peer: sverilogparse", "MISSED"),
            ("hand, time per byte", "MISSED"),
            ("lalr, 1 thread", "met"),
            ("regex, 1 thread", "not measured"),
        ] {
            assert_eq!(last_cell(&table, name), verdict, "{name}");
        }
    }

    #[test]
    fn a_ratio_is_a_factor_unless_its_goal_is_a_small_share() {
        let shown = |pair, goal| {
            let cells = row("", Some(pair), seconds, Bound::AtMost(goal), "that");
            format!("{}, {}", cells[2].text, cells[3].text)
        };
        assert_eq!(shown((1.144, 1.0), 0.9), "1.14×, at most 0.9× that");
        assert_eq!(shown((0.016, 1.0), 0.03), "1.6%, at most 3.0% that");
    }

    #[test]
    fn a_slow_file_is_marked() {
        let file =
            |(name, seconds)| FileTime { name, size: 9, seconds: Ok(seconds), in_turn: None };
        let table = speeds(&[("a", 1.0), ("b", 1.9), ("c", 4.0)].map(file));
        assert_eq!(["b", "c"].map(|name| last_cell(&table, name)), ["", "UNDER HALF THE MEDIAN"]);
    }
}
