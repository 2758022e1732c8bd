"""The same splits as in `split.c`. Python inlines nothing."""

import sys
import time


def three_quarters(length: int) -> None:
    for _ in range(3):
        sum(range(length))  # hottest


def one_quarter(length: int) -> None:
    sum(range(length))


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
        # Rounds of one length could keep step with the samples.
        length = 1
        while time.monotonic() < end:
            length = length * 48_271 % 99_991
            three_quarters(length)
            one_quarter(length)
    else:
        freed_earlier()
        blocks = sixty(), twenty()
        del blocks


main()
