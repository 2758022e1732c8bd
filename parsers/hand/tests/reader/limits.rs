//! Input at and past each limit, and shapes that would take for ever if anything were quadratic.

use crate::*;

fn read_whole(text: String) -> Result<Netlist, Diagnostic> {
    read(&Hand::default(), &[Source::bytes("top.v", text)], &Options::default())
}

#[test]
fn brackets_nest_up_to_the_limit() {
    let nested =
        |depth| module(&format!("assign y = {}a{};", "{".repeat(depth), "}".repeat(depth)));
    assert_eq!(read_whole(nested(256)).unwrap().counts().nets, 2);
    for depth in [257, 100_000] {
        assert_error(&read_whole(nested(depth)).unwrap_err(), 2, "limit of 256");
    }
}

#[test]
fn chains_of_operators_have_no_limit() {
    for link in ["~ ", "a | ", "a ? b : "] {
        assert_eq!(
            read_whole(module(&format!("assign y = {}a;", link.repeat(100_000))))
                .unwrap()
                .counts()
                .assigns,
            1
        );
    }
}

#[test]
fn tokens_may_be_as_long_as_the_limit() {
    for item in ["wire #;", "# u ();", "X # ();", "X u (.#(a));", "assign y = #;", "module #;"] {
        let with_name = |length| read_whole(module(&item.replace('#', &"n".repeat(length))));
        assert!(with_name((1 << 20) + 1).is_err());
        assert_eq!(with_name(1 << 20).is_ok(), item != "module #;");
    }
    let string = format!("(* a = \"{}\" *) wire w;", "s".repeat(1 << 20));
    assert_error(&read_whole(module(&string)).unwrap_err(), 2, "longer than the limit");
}

#[test]
fn runaway_macros_are_refused() {
    assert_error(&error("`define A `A\n\n`A"), 3, "recursive");
    let doubling: String = (1..60).map(|n| format!("`define M{n} `M{0}`M{0}\n", n - 1)).collect();
    assert_error(
        &read_whole(format!("`define M0\n{doubling}`M59")).unwrap_err(),
        61,
        "expands past the limit",
    );
    assert_error(
        &read_whole("`define F(x) `F(x x x x)\n`F(a)".into()).unwrap_err(),
        2,
        "past the limit",
    );
}

#[test]
fn all_macros_together_have_a_limit() {
    let uses = |count| {
        let (blanks, uses) = (" ".repeat(1 << 20), "`WIDE\n".repeat(count));
        read_whole(format!(
            "`define WIDE \"{blanks}\"\n{}",
            module(&format!("initial $display({uses});"))
        ))
    };
    uses(3).unwrap();
    assert_error(&uses(3000).unwrap_err(), 99, "macros up to here expand past the limit");
}

#[test]
fn very_long_lists_are_read() {
    const COUNT: u64 = 200_000;
    let joined = |entry: &dyn Fn(u64) -> String, between| {
        (0..COUNT).map(entry).collect::<Vec<_>>().join(between)
    };
    let counts = |text| read_whole(text).unwrap().counts();
    let names = joined(&|n| format!("n{n}"), ",");
    assert_eq!(counts(format!("module m ({names}); endmodule")).ports, COUNT);
    assert_eq!(counts(module(&format!("wire {names}; assign y = {{{names}}};"))).nets, COUNT + 1);
    assert_eq!(counts(joined(&|n| format!("module m{n}; endmodule"), " ")).modules, COUNT);
    assert_eq!(counts(module(&joined(&|n| format!("wire \\{n:/>200} ;"), ""))).nets, COUNT);
    assert_eq!(
        counts(module(&format!("always begin {} end", "x = 1;".repeat(COUNT as usize)))).opaque,
        1
    );

    let wide =
        read_whole(module(&format!("X u ({});", joined(&|n| format!(".p{n}(n[{n}])"), ","))))
            .unwrap();
    let last =
        wide.modules().flat_map(|m| m.instances()).flat_map(|i| i.connections()).last().unwrap();
    assert_eq!(
        format!("{:?}", last.expr().unwrap().operands().last().unwrap().kind()),
        "Number(\"199999\")"
    );
    assert_eq!(last.pin().unwrap(), "p199999");
}
