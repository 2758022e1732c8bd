"""The same splits as in `split.c`. Python inlines nothing."""

import sys
import time


def three_quarters() -> None:
    for _ in range(3):
        sum(range(100_000))  # hottest


def one_quarter() -> None:
    sum(range(100_000))


def freed_earlier() -> None:
    bytes(70_000_000)


def sixty() -> list[bytes]:
    return list(map(b"x".__mul__, [1_000_000] * 60))  # largest


def twenty() -> list[bytes]:
    # Small objects, which Python's own allocator serves.
    return list(map(b"x".__mul__, [459] * 40_000))


def main() -> None:
    if sys.argv[1] == "time":
        end = time.monotonic() + 4.5
        while time.monotonic() < end:
            three_quarters()
            one_quarter()
    else:
        freed_earlier()
        blocks = sixty(), twenty()
        del blocks


main()
