//! Records the compiler and the commit, which every stored result names.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    let rustc = env::var("RUSTC").expect("cargo sets RUSTC");
    export("COMPILER", stdout_of(&rustc, &["--version"]));
    export("PROFILE", env::var("PROFILE").ok());
    println!("cargo::rerun-if-changed=build.rs");
    // Naming the commit costs a rebuild at each one, and a debug build's times mean little.
    // A copy of the sources inside another repository must not take that one's commit.
    if env::var("PROFILE").as_deref() == Ok("release") && Path::new("../.git").exists() {
        for sources in ["src", "worker", "../corpora", "../parsers"] {
            println!("cargo::rerun-if-changed={sources}");
        }
        let describe = ["describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"];
        export("COMMIT", stdout_of("git", &describe));
        let log = stdout_of("git", &["rev-parse", "--git-path", "logs/HEAD"]);
        if let Some(log) = log.filter(|log| Path::new(log).exists()) {
            println!("cargo::rerun-if-changed={log}");
        }
    }
}

fn export(name: &str, value: Option<String>) {
    if let Some(value) = value {
        println!("cargo::rustc-env=GATEBENCH_BUILD_{name}={value}");
    }
}

fn stdout_of(program: &str, args: &[&str]) -> Option<String> {
    let output = Command::new(program).args(args).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
