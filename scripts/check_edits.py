"""Checks `write` and its edits on real netlists, with diff, OpenSTA and yosys as judges.

The original style must give each file back byte for byte, and removing one instance must
change only its lines. OpenSTA must link an edited netlist, and yosys must see the same
cells before and after a file with pragmas is written, or a hierarchy is dissolved. A sweep
must leave what yosys's `opt_clean` leaves.
"""

from __future__ import annotations

import argparse
import bz2
import gzip
import json
import lzma
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

UNPACK: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}
INSTANCE = re.compile(
    rb"^[ \t]*(?!module\b)\w+\s+(\w+)\s*\(\s*[.\w][^;]*;", re.MULTILINE
)
STA_NETLIST = "netlists/openroad/housekeeping_sky130_powered.v"
STA_SCRIPT = """read_liberty cells.lib
read_verilog chip.v
link_design housekeeping
foreach cell [get_cells *] { puts "cell [get_property $cell ref_name]" }
"""
SKY130 = "sky130_fd_sc_hd__"
# The second takes minutes, and over 4 GB in yosys.
HIERARCHIES = ["netlists/icc2/sofa_sb_0_0_lvs.v", "netlists/icc2/sofa_fpga_core_pt.v"]
SWEEPS = {"flows/game_1_synthesis.v.gz": "*dfxtp*", "flows/gcd_2_final.v.gz": "*mux2*"}


class Mismatch(Exception):
    """A judge disagrees with gatebench."""


def run(*command: str | Path, folder: Path | None = None) -> tuple[bytes, str]:
    done = subprocess.run(
        command, capture_output=True, check=False, cwd=folder, timeout=300
    )
    if done.returncode != 0:
        raise Mismatch(f"{' '.join(map(str, command))} failed: {done.stderr!r:.600}")
    return done.stdout, done.stderr.decode(errors="replace")


def contents(path: Path) -> bytes:
    return UNPACK.get(path.suffix, bytes)(path.read_bytes())


def check_bytes(binary: Path, path: Path) -> None:
    written, _ = run(binary, "write", path, "--style", "original", "-o", "-")
    if written != contents(path):
        raise Mismatch(f"{path} is not written back byte for byte")


def check_removal(binary: Path, path: Path, scratch: Path) -> bool:
    """Says whether the file had an instance to remove."""
    text = contents(path)
    found = list(INSTANCE.finditer(text))
    words = Counter(re.findall(rb"\w+", text))
    unique = [match for match in found if words[match[1]] == 1]
    if not unique:
        return False
    chosen = unique[len(unique) // 2]
    old, new, compact = (scratch / name for name in ("old.v", "new.v", "compact.v"))
    old.write_bytes(text)
    drop = (binary, "write", old, "--drop-instance", chosen[1].decode())
    _, said = run(*drop, "--style", "original", "-o", new)
    run(*drop, "--style", "compact", "-o", compact)
    run(binary, "diff", compact, new)
    if "removed 1 instance," not in said:
        raise Mismatch(f"{path}: {said}")

    formats = (
        "--unchanged-line-format=",
        "--new-line-format=",
        "--old-line-format=%dn\n",
    )
    listing = subprocess.run(
        ["diff", *formats, old, new], capture_output=True, check=False
    )
    lines = text.split(b"\n")
    changed = [lines[int(number) - 1].strip() for number in listing.stdout.split()]
    # yosys gives the attributes of an instance or a wire lines of their own.
    changed = [line for line in changed if not line.startswith(b"(*")]
    own = Counter(line.strip() for line in chosen[0].split(b"\n"))
    names = set(re.findall(rb"\w+", chosen[0]))
    for line in changed:
        own[line] -= 1
        if own[line] < 0 and names.isdisjoint(re.findall(rb"\w+", line)):
            raise Mismatch(f"{path}: removing {chosen[1]!r} changed {line!r}")
    wires = int(re.findall(r"and (\d+) wire", said)[0])
    if not 0 < len(changed) <= chosen[0].count(b"\n") + 1 + 2 * wires:
        raise Mismatch(f"{path}: removing {chosen[1]!r} changed {len(changed)} lines")
    return True


def linked_cells(scratch: Path) -> tuple[Counter[str], set[str]]:
    """The cells that OpenSTA links, and its complaints without their places."""
    (scratch / "link.tcl").write_text(STA_SCRIPT)
    printed, said = run("sta", "-no_splash", "-exit", "link.tcl", folder=scratch)
    lines = (printed.decode() + said).splitlines()
    cells = Counter(line.split()[1] for line in lines if line.startswith("cell "))
    others = (line for line in lines if not line.startswith("cell "))
    return cells, {re.sub(r"line \d+", "", line) for line in others}


def check_opensta(binary: Path, shared: Path, scratch: Path) -> None:
    library = next((shared / "liberty").glob("sky130_*.lib.gz"))
    (scratch / "cells.lib").write_bytes(contents(library))
    chip = scratch / "chip.v"
    chip.write_bytes(contents(shared / STA_NETLIST))
    expected, complaints = linked_cells(scratch)
    gone = [
        cell for cell in expected if "__clkbuf_" in cell or cell.endswith("__xor2_1")
    ]
    expected[f"{SKY130}nand2_4"] += expected.pop(f"{SKY130}nand2_1")
    for cell in gone:
        del expected[cell]

    _, said = run(
        *(
            binary,
            "write",
            chip,
            "--liberty",
            library,
            "--style",
            "original",
            "-o",
            chip,
        ),
        *("--bypass-cell", f"{SKY130}clkbuf_*", "--drop-cell", f"{SKY130}xor2_1"),
        *("--swap-cell", f"{SKY130}nand2_1={SKY130}nand2_4", "--tie-off", "0"),
    )
    cells, later_complaints = linked_cells(scratch)
    if len(gone) < 2 or "tied 0 bits" in said:
        raise Mismatch(f"the edits had nothing to do: {said}")
    if cells != expected or not later_complaints <= complaints:
        odd = (cells - expected, expected - cells, later_complaints - complaints)
        raise Mismatch(f"OpenSTA links the edited netlist otherwise: {odd!r:.600}")


def cells_in_yosys(text: bytes, scratch: Path) -> list[str]:
    (scratch / "seen.v").write_bytes(text)
    script = "read_verilog seen.v; tee -q -o seen.txt select -list c:* w:*"
    run("yosys", "-q", "-p", script, folder=scratch)
    return sorted((scratch / "seen.txt").read_text().split())


def check_pragmas(binary: Path, path: Path, scratch: Path) -> None:
    before = cells_in_yosys(contents(path), scratch)
    # The style that drops the comments shows that this check can fail.
    for style, keeps in (("original", True), ("compact", True), ("pyverilog", False)):
        written, said = run(binary, "write", path, "--style", style, "-o", "-")
        is_same = cells_in_yosys(written, scratch) == before
        if is_same != keeps or ("is dropped" in said) == keeps:
            raise Mismatch(f"{path} in the {style} style: same={is_same}, {said!r}")


def counted_by_yosys(path: Path, steps: str, scratch: Path) -> Counter[str]:
    """The leaves below the top, after `steps`. It needs `cells.lib` in `scratch`."""
    script = f"read_liberty -lib cells.lib; read_verilog -nooverwrite {path}; "
    script += "hierarchy -auto-top; "
    run("yosys", "-q", "-p", f"{script}{steps}; tee -o stat.txt stat", folder=scratch)
    last = (scratch / "stat.txt").read_text().rpartition("===")[2]
    rows = re.findall(rf"^ +(\d*) *({SKY130}\w+) *(\d*)$", last, re.MULTILINE)
    return Counter({cell: int(before or after) for before, cell, after in rows})


def parsed_by_yosys(path: Path) -> Counter[str]:
    """The leaves in all modules, from the syntax tree: elaborating a large flat one is too slow."""
    command = ["yosys", "-p", f"read_verilog -defer -dump_ast1 -no_dump_ptr {path}"]
    leaf = re.compile(rf" *AST_CELLTYPE .* str='\\({SKY130}\w+)'")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as yosys:
        lines = (line for line in yosys.stdout or () if "AST_CELLTYPE" in line)
        cells = Counter(found[1] for found in map(leaf.match, lines) if found)
    if yosys.returncode != 0:
        raise Mismatch(f"yosys cannot parse {path}")
    return cells


def check_sweep(binary: Path, path: Path, drop: str, scratch: Path) -> None:
    cut, swept = scratch / "cut.v", scratch / "swept.v"
    # yosys knows no power pins.
    drops = ("--drop-cell", drop, "--drop-pin", "V???", "--drop-pin", "V?B")
    edits = ("write", path, "--liberty", scratch / "cells.lib", *drops)
    run(binary, *edits, "-o", cut)
    run(binary, *edits, "--drop-dead", "-o", swept)
    expected = counted_by_yosys(cut, "opt_clean", scratch)
    found = counted_by_yosys(swept, "", scratch)
    extra = [
        cell for cell in found - expected if not re.search("fill|decap|diode|tap", cell)
    ]
    if expected - found or extra or expected == counted_by_yosys(cut, "", scratch):
        raise Mismatch(f"sweeping {path}: lost {expected - found}, left {extra}")


def check_hierarchy(binary: Path, path: Path, scratch: Path) -> None:
    expected, out = counted_by_yosys(path, "", scratch), scratch / "out.v"
    library = ("--liberty", scratch / "cells.lib")
    for edit in ("--uniquify", "--flatten"):
        run(binary, "write", path, *library, edit, "-o", out)
        run(binary, "diff", "--logic", path, out, *library)
        modules = json.loads(run(binary, "inspect", "--json", out)[0])["modules"]
        if {module["instances"] for module in modules.values()} != {1}:
            raise Mismatch(f"{edit} leaves a shared module in {path}")
        if not expected or parsed_by_yosys(out) != expected:
            raise Mismatch(f"after {edit}, yosys counts other cells in {path}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--large", action="store_true", help="add the large netlists")
    args = parser.parse_args()
    binary, shared = args.binary.resolve(), args.shared.resolve()
    own_cases = Path(__file__).resolve().parent.parent / "corpora/cases"

    netlists = sorted(shared.glob("netlists/*/*.v"))
    netlists += sorted(shared.glob("large/*.v.*")) if args.large else []
    cases = [
        path for path in shared.glob("cases/*/*.v") if path.parent.name != "invalid"
    ]
    pragmas = [*shared.glob("cases/pragmas/*.v"), *own_cases.glob("pragmas/*.v")]
    try:
        if not (netlists and cases):
            raise Mismatch(f"{shared} holds no netlists")
        for path in netlists + cases:
            check_bytes(binary, path)
        print(f"{len(netlists) + len(cases)} files are written back byte for byte")
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            count = sum(check_removal(binary, path, scratch) for path in netlists)
            print(f"in {count} netlists, removing one instance changes only its lines")
            check_opensta(binary, shared, scratch)
            print("OpenSTA links an edited netlist, with the cells that it should have")
            for name, drop in SWEEPS.items():
                check_sweep(binary, shared / name, drop, scratch)
            print("a sweep leaves the cells that yosys's opt_clean leaves")
            for name in HIERARCHIES[: 1 + args.large]:
                check_hierarchy(binary, shared / name, scratch)
            print("uniquifying and flattening keep the cells and the logic")
            for path in pragmas:
                check_pragmas(binary, path, scratch)
            print(f"yosys sees the same cells in {len(pragmas)} files with pragmas")
    except Mismatch as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
