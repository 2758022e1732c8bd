"""Usage: prepare_for_simulation.py IN.v CELLS.lib OUT.v"""

import sys

import gatebench

source, cells, output = sys.argv[1:]
netlist = gatebench.read(source, liberty=cells)
library = dict(netlist.cells)

for module in netlist.modules:
    for instance in module.instances:
        if cell := library.get(instance.cell):
            ways = {name: pin.direction for name, pin in cell.pins.items()}
            if set(ways.values()) <= {"input", "power"}:
                instance.remove()
                continue
            for pin in instance.pins:
                if ways.get(str(pin)) == "power":
                    instance.remove_pin(pin)
netlist.write(output)
