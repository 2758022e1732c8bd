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
        return [
            eval(text.replace("!", "~"), {}, row) & 1 for text in self.outputs.values()
        ]

    @cached_property
    def commutes(self) -> dict[tuple[str, str], bool]:
        if not self.is_gate:
            return dict.fromkeys(itertools.combinations(self.inputs, 2), False)
        rows = [
            dict(zip(self.inputs, bits))
            for bits in itertools.product((0, 1), repeat=len(self.inputs))
        ]
        return {
            (a, b): all(
                self.value(row) == self.value(row | {a: row[b], b: row[a]})
                for row in rows
            )
            for a, b in itertools.combinations(self.inputs, 2)
        }

    @property
    def family(self) -> str:
        return self.name.rsplit("_", 1)[0]


def read_cells(liberty: str) -> dict[str, Cell]:
    cells = {}
    parts = re.split(r'\n\s*cell \("(\w+)"\)', liberty)[1:]
    for name, text in zip(parts[::2], parts[1::2]):
        is_gate = not any(
            word in text for word in (" ff (", " latch (", "statetable", "three_state")
        )
        cell = cells[name] = Cell(name, [], {}, is_gate)
        pins = re.split(r' pin \("(\w+)"\)', text.split("test_cell")[0])[1:]
        for pin, group in zip(pins[::2], pins[1::2]):
            if 'direction : "input"' in group:
                cell.inputs.append(pin)
            elif function := re.search(r'\s(?:state_)?function : "(.*)"', group):
                cell.outputs[pin] = function[1]
    return cells


def escaped(name: str) -> str:
    return f"\\{name} "


@dataclass(frozen=True)
class Instance:
    cell: Cell
    name: str
    pins: dict[str, str]

    @cached_property
    def text(self) -> str:
        pins = ", ".join(f".{pin}({net})" for pin, net in self.pins.items())
        return f"{self.cell.name} {escaped(self.name)}({pins});\n"


@dataclass
class Design:
    cells: dict[str, Cell]
    source: str
    top: str
    ports: list[str]
    declarations: str
    assigns: str
    # Those that have an output, and the text of the others.
    instances: list[Instance]
    fillers: str
    rails: set[str]
    added: list[str] = field(default_factory=list)

    @staticmethod
    def parse(source: str, cells: dict[str, Cell]) -> Design:
        header, *statements = re.sub(r"\(\*.*?\*\)|/\*.*?\*/", "", source).split(";")[
            :-1
        ]
        _, top, *ports = re.findall(r"\\\S+ |\w+", header)
        assigns: list[str] = []
        fillers: list[str] = []
        declarations, instances, rails = [], [], set()
        for statement in statements:
            word, name = statement.split()[:2]
            pins = {
                pin: net
                for pin, net in re.findall(r"\.(\w+)\(([^)]*)\)", statement)
                if net
            }
            rails |= {net for pin, net in pins.items() if pin in POWER_PINS}
            if word in cells and cells[word].outputs:
                instances.append(Instance(cells[word], name.removeprefix("\\"), pins))
            elif word in ("input", "output", "inout", "wire"):
                declarations.append(statement + ";")
            else:
                (assigns if word == "assign" else fillers).append(statement + ";")
        return Design(
            cells,
            source,
            top,
            ports,
            "".join(declarations),
            "".join(assigns),
            instances,
            "".join(fillers),
            rails,
        )

    def copy(self) -> Design:
        return replace(self, instances=list(self.instances), added=list(self.added))

    def bare(self) -> Design:
        """Without power and fillers, which kepler-formal refuses."""
        instances = [
            replace(
                it,
                pins={
                    pin: net for pin, net in it.pins.items() if pin not in POWER_PINS
                },
            )
            for it in self.instances
        ]
        declarations = self.declarations
        for rail in self.rails:
            declarations = re.sub(rf"\w+ {rail};", "", declarations)
        ports = [port for port in self.ports if port not in self.rails]
        return replace(
            self,
            ports=ports,
            declarations=declarations,
            instances=instances,
            fillers="",
        )

    def module(self, body: str) -> str:
        wires = "".join(f"wire {net};\n" for net in self.added)
        head = (
            f"module {self.top} ({', '.join(self.ports)});{self.declarations}\n{wires}"
        )
        return f"{head}{body}{self.fillers}{self.assigns}\nendmodule\n"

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
        ports = {
            net: f"p{at}"
            for at, net in enumerate(
                {net: 0 for it in moved for net in it.pins.values()}
            )
        }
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
        return f"module part ({head});\n{body}endmodule\n" + self.module(
            f"{outer}part block ({', '.join(ports)});\n"
        )

    def pick(self, chance: Random, suits: Callable[[Cell], object]) -> int:
        while not suits(
            self.instances[at := chance.randrange(len(self.instances))].cell
        ):
            pass
        return at

    def pick_input(self, chance: Random) -> tuple[int, str]:
        at = self.pick(chance, lambda cell: cell.inputs)
        return at, chance.choice(self.instances[at].cell.inputs)

    def connect(self, at: int, **pins: str) -> str:
        self.instances[at] = replace(
            self.instances[at], pins=self.instances[at].pins | pins
        )
        return self.instances[at].name

    def add(self, cell: str, output: str, **pins: str) -> str:
        """Gives the net that the new instance drives."""
        net = f"added_net{len(self.added)}"
        self.instances.append(
            Instance(self.cells[cell], f"added{len(self.added)}", pins | {output: net})
        )
        self.added.append(net)
        return net

    def move_loads(self, old: str, new: str, chance: Random, among: int) -> None:
        """Moves about half of the loads that are among the first so many instances."""
        for at in [
            at
            for at, it in enumerate(self.instances[:among])
            if old in it.pins.values()
        ]:
            for pin in self.instances[at].cell.inputs:
                if self.instances[at].pins[pin] == old and chance.random() < 0.5:
                    self.connect(at, **{pin: new})

    def swap_pins(self, chance: Random, commute: bool) -> str:
        at = self.pick(chance, lambda cell: commute in cell.commutes.values())
        cell, pins = self.instances[at].cell, self.instances[at].pins
        a, b = chance.choice(
            [pair for pair, holds in cell.commutes.items() if holds == commute]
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
    it = design.instances[
        design.pick(chance, lambda cell: cell.is_gate and len(cell.outputs) == 1)
    ]
    (output,), among = it.cell.outputs, len(design.instances)
    if output in it.pins:
        design.move_loads(
            it.pins[output], design.add(it.cell.name, output, **it.pins), chance, among
        )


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
    return design.connect(
        at, **{pin: design.add("sky130_fd_sc_hd__conb_1", chance.choice(["HI", "LO"]))}
    )


def lone_inverter(design: Design, chance: Random) -> str:
    at, pin = design.pick_input(chance)
    design.connect(
        at, **{pin: design.add(INVERTER, "Y", A=design.instances[at].pins[pin])}
    )
    return design.instances[-1].name


def crossed_pins(design: Design, chance: Random) -> str:
    return design.swap_pins(chance, commute=False)


def wrong_cell(design: Design, chance: Random) -> str:
    def others(cell: Cell) -> list[Cell]:
        alike = (
            it
            for it in design.cells.values()
            if it.is_gate and it.inputs == cell.inputs
        )
        return [
            it
            for it in alike
            if len(it.outputs) == 1
            and "lpflow" not in it.name
            and [*it.outputs.values()] != [*cell.outputs.values()]
        ]

    at = design.pick(chance, lambda cell: cell.is_gate and cell.inputs and others(cell))
    old = design.instances[at]
    new = chance.choice(others(old.cell))
    renamed = dict(zip(old.cell.outputs, new.outputs))
    design.instances[at] = Instance(
        new, old.name, {renamed.get(pin, pin): net for pin, net in old.pins.items()}
    )
    return old.name


HARMLESS = [buffer_tree, inverter_pair, clone, commuted_pins, resize]
# Each gives the name of the instance that is at fault.
FAULTS = [miswire, stuck_input, lone_inverter, crossed_pins, wrong_cell]
