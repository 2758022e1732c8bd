//! `compare`, `track`, `history` and `bisect`, on scratch repositories with a scripted parser.
//! The parser reports its own time, so the load on the machine cannot change a verdict.

use std::fs;
use std::ops::Deref;
use std::process::Command;

use serde_json::Value;

use crate::support::Folder;

/// It takes what the build put in `built`: microseconds, then instances. Its process id adds noise.
const PARSER: &str = r#"read -r time instances < built && [ "$time" -gt 0 ] || exit 3
echo "gatebench-result {\"seconds\": $((time + $$ % 3))e-6, \"counts\": {\"instances\": $instances}}"
"#;
const CONFIG: &str = r#"[[tool]]
name = "mine"
command = ["sh", "parse.sh", "{input}"]
build = ["sh", "-c", "grep -v broken source > built"]
profiler = "none"
"#;

/// A working folder with a git repository in `repo`.
struct Scratch(Folder);

impl Deref for Scratch {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.0
    }
}

struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Ran {
    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        let all = format!("{}\n{}", self.stdout, self.stderr);
        assert!(all.contains(text), "`{text}` is not in:\n{all}");
        self
    }
}

impl Scratch {
    fn new() -> Self {
        let scratch = Self(Folder::new());
        scratch.write("repo/parse.sh", PARSER);
        scratch.git(&["init", "--quiet"]);
        scratch.write("mine.toml", CONFIG);
        scratch
    }

    fn git(&self, arguments: &[&str]) -> String {
        let settings = ["user.name=test", "user.email=test@example.com"];
        let settings = settings.iter().flat_map(|setting| ["-c", setting]);
        let git =
            duct::cmd("git", settings.chain(arguments.iter().copied())).dir(self.path("repo"));
        git.full_env([("PATH", std::env::var_os("PATH").unwrap())]).read().unwrap()
    }

    fn commit(&self, source: &str, subject: &str) -> String {
        self.write("repo/source", format!("{source}\n"));
        self.git(&["add", "--all", "--no-warn-embedded-repo"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", subject]);
        self.git(&["rev-parse", "HEAD"])
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.0.command(line);
        command.env("GATEBENCH_HOME", self.path("it's my $cache"));
        if !line.starts_with("history") {
            command.args(["--repo", "repo", "--config", "mine.toml", "--corpus", "top.v"]);
        }
        command
    }

    fn run(&self, line: &str) -> Ran {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        Ran { code: output.status.code().unwrap(), stdout, stderr }
    }

    fn files(&self, folder: &str) -> Vec<String> {
        let find = duct::cmd!("find", folder, "-type", "f").dir(self.path("."));
        let mut files: Vec<String> = find.read().unwrap().lines().map(Into::into).collect();
        files.sort();
        files
    }
}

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

    scratch.run("track HEAD~6").exits(0).says("Recorded 10 commits");
    scratch.run("track HEAD").exits(0).says("Recorded 6 commits");
    scratch.run("track HEAD").exits(0).says("Recorded 0 commits");

    let history = scratch.run("history").exits(0).says("gap: does not build").stdout;
    let steps: Vec<&str> = history.lines().filter(|line| line.starts_with("Step of")).collect();
    assert!(matches!(steps[..], [step] if step.contains(&commits[11][..10])), "{history}");
    let page = scratch.read("reports/history.html");
    assert_eq!(page.matches("class=\"mark\"").count(), 1);
    assert!(page.contains("&lt;script&gt;Slow") && !page.contains("<script>Slow"));
    scratch.run("history HEAD~6 --repo repo").exits(0).says("No change of level");

    let export = |format| -> Value {
        let json = scratch.run(&format!("history --export {format}")).exits(0).stdout;
        serde_json::from_str(&json).unwrap()
    };
    let bencher = &export("bencher")["mine/top.v/parse"];
    assert!((1.25..1.35).contains(&bencher["relative-time"]["value"].as_f64().unwrap()));
    assert!((129e3..133e3).contains(&bencher["latency"]["value"].as_f64().unwrap()));
    let action = &export("github-action-benchmark")[0];
    assert_eq!(action["name"], "mine/top.v/parse relative-time");
    assert_eq!(action["value"], bencher["relative-time"]["value"]);

    let bisect = scratch.run("bisect HEAD~15 HEAD").exits(0).says("skipped: it does not build");
    assert_eq!(bisect.stdout.lines().last(), Some(commits[11].as_str()));
    scratch.run("bisect HEAD~15 HEAD~9").exits(1).says("no regression");
    scratch.run("bisect HEAD HEAD~15").exits(1).says("must be an ancestor");
}

#[test]
fn bisect_admits_that_a_broken_neighbour_may_be_the_cause() {
    let scratch = Scratch::new();
    let [_, broken, slow] =
        ["100 1", "broken", "150 1"].map(|source| scratch.commit(source, "Work"));
    let bisect = scratch.run("bisect HEAD~2 HEAD").exits(0);
    assert!(bisect.stdout.ends_with(&format!("\n{slow}\n")));
    bisect.says(&format!("{} Work could not be measured", &broken[..10]));
}

#[test]
fn compare_gives_each_verdict_its_exit_status() {
    let scratch = Scratch::new();
    scratch.commit("100 1", "Begin");
    scratch.commit("130 1", "Slow | down");
    scratch.run("compare HEAD~ HEAD --out out").exits(1).says("slower: regression");
    assert!(scratch.read("out/report.md").contains(r"Slow \| down"));
    let json: Value = serde_json::from_str(&scratch.read("out/compare.json")).unwrap();
    assert_eq!(json["results"][0]["changes"][0]["verdict"], "slower");

    scratch.run("compare HEAD~ HEAD --threshold 50").exits(0).says("slower");
    scratch.run("compare HEAD HEAD~").exits(0).says("faster");
    scratch.run("compare HEAD HEAD").exits(0).says("same");
    scratch.run("compare HEAD~ HEAD --budget 0.0001").exits(0).says("undecided");
    scratch.run("compare nowhere").exits(1).says("`nowhere` names no commit");
    scratch.run("compare HEAD --threshold 0").exits(2);
    scratch.run("compare HEAD --tools hand").exits(2).says("not gatebench's repository");
}

#[test]
fn compare_reports_changes_of_behaviour() {
    let scratch = Scratch::new();
    scratch.commit("100 1", "Begin");
    scratch.write("repo/source", "100 2\n");
    scratch.run("compare HEAD").exits(0).says("behaviour: instances went from 1 to 2");
    scratch.write("repo/source", "0 1\n");
    scratch.run("compare HEAD").exits(1).says("only the head fails");
    scratch.write("repo/source", "broken\n");
    scratch.run("compare HEAD").exits(1).says("does not build");
}

#[test]
fn compare_sees_the_working_tree_and_leaves_the_repository_alone() {
    let scratch = Scratch::new();
    scratch.commit("100 1", "Begin");
    scratch.write("repo/source", "200 1\n");
    scratch.write("repo/untracked.sh", PARSER);
    scratch.write("repo/parse.sh", "exit 1\n");
    scratch.git(&["add", "parse.sh"]);
    scratch.write("repo/parse.sh", ". ./untracked.sh\n");

    let contents = || {
        let files = scratch.files("repo").into_iter();
        files.map(|name| (fs::read(scratch.path(&name)).unwrap(), name)).collect::<Vec<_>>()
    };
    let before = contents();
    scratch.run("compare HEAD").exits(1).says("slower: regression");
    // As from a git hook, whose environment names the user's repository and index.
    let mut again = scratch.command("compare HEAD");
    again.env("GIT_DIR", scratch.path("repo/.git"));
    let again = again.env("GIT_INDEX_FILE", scratch.path("repo/.git/index")).output().unwrap();
    assert!(String::from_utf8_lossy(&again.stdout).contains("slower: regression"));
    assert!(!String::from_utf8_lossy(&again.stderr).contains("Building"));
    assert!(before == contents());
}

#[test]
fn submodules_are_checked_out_as_each_commit_pins_them() {
    let (library, scratch) = (Scratch::new(), Scratch::new());
    let [fast, slow] = ["100 1", "150 1"].map(|source| library.commit(source, "Work"));
    scratch.git(&["clone", "--quiet", library.path("repo").to_str().unwrap(), "library"]);
    scratch.write("mine.toml", CONFIG.replace("broken source", "broken library/source"));
    for pinned in [fast, slow] {
        scratch.git(&["-C", "library", "checkout", "--quiet", &pinned]);
        scratch.commit("unused", "Pin the library");
    }
    scratch.run("compare HEAD~ HEAD").exits(1).says("slower: regression");
}

#[test]
fn history_survives_two_writers_and_damage_and_refuses_a_newer_format() {
    let scratch = Scratch::new();
    scratch.run("history").exits(1).says("no records");
    scratch.commit("broken", "Begin");
    scratch.commit("100 1", "Repair");
    scratch.commit("100 1", "Tidy");
    std::thread::scope(|scope| {
        scope.spawn(|| scratch.run("track HEAD").exits(0));
        scratch.run("track HEAD").exits(0);
    });
    let records = scratch.files("reports/history");
    assert_eq!(records.len(), 3);

    let tidy = records.iter().find(|name| scratch.read(name).contains("Tidy")).unwrap();
    scratch.write(tidy, &scratch.read(tidy)[..100]);
    scratch.run("history").exits(0).says(&format!("{tidy}: warning")).says("Repair");
    scratch.run("track HEAD").exits(0).says("Recorded 1 commit ");
    scratch.run("track HEAD --again").exits(0).says("Recorded 3 commits");
    assert_eq!(scratch.run("history").exits(0).stdout.matches("Tidy").count(), 1);

    scratch.write(tidy, r#"{"format": 2}"#);
    scratch.run("history").exits(1).says(tidy).says("format 2");
}

#[test]
fn a_lost_reference_starts_a_new_series() {
    let scratch = Scratch::new();
    scratch.commit("100 1", "Begin");
    scratch.commit("101 1", "Draft");
    scratch.run("track HEAD~..HEAD").exits(0);
    scratch.git(&["commit", "--quiet", "--amend", "--message", "Final"]);
    scratch.git(&["reflog", "expire", "--expire=now", "--all"]);
    scratch.git(&["gc", "--quiet", "--prune=now"]);
    scratch.run("track HEAD").exits(0).says("Recorded 2 commits");
    assert_eq!(scratch.run("history").exits(0).stdout.matches("Reference:").count(), 2);
}

#[test]
#[ignore = "needs perf and cc"]
fn a_slowdown_in_a_native_parser_is_traced_to_its_function() {
    let scratch = Scratch::new();
    let tool = "[[tool]]\nname = 'mine'\ncommand = ['./parser', '{input}']\n";
    scratch.write("mine.toml", format!("{tool}build = ['cc', '-xc', 'source', '-oparser']"));
    for rounds in ["0", "9e6"] {
        let source = format!(
            r#"#include <stdio.h>
            void scan(void) {{ for (volatile int i = 0; i < 9e6; i++); }}
            void planted(void) {{ for (volatile int i = 0; i < {rounds}; i++); }}
            int main(void) {{
                scan(); planted();
                printf("gatebench-result {{\"seconds\": %g}}\n", (9e6 + {rounds}) * 1e-11);
            }}"#
        );
        scratch.commit(&source, "Work");
    }
    scratch.run("track HEAD").exits(0);
    scratch.run("history").exits(0);
    let page = scratch.read("reports/history.html").replace("&#x2f;", "/");
    let (_, link) = page.split_once("class=\"mark\" href=\"").unwrap();
    let graph = format!("reports/{}", link.split('"').next().unwrap());
    assert!(page.contains(">planted<") && scratch.read(&graph).contains("planted"));
}

/// A stale binary would be the worst fault, so the real cargo builds a tiny stand-in for gatebench.
#[test]
fn commits_that_share_a_target_folder_each_get_their_own_binary() {
    let scratch = Scratch::new();
    scratch.write("repo/Cargo.toml", "[workspace]\nmembers = ['harness']\n");
    scratch.write("repo/harness/Cargo.toml", "[package]\nname = 'gatebench'\n");
    let main = r#"fn main() { eprint!(include_str!("../../source")); std::process::exit(1) }"#;
    scratch.write("repo/harness/src/main.rs", main);
    for source in ["first", "other", "first"] {
        scratch.commit(source, "Work");
    }
    scratch.commit("{", "Break the build");
    scratch.commit("final", "Repair");
    let track = scratch.run("track HEAD --tools hand").exits(0).stderr;
    let gaps = track.lines().filter(|line| line.contains("gap:"));
    let causes: Vec<&str> = gaps.filter_map(|line| line.rsplit(": ").next()).collect();
    assert_eq!(causes, ["first", "other", "first", "does not build", "final"]);

    // The shared checkout now stands on a commit that the repository forgets.
    scratch.git(&["reset", "--quiet", "--hard", "HEAD~3"]);
    scratch.git(&["reflog", "expire", "--expire=now", "--all"]);
    scratch.git(&["gc", "--quiet", "--prune=now"]);
    scratch.write("repo/source", "dirty");
    scratch.run("compare HEAD --tools hand").exits(1).says("1: other").says("1: dirty");
}
