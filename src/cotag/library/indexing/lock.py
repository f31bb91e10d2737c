"""One `index` at a time. The system lets go of the lock however its holder ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cotag.library.store import Store
from cotag.progress import Progress

if TYPE_CHECKING:
    from filelock import BaseFileLock

WAITING = "Waiting for another index run"


@contextmanager
def indexing(store: Store, progress: Progress) -> Iterator[None]:
    """Wait for the turn to index."""
    lock, busy = _lock(store), is_indexing(store)
    if busy:
        progress(WAITING, 0, 1)
    with lock:
        if busy:
            progress(WAITING, 1, 1)
        yield


def is_indexing(store: Store) -> bool:
    """Whether any thread or process holds the turn."""
    try:
        with _lock(store).acquire(blocking=False):
            return False
    except TimeoutError:
        return True
    except OSError:
        # A reader who may not write to the library cannot tell.
        return False


def _lock(store: Store) -> "BaseFileLock":
    # The import takes longer than a search.
    from filelock import FileLock

    return FileLock(store.folder / "index.lock")
