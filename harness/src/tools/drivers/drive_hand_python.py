"""Drives our own reader through its Python package, on one thread."""
# mypy: disable-error-code="import-not-found"

from __future__ import annotations

import sys

import gatebench
from protocol import Clock, arguments


def main() -> None:
    args = arguments(gatebench.__version__).parse_args()
    defines = dict(define.split("=", 1) for define in args.defines)

    clock = Clock()
    with clock.phase("parse"):
        try:
            netlist = gatebench.read(
                args.inputs, defines=defines, include_dirs=args.includes, threads=1
            )
        except gatebench.Error as error:
            sys.exit(str(error))
    if args.output:
        with clock.phase("write"):
            netlist.write(args.output, style="compact")
    with clock.phase("check"):
        counts = {
            "modules": len(netlist.modules),
            "instances": sum(len(module.instances) for module in netlist.modules),
        }
    with clock.phase("teardown"):
        del netlist
    clock.answer(counts)


if __name__ == "__main__":
    main()
