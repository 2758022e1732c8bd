//! Simulates many pairs of designs at once with Icarus Verilog.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

/// Gives each value to the inputs, and looks once amid the delays and once after them.
const STIMULUS: &str = "`resetall\n`timescale 1ns / 10ps
module bench; reg [5:0] in; reg look;
  initial for (integer step = 0; step < 64; step = step + 1) begin
    #1 in = step * 37; #1.55 look = 1; #17.45 look = 0;
  end\n";

/// The indices of the pairs whose ports ever differ. Each design has a `top@` with the inputs
/// `[3:0] a`, `s` and `e` and the output `[7:0] y`, which are connected by position.
pub fn differing(pairs: &[[String; 2]], name: &str) -> BTreeSet<usize> {
    let (mut designs, mut bench) = (String::new(), STIMULUS.to_owned());
    for (index, pair) in pairs.iter().enumerate() {
        let [old, new] = [0, 1].map(|side| {
            let id = format!("_{index}_{side}");
            let design = pair[side].replace("@ ", &format!("{id} "));
            designs += &format!("`resetall\n`timescale 1ns / 10ps\n{design}\n");
            bench += &format!("wire [3:0] a{id} = in[3:0]; wire s{id} = in[4], e{id} = in[5];\n");
            bench += &format!("wire [7:0] y{id}; top{id} u{id} (a{id}, s{id}, e{id}, y{id});\n");
            format!("{{a{id}, y{id}}}")
        });
        let wait = format!("@(look); while ({old} === {new}) @(look);");
        bench += &format!("initial begin {wait} $display(\"{index}\"); end\n");
    }
    let stem = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let [source, program] = ["v", "vvp"].map(|ending| stem.with_extension(ending));
    std::fs::write(&source, format!("{designs}{bench}endmodule\n")).unwrap();
    // Without the second flag, Icarus widens expressions beyond the standard's rules.
    let flags = ["-g2005-sv", "-gstrict-expr-width", "-s", "bench", "-o"];
    run(Command::new("iverilog").args(flags).args([&program, &source]));
    let printed = run(Command::new("timeout").args(["300", "vvp"]).arg(&program));
    printed.lines().map(|line| line.parse().expect(line)).collect()
}

fn run(command: &mut Command) -> String {
    let output = command.output().expect("Icarus Verilog is installed");
    let said = String::from_utf8_lossy(&output.stderr);
    let errors: Vec<_> =
        said.lines().filter(|it| !it.contains("warning") && !it.contains("  : ")).collect();
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, errors.join("\n"));
    String::from_utf8(output.stdout).unwrap()
}
