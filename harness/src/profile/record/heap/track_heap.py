"""Tracks this Python process with memray, and at its exit writes the peak as JSON.

It runs as `sitecustomize`, from the folder that is to receive the result.
"""

from __future__ import annotations

import atexit
import importlib
import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
PROCESS = os.getpid()
VERSION = "{}.{}".format(*sys.version_info)


def write(result: dict[str, Any]) -> None:
    (FOLDER / f"{PROCESS}.json").write_text(
        json.dumps(result, ensure_ascii=False), "utf-8", "replace"
    )


def track_with_memray() -> None:
    """This interpreter's own, or else the one that `gatebench setup` installed."""
    environment = Path(os.environ["GATEBENCH_PYTHON"]).parent.parent
    sys.path.append(str(environment / f"lib/python{VERSION}/site-packages"))
    try:
        # It imports more as it starts, so the path must stay until then.
        track(importlib.import_module("memray"))
    finally:
        sys.path.pop()


def track(memray: Any) -> None:
    capture = FOLDER / f"{PROCESS}.bin"
    # Without Python's allocators, a whole arena is charged to the object that opened it.
    # The smaller, aggregated format would undercount allocations.
    tracker = memray.Tracker(capture, trace_python_allocators=True)

    def finish() -> None:
        if os.getpid() == PROCESS:
            tracker.__exit__(None, None, None)
            sites = memray.FileReader(capture).get_high_watermark_allocation_records(
                merge_threads=True
            )
            write(
                {
                    "sites": [
                        (site.size, site.n_allocations, site.stack_trace())
                        for site in sites
                    ]
                }
            )

    atexit.register(finish)
    # Started from this thread, memray would cut the outer frames off all its stacks.
    starter = threading.Thread(target=tracker.__enter__)
    starter.start()
    starter.join()


try:
    track_with_memray()
except ImportError:
    write({"lacking": VERSION})
