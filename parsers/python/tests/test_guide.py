import subprocess
import sys
from pathlib import Path

import gatebench

PACKAGE = Path(__file__).resolve().parent.parent


def run(script, *arguments):
    path = PACKAGE / "examples" / script
    assert path.read_text() in (PACKAGE / "../../docs/reference/python.md").read_text()
    command = [sys.executable, "-W", "error", path, "chip.v", "cells.lib", *arguments]
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.splitlines()


def test_remove_circuits():
    said = run("remove_circuits.py", "spare_*", "out.v")
    assert said == [
        "removing spare_3 from alu",
        "removing spare_4 from chip",
        "bits tied to 0: 1",
    ]
    netlist = gatebench.read("out.v", liberty="cells.lib")
    assert netlist.check() == [] and netlist.modules["chip"].assigns == [("z", "1'b0")]


def test_fan_out():
    assert run("fan_out.py")[:3] == ["2 left/U7/Y", "2 right/U7/Y", "1 left/U6/Y"]


def test_insert_buffer():
    assert any(
        "eco_buffer in alu was added" in line
        for line in run("insert_buffer.py", "left/n12", "BUF", "out.v")
    )
    netlist = gatebench.read("out.v", liberty="cells.lib")
    assert [pin.path for pin in netlist.net("left/n12").drivers] == [
        "left/eco_buffer/Z"
    ]
    assert netlist.check() == []
