"""What cotag computes once and keeps: built models, and the embeddings of lexicons."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from cotag.arrays import Floats
from cotag.checksums import sampled_checksum
from cotag.errors import CotagError

WAIT_SECONDS = 60


def cache_folder() -> Path:
    """`$COTAG_CACHE`, else cotag's part of the user's cache folder."""
    return Path(os.environ.get("COTAG_CACHE") or user_cache_path("cotag")).absolute()


def built_once(name: str, files: Sequence[str], build: Callable[[Path], None]) -> Path:
    """The cached folder `name`, which `build` fills first unless its files are as it left them."""
    folder, record = cache_folder() / name, cache_folder() / f"{name}.checksums"

    def whole() -> bool:
        with suppress(OSError):
            return record.read_bytes() == _checksums(folder, files)
        return False

    if whole():
        return folder

    from filelock import FileLock

    partial = folder.with_name(f"{name}.partial")
    with _cache_errors(), FileLock(folder.with_name(f"{name}.lock")):
        if not whole():
            shutil.rmtree(folder, ignore_errors=True)
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            try:
                build(partial)
                for path in partial.iterdir():
                    with path.open("ab") as file:
                        os.fsync(file)
                record.write_bytes(_checksums(partial, files))
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return folder


def _checksums(folder: Path, names: Sequence[str]) -> bytes:
    lines = []
    for name in names:
        with (folder / name).open("rb", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            lines.append(f"{name} {size} {sampled_checksum(file, 0, size)}\n")
    return "".join(lines).encode()


@dataclass(frozen=True)
class TextCache:
    """Embeddings of texts under the model that `identity` names."""

    identity: str

    def read(self, texts: Iterable[str]) -> dict[str, Floats]:
        """The embeddings of those texts that are stored."""
        query = "SELECT text, vector FROM texts WHERE identity = ? AND text = ?"
        with self._connect() as db:
            rows = [row for text in texts for row in db.execute(query, (self.identity, text))]
        vectors = {text: np.frombuffer(vector, np.float32) for text, vector in rows}
        # One that is no longer a unit vector has been damaged.
        return {text: vector for text, vector in vectors.items() if abs(vector @ vector - 1) < 1e-3}

    def write(self, vectors: Mapping[str, Floats]) -> None:
        rows = [(self.identity, text, vector.tobytes()) for text, vector in vectors.items()]
        with self._connect() as db, db:
            db.executemany("REPLACE INTO texts VALUES (?, ?, ?)", rows)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with _cache_errors():
            cache_folder().mkdir(parents=True, exist_ok=True)
            path = cache_folder() / "texts.sqlite"
            with closing(sqlite3.connect(path, timeout=WAIT_SECONDS)) as db:
                if _is_damaged(db):
                    path.write_bytes(b"")
                db.execute(
                    "CREATE TABLE IF NOT EXISTS texts"
                    " (identity, text, vector, PRIMARY KEY (identity, text))"
                )
                yield db


def _is_damaged(db: sqlite3.Connection) -> bool:
    try:
        return bool(db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


@cache
def read_vectors(path: Path) -> dict[str, Floats]:
    """The embeddings of texts that `write_vectors` stored."""
    with np.load(path) as stored:
        texts, vectors = stored["texts"].tolist(), stored["vectors"].astype(np.float32)
    return dict(zip(texts, vectors, strict=True))


def write_vectors(path: Path, texts: Sequence[str], vectors: Floats) -> None:
    np.savez(path, texts=texts, vectors=vectors.astype(np.float16))


@contextmanager
def _cache_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise CotagError(
            f"the cache {cache_folder()} cannot be used ({error}); it needs 2 GB of room and may"
            " safely be deleted, or set COTAG_CACHE to another folder"
        ) from error
