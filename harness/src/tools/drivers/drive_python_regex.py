"""Drives the reader in regex_netlist.py."""

from __future__ import annotations

import platform
import sys
from pathlib import Path

from protocol import Clock, arguments
from regex_netlist import Module, Refusal, lines, parse


def remove(modules: list[Module], cell: str) -> None:
    for module in modules:
        module.instances[:] = [
            kept for kept in module.instances if kept.cell.strip().lstrip("\\") != cell
        ]


def count(modules: list[Module]) -> dict[str, int]:
    instances = [instance for module in modules for instance in module.instances]
    return {
        "modules": len(modules),
        "instances": len(instances),
        "connections": sum(len(instance.pins) for instance in instances),
    }


def main() -> None:
    args = arguments(f"Python {platform.python_version()}").parse_args()
    modules = []

    clock = Clock()
    with clock.phase("parse"):
        for file in args.inputs:
            try:
                modules += parse(Path(file).read_text("latin-1"))
            except Refusal as refusal:
                sys.exit(f"error: {Path(file).name}: {refusal}")
    if args.remove:
        with clock.phase("remove"):
            remove(modules, args.remove)
    if args.output:
        with clock.phase("write"), open(args.output, "w", encoding="latin-1") as out:
            out.writelines(line for module in modules for line in lines(module))
    with clock.phase("check"):
        counts = count(modules)
    with clock.phase("teardown"):
        modules.clear()
    clock.answer(counts)


if __name__ == "__main__":
    main()
