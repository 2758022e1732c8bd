//! `--metric growth`, and counters that cannot be trusted, on a small C reader.

use super::scratch::Scratch;
use crate::support::{Exits, Output};

/// It keeps an entry for each line, in a list that `grow` enlarges.
const READER: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct entry { char text[64]; } *list;
long used, room;
__attribute__((noinline)) void grow(void) {
    room = ROOM;
    struct entry *larger = malloc(room * sizeof *list);
    memcpy(larger, list, used * sizeof *list);
    free(list);
    list = larger;
}
int main(int count, char **arguments) {
    FILE *file = fopen(arguments[1], "r");
    for (char line[4096]; fgets(line, sizeof line, file); used++) {
        if (strstr(line, "REFUSED")) return 1;
        if (used == room) grow();
        memcpy(list[used].text, line, sizeof *list);
    }
}"#;
const DOUBLING: &str = "2 * room + 2048";

fn with_reader() -> Scratch {
    let scratch = Scratch::new();
    scratch.tool(
        "command = ['./parser', '{input}']\nbuild = ['cc', '-O1', '-xc', 'source', '-oparser']",
    );
    scratch
}

#[test]
#[ignore = "needs valgrind and cc"]
fn a_list_that_grows_by_blocks_is_caught_and_named() {
    let scratch = with_reader();
    scratch.commit(&READER.replace("ROOM", DOUBLING), "Begin");
    scratch.commit(&READER.replace("ROOM", "room + 2048"), "Save memory");
    let (ran, case) = scratch.gate("--metric growth");
    ran.code(1).says("the projected cost grew").says("called by grow").says("square of the size");
    assert_eq!(case["growth"]["to_bytes"], 340_000_000);
}

#[test]
#[ignore = "needs valgrind and cc"]
fn an_old_quadratic_passes_under_another_name_and_bisect_finds_its_commit() {
    let (scratch, options) = (with_reader(), "--metric growth --growth-to 400kB");
    let quadratic = READER.replace("ROOM", "room + 128");
    scratch.commit(&READER.replace("ROOM", DOUBLING), "Begin");
    let culprit = scratch.commit(&quadratic, "Save memory");
    scratch.commit(&quadratic.replace("grow", "enlarge"), "Rename");
    scratch.gate(options).0.code(0);
    scratch.run(&format!("bisect HEAD~2 HEAD {options}")).code(0).ends(&culprit);
    scratch.run("track HEAD --metric growth").code(2).says("does not keep growth");
}

#[test]
#[ignore = "needs valgrind and cc"]
fn growth_is_left_out_only_on_request_for_a_tool_that_refuses_generated_netlists() {
    let scratch = with_reader();
    // Only the generated netlists have a clock.
    let picky = READER.replace("ROOM", DOUBLING).replace("REFUSED", "clk");
    scratch.commit(&picky, "Begin");
    scratch.commit(&picky, "Tidy");
    let options = "--metric instructions,growth --valgrind";
    scratch.gate(options).0.code(1).says("both sides fail");
    scratch.gate(&format!("{options} --growth-if-readable")).0.code(0).says("Leaving out");
}

/// A hardware event becomes page faults if it names a PMU, and otherwise one that never moves.
const MOCK: &str = r#"#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
long syscall(long call, long a, long b, long c, long d, long e, long f) {
    struct perf_event_attr *event = (void *)a;
    if (call == SYS_perf_event_open && event->type == PERF_TYPE_HARDWARE) {
        event->type = PERF_TYPE_SOFTWARE;
        event->config = event->config >> 32 ? PERF_COUNT_SW_PAGE_FAULTS : PERF_COUNT_SW_DUMMY;
    }
    return ((long (*)())dlsym(RTLD_NEXT, "syscall"))(call, a, b, c, d, e, f);
}
#define REDIRECT(type, name, parameters, ...) type name parameters { \
    char mock[999], *pmus = "/sys/bus/event_source/devices"; \
    if (path && strstr(path, pmus)) sprintf(mock, "%s%s", getenv("PMUS"), path + strlen(pmus)), path = mock; \
    return ((type (*)())dlsym(RTLD_NEXT, #name))(__VA_ARGS__); }
REDIRECT(void *, opendir, (char *path), path)
REDIRECT(int, open64, (char *path, int flags, int mode), path, flags, mode)
REDIRECT(int, statx, (int at, char *path, int flags, int mask, void *out), at, path, flags, mask, out)
"#;

fn with_mock_counters() -> Scratch {
    let scratch = with_reader();
    scratch.write("mock.c", MOCK);
    let compile = duct::cmd!("cc", "-w", "-shared", "-fPIC", "mock.c", "-omock.so", "-ldl");
    compile.dir(scratch.path(".")).run().unwrap();
    scratch
}

#[test]
#[ignore = "needs valgrind, cc and perf_event_open"]
fn a_counter_that_reads_zero_gives_way_to_valgrind() {
    let scratch = with_mock_counters();
    for rounds in [0, 100_000] {
        let main = format!("int main(void) {{ for (volatile int i = 0; i < {rounds}; i++); }}");
        scratch.commit(&main, "Work");
    }
    let mut command = scratch.command("compare HEAD~ HEAD --metric instructions");
    command.env("LD_PRELOAD", scratch.path("mock.so")).env("PMUS", scratch.path("repo"));
    command.exits(1).says("more: regression").says("counted by valgrind");
}

#[test]
#[ignore = "needs cc and perf_event_open"]
fn a_hybrid_cpu_has_one_event_for_each_kind_of_core_and_their_sum_is_not_scaled() {
    let scratch = with_mock_counters();
    for (pmu, number) in [("cpu_core", "4\n"), ("cpu_atom", "10\n")] {
        scratch.write(&format!("pmus/{pmu}/type"), number);
        scratch.write(&format!("pmus/{pmu}/cpus"), "0\n");
    }
    scratch.write("pmus/software/type", "1\n");
    let mut run = (*scratch).run("top.v --tools hand --runs 1");
    run.env("LD_PRELOAD", scratch.path("mock.so")).env("PMUS", scratch.path("pmus"));
    run.exits(0);
    // Both of the mock's PMUs count page faults.
    let sample = &scratch.row("hand")["samples"][0];
    let [sum, faults] = [&sample["counters"]["instructions"], &sample["page_faults"]]
        .map(|it| it.as_f64().unwrap());
    assert!((1.2..=2.0).contains(&(sum / faults)), "{sample}");
}
