#!/usr/bin/env python3
"""Measures how often `gatebench compare` raises a false alarm, and how often it misses a slowdown.

It works in a scratch clone of HEAD. Its commits are the same on every run, so their builds are
reused. Exits 1 if a rate misses its goal.
"""

import argparse
import contextlib
import itertools
import json
import math
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HARNESS = "harness/src/main.rs"
PARSER = "parsers/hand/src/lib.rs"
PLANTED = "planted_slowdown"
SLOWDOWN = 0.10
TOLERANCE = 0.01
SIZING_ATTEMPTS = 4
# Seven commits make 42 ordered pairs.
NEUTRAL_COMMITS = 7

# A chain of dependent multiplications costs the same whatever the code's alignment.
PLANT = """
#[inline(never)]
fn {name}(bytes: usize) {{
    let mut state = std::hint::black_box(1_u64);
    for _ in 0..bytes * {steps} / 1000 {{
        state = (state ^ (state >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }}
    std::hint::black_box(state);
}}
"""


@dataclass(frozen=True)
class Comparison:
    alarm: bool
    same: bool
    named: bool
    changes: list[float]
    seconds: float

    @property
    def verdict(self) -> str:
        return "alarm" if self.alarm else "same" if self.same else "not same"


class Clone:
    def __init__(self, gatebench: Path, folder: Path) -> None:
        self.gatebench = gatebench
        self.path = folder / "clone"
        self.out = folder / "out"
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet")
        self.git("fetch", "--quiet", str(ROOT), "HEAD")
        self.base = self.git("rev-parse", "FETCH_HEAD")

    def git(self, *arguments: str) -> str:
        fixed = {"NAME": "calibration", "EMAIL": "", "DATE": "@0 +0000"}
        env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_")
        }
        for role, (key, value) in itertools.product(
            ["AUTHOR", "COMMITTER"], fixed.items()
        ):
            env[f"GIT_{role}_{key}"] = value
        command = ["git", "-C", str(self.path), *arguments]
        return subprocess.check_output(command, env=env, text=True).strip()

    def read(self, file: str) -> str:
        return self.git("show", f"{self.base}:{file}") + "\n"

    def commit(self, subject: str, file: str, text: str) -> str:
        """Commits one changed file on top of the base, and builds it."""
        self.git("checkout", "--quiet", "--force", "--detach", self.base)
        (self.path / file).write_text(text)
        self.git(
            "commit", "--quiet", "--all", "--no-gpg-sign", "--no-verify", "-m", subject
        )
        commit = self.git("rev-parse", "HEAD")
        print(f"Building: {subject}", file=sys.stderr)
        self.compare(commit, commit, "--budget=0.001")
        return commit

    def compare(self, base: str, head: str, *options: str) -> Comparison:
        result = self.out / "compare.json"
        result.unlink(missing_ok=True)
        command = [str(self.gatebench), "compare", base, head, "--tools=hand", *options]
        start = time.monotonic()
        ran = subprocess.run(
            [*command, f"--repo={self.path}", f"--out={self.out}"],
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.monotonic() - start
        cases = json.loads(result.read_text())["results"] if result.exists() else []
        if not cases or not all(case["changes"] for case in cases):
            sys.exit(f"compare failed:\n{ran.stdout}{ran.stderr}")
        changes = [change for case in cases for change in case["changes"]]
        times = [
            change
            for change in changes
            if change["metric"] == "time" and change["ratio"]
        ]
        return Comparison(
            alarm=ran.returncode == 1,
            same=all(change["verdict"] == "same" for change in changes),
            named=PLANTED in ran.stdout,
            changes=[change["ratio"]["median"] - 1 for change in times],
            seconds=seconds,
        )


def neutral_commit(clone: Clone, index: int) -> str:
    """Adds code and data that never run, but that move the rest of the binary."""
    body = "".join(
        f'    if std::env::args().count() == {1000 + n} {{ eprintln!("{n} {"x" * 37}"); }}\n'
        for n in range(1 + 13 * index)
    )
    source = insert(
        clone.read(HARNESS), r"fn main\(\)[^{]*\{", "std::hint::black_box(pad as fn());"
    )
    return clone.commit(
        f"Pad the harness, {index + 1}", HARNESS, f"{source}fn pad() {{\n{body}}}\n"
    )


def planted_commit(clone: Clone, steps: int) -> str:
    """Makes `Backend::parse` of `hand` do `steps` of needless work per 1,000 bytes."""
    pattern = (
        r"impl Backend for Hand\b.*?fn parse\(\s*&self,\s*(\w+): &mut Builder[^{]*\{"
    )
    source = insert(clone.read(PARSER), pattern, PLANTED + r"(\1.text().len());")
    source += PLANT.format(name=PLANTED, steps=steps)
    return clone.commit(f"Plant a slowdown of {steps} steps per kB", PARSER, source)


def insert(source: str, pattern: str, statement: str) -> str:
    changed, count = re.subn(
        pattern, rf"\g<0>\n{statement}", source, count=1, flags=re.DOTALL
    )
    if count == 0:
        sys.exit(f"the source has changed: nothing matches {pattern}")
    return changed


def sized_slowdown(clone: Clone, base: str, memo: Path) -> str:
    """Adjusts the planted work until it measures as wanted, starting from the last run's amount."""
    steps = int(memo.read_text()) if memo.exists() else 150
    for _ in range(SIZING_ATTEMPTS):
        commit = planted_commit(clone, steps)
        memo.write_text(str(steps))
        changes = clone.compare(
            base, commit, "--runs=200", "--budget=1", "--no-profile"
        ).changes
        # `compare` needs only one corpus to raise the alarm, so the worst hit sets the size.
        size = max(changes)
        print(f"Planted slowdown, by corpus: {percentages(changes)}", flush=True)
        if abs(size - SLOWDOWN) <= TOLERANCE:
            break
        steps = round(steps * SLOWDOWN / max(size, TOLERANCE))
    else:
        print("warning: the slowdown is not of the wanted size", file=sys.stderr)
    return commit


@contextlib.contextmanager
def other_cores_busy() -> Iterator[None]:
    # Copying also competes for caches and memory bandwidth. It ends if this script is killed.
    load = "import os\np, a = os.getppid(), bytearray(1 << 25)\nwhile os.getppid() == p: bytes(a)"
    others = max(1, len(os.sched_getaffinity(0)) - 1)
    processes = [subprocess.Popen([sys.executable, "-c", load]) for _ in range(others)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def compare_all(
    clone: Clone, label: str, pairs: list[tuple[str, str]]
) -> list[Comparison]:
    results = []
    for number, (base, head) in enumerate(pairs, 1):
        result = clone.compare(base, head)
        results.append(result)
        outcome = (
            f"{result.verdict}, {percentages(result.changes)}, {result.seconds:.1f} s"
        )
        print(f"{label} {number}/{len(pairs)}: {outcome}", file=sys.stderr)
    return results


def percentages(changes: list[float]) -> str:
    return " ".join(f"{change:+.1%}" for change in changes)


def report(
    quiet: list[Comparison], busy: list[Comparison], planted: list[Comparison]
) -> bool:
    rounds, everything = len(quiet), quiet + busy + planted
    alarms = sum(result.alarm for result in quiet + busy)
    same = sum(result.same for result in quiet)
    caught = sum(result.alarm for result in planted)
    named = sum(result.alarm and result.named for result in planted)
    longest = max(result.seconds for result in everything)
    most_alarms, least_same = rounds // 20, math.ceil(rounds * 16 / 20)
    least_caught = math.ceil(rounds * 19 / 20)
    rows = [
        (
            "False alarms",
            f"{alarms} of {2 * rounds}",
            f"<= {most_alarms}",
            alarms <= most_alarms,
        ),
        (
            "Quiet, `same`",
            f"{same} of {rounds}",
            f">= {least_same}",
            same >= least_same,
        ),
        (
            "Slowdown caught",
            f"{caught} of {rounds}",
            f">= {least_caught}",
            caught >= least_caught,
        ),
        (
            "Function named",
            f"{named} of {rounds}",
            f">= {least_caught}",
            named >= least_caught,
        ),
        ("Longest compare", f"{longest:.1f} s", "< 60 s", longest < 60),
    ]
    for name, value, goal, met in rows:
        print(f"{name:<17}{value:>9}   goal {goal:<8}{'met' if met else 'MISSED'}")
    print(f"Busy, `same`: {sum(result.same for result in busy)} of {rounds}")
    sizes = [
        statistics.median(corpus)
        for corpus in zip(*(result.changes for result in planted))
    ]
    print(f"True size of the slowdown, by corpus: {percentages(sizes)}")
    for label, results in [("quiet", quiet), ("busy", busy), ("planted", planted)]:
        print(
            f"Median compare, {label}: {statistics.median(r.seconds for r in results):.1f} s"
        )
    return all(met for *_, met in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--gatebench", type=Path, default=ROOT / "target/release/gatebench"
    )
    parser.add_argument("--folder", type=Path, default=ROOT / "target/calibration")
    parser.add_argument(
        "--rounds",
        type=int,
        default=20,
        choices=range(1, 21),
        metavar="1..20",
        help="comparisons of each kind: quiet, busy and planted",
    )
    parser.add_argument(
        "--build-only", action="store_true", help="prepare the commits, then stop"
    )
    args = parser.parse_args()

    clone = Clone(args.gatebench.resolve(), args.folder.resolve())
    needed = next(
        n for n in range(2, NEUTRAL_COMMITS + 1) if n * (n - 1) >= 2 * args.rounds
    )
    neutral = [neutral_commit(clone, index) for index in range(needed)]
    slow = sized_slowdown(clone, neutral[0], args.folder / "planted-steps")
    if args.build_only:
        return 0

    pairs = random.Random(0).sample(
        list(itertools.permutations(neutral, 2)), 2 * args.rounds
    )
    quiet = compare_all(clone, "quiet", pairs[: args.rounds])
    with other_cores_busy():
        busy = compare_all(clone, "busy", pairs[args.rounds :])
    bases = itertools.islice(itertools.cycle(neutral), args.rounds)
    planted = compare_all(clone, "planted", [(base, slow) for base in bases])
    return 0 if report(quiet, busy, planted) else 1


if __name__ == "__main__":
    sys.exit(main())
