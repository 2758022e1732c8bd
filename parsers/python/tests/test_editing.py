import contextlib
import gzip
import os
import random

import gatebench
import pytest


def test_the_original_style_changes_only_the_edit(folder, netlist, alu):
    original = (folder / "chip.v").read_text()
    netlist.write(folder / "same.v.gz")
    assert gzip.decompress((folder / "same.v.gz").read_bytes()).decode() == original
    alu.instances["U7"].cell = "NAND2_X4"
    alu.instances["U9"].remove()
    netlist.write("out.v")
    expected = original.replace("NAND2 ", "NAND2_X4 ").replace(
        "  INV U9 (.A(n12), .Y());\n", ""
    )
    assert (folder / "out.v").read_text() == expected
    assert [path.read_text() for path in netlist.write_files("copies")] == [expected]


@pytest.mark.parametrize("style", ["original", "compact", "pyverilog"])
def test_every_edit_is_written(netlist, alu, style):
    gate = alu.instances["U7"]
    net = alu.add_net("eco_1")
    gate.connect("Y", "eco_1")
    alu.add_instance("BUF", "eco_buffer", {"A": "eco_1", "Z": "n12"})
    gate.name, net.name = "gate", "eco/2"
    gate.set_parameter("INIT", "4'h6")
    gate.remove_parameter("DRIVE")
    alu.instances["U6"].bypass("A", "Y", force=True)
    alu.add_port("extra", "output", (1, 0))
    alu.add_assign("extra", "bus[1:0]")
    alu.add_net("unused").remove()
    netlist.add_module("empty").copy("emptier").remove()
    netlist.remove_paths("left/U9")
    assert gate.pins == {"A": "a", "B": "bus[3]", "Y": "\\eco/2 "}
    assert netlist.cell_usage() == {"INV": 6, "BUF": 2, "NAND2": 2}
    netlist.write("out.v", style=style)
    assert gatebench.diff(gatebench.read("out.v"), netlist) == []
    changes = {
        (it.kind, it.name) for it in gatebench.diff(gatebench.read("chip.v"), netlist)
    }
    assert {
        ("instance", "eco_buffer"),
        ("port", "extra"),
        ("module", "empty"),
    } <= changes


def test_a_refused_edit_changes_nothing(netlist, alu):
    digest, gate = netlist.digest(), alu.instances["U7"]
    for edit in [
        lambda: alu.add_net("n12"),
        lambda: alu.add_instance("INV", "new", {"A": "absent"}),
        lambda: gate.connect("A", "a); X y (.A(a"),
        lambda: setattr(gate, "name", "U8"),
        lambda: alu.nets["n12"].remove(),
        alu.remove,
        lambda: gate.connect("FOO", "n12"),
        lambda: gate.connect("A", netlist.modules["chip"].nets["n"]),
        lambda: alu.add_instance("INV", "new", {"FOO": "n12"}),
        lambda: setattr(gate, "cell", "NAND2_X5"),
        lambda: setattr(gate, "attributes", {"fine": "1", "bad": "{"}),
        lambda: alu.instances["U6"].bypass("A", "Y"),
        lambda: netlist.write("absent/out.v"),
    ]:
        with pytest.raises(gatebench.Error):
            edit()
    assert netlist.digest() == digest


def test_a_stale_handle_names_nothing_else(alu):
    old, wire = alu.instances["spare_3"], alu.nets["spare_out"]
    old.remove()
    assert (
        alu.add_instance("INV", "spare_3") != old and alu.add_net("spare_out") != wire
    )
    for use in [lambda: old.name, lambda: old.pins, old.remove, lambda: wire.name]:
        with pytest.raises(gatebench.Error, match="removed"):
            use()
    assert repr(old) == "<Instance, removed>"


def test_an_iteration_survives_edits(alu):
    seen = []
    for instance in alu.instances:
        seen.append(instance.name)
        alu.add_instance("INV", instance.name + "_copy")
        if instance.name == "U6":
            alu.instances["U8"].remove()
    assert seen == ["U6", "U7", "U9", "spare_3"]


@pytest.mark.filterwarnings("ignore::gatebench.NetlistWarning")
@pytest.mark.parametrize("seed", range(20))
def test_no_sequence_of_calls_fails_but_by_an_error(netlist, seed):
    pick = random.Random(seed).choice
    words = [
        "a",
        "y",
        "n12",
        "U7",
        "left/U7",
        "right",
        "A",
        "Y",
        "INV",
        "alu",
        "bus[3]",
        "x",
        "",
        "{",
        "\udcff",
        "1'b0",
    ]
    modules = list(netlist.modules)
    instances = [it for module in modules for it in module.instances]
    nets = [it for module in modules for it in module.nets]
    calls = [
        lambda: instances.append(
            pick(modules).add_instance(
                pick(words), pick(words), {pick(words): pick(words)}
            )
        ),
        lambda: nets.append(pick(modules).add_net(pick(words), pick([None, (3, 0)]))),
        lambda: nets.append(pick(modules).add_port(pick(words), "input")),
        lambda: modules.append(pick(modules).copy(pick(words))),
        lambda: pick(modules).remove_port(pick(words)),
        lambda: pick(modules).add_assign(pick(words), pick(words)),
        lambda: pick(modules + instances + nets).remove(),
        lambda: setattr(pick(instances + nets), "name", pick(words)),
        lambda: setattr(pick(instances), "cell", pick(words)),
        lambda: pick(instances).connect(pick([*words, 0, 9]), pick(words)),
        lambda: pick(instances).set_parameter(pick(words), pick(words)),
        lambda: pick(instances).bypass("A", "Y"),
        lambda: netlist.net(pick(words)),
        lambda: netlist.remove_paths(pick(words)),
        lambda: netlist.tie_off(0),
        netlist.check,
        pick([netlist.remove_dead, netlist.uniquify, netlist.flatten]),
        lambda: pick(instances).signal(pick(words)).fan_in(),
        lambda: pick(instances).remove_pin(pick(words)),
        netlist.pin_columns,
    ]
    for _ in range(150):
        with contextlib.suppress(gatebench.Error):
            pick(calls)()
    if netlist.modules:
        netlist.write("out.v")
        assert (
            gatebench.diff(gatebench.read("out.v", liberty="cells.lib"), netlist) == []
        )


def test_pins_are_removed_and_renamed(alu):
    buffer = alu.add_instance("DLY", "b", {"I": alu.nets["a/b"], "O": ""})
    buffer.cell = "BUF"
    assert buffer.pins == {"A": "\\a/b ", "Z": ""}
    buffer.remove_pin("Z")
    buffer.connect("A", "a")
    buffer.connect("A", alu.nets["a/b"].name)
    assert buffer.pins == {"A": "\\a/b "}


def test_a_wide_instance_shows_its_edits(alu):
    wide = alu.add_instance("RAM", "r", {f"p{at}": "a" for at in range(40)})
    expected = dict(wide.pins)
    for at in range(12):
        wide.connect(f"q{at}", "y")
        wide.remove_pin(f"p{at}")
        wide.remove_pin(f"p{39 - at}")
        del expected[f"p{at}"], expected[f"p{39 - at}"]
        expected[f"q{at}"] = "y"
        assert wide.pins == expected


def test_a_list_by_position_grows_with_the_ports(netlist, alu):
    alu.add_port("extra", "input")
    assert netlist.instance("right").pins == {0: "n", 1: "bus", 2: "y", 3: ""}


def test_a_finding_on_an_added_instance_is_at_its_module(netlist, alu):
    alu.add_net("floating")
    alu.add_instance("INV", "new", {"A": "floating"})
    assert [(it.kind, it.line) for it in netlist.check()] == [("undriven", alu.line)]


def test_a_defparam_shows_among_the_parameters(folder):
    (folder / "m.v").write_text("module m; X u (); defparam u.P = 1; endmodule")
    instance = gatebench.read("m.v").instance("u")
    instance.set_parameter("P", "2")
    assert instance.parameters == {"P": "2"}


def test_names_attributes_and_assigns_are_edited(folder, netlist, alu):
    alu.name = "core"
    alu.attributes["note"] = '"x"'
    alu.instances["U9"].attributes = {"dont_touch": ""}
    alu.add_assign(alu.add_net("w"), "a")
    alu.remove_assign("w")
    assert netlist.remove_dead() == 1
    netlist.write("out.v")
    text = (folder / "out.v").read_text()
    for part in (
        '(* note = "x" *) module core',
        "(* dont_touch *) INV U9",
        "core left",
    ):
        assert part in text
    assert "assign" not in text


def test_the_working_folder_may_change(folder):
    (folder / "w").mkdir()
    (folder / "w/x.vh").write_text("wire w;\n")
    (folder / "w/c.v").write_text('module m;\n`include "x.vh"\nendmodule\n')
    netlist = gatebench.read("w/c.v")
    os.chdir("w")
    netlist.write("o.v")
    assert (folder / "w/o.v").read_text() == (folder / "w/c.v").read_text()


def test_an_emptied_module_is_tied_off_as_by_the_command(netlist, alu):
    for instance in alu.instances:
        instance.remove()
    assert netlist.tie_off(1) == 1 and alu.assigns == [("y", "1'b1")]


def test_a_signal_starts_from_where_its_handle_was_found(netlist, alu):
    (load,) = netlist.instance("left/U8").signal("Y").loads
    assert [pin.path for pin in load.instance.signal("Y").loads] == ["right/U7/A"]
    assert alu.instances["U6"].signal("Y").path == "left/U6/Y"
    with pytest.warns(gatebench.NetlistWarning, match="several instances"):
        alu.instances["U8"].signal("Y")
