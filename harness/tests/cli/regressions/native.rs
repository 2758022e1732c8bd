//! Real programs: C parsers under perf and valgrind, and our own worker.

use super::scratch::Scratch;
use crate::support::Output;

const C_TOOL: &str =
    "command = ['./parser', '{input}']\nbuild = ['cc', '-xc', 'source', '-oparser']";

#[test]
#[ignore = "needs perf and cc"]
fn a_slowdown_in_a_native_parser_is_traced_to_its_function() {
    let scratch = Scratch::new();
    scratch.tool(C_TOOL);
    for rounds in ["0", "6e7"] {
        let source = format!(
            r#"#include <stdio.h>
            void scan(void) {{ for (volatile int i = 0; i < 6e7; i++); }}
            void planted(void) {{ for (volatile int i = 0; i < {rounds}; i++); }}
            int main(void) {{
                scan(); planted();
                printf("gatebench-result {{\"seconds\": %g}}\n", (6e7 + {rounds}) * 1e-12);
            }}"#
        );
        scratch.commit(&source, "Work");
    }
    scratch.run("track HEAD").code(0);
    scratch.run("history").code(0);
    let page = scratch.read("reports/history.html").replace("&#x2f;", "/");
    let (_, link) = page.split_once("class=\"marks\"><li><a href=\"").unwrap();
    let graph = format!("reports/{}", link.split('"').next().unwrap());
    assert!(page.contains(">planted<") && scratch.read(&graph).contains("planted"));
}

/// Commits a program for each number of rounds in `planted`. `scan` takes a hundred thousand.
fn with_c_parser(main: &str, rounds: [u32; 2]) -> Scratch {
    let scratch = Scratch::new();
    scratch.tool(C_TOOL);
    for rounds in rounds {
        let source = format!(
            "#include <stdlib.h>\n#include <sys/wait.h>\n#include <unistd.h>
            void scan(void) {{ for (volatile int i = 0; i < 100000; i++); }}
            void planted(void) {{ for (volatile int i = 0; i < {rounds}; i++); }}
            {main}"
        );
        scratch.commit(&source, "Work");
    }
    scratch
}

#[test]
#[ignore = "needs valgrind and cc"]
fn one_percent_in_a_child_is_counted_once_and_traced_to_its_function() {
    let main =
        "void gatebench_workload(void) { scan(); if (!fork()) { planted(); _exit(0); } wait(0); }
        int main(void) { scan(); gatebench_workload(); scan(); }";
    let scratch = with_c_parser(main, [0, 1000]);
    let ran = scratch.run("compare HEAD~ HEAD --metric instructions --valgrind --out out").code(1);
    ran.says("more: regression").says("over the workload alone").says("planted");
    let result = &scratch.json("out/compare.json")["results"][0];
    assert_eq!(result["functions"][0]["name"], "planted");
    let change = &result["changes"][0];
    assert!((1.009..1.011).contains(&change["ratio"]["median"].as_f64().unwrap()), "{change}");
}

#[test]
#[ignore = "needs valgrind and cc"]
fn a_tool_that_fails_under_valgrind_alone_is_neither_blamed_nor_passed() {
    let scratch = with_c_parser(r#"int main(void) { return getenv("LD_PRELOAD") != 0; }"#, [0, 0]);
    let ran = scratch.run("compare HEAD~ HEAD --metric instructions --valgrind").code(1);
    ran.says("could be measured. Not judged: instructions")
        .says("fails under valgrind")
        .omits("Regression");
}

#[test]
#[ignore = "needs heaptrack or valgrind, and cc"]
fn bisect_explains_memory_by_the_function_that_holds_it() {
    let scratch = Scratch::new();
    scratch.tool(C_TOOL);
    for megabytes in [1, 9] {
        let source = format!(
            "#include <stdlib.h>\n#include <string.h>
            void keep_text(int bytes) {{ memset(malloc(bytes), 1, bytes); }}
            int main(void) {{ keep_text({megabytes} << 20); }}"
        );
        scratch.commit(&source, "Work");
    }
    let ran = scratch.run("bisect HEAD~ HEAD --metric memory --out out").code(0);
    ran.says("keep_text").says("Held before").omits("Own time");
}

/// A repository whose worker is this gatebench, behind a program that cargo builds in a second.
fn with_real_worker() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("repo/Cargo.toml", "[workspace]\nmembers = ['harness/worker']\n");
    scratch.write("repo/harness/Cargo.toml", "");
    let manifest = "[package]\nname = 'gatebench-worker'\n[features]\nhand = []\n";
    scratch.write("repo/harness/worker/Cargo.toml", manifest);
    let main = format!(
        r#"use std::os::unix::process::CommandExt;
        fn main() {{
            let (lies, more): (Vec<_>, Vec<_>) = include_str!("../../../source").lines().filter(|line| !line.is_empty()).partition(|line| line.contains("=>"));
            let error = std::process::Command::new({:?}).args(std::env::args().skip(1)).args(more).env("GATEBENCH_LIES", lies.concat()).exec();
            panic!("{{}}", error)
        }}"#,
        env!("CARGO_BIN_EXE_gatebench")
    );
    scratch.write("repo/harness/worker/src/main.rs", main);
    scratch.commit("", "Begin");
    scratch
}

#[test]
fn our_real_worker_is_measured_and_its_wrong_answer_caught() {
    let scratch = with_real_worker();
    let line = "compare HEAD --tools hand --workloads parse,write,edit --runs 12 --budget 0.01 --threshold 9999";
    scratch.run(&format!("{line} --out out")).code(0);
    for result in scratch.json("out/compare.json")["results"].as_array().unwrap() {
        let allocations = &result["changes"][2];
        assert!(
            allocations["metric"] == "allocations" && allocations["verdict"] == "same",
            "{result}"
        );
    }
    scratch.write("more.v", "module more; endmodule");
    scratch.write("repo/source", "more.v");
    scratch.run(line).code(1).says("the head gives a wrong answer for all 3 cases");
    scratch.write("repo/source", "hand:.A(n1), .B(n2)=>.A(n2), .B(n1)");
    scratch.run("compare HEAD --tools hand").code(1).says("u3/");
}

#[test]
#[ignore = "needs valgrind"]
fn our_real_worker_is_counted_over_its_workload_alone() {
    let line = "compare HEAD --tools hand --workloads write --metric instructions --valgrind --threshold 50";
    let ran = with_real_worker().run(line).code(0);
    ran.says("over the workload alone; both sides ran the CPU variant");
}
