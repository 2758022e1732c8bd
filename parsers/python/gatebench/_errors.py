"""What the package raises and warns of."""

from __future__ import annotations


class Error(Exception):
    """Bad input, an edit that cannot be made, or the use of a removed object.

    `file`, `line` and `column` give the place. Each is None where there is none.
    """

    __module__ = "gatebench"

    file: str | None = None
    line: int | None = None
    column: int | None = None


class NotFoundError(Error, KeyError):
    """No module, instance or net has that name."""

    __module__ = "gatebench"

    def __str__(self) -> str:
        return Exception.__str__(self)


class FileError(Error, OSError):
    """A file could not be written."""

    __module__ = "gatebench"


class NetlistWarning(UserWarning):
    """Text that was kept unparsed or is lost in writing, or an answer that may be incomplete."""

    __module__ = "gatebench"
