//! What `diff_logic` sees through, and where it says that two designs part.

use crate::{parsed, read};
use gatebench_circuit::{Circuit, Library, LogicCompared, Verdict, diff_logic};

fn library() -> Library {
    let cell = |name: &str, inputs: &str, rest: &str| {
        format!(
            "cell ({name}) {{ pg_pin (VDD) {{ }} pin ({inputs}) {{ direction : input; }} {rest} }}"
        )
    };
    let out = |pin: &str, function: &str| {
        format!("pin ({pin}) {{ direction : output; function : \"{function}\"; }}")
    };
    let ff = |data: &str, more: &str| {
        format!("ff (S, N) {{ clocked_on : C; next_state : \"{data}\"; {more} }}")
    };
    let gate = "statetable (\"C E\", M) { table : \"L L : - : L, L H : - : H, H - : - : N\"; }
        pin (G) { direction : output; state_function : \"C M\"; }";
    let cells = [
        cell("BUF", "A", &out("Y", "A")),
        cell("BIG", "I", &out("Z", "I")),
        cell("INV", "A", &out("Y", "!A")),
        cell("ND", "A, B", &out("Y", "!(A B)")),
        cell("ND8", "A, B", &out("Y", "!A + !B")),
        cell("AN", "A, B", &out("Y", "A B")),
        cell("AN3", "A, B, C", &out("Y", "A B C")),
        cell("MX", "A, B, S", &out("Y", "A !S + B S")),
        cell("HA", "A, B", &(out("S", "A ^ B") + &out("C", "A B"))),
        cell("TRI", "A, E", "pin (Y) { direction : output; function : A; three_state : \"!E\"; }"),
        cell("FF", "C, D", &(ff("D", "") + &out("Q", "S") + &out("QN", "N"))),
        cell("FFN", "C, D", &(ff("!D", "") + &out("QN", "S"))),
        cell("FFR", "C, D, R", &(ff("D", "clear : R;") + &out("Q", "S"))),
        cell("SFF", "C, D, SI, SE", &(ff("D !SE + SI SE", "") + &out("Q", "S"))),
        cell("LAT", "C, D", &("latch (S, N) { enable : C; data_in : D; }".to_owned() + &out("Q", "S"))),
        cell("ICG", "C, E", gate),
        cell("RAM", "A", "pin (Q) { direction : output; }"),
        cell("DIODE", "A", ""),
        format!("cell (TIE) {{ {} {} }}", out("H", "1"), out("L", "0")),
        "type (two) { bit_from : 1; bit_to : 0; }
         cell (FF2) { ff_bank (S, N, 2) { clocked_on : C; next_state : D; } pin (C) { direction : input; }
           bus (D) { bus_type : two; direction : input; }
           bus (Q) { bus_type : two; direction : output; function : S; } }"
            .to_owned(),
    ];
    parsed(&cells.concat())
}

/// `CELL u(A=a Y=y)` is short for `CELL u(.A(a), .Y(y))`. A body may start with more ports and a `|`.
fn design(body: &str) -> String {
    let (ports, body) = body.split_once(" | module ").map_or(("", body), |it| it);
    let pins = |list: &str| {
        let pin = |pin: &str| pin.split_once('=').map(|(pin, net)| format!(".{pin}({net})"));
        let pins: Option<Vec<_>> = list.split(' ').map(pin).collect();
        pins.map_or(list.to_owned(), |it| it.join(", "))
    };
    let expanded = body.split_inclusive(['(', ')']).map(|piece| match piece.strip_suffix(')') {
        Some(list) => pins(list) + ")",
        None => piece.to_owned(),
    });
    let body = String::from_iter(expanded);
    format!("module top (input a, b, c, output y, z{ports});\n{body}\nendmodule\n")
}

fn compare(old: &str, new: &str, library: &Library) -> LogicCompared {
    let netlists = [old, new].map(read);
    let [old, new] = netlists.each_ref().map(|it| Circuit::link(it, library, None).unwrap());
    diff_logic(&old, &new).unwrap()
}

fn said(old: &str, new: &str, library: &Library) -> Vec<String> {
    let differences = compare(&design(old), &design(new), library).compared.differences;
    differences.iter().map(|it| format!("{}: {} {}", it.kind.name(), it.name, it.message)).collect()
}

fn assert_all_same(pairs: &[(&str, &str)], library: &Library) {
    let told = |&(old, new): &(&str, &str)| {
        let found = [said(old, new, library), said(new, old, library)].concat();
        (!found.is_empty()).then(|| format!("{new}\n  {found:?}\n"))
    };
    let failures: String = pairs.iter().filter_map(told).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn what_a_flow_does_is_seen_through() {
    let nand = "ND g(A=a B=b Y=y);";
    let flop = "FF f(C=c D=a Q=y);";
    let pairs = [
        (nand, "BIG u(I=a Z=n); ND8 g(A=b B=n Y=m); INV i(A=m Y=k), j(A=k Y=o); assign y = o;"),
        (nand, "AN h(A=a B=b Y=n); INV i(A=n Y=y); DIODE d(A=a); ND dead(A=a B=o Y=o);"),
        (nand, "MX g(A=1'b1 B=n S=b Y=y); not (n, a); FF spare(C=c D=a Q=q);"),
        (nand, ", inout v, input w | module ND g(A=a B=b Y=y VDD=v VNW=v); TAP t(P=v); FILL f();"),
        ("AN g(A=a B=b Y=y); assign z = y;", "HA g(A=a B=b C=y); AN clone(A=b B=a Y=z);"),
        ("assign y = 1, z = 0;", "TIE t(H=y L=n); BUF u(A=n Y=z);"),
        ("BUF u(A=a Y=y);", "BUF u(A=a Y=y), parallel(A=a Y=y);"),
        (flop, "FF f(C=k D=a QN=n); INV i(A=n Y=y); BUF t(A=c Y=k);"),
        (flop, "FFN f(C=c D=a QN=n); INV i(A=n Y=y);"),
        (flop, "SFF f(C=c D=a SI=b SE=1'b0 Q=y);"),
        (flop, "FFR f(C=c D=a R=1'b0 Q=y);"),
        (
            "ICG g(C=c E=b G=k); FF f(C=k D=a Q=y); assign z = y;",
            "ICG g(C=c E=b G=k), g2(C=c E=b G=l); FF f(C=k D=a Q=y), f2(C=l D=a Q=z);",
        ),
        ("FF2 f(C=c D={a,b} Q={y,z});", "FF2 f(C=c D={n,b} Q={y,z}); BUF u(A=a Y=n);"),
        (
            "TRI t(A=a E=b Y=y), u(A=c E=a Y=y);",
            "TRI u(A=c E=a Y=n); bufif1 (n, a, b); assign y = n;",
        ),
        (
            "ND g(A=a B=z Y=y), h(A=b B=y Y=z);",
            "ND g(B=a A=n Y=y), h(A=b B=y Y=z); BUF u(A=z Y=n);",
        ),
        ("INV i(A=y Y=y);", "INV i(A=n Y=y); BUF u(A=y Y=n);"),
        ("RAM r(A=a Q=y);", "RAM r(A=n Q=m VDD=v); BUF u(A=a Y=n), w(A=m Y=y);"),
        (
            "X x(P=a Q=n); X w(P=n Q=y R=0);",
            "X x(P=a Q=n VDD=v), w(P=m Q=k R=l); BUF u(A=n Y=m VDD=v), o(A=k Y=y); TIE t(L=l);",
        ),
        (
            r"FF \u/f[0] (C=c D=a Q=y);",
            "m u(c, a, y); endmodule module m(input k, i, output o); FF f[0:0](C=k D=i Q=o);",
        ),
        (r"FF \u.f[0] (C=c D=a Q=y);", "FF u_f_0_(C=c D=a Q=y);"),
        (
            "reg r; always @(a) r = a; ND g(A=r B=b Y=y);",
            "reg r; always @(a) r = a; ND8 g(B=r A=b Y=y);",
        ),
        (
            "assign y = a; generate assign z = b; endgenerate",
            "generate assign z = b; endgenerate assign y = a;",
        ),
    ];
    assert_all_same(&pairs, &library());
}

#[test]
fn gates_and_operators_need_no_library() {
    let pairs = [
        ("nand (y, a, b, c);", "assign n = a & b, m = n & c, y = ~m;"),
        ("xnor (y, a, b, c);", "assign y = ~(c ^ a ^ b);"),
        ("and g(y, a, b); X u(P=y Q=z);", "assign y = b && a; X u(P=y Q=z);"),
        ("buf (y, z, n); X u(Q=n);", "X u(Q=y); assign z = y;"),
        ("notif0 (y, a, b);", "assign n = ~a, y = b ? 1'bz : n;"),
        ("assign {y, z} = {a, b} | c;", "or (z, b, c); assign y = a;"),
        ("assign {y, z} = a + b;", "and (y, a, b); xor (z, a, b);"),
        ("assign y = {a, b} == 2;", "assign y = a & !b;"),
        ("assign y = {a, b} < c; pullup (z);", "pullup p(z); buf (n, c); assign y = {a, b} < n;"),
    ];
    assert_all_same(&pairs, &Library::default());
}

#[test]
fn a_fault_is_named_where_it_is_and_once() {
    let chain = "ND g(A=a B=b Y=n); MX h(A=n B=c S=a Y=m); FF f(C=c D=m Q=y); AN k(A=n B=m Y=z);";
    let library = library();
    let mut failures = String::new();
    for (from, to, expected) in [
        ("B=b", "B=c", "connection: g/B was on b and is now on c; z differs"),
        ("ND g", "AN g", "cell: g was ND and is now AN; z differs"),
        ("B=b", "B=1'b0", "connection: g/B was on b and is now on 1'b0; z differs"),
        ("B=b", "B=z", "connection: g/B was on b and is now on k/Y; g differs"),
        (
            "B=b",
            "B=lost",
            "connection: g/B was on b and is now on the undriven net lost; the logic is not shown",
        ),
        (
            "Y=n);",
            "Y=o); INV i(A=o Y=n);",
            "connection: i/Y feeds k/A, which was on g/Y and is now on g/Y through i, which is the inverse",
        ),
        (
            "Y=n);",
            "Y=o); BUF i(A=b Y=n);",
            "connection: i/Y feeds k/A, which was on g/Y and is now on b through i",
        ),
        ("Q=y", "QN=y", "connection: y was on f/Q and is now on f/QN, which is the inverse"),
        ("f(C=c", "f(C=b", "connection: f/C was on c and is now on b; f differs"),
        ("FF f", "LAT f", "cell: f was FF and is now LAT"),
        ("FF f(", "FFR f(R=a ", "cell: f was FF and is now FFR"),
        (
            "Y=z);",
            "Y=z); INV short(A=a Y=z);",
            "connection: z was on k/Y and is now on the net of k/Y, short/Y",
        ),
        (
            "Y=z);",
            "Y=z); X x(P=a);",
            "instance: x (X) was added or renamed, and its function is not known",
        ),
        (
            "Y=z);",
            "Y=o); FF late(C=c D=o Q=z);",
            "instance: late (FF) was added or renamed, and holds state",
        ),
        ("Y=z);", "Y=o); ND extra(A=o B=b Y=z);", "logic: extra (ND) stands in place of k/Y"),
        ("ND g", ", input d | module ND g", "port: d was added"),
    ] {
        let faulty = chain.replacen(from, to, 1);
        let found = said(chain, &faulty, &library);
        let is_seen_backwards = !said(&faulty, chain, &library).is_empty();
        if !(found.len() == 1 && found[0].starts_with(expected) && is_seen_backwards) {
            failures += &format!("{to}: {found:?}\n");
        }
    }
    assert!(failures.is_empty(), "{failures}");
    let retied = said("TIE t(H=y);", "TIE u(L=y);", &library);
    assert_eq!(retied, ["connection: y was on t/H and is now on u/L, which is the inverse"]);
}

#[test]
fn what_only_looks_alike_is_not_the_same() {
    let library = library();
    for (old, new) in [
        ("TRI t(A=a E=b Y=y);", "TRI t(A=a E=b Y=n); BUF u(A=n Y=y);"),
        ("TRI t(A=a E=b Y=y);", "TRI t(A=b E=a Y=y);"),
        ("assign y = 0;", "xor (y, n, m);"),
        ("FF2 f(C=c D={a,b} Q={y,z});", "FF2 f(C=c D={a,b} Q={z,y});"),
        ("FF f(C=c D=a Q=y); assign z = y;", "FF f(C=c D=a Q=y), g(C=b D=a Q=z);"),
        ("FF f(C=c D=a Q=y), g(C=c D=b);", "FF f(C=c D=a Q=y), g(C=c D=a);"),
        ("ICG g(C=c E=b G=y);", "ICG g(C=c E=a G=y);"),
        ("INV i(A=y Y=y);", "BUF i(A=y Y=y);"),
        ("X #(1) x(P=y);", "X #(2) x(P=y);"),
        ("X x(P=n); assign y = n;", "X x(P=n); assign n = y;"),
        ("X x(P=n), w(P=m); assign m = n;", "X x(P=n), w(P=m); assign n = m;"),
        ("supply1 v; supply0 g; X x(P=v Q=y);", "supply1 v; supply0 g; X x(P=g Q=y);"),
        ("supply1 v; X x(P=v Q=y);", "supply1 v; X x(Q=y);"),
        ("X x(Q=y);", "supply1 v; X x(EN=v Q=y);"),
        ("X x(Q=y);", ", input v | module X x(EN=v Q=y); BUF u(VDD=v);"),
        ("X x(Q=y);", "X x(VDD_OK=v Q=y); BUF u(VDD=v);"),
        ("X x(EN=v Q=y); BUF u(VDD=v), w(VDD=g);", "X x(EN=g Q=y); BUF u(VDD=v), w(VDD=g);"),
        ("INV u(A=v Y=y VDD=v), w(VDD=g);", "INV u(A=g Y=y VDD=v), w(VDD=g);"),
        ("ND g(a, , y);", "supply1 v; ND g(a, v, y);"),
        (
            "m u(q=y); endmodule module m(input e, output q);",
            "supply1 v; m u(e=v q=y); endmodule module m(input e, output q);",
        ),
        ("BUF u(A=a Y=y);", "BUF u(A=a Y=y MORE=b);"),
        ("ND g(a, b, y);", "ND g(b, a, y);"),
        ("assign y = 1;", ", input v | module BUF u(A=v Y=y VDD=v);"),
        ("ND u(A=a B=b); assign y = u.Y;", "AN u(A=a B=b); assign y = u.Y;"),
        (", input [1:0] w | module assign y = w[0];", ", input [0:1] w | module assign y = w[0];"),
    ] {
        assert!(!said(old, new, &library).is_empty(), "{new}");
        assert!(!said(new, old, &library).is_empty(), "{new}");
        assert_all_same(&[(old, old), (new, new)], &library);
    }
    // Delays and the order of ports are no part of the logic.
    for pair in crate::soundness::simulated_faults() {
        let [old, new] = pair.map(|it| it.replace("@ ", " "));
        let is_same = |old, new| compare(old, new, &library).compared.differences.is_empty();
        assert_eq!(is_same(&old, &new), old.contains("#2") || new.contains("e, s"), "{old}");
        assert!(is_same(&old, &old) && is_same(&new, &new), "{old}");
    }
}

#[test]
fn restructured_logic_is_not_shown_and_the_rest_is_counted() {
    let [old, new] = ["AN3 g(A=a B=b C=c Y=y);", "AN h(A=a B=b Y=n), k(A=n B=c Y=y);"].map(design);
    let compared = compare(&old, &new, &library()).compared;
    let Verdict::NotShown(first) = compared.verdict() else { panic!("{compared:?}") };
    assert_eq!(
        first.to_string(),
        "test.v:2: logic: h in top (AN) is new logic; the logic is not shown to be the same"
    );
    let new =
        ", input v | module ND8 g(A=a B=b Y=n VDD=v); BUF u(A=n Y=y); DIODE d(A=a); TAP t(P=v);";
    let seen = compare(&design("ND g(A=a B=b Y=y);"), &design(new), &library()).seen_through;
    assert_eq!([seen.buffers, seen.fillers, seen.power_ports], [[0, 1], [0, 2], [0, 1]]);
    assert_eq!(seen.resized, 1);
}

#[test]
fn long_chains_are_followed_and_endless_designs_refused() {
    let chain = |first: &str| {
        let links = (0..30_000).map(|at| format!("not (n{}, n{at});", at + 1));
        format!("assign n0 = {first}, y = n30000; {}", String::from_iter(links))
    };
    assert_eq!(said(&chain("a"), &chain("b"), &Library::default()).len(), 1);
    let level = |at| format!("module m{at} (input a); m{} u (a), v (a); endmodule ", at + 1);
    let (netlist, library) = (read(&(0..60).map(level).collect::<String>()), Library::default());
    let circuit = Circuit::link(&netlist, &library, None).unwrap();
    assert!(diff_logic(&circuit, &circuit).unwrap_err().message().contains("more than"));
}

#[test]
fn a_cell_that_is_described_in_part_is_no_filler() {
    let library = library();
    let stub = |ports: &str, body: &str| {
        format!(
            "module m({ports}); {body} endmodule module top(input a, output y); m u(.p(a), .q(y)); endmodule"
        )
    };
    for (old, new) in [
        (design("DIODE d(A=a Y=y);"), design("DIODE d(A=b Y=y);")),
        (stub("", ""), stub("", "").replace(" m(", " k(").replace(" m u", " k u")),
        (
            stub("p, q", "input p; output q; supply1 q;"),
            stub("p, q", "input p; output q; supply0 q;"),
        ),
        (stub(".p(i), .q(i)", "inout i;"), stub(".p(i), .q(k)", "inout i, k;")),
    ] {
        assert!(!compare(&old, &new, &library).compared.differences.is_empty(), "{new}");
        assert!(compare(&new, &new, &library).compared.differences.is_empty(), "{new}");
    }
    let diode = ", inout v | module DIODE d(A=a WELL=v); BUF u(A=a Y=y VDD=v);";
    assert_all_same(&[("assign y = a;", diode)], &library);
}

#[test]
fn the_defaults_of_a_stub_count_where_an_instance_takes_them() {
    for (given, old, new, is_same) in [
        ("", "A = 0", "A = 1", false),
        ("#(.A(2))", "A = 1, B = A", "A = 1, B = 1", false),
        ("#(7)", "[1:0] A = 0", "[2:0] A = 0", false),
        ("#(.A(2))", "A = 0", "A = 1", true),
        ("", "A = 2", "A = 4'd1 + 4'd1", true),
    ] {
        let [old, new] = [old, new].map(|defaults| {
            let stub = format!("module m #(parameter {defaults}) (output q); endmodule");
            format!("{stub} module top (output y); m {given} u (y); endmodule")
        });
        assert_eq!(
            compare(&old, &new, &library()).compared.differences.is_empty(),
            is_same,
            "{new}"
        );
    }
}
