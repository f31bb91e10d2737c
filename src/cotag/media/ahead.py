"""Decoding in one thread while another judges the frames."""

import itertools
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

T = TypeVar("T")

# A batch is soon done when the reader stops, and all of them outlast the judging of a window.
BATCH, BATCHES = 16, 24


def read_ahead(items: Iterator[T], cleanup: ExitStack) -> Iterator[T]:
    """The same items, drawn in a thread that has ended once `cleanup` is closed."""
    thread = ThreadPoolExecutor(1, "cotag-decoder")
    cleanup.callback(thread.shutdown, cancel_futures=True)

    def draw() -> list[T]:
        return list(itertools.islice(items, BATCH))

    coming = deque(thread.submit(draw) for _ in range(BATCHES))
    while batch := coming.popleft().result():
        coming.append(thread.submit(draw))
        yield from batch
