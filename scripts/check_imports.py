"""Checks that the harness's imports point one way, and that its code map is whole.

Rooms may import only the rooms below them, and no files may import each other in a circle.
A name that a `mod.rs` merely re-exports counts as an import of the file that defines it.

Usage: check_imports.py [REPOSITORY]
"""

from __future__ import annotations

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Lowest first.
ROOMS = [
    *("support", "statistics", "store", "process", "corpus", "tools", "measure"),
    *("profile", "regress", "report", "studies", "verify", "cli"),
]
USE = re.compile(r"^\s*(pub\S* )?use ([^;]+);", re.MULTILINE)
INLINE_PATH = re.compile(r"\b(?:crate|super)(?:::\w+)+")

Name = tuple[str, ...]


def leaves(tree: str) -> Iterator[str]:
    """`a::{b, c::{d}}` as `a::b` and `a::c::d`."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        parts = (
            group[1] + part.strip() for part in group[2].split(",") if part.strip()
        )
        tree = tree.replace(group[0], ",".join(parts))
    return (leaf.strip() for leaf in tree.split(","))


class Crate:
    def __init__(self, sources: Path) -> None:
        self.code: dict[Name, str] = {}
        for file in sources.rglob("*.rs"):
            name = file.relative_to(sources).with_suffix("").parts
            if "tests" not in name:
                name = name[:-1] if name[-1] in ("mod", "lib") else name
                text = file.read_text().split("#[cfg(test)]\nmod tests {")[0]
                self.code[name] = re.sub(r"//.*", "", text)

    def absolute(self, module: Name, path: str) -> Name | None:
        """None for a path into another crate."""
        first, *rest = path.split(" as ")[0].removesuffix("::self").split("::")
        if first == "super":
            return self.absolute(module[:-1], "::".join(rest)) or (*module[:-1], *rest)
        if (*module, first) in self.code:
            return (*module, first, *rest)
        start = {"crate": (), "self": module}.get(first)
        return None if start is None else (*start, *rest)

    def uses(self, module: Name, public: bool) -> Iterator[Name]:
        for visibility, tree in USE.findall(self.code[module]):
            if bool(visibility) == public:
                yield from filter(
                    None, (self.absolute(module, p) for p in leaves(tree))
                )

    def home(self, path: Name) -> Name:
        """The module that defines what a path names."""
        length = max(n for n in range(len(path) + 1) if n == 0 or path[:n] in self.code)
        module, items = path[:length], path[length:]
        for export in self.uses(module, public=True) if module and items else ():
            source = self.code.get(export[:-1], "")
            defined = re.search(rf"pub \w+ {re.escape(items[0])}\b", source)
            if export[-1] == items[0] or (export[-1] == "*" and defined):
                return self.home((*export[:-1], items[0]))
        return module

    def imports(self, module: Name) -> set[Name]:
        body = USE.sub("", self.code[module])
        inline = [self.absolute(module, path) for path in INLINE_PATH.findall(body)]
        children = [n for n in self.code if n and n[:-1] == module]
        called = [n for n in children if re.search(rf"(?<![\w:]){n[-1]}::", body)]
        paths = [*self.uses(module, public=False), *filter(None, inline), *called]
        return {self.home(path) for path in paths} - {module}


def faults(repository: Path) -> Iterator[str]:
    harness = Crate(repository / "harness/src")
    for crate in (harness, Crate(repository / "harness/worker/src")):
        try:
            graph = {module: crate.imports(module) for module in crate.code}
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as circle:
            names = ("::".join(module) for module in reversed(circle.args[1]))
            yield f"these import each other: {' -> '.join(names)}"

    manual = (repository / "docs/internals/architecture.md").read_text()
    rooms = {module[0] for module in harness.code} - {"main"}
    for room in sorted(rooms):
        if room not in ROOMS or f"`harness/src/{room}`" not in manual:
            yield f"{room} is missing from ROOMS or from docs/internals/architecture.md"
    for module in (module for module in harness.code if module[0] in ROOMS):
        above = ROOMS[ROOMS.index(module[0]) + 1 :]
        for other in harness.imports(module):
            if other and other[0] in above:
                yield f"{'::'.join(module)} imports {'::'.join(other)}, of a higher room"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1] if sys.argv[1:] else ".")))
    sys.exit("\n".join(found) or None)
