"""Usage: repair_fan_out.py IN.v CELLS.lib BUFFER MOST OUT.v"""

import sys

import gatebench

source, cells, buffer, most, output = sys.argv[1:]
netlist, limit = gatebench.read(source, liberty=cells), max(int(most), 2)
netlist.flatten()
(top,) = netlist.tops
ends = {pin.direction: name for name, pin in netlist.cells[buffer].pins.items()}
added = 0

for gate in top.instances:
    cell = netlist.cells.get(gate.cell)
    for pin in cell.pins.values() if cell else ():
        net = gate.pins.get(pin.name)
        if pin.direction != "output" or pin.width != 1 or not net:
            continue
        while len(loads := gate.signal(pin.name).loads) > limit:
            # A load on a port, or on a bit of a bus pin, stays where it is.
            movable = [it for it in loads if it.path.endswith(f"/{it.name}")][:limit]
            if len(movable) < 2:
                break
            added += 1
            branch = top.add_net(f"fan_net_{added}")
            pins = {ends["input"]: net, ends["output"]: branch.name}
            top.add_instance(buffer, f"fan_{added}", pins)
            for load in movable:
                assert load.instance and load.name is not None
                load.instance.connect(load.name, branch)

print("buffers added:", added)
netlist.write(output)
