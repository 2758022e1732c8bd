import gatebench
import pytest

CHIP = r"""// A comment that must survive.
module alu (input a, input [3:0] bus, output y);
  wire n12, \a/b , spare_out;
  INV U6 (.A(a), .Y(\a/b ));
  NAND2 #(.DRIVE(2)) U7 (.A(\a/b ), .B(bus[3]), .Y(n12));
  INV U8 (.A(n12), .Y(y));
  INV U9 (.A(n12), .Y());
  INV spare_3 (.A(1'b0), .Y(spare_out));
endmodule

module chip (input a, input [3:0] bus, output y, output z);
  wire n;
  alu left (.a(a), .bus(bus), .y(n));
  alu right (n, bus, y);
  INV spare_4 (.A(a), .Y(z));
endmodule
"""
CELLS = """library (cells) {
  cell (INV) { area : 1; pg_pin (VPWR) { } pin (A) { direction : input; }
               pin (Y) { direction : output; function : "!A"; } }
  cell (BUF) { pin (A) { direction : input; } pin (Z) { direction : output; function : "A"; } }
  cell (DLY) { pin (I) { direction : input; } pin (O) { direction : output; function : "I"; } }
  cell (NAND2) { pin (A, B) { direction : input; } pin (Y) { direction : output; } }
  cell (NAND2_X4) { pin (A, B) { direction : input; } pin (Y) { direction : output; } }
  cell (FILL) { pg_pin (VPWR) { } }
}"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "chip.v").write_text(CHIP)
    (tmp_path / "cells.lib").write_text(CELLS)
    return tmp_path


@pytest.fixture
def netlist(folder):
    return gatebench.read(folder / "chip.v", liberty=["cells.lib"])


@pytest.fixture
def alu(netlist):
    return netlist.modules["alu"]
