"""Checks that imports point one way, and that the harness's code map is whole.

In no crate may files import each other in a circle, and a layer of the harness may import only
those below it. A name that a module merely re-exports counts as an import of the file that defines it.

Usage: check_imports.py [CRATE_FOLDER...]
"""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Lowest first.
LAYERS = [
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
        for export in (
            self.uses(module, public=True) if module in self.code and items else ()
        ):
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


def circles(crate: Crate) -> Iterator[str]:
    """The imports within each group of files that can all reach one another."""
    graph = {module: crate.imports(module) for module in crate.code}
    reach = {module: set(imports) for module, imports in graph.items()}
    for via, start in itertools.product(graph, graph):
        if via in reach[start]:
            reach[start] |= reach[via]
    groups = {frozenset(b for b in reach[a] if a in reach[b]) for a in graph}
    for group in filter(None, groups):
        yield "".join(
            f"\n  {show(module)} -> {', '.join(map(show, sorted(graph[module] & group)))}"
            for module in sorted(group)
        )


def show(module: Name) -> str:
    return "::".join(module) or "lib"


def faults(crates: list[Path]) -> Iterator[str]:
    for folder in crates:
        for circle in sorted(circles(Crate(folder / "src"))):
            yield f"in {folder.name}, these import each other:{circle}"

    harness = Crate(ROOT / "harness/src")
    manual = (ROOT / "docs/internals/architecture.md").read_text()
    for layer in sorted({module[0] for module in harness.code} - {"main"}):
        if layer not in LAYERS or f"`harness/src/{layer}`" not in manual:
            yield f"{layer} is missing from LAYERS or from docs/internals/architecture.md"
    for module in (module for module in harness.code if module[0] in LAYERS):
        above = LAYERS[LAYERS.index(module[0]) + 1 :]
        for other in harness.imports(module):
            if other and other[0] in above:
                yield f"{show(module)} imports {show(other)}, of a higher layer"


if __name__ == "__main__":
    every = [ROOT / name for name in ("corpora", "harness", "harness/worker")]
    every += ROOT.glob("parsers/*")
    sys.exit("\n".join(faults(list(map(Path, sys.argv[1:])) or every)) or None)
