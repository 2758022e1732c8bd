"""Usage: fan_out.py IN.v CELLS.lib"""

import sys
from collections import Counter
from collections.abc import Iterator

import gatebench

source, cells = sys.argv[1:]
netlist = gatebench.read(source, liberty=cells)
leaves = {cell: netlist.pin_directions(cell) or {} for cell in netlist.cell_usage()}


def outputs(module: gatebench.Module, prefix: str) -> Iterator[str]:
    for instance in module.instances:
        path = prefix + instance.name
        if instance.cell not in leaves:
            yield from outputs(netlist.modules[instance.cell], path + "/")
            continue
        for pin, direction in leaves[instance.cell].items():
            if direction == "output" and instance.pins.get(pin):
                yield f"{path}/{pin}"


(top,) = netlist.tops
fan_out = Counter({pin: len(netlist.net(pin).loads) for pin in outputs(top, "")})
for pin, count in fan_out.most_common(10):
    print(count, pin)
