"""Usage: remove_block.py IN.v CELLS.lib PATH OUT.v"""

import sys

import gatebench

source, cells, path, output = sys.argv[1:]
netlist = gatebench.read(source, liberty=cells)
netlist.remove_paths(path)
print("dead instances:", netlist.remove_dead())
print("bits tied to 0:", netlist.tie_off(0, only_lost=True))
netlist.write(output)
