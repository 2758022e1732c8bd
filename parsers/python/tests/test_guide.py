import subprocess
import sys
from pathlib import Path

import gatebench

PACKAGE = Path(__file__).resolve().parent.parent


def run(script, *arguments):
    path = PACKAGE / "examples" / script
    command = [sys.executable, "-W", "error", path, "chip.v", "cells.lib", *arguments]
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.splitlines()


def test_the_guide_shows_or_links_each_example():
    guide = (PACKAGE / "../../docs/guide/edit.md").read_text()
    for path in (PACKAGE / "examples").glob("*.py"):
        assert path.read_text() in guide or f"examples/{path.name})" in guide


def test_remove_block():
    said = run("remove_block.py", "left", "out.v")
    assert said == ["dead instances: 2", "bits tied to 0: 1"]
    netlist = gatebench.read("out.v", liberty="cells.lib")
    assert netlist.check() == [] and netlist.modules["chip"].assigns == [("n", "1'b0")]


def test_prepare_for_simulation(folder):
    plain = (folder / "chip.v").read_text()
    powered = plain.replace("U8 (", "U8 (.VPWR(a), ")
    filled = powered.replace("  INV U9", "  FILL f (.VPWR(a));\n  INV U9")
    (folder / "chip.v").write_text(filled)
    run("prepare_for_simulation.py", "out.v")
    assert (folder / "out.v").read_text() == plain


def test_repair_fan_out(folder):
    loads = "".join(f"INV u{at} (.A(n), .Y(y[{at}]));" for at in range(20))
    text = (
        f"module m (input a, output [19:0] y); INV d (.A(a), .Y(n)); {loads} endmodule"
    )
    (folder / "chip.v").write_text(text)
    assert run("repair_fan_out.py", "BUF", "3", "out.v") == ["buffers added: 9"]
    netlist = gatebench.read("out.v", liberty="cells.lib")
    nets = [net.name for net in netlist.modules["m"].nets if not net.range]
    assert max(len(netlist.net(net).loads) for net in nets) == 3
    assert len(netlist.net("n").fan_out()) == 29 and netlist.check() == []


def test_walk_cone():
    said = run("walk_cone.py", "n")
    assert said == ["U8 INV {'Y': '!A'}", "U7 NAND2 {}", "U6 INV {'Y': '!A'}"]
