//! Ids, shapes, places and look-up by name.

use crate::{parse, parse_body};
use gatebench_hand::Hand;
use gatebench_netlist::backend::read_in_chunks;
use gatebench_netlist::{Item, Options, Removal, Source};

#[test]
fn ids_survive_a_removal_and_never_name_another_part() {
    let mut netlist = parse_body("wire a, b, c; BUF u1 (a, b); INV u2 (c, b), u3 (c, p);");
    let module = netlist.find_module("m").unwrap();
    let instances = ["u1", "u2", "u3"].map(|name| module.find_instance(name).unwrap().id());
    let nets = ["a", "b", "c"].map(|name| module.find_net(name).unwrap().id());
    netlist.remove(&Removal::default().instance("u1").instance("u2"));

    let names = instances.map(|id| netlist.instance(id).map(|found| found.name().to_string()));
    assert_eq!(names, [None, None, Some("u3".into())]);
    let names = nets.map(|id| netlist.net(id).map(|found| found.name().to_string()));
    assert_eq!(names, [None, None, Some("c".into())]);
    let module = netlist.module(instances[0].module()).unwrap();
    assert!(module.find_instance("u1").is_none() && module.find_net("a").is_none());
    assert_eq!(module.find_net("c").unwrap().id(), nets[2]);
}

#[test]
fn a_name_finds_the_first_part_that_has_it() {
    let mut netlist = parse(
        "module m (p); parameter k = 1; input p; wire p; A u (); B u (); not (p, q); endmodule
               module m; endmodule",
    );
    let module = netlist.find_module("m").unwrap();
    assert_eq!(module.id().index(), 0);
    assert_eq!(module.find_instance("u").unwrap().cell(), "A");
    assert!(module.find_instance("").is_none() && module.find_net("k").is_none());
    let by_index: Vec<_> = (0..=module.net_bound()).filter_map(|at| module.net_at(at)).collect();
    assert_eq!(by_index, ["p", "q"].map(|name| module.find_net(name).unwrap()));

    netlist.remove(&Removal::default().cell("A"));
    assert_eq!(netlist.find_module("m").unwrap().find_instance("u").unwrap().cell(), "B");
}

#[test]
fn shapes_are_numbered_by_first_use_on_any_number_of_threads() {
    let body: String = (0..400).map(|n| format!("C{} u (.P{}(a));\n", n % 7, n % 3)).collect();
    let sources = [Source::bytes("top.v", format!("module m; {body} endmodule"))];
    for threads in [1, 5] {
        let mut options = Options::default();
        options.threads = threads;
        let netlist = read_in_chunks(&Hand::default(), &sources, &options, 50).unwrap();
        assert_eq!(netlist.shapes().len(), 21);
        for (n, instance) in netlist.modules().flat_map(|module| module.instances()).enumerate() {
            let shape = instance.shape();
            assert_eq!(shape.index(), n % 21);
            assert_eq!(shape.cell().to_string(), format!("C{}", n % 7));
            assert_eq!(shape.pins().next().flatten().unwrap().to_string(), format!("P{}", n % 3));
        }
    }
}

#[test]
fn declarations_and_assignments_know_their_lines() {
    let netlist = parse_body("wire a,\n b;\n\nwire c;\nassign {a, b} = c,\n c = 1;");
    let line = |item| match item {
        Item::Declaration(declaration) => (declaration.file(), declaration.line()),
        Item::Assign(assignment) => (assignment.file(), assignment.line()),
        _ => unreachable!(),
    };
    let lines: Vec<_> = netlist.modules().flat_map(|module| module.items()).map(line).collect();
    assert_eq!(lines, [2, 2, 5, 6, 7].map(|line| ("test.v".as_ref(), line)));
}
