"""Usage: insert_buffer.py IN.v CELLS.lib NET BUFFER OUT.v"""

import sys

import gatebench

source, cells, net, buffer, output = sys.argv[1:]
netlist = gatebench.read(source, liberty=cells)
pins = {way: pin for pin, way in (netlist.pin_directions(buffer) or {}).items()}

(driver,) = netlist.net(net).drivers
if driver.instance is None or driver.name is None:
    sys.exit(f"{net} is driven by {driver.path}, which is no pin of a cell")
gate, module = driver.instance, driver.instance.module
driven = gate.pins[driver.name]

module.add_net("eco_1")
gate.connect(driver.name, "eco_1")
module.add_instance(
    buffer, "eco_buffer", {pins["input"]: "eco_1", pins["output"]: driven}
)
netlist.write(output)

for difference in gatebench.diff(gatebench.read(source), netlist):
    print(difference)
