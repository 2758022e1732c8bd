"""Checks `diff --logic` on real flows, with kepler-formal and Icarus Verilog as judges.

flows      No two steps of a design differ.
harmless   Nor do they after seeded buffer trees, inverter pairs, clones, swapped pins,
           other sizes and another hierarchy. kepler-formal confirms a sample.
faults     A planted fault passes only if kepler-formal proves it harmless, and at least
           95% of the others are named within the first three differences.
operators  Random expressions have the values that Icarus Verilog prints.
speed      Times against kepler-formal, and against parsing a generated netlist.

Needs iverilog, and `pip install kepler-formal==0.5.0`.
"""

from __future__ import annotations

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import judges
from flow_netlists import FAULTS, HARMLESS, Design, read_cells
from judges import Command, Json, ask, contents, expect, run

OPERANDS = ["u1", "u3", "u6", "s1", "s3", "s6", "s6[4:1]", "2'sb10", "3'd5", "1"]
KEPLER = """
import sys
from najaeda import naja
from kepler_formal import VerificationOptions, verify_designs
universe = naja.NLUniverse.create()
library = naja.NLDB.create(universe)
library.loadLibertyPrimitives([sys.argv[1]])
def load(path):
    database = naja.NLDB.create(universe)
    database.loadVerilog([path])
    return database.getTopDesign()
options = VerificationOptions(log_file="kepler.log")
print("\\nverdict", verify_designs(*map(load, sys.argv[2:]), options=options).status.value)
"""
KEPLER_COMMAND: Command = [sys.executable, "-c", KEPLER, "cells.lib", "old.v", "new.v"]


def write(old: str, new: str) -> None:
    Path("old.v").write_text(old)
    Path("new.v").write_text(new)


def kepler(old: Design, new: Design) -> str:
    write(old.bare().text(), new.bare().text())
    return str(re.findall(r"(?m)^verdict (\w+)", run(*KEPLER_COMMAND)[0].decode())[0])


@dataclass
class Bench:
    binary: Path
    # The steps of each design, in order.
    flows: dict[str, list[Design]]

    def diff_command(self, liberty: str = "cells.lib") -> Command:
        return [self.binary, "diff", "--logic", "old.v", "new.v", "--liberty", liberty]

    def differences(self, old: str, new: str) -> list[Json]:
        write(old, new)
        return list(ask(*self.diff_command())["differences"])

    def pick(self, chance: random.Random) -> tuple[Design, Design]:
        steps = self.flows[chance.choice(sorted(self.flows))]
        return chance.choice(steps), chance.choice(steps).copy()


def flows(bench: Bench, _: argparse.Namespace) -> str:
    pairs = [(old, new) for it in bench.flows.values() for old in it for new in it]
    for old, new in pairs:
        found = bench.differences(old.source, new.source)
        expect(not found, f"two steps of {old.top} differ: {found[:3]}")
    return f"no difference in {len(pairs)} ordered pairs of steps"


def harmless(bench: Bench, options: argparse.Namespace) -> str:
    for seed in range(options.count):
        chance = random.Random(seed)
        old, new = bench.pick(chance)
        for _ in range(chance.randint(1, 40)):
            chance.choice(HARMLESS)(new, chance)
        if seed < options.confirmed:
            expect(kepler(old, new) == "equivalent", f"seed {seed} is not harmless")
        names = [instance.name for instance in new.instances]
        inner = set(chance.sample(names, len(names) // 3) if seed % 2 else [])
        found = bench.differences(old.text(inner), new.nested_text(inner))
        expect(not found, f"seed {seed}: {found[:3]}")
    return f"no difference in {options.count} sequences"


def faults(bench: Bench, options: argparse.Namespace) -> str:
    reported = named = confirmed = 0
    for seed in range(options.count):
        chance = random.Random(seed)
        old, new = bench.pick(chance)
        for _ in range(chance.choice([0, 20])):
            chance.choice(HARMLESS)(new, chance)
        fault = FAULTS[seed % len(FAULTS)]
        culprit = fault(new, chance)
        found = bench.differences(old.text(), new.text())
        if not found:
            passes = f"seed {seed}: {fault.__name__} at {culprit} passes"
            expect(kepler(old, new) == "equivalent", passes)
            continue
        reported += 1
        first = [difference["message"] for difference in found[:3]]
        if any(culprit in re.split(r"[ /,;]", message) for message in first):
            named += 1
        else:
            print(f"seed {seed}: {fault.__name__} at {culprit} is not in {first}"[:600])
        is_shown = any(it["shown"] for it in found) and fault.__name__ != "miswire"
        if is_shown and confirmed < options.confirmed:
            confirmed += 1
            expect(kepler(old, new) == "different", f"seed {seed} does not differ")
    summary = (
        f"{reported} of {options.count} reported, and the others proved harmless; "
        f"{named} named within three differences"
    )
    expect(named >= 0.95 * reported, summary)
    return summary


def expression(chance: random.Random, depth: int) -> str:
    def operand() -> str:
        return expression(chance, chance.randrange(depth))

    if depth == 0:
        return chance.choice(OPERANDS)
    unary = chance.choice(["~", "~", "!", "&", "|", "^", "~&", "~|", "~^"])
    binary = chance.choice(["&", "|", "^", "~^", "+", "-", "&&", "||", "==", "!="])
    return chance.choice(
        [
            f"({unary}{operand()})",
            f"({operand()} {binary} {operand()})",
            f"({operand()} {binary} {operand()})",
            f"({operand()} ? {operand()} : {operand()})",
            f"{{u1, s3 {binary} u3}}",
        ]
    )


def operators(bench: Bench, options: argparse.Namespace) -> str:
    """With constant inputs the comparison works each result out, so Icarus can judge it."""
    count = 200
    for seed in range(max(1, options.count // 20)):
        chance = random.Random(seed)
        widths = [chance.randint(1, 9) for _ in range(count)]
        head = f"module m ({', '.join(f'output [{w - 1}:0] y{at}' for at, w in enumerate(widths))});\n"
        body = "".join(
            f"wire {sign} [{width - 1}:0] {sign[:1] or 'u'}{width} = {width}'d{chance.getrandbits(width)};\n"
            for sign in ("", "signed")
            for width in (1, 3, 6)
        )
        shown = ""
        for at in range(count):
            body += f"assign y{at} = {expression(chance, 4)};\n"
            shown += f'$display("assign y{at} = %0d;", y{at});'
        Path("run.v").write_text(f"{head}{body}initial #1 begin {shown} end endmodule")
        run("iverilog", "-gstrict-expr-width", "run.v")
        values = run("vvp", "a.out")[0].decode()
        found = bench.differences(*(f"{head}{it}endmodule\n" for it in (values, body)))
        expect(not found, f"seed {seed}: {found[:3]}")
    return f"{(seed + 1) * count} expressions have the values of Icarus Verilog"


def cost(command: Command, runs: int) -> tuple[float, float]:
    """The median of the CPU seconds, and the peak of memory in MB."""
    seconds, quiet = [], subprocess.DEVNULL
    for _ in range(runs):
        process = subprocess.Popen(command, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        expect(status == 0, f"{command[:3]} failed")
        seconds.append(usage.ru_utime + usage.ru_stime)
    return statistics.median(seconds), usage.ru_maxrss / 1e3


def speed(bench: Bench, options: argparse.Namespace) -> str:
    old, *_, new = bench.flows["game"]
    write(old.bare().text(), new.bare().text())
    theirs, _ = cost(KEPLER_COMMAND, 3)
    write(old.source, new.source)
    ours, _ = cost(bench.diff_command(), 5)
    said = f"game: {ours:.3f} s, and kepler-formal {theirs:.2f} s: {theirs / ours:.1f} times as fast (goal: 10)"
    is_met = theirs >= 10 * ours
    # A flat generated netlist calls the same cells by shorter names.
    cells = Path("cells.lib").read_text()
    Path("flat.lib").write_text(cells.replace("sky130_fd_sc_hd__", "hd__"))
    shapes = [("hierarchical", [], "cells.lib"), ("flat", ["--flat"], "flat.lib")]
    for shape, flags, liberty in shapes:
        run(bench.binary, "generate", "--size", options.size, *flags, "-o", "old.v")
        Path("new.v").unlink()
        Path("new.v").symlink_to("old.v")
        parse, netlist = cost([bench.binary, "stats", "--threads=1", "old.v"], 3)
        seconds, memory = cost([*bench.diff_command(liberty), "--threads=1"], 1)
        said += f"\n{options.size}, {shape}: {seconds:.2f} s, or {seconds / parse:.1f} parses (goal: 15); "
        said += f"{memory:.0f} MB, or {memory / netlist / 2:.2f} times the two netlists (goal: 3)"
        is_met &= seconds <= 15 * parse and memory <= 6 * netlist
    expect(is_met, said)
    return said


def main() -> None:
    checks = {it.__name__: it for it in (flows, harmless, faults, operators, speed)}
    parser = judges.argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=checks, default=list(checks)[:-1])
    parser.add_argument("--count", type=int, default=24, help="sequences, and faults")
    parser.add_argument("--confirmed", type=int, default=2, help="by kepler-formal")
    parser.add_argument("--size", default="340MB", help="of the generated netlist")
    options = judges.start(parser)
    (packed,) = options.shared.glob("liberty/sky130_*.lib.gz")
    Path("cells.lib").write_bytes(liberty := contents(packed))
    bench, cells = Bench(options.binary, {}), read_cells(liberty.decode())
    for path in sorted(options.shared.glob("flows/*.v.gz")):
        design = Design.parse(contents(path).decode(), cells)
        bench.flows.setdefault(path.name.split("_")[0], []).append(design)
    for name in options.only:
        start = time.monotonic()
        said = checks[name](bench, options)
        print(f"{name}: {said} ({time.monotonic() - start:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
