"""Usage: walk_cone.py IN.v CELLS.lib NET"""

import sys

import gatebench

source, cells, net = sys.argv[1:]
netlist = gatebench.read(source, liberty=cells)

for instance in netlist.net(net).fan_in():
    cell = netlist.cells[instance.cell]
    functions = {name: pin.function for name, pin in cell.pins.items() if pin.function}
    print(instance.name, cell.name, "register" if cell.is_sequential else functions)
