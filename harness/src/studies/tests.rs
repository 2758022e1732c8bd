use std::slice;

use super::rendering::{Format, render};
use crate::report::by_machine;
use crate::store::{
    CorpusInfo, Depth, Generated, HotFunction, Limits, Machine, Phase, ProfileRecord, Reproduction,
    Results, Row, Sample, Skipped, Status, ToolInfo, Workload,
};

const FORMATS: [Format; 4] = [Format::Table, Format::Markdown, Format::Csv, Format::Html];

fn row(tool: &str, corpus: &str, times: &[f64]) -> Row {
    let sample = |&seconds: &f64| Sample {
        seconds,
        wall_seconds: seconds + 0.25,
        peak_rss_bytes: (seconds * 1e8) as u64,
        ..Sample::default()
    };
    let samples = times.iter().map(sample).collect();
    Row { samples, checked: Depth::Counts, ..Row::new(tool, corpus, Workload::Parse) }
}

fn corpus(name: &str, megabytes: u64) -> CorpusInfo {
    CorpusInfo {
        name: name.into(),
        bytes: megabytes * 1_000_000,
        generated: Some(Generated { style: "dc".into(), ..Generated::default() }),
        ..CorpusInfo::default()
    }
}

fn run(machine: &str, rows: Vec<Row>) -> Results {
    let machine = Some(Machine { key: machine.into(), ..Machine::default() });
    Results { machine, rows, ..Results::default() }
}

fn shown(results: &Results, format: Format) -> String {
    render(slice::from_ref(results), format).unwrap()
}

/// The first line of the Markdown that holds `needle`.
fn line(results: &Results, needle: &str) -> String {
    let text = shown(results, Format::Markdown);
    text.lines().find(|line| line.contains(needle)).unwrap_or_else(|| panic!("{text}")).to_owned()
}

#[test]
fn a_wrong_answer_is_neither_ranked_nor_timed() {
    let cheat = Row { status: Status::Wrong, ..row("cheat", "c", &[0.777]) };
    let silent = Row { unverified: true, checked: Depth::None, ..row("silent", "c", &[6.0]) };
    let results = run("m", vec![cheat, silent, row("honest", "c", &[2.0])]);
    assert!(line(&results, "| honest").contains("1.00×"));
    assert!(
        line(&results, "| silent")
            .contains("| ok, unverified | none | 6.00 s | 1 | 600 MB | 3.00× |")
    );
    for format in FORMATS {
        let text = shown(&results, format);
        assert!(text.contains("wrong") && !text.contains("777"), "{text}");
    }
}

#[test]
fn ties_and_noise_are_named() {
    let rows = vec![
        row("a", "c", &[1.0, 1.02, 0.98, 1.01, 0.99, 1.0, 1.0]),
        row("b", "c", &[1.01, 1.03, 0.97, 1.0, 1.005, 1.0, 1.01]),
        row("wild", "c", &[5.0, 9.0, 7.0, 12.0, 4.0]),
    ];
    let results = run("m", rows);
    assert_eq!(line(&results, "told apart"), "- a and b cannot be told apart.");
    assert!(line(&results, "too noisy").ends_with(": wild."));
}

#[test]
fn each_tool_gets_one_ratio_on_the_files_that_it_shares_with_the_baseline() {
    // On the one file that `picky` reads, it is four times slower than `broad`.
    let mut rows = vec![row("picky", "0", &[4.0]), row("broad", "0", &[1.0])];
    rows.push(row("best", "0", &[0.5]));
    for corpus in ["1", "2", "3", "4", "5"] {
        rows.push(row("best", corpus, &[1.0]));
        rows.extend((corpus != "5").then(|| row("broad", corpus, &[64.0])));
    }
    rows.push(Row { status: Status::Refused, ..row("picky", "1", &[]) });
    let results = run("m", rows);
    assert!(line(&results, "| best").starts_with("| best | 1.00× | 1.00× | 6 of 6 |"));
    assert!(line(&results, "| broad").starts_with("| broad | 32.0× | 2.00× | 5 of 6 |"));
    let picky = "| picky | 8.00× | 8.00× | 1 of 6 | 8.00× | counts: 1 | refused: 1; not run: 4 |";
    assert_eq!(line(&results, "| picky"), picky);
}

#[test]
fn a_report_opens_with_the_winner_and_its_lead_over_the_fastest_peer() {
    let times = [("peer", 8.0), ("ours@all", 1.0), ("ours", 2.0), ("second", 3.0)];
    let mut results = run("m", times.map(|(tool, time)| row(tool, "c", &[time])).into());
    results.rows.push(Row { status: Status::Wrong, ..row("cheat", "c", &[0.1]) });
    for (name, threads) in [("ours@all", 2), ("ours", 1), ("second", 1)] {
        let (name, threads) = (name.into(), Some(threads));
        results.tools.push(ToolInfo { name, ours: true, threads, ..ToolInfo::default() });
    }
    let answer = "On one thread, ours is the fastest to read c: it takes 2.00 s and 200 MB of memory, \
        and was checked only by counts. It is 4.00× as fast as peer, the fastest peer in this run.";
    assert_eq!(shown(&results, Format::Table).lines().next(), Some(answer));
    let text = shown(&results, Format::Markdown);
    assert_eq!(text.lines().rfind(|line| line.starts_with('#')), Some("## Glossary"));

    results.rows[2].checked = Depth::None;
    results.rows[0] = row("peer", "c", &[2.1]);
    let answer = line(&results, "is the fastest");
    assert!(answer.contains("is unverified") && answer.contains("cannot tell the two apart"));
}

#[test]
fn statuses_are_explained_and_charts_repeat_the_tables() {
    let mut timed = row("hand", "c", &[2.0]);
    (timed.samples[0].startup_seconds, timed.samples[0].wall_seconds) = (Some(0.5), 3.0);
    let results = run("m", vec![timed]);
    assert!(line(&results, "Status ok").contains("agrees with our reference"));
    assert!(shown(&results, Format::Html).contains(">2.00 s of 3.00 s<"));
}

#[test]
fn time_per_byte_is_the_measured_time_split_by_the_profile() {
    let mut results = run("m", vec![row("one", "c", &[0.02]), row("many", "c", &[0.01])]);
    results.corpora.push(corpus("c", 2));
    for (tool, threads) in [("one", 1), ("many", 2)] {
        let info = ToolInfo { name: tool.into(), threads: Some(threads), ..ToolInfo::default() };
        let phases = [(Phase::ScanAndParse, 600), (Phase::Store, 300), (Phase::Kernel, 100)].into();
        let profile = ProfileRecord {
            tool: tool.into(),
            corpus: "c".into(),
            phases,
            ..ProfileRecord::default()
        };
        results.tools.push(info);
        results.profiles.push(profile);
    }
    let expected = "| Backend | ns per byte | Shared | scan and parse | store | kernel |
| --- | --: | --: | --: | --: | --: |
| one | 10.0 | 40.0% | 6.00 | 3.00 | 1.00 |

";
    let text = shown(&results, Format::Markdown);
    assert!(text.contains(expected), "{text}");
}

#[test]
fn names_stay_text_in_every_format() {
    let (tag, formula) = ("<script>alert(1)</script>\"|\n\x1b[2J", "=1+1");
    let mut results = run("m", vec![row(tag, formula, &[1.0]), row(tag, tag, &[2.0])]);
    let failed = Row::new(formula, tag, Workload::Parse);
    let (cause, stderr_tail) = (Some(formula.into()), Some("```\n</pre>".into()));
    results.rows.push(Row { status: Status::Crashed, cause, stderr_tail, ..failed });
    results.corpora = vec![corpus(formula, 1), corpus(tag, 2)];
    results.rows[0].given.push(formula.into());
    results.profiles.push(ProfileRecord {
        hottest: vec![HotFunction { name: tag.into(), ..HotFunction::default() }],
        svg: Some("javascript:alert(1)".into()),
        ..ProfileRecord::default()
    });
    // Once as tables and bars, and once as plots.
    for sweep in [vec![], vec![formula.into(), tag.into()]] {
        results.study.sweep = sweep;
        for format in [Format::Html, Format::Markdown] {
            let text = shown(&results, format);
            assert!(text.contains("&lt;script&gt;alert(1)"), "{text}");
            assert!(!text.contains("<script>alert") && !text.contains("javascript:"), "{text}");
        }
        assert!(!shown(&results, Format::Table).contains('\x1b'));
    }
    let text = shown(&results, Format::Csv);
    let records = ::csv::Reader::from_reader(text.as_bytes()).into_records();
    let cells: Vec<String> =
        records.flat_map(|r| r.unwrap().iter().map(String::from).collect::<Vec<_>>()).collect();
    assert!(cells.contains(&"'=1+1".to_owned()) && cells.contains(&tag.to_owned()));
    assert!(!cells.iter().any(|cell| cell.starts_with('=')));
}

#[test]
fn merging_pools_one_machine_and_keeps_others_apart() {
    let on = |machine, time| run(machine, vec![row("hand", "c", &[time])]);
    let merged = by_machine(vec![on("a", 1.0), on("b", 9.0), on("a", 2.0), on("a", 1.0)]);
    let samples: Vec<_> = merged.iter().map(|results| results.rows[0].seconds()).collect();
    assert_eq!(samples, [vec![1.0, 2.0], vec![9.0]]);
    assert!(render(&merged, Format::Table).unwrap().contains("Machine 2: Results"));
}

#[test]
fn merging_pools_no_other_version_and_no_other_text() {
    let with = |version: &str, hash: &str, time| Results {
        tools: vec![ToolInfo {
            name: "t".into(),
            version: Some(version.into()),
            ..ToolInfo::default()
        }],
        corpora: vec![CorpusInfo { hash: hash.into(), ..corpus("c", 1) }],
        ..run("m", vec![row("t", "c", &[time])])
    };
    let merged = by_machine(vec![with("1", "x", 1.0), with("2", "x", 2.0), with("1", "y", 3.0)]);
    let names: Vec<_> = merged[0].rows.iter().map(|row| (&*row.tool, &*row.corpus)).collect();
    assert_eq!(names, [("t (1)", "c (1)"), ("t (2)", "c (1)"), ("t (1)", "c (2)")]);

    let mut linked = with("1", "x", 2.0);
    linked.corpora[0].liberty_hash = Some("z".into());
    assert_eq!(by_machine(vec![with("1", "x", 1.0), linked])[0].rows.len(), 2);
}

#[test]
fn a_wrong_answer_in_one_run_outlasts_right_ones_in_others() {
    let wrong = Row { status: Status::Wrong, ..row("t", "c", &[]) };
    let runs = [row("t", "c", &[1.0]), wrong, row("t", "c", &[2.0])].map(|row| run("m", vec![row]));
    assert_eq!(by_machine(runs.into())[0].rows[0].status, Status::Wrong);
}

#[test]
fn a_sweep_shows_its_exponent_and_marks_its_projection() {
    let mut results = run("m", vec![row("t", "1", &[1.0]), row("t", "2", &[4.0])]);
    results.corpora = vec![corpus("1", 1), corpus("2", 2), corpus("8", 8)];
    results.study.sweep = ["1", "2", "8"].map(String::from).into();
    let (tool, corpus, cause) = ("t".into(), "8".into(), String::new());
    results.study.skipped.push(Skipped { tool, corpus, workload: Workload::Parse, cause });
    assert_eq!(line(&results, "| t "), "| t | 2.00 | 1.00 s | 4.00 s | ≈ 64.0 s |");
    assert!(shown(&results, Format::Html).contains("t at 8.00 MB: 64.0 s, projected"));
}

#[test]
fn findings_follow_the_results() {
    let verdicts = |pyverilog, cprofile: &[&str]| {
        let mut results =
            run("m", vec![row("yosys", "c", &[10.0]), row("pyverilog", "c", &[pyverilog])]);
        let function = |name| HotFunction { name: format!("{name} (a.py)"), ..Default::default() };
        results.profiles.extend((!cprofile.is_empty()).then(|| ProfileRecord {
            tool: "pyverilog".into(),
            profiler: "cProfile".into(),
            samples: 1,
            hottest: cprofile.iter().map(function).collect(),
            ..ProfileRecord::default()
        }));
        results.corpora.push(corpus("c", 1));
        results.study.reproduction =
            Some(Reproduction { full: "c".into(), ..Reproduction::default() });
        ["as long as yosys", "as long as Design Compiler", "by cProfile", "slow to exit"]
            .map(|claim| line(&results, claim).split(" | ").nth(1).unwrap().to_owned())
    };
    let published = ["token", "p_items", "re.match", "parseopt_notrack", "other"];
    assert_eq!(verdicts(39.0, &published), ["holds", "not measured", "holds", "not measured"]);
    assert_eq!(verdicts(29.0, &published[1..])[..3], ["direction only", "not measured", "in part"]);
    assert_eq!(verdicts(90.0, &[])[..3], ["direction only", "not measured", "not measured"]);
    assert_eq!(
        verdicts(5.0, &published[4..])[..3],
        ["does not hold", "not measured", "does not hold"]
    );
}

#[test]
fn each_version_of_yosys_is_judged_by_itself_and_the_source_is_cited() {
    let mut results = reproduction();
    for (name, version, write) in
        [("yosys", "Yosys 0.70", 1.0), ("yosys-system", "Yosys 0.23 (git)", 29.0)]
    {
        let version = Some(version.into());
        results.tools.push(ToolInfo { name: name.into(), version, ..ToolInfo::default() });
        let written = Row { workload: Workload::Write, ..row(name, "2", &[write]) };
        results.rows.extend([row(name, "2", &[10.0]), written]);
    }
    assert!(line(&results, "(Yosys 0.70: ").contains("| does not hold | 0.100×"));
    assert!(line(&results, "(Yosys 0.23: ").contains("| direction only | 2.90×"));
    assert!(line(&results, "They are from").contains("tylpk.blogspot.com"));
}

/// `t` read 1 and 2 MB, and 2 MB in yosys's layout. The full size is 8 MB.
fn reproduction() -> Results {
    let design = |name: &str, megabytes, style: &str| CorpusInfo {
        counts: [("instances".into(), megabytes)].into(),
        generated: Some(Generated { style: style.into(), ..Generated::default() }),
        ..corpus(name, megabytes)
    };
    let rows = [("1", 1.0), ("2", 2.0), ("2y", 3.0)].map(|(name, time)| row("t", name, &[time]));
    let mut results = run("m", rows.into());
    results.corpora = [1, 2, 8].map(|size| design(&size.to_string(), size, "dc")).into();
    results.corpora.extend([2, 8].map(|size| design(&format!("{size}y"), size, "yosys")));
    let (full, relaid, common) = ("8".into(), "8y".into(), Some("2".into()));
    results.study.reproduction =
        Some(Reproduction { full, relaid, common, ..Reproduction::default() });
    results
}

#[test]
fn a_projection_stands_once_and_a_tool_that_failed_gets_none() {
    let mut results = reproduction();
    results.study.sweep = vec!["1".into(), "2".into()];
    let (tool, corpus, cause) = ("t".into(), "8".into(), "its projected 9 s is too long".into());
    results.study.skipped.push(Skipped { tool, corpus, workload: Workload::Parse, cause });
    results.limits = Some(Limits { timeout_seconds: 5.0, memory_bytes: u64::MAX });
    let text = shown(&results, Format::Markdown);
    assert!(text.matches("8.00 s").count() == 1 && !text.contains("9 s"), "{text}");
    assert!(line(&results, "≈ 8.00 s").contains("| projected from 2.00 MB |"), "{text}");
    assert!(text.contains("| t | 1.50× | 2.00 MB |"), "{text}");

    let cause = Some("no".into());
    results.rows.push(Row { status: Status::Wrong, cause, ..row("t", "8y", &[]) });
    assert!(!shown(&results, Format::Markdown).contains("8.00 s"));
}

#[test]
fn two_tools_are_compared_at_the_largest_size_that_both_read() {
    let mut results = reproduction();
    results.rows.extend([("1", 1.0), ("2", 2.0)].map(|(at, time)| row("yosys", at, &[time])));
    let times = [("1", 2.0), ("2", 8.0), ("8", 99.0)];
    results.rows.extend(times.map(|(at, time)| row("pyverilog", at, &[time])));
    assert!(line(&results, "as long as yosys").contains("4.00× (pyverilog ÷ yosys, at 2.00 MB)"));
}

#[test]
fn a_writer_is_judged_at_the_largest_size_that_it_reached() {
    let mut results = reproduction();
    for (size, write, expected) in
        [("2", 40.0, "| holds | 4.00×"), ("8", 1.0, "| does not hold | 0.100×")]
    {
        let written = Row { workload: Workload::Write, ..row("yosys", size, &[write]) };
        results.rows.extend([row("yosys", size, &[10.0]), written]);
        let finding = line(&results, "yosys is slow to write");
        assert!(
            finding.contains(expected) && finding.contains(&format!("at {size}.00 MB")),
            "{finding}"
        );
    }
}

#[test]
fn empty_and_degenerate_results_render() {
    for rows in
        [vec![], vec![row("t", "c", &[])], vec![row("t", "c", &[0.0]), row("u", "c", &[0.0])]]
    {
        let results = run("m", rows);
        for format in FORMATS {
            let text = shown(&results, format);
            assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
        }
    }
}
