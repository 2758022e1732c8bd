"""Read, query and edit gate-level Verilog netlists.

    netlist = gatebench.read("chip.v.gz", liberty=["cells.lib"])
    netlist.modules["alu"].instances["spare_3"].remove()
    netlist.write("out.v")

Names are plain, without the backslash of an escaped name. Connections are Verilog text.
"""

from ._errors import Error, FileError, NetlistWarning, NotFoundError
from ._native import (
    Cell,
    CellPin,
    Difference,
    Finding,
    Instance,
    Instances,
    Module,
    Modules,
    Net,
    Netlist,
    Nets,
    Pin,
    Signal,
    __version__,
    diff,
    read,
)

__all__ = [
    "Cell",
    "CellPin",
    "Difference",
    "Error",
    "FileError",
    "Finding",
    "Instance",
    "Instances",
    "Module",
    "Modules",
    "Net",
    "Netlist",
    "NetlistWarning",
    "Nets",
    "NotFoundError",
    "Pin",
    "Signal",
    "__version__",
    "diff",
    "read",
]
