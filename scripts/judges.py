"""What the checks of circuits and edits share: running gatebench and its outside judges."""

from __future__ import annotations

import argparse
import atexit
import bz2
import gzip
import json
import lzma
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

UNPACK: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}

Json = dict[str, Any]
Command = list["str | Path"]


class Mismatch(SystemExit):
    """A judge disagrees with gatebench. Unless it is caught, it ends the script."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Mismatch(otherwise)


def expect_equal(ours: object, theirs: object, what: str) -> None:
    if ours != theirs:
        raise Mismatch(f"{what}: we have {ours!r:.600}, and expected {theirs!r:.600}")


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=description, formatter_class=layout)
    for name, what in (("binary", "gatebench"), ("shared", "third-party netlists")):
        parser.add_argument(name, type=lambda path: Path(path).resolve(), help=what)
    return parser


def start(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Gives the options, and moves into a scratch folder for the rest of the script."""
    options, scratch = parser.parse_args(), tempfile.mkdtemp()
    atexit.register(shutil.rmtree, scratch)
    os.chdir(scratch)
    return options


def contents(path: Path) -> bytes:
    return UNPACK.get(path.suffix, bytes)(path.read_bytes())


def run(*command: str | Path) -> tuple[bytes, str]:
    """The output and the messages of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, check=False, timeout=600)
    expect(done.returncode == 0, f"{command!r:.600} failed: {done.stderr!r:.600}")
    return done.stdout, done.stderr.decode(errors="replace")


def ask(*command: str | Path) -> Json:
    """The answer of gatebench, which must exit 1 just if it has found something."""
    done = subprocess.run([*command, "--json"], capture_output=True, check=False)
    expect(done.stdout, done.stderr.decode(errors="replace"))
    answer: Json = json.loads(done.stdout)
    has_found = bool(answer.get("findings") or answer.get("differences"))
    expect_equal(done.returncode, has_found, "the exit status")
    return answer


def yosys(script: str) -> bool:
    """Whether yosys gets through a script."""
    done = subprocess.run(["yosys", "-qp", script], capture_output=True, check=False)
    return done.returncode == 0


def opensta(script: str) -> str:
    Path("script.tcl").write_text(script)
    printed, said = run("sta", "-no_splash", "-exit", "script.tcl")
    return printed.decode() + said
