//! Usage, paths, and drivers and loads.

use crate::{assert_has, strings, with_circuit};
use gatebench_circuit::{Circuit, Terminal};

const DESIGN: &str = r"module top (input clock, input [3:0] d, output [3:0] q);
  BUF root (.A(clock), .Y(tree));
  bank #(.N(3)) \core/left (.ck(tree), .d(d), .q(q));
  bank core (tree, {d[3:1], 1'b1}, );
  OTHER o (.P(tree), .W(d[2:0]));
endmodule
module bank #(parameter N = 1) (input ck, input [3:0] d, output [0:3] q);
  wire alias = ck;
  BUF b [N-1:0] (.A(alias), .Y());
  REG r (.D(d), .Q(q));
  BUF \left/r ();
endmodule
module unused (input a); endmodule";

fn paths(terminals: &[Terminal]) -> String {
    let mut paths = strings(terminals.iter().map(|terminal| &terminal.path));
    paths.sort();
    paths.join(" ")
}

fn cells(circuit: &Circuit<'_>) -> Vec<String> {
    strings(circuit.usage().unwrap().cells.iter().map(|it| format!("{} {}", it.name, it.count)))
}

#[test]
fn cells_are_counted_through_parameters_and_arrays() {
    with_circuit(DESIGN, |circuit| {
        assert_eq!(circuit.tops().map(|top| top.name()).collect::<Vec<_>>(), ["top"]);
        assert_eq!(cells(circuit), ["BUF 7", "REG 2", "OTHER 1"]);
        let undefined = circuit.undefined_cells().unwrap();
        assert!(undefined[0].1.pins().iter().map(|pin| pin.width()).eq([Some(1), Some(3)]));
    });
}

#[test]
fn a_huge_hierarchy_is_counted_and_checked_without_being_expanded() {
    let level = |level: u32, copies| {
        format!("module m{} (input a); m{level} u [{copies}:1] (a); endmodule\n", level + 1)
    };
    let design = |levels, copies| {
        (0..levels).map(|index| level(index, copies)).collect::<String>()
            + "module m0 (input a); BUF b (a); endmodule"
    };
    with_circuit(&design(12, 10), |circuit| {
        assert_eq!(cells(circuit), ["BUF 1000000000000"]);
        assert!(circuit.check().unwrap().findings.is_empty());
    });
    with_circuit(&design(20_000, 1), |circuit| assert_eq!(cells(circuit), ["BUF 1"]));
    let refusal = |text: &str| with_circuit(text, |it| it.usage().unwrap_err().to_string());
    assert_has(refusal(&design(200, 2)), "2^128");
    let endless = refusal("module m;\nm u (); endmodule");
    assert!(endless.starts_with("test.v:2: error: module m contains itself"), "{endless}");
}

#[test]
fn a_bit_is_followed_through_ports_and_assigns() {
    with_circuit(DESIGN, |circuit| {
        let loads = "core/b[0]/A core/left/b[0]/A core/left/b[1]/A core/left/b[2]/A";
        for (path, expected) in [
            ("tree", ["root/Y", loads, "o/P"]),
            ("core/alias", ["root/Y", loads, "o/P"]),
            ("core/left/b[1]/A", ["root/Y", loads, "o/P"]),
            ("core/left/q[0]", ["core/left/r/Q[3]", "q[3]", ""]),
            ("core/r/D[0]", ["1'b1", "core/r/D[0]", ""]),
            ("d[1]", ["d[1]", "core/left/r/D[1] core/r/D[1]", "o/W[1]"]),
            ("core/b[0]/Y", ["core/b[0]/Y", "", ""]),
        ] {
            let net = circuit.net(path).unwrap();
            assert_eq!(
                [net.drivers, net.loads, net.unknown].map(|it| paths(&it)),
                expected,
                "{path}"
            );
        }
    });
}

#[test]
fn a_path_must_name_one_thing() {
    with_circuit(DESIGN, |circuit| {
        for (path, expected) in [
            ("core/alais", "the nearest name is 'alias'"),
            ("top/tree", "a path starts below the top module"),
            ("d", "d[3:0] has 4 bits; name one, such as 'd[0]'"),
            ("d[4]", "d[3:0] has 4 bits"),
            ("core/r/D", "the pin D has 4 bits"),
            ("root/Z", "root has no connection 'Z'; it has A, Y"),
        ] {
            assert_has(circuit.net(path).unwrap_err(), expected);
        }
        assert!(circuit.instance("core/left/r").unwrap_err().message().contains("ambiguous"));
        assert!(circuit.instance("core/b[0]").unwrap_err().message().contains("array"));
        let steps = circuit.instance("core/left/b").unwrap();
        let steps = strings(steps.iter().map(|it| format!("{} {}", it.0.name(), it.1.name())));
        assert_eq!(steps, ["top core/left", "bank b"]);
    });
}
