"""Drives najaeda through its raw `naja` interface, which is faster than the friendly one."""
# mypy: disable-error-code="import-untyped"

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Any

import najaeda
from najaeda import naja
from protocol import Clock, arguments


def add_parameters(database: Any, stubs: Path) -> None:
    """Neither Liberty nor najaeda's Verilog can declare them, and without them it refuses."""
    cells = {
        cell.getName(): cell
        for library in database.getPrimitiveLibraries()
        for cell in library.getSNLDesigns()
    }
    for line in stubs.read_text("latin-1").splitlines():
        cell = cells.get(line.split()[1][1:])
        for name, quote in re.findall(r'parameter \\(\S+) += ("?)', line):
            if quote:
                naja.SNLParameter.createString(cell, name, "")
            else:
                naja.SNLParameter.createDecimal(cell, name, 0)


def has_directive(path: str) -> bool:
    with open(path, "rb") as file:
        return any(b"`" in block for block in iter(lambda: file.read(1 << 20), b""))


def modules(database: Any) -> list[Any]:
    libraries = (each for each in database.getLibraries() if not each.isPrimitives())
    return [design for library in libraries for design in library.getSNLDesigns()]


def count(database: Any) -> dict[str, int]:
    designs = modules(database)
    instances = sum(1 for design in designs for _ in design.getNonAssignInstances())
    return {"modules": len(designs), "instances": instances}


def main() -> None:
    parser = arguments(najaeda.__version__)
    parser.add_argument("--liberty", action="append", default=[])
    parser.add_argument("--stubs", type=Path)
    args = parser.parse_args()
    # It looks for included files only beside the file itself.
    inputs = [str(Path(link).resolve()) for link in args.inputs]
    universe = naja.NLUniverse.create()
    database = naja.NLDB.create(universe)

    # Its preprocessor takes time, so it runs only where there is a directive.
    preprocess = any(map(has_directive, inputs))

    clock = Clock()
    with clock.phase("link"):
        database.loadLibertyPrimitives(args.liberty)
        add_parameters(database, args.stubs)
    with clock.phase("parse"):
        try:
            database.loadGateLevelVerilog(
                inputs, keep_assigns=True, preprocess_enabled=preprocess
            )
        except RuntimeError as error:
            sys.exit(f"error: {error}")
    if args.output:
        with clock.phase("write"):
            database.dumpGateLevelVerilog(args.output)
    with clock.phase("check"):
        counts = count(database)
    with clock.phase("teardown"):
        universe.destroy()
    clock.answer(counts)


if __name__ == "__main__":
    main()
