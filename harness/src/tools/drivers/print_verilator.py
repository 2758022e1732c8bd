"""Runs Verilator, and prints the syntax tree that it dumps after parsing as Verilog.

Usage: print_verilator.py OUTPUT VERILATOR ARGUMENT...
Behavioural items and parameters are left out.
"""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# The slots that lead to a node, its kind, and what follows its place in the source.
LINE = re.compile(r" +([\d:]+) (\w+) 0x\w+ (?:<\S+> )?\{\S+\} ?(?:@dt=\S+)?(.*)")
KEYWORDS = {
    "INPUT": "input",
    "OUTPUT": "output",
    "INOUT": "inout",
    "SUPPLY0": "supply0",
    "SUPPLY1": "supply1",
    "TRI0": "tri0",
    "TRI1": "tri1",
    "TRIAND": "wand",
    "TRIOR": "wor",
}
EXPRESSIONS = {
    "SELBIT": "{}[{}]",
    "SELEXTRACT": "{}[{}:{}]",
    "SELPLUS": "{}[{}+:{}]",
    "SELMINUS": "{}[{}-:{}]",
    "RANGE": "[{}:{}]",
    "REPLICATE": "{{{1}{{{0}}}}}",
    "CONCAT": "{},{}",
    "NOT": "(~{})",
    "LOGNOT": "(!{})",
    "AND": "({} & {})",
    "OR": "({} | {})",
    "XOR": "({} ^ {})",
    "ADD": "({} + {})",
    "SUB": "({} - {})",
    "COND": "({} ? {} : {})",
}


class Node(NamedTuple):
    kind: str
    slot: str
    words: list[str]
    children: list[Node]

    def name(self, word: int = 0) -> str:
        """Verilator spells odd characters as `__0` and two hexadecimal digits."""
        plain = re.sub(r"__0(..)", lambda code: chr(int(code[1], 16)), self.words[word])
        return f"\\{plain} "


def tree(dump: Path) -> Node:
    path = [Node("", "", [], [])]
    with dump.open(encoding="latin-1") as lines:
        for match in filter(None, map(LINE.match, lines)):
            slots, kind, rest = match.groups()
            del path[slots.count(":") :]
            path.append(Node(kind, slots[-2], rest.split(), []))
            path[-2].children.append(path[-1])
    return path[0]


def text(node: Node) -> str:
    if node.kind in ("PARSEREF", "VARREF"):
        return node.name()
    if node.kind == "CONST":
        # `?32?sh5` is a number that was written without a width.
        unsized = re.fullmatch(r"\?\d+\?s?h(\w+)", node.words[0])
        if unsized and re.fullmatch("[0-9a-f]+", unsized[1]):
            return str(int(unsized[1], 16))
        return re.sub(r"^\?\d+\?", "'", node.words[0])
    if node.kind == "NEGATE":
        return f"-{text(node.children[0])}"
    if node.kind not in EXPRESSIONS:
        sys.exit(f"error: cannot print Verilator's {node.kind}")
    return EXPRESSIONS[node.kind].format(*map(text, node.children))


def ranges(node: Node) -> str:
    return "".join(text(child) for child in node.children if child.kind == "RANGE")


def declarations(net: Node) -> Iterator[str]:
    kind, array = net.children[0], ""
    while kind.kind == "UNPACKARRAYDTYPE":
        kind, array = kind.children[0], array + ranges(kind)
    keywords = [KEYWORDS[word] for word in net.words[1:] if word in KEYWORDS]
    for keyword in keywords or ["wire"]:
        yield f"{keyword} {ranges(kind)} {net.name()} {array};"


def connection(pin: Node) -> str:
    net = "".join(map(text, pin.children))
    return net if pin.words[0].startswith("__pinNumber") else f".{pin.name()}({net})"


def items(parent: Node) -> Iterator[str]:
    for item in parent.children:
        if item.kind == "VAR" and not any("PARAM" in word for word in item.words[1:]):
            yield from declarations(item)
        elif item.kind == "CELL":
            pins = ",".join(connection(pin) for pin in item.children if pin.slot == "1")
            # The cell's name follows the place of its definition.
            cell = item.name([word[0] for word in item.words].index("{") + 1)
            name = "" if item.words[0] == "->" else item.name()
            yield f"{cell} {name} {ranges(item)} ({pins});"
        elif item.kind == "ALWAYS" and "[cont_assign]" in item.words:
            yield from items(item)
        # A supply comes with an assign of its own, which has a strength.
        elif item.kind == "ASSIGNW" and "(supply," not in item.children[-1].words:
            yield f"assign {{{text(item.children[1])}}} = {text(item.children[0])};"


def main() -> None:
    output, *command = sys.argv[1:]
    # Otherwise a long name is replaced by its hash.
    options = ["--dumpi-tree", "9", "--comp-limit-syms", "0", "--Mdir", "dumps"]
    if status := subprocess.call(command + options):
        sys.exit(status)
    # A concatenation is a chain of pairs.
    sys.setrecursionlimit(100_000)
    with open(output, "w", encoding="latin-1") as out:
        for module in tree(next(Path("dumps").glob("*_cells.tree"))).children:
            if module.kind == "MODULE":
                ports = (port.name() for port in module.children if port.kind == "PORT")
                print(f"module {module.name()} ({','.join(ports)});", file=out)
                print(*items(module), "endmodule", sep="\n", file=out)


if __name__ == "__main__":
    main()
