"""Judges the Python package against its speed goals.

Run it with a Python that has a release build of the package, and najaeda if that is to
be compared. Each sample is a fresh process on one thread, timed by its own clock once
its imports are done, and the cases take turns. The command is timed as a whole process.
"""
# mypy: disable-error-code="import-not-found, import-untyped, unused-ignore"

from __future__ import annotations

import argparse
import importlib.util
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import gatebench
from judges import run
from stored_tables import Cell, store

PIN = re.compile(r"\.(\w+)\s*\(\s*([^()]*?)\s*\)")
COLUMNS = ("Case", "Measured", "Ratio", "Goal", "Verdict")

# A case takes a netlist and gives a count, which shows that the work was done.
Case = Callable[[str], int]


def read(path: str) -> int:
    return len(gatebench.read(path, threads=1).modules)


def walk(path: str) -> int:
    count = 0
    for module in gatebench.read(path, threads=1).modules:
        for instance in module.instances:
            for _pin, _connection in instance.pins.items():
                count += 1
    return count


def regex(path: str) -> int:
    return len(PIN.findall(Path(path).read_text()))


def najaeda(path: str) -> int:
    """Through its raw interface, which walks far faster than the friendly one."""
    from najaeda import naja

    database = naja.NLDB.create(naja.NLUniverse.create())
    database.loadGateLevelVerilog([path + ".stubs", path], keep_assigns=True)
    count = 0
    for library in database.getLibraries():
        for design in library.getSNLDesigns():
            for instance in design.getInstances():
                for pin in instance.getInstTerms():
                    net = pin.getNet()
                    _ = pin.getBitTerm().getName(), net and net.getName()
                    count += 1
    return count


def write_stubs(
    path: Path, direction: Callable[[str], str], *more: tuple[str, dict[str, int]]
) -> Path:
    """Writes a stub for each undefined cell, and for `more`."""
    with open(stubs := Path(f"{path}.stubs"), "w") as file:
        for cell, pins in (dict(more) | gatebench.read(path).undefined_cells()).items():
            ranges = {it: f" [{n - 1}:0]" if n > 1 else "" for it, n in pins.items()}
            ports = (f"{direction(str(it))}{ranges[it]} {it}" for it in pins)
            file.write(f"module {cell} ({', '.join(ports)}); endmodule\n")
    return stubs


def edit(path: str, count: int) -> int:
    """Four kinds of edit in turn: a net, a connection, an instance and a cell."""
    netlist = gatebench.read(path, threads=1)
    instances = (it for module in netlist.modules for it in module.instances)
    done = 0
    for instance in islice((it for it in instances if "A" in it.pins), count // 4):
        module, net = instance.module, f"eco_{done}"
        module.add_net(net)
        pins = {"A": instance.pins["A"], "Y": net}
        module.add_instance("BUF", f"eco_buffer_{done}", pins)
        instance.connect("A", net)
        instance.cell += "_LVT"
        done += 4
    return done


def remove(path: str) -> int:
    """One instance in a thousand goes, from all over the file."""
    netlist = gatebench.read(path, threads=1)
    instances = (it for module in netlist.modules for it in module.instances)
    removed = 0
    for instance in islice(instances, 0, None, 1000):
        instance.remove()
        removed += 1
    netlist.write(path + ".out")
    return removed


def remove_one(path: str) -> int:
    netlist = gatebench.read(path, threads=1)
    next(it for module in netlist.modules for it in module.instances).remove()
    netlist.write(path + ".out")
    return 1


CASES: dict[str, Case] = {
    "read": read,
    "walk": walk,
    "regex": regex,
    "najaeda": najaeda,
    "few-edits": lambda path: edit(path, 1_000),
    "many-edits": lambda path: edit(path, 100_000),
    "remove-one": remove_one,
    "remove-many": remove,
}


def serve(case: str, path: str) -> None:
    if case == "najaeda":
        importlib.import_module("najaeda")
    start = time.perf_counter()
    count = CASES[case](path)
    seconds = time.perf_counter() - start
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(f"\n{seconds} {int(peak[0]) * 1024} {count}")


def sample(binary: Path, case: str, path: Path) -> tuple[float, ...]:
    """Seconds, peak bytes and the case's count."""
    Path(f"{path}.out").unlink(missing_ok=True)
    if case == "command":
        start = time.perf_counter()
        run(binary, "stats", "--threads=1", path)
        return time.perf_counter() - start, 0, 0
    command = [
        sys.executable,
        str(Path(__file__).resolve()),
        "--serve",
        case,
        str(path),
    ]
    said = subprocess.check_output(command, cwd=path.parent)
    return tuple(map(float, said.splitlines()[-1].split()))


def seconds_text(seconds: float) -> str:
    return f"{seconds * 1e3:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def megabytes_text(size: float) -> str:
    return f"{size / 1e6:.0f} MB"


def judge(
    name: str,
    pair: tuple[float, float] | None,
    goal: float,
    of: str,
    show: Callable[[float], str] = seconds_text,
    at_least: bool = False,
) -> list[Cell]:
    """A row like those of `gatebench bench`."""
    bound = f"{'at least' if at_least else 'at most'} {goal:g}× {of}"
    measured, shown, ratio, verdict = "", "", None, "not measured"
    if pair:
        ratio = pair[0] / pair[1]
        measured, shown = " / ".join(map(show, pair)), f"{ratio:.2f}×"
        verdict = "met" if (ratio >= goal if at_least else ratio <= goal) else "MISSED"
    cells = [(name, None), (measured, None), (shown, ratio)]
    return [*cells, (bound, None), (verdict, None)]


def report(title: str, rows: list[list[Cell]], options: argparse.Namespace) -> None:
    for row in rows:
        print("{:48} {:20} {:>7}  {:46} {}".format(*(text for text, _ in row)))
    if options.out:
        store(Path(options.out), options.binary, title, COLUMNS, rows)


def goals(results: dict[str, list[float]], file_bytes: int) -> list[list[Cell]]:
    took = {case: result[0] for case, result in results.items()}
    command = "gatebench stats"
    rows = [judge("Reading", (took["read"], took["command"]), 1.1, command)]
    peers = (("regex", 1, "one regular expression"), ("najaeda", 20, "najaeda"))
    for peer, least, words in peers:
        pair = (took[peer], took["walk"]) if peer in took else None
        name = f"Reading and walking every pin, against {peer}"
        rows.append(judge(name, pair, least, f"as fast as {words}", at_least=True))
    more = (took["many-edits"] - took["few-edits"], 1)
    rows.append(judge("100,000 edits, less the time of 1,000", more, 1, "a second"))
    removals = {"remove-one": "one instance", "remove-many": "every thousandth"}
    for case, which in removals.items():
        name, memory = f"Removing {which} and writing", (results[case][1], file_bytes)
        rows.append(judge(name, (took[case], took["command"]), 3, command))
        rows.append(judge(f"{name}, memory", memory, 1, "the file", megabytes_text))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of gatebench")
    parser.add_argument("--megabytes", type=int, default=340, help="of the netlist")
    parser.add_argument("--runs", type=int, default=5, help="najaeda runs once")
    parser.add_argument("--out", type=Path, help="store the goals in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        large, small = Path(scratch, "large.v"), Path(scratch, "small.v")
        for path, size in ((large, 1000), (small, 100)):
            generate = ["generate", f"--size={options.megabytes * size}kB", f"-o{path}"]
            run(options.binary, *generate)
        plan = dict.fromkeys(["command", "read", "remove-one", "remove-many"], large)
        plan |= dict.fromkeys(["walk", "regex", "few-edits", "many-edits"], small)
        rounds = [
            {case: sample(options.binary, case, plan[case]) for case in plan}
            for _ in range(options.runs)
        ]
        columns = {case: zip(*(it[case] for it in rounds)) for case in plan}
        results = {case: [*map(statistics.median, columns[case])] for case in plan}
        if importlib.util.find_spec("najaeda"):
            write_stubs(small, lambda _: "inout")
            results["najaeda"] = list(sample(options.binary, "najaeda", small))
        file_bytes = large.stat().st_size

    for case, (seconds, peak, count) in results.items():
        more = f" {peak / 1e6:6.0f} MB {count:12,.0f} counted" if peak else ""
        print(f"{case:12} {seconds:8.3f} s{more}")
    print()
    report("Python", goals(results, file_bytes), options)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(*sys.argv[2:])
    else:
        main()
