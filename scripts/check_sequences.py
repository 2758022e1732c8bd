"""Mixes seeded edits and questions on small designs, through the Python package.

The answers must be those of a fresh read of what was written, in both styles, and a
refused edit must change nothing. Icarus Verilog must accept a sample, and simulate the
same waves where the edits keep the function. Needs the package and `iverilog`.
"""
# mypy: disable-error-code="import-not-found, func-returns-value, unused-ignore"

from __future__ import annotations

import argparse
import itertools
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import gatebench
import judges
from judges import Mismatch, expect, expect_equal

STEPS = 16
# Each cell's inputs, output and function. DF is a flip-flop, whose function is its state.
CELLS = {
    "BF": ("I", "O", "I"),
    "DLY": ("A", "Z", "A"),
    "REV": ("O", "I", "O"),
    "IV": ("I", "O", "!I"),
    "ND": ("PQ", "O", "!(P&Q)"),
    "NAND": ("AB", "Y", "!B|!A"),
    "AN": ("PQ", "O", "P&!Q"),
    "NA": ("PQ", "Y", "!P&Q"),
    "XR": ("PQ", "O", "P^Q"),
    "LO": ("", "O", "0"),
    "DF": ("DC", "Q", "IQ"),
}
TWINS = [("BF", "DLY", "REV"), ("ND", "NAND"), ("AN", "NA")]
BENCH = """module bench; reg ck = 0; reg [3:0] a; wire [3:0] y; integer seed = 1;
  top dut (.ck(ck), .a(a), .y(y));
  initial repeat (40) begin a = $random(seed); #5 ck = 1; #5 ck = 0; $display(y); end
endmodule
"""


def write_library() -> None:
    liberty, models = ["library (cells) {"], [BENCH]
    for name, (inputs, output, function) in CELLS.items():
        pins = "".join(f"pin ({pin}) {{ direction : input; }} " for pin in inputs)
        pins += f'pin ({output}) {{ direction : output; function : "{function}"; }}'
        ports = ", ".join([*(f"input {pin}" for pin in inputs), f"output {output}"])
        body = f"assign {output} = {function};"
        if name == "DF":
            pins += ' ff (IQ, IQN) { next_state : "D"; clocked_on : "C"; }'
            body = f"reg IQ = 0; always @(posedge C) IQ <= #1 D; {body}"
        liberty.append(f"cell ({name}) {{ {pins} }}")
        models.append(f"module {name} ({ports}); {body} endmodule\n")
    Path("cells.lib").write_text("\n".join(liberty) + "}")
    Path("models.v").write_text("".join(models))


def module_text(random: Random, name: str, children: list[str]) -> str:
    """Each statement reads only what earlier ones drive, so there is no loop."""
    bits = [f"a[{index}]" for index in range(4)]
    wires, body = ["parameter P = 1;"], []

    def some(count: int) -> str:
        parts = random.choices([*bits[-8:], "1'b1", "P == 2"], k=count)
        return "{" + ", ".join(parts) + "}"

    for number in range(random.randint(3, 10)):
        net, kind = random.choice([f"n{number}", f"\\n/{number} "]), random.random()
        if kind < 0.6:
            cell = random.choice([*CELLS])
            inputs, output, _ = CELLS[cell]
            values = {pin: random.choice(bits[-6:]) for pin in inputs} | {output: net}
            values |= {"C": "ck"} if cell == "DF" else {}
            pins = ", ".join(f".{pin}({value})" for pin, value in values.items())
            marks = "(* dont_touch *) " if random.random() < 0.1 else ""
            wires += [f"wire {net};"] * (random.random() < 0.8)
            body.append(f"{marks}{cell} u{number} ({pins}); // gate")
            bits.append(net)
            continue
        span = random.choice([range(4), range(7, 3, -1)])
        wires.append(f"wire [{span[-1]}:{span[0]}] {net};")
        value = random.choice(["a", some(4), some(4), f"{{2{some(2)}}}"])
        if kind < 0.7:
            body.append(f"BF u{number} [3:0] (.I({value}), .O({net}));")
        elif kind < 0.8 or not children:
            body.append(f"assign {net} = {random.choice(['', '~'])}{value};")
        else:
            by_name = f".ck(ck), .y({net}), .a({value})"
            pins = random.choice([by_name, f"ck, {value}, {net}"])
            given = random.choice(["", "#(2) ", "#(.P(P + 1)) "])
            body.append(f"{random.choice(children)} {given}u{number} ({pins});")
            body += [f"defparam u{number}.P = 2;"] * (not given and kind > 0.95)
        bits += [f"{net}[{index}]" for index in span]
    body.append(f"assign y[1:0] = {some(2)};")
    for at in (2, 3):
        body.append(f"BF o{at} (.I({random.choice(bits[-6:])}), .O(y[{at}]));")
    headers = [
        "(input ck, input [3:0] a, output [3:0] y);",
        "(ck, a, y);\n  input ck;\n  input [3:0] a;\n  output [3:0] y;",
    ]
    lines = [f"module {name} {random.choice(headers)}", *wires, *body]
    return "\n  ".join(lines) + "\nendmodule\n"


def read(path: str) -> gatebench.Netlist:
    return gatebench.read(path, liberty="cells.lib", top="top", threads=1)


def bits_of(net: gatebench.Net) -> list[str]:
    ends = sorted(net.range or ())
    return [f"[{at}]" for at in range(ends[0], ends[1] + 1)] if ends else [""]


def paths(netlist: gatebench.Netlist, name: str = "top") -> Iterator[str]:
    module = netlist.modules[name]
    for net in sorted(module.nets, key=lambda net: net.name):
        yield from (net.name + bit for bit in bits_of(net))
    for instance in module.instances:
        if instance.cell in netlist.modules and instance.cell not in netlist.cells:
            yield from (f"{instance.name}/{it}" for it in paths(netlist, instance.cell))


def answer(netlist: gatebench.Netlist, path: str) -> object:
    try:
        signal = netlist.net(path)
    except gatebench.Error:
        return None
    lists = (signal.drivers, signal.loads, signal.unknown)
    pins = [[re.sub(r"line \d+", "", pin.path) for pin in pins] for pins in lists]
    cones = [[it.name for it in cone] for cone in (signal.fan_in(), signal.fan_out())]
    return pins, cones


def answers(netlist: gatebench.Netlist) -> dict[str, object]:
    found = {it: answer(netlist, it) for it in itertools.islice(paths(netlist), 150)}
    for module in netlist.modules:
        instances = [
            (it.name, it.cell, dict(it.pins), dict(it.parameters), dict(it.attributes))
            for it in module.instances
        ]
        parts = (instances, len(module.instances), dict(module.ports), module.assigns)
        found[f"module {module.name}"] = parts
    findings = sorted((finding.kind, finding.name) for finding in netlist.check())
    usage = netlist.cell_usage()
    return found | {"the whole": (netlist.digest(), netlist.counts(), usage, findings)}


def edits(
    random: Random, netlist: gatebench.Netlist, new: str, keeps_function: bool
) -> dict[str, Callable[[], object]]:
    """The edits that could come next, each with its choices made."""
    module = random.choice([it for it in netlist.modules if it.instances] or [None])
    if module is None:
        return {"nothing": lambda: None}
    gate, net = random.choice([*module.instances]), random.choice([*module.nets])
    pin, other = random.choice([*gate.pins] or ["I"]), random.choice([*netlist.modules])
    bit = f"\\{net.name} {random.choice(bits_of(net))}"
    twins = next((twins for twins in TWINS if gate.cell in twins), [gate.cell])

    def add_buffer() -> None:
        inputs = CELLS[gate.cell][0] if gate.cell in CELLS else ""
        old = gate.pins.get(inputs[:1], "{")
        # An array's pin is wider than a buffer's.
        if "{" not in old and gate.signal(inputs[0]):
            wire = module.add_net(new)
            module.add_instance("DLY", f"{new}_u", {"A": old, "Z": wire})
            gate.connect(inputs[0], wire)

    def rename(it: gatebench.Net | gatebench.Module) -> None:
        if module.name != "top" or it.name not in ("top", "ck", "a", "y"):
            it.name = new

    harmless: dict[str, Callable[[], object]] = {
        "add a buffer": add_buffer,
        "bypass": gate.bypass,
        "swap": lambda: setattr(gate, "cell", random.choice(twins)),
        "rename an instance": lambda: setattr(gate, "name", new),
        "rename a net": lambda: rename(net),
        "rename a module": lambda: rename(module),
        "set an attribute": lambda: gate.attributes.update(note='"x"'),
        "add a dead cell": lambda: module.add_instance("IV", new, {"I": bit}),
        "add a port": lambda: module.add_port(new, "output", (1, 0)),
        "remove a net": net.remove,
        "copy a module": lambda: module.copy(new),
        "sweep": netlist.remove_dead,
        "uniquify": netlist.uniquify,
        "flatten": netlist.flatten,
    }
    way = random.choice([*paths(netlist)]).rpartition("/")[0]
    target = random.choice([*module.assigns] or [("", "")])[0]
    port = random.choice([*module.ports] or [""])
    any_cell = [*CELLS, other.name]
    changing: dict[str, Callable[[], object]] = {
        "remove": gate.remove,
        "remove a path": lambda: netlist.remove_paths(f"{way}/o2".lstrip("/")),
        "connect": lambda: gate.connect(pin, bit),
        "disconnect": lambda: gate.disconnect(pin),
        "remove a pin": lambda: gate.remove_pin(pin),
        "change a cell": lambda: setattr(gate, "cell", random.choice(any_cell)),
        "set a parameter": lambda: gate.cell in CELLS or gate.set_parameter("P", "3"),
        "remove an assign": lambda: module.remove_assign(target),
        "remove a port": lambda: module.name == "top" or module.remove_port(port),
        "tie off": lambda: netlist.tie_off(0, random.choice([None, "LO"])),
    }
    return harmless if keeps_function else harmless | changing


def waves(path: str, simulates: bool) -> str:
    judges.run("iverilog", "-s", "bench", "-o", "bench", "models.v", path)
    return judges.run("vvp", "-n", "bench")[0].decode() if simulates else ""


def compare(netlist: gatebench.Netlist) -> None:
    expected = answers(netlist)
    for style in ("original", "compact"):
        netlist.write(f"{style}.v", style=style)  # type: ignore[arg-type]
        found = answers(read(f"{style}.v"))
        for key in {*expected, *found}:
            expect_equal(expected.get(key), found.get(key), f"{key}, in {style}.v")


def run(seed: int, asks_icarus: bool, made: Counter[str]) -> None:
    random, names = Random(seed), ["leaf", "mid", "top"]
    texts = (module_text(random, name, names[:at]) for at, name in enumerate(names))
    Path("in.v").write_text("".join(texts), newline=random.choice(["\n", "\r\n"]))
    netlist, keeps_function = read("in.v"), seed % 2 == 0
    for step in range(STEPS):
        answer(netlist, random.choice([*paths(netlist)]))
        new = f"e{step}{random.choice(['', '/x'])}"
        choices = edits(random, netlist, new, keeps_function)
        kind, digest = random.choice([*choices]), netlist.digest()
        try:
            choices[kind]()
            made[kind] += 1
        except gatebench.Error as error:
            made["refused"] += 1
            expect(netlist.digest() == digest, f"{kind} was refused half-way: {error}")
    compare(netlist)
    if not asks_icarus:
        return
    # Verilog has no meaning for these, and some edits are free to make them.
    if not keeps_function and any(it.kind == "width" for it in netlist.check()):
        return
    before = waves("in.v", keeps_function)
    for path in ("original.v", "compact.v"):
        expect_equal(waves(path, keeps_function), before, f"the waves of {path}")
    made["simulated" if keeps_function else "accepted"] += 1
    if keeps_function:
        top = netlist.modules["top"]
        top.add_assign("y[0]", "1'bx")
        netlist.write("planted.v")
        made["planted faults seen"] += waves("planted.v", True) != before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--icarus", type=int, default=500, help="seeds for Icarus")
    options, made = judges.start(parser), Counter[str]()
    warnings.simplefilter("ignore", gatebench.NetlistWarning)
    write_library()
    for number in range(options.seeds):
        try:
            run(options.first + number, number < options.icarus, made)
        except (Mismatch, gatebench.Error) as error:
            for name in filter(Path.exists, map(Path, ("in.v", "original.v"))):
                print(f"// {name}\n{name.read_text()}")
            sys.exit(f"seed {options.first + number}: {error}")
    tally = ", ".join(f"{kind} {count}" for kind, count in made.items())
    print(f"{options.seeds} sequences: {tally}")
    if options.icarus and not made["planted faults seen"]:
        sys.exit("the simulation misses a planted fault")


if __name__ == "__main__":
    main()
