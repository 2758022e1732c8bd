"""Writes a script's table as `tables.json`, from which `gatebench splice` fills pages."""

from __future__ import annotations

import json
import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

FORMAT = 1
STARTED = time.gmtime()

# Text, with the number that it shows if it is one.
Cell = tuple[str, "float | None"]


def store(
    folder: Path,
    gatebench: Path,
    title: str,
    columns: Sequence[str],
    rows: Sequence[Sequence[Cell]],
) -> None:
    """The binary says which machine this is, and which build was measured."""
    listing = json.loads(subprocess.check_output([gatebench, "list", "--json"]))
    cells = [[{"text": text, "value": value} for text, value in row] for row in rows]
    stored = {
        "format": FORMAT,
        "started": time.strftime("%Y-%m-%dT%H:%M:%SZ", STARTED),
        "machine": listing["machine"],
        "build": listing["build"],
        "tables": [{"title": title, "columns": columns, "rows": cells}],
    }
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".tables.{os.getpid()}"
    try:
        draft.write_text(json.dumps(stored, indent=2) + "\n")
        draft.replace(folder / "tables.json")
    finally:
        draft.unlink(missing_ok=True)
