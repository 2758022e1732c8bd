//! Where errors and warnings point, and what they say.

use crate::*;

#[test]
fn an_error_shows_its_line_with_a_marker() {
    let expected = "top.v:2:20: error: expected ',' or ')', found ';' (instance 'i0', module 'm')
  |  INV i0 (.A(a[0])  ;
  |                    ^
  = hint: a '(' in this statement is not closed";
    assert_eq!(error(module("\tINV i0 (.A(a[0])  ;")).to_string(), expected);
}

#[test]
fn a_long_line_is_clipped_and_control_bytes_are_not_passed_on() {
    let names = "a, ".repeat(1000);
    let error = error(module(&format!("wire {names}\x1b[2J {names};")));
    assert_eq!(error.column(), 3006);
    assert!(error.to_string().len() < 400 && !error.to_string().contains('\x1b'), "{error}");
}

#[test]
fn items_must_stand_in_their_place() {
    assert_error(&error("\nwire a;\nmodule m; endmodule"), 2, "expected 'module'");
    assert_error(&error("module m; endmodule\nendmodule"), 2, "expected 'module'");
    assert_error(&error(module("module n (;")), 2, "inside module 'm'");
    assert_error(&error(module("primitive p; endprimitive")), 2, "inside module 'm'");
    assert_error(&error("module m;\nwire a;\n\n"), 2, "expected 'endmodule'");
}

#[test]
fn gates_need_their_terminals_by_position() {
    for gate in ["and g ();", "and g (.A(a));", "and g (y, , a);"] {
        assert_error(&error(module(gate)), 2, "gate primitive");
    }
}

#[test]
fn keywords_are_not_names() {
    for item in ["X u (.A(wire));", "X u (.input(a));", "X u (a, reg);", "wire a, \\ ;"] {
        assert_eq!(error(module(item)).line(), 2);
    }
    assert_eq!(netlist(module("cell design (.library(use));")).counts().instances, 1);
}

#[test]
fn each_file_of_a_design_must_bring_something() {
    let read = |texts: &[&str]| {
        let sources: Vec<_> =
            texts.iter().zip(1..).map(|(text, n)| Source::bytes(format!("{n}.v"), *text)).collect();
        read(&Hand::default(), &sources, &Options::default())
    };
    let top = "module m; `C u (); endmodule";
    assert_eq!(read(&["`define C INV", top]).unwrap().counts().instances, 1);
    assert_error(&read(&["`define C INV"]).unwrap_err(), 1, "no module");
    assert_error(
        &read(&["`define C INV", top, "// none"]).unwrap_err(),
        1,
        "3.v:1:1: error: no module",
    );
    assert_error(&read(&["module m;", "endmodule"]).unwrap_err(), 1, "1.v");

    let twice = read(&["`define C INV", top, top]).unwrap();
    assert_eq!(twice.counts().modules, 2);
    assert_error(
        &twice.warnings()[0],
        1,
        "3.v:1:1: warning: module 'm' is defined twice, first at 2.v:1:1",
    );
}

#[test]
fn a_missing_file_is_named() {
    let error =
        read(&Hand::default(), &[Source::file("no/such.v")], &Options::default()).unwrap_err();
    assert_error(&error, 1, "no/such.v:1:1: error: cannot read");
}

#[test]
fn hints_name_the_real_cause() {
    assert_error(&error(module("assign y = s == 1'b1?a:b;")), 2, "put a space before it");
    assert_error(&error(module("INV")), 3, "is not complete");
    assert_error(&error(module("INV (* keep *) u ();")), 2, "found an attribute");
}
