"""Usage: remove_circuits.py IN.v CELLS.lib PATTERN OUT.v"""

import sys
from fnmatch import fnmatchcase

import gatebench

source, cells, pattern, output = sys.argv[1:]
netlist = gatebench.read(source, liberty=cells)

for module in netlist.modules:
    for instance in module.instances:
        if fnmatchcase(instance.name, pattern):
            print("removing", instance.name, "from", module.name)
            instance.remove()

print("bits tied to 0:", netlist.tie_off(0))
netlist.write(output)
