"""Judges the Python package against its speed goals.

Run it with a Python that has a release build of the package, and najaeda if that is to
be compared. Each sample is a fresh process on one thread, timed by its own clock once
its imports are done, and the cases take turns. The command is timed as a whole process.
"""
# mypy: disable-error-code="import-not-found, import-untyped, unused-ignore"

from __future__ import annotations

import argparse
import importlib.util
import itertools
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import gatebench

PIN = re.compile(r"\.(\w+)\s*\(\s*([^()]*?)\s*\)")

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


def write_stubs(path: Path) -> None:
    with open(f"{path}.stubs", "w") as stubs:
        for cell, pins in gatebench.read(path).undefined_cells().items():
            ports = (
                f"inout [{n - 1}:0] {pin}" if n > 1 else f"inout {pin}"
                for pin, n in pins.items()
            )
            stubs.write(f"module {cell} ({', '.join(ports)}); endmodule\n")


def edit(path: str, count: int) -> int:
    """Four kinds of edit in turn: a net, a connection, an instance and a cell."""
    netlist = gatebench.read(path, threads=1)
    instances = (it for module in netlist.modules for it in module.instances)
    done = 0
    for instance in itertools.islice(
        (it for it in instances if "A" in it.pins), count // 4
    ):
        module, net = instance.module, f"eco_{done}"
        module.add_net(net)
        module.add_instance(
            "BUF", f"eco_buffer_{done}", {"A": instance.pins["A"], "Y": net}
        )
        instance.connect("A", net)
        instance.cell += "_LVT"
        done += 4
    return done


def remove(path: str) -> int:
    """One instance in a thousand goes, from all over the file."""
    netlist = gatebench.read(path, threads=1)
    instances = (it for module in netlist.modules for it in module.instances)
    removed = 0
    for instance in itertools.islice(instances, 0, None, 1000):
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
        subprocess.run(
            [binary, "stats", "--threads=1", path],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        return time.perf_counter() - start, 0, 0
    command = [
        sys.executable,
        str(Path(__file__).resolve()),
        "--serve",
        case,
        str(path),
    ]
    said = subprocess.run(
        command, check=True, stdout=subprocess.PIPE, cwd=path.parent
    ).stdout
    return tuple(map(float, said.splitlines()[-1].split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of gatebench")
    parser.add_argument(
        "--megabytes", type=int, default=340, help="of the large netlist"
    )
    parser.add_argument("--runs", type=int, default=5, help="najaeda runs once")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        large, small = Path(scratch, "large.v"), Path(scratch, "small.v")
        for path, size in ((large, 1000), (small, 100)):
            generate = ["generate", f"--size={options.megabytes * size}kB", f"-o{path}"]
            subprocess.run([options.binary, *generate], check=True, capture_output=True)
        plan = dict.fromkeys(["command", "read", "remove-one", "remove-many"], large)
        plan |= dict.fromkeys(["walk", "regex", "few-edits", "many-edits"], small)
        rounds = [
            {case: sample(options.binary, case, plan[case]) for case in plan}
            for _ in range(options.runs)
        ]
        results = {
            case: [
                statistics.median(column)
                for column in zip(*(it[case] for it in rounds))
            ]
            for case in plan
        }
        if importlib.util.find_spec("najaeda"):
            write_stubs(small)
            results["najaeda"] = list(sample(options.binary, "najaeda", small))
        file_bytes = large.stat().st_size

    for case, (seconds, peak, count) in results.items():
        print(
            f"{case:12} {seconds:8.3f} s"
            + (f" {peak / 1e6:6.0f} MB {count:12,.0f} counted" if peak else "")
        )
    took = {case: result[0] for case, result in results.items()}
    goals = [
        ("read / command", took["read"] / took["command"], 1.1),
        ("walk / regex", took["walk"] / took["regex"], 1),
        (
            "walk / najaeda",
            took["walk"] / took["najaeda"] if "najaeda" in took else None,
            1 / 20,
        ),
        ("many-edits - few-edits, in s", took["many-edits"] - took["few-edits"], 1),
    ]
    for case in ("remove-one", "remove-many"):
        goals.append((f"{case} / command", took[case] / took["command"], 3))
        goals.append((f"{case}, memory / file", results[case][1] / file_bytes, 1))
    print()
    for name, figure, most in goals:
        verdict = (
            "not measured"
            if figure is None
            else f"{figure:.3f} " + ("met" if figure <= most else "MISSED")
        )
        print(f"{name:30} at most {most:<5g} {verdict}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(*sys.argv[2:])
    else:
        main()
