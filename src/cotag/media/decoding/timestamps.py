"""Times that only go forward, from timestamps that may not."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

# AVI files with B-frames hand each stamp to a frame up to this many places from its own.
REORDER_DEPTH = 3


def increasing(
    stamped: Iterable[tuple[int | None, T]], step: int, longest_gap: float
) -> Iterator[tuple[int, T]]:
    """Give each frame a stamp greater than that of the frame before; sound stamps are kept.

    `step` is the usual length of a frame. Where the clock restarts, or leaps by more than
    `longest_gap`, the frames follow on without a break.

    >>> list(increasing(zip([0, 20, 10, 30, None, -900, -890], "abcdefg"), 10, 100))
    [(0, 'a'), (10, 'b'), (20, 'c'), (30, 'd'), (40, 'e'), (50, 'f'), (60, 'g')]
    """
    last = None
    for stamp, frame in _sorted_nearby(_joined(stamped, step, longest_gap)):
        # Half a step for a repeated stamp lets the next frame have its own again.
        last = stamp if last is None or stamp > last else last + (step + 1) // 2
        yield last, frame


def _joined(
    stamped: Iterable[tuple[int | None, T]], step: int, longest_gap: float
) -> Iterator[tuple[int, T]]:
    offset, latest = 0, None
    for stamp, frame in stamped:
        following = 0 if latest is None else latest + step
        time = following if stamp is None else stamp + offset
        if latest is not None and not -REORDER_DEPTH * step <= time - latest <= longest_gap:
            offset += following - time
            time = following
        latest = time if latest is None else max(latest, time)
        yield time, frame


def _sorted_nearby(stamped: Iterable[tuple[int, T]]) -> Iterator[tuple[int, T]]:
    """The frames stay in their order and the stamps are dealt out again in theirs."""
    stamps: list[int] = []
    frames: deque[T] = deque()
    for stamp, frame in stamped:
        heapq.heappush(stamps, stamp)
        frames.append(frame)
        if len(frames) > REORDER_DEPTH:
            yield heapq.heappop(stamps), frames.popleft()
    yield from zip(sorted(stamps), frames, strict=True)
