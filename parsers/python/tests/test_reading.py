import gzip
import pickle

import gatebench
import pytest


def test_collections_iterate_count_and_index(netlist, alu):
    assert [module.name for module in netlist.modules] == ["alu", "chip"]
    assert [it.name for it in alu.instances] == ["U6", "U7", "U8", "U9", "spare_3"]
    assert [net.name for net in alu.nets] == [
        "a",
        "bus",
        "y",
        "n12",
        "a/b",
        "spare_out",
    ]
    assert [len(netlist.modules), len(alu.instances), len(alu.nets)] == [2, 5, 6]
    gate = alu.instances["U7"]
    assert "U7" in alu.instances and gate in alu.instances
    assert gate not in netlist.modules["chip"].instances and 7 not in alu.instances
    assert alu.instances.get("U70") is None
    with pytest.raises(KeyError, match="no instance 'U70'") as raised:
        alu.instances["U70"]
    assert isinstance(raised.value, gatebench.Error)


def test_an_instance_shows_its_parts(netlist, alu):
    gate = alu.instances["U7"]
    assert (gate.cell, gate.line, gate.module) == ("NAND2", 5, alu)
    assert gate.pins == {"A": "\\a/b ", "B": "bus[3]", "Y": "n12"}
    assert gate.parameters == {"DRIVE": "2"}
    assert alu.instances["U9"].pins["Y"] == ""
    assert netlist.instance("right").pins == {0: "n", 1: "bus", 2: "y"}
    assert alu.ports == {"a": "input", "bus": "input", "y": "output"}
    assert (
        repr([alu, gate, alu.nets])
        == "[<Module alu>, <Instance U7 of NAND2>, <6 nets>]"
    )
    with pytest.raises(TypeError):
        gate.pins["A"] = "a"


def test_handles_are_equal_within_one_netlist(netlist, alu):
    assert len({alu.instances["U7"], netlist.instance("left/U7")}) == 1
    assert alu.instances["U7"] != alu.instances["U8"]
    assert alu != gatebench.read("chip.v").modules["alu"]


def test_the_circuit_is_followed(netlist, alu):
    signal = netlist.net("n")
    assert [pin.path for pin in signal.drivers] == ["left/U8/Y"]
    assert [(pin.instance, pin.name) for pin in signal.loads] == [
        (alu.instances["U6"], "A")
    ]
    assert netlist.cell_usage() == {"INV": 9, "NAND2": 2}
    assert netlist.pin_directions("BUF") == {"A": "input", "Z": "output"}
    assert netlist.undefined_cells() == {}
    assert gatebench.read("chip.v").undefined_cells()["INV"] == {"A": 1, "Y": 1}
    assert netlist.check() == []
    alu.instances["U8"].disconnect("Y")
    assert netlist.net("n").drivers == []
    assert sorted((it.kind, it.name) for it in netlist.check()) == [
        ("undriven", "n"),
        ("undriven", "y"),
    ]


def test_columns_have_a_row_for_each_instance_and_pin(netlist):
    instances, pins = netlist.instance_columns(), netlist.pin_columns()
    assert {len(column) for column in instances.values()} == {
        netlist.counts()["instances"]
    }
    assert {len(column) for column in pins.values()} == {
        netlist.counts()["connections"]
    }
    assert ("alu", "U7", "NAND2", 5) in zip(*instances.values())
    assert ("chip", "right", "alu", "1", "bus") in zip(*pins.values())


def test_options_reach_the_reader(folder):
    (folder / "inc").mkdir()
    (folder / "inc/x.vh").write_text("`CELL u ();")
    (folder / "inc/X.v").write_text("module X; endmodule")
    (folder / "a.v.gz").write_bytes(
        gzip.compress(b'module a;\n`include "x.vh"\nendmodule')
    )
    for defines in ({"CELL": "X", "OTHER": None}, ["CELL=X"]):
        netlist = gatebench.read(
            ("a.v.gz", "chip.v"),
            defines=defines,
            include_dirs="inc",
            library_dirs=["inc"],
            top="a",
            threads=1,
        )
        assert netlist.cell_usage() == {"X": 1} and "X" in netlist.modules


def test_errors_have_their_place(folder):
    (folder / "bad.v").write_text("module m;\n  wire;\nendmodule")
    (folder / "bad.lib").write_text("library (l) {\n cell")
    for arguments, place in [
        ({"paths": "bad.v"}, ("bad.v", 2, 7)),
        ({"paths": "chip.v", "liberty": "bad.lib"}, ("bad.lib", 2, None)),
        ({"paths": "chip.v", "top": "absent"}, (None, None, None)),
        ({"paths": []}, (None, None, None)),
    ]:
        with pytest.raises(gatebench.Error) as raised:
            gatebench.read(**arguments)
        error = pickle.loads(pickle.dumps(raised.value))
        assert (error.file, error.line, error.column) == place


def test_warnings_are_pythons(folder):
    (folder / "rtl.v").write_text(
        "module m; reg r; always @(r) r = 0; X u (r); endmodule"
    )
    with pytest.warns(gatebench.NetlistWarning, match="behavioural") as caught:
        netlist = gatebench.read("rtl.v")
    assert caught[0].filename == __file__
    with pytest.warns(
        gatebench.NetlistWarning, match="incomplete|not checked"
    ) as caught:
        netlist.check()
    assert len(caught) == 2


def test_names_that_are_not_utf8_survive(folder):
    (folder / "latin.v").write_bytes(
        b"module m; wire \\n\xe9 ; X \\u\xff (.A(\\n\xe9 )); endmodule"
    )
    netlist = gatebench.read("latin.v")
    module = netlist.modules["m"]
    (instance,) = module.instances
    assert module.instances[instance.name] == instance
    module.add_instance("X", instance.name + "2", instance.pins)
    netlist.write("out.v")
    written = (folder / "out.v").read_bytes()
    assert b"\\u\xff2 " in written and written.count(b"\\n\xe9 ") == 3


def test_cells_and_ranges(netlist, alu):
    inverter = netlist.cells["INV"]
    assert (inverter.area, inverter.is_inverter, inverter.is_buffer) == (1, True, False)
    pin = inverter.pins["Y"]
    assert (pin.direction, pin.width, pin.function) == ("output", 1, "!A")
    assert netlist.cells["BUF"].is_buffer and not inverter.is_sequential
    assert "alu" not in netlist.cells and netlist.cells.get("absent") is None
    assert (alu.nets["bus"].range, alu.nets["a"].range) == ((3, 0), None)
