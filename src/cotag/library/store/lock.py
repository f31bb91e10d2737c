"""One `index` at a time: its lock, its state, and the request that it stop.

The system lets go of the lock however its holder ends.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cotag.library.records import Activity
from cotag.library.store.database import Store
from cotag.library.store.settings import ACTIVITY
from cotag.progress import Progress

if TYPE_CHECKING:
    from filelock import BaseFileLock

WAITING = "Waiting for another index run"


class Stopped(KeyboardInterrupt):
    """A run was asked to stop. It ends as on Ctrl-C, keeping what is finished."""


@contextmanager
def indexing(store: Store, progress: Progress) -> Iterator[Progress]:
    """Wait for the turn to index. Gives a `progress` that raises `Stopped` on `request_stop`."""
    lock, busy, request = _lock(store), is_indexing(store), store.folder / "index.stop"

    def stoppable(stage: str, done: float, total: float, /) -> None:
        progress(stage, done, total)
        if request.exists():
            request.unlink()
            raise Stopped

    if busy:
        progress(WAITING, 0, 1)
    else:
        request.unlink(missing_ok=True)
    with lock:
        if busy:
            request.unlink(missing_ok=True)
            progress(WAITING, 1, 1)
        ACTIVITY.set(store, None)
        yield stoppable


def request_stop(store: Store) -> bool:
    """Ask the running `index` to stop; False if none is running."""
    if running := is_indexing(store):
        (store.folder / "index.stop").touch()
    return running


def activity(store: Store) -> Activity | None:
    """How far the running `index` is, if one is running."""
    state = ACTIVITY.get(store)
    # A run that was killed leaves its state behind, but not its lock.
    return state if state and is_indexing(store) else None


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
