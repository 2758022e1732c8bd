import contextlib
import gzip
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
    alu.instances["U6"].bypass("A", "Y")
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
