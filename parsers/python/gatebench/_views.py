"""Mappings that follow the netlist, so that a look-up costs no copy of all entries."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import TypeVar

from ._errors import NotFoundError

Value = TypeVar("Value")


class View(Mapping[str, Value]):
    """A read-only mapping by name. A loop over it goes by the names that it had at the start."""

    def __init__(
        self,
        noun: str,
        names: Callable[[], list[str]],
        find: Callable[[str], Value | None],
    ) -> None:
        self._noun, self._names, self._find = noun, names, find

    def __getitem__(self, name: str) -> Value:
        value = self._find(name) if isinstance(name, str) else None
        if value is None:
            raise NotFoundError(f"there is no {self._noun} {name!r}")
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __repr__(self) -> str:
        return repr(dict(self))


class Attributes(View[str], MutableMapping[str, str]):
    """Attributes and their values as Verilog text, which is empty for one that has none."""

    def __init__(
        self,
        read: Callable[[], dict[str, str]],
        write: Callable[[str, str | None], None],
    ) -> None:
        super().__init__("attribute", lambda: [*read()], lambda name: read().get(name))
        self._write = write

    def __setitem__(self, name: str, value: str | int) -> None:
        self._write(name, str(int(value)) if isinstance(value, int) else value)

    def __delitem__(self, name: str) -> None:
        self[name]
        self._write(name, None)

    def _replace(self, new: Mapping[str, str]) -> None:
        old, wanted = dict(self), dict(new)
        try:
            self.update(wanted)
        except Exception:
            self.clear()
            self.update(old)
            raise
        for name in old.keys() - wanted.keys():
            del self[name]
