"""Checks `write` and its edits on real netlists, with diff, OpenSTA and yosys as judges.

The original style must give each file back byte for byte, and removing one instance must
change only its lines. OpenSTA must link an edited netlist, and yosys must see the same
cells before and after a file with pragmas is written, or a hierarchy is dissolved. A sweep
must leave what yosys's `opt_clean` leaves.
"""

from __future__ import annotations

import re
import subprocess
from collections import Counter
from pathlib import Path

import judges
from judges import Mismatch, ask, contents, expect, expect_equal, opensta, run

INSTANCE = re.compile(
    rb"^[ \t]*(?!module\b)\w+\s+(\w+)\s*\(\s*[.\w][^;]*;", re.MULTILINE
)
OWN_CASES = Path(__file__).resolve().parent.parent / "corpora/cases"
STA_NETLIST = "netlists/openroad/housekeeping_sky130_powered.v"
STA_SCRIPT = """read_liberty cells.lib
read_verilog chip.v
link_design housekeeping
foreach cell [get_cells *] { puts "cell [get_property $cell ref_name]" }
"""
LIBERTY = "--liberty=cells.lib"
SKY130 = "sky130_fd_sc_hd__"
# The second takes minutes, and over 4 GB in yosys.
HIERARCHIES = ["netlists/icc2/sofa_sb_0_0_lvs.v", "netlists/icc2/sofa_fpga_core_pt.v"]
SWEEPS = {"flows/game_1_synthesis.v.gz": "*dfxtp*", "flows/gcd_2_final.v.gz": "*mux2*"}


def check_removal(binary: Path, path: Path) -> bool:
    """Says whether the file had an instance to remove."""
    text = contents(path)
    words = Counter(re.findall(rb"\w+", text))
    unique = [match for match in INSTANCE.finditer(text) if words[match[1]] == 1]
    if not unique:
        return False
    chosen = unique[len(unique) // 2]
    Path("old.v").write_bytes(text)
    drop = (binary, "write", "old.v", "--drop-instance", chosen[1].decode())
    _, said = run(*drop, "--style", "original", "-o", "new.v")
    run(*drop, "--style", "compact", "-o", "compact.v")
    run(binary, "diff", "compact.v", "new.v")
    expect("removed 1 instance," in said, f"{path}: {said}")

    others = ("--unchanged-line-format=", "--new-line-format=")
    command = ["diff", *others, "--old-line-format=%dn\n", "old.v", "new.v"]
    listing = subprocess.run(command, capture_output=True, check=False)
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


def linked_cells() -> tuple[Counter[str], set[str]]:
    """The cells that OpenSTA links, and its complaints without their places."""
    lines = opensta(STA_SCRIPT).splitlines()
    cells = Counter(line.split()[1] for line in lines if line.startswith("cell "))
    others = (line for line in lines if not line.startswith("cell "))
    return cells, {re.sub(r"line \d+", "", line) for line in others}


def check_opensta(binary: Path, path: Path) -> None:
    Path("chip.v").write_bytes(contents(path))
    expected, complaints = linked_cells()
    gone = [it for it in expected if "__clkbuf_" in it or it.endswith("__xor2_1")]
    expected[f"{SKY130}nand2_4"] += expected.pop(f"{SKY130}nand2_1")
    for cell in gone:
        del expected[cell]

    edits = ["--bypass-cell", f"{SKY130}clkbuf_*", "--drop-cell", f"{SKY130}xor2_1"]
    edits += ["--swap-cell", f"{SKY130}nand2_1={SKY130}nand2_4", "--tie-off", "0"]
    _, said = run(binary, "write", "chip.v", LIBERTY, *edits, "-o", "chip.v")
    cells, later_complaints = linked_cells()
    expect(len(gone) > 1 and "tied 0 bits" not in said, f"nothing to edit: {said}")
    expect_equal(cells, expected, "the cells that OpenSTA links")
    expect_equal(later_complaints - complaints, set(), "new complaints of OpenSTA")


def cells_in_yosys(text: bytes) -> list[str]:
    Path("seen.v").write_bytes(text)
    run("yosys", "-qp", "read_verilog seen.v; tee -q -o seen.txt select -list c:* w:*")
    return sorted(Path("seen.txt").read_text().split())


def check_pragmas(binary: Path, path: Path) -> None:
    before = cells_in_yosys(contents(path))
    # The style that drops the comments shows that this check can fail.
    for style, keeps in (("original", True), ("compact", True), ("pyverilog", False)):
        written, said = run(binary, "write", path, "--style", style, "-o", "-")
        is_same = cells_in_yosys(written) == before
        if is_same != keeps or ("is dropped" in said) == keeps:
            raise Mismatch(f"{path} in the {style} style: same={is_same}, {said!r}")


def counted_by_yosys(path: str | Path, steps: str = "") -> Counter[str]:
    """The leaves below the top, after `steps`."""
    script = f"read_liberty -lib cells.lib; read_verilog -nooverwrite {path}; "
    run("yosys", "-qp", f"{script}hierarchy -auto-top; {steps}; tee -o stat.txt stat")
    last = Path("stat.txt").read_text().rpartition("===")[2]
    rows = re.findall(rf"^ +(\d*) *({SKY130}\w+) *(\d*)$", last, re.MULTILINE)
    return Counter({cell: int(before or after) for before, cell, after in rows})


def parsed_by_yosys(path: str) -> Counter[str]:
    """The leaves in all modules, from the syntax tree: elaborating a large flat one is too slow."""
    command = ["yosys", "-p", f"read_verilog -defer -dump_ast1 -no_dump_ptr {path}"]
    leaf = re.compile(rf" *AST_CELLTYPE .* str='\\({SKY130}\w+)'")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as yosys:
        lines = (line for line in yosys.stdout or () if "AST_CELLTYPE" in line)
        cells = Counter(found[1] for found in map(leaf.match, lines) if found)
    expect(yosys.returncode == 0, f"yosys cannot parse {path}")
    return cells


def check_sweep(binary: Path, path: Path, drop: str) -> None:
    # yosys knows no power pins.
    drops = ("--drop-cell", drop, "--drop-pin", "V???", "--drop-pin", "V?B")
    run(binary, "write", path, LIBERTY, *drops, "-o", "cut.v")
    run(binary, "write", path, LIBERTY, *drops, "--drop-dead", "-o", "swept.v")
    expected = counted_by_yosys("cut.v", "opt_clean")
    found = counted_by_yosys("swept.v")
    extra = [it for it in found - expected if not re.search("fill|decap|diode|tap", it)]
    if expected - found or extra or expected == counted_by_yosys("cut.v"):
        raise Mismatch(f"sweeping {path}: lost {expected - found}, left {extra}")


def check_hierarchy(binary: Path, path: Path) -> None:
    expected = counted_by_yosys(path)
    expect(expected, f"yosys counts no cell in {path}")
    for edit in ("--uniquify", "--flatten"):
        run(binary, "write", path, LIBERTY, edit, "-o", "out.v")
        run(binary, "diff", "--logic", path, "out.v", LIBERTY)
        modules = ask(binary, "inspect", "out.v")["modules"].values()
        expect_equal({it["instances"] for it in modules}, {1}, f"uses after {edit}")
        expect_equal(parsed_by_yosys("out.v"), expected, f"cells after {edit}")


def main() -> None:
    parser = judges.argument_parser(__doc__)
    parser.add_argument("--large", action="store_true", help="add the large netlists")
    options = judges.start(parser)
    binary, shared = options.binary, options.shared
    netlists = sorted(shared.glob("netlists/*/*.v"))
    netlists += sorted(shared.glob("large/*.v.*")) if options.large else []
    cases = [it for it in shared.glob("cases/*/*.v") if it.parent.name != "invalid"]
    pragmas = [*shared.glob("cases/pragmas/*.v"), *OWN_CASES.glob("pragmas/*.v")]
    expect(netlists and cases, f"{shared} holds no netlists")
    Path("cells.lib").write_bytes(
        contents(next(shared.glob("liberty/sky130_*.lib.gz")))
    )

    for path in netlists + cases:
        written, _ = run(binary, "write", path, "--style", "original", "-o", "-")
        expect(written == contents(path), f"{path} is not written back byte for byte")
    print(f"{len(netlists) + len(cases)} files are written back byte for byte")
    count = sum(check_removal(binary, path) for path in netlists)
    print(f"in {count} netlists, removing one instance changes only its lines")
    check_opensta(binary, shared / STA_NETLIST)
    print("OpenSTA links an edited netlist, with the cells that it should have")
    for name, drop in SWEEPS.items():
        check_sweep(binary, shared / name, drop)
    print("a sweep leaves the cells that yosys's opt_clean leaves")
    for name in HIERARCHIES[: 1 + options.large]:
        check_hierarchy(binary, shared / name)
    print("uniquifying and flattening keep the cells and the logic")
    for path in pragmas:
        check_pragmas(binary, path)
    print(f"yosys sees the same cells in {len(pragmas)} files with pragmas")


if __name__ == "__main__":
    main()
