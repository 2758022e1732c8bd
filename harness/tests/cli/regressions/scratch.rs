//! A scratch repository with a scripted parser. That reports its own figures, so the load on the
//! machine cannot change a verdict.

use std::ops::Deref;
use std::process::Command;

use assert_cmd::assert::{Assert, OutputAssertExt};
use serde_json::Value;

use crate::support::{Folder, Output};

/// It reports what the build put in `built`: microseconds, instances, megabytes and instructions.
/// Its process id adds noise. At 0 microseconds it fails, and at 1 it hangs.
pub const PARSER: &str = r#"read -r time instances memory count < built && [ "$time" -gt 0 ] || { echo no time >&2; exit 3; }
[ "$time" = 1 ] && exec sleep 600
echo "gatebench-result {\"seconds\": $((time + $$ % 3))e-6, \"counts\": {\"instances\": $instances}," \
    "\"peak_rss_bytes\": ${memory:-20}000000, \"instructions\": ${count:-1000}}"
"#;
pub const CONFIG: &str = r#"[[tool]]
name = "mine"
command = ["sh", "parse.sh", "{input}"]
build = ["sh", "-c", "grep -v broken source > built"]
profiler = "none"
"#;

/// The interpreter itself, since a version manager's shim may take longer than a whole test tool.
pub fn python() -> String {
    duct::cmd!("python3", "-c", "import sys; print(sys.executable)").read().unwrap()
}

/// A working folder with a git repository in `repo`.
pub struct Scratch(Folder);

impl Deref for Scratch {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.0
    }
}

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self(Folder::new());
        scratch.write("repo/parse.sh", PARSER);
        scratch.git(&["init", "--quiet"]);
        scratch.write("mine.toml", CONFIG);
        scratch
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let settings = ["user.name=test", "user.email=test@example.com"];
        let settings = settings.iter().flat_map(|setting| ["-c", setting]);
        let git =
            duct::cmd("git", settings.chain(arguments.iter().copied())).dir(self.path("repo"));
        git.full_env([("PATH", std::env::var_os("PATH").unwrap())]).read().unwrap()
    }

    pub fn commit(&self, source: &str, subject: &str) -> String {
        self.write("repo/source", format!("{source}\n"));
        self.git(&["add", "--all", "--no-warn-embedded-repo"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", subject]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.0.command(line);
        command.env("GATEBENCH_HOME", self.path("it's my $cache"));
        if !line.starts_with("history") {
            command.args(["--repo", "repo", "--config", "mine.toml"]);
            command.args(["--corpus", "top.v"].iter().filter(|_| !line.contains("metric growth")));
        }
        command
    }

    pub fn run(&self, line: &str) -> Assert {
        self.command(line).assert()
    }

    /// Gates the last commit against the one before, and returns its first case too.
    pub fn gate(&self, options: &str) -> (Assert, Value) {
        let ran = self.run(&format!("compare HEAD~ HEAD --gate --no-profile --out out {options}"));
        (ran.tells("Wrote"), self.json("out/compare.json")["results"][0].take())
    }

    /// Replaces the tool by one with these keys.
    pub fn tool(&self, keys: &str) {
        self.write("mine.toml", format!("[[tool]]\nname = 'mine'\n{keys}\n"));
    }

    pub fn files(&self, folder: &str) -> Vec<String> {
        let find = duct::cmd!("find", folder, "-type", "f").dir(self.path("."));
        let mut files: Vec<String> = find.read().unwrap().lines().map(Into::into).collect();
        files.sort();
        files
    }
}
