"""Judges the editor against its speed goals.

Run it with a Python that has a release build of the package, and najaeda for the case
`fan-out`. Each sample is a fresh process, and times are CPU seconds.
"""
# mypy: disable-error-code="import-not-found, import-untyped, func-returns-value, unused-ignore"

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import gatebench
import judges
from bench_python import judge, megabytes_text, report, write_stubs
from judges import contents, run
from stored_tables import Cell

AES = "large/iccad24_aes_256_asap7.v.bz2"
SOFA = "netlists/icc2/sofa_fpga_core_pt.v"
OUTPUTS = {"Y", "X", "Q", "QN", "Q_N", "CON", "SN", "H", "L", "COUT", "SUM", "Z"}
MOST_LOADS = 8
BUFFER = "BUFx2_ASAP7_75t_R"
CELLS = "module BUF (input A, output Y); endmodule\n"
Rows = list[list[Cell]]


def direction(pin: str) -> str:
    return "output" if pin in OUTPUTS or pin.endswith("_out") else "input"


def stubs_of(path: Path) -> Path:
    """The shared libraries lack some of the cells, so both tools get all from these."""
    return write_stubs(path, direction, (BUFFER, {"A": 1, "Y": 1}))


def buffer_ours(path: str, stubs: str) -> tuple[float, int]:
    """For each gate: asks for the loads on Y and, if there are many, buffers them."""
    netlist = gatebench.read(path, library_files=stubs, threads=1)
    (top,), count, start = netlist.tops, 0, time.process_time()
    for gate in top.instances:
        net = gate.pins.get("Y")
        if net and len(loads := gate.signal("Y").loads) > MOST_LOADS:
            count += 1
            branch = top.add_net(f"eco_net_{count}")
            top.add_instance(BUFFER, f"eco_{count}", {"A": net, "Y": branch})
            for load in loads:
                if load.instance and load.name:
                    load.instance.connect(load.name, branch)
    return time.process_time() - start, count


def buffer_najaeda(path: str, stubs: str) -> tuple[float, int]:
    """The same loop, through the interface that najaeda documents."""
    from najaeda import netlist

    netlist.load_gate_level_verilog([stubs, path])
    top, count, start = netlist.get_top(), 0, time.process_time()
    for gate in list(top.get_child_instances()):
        output = gate.get_term("Y")
        if net := output and output.get_upper_net():
            loads = list(output.get_equipotential().get_leaf_readers())
            if len(loads) > MOST_LOADS:
                count += 1
                branch = top.create_net(f"eco_net_{count}")
                buffer = top.create_child_instance(BUFFER, f"eco_{count}")
                buffer.get_term("A").connect_upper_net(net)
                buffer.get_term("Y").connect_upper_net(branch)
                for load in loads:
                    load.disconnect_upper_net()
                    load.connect_upper_net(branch)
    return time.process_time() - start, count


def buffer_najaeda_raw(path: str, stubs: str) -> tuple[float, int]:
    """And through its raw interface, which sees one module only but is far faster."""
    from najaeda import naja, netlist

    netlist.load_gate_level_verilog([stubs, path])
    top = naja.NLUniverse.get().getTopDesign()
    designs = top.getLibrary().getSNLDesigns()
    model = next(it for it in designs if it.getName() == BUFFER)
    count, start, inward = 0, time.process_time(), naja.SNLTerm.Direction.Input
    for gate in list(top.getInstances()):
        pin = gate.getModel().getScalarTerm("Y")
        if net := pin and gate.getInstTerm(pin).getNet():
            loads = [it for it in net.getInstTerms() if it.getDirection() == inward]
            if len(loads) > MOST_LOADS:
                count += 1
                branch = naja.SNLScalarNet.create(top, f"eco_net_{count}")
                buffer = naja.SNLInstance.create(top, model, f"eco_{count}")
                buffer.getInstTerm(model.getScalarTerm("A")).setNet(net)
                buffer.getInstTerm(model.getScalarTerm("Y")).setNet(branch)
                for load in loads:
                    load.setNet(branch)
    return time.process_time() - start, count


def rounds(path: str, stubs: str) -> tuple[float, int]:
    """Each of 10,000 gates gets a buffer, once the indexes stand."""
    netlist = gatebench.read(path, library_files=stubs, threads=1)
    (top,) = netlist.tops
    gates = [gate for gate in top.instances if gate.pins.get("Y")]
    start = 0.0
    for count, gate in enumerate(gates[:: len(gates) // 10_001][:10_001]):
        start = time.process_time() if count == 1 else start
        loads, branch = gate.signal("Y").loads, top.add_net(f"eco_net_{count}")
        top.add_instance(BUFFER, f"eco_{count}", {"A": gate.pins["Y"], "Y": branch})
        for load in loads[:MOST_LOADS]:
            if load.instance and load.name:
                load.instance.connect(load.name, branch)
    return time.process_time() - start, count


def each(pattern: str, count: int, between: str = "\n") -> str:
    texts = (pattern.replace("#", str(at)) for at in range(count))
    return between.join(it.replace("@", str(at + 1)) for at, it in enumerate(texts))


def top_with(body: str, ports: str = "input a") -> str:
    return f"module top ({ports});\n{body}\nendmodule\n"


def chain(count: int) -> str:
    levels = each("module m# (input a); m@ u (a); endmodule", count)
    last = f"module m{count} (input a); BUF b (.A(a)); endmodule\n"
    return f"{top_with('m0 u (a);')}{levels}\n{last}"


Edit = Callable[[gatebench.Netlist, gatebench.Module, int], Iterable[object]]
BUFFERS = "BUF b# (.A(a), .Y(n#));"


def flat(count: int) -> str:
    return top_with(each(BUFFERS, count))


def wide(count: int) -> str:
    return top_with(f"{each(BUFFERS, count)}\nRAM r ({each('.p#(n#)', count, ', ')});")


def joined(count: int) -> str:
    nets = each("n#", count, ", ")
    return top_with(f"{each(BUFFERS, count)}\nRAM r (.p({{{nets}}}));")


def ported(count: int) -> str:
    inner = f"module sub ({each('input p#', count, ', ')}); BUF b (); endmodule\n"
    return top_with(f"sub u ({each('.p#(a)', count, ', ')});") + inner


def modules(count: int) -> str:
    definitions = each("module m# (input a); BUF b (); endmodule", count)
    return top_with(each("m# u# (a);", count)) + definitions


def bypass(_: gatebench.Netlist, top: gatebench.Module, n: int) -> Iterable[object]:
    return (top.instances[f"b{at}"].bypass() for at in range(n))


def trace(netlist: gatebench.Netlist, _: gatebench.Module, n: int) -> Iterable[object]:
    return (netlist.net(f"n{at}") for at in range(n))


GROWTH: dict[str, tuple[Callable[[int], str], Edit]] = {
    "bypassing beside a wide instance": (wide, bypass),
    "bypassing beside a wide concatenation": (joined, bypass),
    "net() on each pin of a wide instance": (wide, trace),
    "net() on each bit of a wide concatenation": (joined, trace),
    "instance(path).remove()": (
        modules,
        lambda netlist, _, n: (netlist.instance(f"u{at}").remove() for at in range(n)),
    ),
    "next(iter(instances)).remove()": (
        flat,
        lambda _, top, n: (next(iter(top.instances)).remove() for _ in range(n)),
    ),
    "name in module.ports": (
        ported,
        lambda it, _, n: (f"p{at}" in it.modules["sub"].ports for at in range(n)),
    ),
    "add_port": (
        ported,
        lambda it, _, n: (
            it.modules["sub"].add_port(f"q{at}", "input") for at in range(n)
        ),
    ),
    "remove_port": (
        ported,
        lambda it, _, n: (it.modules["sub"].remove_port(f"p{at}") for at in range(n)),
    ),
    "renaming ports": (
        ported,
        lambda it, _, n: (
            setattr(net, "name", f"{net.name}_") for net in it.modules["sub"].nets
        ),
    ),
    "Module.remove": (
        modules,
        lambda it, _, n: (next(iter(it.modules)).remove() for _ in range(n)),
    ),
    "Module.copy": (
        modules,
        lambda it, _, n: (it.modules["m0"].copy(f"c{at}") for at in range(n)),
    ),
    "add_instance in a deep hierarchy": (
        chain,
        lambda it, _, n: (
            it.modules[f"m{at}"].add_instance(f"m{at + 2}", "v") for at in range(n - 1)
        ),
    ),
    "connect on a wide instance": (
        wide,
        lambda _, top, n: (
            top.instances["r"].connect(f"{pin}{at}", "a")
            for at in range(n)
            for pin in "pq"
        ),
    ),
    "new cells within one list": (
        lambda count: top_with(f"OLD {each('b#(.A(a))', count, ',')};"),
        lambda _, top, n: (
            setattr(it, "cell", f"NEW{at % 2}") for at, it in enumerate(top.instances)
        ),
    ),
    "a net through a deep hierarchy": (
        chain,
        lambda it, _, n: [it.net("a"), it.net("u/" * n + "a")],
    ),
}


def growth(case: str, count: str) -> tuple[float, int]:
    """The edits and the writing of them, at their quickest of three."""
    text, edit = GROWTH[case]
    Path("in.v").write_text(text(int(count)) + "\n" + CELLS)
    times = []
    for _ in range(3):
        netlist, start = gatebench.read("in.v", threads=1), time.process_time()
        done = sum(1 for _ in edit(netlist, netlist.modules["top"], int(count)))
        netlist.write(os.devnull)
        times.append(time.process_time() - start)
    return min(times), done


SERVED = (buffer_ours, buffer_najaeda, buffer_najaeda_raw, rounds, growth)


def sample(case: Callable[[str, str], tuple[float, int]], *arguments: object) -> float:
    command = [sys.executable, "-Wignore", __file__, "--serve", case.__name__]
    said = subprocess.check_output([*command, *map(str, arguments)], text=True)
    seconds, count = json.loads(said.splitlines()[-1])
    print(f"{case.__name__} {arguments[0]}: {seconds:.3f} s, {count:,} done")
    return float(seconds)


def cost(*command: str | Path) -> tuple[float, float]:
    """CPU seconds and peak bytes, by GNU time: a child's own peak starts at its parent's."""
    subprocess.run(["/usr/bin/time", "-f%U %S %M", "-otime.txt", *command], check=True)
    user, system, kilobytes = map(float, Path("time.txt").read_text().split())
    return user + system, kilobytes * 1024


def fan_out_goals(options: argparse.Namespace) -> Rows:
    whole, tenth = Path("aes.v"), Path("tenth.v")
    whole.write_bytes(contents(options.shared / AES))
    netlist, stubs = gatebench.read(whole), stubs_of(whole)
    (top,) = netlist.tops
    for instance in [*top.instances][len(top.instances) // 10 :]:
        instance.remove()
    netlist.write(tenth)
    name, ours = (
        "Asking for loads and buffering them",
        sample(buffer_ours, whole, stubs),
    )
    rows, peers = (
        [],
        {buffer_najaeda: "najaeda", buffer_najaeda_raw: "its raw interface"},
    )
    for case, peer in peers.items():
        pair = (sample(case, whole, stubs), ours)
        rows.append(judge(name, pair, 20, f"as fast as {peer}", at_least=True))
    pair = (sample(rounds, whole, stubs), sample(rounds, tenth, stubs))
    return [*rows, judge("10,000 such rounds", pair, 2, "as on a tenth of the size")]


def growth_goals(options: argparse.Namespace) -> Rows:
    rows = []
    for case in GROWTH:
        large, small = (sample(growth, case, it * options.count) for it in (10, 1))
        rows.append(judge(case, (large, small), 15, "at ten times the size"))
    return rows


def sweep_goals(options: argparse.Namespace) -> Rows:
    binary, path = options.binary, Path("large.v")
    run(binary, "generate", f"--size={options.megabytes}MB", "-o", path)
    netlist, stubs = gatebench.read(path), stubs_of(path)
    outer = netlist.tops[0].instances
    block = next(it.name for it in outer if it.cell in netlist.modules)
    inner = netlist.modules[netlist.instance(block).cell].instances
    block += next((f"/{it.name}" for it in inner if it.cell in netlist.modules), "")
    edits = ("--drop-path", block, "--drop-dead", "--tie-off", "0", "-v", stubs)
    swept = cost(binary, "write", "--threads=1", path, *edits, "-o", "out.v")[0]
    parsed = min(cost(binary, "stats", "--threads=1", path)[0] for _ in range(3))
    name = "Removing a block, sweeping and writing"
    return [judge(name, (swept, parsed), 8, "gatebench stats")]


def flatten_goals(options: argparse.Namespace) -> Rows:
    rows = []
    for edit in ("--uniquify", "--flatten"):
        _, peak = cost(options.binary, "write", options.shared / SOFA, "-oout.v", edit)
        name = f"{edit} on sofa_fpga_core_pt, memory"
        rows.append(judge(name, (peak, 500e6), 1, "500 MB", megabytes_text))
    return rows


def main() -> None:
    parts = {
        "fan-out": fan_out_goals,
        "growth": growth_goals,
        "sweep": sweep_goals,
        "flatten": flatten_goals,
    }
    parser = judges.argument_parser(__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=[*parts])
    parser.add_argument("--megabytes", type=int, default=340, help="for `sweep`")
    parser.add_argument("--count", type=int, default=4000, help="for `growth`")
    parser.add_argument("--out", type=os.path.abspath, help="store the goals there")
    options = judges.start(parser)
    rows = [row for part in options.only for row in parts[part](options)]
    report("Edits", rows, options)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        served = next(case for case in SERVED if case.__name__ == sys.argv[2])
        print(f"\n{json.dumps(served(*sys.argv[3:]))}")
    else:
        main()
