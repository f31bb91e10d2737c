"""Exports that are written in the background, so that they can be followed and cancelled."""

import secrets
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from cotag.library.store.database import NotFound

KEPT = 5


@dataclass
class Download:
    """One export, in a folder of its own."""

    folder: Path
    stage: str = ""
    share: float = 0
    notes: list[str] = field(default_factory=list)
    cancel: threading.Event = field(default_factory=threading.Event)

    def progress(self, stage: str, done: float, total: float, /) -> None:
        self.stage, self.share = stage, done / total if total else 0


class Downloads:
    """The exports that are running, and the last few that have ended."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="cotag-", ignore_cleanup_errors=True)
        self._threads = ThreadPoolExecutor(2)
        self._started: dict[str, tuple[Download, Future[Path]]] = {}

    def start(self, write: Callable[[Download], Path]) -> str:
        """Begin an export, and give the key to it."""
        for old in [key for key, (_, file) in list(self._started.items()) if file.done()][:-KEPT]:
            self.discard(old)
        key = secrets.token_hex(8)
        download = Download(Path(self._folder.name, key))
        download.folder.mkdir()
        self._started[key] = download, self._threads.submit(write, download)
        return key

    def find(self, key: str) -> tuple[Download, Future[Path]]:
        """An export, and the file that it makes."""
        if found := self._started.get(key):
            return found
        raise NotFound("the server no longer has this export; start it again")

    def discard(self, key: str) -> None:
        """Cancel an export, and delete what it wrote."""
        if found := self._started.pop(key, None):
            download, file = found
            download.cancel.set()
            file.cancel()
            file.add_done_callback(lambda _: shutil.rmtree(download.folder, ignore_errors=True))

    def close(self) -> None:
        for key in list(self._started):
            self.discard(key)
        self._threads.shutdown()
        self._folder.cleanup()
