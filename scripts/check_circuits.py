"""Checks `inspect`, `check` and `diff` on real netlists, with yosys and OpenSTA as judges.

Where yosys reads a netlist as pure structure, cell usage must be that of its flattened
design, and `diff` must find its rewrite the same circuit but not one with a pin swapped.
Where there is a Liberty file, sampled nets must have the drivers and loads of yosys
or, if it refuses the files, of OpenSTA. Sampled findings of drivers must be true there.
With --all, yosys must also find the loops that `check` finds in the large netlists.
"""

from __future__ import annotations

import json
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import judges
from judges import Json, Mismatch, ask, contents, expect, expect_equal, opensta, yosys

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

# The paths of the pins and ports on one bit, by "drivers", "loads" and "unknown".
Terminals = dict[str, set[str]]


def flattened(top: str, libraries: list[str]) -> Json | None:
    """The top module after `flatten`, unless yosys refuses the netlist."""
    script = "".join(f"read_liberty -lib -nooverwrite {name}; " for name in libraries)
    script += "read_verilog -nooverwrite in.v; hierarchy; proc -noopt; flatten; write_json flat.json"
    if not yosys(script):
        return None
    module: Json = json.loads(Path("flat.json").read_text())["modules"][top]
    return module


def swap_one_pin(text: str) -> str | None:
    """Exchanges the nets of the first two neighbouring pins that have different ones."""
    pin = r"(\.\w+\()([a-zA-Z_]\w*)(\),?\s*)"
    for found in re.finditer(f"(?={pin}{pin})", text):
        if found[2] != found[5]:
            swapped = found[1] + found[5] + found[3] + found[4] + found[2] + found[6]
            return text[: found.start(1)] + swapped + text[found.end(6) :]
    return None


def changes(binary: Path, tops: list[str], other: str) -> list[Json]:
    """The differences, but for supply nets, which yosys writes as weaker `assign`s."""
    # yosys drops a module's second definition, which stands below no top.
    only_top = [f"--top={top}" for top in tops if len(tops) == 1]
    text = Path("in.v").read_text(errors="replace")
    supplies = set(re.findall(r"supply[01]\s+(\w+)", text))
    return [
        difference
        for difference in ask(binary, "diff", *only_top, "in.v", other)["differences"]
        if difference["subject"] not in ("net", "assign")
        or difference["name"].removeprefix("the assign on ") not in supplies
    ]


def check_structure(binary: Path) -> str:
    usage, theirs = ask(binary, "inspect", "in.v"), Counter[str]()
    for top in usage["tops"]:
        module = flattened(top, [])
        if module is None:
            return "yosys refuses it"
        theirs.update(cell["type"] for cell in module["cells"].values())
    if any(kind.startswith("$") for kind in theirs):
        return "yosys lowers some of it to logic"
    expect_equal(usage["cells"], dict(theirs), "cell usage")
    script = "read_verilog -noblackbox -nooverwrite in.v; proc -noopt; write_verilog -norename out.v"
    expect(yosys(script), "yosys does not write it")
    expect_equal(changes(binary, usage["tops"], "out.v"), [], "changes in the rewrite")
    if planted := swap_one_pin(Path("out.v").read_text()):
        Path("planted.v").write_text(planted)
        count = len(changes(binary, usage["tops"], "planted.v"))
        expect(1 <= count <= 4, f"a swapped pin gives {count} differences")
    return f"the same {theirs.total()} cells, and the same circuit as its rewrite"


def bit_names(name: str, wire: Json) -> Iterator[tuple[str, int | str]]:
    bits = wire["bits"]
    for offset, bit in enumerate(bits):
        place = len(bits) - 1 - offset if wire.get("upto") else offset
        index = f"[{wire.get('offset', 0) + place}]" if len(bits) > 1 else ""
        yield name + index, bit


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


def terminals_by_net(top: str, libraries: list[str]) -> dict[int | str, Terminals]:
    """As OpenSTA has them in a flat design."""
    reads = "".join(f"read_liberty {name}\n" for name in libraries)
    said = opensta(f"{reads}read_verilog in.v\nlink_design {top}\n{LIST_PINS}")
    roles = {"input": "loads", "output": "drivers", "tristate": "drivers"}
    roles |= {"top-input": "drivers", "top-output": "loads"}
    bits: dict[int | str, Terminals] = defaultdict(lambda: defaultdict(set))
    pins = re.findall(r"(?m)^PIN (\S+) (\S+) (\S+)$", said.replace("\\", ""))
    for net, path, direction in pins:
        bits[net][roles.get(direction, "unknown")].add(path)
    # It lists no power pins, so a port that seems alone may be on some.
    return {net: on for net, on in bits.items() if sum(map(len, on.values())) > 1}


def check_nets(binary: Path, libraries: list[Path], samples: int) -> str:
    design = ["in.v", *(f"--liberty={path}" for path in libraries)]
    (top,) = ask(binary, "inspect", *design)["tops"]
    unpacked = [f"{index}.lib" for index in range(len(libraries))]
    for name, library in zip(unpacked, libraries):
        Path(name).write_bytes(contents(library))
    module = flattened(top, unpacked)
    judge = "yosys" if module else "OpenSTA"
    by_bit = terminals_by_bit(module) if module else terminals_by_net(top, unpacked)
    bits = {bit: on for bit, on in by_bit.items() if bit not in ("0", "1", "x", "z")}
    # yosys reads no power pins, so the direction of one is unknown to it.
    judged = [on for on in bits.values() if not on["unknown"]]
    widest = max(judged, key=lambda on: len(on["loads"]))
    chosen = [widest, *random.Random(1).sample(judged, min(samples, len(judged)))]
    bit_of = {path: bit for bit in bits for path in set().union(*bits[bit].values())}

    def traced(path: str) -> Terminals:
        """yosys does not tell a port `[0:0]` from a scalar, so its names have no index."""
        answer = ask(binary, "inspect", *design, "--net", path)
        return {
            role: {
                it if it in bit_of else it.removesuffix("[0]") for it in answer[role]
            }
            for role in ("drivers", "loads")
        }

    for on in chosen:
        path = min(on["drivers"] | on["loads"])
        ours = traced(path)
        for role in ("drivers", "loads"):
            expect_equal(sorted(ours[role]), sorted(on[role]), f"{role} of {path}")

    findings = ask(binary, "check", *design)["findings"]
    undriven = {bit for bit, on in bits.items() if not on["drivers"] | on["unknown"]}
    contested = {it for it, on in bits.items() if len(on["drivers"] - on["loads"]) > 1}
    for kind, faulty in (("undriven", undriven), ("multiple-drivers", contested)):
        names = [finding["name"] for finding in findings if finding["kind"] == kind]
        expect_equal(bool(names), bool(faulty), f"whether a bit is {kind}")
        for name in random.Random(1).sample(names, min(samples, len(names))):
            bit = bit_of[min(set.union(*traced(name).values()))]
            expect(bit in faulty, f"{name} is not {kind}")
    return f"the drivers and loads of {judge} on {len(chosen)} nets, and {len(findings)} findings"


def check_loops(binary: Path, netlist: Path, library: Path) -> str:
    """yosys is given the instances on the path of each loop of a flat netlist."""
    findings = ask(binary, "check", netlist, f"--liberty={library}")["findings"]
    expect_equal({it["kind"] for it in findings}, {"loop"}, "the kinds of finding")
    text, cells = contents(netlist).decode(), contents(library).decode()
    # yosys refuses a function that is not in quotes.
    Path("cells.lib").write_text(re.sub(r": ([!(][^;\n]*) ;", r': "\1" ;', cells))
    for finding in findings:
        body, nets = "", dict[str, int]()
        for at, pin in enumerate(finding["message"].split(" through ")[1].split(", ")):
            name = re.search(re.escape(pin.rsplit("/", 1)[0]) + r"\s+\(\s*\.", text)
            if not name:
                raise Mismatch(f"{pin} is not in the netlist")
            start, end = (
                text.rfind(";", 0, name.start()) + 1,
                text.find(";", name.end()),
            )
            pins = re.findall(r"\.([A-UW-Z]\w*)\(([^)]*)\)", text[name.end() - 1 : end])
            listed = (
                f".{it}(n{nets.setdefault(on.strip(), len(nets))})" for it, on in pins
            )
            body += f"{text[start:end].split()[0]} u{at} ({', '.join(listed)});"
        Path("loop.v").write_text(f"module top; {body} endmodule")
        script = "read_liberty -ignore_miss_func cells.lib; read_verilog loop.v; hierarchy -top top; flatten; scc -expect 1"
        expect(yosys(script), f"{finding['name']} is in no loop")
    return f"yosys confirms {len(findings)} loops"


def main() -> int:
    parser = judges.argument_parser(__doc__)
    parser.add_argument("--all", action="store_true", help="every netlist, more nets")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these netlists")
    options, failures = judges.start(parser), 0
    binary, shared, root = options.binary, options.shared, options.shared / "netlists"
    everything = sorted(str(path.relative_to(root)) for path in root.glob("*/*.v"))
    for name in options.only or (everything if options.all else QUICK):
        Path("in.v").write_bytes(contents(root / name))
        try:
            print(f"{name}: {check_structure(binary)}", flush=True)
            if name in LIBRARIES:
                cells = sorted(shared.glob(f"liberty/{LIBRARIES[name]}"))
                print(f"{name}: {check_nets(binary, cells, 25 if options.all else 4)}")
        except Mismatch as mismatch:
            failures += 1
            print(f"{name}: FAILED: {mismatch}")
    for name, pattern in WITH_LOOPS.items() if options.all else ():
        (library,) = shared.glob(f"liberty/{pattern}")
        print(f"{name}: {check_loops(binary, shared / 'large' / name, library)}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
