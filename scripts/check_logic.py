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
import gzip
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flow_netlists import FAULTS, HARMLESS, Cell, Design, read_cells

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


@dataclass
class Bench:
    binary: Path
    folder: Path
    cells: dict[str, Cell]
    # The steps of each design, in order.
    flows: dict[str, list[Design]]

    def write(self, old: str, new: str) -> None:
        (self.folder / "old.v").write_text(old)
        (self.folder / "new.v").write_text(new)

    def diff_command(self, liberty: str = "cells.lib") -> list[str | Path]:
        return [self.binary, "diff", "--logic", "old.v", "new.v", "--liberty", liberty]

    def differences(self, old: str, new: str) -> list[dict[str, Any]]:
        self.write(old, new)
        command = [*self.diff_command(), "--json"]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, check=False
        )
        if not done.stdout:
            sys.exit(done.stderr.decode())
        found: list[dict[str, Any]] = json.loads(done.stdout)["differences"]
        expect(
            done.returncode == bool(found), "the exit status does not fit the answer"
        )
        return found

    def kepler_command(self) -> list[str | Path]:
        return [sys.executable, "-c", KEPLER, "cells.lib", "old.v", "new.v"]

    def kepler(self, old: Design, new: Design) -> str:
        self.write(old.bare().text(), new.bare().text())
        said = subprocess.check_output(
            self.kepler_command(), cwd=self.folder, text=True
        )
        return str(re.findall(r"^verdict (\w+)", said, re.MULTILINE)[0])

    def pick(self, chance: random.Random) -> tuple[Design, Design]:
        steps = self.flows[chance.choice(sorted(self.flows))]
        return chance.choice(steps), chance.choice(steps).copy()


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {otherwise}")


def flows(bench: Bench, _: argparse.Namespace) -> str:
    pairs = [
        pair
        for steps in bench.flows.values()
        for pair in itertools.product(steps, steps)
    ]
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
            expect(
                bench.kepler(old, new) == "equivalent", f"seed {seed} is not harmless"
            )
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
            expect(
                bench.kepler(old, new) == "equivalent",
                f"seed {seed}: {fault.__name__} at {culprit} passes",
            )
            continue
        reported += 1
        first = [difference["message"] for difference in found[:3]]
        if any(culprit in re.split(r"[ /,;]", message) for message in first):
            named += 1
        else:
            print(f"seed {seed}: {fault.__name__} at {culprit} is not in {first}"[:600])
        if (
            confirmed < options.confirmed
            and any(it["shown"] for it in found)
            and fault.__name__ != "miswire"
        ):
            confirmed += 1
            expect(
                bench.kepler(old, new) == "different",
                f"seed {seed} is wrongly shown to differ",
            )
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
        return chance.choice(
            ["u1", "u3", "u6", "s1", "s3", "s6", "s6[4:1]", "2'sb10", "3'd5", "1"]
        )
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
        body += "".join(
            f"assign y{at} = {expression(chance, 4)};\n" for at in range(count)
        )
        shown = "".join(
            f'$display("assign y{at} = %0d;", y{at});' for at in range(count)
        )
        (bench.folder / "run.v").write_text(
            f"{head}{body}initial #1 begin {shown} end endmodule\n"
        )
        subprocess.run(
            ["iverilog", "-gstrict-expr-width", "run.v"], cwd=bench.folder, check=True
        )
        values = subprocess.check_output(["vvp", "a.out"], cwd=bench.folder, text=True)
        found = bench.differences(
            f"{head}{values}endmodule\n", f"{head}{body}endmodule\n"
        )
        expect(not found, f"seed {seed}: {found[:3]}")
    return f"{(seed + 1) * count} expressions have the values of Icarus Verilog"


def cost(command: list[str | Path], folder: Path, runs: int) -> tuple[float, float]:
    """The median of the CPU seconds, and the peak of memory in MB."""
    usages = []
    for _ in range(runs):
        process = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        expect(status == 0, f"{command[:3]} failed")
        usages.append(usage)
    return statistics.median(it.ru_utime + it.ru_stime for it in usages), usages[
        0
    ].ru_maxrss / 1e3


def speed(bench: Bench, options: argparse.Namespace) -> str:
    old, *_, new = bench.flows["game"]
    bench.write(old.bare().text(), new.bare().text())
    theirs, _ = cost(bench.kepler_command(), bench.folder, 3)
    bench.write(old.source, new.source)
    ours, _ = cost(bench.diff_command(), bench.folder, 5)
    lines = [
        f"game: {ours:.3f} s, and kepler-formal {theirs:.2f} s: {theirs / ours:.1f} times as fast (goal: 10)"
    ]
    is_met = theirs >= 10 * ours
    # A flat generated netlist calls the same cells by shorter names.
    cells = (bench.folder / "cells.lib").read_text()
    (bench.folder / "flat.lib").write_text(cells.replace("sky130_fd_sc_hd__", "hd__"))
    for shape, flags, liberty in [
        ("hierarchical", [], "cells.lib"),
        ("flat", ["--flat"], "flat.lib"),
    ]:
        generate: list[str | Path] = [
            bench.binary,
            "generate",
            "--size",
            options.size,
            *flags,
            "-o",
            "old.v",
        ]
        subprocess.run(generate, cwd=bench.folder, check=True, capture_output=True)
        (bench.folder / "new.v").unlink()
        (bench.folder / "new.v").symlink_to("old.v")
        parse, netlist = cost(
            [bench.binary, "stats", "--threads=1", "old.v"], bench.folder, 3
        )
        seconds, memory = cost(
            [*bench.diff_command(liberty), "--threads=1"], bench.folder, 1
        )
        lines.append(
            f"{options.size}, {shape}: {seconds:.2f} s, or {seconds / parse:.1f} parses (goal: 15); "
            f"{memory:.0f} MB, or {memory / netlist / 2:.2f} times the two netlists (goal: 3)"
        )
        is_met &= seconds <= 15 * parse and memory <= 6 * netlist
    expect(is_met, "\n".join(lines))
    return "\n".join(lines)


def main() -> None:
    checks = {it.__name__: it for it in (flows, harmless, faults, operators, speed)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("binary", type=Path)
    parser.add_argument("shared", type=Path, help="holds flows/ and liberty/")
    parser.add_argument("--only", nargs="+", choices=checks, default=list(checks)[:-1])
    parser.add_argument("--count", type=int, default=24, help="sequences, and faults")
    parser.add_argument(
        "--confirmed",
        type=int,
        default=2,
        help="how many of each kepler-formal confirms",
    )
    parser.add_argument("--size", default="340MB", help="of the generated netlist")
    options = parser.parse_args()
    (packed,) = options.shared.glob("liberty/sky130_*.lib.gz")
    liberty = gzip.decompress(packed.read_bytes()).decode()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.binary.resolve(), Path(scratch), read_cells(liberty), {})
        (bench.folder / "cells.lib").write_text(liberty)
        for path in sorted(options.shared.glob("flows/*.v.gz")):
            design = Design.parse(
                gzip.decompress(path.read_bytes()).decode(), bench.cells
            )
            bench.flows.setdefault(path.name.split("_")[0], []).append(design)
        for name in options.only:
            start = time.monotonic()
            print(
                f"{name}: {checks[name](bench, options)} ({time.monotonic() - start:.0f} s)",
                flush=True,
            )


if __name__ == "__main__":
    main()
