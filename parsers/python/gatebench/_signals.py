"""Lets a write delete its drafts before SIGTERM or SIGHUP ends the process."""

from __future__ import annotations

import signal
import threading
from types import FrameType

ENDINGS = [it for it in signal.Signals if it.name in ("SIGTERM", "SIGHUP")]


class Deferral:
    """Until `end`, those of the signals that no one handles raise an exception."""

    def __init__(self) -> None:
        # Python lets no other thread set a handler.
        is_main = threading.current_thread() is threading.main_thread()
        unhandled = (it for it in ENDINGS if signal.getsignal(it) == signal.SIG_DFL)
        self._held = [it for it in unhandled if is_main]
        self._caught: list[int] = []
        for held in self._held:
            signal.signal(held, self._catch)

    def _catch(self, number: int, _: FrameType | None) -> None:
        self._caught.append(number)
        raise SystemExit(128 + number)

    def end(self) -> None:
        """Lets a signal that came take its course."""
        for held in self._held:
            signal.signal(held, signal.SIG_DFL)
        for number in self._caught:
            signal.raise_signal(number)
