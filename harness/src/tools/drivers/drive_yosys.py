"""Drives yosys through pyosys, its makers' native build for Python."""
# mypy: disable-error-code="import-untyped"

from __future__ import annotations

from typing import Any

from protocol import Clock, arguments
from pyosys import libyosys


def count(design: Any) -> dict[str, int]:
    modules = list(design.modules_.values())
    # Operators become cells too, but of types that start with `$`.
    instances = sum(
        cell.type.isPublic() for module in modules for cell in module.cells_.values()
    )
    return {"modules": len(modules), "instances": instances}


def elaborate(design: Any) -> None:
    """Turns each deferred syntax tree into a module that can be written."""
    for module in list(design.modules_.values()):
        module.derive(design, {})
        design.remove(module)


def main() -> None:
    parser = arguments(libyosys.Globals.yosys_version_str.split(" (")[0])
    parser.add_argument("--defer", action="store_true")
    args = parser.parse_args()
    read = ["read_verilog", "-defer"] if args.defer else ["read_verilog"]
    read += [f"-D{define}" for define in args.defines]
    read += [f"-I{folder}" for folder in args.includes]

    clock = Clock()
    design = libyosys.Design()
    with clock.phase("parse"):
        # As a list, no word is split or read as a command.
        libyosys.Pass.call(design, read + args.inputs)
    if args.remove:
        with clock.phase("remove"):
            libyosys.Pass.call(design, ["delete", f"t:{args.remove}"])
    if args.output:
        if args.defer:
            elaborate(design)
        # yosys takes an empty module for a black box, which it would not write.
        libyosys.Pass.call(design, "setattr -mod -unset blackbox =*")
        with clock.phase("write"):
            # Otherwise every item gains an attribute that names its source line.
            libyosys.Pass.call(design, ["write_verilog", "-noattr", args.output])
    with clock.phase("check"):
        counts = count(design)
    with clock.phase("teardown"):
        libyosys.Pass.call(design, ["design", "-reset"])
    clock.answer(counts)


if __name__ == "__main__":
    main()
