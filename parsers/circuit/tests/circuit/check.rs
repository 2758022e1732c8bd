//! Each kind of finding, and what must not be one.

use crate::{parsed, strings, with_circuit};
use gatebench_circuit::{Checked, Circuit, Library};

fn findings(text: &str) -> Vec<String> {
    with_circuit(text, kinds_and_names)
}

fn kinds_and_names(circuit: &Circuit<'_>) -> Vec<String> {
    strings(
        circuit
            .check()
            .unwrap()
            .findings
            .iter()
            .map(|it| format!("{} {}", it.kind.name(), it.name)),
    )
}

fn in_top(body: &str) -> String {
    format!("module top (input a, input [3:0] w, output y);\nassign y = a;\n{body}\nendmodule\n")
}

#[test]
fn each_fault_is_found_once_under_its_name() {
    for (body, expected) in [
        ("wire n; wire n;", "duplicate n"),
        ("BUF u (.A(a)), u (.A(a));", "duplicate u"),
        ("BUF u (.A(a), .A(a));", "duplicate u/A"),
        ("BUF u (.A(a), .B(a));", "unknown-pin u/B"),
        ("BUF u (.A(w));", "width u/A"),
        ("BUF u [2:0] (.A(w));", "width u/A"),
        ("BUF u (.A(w[4]));", "width w"),
        ("REG u (.D(w[0:3]));", "width w"),
        ("BUF u (.A(a[0]));", "width a"),
        ("wire [1:0] n = w;", "width n[0]"),
        ("BUF u (.A(n));", "undriven n"),
        ("assign m = n; BUF u (.A(m));", "undriven n"),
        ("assign m = ~n;", "undriven n"),
        ("assign n = 1'bz; BUF u (.A(n));", "undriven n"),
        (
            "wire [0:1] n [2:3]; assign n[2] = w[1:0]; assign n[3][0] = a; REG u (.D({n[2], n[3]}));",
            "undriven n[3][1]",
        ),
        ("BUF u (.A(a), .Y(y));", "multiple-drivers y"),
        ("assign a = w[0];", "multiple-drivers a"),
        ("assign n = a, n = w[0];", "multiple-drivers n"),
        ("BUF u (.A(a), .Y(m)), v (.A(n)); assign m = n;", "undriven n"),
        ("assign n = u.y;", "undeclared u.y"),
        ("BUF u (.A(v.n.m));", "undeclared v.n"),
        ("BUF u (.Y(n));", "open-input u/A"),
        ("REG u [1:0] (.D());", "open-input u/D"),
        ("assign n = m, m = n;", "loop m"),
        ("nand (n, a, m); not (m, n); not (k, m);", "loop m"),
        ("wire [1:0] n = {n[0], ~n[1]} & w[1:0];", "loop n[0]"),
        ("assign n = 1'b0; not (n, a);", "multiple-drivers n"),
        ("assign n = ~a, n = a & a;", "multiple-drivers n"),
        ("BUF u [1:0] (.A(a), .Y(n));", "multiple-drivers n"),
    ] {
        assert_eq!(findings(&in_top(body)), [expected], "{body}");
    }
    for (text, expected) in [
        ("module m (a, a); input a; endmodule", "duplicate a"),
        ("module m; endmodule module m; endmodule", "duplicate m"),
        ("module m (a); wire a; endmodule", "undeclared a"),
        (&format!("`default_nettype none\n{}", in_top("BUF u (a, n);")), "undeclared n"),
        ("module m; n u (); endmodule module n; m u (); endmodule", "cycle m"),
    ] {
        assert_eq!(findings(text), [expected]);
    }
}

#[test]
fn what_could_be_explained_is_not_reported() {
    for body in [
        "OTHER u (.P(n)); BUF v (.A(n));",
        "OTHER u (.*); BUF v (.A(n));",
        "PAD u (.IO(n)); BUF v (.A(n));",
        "TRI u (.A(a), .EN(a), .Y(n)), v (.A(a), .EN(a), .Y(m)); BUF x (.A(a), .Y(n)); assign n = m;",
        "assign y = a;",
        "wire [4:0] c; assign c[0] = a, c[4:1] = w | w & c[3:0];",
        "supply1 well; BUF u (.A(a), .VNW(well));",
        "BUF u (.A(a), .VDD(p)), v (.A(a), .VNW(q)); assign q = p;",
        "bufif1 (n, a, a), (n, a, a); pullup (n);",
        "assign n = a ? a : 1'bz, n = w[0] ? a : 1'bz;",
        "assign (weak0, weak1) n = 1'b0; not (n, a);",
        "wor n; not (n, a), (n, a);",
        "tri1 n; supply0 m; BUF u (.A(n)), v (.A(m));",
        "reg n; always @(a) n = a; BUF u (.A(n));",
        "reg n = 0; BUF u (.A(n));",
        "wire n; generate BUF g (a, n); endgenerate BUF u (.A(n));",
        "BUF u (.A(glbl.reset), .Y());",
        "BUF u (.A(0), .VDD(power)); REG r (.D('1));",
        "wire [f(1):0] n; REG u (.D(n)); BUF v (.A(n[7]));",
        "localparam W = $clog2(16); wire [W-1:0] n = w; REG u (.D(n[0 +: W]));",
    ] {
        assert_eq!(findings(&in_top(body)), [""; 0], "{body}");
    }
    let afar =
        in_top("inner u (); assign u.n = a;") + "module inner; wire n; BUF b (.A(n)); endmodule";
    assert_eq!(findings(&afar), [""; 0]);
}

#[test]
fn bits_are_judged_across_the_hierarchy() {
    let modules = "module through (input i, output o); assign o = i; endmodule
        module reader (input i); BUF b (.A(i)); endmodule
        module mute (output o); BUF b (.A(1'b0)); endmodule
        module crossed (input i, j, output o, p); not (o, i), (p, j); endmodule
        module powered (input i, inout v); BUF b (.A(i), .VDD(v)); endmodule
        module well (input i, inout v); BUF b (.A(i), .VNW(v)); endmodule
        module faulty; BUF b (.A(lost)); endmodule
        module wide #(parameter W = 1) (input [W-1:0] i); BUF b [W-1:0] (.A(i)); endmodule";
    let found = |body| {
        let (netlist, library) = (crate::read(&(in_top(body) + modules)), crate::library());
        kinds_and_names(&Circuit::link(&netlist, &library, Some(b"top")).unwrap()).join("; ")
    };
    for (body, expected) in [
        ("through t (a, n); reader r (n);", ""),
        ("through t (1'b1, n); reader r (n); reader s (1'b0);", ""),
        ("through t (m, n); reader r (n);", "undriven m"),
        ("through t (a, n); not (n, a);", "multiple-drivers n"),
        ("through t (m, n); not (n, a); reader r (m);", "undriven m"),
        ("through t (m, n); not (m, n);", "loop m"),
        ("crossed c (a, n, n, m);", ""),
        ("crossed c (m, n, n, m);", "loop m"),
        ("powered p (a, vdd); well w (a, vdd);", ""),
        ("well w (a, a);", "unknown-pin w/b/VNW"),
        ("reader r (a); assign n = r.i, m = r.j;", "undeclared r.j"),
        ("reader r ();", "undriven r/i"),
        ("mute m (n);", ""),
        ("mute m (n); reader r (n);", "undriven n"),
        ("faulty f (), g ();", "undriven f/lost"),
        ("wide #(4) u (w); wide v (a); wide x (w[1:0]); defparam x.W = 2;", ""),
        ("wide #(.W(2)) u (w);", "width u/i"),
        ("wire i = a; through t (.*, .o(n)); reader r (.i(n));", ""),
    ] {
        assert_eq!(found(body), expected, "{body}");
    }
}

#[test]
fn a_finding_has_its_place_and_a_check_its_limits() {
    let text =
        in_top("wire [1:0] n;\nBUF u (.A(n[1]));\nOTHER v (a); TAP t ();\nalways @(a) begin end");
    let checked = with_circuit(&text, |circuit| circuit.check().unwrap());
    let line = "test.v:4: undriven: n[1] has no driver, and is read by u/A";
    assert_eq!(checked.findings[0].to_string(), line);
    assert_eq!(checked.undefined, ["OTHER"]);
    assert!(checked.gaps[0].message.contains("behavioural"));
}

#[test]
fn huge_widths_are_refused_and_long_chains_are_not() {
    for body in
        ["wire [2147483647:0] n;", "BUF u (.A({2147483647{a}}));", "BUF u [2147483647:0] ();"]
    {
        let error = with_circuit(&in_top(body), |circuit| circuit.check().unwrap_err());
        assert_eq!(error.place().unwrap().line, 3, "{error}");
    }
    assert_eq!(findings(&in_top(&format!("assign n = a{};", " ^ a".repeat(50_000)))), [""; 0]);
}

fn case(name: &str, extension: &str) -> std::path::PathBuf {
    let cases = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpora/cases/cells");
    cases.join(name).with_extension(extension)
}

fn checked(text: &str, library: &Library) -> Checked {
    Circuit::link(&crate::read(text), library, None).unwrap().check().unwrap()
}

#[test]
fn the_cases_of_cells_give_their_findings() {
    let open = "test.v:2: open-input: g/Q is an input of ND, and is not connected";
    for (name, cells, expected) in [
        ("well_pins", "well_pins", None),
        ("continuation", "continuation", None),
        ("bus_bit_direction", "bus_bit_direction", None),
        ("variables", "variables", None),
        ("open_input", "cells", Some(open)),
        ("loop", "cells", Some("test.v:4: loop: n feeds itself through h/O, g/O")),
    ] {
        let mut library = Library::default();
        library.read(case(cells, "lib")).unwrap();
        let checked = checked(&std::fs::read_to_string(case(name, "v")).unwrap(), &library);
        assert_eq!(strings(checked.findings), Vec::from_iter(expected), "{name}");
        assert!(checked.undefined.is_empty() && checked.gaps.is_empty(), "{name}");
    }
}

#[test]
fn what_the_library_says_of_a_pin_is_heeded() {
    let cells = "
      cell (PU) { pin (A, B) { direction : input; } pin (A) { driver_type : pull_up; } pg_pin (P) { } }
      cell (HI) { pin (H) { direction : output; driver_type : open_drain; function : 1; } }
      cell (LO) { pin (L) { direction : output; driver_type : open_source; function : 0; } }
      cell (FF) { ff (S, N) { clocked_on : C; next_state : D; } pin (C, D) { direction : input; }
                  pin (Q) { direction : output; function : N; } }
      cell (TWO) { pin (A, B) { direction : input; } pin (X) { direction : output; function : A; }
                   pin (Y) { direction : output; function : B; } }";
    let library = parsed(cells);
    let check = |body| checked(&in_top(body), &library);
    for body in [
        "PU u (.A(n), .B(a)), v (.B(a));",
        "FF f (.C(a), .D(q), .Q(q));",
        "TWO t (.A(a), .X(n), .B(n), .Y(m));",
        "PU u (.B(a), .P(vdd)); TAP t (.P(vdd)); FILL f (.P());",
    ] {
        let checked = check(body);
        assert!(checked.findings.is_empty() && checked.undefined.is_empty(), "{body} {checked:?}");
    }
    let shorted = check("HI h (.H(n)); LO l (.L(n));").findings;
    assert_eq!(strings(shorted), ["test.v:3: multiple-drivers: n is driven by h/H, l/L"]);
    let by_position = check("FF f (n, m, a);");
    assert!(by_position.findings.is_empty());
    assert!(by_position.gaps[0].message.contains("connects FF by position"));
    let backwards = checked("module t (input a, output y); assign a = y; endmodule", &library);
    let line = "test.v:1: undriven: y has no driver, and is read by the port y";
    assert_eq!(strings(backwards.findings), [line]);
}

#[test]
fn a_loop_through_a_wide_module_is_found_where_it_is_closed() {
    let design = |closing: &str| {
        format!(
            "module top (input [99:0] a); wide u ({{a[99:1], {closing}}}, y); endmodule
             module wide (input [99:0] i, output o); assign o = ^i; endmodule"
        )
    };
    assert_eq!(findings(&design("y")), ["loop y"]);
    assert_eq!(findings(&design("a[0]")), [""; 0]);
}
