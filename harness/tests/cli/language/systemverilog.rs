//! The spellings of SystemVerilog that are read, the names that they leave alone, and the rest.

use gatebench_netlist::{DataType, Item, Netlist, Style};

use super::edges::{agreed, assert_refused};

#[track_caller]
fn read(body: &str) -> Netlist {
    agreed(body).unwrap_or_else(|error| panic!("{error}"))
}

fn written(netlist: &Netlist) -> String {
    let mut text = Vec::new();
    netlist.write(&mut text, Style::Compact, 1).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn short_spellings_mean_what_the_long_ones_do() {
    for (short, long) in [
        ("c u (.a, .b(c), (* k *) .\\d[0] );", "c u (.a(a), .b(c), (* k *) .\\d[0] (\\d[0] ));"),
        ("wire logic [1:0] a; input tri logic b;", "wire [1:0] a; input tri b;"),
        ("var logic a; output var logic signed b;", "var a; output var signed b;"),
        ("assign a = 4 /* ; */ 'b // x\n 1010;", "assign a = 4'b1010;"),
        ("assign a = 4/**/'h/***/f + 4 /* */ / 2;", "assign a = 4'hf + 4 / 2;"),
        (
            "endmodule : m module n; endmodule:\\n module o;",
            "endmodule module n; endmodule module o;",
        ),
    ] {
        assert_eq!(read(short).digest(), read(long).digest(), "{short}");
    }
}

#[test]
fn what_is_read_is_written_back() {
    for line in [
        "logic a, b;",
        "(* k *) logic signed [3:0] a [1:0];",
        "input logic [1:0] a;",
        "output var a;",
        "c u (.*);",
        "c u (.a(b), (* k *) .*, .c());",
        "c #(1ns, 2.5ps, 1s) u (.a('0), .b('1), .c('x), .d('Z));",
        "timeunit 1ns / 1ps;",
        "always_ff @(posedge c) begin : b q <= d; end : b",
        "(* k *) always_comb y[0] = a;",
        "always_latch if (e) q = d; else q = 0;",
        "function f; f = 1; endfunction : f",
    ] {
        let text = written(&read(&format!("{line}\nc after ();")));
        let lines: Vec<&str> = text.lines().map(str::trim).collect();
        assert_eq!(lines[1..3], [line, "c after ();"]);
    }
}

#[test]
fn its_words_stay_legal_as_names() {
    for word in ["logic", "var", "always_ff", "always_comb", "timeunit"] {
        for body in [
            "@ u (a); @ (a); @ #(1) u (a); @ u [1:0] (a), v (); (* k *) @ @ (.@(@));",
            "input @; input @, a; output @ [1:0]; wire @ = 1; wire @ [1:0][2:0], a; wire [1:0] @;",
            "wire #@ a; assign #@ a = b + (* k *) @; c #@ u (); (* @ *) wire a;",
            "endmodule module @ (input @, output wire @ [1:0], inout @);",
        ] {
            let [plain, escaped] =
                [word.to_owned(), format!("\\{word} ")].map(|name| read(&body.replace('@', &name)));
            assert_eq!(plain.digest(), escaped.digest(), "{word} in {body}");
        }
    }
    let netlist = read("logic logic; var var;");
    let declared = netlist.modules().flat_map(|module| module.items()).map(|item| match item {
        Item::Declaration(net) => (net.data_type().unwrap(), net.name().to_string()),
        _ => panic!("{item:?}"),
    });
    assert!(declared.eq([(DataType::Logic, "logic".into()), (DataType::Var, "var".into())]));
    assert_ne!(read("c u (.*);").digest(), read("c u (.\\* ());").digest());
}

#[test]
fn an_assertion_is_an_instance_with_a_warning() {
    let netlist = read("assert u (a);\nassert property (a == y); cover (a);");
    let [warning] = netlist.warnings() else { panic!("{:?}", netlist.warnings()) };
    assert_eq!((netlist.counts().instances, warning.line()), (3, 3));
    assert!(warning.message().ends_with("an instance of 'assert' (2 in all)"), "{warning}");
}

#[test]
fn near_misses_are_refused_alike() {
    [
        "c u (a, ».*);",
        "c u (.*, »a);",
        "c u (. »*);",
        "c u (.a»[0]);",
        "c #(.»*) u ();",
        "assign a = b.»*c;",
        "assign a = »'2;",
        "assign a = 4»'0;",
        "assign a = »1nsec;",
        "assign a = »1e3ns;",
        "wire var »a;",
        "logic logic »a;",
        "input integer logic »a;",
        "input always_ff »a;",
        "wire a; »: b",
        "endmodule »: ;",
        "endmodule : m »: m",
    ]
    .into_iter()
    .for_each(assert_refused);
}

#[test]
fn the_rest_is_refused_by_name() {
    for (body, name) in [
        ("typedef logic [3:0] t;", "'typedef'"),
        ("int i;", "'int'"),
        ("input bit a;", "'bit'"),
        ("parameter int W = 1;", "'int'"),
        ("import p::*;", "'import'"),
        ("check: assert property (a);", "'assert'"),
        ("endmodule interface i;", "'interface'"),
        ("endmodule package p;", "'package'"),
        ("assign a = p::b;", "a name from a package, with '::',"),
        ("assign a = '{b, c};", "an assignment pattern"),
        ("assign a = t'(b);", "a cast"),
        ("logic [1:0][3:0] a;", "a second range before a name"),
        ("wire a [4];", "a size in place of a range"),
        ("endmodule module n (bus.master b);", "an interface port"),
    ] {
        let error = agreed(body).expect_err(body).to_string();
        assert!(error.contains(&format!("{name} is SystemVerilog")), "{error}");
    }
    for body in ["logic a b;", "wire bit\nwire b;", "c u (.bit .a);"] {
        let error = agreed(body).expect_err(body).to_string();
        assert!(!error.contains("SystemVerilog"), "{error}");
    }
}

#[test]
fn an_older_standard_frees_the_later_keywords() {
    let under = |version: &str, body: &str| format!("`begin_keywords \"{version}\" {body}");
    for (version, word) in
        [("1364-2001", "uwire"), ("1364-1995", "signed"), ("1364-1995", "generate")]
    {
        let body = "wire @, a; @ u (); c @ (.@(@[0]), .b({@})); // @\nassign @ = ~@;";
        let [plain, escaped] = [word.to_owned(), format!("\\{word} ")]
            .map(|name| read(&under(version, &body.replace('@', &name))));
        assert_eq!(plain.digest(), escaped.digest(), "{word}");
    }
    let keywords = "uwire a; wire signed [1:0] b; generate if (1) c u (); endgenerate wire d;";
    assert!(written(&read(&under("1364-1995", keywords))).contains("  uwire a;\n  wire signed ["));
    assert_refused(&under("1364-2001", "wire uwire, uwire, »signed;"));
    assert_refused(&under("1364-2001", "wire uwire; `end_keywords wire »uwire;"));
    assert_refused(&under("1364-2001", &under("1364-2005", "wire »uwire;")));
}

#[test]
fn backends_agree_on_statements_with_one_or_two_tokens_changed() {
    let statements = [
        "input var logic signed [ 1 : 0 ] a , b ;",
        "(* k *) logic a [ 1 : 0 ] = '0 ;",
        "c # ( 1ns ) u ( .a , .* ) ;",
        "always_comb begin : b end : b wire logic a ;",
        "endmodule : m module n ( input logic a , output b ) ;",
    ];
    let spare: Vec<&str> =
        "logic var always_ff timeunit ( ) (* *) . .* : # ; , [ 4 'b '1 /**/ a wire"
            .split(' ')
            .collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for statement in statements.iter().cycle().take(600) {
        let mut tokens: Vec<&str> = statement.split(' ').collect();
        for _ in 0..rng.usize(1..3) {
            let at = rng.usize(..tokens.len());
            tokens.splice(at..at + rng.usize(..2), rng.choice(&spare).copied());
        }
        let _ = agreed(&tokens.join(rng.choice([" ", " ", ""]).unwrap()));
    }
}
