#!/usr/bin/env python3
"""Measures how often `gatebench compare` raises a false alarm, and how often it misses a slowdown.

It plants slowdowns in scratch repositories of `hand` and of a small C tool, and keeps every core
busy meanwhile. Exits 1 if a rate misses its goal.
"""

import argparse
import contextlib
import itertools
import json
import math
import os
import random
import statistics
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from stored_tables import Cell, store

ROOT = Path(__file__).resolve().parent.parent
PLANTED = "planted_slowdown"
# Each lays the same parser out differently in memory.
UNCHANGED_COMMITS = 5
FIRST_STEPS = 500_000
SIZING_ATTEMPTS = 4
# How far a plant may miss its size, as a share of that.
SIZE_TOLERANCE = 0.05
CORPUS_SIZES = {"instructions": "300kB", "time": "4MB"}
THRESHOLDS = {"instructions": 0.5, "time": 5, "growth": 5}
FIRST_SQUARE_DIVISOR = 300_000_000
GROWTH_TO = 340e6
# The size of each measure's plant, its row's title, the least share of plants that must be found,
# and the largest share of false alarms. Time comes last, since more rows of it follow.
GOALS = {
    "growth": (0.25, "a quadratic of 25% at 340 MB caught and named", 1, 0),
    "instructions": (0.01, "1% caught and named", 1, 0),
    "time": (0.10, "10% caught", 19 / 20, 1 / 40),
}
COLUMNS = ("Comparisons", "Result", "Goal", "Change", "Load", "Time")


@dataclass(frozen=True)
class Plant:
    """What a commit adds to the parser."""

    # Functions that never run.
    padding: int = 0
    # Of a chain of multiplications, which costs the same wherever it lands in memory.
    steps: int = 0
    # Adds the square of the file's size, divided by this, to the steps.
    square_divisor: int = 0
    sleep_microseconds: int = 0
    # Spreads a table over more memory.
    stride: int = 1


@dataclass(frozen=True)
class Comparison:
    alarm: bool
    # Of the measure that was asked for.
    caught: bool
    same: bool
    change: float
    base: float
    named: bool
    load: float
    seconds: float
    # For growth, the share that the head adds at each size, on flat netlists.
    added: dict[int, float]

    @property
    def caught_and_named(self) -> bool:
        return self.caught and self.named


class Subject(ABC):
    """A scratch repository. Its commits are the same on every run, so their builds are reused."""

    name: str
    options: list[str]

    def __init__(self, gatebench: Path, folder: Path) -> None:
        self.gatebench, self.folder = gatebench, folder
        self.path = folder / self.name
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet")

    @abstractmethod
    def write(self, plant: Plant) -> None: ...

    def git(self, *arguments: str) -> str:
        env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        for role in ("AUTHOR", "COMMITTER"):
            env[f"GIT_{role}_NAME"] = "calibration"
            env[f"GIT_{role}_EMAIL"] = ""
            env[f"GIT_{role}_DATE"] = "@0 +0000"
        command = ["git", "-C", str(self.path), *arguments]
        return subprocess.check_output(command, env=env, text=True).strip()

    def commit(self, plant: Plant) -> str:
        self.write(plant)
        self.git("add", "--all")
        tree = self.git("write-tree")
        commit = self.git("commit-tree", "--no-gpg-sign", "-m", str(plant), tree)
        print(f"{self.name}: building {plant}", file=sys.stderr)
        self.run(commit, commit, "time", "--budget=0.001")
        return commit

    def run(self, base: str, head: str, metric: str, *options: str) -> int:
        result = self.folder / "out/compare.json"
        result.unlink(missing_ok=True)
        command = [str(self.gatebench), "compare", base, head, *self.options, *options]
        command += [f"--repo={self.path}", f"--out={result.parent}", "--no-profile"]
        command += [f"--metric={metric}", f"--threshold={THRESHOLDS[metric]}"]
        if metric in CORPUS_SIZES:
            command += [f"--corpus={self.folder}/{metric}.v"]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
        if not result.exists() or "could be measured" in ran.stdout:
            sys.exit(f"compare failed:\n{ran.stdout}{ran.stderr}")
        return ran.returncode

    def compare(self, base: str, head: str, metric: str, *options: str) -> Comparison:
        start = time.monotonic()
        status = self.run(base, head, metric, *options)
        seconds = time.monotonic() - start
        cases = json.loads((self.folder / "out/compare.json").read_text())["results"]
        changes = [
            it for case in cases for it in case["changes"] if it["metric"] == metric
        ]
        largest = [case.get("functions") or [{"name": ""}] for case in cases]
        counts = cases[0].get("growth", {}).get("counts", [])
        return Comparison(
            alarm=status != 0,
            caught=all(change["regression"] is True for change in changes),
            same=all(change["verdict"] == "same" for change in changes),
            change=changes[0]["ratio"]["median"] - 1,
            base=changes[0]["base"],
            named=all(PLANTED in functions[0]["name"] for functions in largest),
            load=os.getloadavg()[0],
            seconds=seconds,
            added={size: head / base - 1 for size, (base, head) in counts},
        )


class Hand(Subject):
    """HEAD of this repository, with the plant in the function that the worker times."""

    name = "hand"
    FILE = "harness/worker/src/reader.rs"
    ANCHOR = "pub fn parse(&self) -> Result<Netlist> {"

    def __init__(self, gatebench: Path, folder: Path) -> None:
        super().__init__(gatebench, folder)
        self.options = ["--tools=hand"]
        self.git("fetch", "--quiet", str(ROOT), "HEAD")
        self.git("checkout", "--quiet", "--force", "--detach", "FETCH_HEAD")

    def write(self, plant: Plant) -> None:
        source = self.git("show", f"HEAD:{self.FILE}")
        if self.ANCHOR not in source:
            sys.exit(f"{self.FILE} has changed: it lacks `{self.ANCHOR}`")
        calls = "std::hint::black_box(pad as fn());"
        if plant.steps:
            calls += f"{PLANTED}({plant.steps});"
        if plant.square_divisor:
            size = "std::fs::metadata(std::env::args().last().unwrap())?.len()"
            calls += f"{PLANTED}({size}.pow(2) / {plant.square_divisor});"
        if pause := plant.sleep_microseconds:
            calls += f"std::thread::sleep(std::time::Duration::from_micros({pause}));"
        padding = "".join(
            f'if std::env::args().count() == {1000 + n} {{ eprintln!("{n} {"x" * 37}"); }}'
            for n in range(1 + 13 * plant.padding)
        )
        added = f"""
            fn pad() {{ {padding} }}
            #[inline(never)]
            #[allow(dead_code)]
            fn {PLANTED}(steps: u64) {{
                let mut state = std::hint::black_box(1_u64);
                for _ in 0..std::hint::black_box(steps) {{
                    state = (state ^ (state >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                }}
                std::hint::black_box(state);
            }}"""
        source = source.replace(self.ANCHOR, self.ANCHOR + calls)
        (self.path / self.FILE).write_text(source + added)


class CTool(Subject):
    name = "c"
    CONFIG = """[[tool]]
        name = "c"
        command = ["./parser", "{input}"]
        build = ["cc", "-O2", "parser.c", "-o", "parser"]
        """

    def __init__(self, gatebench: Path, folder: Path) -> None:
        super().__init__(gatebench, folder)
        (folder / "c.toml").write_text(self.CONFIG)
        self.options = [f"--config={folder}/c.toml"]
        source = (ROOT / "scripts/calibration/parser.c").read_text()
        (self.path / "parser.c").write_text(source)

    def write(self, plant: Plant) -> None:
        pads = (
            f"int pad{n}(int x) {{ return x * {n + 3}; }}"
            for n in range(13 * plant.padding)
        )
        macros = {
            "PADDING": " ".join(pads),
            "STEPS": plant.steps,
            "SQUARE_DIVISOR": plant.square_divisor,
            "SLEEP_MICROSECONDS": plant.sleep_microseconds,
            "STRIDE": plant.stride,
        }
        lines = (f"#define {name} {value}\n" for name, value in macros.items())
        (self.path / "plant.h").write_text("".join(lines))


@dataclass(frozen=True)
class Row:
    what: str
    results: list[Comparison]
    test: Callable[[Comparison], bool]
    # As shares of the results.
    least: float = 0
    most: float = 1

    @property
    def count(self) -> int:
        return sum(map(self.test, self.results))

    @property
    def bounds(self) -> tuple[int, int]:
        total = len(self.results)
        return math.ceil(self.least * total), math.floor(self.most * total)

    @property
    def is_met(self) -> bool:
        return self.bounds[0] <= self.count <= self.bounds[1]

    def cells(self) -> list[Cell]:
        least, most = self.bounds
        change, load, seconds = (
            statistics.median(getattr(result, name) for result in self.results)
            for name in ("change", "load", "seconds")
        )
        goal = f"at least {least}" if least else f"at most {most}"
        return [
            (self.what, None),
            (f"{self.count} of {len(self.results)}", self.count),
            (goal if self.is_met else f"{goal}: MISSED", None),
            (f"{change:+.2%}", change),
            (f"{load:.1f}", load),
            (f"{seconds:.1f} s", seconds),
        ]


def calibrate(subject: Subject, rounds: int, metrics: list[str]) -> Iterator[Row]:
    unchanged = [subject.commit(Plant(padding=n)) for n in range(UNCHANGED_COMMITS)]
    pairs = list(itertools.permutations(unchanged, 2))
    random.Random(0).shuffle(pairs)

    def repeat(
        pairs: list[tuple[str, str]], count: int, metric: str
    ) -> list[Comparison]:
        results = []
        for base, head in itertools.islice(itertools.cycle(pairs), count):
            results.append(subject.compare(base, head, metric))
            print(f"{subject.name}, {metric}: {results[-1]}", file=sys.stderr)
        return results

    def against_each(head: str) -> list[tuple[str, str]]:
        return [(base, head) for base in unchanged]

    def sized(metric: str, size: float) -> str:
        """A commit that makes the measure grow by about `size`. The table says by how much."""
        steps = FIRST_STEPS
        for _ in range(SIZING_ATTEMPTS):
            commit = subject.commit(Plant(steps=steps))
            runs = "--runs=300" if metric == "time" else "--runs=1"
            change = subject.compare(unchanged[0], commit, metric, runs).change
            if abs(change / size - 1) <= SIZE_TOLERANCE:
                break
            steps = int(float(f"{steps * size / max(change, size / 4):.2g}"))
        return commit

    def quadratic(size: float) -> str:
        """A commit that adds about `size` at 340 MB, going by its exact counts and not by the gate."""
        divisor = FIRST_SQUARE_DIVISOR
        for _ in range(SIZING_ATTEMPTS):
            commit = subject.commit(Plant(square_divisor=divisor))
            added = subject.compare(unchanged[0], commit, "growth").added
            largest = max(added)
            true_size = added[largest] * GROWTH_TO / largest
            at_400kb = added[min(added, key=lambda bytes: abs(bytes - 400e3))]
            if abs(true_size / size - 1) <= 2 * SIZE_TOLERANCE and at_400kb < 0.01:
                print(
                    f"It adds {at_400kb:.3%} at 400 kB and {true_size:.0%} at 340 MB",
                    file=sys.stderr,
                )
                return commit
            divisor = int(float(f"{divisor * true_size / size:.2g}"))
        sys.exit("the quadratic cannot be sized")

    for metric, (size, what, least, most) in GOALS.items():
        if metric not in metrics:
            continue
        by = f"{subject.name}, by {metric}:"
        head = quadratic(size) if metric == "growth" else sized(metric, size)
        planted = repeat(against_each(head), rounds, metric)
        found = attrgetter("caught" if metric == "time" else "caught_and_named")
        yield Row(f"{by} {what}", planted, found, least=least)
        results = repeat(pairs, 2 * rounds, metric)
        yield Row(f"{by} alarms on unchanged code", results, lambda r: r.alarm, 0, most)

    if "time" not in metrics:
        return
    yield Row(f"{by} `same` on unchanged code", results, lambda r: r.same, 32 / 40)
    seconds = statistics.median(result.base for result in results)
    unseen = {"a sleep": Plant(sleep_microseconds=int(float(f"{0.2e6 * seconds:.1g}")))}
    if isinstance(subject, CTool):
        unseen["cache misses"] = Plant(stride=16)
    for name, plant in unseen.items():
        head = subject.commit(plant)
        if not subject.compare(unchanged[0], head, "instructions").same:
            sys.exit(
                f"{name} added instructions, so it cannot show what only time sees"
            )
        planted = repeat(against_each(head), math.ceil(rounds / 4), "time")
        yield Row(f"{by} {name} caught", planted, lambda r: r.caught, least=1)


@contextlib.contextmanager
def busy(cores: int) -> Iterator[None]:
    # Copying also competes for caches and memory bandwidth. It ends if this script is killed.
    load = "import os\np, a = os.getppid(), bytearray(1 << 25)\nwhile os.getppid() == p: bytes(a)"
    processes = [subprocess.Popen([sys.executable, "-c", load]) for _ in range(cores)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def main() -> int:
    subjects: dict[str, type[Hand | CTool]] = {"hand": Hand, "c": CTool}
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("--gatebench", type=Path, default=ROOT / "target/release/gatebench")
    option("--folder", type=Path, default=ROOT / "target/calibration")
    option("--out", type=Path, help="store the table in this folder")
    option("--tool", choices=subjects, help="only this one")
    option("--metric", choices=THRESHOLDS, action="append", help="only these")
    option("--rounds", type=int, default=20, help="comparisons of each plant")
    option(
        "--no-load",
        action="store_true",
        help="add no load: the machine is busy already",
    )
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    gatebench, folder = args.gatebench.resolve(), args.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for metric, size in CORPUS_SIZES.items():
        options = [f"--size={size}", f"--output={folder}/{metric}.v"]
        subprocess.run([gatebench, "generate", *options], check=True)

    print(f"| {' | '.join(COLUMNS)} |\n|---|--:|---|--:|--:|--:|")
    rows = []
    with busy(0 if args.no_load else len(os.sched_getaffinity(0))):
        for name in [args.tool] if args.tool else subjects:
            subject = subjects[name](gatebench, folder)
            for row in calibrate(subject, args.rounds, args.metric or list(GOALS)):
                texts = (text for text, _ in row.cells())
                print(f"| {' | '.join(texts)} |", flush=True)
                rows.append(row)
    if args.out:
        store(args.out, gatebench, "Calibration", COLUMNS, [it.cells() for it in rows])
    return 0 if all(row.is_met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
