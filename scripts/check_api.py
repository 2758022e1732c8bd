"""Checks that a program written from a release's manual still compiles.

It compares rustdoc's JSON of that commit and of the working tree. An item that the manual names must
keep its path, its signature and its traits, and gain nothing that breaks a match or a struct literal,
unless CHANGELOG.md names it. cargo-semver-checks would miss a changed type in a signature.

Usage: check_api.py [COMMIT]
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

RELEASED = "eaae8c1"
CRATES = ["corpora", "netlist", "circuit", "hand", "lalr", "regex"]
# These pages promise nothing of the crates.
NOT_OF_RUST = {"architecture", "python", "speed"}
# The compiler derives these for itself, and stable Rust cannot name them.
UNSTABLE_TRAITS = {"Freeze", "UnsafeUnpin"}

# A path, and what a program may rely on there.
Fact = tuple[str, str]


def shape(node: Any) -> Any:
    """A signature without what may change freely: ids, private modules, names of arguments."""
    if isinstance(node, list):
        return [shape(part) for part in node]
    if not isinstance(node, dict):
        return node
    kept = {key: shape(value) for key, value in node.items() if key != "id"}
    if "path" in kept:
        kept["path"] = kept["path"].split("::")[-1]
    if "is_c_variadic" in kept:
        kept["inputs"] = [kind for _, kind in kept["inputs"]]
    return kept


def text(node: Any) -> str:
    return json.dumps(shape(node), sort_keys=True)


class Crate:
    def __init__(self, file: Path) -> None:
        self.documentation = json.loads(file.read_text())

    def items(self, ids: list[Any]) -> list[Any]:
        index = self.documentation["index"]
        return [index[str(id_)] for id_ in ids if str(id_) in index]

    def facts(self, item: Any, parent: str, alias: str | None = None) -> Iterator[Fact]:
        ((kind, body),) = item["inner"].items()
        path = f"{parent}::{alias or item['name']}".lstrip(":")
        if kind == "use":
            yield f"{parent}::{body['name']}", "exists"
            for target in self.items([body["id"]]):
                yield from self.facts(target, parent, body["name"])
            return
        yield path, "exists"
        if kind in ("module", "trait"):
            members = self.items(body["items"])
        elif kind in ("enum", "struct", "variant"):
            members = yield from self.members(item, path)
        else:
            members = []
            signature = dict(body, const=None, value=None) if "type" in body else body
            yield path, f"keeps its signature {text(signature)}"
        if kind == "trait":
            has_no_body = (
                m for m in members if '"has_body": false' in text(m["inner"])
            )
            yield path, f"requires {sorted(m['name'] for m in has_no_body)}"
        for member in members:
            yield from self.facts(member, path)

    def members(self, item: Any, path: str) -> Generator[Fact, None, list[Any]]:
        """Yields what holds for a type as a whole, and returns its parts and methods."""
        ((kind, body),) = item["inner"].items()
        layout = body.get("kind")
        fields = next(iter(layout.values())) if isinstance(layout, dict) else []
        if isinstance(fields, dict):
            fields = fields["fields"] + [None] * fields["has_stripped_fields"]
        ids = body["variants"] if kind == "enum" else fields
        parts = self.items(ids)
        if None not in ids and "non_exhaustive" not in json.dumps(item["attrs"]):
            yield path, f"consists of just {[part['name'] for part in parts]}"
        yield path, f"keeps its parameters {text(body.get('generics'))}"
        for block in (it["inner"]["impl"] for it in self.items(body.get("impls", []))):
            if block["trait"] is None:
                parts += self.items(block["items"])
            elif not block["blanket_impl"] and not block["is_negative"]:
                trait = shape(block["trait"])
                if trait["path"] not in UNSTABLE_TRAITS:
                    yield path, f"implements {trait['path']} {text(trait)}"
        return parts


def facts_of(workspace: Path, target: Path) -> set[Fact]:
    packages = [f"--package=gatebench-{crate}" for crate in CRATES]
    # JSON is an unstable output of rustdoc. Naming the crates leaves their dependencies' builds valid.
    names = [f"gatebench_{crate}" for crate in CRATES]
    settings = {
        "RUSTC_BOOTSTRAP": ",".join(names),
        "RUSTDOCFLAGS": "-Z unstable-options --output-format json",
        "CARGO_TARGET_DIR": str(target),
    }
    files = [target / "doc" / f"{name}.json" for name in names]
    for file in files:
        file.unlink(missing_ok=True)
    command = ["cargo", "doc", "--quiet", "--no-deps", *packages]
    subprocess.run(command, cwd=workspace, env=os.environ | settings, check=True)
    facts: set[Fact] = set()
    for crate in map(Crate, files):
        (root,) = crate.items([crate.documentation["root"]])
        facts.update(crate.facts(root, ""))
    return facts


def names_in_code(pages: list[Path]) -> set[str]:
    """The words in the pages' Rust examples and between their backticks."""
    code = re.compile(r"^```(\w*)\n(.*?)^```|`([^`\n]+)`", re.DOTALL | re.MULTILINE)
    found = (parts for page in pages for parts in code.findall(page.read_text()))
    texts = (block if language == "rust" else span for language, block, span in found)
    return {word for text in texts for word in re.findall(r"\w+", text)}


def main() -> None:
    commit = sys.argv[1] if sys.argv[1:] else RELEASED
    root = Path(__file__).resolve().parent.parent
    target = root / "target"
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=root)
        subprocess.run(["tar", "-xm", "-C", folder], input=archive, check=True)
        # Under another version, its crates can share a target folder with today's.
        manifest = Path(folder, "Cargo.toml")
        older = re.sub(
            r'\bversion = "\d+\.\d+\.\d+"', 'version = "0.0.0"', manifest.read_text()
        )
        manifest.write_text(older)
        released = facts_of(Path(folder), target)
        pages = [Path(folder, "README.md"), *Path(folder).glob("docs/**/*.md")]
        shown = names_in_code([page for page in pages if page.stem not in NOT_OF_RUST])
    listed = names_in_code([root / "CHANGELOG.md"])
    broken = released - facts_of(root, target)
    faults = 0
    for path, fact in sorted(broken):
        # `Type::member`, or a name alone.
        *owner, name = path.split("::")[1:] or [path]
        names = {name, *(part for part in owner if part[0].isupper())}
        if names <= shown and name not in listed:
            print(f"{path}: no longer {fact.split(' {')[0]}")
            faults += 1
    print(f"{len(broken)} of {len(released)} facts of {commit}'s API have changed")
    sys.exit(
        f"{faults} of them are in its manual, and not in CHANGELOG.md" if faults else 0
    )


if __name__ == "__main__":
    main()
