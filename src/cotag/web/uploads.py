"""Pictures that were sent to be searched by. They last no longer than the server."""

import hashlib
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from cotag.errors import CotagError
from cotag.library.store.database import NotFound
from cotag.media.kinds import PHOTO_SUFFIXES
from cotag.media.photos import read_photo

KEPT = 10
TRIAL_SIDE = 32


class Uploads:
    """The last few pictures, in a folder that only this user can read."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="cotag-")
        self._paths: dict[str, Path] = {}
        self._lock = threading.Lock()

    def add(self, content: bytes, name: str) -> str:
        """Keep a picture, and give the key to it. Its name tells raw files from TIFF."""
        key = hashlib.sha256(content).hexdigest()[:24]
        suffix = Path(name).suffix.lower()
        path = Path(self._folder.name, key + (suffix if suffix in PHOTO_SUFFIXES else ""))
        with self._lock:
            if key not in self._paths:
                _write_picture(path, content, name)
            self._paths[key] = self._paths.pop(key, path)
            for old in list(self._paths)[:-KEPT]:
                self._paths.pop(old).unlink()
        return key

    def path(self, key: str) -> Path:
        """Where a picture lies."""
        if path := self._paths.get(key):
            return path
        raise NotFound("the server no longer has this picture; choose it again")

    def close(self) -> None:
        self._folder.cleanup()


def _write_picture(path: Path, content: bytes, name: str) -> None:
    path.write_bytes(content)
    try:
        read_photo(path, TRIAL_SIDE)
    except CotagError as error:
        path.unlink()
        raise CotagError(str(error).replace(str(path), name)) from error
