//! What the tests share.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;
use std::thread::sleep;
use std::time::{Duration, Instant};
use std::{env, fs};

use assert_cmd::assert::{Assert, OutputAssertExt};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;
use tempfile::TempDir;

/// One module, three instances and seven connections.
pub const NETLIST: &str = "module top (a, b, y);
  input a, b;
  output y;
  wire n1, n2;
  INV u1 (.A(a), .Y(n1));
  INV u2 (.A(b), .Y(n2));
  NAND2 u3 (.A(n1), .B(n2), .Y(y));
endmodule
";

/// The binary, with a cache that all tests share and that outlives them.
pub fn gatebench() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gatebench"));
    command.env("GATEBENCH_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("home"));
    command
}

/// Puts the real yosys, pyverilog, slang and py-spy into that cache.
pub fn install_peers() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| drop(gatebench().args(["setup", "--no-build"]).assert().success()));
}

/// A user's working folder. It starts with [`NETLIST`] in `top.v`.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("top.v", NETLIST);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn write_gzip(&self, name: &str, text: &str) {
        let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(text.as_bytes()).unwrap();
        self.write(name, packed.finish().unwrap());
    }

    pub fn write_program(&self, name: &str, script: &str) {
        self.write(name, script);
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).expect(name)
    }

    /// Waits until another process has made the file, and its text passes `is_ready`.
    #[track_caller]
    pub fn wait_for(&self, name: &str, is_ready: impl Fn(&str) -> bool) {
        wait_until(|| fs::read_to_string(self.path(name)).is_ok_and(|text| is_ready(&text)));
    }

    pub fn append(&self, name: &str, text: &str) {
        let mut file = fs::File::options().create(true).append(true).open(self.path(name)).unwrap();
        file.write_all(text.as_bytes()).unwrap();
    }

    /// A `PATH` that starts with this folder's `bin`.
    pub fn search_path(&self) -> String {
        format!("{}:{}", self.path("bin").display(), env::var("PATH").unwrap())
    }

    /// `command`, with the words of `wrapper` in front.
    pub fn wrapped(&self, wrapper: &[&str], command: &Command) -> Command {
        let mut wrapped = Command::new(wrapper[0]);
        wrapped.args(&wrapper[1..]).arg(command.get_program()).args(command.get_args());
        wrapped.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        wrapped.current_dir(self.0.path());
        wrapped
    }

    /// Adds a tool to `tools.toml`. Its script gets the input as `$1`.
    pub fn add_tool(&self, name: &str, script: &str, more_keys: &str) {
        self.write(&format!("{name}.sh"), script);
        let command = format!("command = ['sh', '{name}.sh', '{{input}}']");
        let entry = format!("[[tool]]\nname = '{name}'\n{command}\n{more_keys}\n");
        self.append("tools.toml", &entry);
    }

    /// The binary, in this folder, with arguments that are split at spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = gatebench();
        command.current_dir(self.0.path()).args(args.split_whitespace());
        command
    }

    /// A `run` without profiles, into `out`, with `tools.toml` if there is one.
    pub fn run(&self, args: &str) -> Command {
        let config = if self.path("tools.toml").exists() { "--config tools.toml" } else { "" };
        self.command(&format!("run --no-profile --out out {config} {args}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn results(&self) -> Value {
        self.json("out/results.json")
    }

    pub fn rows(&self) -> Vec<Value> {
        self.results()["results"].as_array().unwrap().clone()
    }

    /// One field of every row.
    pub fn column(&self, field: &str) -> Vec<Value> {
        self.rows().iter().map(|row| row[field].clone()).collect()
    }

    /// The first row of a tool.
    pub fn row(&self, tool: &str) -> Value {
        self.rows().into_iter().find(|row| row["tool"] == tool).expect("the tool has a row")
    }
}

/// The samples or bytes of the folded stacks that hold `text`.
pub fn weight_under(folded: &str, text: &str) -> u64 {
    let count = |line: &str| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap();
    folded.lines().filter(|line| line.contains(text)).map(count).sum()
}

pub trait Exits {
    /// Runs it to its end, which must have this status.
    fn exits(&mut self, code: i32) -> Assert;
}

impl Exits for Command {
    #[track_caller]
    fn exits(&mut self, code: i32) -> Assert {
        self.assert().code(code)
    }
}

/// What a command that has ended must have said.
pub trait Output: Sized {
    /// On standard output.
    fn prints(self, text: &str) -> Self;
    /// On standard error.
    fn tells(self, text: &str) -> Self;
    /// On either.
    fn says(self, text: &str) -> Self;
    /// On neither.
    fn omits(self, text: &str) -> Self;
    /// As the last line of standard output.
    fn ends(self, line: &str) -> Self;
}

impl Output for Assert {
    #[track_caller]
    fn prints(self, text: &str) -> Self {
        assert!(stdout(&self).contains(text), "`{text}` is not printed: {self}");
        self
    }

    #[track_caller]
    fn tells(self, text: &str) -> Self {
        assert!(stderr(&self).contains(text), "`{text}` is not told: {self}");
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        if stdout(&self).contains(text) { self } else { self.tells(text) }
    }

    #[track_caller]
    fn omits(self, text: &str) -> Self {
        assert!(!(stdout(&self) + &stderr(&self)).contains(text), "`{text}` is said: {self}");
        self
    }

    #[track_caller]
    fn ends(self, line: &str) -> Self {
        assert_eq!(stdout(&self).lines().last(), Some(line), "{self}");
        self
    }
}

pub fn stdout(finished: &Assert) -> String {
    String::from_utf8_lossy(&finished.get_output().stdout).into_owned()
}

pub fn stderr(finished: &Assert) -> String {
    String::from_utf8_lossy(&finished.get_output().stderr).into_owned()
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        sleep(Duration::from_millis(10));
    }
}
