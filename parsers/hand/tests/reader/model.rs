//! What the views show.

use crate::*;
use gatebench_hand::netlist::{DataType, DeclarationKind, Direction, Expr, ExprKind, Item};

fn prefix_form(expr: Expr<'_>) -> String {
    let head = match expr.kind() {
        ExprKind::Net(net) => return net.name().to_string(),
        ExprKind::Name(name) => return format!("<{name}>"),
        ExprKind::Number(text) | ExprKind::String(text) | ExprKind::SystemName(text) => {
            return text.to_string();
        }
        ExprKind::Unary(operator) | ExprKind::Binary(operator) => operator.symbol().into(),
        other => format!("{other:?}"),
    };
    format!("({head} {})", expr.operands().map(prefix_form).collect::<Vec<_>>().join(" "))
}

#[test]
fn expressions_have_the_shape_that_the_standard_gives() {
    let cases = [
        ("a[3]", "(Index a 3)"),
        ("(a[ 03 ])", "(Index a 03)"),
        ("\\a[3] ", "a[3]"),
        ("a[1][P-:2]", "(PartSelectDown (Index a 1) <P> 2)"),
        ("-a ** b ** c", "(** (** (- a) b) c)"),
        (
            "a | b ^~ c & d == e < f << g + h * i",
            "(| a (~^ b (& c (== d (< e (<< f (+ g (* h i))))))))",
        ),
        (
            "a ? b ? c : d : e || f && g ? h : i",
            "(Conditional a (Conditional b c d) (Conditional (|| e (&& f g)) h i))",
        ),
        ("a & (* k *) ~& b", "(& a (~& b))"),
        ("{2{a, 8 'h F_f}}", "(Replication 2 (Concatenation a 8'hF_f))"),
        ("f(top.x, $time, 1.5e-3, \"s\")", "(Call <f> (Member <top> <x>) $time 1.5e-3 \"s\")"),
    ];
    for (text, expected) in cases {
        let netlist = netlist(module(&format!("X u (.A({text})); parameter P = 1;")));
        let connection =
            netlist.modules().flat_map(|m| m.instances()).flat_map(|i| i.connections()).next();
        assert_eq!(prefix_form(connection.unwrap().expr().unwrap()), expected);
    }
}

#[test]
fn declarations_and_instances_keep_what_they_said() {
    let netlist = netlist(
        "\nmodule m (output reg signed [0:7] q, r);\n(* keep *) tri1 (weak0, pull1) #2 t [1:0] = q;
         nand #(1, 2) g [3:0] (t, q),\n(t, r); X #(.W(4), .E()) u (); endmodule",
    );
    let module = netlist.modules().next().unwrap();
    assert_eq!((module.line(), module.ports().len()), (2, 2));
    let port = module.header_declarations().last().unwrap();
    assert_eq!(
        (port.kind(), port.data_type()),
        (DeclarationKind::Port(Direction::Output), Some(DataType::Reg))
    );
    assert!(
        port.is_signed() && port.name() == "r" && prefix_form(port.range().unwrap().right) == "7"
    );

    let Some(Item::Declaration(net)) = module.items().next() else { panic!() };
    assert_eq!(net.strength().collect::<Vec<_>>(), ["weak0", "pull1"]);
    assert_eq!(
        (net.attributes().count(), net.delays().count(), net.dimensions().count()),
        (1, 1, 1)
    );
    assert_eq!(
        net.value().unwrap().nets().next(),
        module.header_declarations().next().unwrap().net()
    );

    let [array, unnamed, cell] = module.instances().collect::<Vec<_>>()[..] else { panic!() };
    assert!(array.is_primitive() && array.range().is_some() && !cell.is_primitive());
    assert!(unnamed.name().is_empty() && unnamed.cell() == "nand" && unnamed.range().is_none());
    assert_eq!((unnamed.line(), unnamed.parameters().count()), (5, 2));
    let parameters: Vec<_> = cell
        .parameters()
        .map(|p| format!("{} {:?}", p.name.unwrap(), p.value.map(prefix_form)))
        .collect();
    assert_eq!(parameters, ["W Some(\"4\")", "E None"]);
}
