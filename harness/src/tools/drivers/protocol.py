"""What the Python drivers share: their arguments, their clock and their answer."""

from __future__ import annotations

import argparse
import json
import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def lines_of(file: str) -> list[str]:
    return Path(file).read_text().splitlines()


def arguments(version: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser()
    parser.add_argument("--version", action="version", version=version)
    parser.add_argument("-D", dest="defines", action="append", default=[])
    parser.add_argument("--includes", type=lines_of, default=[])
    parser.add_argument("--output", help="write the netlist here")
    parser.add_argument("--remove", help="first remove the instances of this cell")
    parser.add_argument("inputs", type=lines_of, help="a file that lists them")
    return parser


class Clock:
    """Times the phases `link`, `parse`, `remove`, `write`, `check` and `teardown`."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.cpu_seconds: dict[str, float] = {}
        self.starts: dict[str, float] = {}
        self.peak_rss_bytes = 0

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        if name == "check":
            # The memory that counting takes is not the tool's.
            usage = resource.getrusage(resource.RUSAGE_SELF)
            self.peak_rss_bytes = usage.ru_maxrss * 1024
        cpu = time.process_time()
        start = self.starts[name] = time.perf_counter()
        yield
        self.seconds[name] = time.perf_counter() - start
        self.cpu_seconds[name] = time.process_time() - cpu

    def answer(self, counts: dict[str, int]) -> None:
        seconds = self.seconds
        workload = seconds.get("write", seconds["parse"])
        if "remove" in seconds:
            workload += seconds["parse"] + seconds["remove"]
        answer = {
            "seconds": workload,
            "parse_seconds": seconds["parse"],
            "parse_start": self.starts["parse"],
            "teardown_seconds": seconds["teardown"],
            "link_seconds": seconds.get("link"),
            "check_seconds": seconds["check"],
            "check_cpu_seconds": self.cpu_seconds["check"],
            "peak_rss_bytes": self.peak_rss_bytes,
            "counts": counts,
        }
        print("\ngatebench-result", json.dumps(answer), flush=True)
