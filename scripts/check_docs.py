"""Checks the manual's relative links and, given a binary, runs the commands of its guides.

Usage: check_docs.py [GATEBENCH [GUIDE...]]

It needs markdown-it-py. CONTRIBUTING.md describes the markers that a guide may use.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

REPOSITORY = Path(__file__).resolve().parent.parent
SECONDS_FOR_A_GUIDE = 600
# Guides make commits, which must not depend on the user's own git settings.
GIT_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_AUTHOR_NAME": "guide",
    "GIT_COMMITTER_NAME": "guide",
    "EMAIL": "guide@example.com",
}


def parse(page: Path) -> list[Token]:
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors(page: Path) -> Iterator[str]:
    """The anchors that GitHub gives to the page's headings."""
    tokens = parse(page)
    seen: Counter[str] = Counter()
    for opening, heading in zip(tokens, tokens[1:]):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children or [])
            anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def broken_links(page: Path) -> Iterator[str]:
    for block in parse(page):
        for part in block.children or []:
            link = urlsplit(str(part.attrs.get("href") or part.attrs.get("src") or ""))
            if link.scheme:
                continue
            target = page.parent / unquote(link.path) if link.path else page
            place = f"{page}:{block.map[0] + 1}" if block.map else page
            if not target.exists():
                yield f"{place}: there is no {link.path}"
            elif link.fragment and unquote(link.fragment) not in anchors(target):
                yield f"{place}: no heading matches {link.geturl()}"


def commands(block: str) -> Iterator[str]:
    """Splits a block where bash would show its prompt again."""
    command = ""
    for line in block.splitlines(keepends=True):
        command += line
        syntax = subprocess.run(
            ["bash", "-nc", command], capture_output=True, check=False
        )
        if not syntax.stderr and not line.endswith("\\\n"):
            yield command
            command = ""
    if command:
        yield command


def steps(guide: Path) -> Iterator[str]:
    """Lines of bash that do what a reader of the guide would."""
    tokens = parse(guide)
    for before, block in zip(tokens, tokens[1:]):
        if block.type != "fence":
            continue
        marker = before.content if before.type == "html_block" else ""
        if file := re.search(r"<!-- file: (.+?) -->", marker):
            name = shlex.quote(file[1])
            yield f'mkdir -p "$(dirname {name})"'
            yield f"printf %s {shlex.quote(block.content)} >{name}"
        elif block.info == "sh" and not re.search(r"<!-- not run: .+ -->", marker):
            for command in commands(block.content):
                quoted = shlex.quote(command)
                yield f"printf '$ %s' {quoted}"
                # Without `eval`, `set -e` would overlook a failure before `&&`.
                if command.rstrip().endswith("# exits 1"):
                    yield f"eval {quoted} && status=0 || status=$?"
                    yield '[ $status = 1 ] || { echo "exit status $status, not 1"; exit 1; }'
                else:
                    yield f"eval {quoted}"


def failed_commands(guide: Path, gatebench: Path) -> Iterator[str]:
    script = list(steps(guide))
    if not any(step.startswith("eval") for step in script):
        yield f"{guide}: it has no command to run"
        return
    with tempfile.TemporaryDirectory() as name:
        programs, folder = Path(name, "bin"), Path(name, "work")
        programs.mkdir()
        folder.mkdir()
        (programs / "gatebench").symlink_to(gatebench.resolve(strict=True))
        bash = ["bash", "-eo", "pipefail", "-c", "\n".join(script)]
        start = time.monotonic()
        shell = subprocess.run(
            ["timeout", "--verbose", str(SECONDS_FOR_A_GUIDE), *bash],
            cwd=folder,
            env=os.environ
            | GIT_SETTINGS
            | {"PATH": f"{programs}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=False,
        )
    print(f"{guide.name}: {time.monotonic() - start:.1f} s", flush=True)
    if shell.returncode:
        last_command = shell.stdout.rpartition("\n$ ")[2]
        yield f"{guide}: this command failed:\n{last_command}"


def faults(arguments: list[Path]) -> Iterator[str]:
    for pattern in ("*.md", "docs/**/*.md", "fuzz/*.md"):
        for page in sorted(REPOSITORY.glob(pattern)):
            yield from broken_links(page)
    if arguments:
        gatebench, *guides = arguments
        for guide in guides or sorted(REPOSITORY.glob("docs/guide/*.md")):
            yield from failed_commands(guide, gatebench)


if __name__ == "__main__":
    sys.exit("\n".join(faults([Path(word) for word in sys.argv[1:]])) or None)
