"""Indexing while the app runs: the folders asked for, and watched folders when they change."""

import logging
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import Empty, SimpleQueue

from cotag.errors import CotagError
from cotag.library.library import Library
from cotag.library.records import IndexedFolder, IndexReport
from cotag.library.store.lock import Stopped
from cotag.media.walk import find_media

WATCH_SECONDS = 2.0
WATCH_SHARE = 0.02
"""The most of its time that the thread spends looking at watched folders."""
CLOSE_SECONDS = 10


@dataclass(frozen=True)
class IndexRun:
    """The run that is going on, or else the last. It ends with a `report` or a `problem`."""

    number: int = 0
    running: bool = False
    stages: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The work done and its total, for each stage that has begun."""
    report: IndexReport | None = None
    problem: str | None = None


class BackgroundIndexer:
    """A thread that runs one `index` at a time.

    Folders are watched by listing them, which also works on shares and on disks that come and go.
    """

    def __init__(self, library: Library) -> None:
        self.run = IndexRun()
        self._library = library
        self._wanted = SimpleQueue[list[Path] | None]()
        self._stopping = threading.Event()
        self._seen: dict[Path, int] = {}
        self._indexed: dict[Path, int] = {}
        self._pause = WATCH_SECONDS
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def add(self, folders: Iterable[Path]) -> None:
        """Index some folders, after those that were added before."""
        self._wanted.put(list(folders))

    def stop(self) -> None:
        """End this thread's run, keeping what is finished, and drop those that wait."""
        with suppress(Empty):
            while True:
                self._wanted.get_nowait()
        self._stopping.set()

    def close(self) -> None:
        self.stop()
        self._wanted.put(None)
        self._thread.join(CLOSE_SECONDS)

    def _work(self) -> None:
        while (folders := self._next()) is not None:
            if folders:
                self._index(folders)

    def _next(self) -> list[Path] | None:
        """What was asked for, or after a pause the watched folders that have changed."""
        try:
            folders = self._wanted.get(timeout=self._pause)
        except Empty:
            before, self._seen = self._seen, self._look()
            # Two listings in a row differ while files are still being copied.
            settled = dict(self._seen.items() & before.items())
            return [path for path, _ in settled.items() - self._indexed.items()]
        self._seen = self._look() if folders else self._seen
        return folders

    def _look(self) -> dict[Path, int]:
        start, listings = time.monotonic(), {}
        with suppress(CotagError):
            watched = [each for each in self._library.folders() if each.watched]
            listings = {each.path: self._listing(each) for each in watched if each.path.exists()}
        self._pause = max(WATCH_SECONDS, (time.monotonic() - start) / WATCH_SHARE)
        return listings

    def _listing(self, folder: IndexedFolder) -> int:
        """A number that changes with a folder's media and their sidecars."""
        exclude = {folder.path: folder.exclude}
        found = find_media([folder.path], skip=self._library.folder, exclude=exclude)
        return hash((*found.files, *found.sidecars.items()))

    def _index(self, folders: list[Path]) -> None:
        # Noted first, so that a run that is stopped or fails does not start again by itself.
        self._indexed |= {path: self._seen[path] for path in folders if path in self._seen}
        self._stopping.clear()
        self.run = IndexRun(self.run.number + 1, running=True)
        try:
            report = self._library.index(folders, progress=self._progress)
            self.run = replace(self.run, running=False, report=report)
        except Exception as error:
            if not isinstance(error, CotagError):
                logging.exception("indexing failed")
            self.run = replace(self.run, running=False, problem=str(error))

    def _progress(self, stage: str, done: float, total: float, /) -> None:
        self.run = replace(self.run, stages={**self.run.stages, stage: (done, total)})
        if self._stopping.is_set():
            self._stopping.clear()
            raise Stopped
