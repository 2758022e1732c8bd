"""A netlist reader in plain Python: a splitter, and a few regular expressions.

This is the design of the parser in the published comparison, written from its description.
Like that one it keeps no line numbers. Unlike it, it keeps `assign`s, without which it would
read another circuit. What it does not know, it refuses.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

ESCAPED = r"\\\S+\s"
STRING = r'"(?:[^"\\\n]|\\.)*"'
NAME = rf"(?:[A-Za-z_][\w$]*(?![\w$])|{ESCAPED})"
RANGE = r"\[[^\]]*\]"


def text_without(stops: str, *groups: str) -> str:
    """Text that holds `stops` only in escaped names, strings and `groups`."""
    plain = rf'[^{stops}\\"]*'
    return rf"{plain}(?:(?:{'|'.join([ESCAPED, STRING, *groups])}){plain})*"


def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.ASCII | re.DOTALL)


FLAT = text_without("()")
LIST = text_without("()", rf"\({FLAT}\)")
BRACES = rf"\{{{text_without('{}')}\}}"
NESTED_BRACES = rf"\{{{text_without('{}', BRACES)}\}}"
HARMLESS = "timescale|celldefine|endcelldefine|default_nettype|resetall"
NET_TYPES = "wire|reg|tri[01]?|triand|trior|wand|wor|supply[01]"
UNKNOWN = "always|initial|specify|generate|function|task|primitive|table"

NOISE = pattern(
    rf"({ESCAPED}|{STRING})|//[^\n]*|/\*.*?\*/|\(\*[^)].*?\*\)|`(?:{HARMLESS})[^\n]*"
)
STATEMENT = pattern(rf"\s*(?:endmodule\b|({text_without(';')});)")
HEADER = pattern(rf"module\s*({NAME})\s*(\(.*\))?\s*")
DECLARATION = pattern(
    rf"((?:(?:input|output|inout|signed|{NET_TYPES})(?![\w$])\s*)+(?:{RANGE})?)(.*)"
)
ASSIGNMENT = pattern(r"(assign|defparam|parameter|localparam)(?![\w$])(.*)")
CELL = pattern(rf"(?!(?:{UNKNOWN})\s)({NAME})\s*(#\s*(?:\({LIST}\)|[\d.]+))?")
INSTANCE = pattern(rf"\s*((?:{NAME})?\s*(?:{RANGE})?)\s*\(({LIST})\)\s*(,|\Z)")
PIN = pattern(rf"\s*\.\s*({NAME})\s*\(\s*({FLAT})\)\s*(?:,|\Z)|(.)")
ELEMENT = pattern(rf"\s*({text_without(',{', NESTED_BRACES)}),|(.)")


class Refusal(Exception):
    def __init__(self, text: str) -> None:
        super().__init__(f"cannot read `{' '.join(text[:200].split())[:60]}`")


class Instance(NamedTuple):
    cell: str
    parameters: str
    name: str
    # Each pin with its net. By position, the pin is empty.
    pins: list[tuple[str, str]]


class Module(NamedTuple):
    name: str
    ports: str
    # Each name after its keywords and range.
    declarations: list[tuple[str, str]]
    assignments: list[tuple[str, str]]
    instances: list[Instance]


def parse(text: str) -> list[Module]:
    modules = []
    module = None
    for statement in split(NOISE.sub(lambda found: found[1] or " ", text)):
        if module is None:
            if not (header := HEADER.fullmatch(statement or "")):
                raise Refusal(statement or "endmodule")
            module = Module(header[1], header[2] or "", [], [], [])
        elif statement is None:
            modules.append(module)
            module = None
        elif found := DECLARATION.match(statement):
            kind = found[1]
            module.declarations.extend((kind, name) for name in elements(found[2]))
        elif found := ASSIGNMENT.match(statement):
            module.assignments.append((found[1], found[2]))
        else:
            module.instances.extend(instances(statement))
    if module is not None:
        raise Refusal(f"module {module.name} without its end")
    return modules


def split(text: str) -> Iterator[str | None]:
    """Cuts at each `;`. An `endmodule` is None."""
    position = 0
    while found := STATEMENT.match(text, position):
        yield found[1]
        position = found.end()
    if rest := text[position:].strip():
        raise Refusal(rest)


def elements(text: str) -> list[str]:
    found = ELEMENT.findall(text + ",")
    if any(stray for _, stray in found):
        raise Refusal(text)
    return [element for element, _ in found]


def instances(statement: str) -> Iterator[Instance]:
    if not (cell := CELL.match(statement)):
        raise Refusal(statement)
    position = cell.end()
    while found := INSTANCE.match(statement, position):
        yield Instance(cell[1], cell[2] or "", found[1], pins(found[2].lstrip()))
        if not found[3]:
            return
        position = found.end()
    raise Refusal(statement)


def pins(text: str) -> list[tuple[str, str]]:
    if not text.startswith("."):
        return [("", net) for net in elements(text)] if text else []
    found = PIN.findall(text)
    if any(stray for _, _, stray in found):
        raise Refusal(text)
    return [(pin, net) for pin, net, _ in found]


def lines(module: Module) -> Iterator[str]:
    """The module as Verilog, with one declaration and one pin to a line."""
    yield f"module {module.name} {module.ports};\n"
    for kind, name in module.declarations:
        yield f"  {kind} {name};\n"
    for keyword, text in module.assignments:
        yield f"  {keyword} {text};\n"
    for cell, parameters, name, connections in module.instances:
        each = (f".{pin}({net})" if pin else net for pin, net in connections)
        joined = ",\n    ".join(each)
        yield f"  {cell} {parameters}\n  {name}\n  (\n    {joined}\n  );\n"
    yield "endmodule\n"
