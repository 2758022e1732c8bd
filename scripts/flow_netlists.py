"""Flat sky130 netlists, and seeded changes to them, for check_logic.py.

It reads them and their library by itself, so that no fault of ours can hide another.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random

POWER_PINS = {"VPWR", "VGND", "VPB", "VNB"}
BUFFER, INVERTER = "sky130_fd_sc_hd__buf_2", "sky130_fd_sc_hd__inv_2"


@dataclass(eq=False)
class Cell:
    name: str
    inputs: list[str]
    # The function of each output.
    outputs: dict[str, str]
    is_gate: bool

    def value(self, row: dict[str, int]) -> list[int]:
        texts = (text.replace("!", "~") for text in self.outputs.values())
        return [eval(text, {}, row) & 1 for text in texts]

    def is_symmetric(self, a: str, b: str) -> bool:
        settings = itertools.product((0, 1), repeat=len(self.inputs))
        rows = (dict(zip(self.inputs, bits)) for bits in settings)
        swapped = ((row, row | {a: row[b], b: row[a]}) for row in rows)
        return all(self.value(row) == self.value(other) for row, other in swapped)

    @cached_property
    def commutes(self) -> dict[tuple[str, str], bool]:
        pairs = itertools.combinations(self.inputs, 2)
        return {pair: self.is_gate and self.is_symmetric(*pair) for pair in pairs}

    @property
    def family(self) -> str:
        return self.name.rsplit("_", 1)[0]


def read_cells(liberty: str) -> dict[str, Cell]:
    cells = {}
    parts = re.split(r'\n\s*cell \("(\w+)"\)', liberty)[1:]
    for name, text in zip(parts[::2], parts[1::2]):
        is_gate = not re.search(r" ff \(| latch \(|statetable|three_state", text)
        cell = cells[name] = Cell(name, [], {}, is_gate)
        pins = re.split(r' pin \("(\w+)"\)', text.split("test_cell")[0])[1:]
        for pin, group in zip(pins[::2], pins[1::2]):
            if 'direction : "input"' in group:
                cell.inputs.append(pin)
            elif function := re.search(r'\s(?:state_)?function : "(.*)"', group):
                cell.outputs[pin] = function[1]
    return cells


@dataclass(frozen=True)
class Instance:
    cell: Cell
    name: str
    pins: dict[str, str]

    @cached_property
    def text(self) -> str:
        pins = ", ".join(f".{pin}({net})" for pin, net in self.pins.items())
        return f"{self.cell.name} \\{self.name} ({pins});\n"


@dataclass
class Design:
    cells: dict[str, Cell]
    source: str
    top: str
    ports: list[str]
    declarations: str = ""
    assigns: str = ""
    # Those that have an output, and the text of the others.
    instances: list[Instance] = field(default_factory=list)
    fillers: str = ""
    rails: set[str] = field(default_factory=set)
    added: list[str] = field(default_factory=list)

    @staticmethod
    def parse(source: str, cells: dict[str, Cell]) -> Design:
        header, *statements = re.sub(r"\(\*.*?\*\)|/\*.*?\*/", "", source).split(";")
        _, top, *ports = re.findall(r"\\\S+ |\w+", header)
        design = Design(cells, source, top, ports)
        for statement in statements[:-1]:
            word, name = statement.split()[:2]
            pins = dict(re.findall(r"\.(\w+)\(([^)]+)\)", statement))
            design.rails |= {net for pin, net in pins.items() if pin in POWER_PINS}
            if word in cells and cells[word].outputs:
                name = name.removeprefix("\\")
                design.instances.append(Instance(cells[word], name, pins))
            elif word in ("input", "output", "inout", "wire"):
                design.declarations += statement + ";"
            elif word == "assign":
                design.assigns += statement + ";"
            else:
                design.fillers += statement + ";"
        return design

    def copy(self) -> Design:
        return replace(self, instances=list(self.instances), added=list(self.added))

    def bare(self) -> Design:
        """Without power and fillers, which kepler-formal refuses."""
        bare = replace(self, instances=[], fillers="")
        for it in self.instances:
            pins = {pin: net for pin, net in it.pins.items() if pin not in POWER_PINS}
            bare.instances.append(replace(it, pins=pins))
        for rail in self.rails:
            bare.declarations = re.sub(rf"\w+ {rail};", "", bare.declarations)
        bare.ports = [port for port in self.ports if port not in self.rails]
        return bare

    def module(self, body: str) -> str:
        head = f"module {self.top} ({', '.join(self.ports)});{self.declarations}\n"
        wires = "".join(f"wire {net};\n" for net in self.added)
        return f"{head}{wires}{body}{self.fillers}{self.assigns}\nendmodule\n"

    def text(self, inner: Collection[str] = ()) -> str:
        """The instances in `inner` are named as if the module of `nested_text` had been flattened."""
        texts = (
            it.text.replace("\\", "\\block/", 1) if it.name in inner else it.text
            for it in self.instances
        )
        return self.module("".join(texts))

    def nested_text(self, inner: Collection[str]) -> str:
        """With the instances in `inner` moved into a module of their own."""
        if not inner:
            return self.text()
        moved = [it for it in self.instances if it.name in inner]
        nets = dict.fromkeys(net for it in moved for net in it.pins.values())
        ports = {net: f"p{at}" for at, net in enumerate(nets)}
        driven = {it.pins.get(pin) for it in moved for pin in it.cell.outputs}
        head = ", ".join(
            f"{'output' if net in driven else 'input'} {port}"
            for net, port in ports.items()
        )
        body = "".join(
            replace(it, pins={pin: ports[net] for pin, net in it.pins.items()}).text
            for it in moved
        )
        outer = "".join(it.text for it in self.instances if it.name not in inner)
        outer += f"part block ({', '.join(ports)});\n"
        return f"module part ({head});\n{body}endmodule\n{self.module(outer)}"

    def pick(self, chance: Random, suits: Callable[[Cell], object]) -> int:
        while True:
            at = chance.randrange(len(self.instances))
            if suits(self.instances[at].cell):
                return at

    def pick_input(self, chance: Random) -> tuple[int, str]:
        at = self.pick(chance, lambda cell: cell.inputs)
        return at, chance.choice(self.instances[at].cell.inputs)

    def connect(self, at: int, **pins: str) -> str:
        old = self.instances[at]
        self.instances[at] = replace(old, pins=old.pins | pins)
        return old.name

    def add(self, cell: str, output: str, **pins: str) -> str:
        """Gives the net that the new instance drives."""
        net, name = f"added_net{len(self.added)}", f"added{len(self.added)}"
        self.instances.append(Instance(self.cells[cell], name, pins | {output: net}))
        self.added.append(net)
        return net

    def move_loads(self, old: str, new: str, chance: Random, among: int) -> None:
        """Moves about half of the loads that are among the first so many instances."""
        for at, it in enumerate(self.instances[:among]):
            for pin in it.cell.inputs if old in it.pins.values() else ():
                if it.pins[pin] == old and chance.random() < 0.5:
                    self.connect(at, **{pin: new})

    def swap_pins(self, chance: Random, commute: bool) -> str:
        at = self.pick(chance, lambda cell: commute in cell.commutes.values())
        cell, pins = self.instances[at].cell, self.instances[at].pins
        a, b = chance.choice(
            [it for it in cell.commutes if cell.commutes[it] == commute]
        )
        return self.connect(at, **{a: pins[b], b: pins[a]})


def buffer_tree(design: Design, chance: Random) -> None:
    at, pin = design.pick_input(chance)
    nets, among = [design.instances[at].pins[pin]], len(design.instances)
    for _ in range(chance.randint(1, 4)):
        nets.append(design.add(BUFFER, "X", A=chance.choice(nets)))
        design.move_loads(nets[0], nets[-1], chance, among)


def inverter_pair(design: Design, chance: Random) -> None:
    at, pin = design.pick_input(chance)
    first = design.add(INVERTER, "Y", A=design.instances[at].pins[pin])
    design.connect(at, **{pin: design.add(INVERTER, "Y", A=first)})


def clone(design: Design, chance: Random) -> None:
    at = design.pick(chance, lambda cell: cell.is_gate and len(cell.outputs) == 1)
    it, among = design.instances[at], len(design.instances)
    (output,) = it.cell.outputs
    if output in it.pins:
        net = design.add(it.cell.name, output, **it.pins)
        design.move_loads(it.pins[output], net, chance, among)


def commuted_pins(design: Design, chance: Random) -> None:
    design.swap_pins(chance, commute=True)


def resize(design: Design, chance: Random) -> None:
    at = design.pick(chance, lambda cell: True)
    family = design.instances[at].cell.family
    sizes = [cell for cell in design.cells.values() if cell.family == family]
    design.instances[at] = replace(design.instances[at], cell=chance.choice(sizes))


def miswire(design: Design, chance: Random) -> str:
    (at, pin), (other, its_pin) = design.pick_input(chance), design.pick_input(chance)
    return design.connect(at, **{pin: design.instances[other].pins[its_pin]})


def stuck_input(design: Design, chance: Random) -> str:
    at, pin = design.pick_input(chance)
    net = design.add("sky130_fd_sc_hd__conb_1", chance.choice(["HI", "LO"]))
    return design.connect(at, **{pin: net})


def lone_inverter(design: Design, chance: Random) -> str:
    at, pin = design.pick_input(chance)
    net = design.add(INVERTER, "Y", A=design.instances[at].pins[pin])
    design.connect(at, **{pin: net})
    return design.instances[-1].name


def crossed_pins(design: Design, chance: Random) -> str:
    return design.swap_pins(chance, commute=False)


def wrong_cell(design: Design, chance: Random) -> str:
    def others(cell: Cell) -> list[Cell]:
        return [
            it
            for it in design.cells.values()
            if (it.is_gate, it.inputs, len(it.outputs)) == (True, cell.inputs, 1)
            and "lpflow" not in it.name
            and [*it.outputs.values()] != [*cell.outputs.values()]
        ]

    at = design.pick(chance, lambda cell: cell.is_gate and cell.inputs and others(cell))
    old = design.instances[at]
    new = chance.choice(others(old.cell))
    renamed = dict(zip(old.cell.outputs, new.outputs))
    pins = {renamed.get(pin, pin): net for pin, net in old.pins.items()}
    design.instances[at] = Instance(new, old.name, pins)
    return old.name


HARMLESS = [buffer_tree, inverter_pair, clone, commuted_pins, resize]
# Each gives the name of the instance that is at fault.
FAULTS = [miswire, stuck_input, lone_inverter, crossed_pins, wrong_cell]
