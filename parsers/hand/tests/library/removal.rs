//! Removal, and the pins on a net.

use crate::{parse, parse_body, written, written_body};
use gatebench_netlist::{Removal, Style};

#[track_caller]
fn without_x(body: &str) -> String {
    let mut netlist = parse_body(body);
    netlist.remove(&Removal::default().instance("x*"));
    written_body(&netlist)
}

#[test]
fn wires_go_only_if_nothing_else_needs_them() {
    let body = "input p; wire own, shared, unused, read, driven = 1; assign y = read; \
                C x1 (p, own, implicit, {shared[1], read}, driven), u (shared), x2 (own), v ();";
    let mut netlist = parse_body(body);
    let removed =
        netlist.remove(&Removal::default().instance("x?").instance("x1").instance("z").cell("D*"));
    assert_eq!(
        written_body(&netlist),
        "input p; wire shared, unused, read, driven = 1; assign y = read; C u (shared), v ();"
    );
    assert_eq!((removed.instances, removed.nets, removed.nets_that_lost_a_pin), (2, 2, 4));
    assert_eq!(
        (removed.unmatched_cells, removed.unmatched_instances),
        (vec!["D*".into()], vec!["z".into()])
    );
}

#[test]
fn what_is_left_of_a_statement_does_not_join_the_one_before() {
    assert_eq!(
        without_x("tri a; wire b, c; A u (); B x (b), v ();"),
        "tri a; wire c; A u (); B v ();"
    );
}

#[test]
fn nets_that_kept_text_mentions_stay() {
    assert_eq!(
        without_x(r"wire a, b; C x (a, b, c); initial $display(\a , c, /* b */ 1);"),
        r"wire c; wire a; initial $display(\a , c, /* b */ 1);"
    );
}

#[test]
fn an_implicit_net_that_is_still_read_gains_a_declaration() {
    assert_eq!(
        without_x("C x (p, a, b, c); assign y = a, d = p; wire w = b; C u (a, c), x2 (d);"),
        "wire a; wire b; assign y = a; assign d = p; wire w = b; C u (a, c);"
    );
}

#[test]
fn a_gained_declaration_has_the_default_net_type() {
    let module =
        |name| format!("module {name} (output y); C x (n, y); assign y = n | y; endmodule\n");
    let text = ["`default_nettype tri1\n", &module("a"), "`resetall\n", &module("b")].concat();
    let mut netlist = parse(&text);
    netlist.remove(&Removal::default().instance("x"));
    let text = written(&netlist, Style::Compact);
    let declared: Vec<_> = text.lines().filter(|line| line.ends_with(" n;")).collect();
    assert_eq!(declared, ["  tri1 n;", "  wire n;"]);
    assert!(!text.contains("wire y") && !text.contains("tri1 y"));
}

#[test]
fn hierarchical_names_are_followed() {
    let text = "module leaf; wire seen; C x (seen); C y (); defparam x.P = 1, y.P = 2; endmodule
                module top; leaf a [1:0] (); assign o = a[0].seen;
                  defparam a[1].x.P = 3, a[0].y.P = 4, top.a[0].x.P = 5, a[0].x = 6;
                endmodule";
    let mut netlist = parse(text);
    assert_eq!(netlist.remove(&Removal::default().instance("x")).defparams, 3);
    let text = written(&netlist, Style::Compact);
    let defparams: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("  defparam ")).collect();
    assert_eq!(defparams, ["y.P = 2;", "a[0].y.P = 4;", "a[0].x = 6;"]);
    assert!(text.contains("wire seen;"));
}

#[test]
fn each_connection_to_a_net_is_one_pin() {
    let netlist = parse(
        "module m; C u (.A(n[0]), .B(o), .C({n[1], n[2]})), v (.D(n)); endmodule
                         module other; C w (.A(n)); endmodule",
    );
    let modules: Vec<_> = netlist.modules().collect();
    let index = modules[0].pin_index();
    let pins_on_n = |module: usize| -> Vec<String> {
        let net = modules[module].nets().find(|net| net.name() == "n").unwrap();
        index
            .on(net)
            .map(|pin| format!("{}.{}", pin.instance.name(), pin.connection.pin().unwrap()))
            .collect()
    };
    assert_eq!(pins_on_n(0), ["u.A", "u.C", "v.D"]);
    assert!(pins_on_n(1).is_empty());
}
