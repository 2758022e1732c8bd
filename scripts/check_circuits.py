"""Checks `inspect`, `check` and `diff` on real netlists, with yosys and OpenSTA as judges.

Where yosys reads a netlist as pure structure, cell usage must be that of its flattened
design, and `diff` must find its rewrite the same circuit but not one with a pin swapped.
Where there is a Liberty file, sampled nets must have the drivers and loads of yosys
or, if it refuses the files, of OpenSTA. Sampled findings of drivers must be true there.
With --all, yosys must also find the loops that `check` finds in the large netlists.
"""

from __future__ import annotations

import argparse
import gzip
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SKY130 = "sky130_*.lib.gz"
LIBRARIES = {
    "icc2/sofa_fpga_core_pt.v": SKY130,
    "icc2/sofa_sb_0_0_lvs.v": SKY130,
    "openroad/element_asap7.v": "asap7*.lib.gz",
    "openroad/gcd_asap7_cts.v": "asap7*.lib.gz",
    "openroad/housekeeping_sky130_powered.v": SKY130,
    "openroad/scan_register_bank_sky130.v": SKY130,
    "openroad/spare_logic_gf180_powered.v": "gf180*.lib.gz",
    "pyverilog/fault_spm_cut.v": SKY130,
}
WITH_LOOPS = {
    "brqrv_eb1_innovus.v.gz": SKY130,
    "ophelia_openroad.v.gz": "gf180*.lib.gz",
}
QUICK = [
    "dc/aes_cipher_top.v",
    "icc2/sofa_sb_0_0_lvs.v",
    "lattice/multiplier_scuba.v",
    "openroad/element_asap7.v",
]
LIST_PINS = """
foreach net [get_nets *] {
    foreach pin [get_pins -quiet -of_objects $net] {
        puts "PIN [get_full_name $net] [get_full_name $pin] [get_property $pin direction]"
    }
}
foreach port [get_ports *] {
    puts "PIN [get_full_name $port] [get_full_name $port] top-[get_property $port direction]"
}
"""

Json = dict[str, Any]
# The paths of the pins and ports on one bit, by "drivers", "loads" and "unknown".
Terminals = dict[str, set[str]]


class Mismatch(Exception):
    """gatebench and yosys disagree."""


def expect(ours: object, theirs: object, what: str) -> None:
    if ours != theirs:
        raise Mismatch(f"{what}: we have {ours!r:.600}, and expected {theirs!r:.600}")


def ask(binary: Path, *arguments: str | Path) -> Json:
    done = subprocess.run(
        [binary, *arguments, "--json"], capture_output=True, check=False
    )
    if not done.stdout:
        raise Mismatch(done.stderr.decode(errors="replace"))
    answer: Json = json.loads(done.stdout)
    return answer


def yosys(folder: Path, script: str) -> bool:
    command = ["yosys", "-q", "-p", script]
    return (
        subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode
        == 0
    )


def flattened(folder: Path, top: str, libraries: list[str]) -> Json | None:
    """The top module after `flatten`, unless yosys refuses the netlist."""
    script = "".join(f"read_liberty -lib -nooverwrite {name}; " for name in libraries)
    script += "read_verilog -nooverwrite in.v; hierarchy; proc -noopt; flatten; write_json flat.json"
    if not yosys(folder, script):
        return None
    module: Json = json.loads((folder / "flat.json").read_text())["modules"][top]
    return module


def swap_one_pin(text: str) -> str | None:
    """Exchanges the nets of the first two neighbouring pins that have different ones."""
    pin = r"(\.\w+\()([a-zA-Z_]\w*)(\),?\s*)"
    for found in re.finditer(f"(?={pin}{pin})", text):
        if found[2] != found[5]:
            swapped = found[1] + found[5] + found[3] + found[4] + found[2] + found[6]
            return text[: found.start(1)] + swapped + text[found.end(6) :]
    return None


def changes(compared: Json, folder: Path) -> list[Json]:
    """The differences, but for supply nets, which yosys writes as weaker `assign`s."""
    text = (folder / "in.v").read_text(errors="replace")
    supplies = set(re.findall(r"supply[01]\s+(\w+)", text))
    return [
        difference
        for difference in compared["differences"]
        if difference["subject"] not in ("net", "assign")
        or difference["name"].removeprefix("the assign on ") not in supplies
    ]


def check_structure(binary: Path, folder: Path) -> str:
    usage = ask(binary, "inspect", folder / "in.v")
    theirs: Counter[str] = Counter()
    for top in usage["tops"]:
        module = flattened(folder, top, [])
        if module is None:
            return "yosys refuses it"
        theirs.update(cell["type"] for cell in module["cells"].values())
    if any(kind.startswith("$") for kind in theirs):
        return "yosys lowers some of it to logic"
    expect(usage["cells"], dict(theirs), "cell usage")
    script = "read_verilog -noblackbox -nooverwrite in.v; proc -noopt; write_verilog -norename out.v"
    expect(yosys(folder, script), True, "whether yosys writes it")
    # yosys drops a module's second definition, which stands below no top.
    only_top = [f"--top={top}" for top in usage["tops"] if len(usage["tops"]) == 1]
    against: list[str | Path] = ["diff", *only_top, folder / "in.v"]
    differences = changes(ask(binary, *against, folder / "out.v"), folder)
    expect(differences, [], "differences from the rewrite")
    if planted := swap_one_pin((folder / "out.v").read_text()):
        (folder / "planted.v").write_text(planted)
        differences = changes(ask(binary, *against, folder / "planted.v"), folder)
        expect(
            1 <= len(differences) <= 4, True, "whether a swapped pin gives a few lines"
        )
    return f"the same {theirs.total()} cells, and the same circuit as its rewrite"


def bit_names(name: str, wire: Json) -> Iterator[tuple[str, int | str]]:
    bits = wire["bits"]
    for offset, bit in enumerate(bits):
        index = wire.get("offset", 0) + (
            len(bits) - 1 - offset if wire.get("upto") else offset
        )
        yield (f"{name}[{index}]" if len(bits) > 1 else name), bit


def terminals_by_bit(module: Json) -> dict[int | str, Terminals]:
    roles = {"input": ["loads"], "output": ["drivers"], "inout": ["drivers", "loads"]}
    outside = {"input": "output", "output": "input", "inout": "inout"}
    bits: dict[int | str, Terminals] = defaultdict(lambda: defaultdict(set))
    for name, port in module["ports"].items():
        for path, bit in bit_names(name, port):
            for role in roles[outside[port["direction"]]]:
                bits[bit][role].add(path)
    for name, cell in module["cells"].items():
        instance = cell["attributes"].get("hdlname", name).replace(" ", "/")
        for pin, connected in cell["connections"].items():
            direction = cell.get("port_directions", {}).get(pin)
            for path, bit in bit_names(f"{instance}/{pin}", {"bits": connected}):
                for role in roles.get(direction, ["unknown"]):
                    bits[bit][role].add(path)
    return bits


def terminals_by_net(
    folder: Path, top: str, libraries: list[str]
) -> dict[int | str, Terminals]:
    """As OpenSTA has them in a flat design."""
    reads = "".join(f"read_liberty {name}\n" for name in libraries)
    (folder / "nets.tcl").write_text(
        f"{reads}read_verilog in.v\nlink_design {top}\n{LIST_PINS}"
    )
    command = ["sta", "-no_splash", "-exit", "nets.tcl"]
    said = subprocess.run(
        command, cwd=folder, capture_output=True, check=True, timeout=300
    ).stdout
    roles = {"input": "loads", "output": "drivers", "tristate": "drivers"}
    roles |= {"top-input": "drivers", "top-output": "loads"}
    bits: dict[int | str, Terminals] = defaultdict(lambda: defaultdict(set))
    for net, path, direction in re.findall(
        r"^PIN (\S+) (\S+) (\S+)$", said.decode().replace("\\", ""), re.MULTILINE
    ):
        bits[net][roles.get(direction, "unknown")].add(path)
    # It lists no power pins, so a port that seems alone may be on some.
    return {net: on for net, on in bits.items() if sum(map(len, on.values())) > 1}


def check_nets(binary: Path, folder: Path, libraries: list[Path], samples: int) -> str:
    design: list[str | Path] = [
        folder / "in.v",
        *(f"--liberty={path}" for path in libraries),
    ]
    (top,) = ask(binary, "inspect", *design)["tops"]
    unpacked = [f"{index}.lib" for index in range(len(libraries))]
    for name, library in zip(unpacked, libraries):
        (folder / name).write_bytes(gzip.decompress(library.read_bytes()))
    module = flattened(folder, top, unpacked)
    judge = "yosys" if module else "OpenSTA"
    by_bit = (
        terminals_by_bit(module) if module else terminals_by_net(folder, top, unpacked)
    )
    bits = {bit: on for bit, on in by_bit.items() if bit not in ("0", "1", "x", "z")}
    # yosys reads no power pins, so the direction of one is unknown to it.
    judged = [on for on in bits.values() if not on["unknown"]]
    widest = max(judged, key=lambda on: len(on["loads"]))
    chosen = [widest, *random.Random(1).sample(judged, min(samples, len(judged)))]
    bit_of = {
        path: bit for bit, on in bits.items() for paths in on.values() for path in paths
    }

    def traced(path: str) -> Terminals:
        """yosys does not tell a port `[0:0]` from a scalar, so its names have no index."""
        answer = ask(binary, "inspect", *design, "--net", path)
        return {
            role: {
                name if name in bit_of else name.removesuffix("[0]")
                for name in answer[role]
            }
            for role in ("drivers", "loads")
        }

    for on in chosen:
        path = min(on["drivers"] | on["loads"])
        ours = traced(path)
        for role in ("drivers", "loads"):
            expect(sorted(ours[role]), sorted(on[role]), f"{role} of {path}")

    findings = ask(binary, "check", *design)["findings"]
    undriven = {bit for bit, on in bits.items() if not on["drivers"] | on["unknown"]}
    contested = {
        bit for bit, on in bits.items() if len(on["drivers"] - on["loads"]) > 1
    }
    for kind, faulty in (("undriven", undriven), ("multiple-drivers", contested)):
        names = [finding["name"] for finding in findings if finding["kind"] == kind]
        expect(bool(names), bool(faulty), f"whether a bit is {kind}")
        for name in random.Random(1).sample(names, min(samples, len(names))):
            bit = bit_of[min(set.union(*traced(name).values()))]
            expect(bit in faulty, True, f"whether {name} is {kind}")
    return f"the drivers and loads of {judge} on {len(chosen)} nets, and {len(findings)} findings"


def check_loops(binary: Path, netlist: Path, library: Path) -> str:
    """yosys is given the instances on the path of each loop of a flat netlist."""
    findings = ask(binary, "check", netlist, f"--liberty={library}")["findings"]
    expect({it["kind"] for it in findings}, {"loop"}, "the kinds of finding")
    text = gzip.decompress(netlist.read_bytes()).decode()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # yosys refuses a function that is not in quotes.
        cells = gzip.decompress(library.read_bytes()).decode()
        (folder / "cells.lib").write_text(
            re.sub(r": ([!(][^;\n]*) ;", r': "\1" ;', cells)
        )
        for finding in findings:
            lines = []
            nets: dict[str, int] = {}
            for at, pin in enumerate(
                finding["message"].split(" through ")[1].split(", ")
            ):
                start = re.search(
                    re.escape(pin.rsplit("/", 1)[0]) + r"\s+\(\s*\.", text
                )
                if not start:
                    raise Mismatch(f"{pin} is not in the netlist")
                cell = text[
                    text.rfind(";", 0, start.start()) + 1 : start.start()
                ].split()[0]
                pins = re.findall(
                    r"\.([A-UW-Z]\w*)\(([^)]*)\)",
                    text[start.end() - 1 : text.find(";", start.end())],
                )
                listed = (
                    f".{name}(n{nets.setdefault(net.strip(), len(nets))})"
                    for name, net in pins
                )
                lines.append(f"{cell} u{at} ({', '.join(listed)});")
            (folder / "loop.v").write_text(f"module top; {''.join(lines)} endmodule")
            script = "read_liberty -ignore_miss_func cells.lib; read_verilog loop.v; hierarchy -top top; flatten; scc -expect 1"
            expect(
                yosys(folder, script), True, f"whether {finding['name']} is in a loop"
            )
    return f"yosys confirms {len(findings)} loops"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("shared", type=Path, help="holds netlists/ and liberty/")
    parser.add_argument(
        "--all", action="store_true", help="check every netlist, and more nets"
    )
    parser.add_argument(
        "--only", nargs="+", metavar="NAME", help="check these netlists"
    )
    options = parser.parse_args()
    root = options.shared.resolve() / "netlists"
    everything = sorted(str(path.relative_to(root)) for path in root.glob("*/*.v"))
    failures = 0
    for name in options.only or (everything if options.all else QUICK):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "in.v").symlink_to(root / name)
            try:
                print(f"{name}: {check_structure(options.binary, folder)}", flush=True)
                if name in LIBRARIES:
                    libraries = sorted(
                        options.shared.glob(f"liberty/{LIBRARIES[name]}")
                    )
                    samples = 25 if options.all else 4
                    print(
                        f"{name}: {check_nets(options.binary, folder, libraries, samples)}"
                    )
            except Mismatch as mismatch:
                failures += 1
                print(f"{name}: FAILED: {mismatch}")
    for name, cells in WITH_LOOPS.items() if options.all else ():
        (library,) = options.shared.glob(f"liberty/{cells}")
        print(
            f"{name}: {check_loops(options.binary, options.shared / 'large' / name, library)}"
        )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
