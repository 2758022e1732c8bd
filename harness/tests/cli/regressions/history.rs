//! What `track` records, and what `history` makes of it.

use serde_json::Value;

use super::scratch::Scratch;
use crate::support::{Output, stdout};

#[test]
fn sixteen_commits_show_one_step_and_bisect_names_it() {
    let scratch = Scratch::new();
    let commits: Vec<String> = (0..16)
        .map(|index| match index {
            8 => scratch.commit("broken", "Break the build"),
            11 => scratch.commit("130 1", "<script>Slow</script> down"),
            _ => scratch.commit(if index < 11 { "100 1" } else { "130 1" }, "Tidy"),
        })
        .collect();

    scratch.run("track HEAD~6").code(0).says("Recorded 10 commits");
    scratch.run("track HEAD").code(0).says("Recorded 6 commits");
    scratch.run("track HEAD").code(0).says("Recorded 0 commits");

    let history = stdout(&scratch.run("history").code(0).says("gap: does not build"));
    let steps: Vec<&str> = history.lines().filter(|line| line.starts_with("Step of")).collect();
    assert!(matches!(steps[..], [step] if step.contains(&commits[11][..10])), "{history}");
    let page = scratch.read("reports/history.html");
    assert_eq!(page.matches("class=\"mark\"").count(), 1);
    assert!(page.contains("&lt;script&gt;Slow") && !page.contains("<script>Slow"));
    scratch.run("history HEAD~6 --repo repo").code(0).says("No change of level in time");

    let export = |format| -> Value {
        let json = stdout(&scratch.run(&format!("history --export {format}")).code(0));
        serde_json::from_str(&json).unwrap()
    };
    let bencher = &export("bencher")["mine/top.v/parse"];
    assert!((1.25..1.35).contains(&bencher["relative-time"]["value"].as_f64().unwrap()));
    assert!((129e3..133e3).contains(&bencher["latency"]["value"].as_f64().unwrap()));
    let action = &export("github-action-benchmark")[0];
    assert_eq!(action["name"], "mine/top.v/parse relative-time");
    assert_eq!(action["value"], bencher["relative-time"]["value"]);

    let bisect = scratch.run("bisect HEAD~15 HEAD").code(0).says("skipped: it does not build");
    bisect.ends(&commits[11]);
    scratch.run("bisect HEAD~15 HEAD~9").code(1).says("no regression");
    scratch.run("bisect HEAD HEAD~15").code(1).says("must be an ancestor");
}

#[test]
fn history_survives_two_writers_and_damage_and_refuses_a_newer_format() {
    let scratch = Scratch::new();
    scratch.run("history").code(1).says("no records");
    scratch.commit("broken", "Begin");
    scratch.commit("100 1", "Repair");
    scratch.commit("100 1", "Tidy");
    std::thread::scope(|scope| {
        scope.spawn(|| scratch.run("track HEAD").code(0));
        scratch.run("track HEAD").code(0);
    });
    let records = scratch.files("reports/history");
    assert_eq!(records.len(), 3);

    let tidy = records.iter().find(|name| scratch.read(name).contains("Tidy")).unwrap();
    scratch.write(tidy, &scratch.read(tidy)[..100]);
    scratch.run("history").code(0).says(&format!("{tidy}: warning")).says("Repair");
    scratch.run("track HEAD").code(0).says("Recorded 1 commit ");
    scratch.run("track HEAD --again").code(0).says("Recorded 3 commits");
    assert_eq!(stdout(&scratch.run("history").code(0)).matches("Tidy").count(), 1);

    scratch.write(tidy, r#"{"format": 2}"#);
    scratch.run("history").code(1).says(tidy).says("format 2");
}

#[test]
fn a_lost_reference_starts_a_new_series() {
    let scratch = Scratch::new();
    scratch.commit("100 1", "Begin");
    scratch.commit("101 1", "Draft");
    scratch.run("track HEAD~..HEAD").code(0);
    scratch.git(&["commit", "--quiet", "--amend", "--message", "Final"]);
    scratch.git(&["reflog", "expire", "--expire=now", "--all"]);
    scratch.git(&["gc", "--quiet", "--prune=now"]);
    scratch.run("track HEAD").code(0).says("Recorded 2 commits");
    assert_eq!(stdout(&scratch.run("history").code(0)).matches("Reference:").count(), 2);
}

fn steps(history: &str) -> Vec<&str> {
    history.lines().filter(|line| line.contains("Step")).collect()
}

#[test]
fn every_measure_has_steps_a_chart_and_exports_with_dates() {
    let scratch = Scratch::new();
    let sources = ["100 1 20 1000", "130 1 20 1000", "130 1 34 1000", "130 1 35 1010"];
    let commits = sources.map(|source| scratch.commit(source, "=Work"));
    scratch.run("track HEAD").code(0).says("Recorded 4 commits");
    scratch.run("track HEAD --metric instructions").code(0).says("Recorded 4 commits");
    scratch.run("track HEAD --metric time,instructions").code(0).says("Recorded 0 commits");

    let history = stdout(&scratch.run("history").code(0).says("Time on the day is"));
    let day = scratch.git(&["log", "-1", "--format=%cd", "--date=short"]);
    assert_eq!(steps(&history).len(), 3, "{history}");
    for ((step, measure), commit) in
        steps(&history).iter().zip(["time", "memory", "instructions"]).zip(&commits[1..])
    {
        assert!(step.contains(&format!("in {measure} at {}", &commit[..10])), "{history}");
    }
    let page = scratch.read("reports/history.html");
    assert_eq!([page.matches("<figure>").count(), page.matches("class=\"mark\"").count()], [3, 3]);
    // The first column sorts the commits back into their order.
    assert!(page.contains(&day) && page.contains(">No.<") && page.contains("data-value=\"4.0\""));

    let csv = stdout(&scratch.run("history --export csv").code(0));
    assert_eq!(csv.lines().count(), 1 + 4 * 3);
    assert!(
        csv.contains(&day) && csv.contains(",'=Work,") && csv.contains(",memory,34000000,1.7,")
    );
    let bencher = stdout(&scratch.run("history --export bencher").code(0));
    let bencher = &serde_json::from_str::<Value>(&bencher).unwrap()["mine/top.v/parse"];
    assert_eq!(bencher["instructions"]["value"], 1010.0);
    assert_eq!(bencher["peak-memory"]["value"], 35e6);
    scratch.run("history --export github-action-benchmark").code(0).says(&day);
}

#[test]
fn chosen_commits_are_recorded_in_order_and_a_gap_keeps_its_log() {
    let scratch = Scratch::new();
    scratch.write(
        "mine.toml",
        scratch.read("mine.toml").replace("> built", "> built || { echo it broke >&2; exit 1; }"),
    );
    let [first, _, slow, _] =
        ["100 1", "100 1", "150 1", "broken"].map(|s| scratch.commit(s, "Work"));
    let ran = scratch.run(&format!("track --only HEAD,{slow},{first}")).code(0);
    ran.says("Recorded 3").says("it broke");
    let history = scratch.run("history").code(0).says(&format!("Reference: {}", &first[..10]));
    history.says("No result covers the 1 commit since");
    assert!(scratch.read("reports/history.html").contains("it broke"));
}

/// Stores the first release's sample record as commit `number`, changed by `edit`.
fn store(scratch: &Scratch, number: u64, edit: impl FnOnce(&mut Value)) {
    let sample = include_str!("../../samples/history-format-1.json");
    let mut record: Value = serde_json::from_str(sample).unwrap();
    record["depth"] = number.into();
    record["commit"]["hash"] = number.to_string().repeat(40).into();
    record["recorded"] = format!("2026-12-25T17:00:0{number}.000Z").into();
    edit(&mut record);
    let machine = record["machine"]["key"].as_str().unwrap();
    scratch.write(&format!("reports/history/{machine}/{number}.json"), record.to_string());
}

#[test]
fn the_first_releases_records_open_and_gain_steps_in_memory() {
    let scratch = Scratch::new();
    store(&scratch, 1, |_| {});
    store(&scratch, 2, |record| {
        record["results"][0]["measured"]["peak_rss_bytes"] = 14680064.into()
    });
    let history =
        scratch.run("history").code(0).says("+10.3% (+9.4% to +11.2%)").says("gap: does not build");
    assert_eq!(
        steps(&stdout(&history)),
        ["Step of +100.0% in memory at 2222222222 Check names twice"]
    );
}

#[test]
fn a_noisy_series_says_so() {
    let scratch = Scratch::new();
    let wide = serde_json::json!({"median": 1.1, "low": 0.79, "high": 3.0});
    store(&scratch, 1, |_| {});
    store(&scratch, 2, |record| record["results"][0]["measured"]["ratio"] = wide);
    let history =
        scratch.run("history").code(0).says("time is too noisy").says("-21.0% to +200.0%");
    history.omits("No change of level in time");
}

#[test]
fn counts_carry_over_between_machines_only_if_they_were_taken_alike() {
    let steps_when = |counter: &str, compilers: [&str; 2]| {
        let scratch = Scratch::new();
        for (number, ratio) in [(1, 1.0), (2, 1.02)] {
            store(&scratch, number, |record| {
                record["machine"]["key"] = format!("machine{number}").into();
                record["results"][0]["measured"]["instructions"] = serde_json::json!({
                    "count": 1000, "ratio": {"median": ratio, "low": ratio, "high": ratio},
                    "counter": counter, "workload_alone": true, "arch": "x86_64",
                    "compilers": compilers[number as usize - 1],
                });
            });
        }
        steps(&stdout(&scratch.run("history").code(0))).len()
    };
    assert_eq!(steps_when("valgrind", ["cc 1", "cc 1"]), 1);
    assert_eq!(steps_when("valgrind", ["cc 1", "cc 2"]), 0);
    assert_eq!(steps_when("hardware", ["cc 1", "cc 1"]), 0);
}
