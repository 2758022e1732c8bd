"""Judges the editor against its speed goals.

Run it with a Python that has a release build of the package, and najaeda for the case
`fan-out`. Each sample is a fresh process, and times are CPU seconds.
"""
# mypy: disable-error-code="import-not-found, import-untyped, func-returns-value, unused-ignore"

from __future__ import annotations

import argparse
import bz2
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import gatebench
from bench_python import COLUMNS, judge, megabytes_text
from stored_tables import Cell, store

AES = "large/iccad24_aes_256_asap7.v.bz2"
SOFA = "netlists/icc2/sofa_fpga_core_pt.v"
OUTPUTS = {"Y", "X", "Q", "QN", "Q_N", "CON", "SN", "H", "L", "COUT", "SUM", "Z"}
MOST_LOADS = 8
BUFFER = "BUFx2_ASAP7_75t_R"
CELLS = "module BUF (input A, output Y); endmodule\n"
Rows = list[list[Cell]]


def write_stubs(path: Path) -> Path:
    """The shared libraries lack some of the cells, so both tools get all from these."""
    cells = {BUFFER: {"A": 1, "Y": 1}} | gatebench.read(path).undefined_cells()
    with open(stubs := path.with_suffix(".stubs.v"), "w") as file:
        for cell, pins in cells.items():
            ports = (
                f"{'output' if pin in OUTPUTS or str(pin).endswith('_out') else 'input'}"
                + (f" [{width - 1}:0] {pin}" if width > 1 else f" {pin}")
                for pin, width in pins.items()
            )
            file.write(f"module {cell} ({', '.join(ports)}); endmodule\n")
    return stubs


def buffer_ours(path: str, stubs: str) -> tuple[float, int]:
    """For each gate: asks for the loads on Y and, if there are many, buffers them."""
    netlist = gatebench.read(path, library_files=stubs, threads=1)
    (top,), count, start = netlist.tops, 0, time.process_time()
    for gate in top.instances:
        if (net := gate.pins.get("Y")) and len(
            loads := gate.signal("Y").loads
        ) > MOST_LOADS:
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
    model = next(
        it for it in top.getLibrary().getSNLDesigns() if it.getName() == BUFFER
    )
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
    return between.join(
        pattern.replace("#", str(at)).replace("@", str(at + 1)) for at in range(count)
    )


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
    return top_with(
        f"{each(BUFFERS, count)}\nRAM r (.p({{{each('n#', count, ', ')}}}));"
    )


def ported(count: int) -> str:
    inner = f"module sub ({each('input p#', count, ', ')}); BUF b (); endmodule\n"
    return top_with(f"sub u ({each('.p#(a)', count, ', ')});") + inner


def modules(count: int) -> str:
    return top_with(each("m# u# (a);", count)) + each(
        "module m# (input a); BUF b (); endmodule", count
    )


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
    print(
        f"{case.__name__} {arguments[0]}: {seconds:.3f} s, {count:,} done", flush=True
    )
    return float(seconds)


def cost(*command: str | Path) -> tuple[float, float]:
    """CPU seconds and peak bytes, by GNU time: a child's own peak starts at its parent's."""
    subprocess.run(["/usr/bin/time", "-f%U %S %M", "-otime.txt", *command], check=True)
    user, system, kilobytes = map(float, Path("time.txt").read_text().split())
    return user + system, kilobytes * 1024


def fan_out_goals(options: argparse.Namespace) -> Rows:
    whole, tenth = Path("aes.v"), Path("tenth.v")
    whole.write_bytes(bz2.decompress((options.shared / AES).read_bytes()))
    netlist, stubs = gatebench.read(whole), write_stubs(whole)
    (top,) = netlist.tops
    for instance in [*top.instances][len(top.instances) // 10 :]:
        instance.remove()
    netlist.write(tenth)
    ours, name = (
        sample(buffer_ours, whole, stubs),
        "Asking for loads and buffering them",
    )
    pair = (sample(rounds, whole, stubs), sample(rounds, tenth, stubs))
    peers = ((buffer_najaeda, "najaeda"), (buffer_najaeda_raw, "its raw interface"))
    return [
        *(
            judge(
                name,
                (sample(case, whole, stubs), ours),
                20,
                f"as fast as {peer}",
                at_least=True,
            )
            for case, peer in peers
        ),
        judge("10,000 such rounds", pair, 2, "as on a tenth of the size"),
    ]


def growth_goals(options: argparse.Namespace) -> Rows:
    sizes = (10 * options.count, options.count)
    pairs = {case: [sample(growth, case, size) for size in sizes] for case in GROWTH}
    return [
        judge(case, (large, small), 15, "at ten times the size")
        for case, (large, small) in pairs.items()
    ]


def sweep_goals(options: argparse.Namespace) -> Rows:
    binary, path = options.binary, Path("large.v")
    subprocess.run(
        [binary, "generate", f"--size={options.megabytes}MB", "-o", path], check=True
    )
    netlist, stubs = gatebench.read(path), write_stubs(path)
    block = next(
        it.name for it in netlist.tops[0].instances if it.cell in netlist.modules
    )
    inner = netlist.modules[netlist.instance(block).cell].instances
    block += next((f"/{it.name}" for it in inner if it.cell in netlist.modules), "")
    edits = ("--drop-path", block, "--drop-dead", "--tie-off", "0", "-v", stubs)
    swept = cost(binary, "write", "--threads=1", path, *edits, "-o", "out.v")[0]
    parsed = min(cost(binary, "stats", "--threads=1", path)[0] for _ in range(3))
    return [
        judge(
            "Removing a block, sweeping and writing",
            (swept, parsed),
            8,
            "gatebench stats",
        )
    ]


def flatten_goals(options: argparse.Namespace) -> Rows:
    command = (options.binary, "write", options.shared / SOFA, "-o", "out.v")
    return [
        judge(
            f"{edit} on sofa_fpga_core_pt, memory",
            (cost(*command, edit)[1], 500e6),
            1,
            "500 MB",
            megabytes_text,
        )
        for edit in ("--uniquify", "--flatten")
    ]


def main() -> None:
    parts = {
        "fan-out": fan_out_goals,
        "growth": growth_goals,
        "sweep": sweep_goals,
        "flatten": flatten_goals,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath, help="a release build")
    parser.add_argument("shared", type=lambda name: Path(name).resolve())
    parser.add_argument("--only", choices=parts, nargs="+", default=[*parts])
    parser.add_argument("--megabytes", type=int, default=340, help="for `sweep`")
    parser.add_argument("--count", type=int, default=4000, help="for `growth`")
    parser.add_argument("--out", type=os.path.abspath, help="store the goals there")
    options, home = parser.parse_args(), Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        rows = [row for part in options.only for row in parts[part](options)]
        os.chdir(home)
    for row in rows:
        print("{:46} {:20} {:>7}  {:42} {}".format(*(text for text, _ in row)))
    if options.out:
        store(Path(options.out), Path(options.binary), "Edits", COLUMNS, rows)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        served = next(case for case in SERVED if case.__name__ == sys.argv[2])
        print(f"\n{json.dumps(served(*sys.argv[3:]))}")
    else:
        main()
