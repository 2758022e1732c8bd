//! The machines that chip designers have: old Pythons, site-wide settings, no home and no network.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use assert_cmd::assert::OutputAssertExt;
use gatebench_worker::backends::BACKENDS;
use serde_json::Value;

use crate::support::{Exits, Folder, Output, install_peers, stderr, stdout};

/// What `list` says of a tool: its version, or why it cannot run.
fn listed(command: &mut Command, tool: &str) -> String {
    let listing: Value = serde_json::from_str(&stdout(&command.exits(0))).unwrap();
    let mut tools = listing["tools"].as_array().unwrap().iter();
    let tool = tools.find(|listed| listed["name"] == tool).unwrap();
    tool["cause"].as_str().or(tool["version"].as_str()).unwrap().to_owned()
}

#[test]
fn a_site_s_python_settings_do_not_reach_the_pinned_tools() {
    install_peers();
    let folder = Folder::new();
    folder.write("site/pyverilog/__init__.py", "raise SystemExit('a foreign package')");
    for name in ["PYTHONPATH", "PYTHONHOME"] {
        let mut list = folder.command("list --json");
        assert_eq!(listed(list.env(name, folder.path("site")), "pyverilog"), "1.3.0");
    }
}

#[test]
fn a_tool_on_the_path_needs_no_home_and_a_failed_probe_shows_its_cause() {
    let folder = Folder::new();
    let says = |tool: &str, program: &str, script: &str| {
        folder.write_program(&format!("bin/{program}"), &format!("#!/bin/sh\n{script}"));
        let mut list = folder.command("list --json");
        list.env("PATH", folder.search_path()).env_remove("GATEBENCH_HOME");
        listed(list.env_remove("XDG_CACHE_HOME").env("HOME", "/dev/null/home"), tool)
    };
    assert_eq!(says("opensta", "sta", "echo 2.0.17"), "2.0.17");
    let broken = "echo 'libtcl8.6.so: cannot open' >&2; exit 1";
    for (tool, program) in [("opensta", "sta"), ("yosys", "yosys")] {
        let cause = says(tool, program, broken);
        assert!(cause.contains("libtcl8.6.so") && !cause.contains("not installed"), "{cause}");
    }
    let version = "echo 'a banner'; echo 'dc_shell version - T-2022.03'; exit 1";
    assert_eq!(says("dc", "dc_shell", version), "dc_shell version - T-2022.03");
    assert!(says("dc", "dc_shell", "echo 'no licence'; exit 1").contains("no licence"));
}

#[test]
fn a_python_that_cannot_be_used_is_named() {
    let folder = Folder::new();
    let setup = |args: &str| {
        let mut setup = folder.command(&format!("setup {args}"));
        setup.env("GATEBENCH_HOME", folder.path("home")).env("PATH", folder.path("bin"));
        stderr(&setup.exits(1))
    };
    folder.write_program("bin/python3", "#!/bin/sh\necho 'No module named ensurepip' >&2; exit 1");
    let told = setup("");
    assert!(told.contains("python3-venv") && told.contains("No module named ensurepip"), "{told}");
    assert!(setup("--python nowhere").contains("--python nowhere"));
}

#[test]
fn a_python_that_is_too_new_is_the_last_choice_and_is_named_as_the_cause() {
    let folder = Folder::new();
    // It tells its version, makes an environment of itself, and can install nothing.
    let python = |name: &str, version: &str| {
        let script = format!(
            "#!/bin/sh\ncase $2 in -c) echo {version};; pip) echo no wheel for {version} >&2; exit 1;;
             venv) /bin/mkdir -p \"$4/bin\"; /bin/cp \"$0\" \"$4/bin/python\";; esac"
        );
        folder.write_program(&format!("bin/{name}"), &script);
        let mut setup = folder.command("setup");
        setup.env("GATEBENCH_HOME", folder.path("home")).env("PATH", folder.path("bin"));
        stderr(&setup.exits(1))
    };
    let told = python("python3", "3 15");
    assert!(
        told.contains("3.11 to 3.14, and setup found 3.15") && !told.contains("again"),
        "{told}"
    );
    assert!(python("python3.12", "3 12").contains("no wheel for 3 12"));
}

/// `OLD_PYTHONS` names a folder that holds the installations `3.6` and `3.9`.
fn old_python(version: &str) -> PathBuf {
    let folder = env::var_os("OLD_PYTHONS").expect("OLD_PYTHONS is set");
    PathBuf::from(folder).join(version).join("bin")
}

#[test]
#[ignore = "needs Python 3.6 and 3.9 under OLD_PYTHONS"]
fn setup_copes_with_old_pythons_then_no_network_then_damage() {
    let folder = Folder::new();
    let on = |path: &[PathBuf], args: &str| {
        let mut command = folder.command(args);
        command.env("GATEBENCH_HOME", folder.path("home"));
        command.env("PATH", env::join_paths(path).unwrap());
        command
    };
    on(&[old_python("3.6")], "setup").exits(1).tells("3.11 to 3.14").tells("is 3.6");

    let old = [old_python("3.9")];
    on(&old, "setup").exits(1).tells("pyslang").tells("found 3.9");
    assert_eq!(listed(&mut on(&old, "list --json"), "pyverilog"), "1.3.0");
    assert!(listed(&mut on(&old, "list --json"), "slang").contains("Python 3.11 to 3.14"));

    // The newer Python comes later on the path, and the index is a folder that holds nothing.
    folder.command("setup --no-build --save-wheels wheels").exits(0);
    let both: Vec<_> =
        old.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())).collect();
    let offline = || {
        let mut setup = on(&both, "setup --wheels wheels");
        setup.env("PIP_INDEX_URL", format!("file://{}", folder.path("none").display()));
        stderr(&setup.env("PIP_USER", "1").env("PYTHONHOME", "/nowhere").exits(0))
    };
    offline();
    assert!(listed(&mut on(&both, "list --json"), "slang").starts_with("12."));
    assert!(!offline().contains("Installing"));

    let find = duct::cmd!("find", folder.path("home"), "-path", "*/pyverilog/vparser/lexer.py");
    fs::write(find.read().unwrap(), "cut short").unwrap();
    assert!(listed(&mut on(&both, "list --json"), "pyverilog").contains("gatebench setup"));
    assert!(offline().contains("damaged"));
    assert_eq!(listed(&mut on(&both, "list --json"), "pyverilog"), "1.3.0");
}

#[test]
fn cpu_variants_that_this_machine_lacks_are_refused_and_named_as_untested() {
    let folder = Folder::new();
    for (name, is_supported) in BACKENDS.iter().flat_map(|backend| (backend.variants)()) {
        let outcome = folder.command(&format!("stats top.v --cpu {name}")).assert();
        if is_supported {
            outcome.success();
        } else {
            outcome.code(2).tells("not supported");
            // Unlike `eprintln!`, this is not hidden when the test passes.
            writeln!(io::stderr(), "note: this CPU cannot run `{name}`, so no test has").unwrap();
        }
    }
}

#[test]
fn without_a_temporary_folder_list_names_it_and_run_gives_no_row() {
    let folder = Folder::new();
    let cause = listed(folder.command("list --json").env("TMPDIR", "/dev/null/tmp"), "yosys");
    assert!(cause.contains("TMPDIR"), "{cause}");
    folder.run("top.v --tools yosys").env("TMPDIR", "/dev/null/tmp").exits(1);
    assert!(!folder.path("out").exists());
}
