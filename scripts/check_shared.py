"""Checks gatebench on a folder of real netlists and small cases.

Every file must give the counts, warning or error line of its EXPECTED.tsv on all
backends, with equal digests. `verify` must pass on every valid file, and the pyverilog
style must have pyverilog's bytes on plain netlists. It runs `gatebench setup` first.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

COUNTS = ["modules", "ports", "instances", "connections", "assigns", "nets"]
PLAIN_NETLISTS = ["dc/aes_cipher_top.v", "tau/tv80.v"]
TIMEOUT_SECONDS = 300
PYVERILOG = """
import sys
from pyverilog.ast_code_generator.codegen import ASTCodeGenerator
from pyverilog.vparser.parser import VerilogParser
tree = VerilogParser(outputdir=".", debug=False).parse(open(sys.argv[1]).read())
sys.stdout.write(ASTCodeGenerator().visit(tree))
"""

Row = dict[str, str]
# A check raises `Mismatch`, or returns a remark that may be empty.
Check = tuple[str, Callable[[], str]]


class Mismatch(Exception):
    """The outcome is not the expected one."""


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Mismatch(otherwise)


def run(
    *command: str | Path, status: int = 0, folder: str | None = None
) -> tuple[bytes, str]:
    done = subprocess.run(
        command, capture_output=True, check=False, timeout=TIMEOUT_SECONDS, cwd=folder
    )
    errors = done.stderr.decode(errors="replace")
    said = done.stdout[-1000:].decode(errors="replace") + errors
    expect(done.returncode == status, f"exit status {done.returncode}: {said}")
    return done.stdout, errors


@cache
def backends(binary: Path) -> list[str]:
    tools = json.loads(run(binary, "list", "--json")[0])["tools"]
    return [tool["name"] for tool in tools if tool.get("ours")]


def lines_of(severity: str, diagnostics: str) -> list[str]:
    return re.findall(rf"^.*?:(\d+):\d+: {severity}", diagnostics, re.MULTILINE)


def check_counts(binary: Path, path: Path, row: Row) -> str:
    digests = set()
    for backend in backends(binary):
        out, errors = run(
            binary, "stats", "--json", "--digest", "--backend", backend, path
        )
        found = json.loads(out)
        digests.add(found["digest"])
        for name in COUNTS:
            wrong = f"{backend} counts {found[name]} {name}, not {row[name]}"
            expect(found[name] == int(row[name]), wrong)
        if "warning_line" in row:
            wrong = f"{backend} does not warn of line {row['warning_line']}: {errors}"
            expect(row["warning_line"] in lines_of("warning", errors), wrong)
    expect(len(digests) == 1, "the digests differ")
    return ""


def check_refusal(binary: Path, path: Path, row: Row) -> str:
    lines = set()
    for backend in backends(binary):
        _, errors = run(binary, "stats", "--backend", backend, path, status=1)
        found = lines_of("error", errors)
        expect(len(found) == 1, f"{backend} gives no single error: {errors}")
        lines.update(found)
    is_right = len(lines) == 1 and lines <= set(row["lines"].split(","))
    expect(is_right, f"refused at {sorted(lines)}, not at {row['lines']}")
    return ""


def check_verify(binary: Path, path: Path) -> str:
    out, _ = run(binary, "verify", "--threads", "1", path)
    verdict = out.decode(errors="replace").splitlines()[-1]
    if " ok: " in verdict:
        return ""
    # A yosys that is missing or too slow must not pass for one that agreed.
    expect("yosys cannot read the original" in verdict, verdict)
    return "yosys cannot read the original"


def check_pyverilog(binary: Path, python: Path, path: Path) -> str:
    ours, _ = run(binary, "write", "--style", "pyverilog", "-o", "-", path)
    with tempfile.TemporaryDirectory() as tables:
        theirs, _ = run(python, "-c", PYVERILOG, path, folder=tables)
    for number, pair in enumerate(zip(ours.splitlines(), theirs.splitlines()), 1):
        expect(pair[0] == pair[1], f"line {number} differs: {pair}")
    expect(ours == theirs, "the ends differ")
    return ""


def checks(binary: Path, python: Path, shared: Path) -> Iterator[Check]:
    for name in PLAIN_NETLISTS:
        path = shared / "netlists" / name
        yield f"pyverilog {name}", partial(check_pyverilog, binary, python, path)
    for folder in ["netlists", "cases/valid", "cases/opaque", "cases/invalid"]:
        with (shared / folder / "EXPECTED.tsv").open(encoding="utf-8") as table:
            rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
        for row in rows:
            name = f"{folder}/{row['file']}"
            if "lines" in row:
                yield (
                    f"stats {name}",
                    partial(check_refusal, binary, shared / name, row),
                )
            else:
                yield f"stats {name}", partial(check_counts, binary, shared / name, row)
                yield f"verify {name}", partial(check_verify, binary, shared / name)


def passes(check: Check) -> bool:
    name, attempt = check
    try:
        if remark := attempt():
            print(f"note: {name}: {remark}", flush=True)
    except (Mismatch, subprocess.TimeoutExpired) as error:
        print(f"FAILED: {name}: {error}", flush=True)
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the gatebench to check")
    parser.add_argument(
        "shared", type=Path, help="the folder with netlists/ and cases/"
    )
    args = parser.parse_args()
    binary = args.binary.resolve()
    _, where = run(binary, "setup", "--no-build")
    python = Path(where.rpartition("tools are in ")[2].strip()) / "bin" / "python"
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, checks(binary, python, args.shared.resolve())))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
