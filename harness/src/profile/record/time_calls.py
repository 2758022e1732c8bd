"""Runs a script under cProfile, and writes its functions' milliseconds as JSON.

Arguments: the result's path, the function to keep to (or ""), the script, its arguments.
"""

from __future__ import annotations

import cProfile
import json
import re
import runpy
import sys
from collections import Counter
from pathlib import Path
from typing import Any


def label(code: Any) -> str:
    if isinstance(code, str):
        return code
    file = Path(code.co_filename)
    # Every package has an `__init__.py`, so that one is named with its folder.
    short = "/".join(file.parts[-2:]) if file.name.startswith("__") else file.name
    return f"{code.co_name} ({short})"


def is_root(name: str, root: str) -> bool:
    """`root` may leave out the file's package."""
    return root in ("", name, re.sub(r"\(.*/", "(", name))


def milliseconds(entries: list[Any], root: str) -> list[dict[str, Any]]:
    """Adds up only the calls that `root` leads to, which leaves start-up out."""
    callees = {entry.code: entry.calls or [] for entry in entries}
    calls = [entry for entry in entries if is_root(label(entry.code), root)]
    reached = {call.code for call in calls}
    pending = list(reached) if root else []
    roots = set(reached)
    while pending:
        for call in callees[pending.pop()]:
            if call.code not in roots:
                calls.append(call)
            if call.code not in reached:
                reached.add(call.code)
                pending.append(call.code)
    own: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for call in calls:
        own[label(call.code)] += round(call.inlinetime * 1e6)
        total[label(call.code)] += round(call.totaltime * 1e6)
    return [
        {
            "name": name,
            "self_samples": microseconds // 1000,
            "total_samples": total[name] // 1000,
        }
        for name, microseconds in own.most_common()
    ]


def main() -> None:
    result, root, *sys.argv = sys.argv[1:]
    sys.path[0] = str(Path(sys.argv[0]).parent)
    profile = cProfile.Profile()
    try:
        profile.runcall(runpy.run_path, sys.argv[0], run_name="__main__")
    finally:
        Path(result).write_text(json.dumps(milliseconds(profile.getstats(), root)))


if __name__ == "__main__":
    main()
