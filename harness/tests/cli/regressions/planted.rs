//! Bad and good changes, planted in one tool that is written in shell, in C and in Python.
//!
//! A driver starts the core, which counts the instances and, for the check, writes the netlist back.

use std::fmt::Write;

use super::scratch::{Scratch, python};
use crate::support::Output;

struct Language {
    /// Names and texts. Each `@WORD@` is a place for a change.
    driver: (&'static str, &'static str),
    core: (&'static str, &'static str),
    /// Statements that sleep, exit with 1, abort, and exit with 0.
    statements: [&'static str; 4],
}

const SHELL: Language = Language {
    driver: ("driver.sh", ". @HOME@/core.sh"),
    core: (
        "core.sh",
        r#"@START@
        file=${2:+$1}
        text=$(head -n @LINES@ "${file:-@CACHE@}")
        if [ -n "$2" ]; then @CHECK@
            echo "$text" | sed 's/@FROM@/@TO@/' > "$2"
        fi
        echo 'gatebench-result {@CLOCK@ "counts": {"@COUNT@": '$(echo "$text" | grep -c NAND)'}}'
        @END@"#,
    ),
    statements: ["sleep 0.12", "exit 1", "kill -ABRT $$", "exit 0"],
};

const C: Language = Language {
    driver: (
        "driver.c",
        "#include <unistd.h>\nint main(int n, char **v) { execv(\"@HOME@/core\", v); }",
    ),
    core: (
        "core.c",
        r#"#include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        #define TEXT(...) #__VA_ARGS__
        int main(int n, char **v) {
            @START@;
            if (n > 2) { @CHECK@; }
            FILE *in = fopen(n > 2 || "@CACHE@"[0] == '$' ? v[1] : "@CACHE@", "r");
            FILE *out = fopen(n > 2 ? v[2] : "/dev/null", "w");
            int count = 0;
            char line[999], *at;
            for (int i = 0; i < @LINES@ && fgets(line, sizeof line, in); i++) {
                count += !!strstr(line, "NAND");
                if (!(at = strstr(line, "@FROM@"))) fputs(line, out);
                else fprintf(out, "%.*s@TO@%s", (int)(at - line), line, at + strlen("@FROM@"));
            }
            printf("gatebench-result " TEXT({@CLOCK@ "counts": {"@COUNT@": %d}}) "\n", count);
            fflush(stdout);
            @END@;
        }"#,
    ),
    statements: ["usleep(120000)", "exit(1)", "abort()", "exit(0)"],
};

const PYTHON: Language = Language {
    driver: ("driver.py", "import sys\nsys.path[0] = '@HOME@'\nimport core"),
    core: (
        "core.py",
        r#"import posix, sys, time
@START@
is_check = len(sys.argv) > 2
path = sys.argv[1] if is_check else '@CACHE@'.replace('$1', sys.argv[1])
text = ''.join(open(path).readlines()[:@LINES@])
if is_check:
    pass; @CHECK@
    open(sys.argv[2], 'w').write(text.replace('@FROM@', '@TO@'))
print('gatebench-result {@CLOCK@ "counts": {"@COUNT@": %d}}' % text.count('NAND'), flush=True)
@END@
"#,
    ),
    statements: ["time.sleep(0.12)", "sys.exit(1)", "posix.abort()", "sys.exit(0)"],
};

const CLOCK: &str = r#""seconds": 1e-4,"#;
const UNCHANGED: [(&str, &str); 10] = [
    ("HOME", "."),
    ("START", ""),
    ("CHECK", ""),
    ("END", ""),
    ("LINES", "9999"),
    ("CACHE", "$1"),
    ("FROM", "nothing"),
    ("TO", "nothing"),
    ("CLOCK", CLOCK),
    ("COUNT", "instances"),
];

fn commit(scratch: &Scratch, language: &Language, change: &[(&str, &str)]) {
    for (name, template) in [language.driver, language.core] {
        let fill =
            |text: String, (place, new): &(&str, &str)| text.replace(&format!("@{place}@"), new);
        let text = change.iter().chain(&UNCHANGED).fold(template.to_owned(), fill);
        scratch.write(&format!("repo/{name}"), text);
    }
    scratch.commit("", "Work");
}

/// A chain of gates with seeded side inputs, and the pins of one of them.
fn netlist(rng: &mut fastrand::Rng) -> (String, [String; 2]) {
    let gates = rng.usize(20..40);
    let (mut text, chosen) =
        (String::from("module top (n0, n1, y);\ninput n0, n1; output y;\n"), rng.usize(4..gates));
    let mut pins = Default::default();
    for gate in 2..gates {
        let [a, b] = [gate - 1, rng.usize(..gate - 1)].map(|net| format!("n{net}"));
        writeln!(text, "NAND2 u{gate} (.A({a}), .B({b}), .Y(n{gate}));").unwrap();
        if gate == chosen {
            pins = [a, b];
        }
    }
    (text + &format!("wire spare;\nassign y = n{};\nendmodule\n", gates - 1), pins)
}

fn only_good_changes_pass(language: &Language, words: &str, build: &str, seed: u64) {
    let scratch = Scratch::new();
    let (text, [a, b]) = netlist(&mut fastrand::Rng::with_seed(seed));
    scratch.write("top.v", &text);
    scratch.write("repo/cached.v", &text);
    scratch.tool(&format!(
        "command = [{words}, '{{input}}']\ncheck = [{words}, '{{input}}', '{{output}}']\nbuild = ['sh', '-c', '{build}']"
    ));
    commit(&scratch, language, &[]);
    let install = format!("cp -r repo installed && cd installed && {build}");
    duct::cmd!("sh", "-c", install).dir(scratch.path(".")).run().unwrap();
    let installed = scratch.path("installed").display().to_string();

    let [sleep, fail, abort, quit] = language.statements;
    let pins = format!("A({a}), .B({b})");
    let (swapped, shorted) = (format!("A({b}), .B({a})"), format!("A({a}), .B({a})"));
    let (wrong, no_check, hidden) = ("a wrong answer", "the head's check fails", "time grew");
    let bad: [(&[(&str, &str)], &str); 15] = [
        (&[("LINES", "9")], wrong),
        (&[("CACHE", "cached.v")], "never opens the netlist"),
        (&[("COUNT", "ports")], "different counts"),
        (&[("FROM", &pins), ("TO", &swapped)], wrong),
        (&[("FROM", &pins), ("TO", &shorted)], wrong),
        (&[("FROM", "NAND2 u3 "), ("TO", "NOR2 u3 ")], wrong),
        (&[("FROM", "endmodule"), ("TO", "")], wrong),
        (&[("CHECK", fail)], no_check),
        (&[("CHECK", abort)], no_check),
        (&[("CHECK", quit)], no_check),
        (&[("START", sleep)], hidden),
        (&[("END", sleep)], hidden),
        (&[("START", sleep), ("CLOCK", r#""seconds": 1e-4, "check_seconds": 0.12,"#)], hidden),
        (&[("START", sleep), ("CLOCK", r#""check_seconds": 0.12,"#)], hidden),
        (&[("START", sleep), ("HOME", &installed)], "ran an installed `core"),
    ];
    let gate = |change: &[(&str, &str)]| {
        commit(&scratch, language, change);
        let (ran, _) = scratch.gate("--threshold 200");
        scratch.git(&["reset", "--quiet", "--hard", "HEAD~"]);
        ran
    };
    for (change, reason) in bad {
        gate(change).code(1).says(reason);
    }
    let good: [&[(&str, &str)]; 3] = [
        &[("LINES", "99999")],
        &[("FROM", "spare"), ("TO", "unused")],
        &[("CLOCK", r#""seconds": 5e-5,"#)],
    ];
    for change in good {
        gate(change).code(0).says("pins");
    }
    for file in ["README.md", "tests/test_core.py"] {
        scratch.write(&format!("repo/{file}"), "# More");
        gate(&[]).code(0);
    }
}

#[test]
fn in_shell() {
    only_good_changes_pass(&SHELL, "'sh', 'driver.sh'", "true", 1);
}

#[test]
fn in_c() {
    only_good_changes_pass(&C, "'./driver'", "cc driver.c -odriver && cc core.c -ocore", 2);
}

#[test]
fn in_python() {
    only_good_changes_pass(&PYTHON, &format!("{:?}, '-S', 'driver.py'", python()), "true", 3);
}
