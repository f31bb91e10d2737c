"""What a library works out from its database, kept in memory and in `derived/`.

Everything has a *slot*, which says what it is, and a *basis*, which says what it was made from.
A slot holds one basis at a time. The folder can be deleted at any moment, and one that cannot be
written only makes the library slower.
"""

import hashlib
import os
import shutil
import struct
import threading
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.typing import NDArray

from cotag.checksums import sampled_checksum
from cotag.errors import CotagError
from cotag.learning.blocks import row_blocks
from cotag.storage import load_tree, save_tree

T = TypeVar("T")

VERSION = 4
"""Raised whenever something derived is laid out or worked out differently."""
BLOCK_ROWS = 32768
HEADER = struct.Struct("<QI52x")
"""Padded, so that the rows begin on a cache line."""


def digest(*parts: object) -> str:
    """A file name that stands for some arrays and plain values."""
    hashed = hashlib.blake2b(repr(VERSION).encode(), digest_size=12)
    for part in parts:
        hashed.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return hashed.hexdigest()


class Derived:
    """The derived data of one library, shared by all its threads."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._remembered: dict[str, tuple[object, Any]] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def remember(self, slot: str, basis: object, make: Callable[[], T]) -> T:
        """A value kept in memory. Threads that want it at the same time make it once."""
        with self._locks[slot]:
            if slot not in self._remembered or self._remembered[slot][0] != basis:
                self._remembered[slot] = basis, make()
            value: T = self._remembered[slot][1]
            return value

    def keep(self, slot: str, basis: str, kind: type[T], make: Callable[[], T]) -> T:
        """A tree of arrays, kept in memory and on disk."""
        path, record = self.folder / slot / basis, self.folder / slot / ".checksum"

        def checksum() -> bytes:
            return zlib.crc32(path.read_bytes()).to_bytes(4)

        def load_or_make() -> T:
            with suppress(OSError, CotagError):
                if record.read_bytes() == checksum():
                    return load_tree(path, kind, slot)
            made = make()
            with suppress(OSError, CotagError):
                _claim(path)
                save_tree(made, path)
                record.write_bytes(checksum())
            return made

        return self.remember(slot, basis, load_or_make)

    def kept(self, slot: str) -> list[str]:
        """The bases that lie on disk for a slot."""
        return [path.name for path in (self.folder / slot).glob("[!.]*")]

    def array(self, slot: str, basis: str, row: np.dtype[Any]) -> "AppendOnlyArray":
        """An array on disk with a `row` for each row of the items table."""
        return AppendOnlyArray(self.folder / slot / basis, row)

    def prune(self, group: str, slots: Iterable[str]) -> None:
        """Delete the slots named `group/…` that are not among `slots`."""
        for unused in set((self.folder / group).glob("*")) - {self.folder / slot for slot in slots}:
            shutil.rmtree(unused, ignore_errors=True)

    def clear(self) -> None:
        """Delete all that lies on disk."""
        shutil.rmtree(self.folder, ignore_errors=True)


class AppendOnlyArray:
    """A file of rows that only grows, behind a header with their number and checksum.

    Every process would write the same values, so none takes a lock. Rows count only once the
    header covers them, so one that is killed leaves a shorter array that is still right, and a
    damaged array is an empty one.
    """

    def __init__(self, path: Path, row: np.dtype[Any]) -> None:
        self._path, self._row = path, row

    def stored(self) -> NDArray[Any]:
        """The rows that are there, mapped and not read."""
        with suppress(OSError, ValueError):
            return np.asarray(np.memmap(self._path, self._row, "r", HEADER.size, len(self)))
        return np.empty(0, self._row)

    def rows(self, count: int, make: Callable[[slice], NDArray[Any]]) -> NDArray[Any]:
        """The first `count` rows, with `make` supplying those that are missing."""
        if len(stored := self.stored()) < count:
            for block in missing_blocks(len(stored), count):
                if not self.put(block.start, make(block)):
                    break
            stored = self.stored()
        unstored = [make(block) for block in missing_blocks(min(len(stored), count), count)]
        return np.concatenate([stored, *unstored]) if unstored else stored[:count]

    def put(self, start: int, rows: NDArray[Any]) -> bool:
        """Add those of some rows that lie past the end; False if they could not be stored."""
        try:
            if not start:
                _claim(self._path)
                self._path.touch()
            with self._path.open("r+b") as file:
                if (length := self._length(file)) < start:
                    return False
                file.seek(HEADER.size + length * self._row.itemsize)
                file.write(rows[length - start :].tobytes())
                length = max(length, start + len(rows))
                header = HEADER.pack(length, self._checksum(file, length))
                file.seek(0)
                file.write(header)
        except OSError:
            return False
        return True

    def __len__(self) -> int:
        with suppress(OSError), self._path.open("rb", buffering=0) as file:
            return self._length(file)
        return 0

    def _length(self, file: BinaryIO) -> int:
        length, checksum = HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size, b"\0"))
        fits = HEADER.size + length * self._row.itemsize <= file.seek(0, os.SEEK_END)
        return int(length) if fits and checksum == self._checksum(file, length) else 0

    def _checksum(self, file: BinaryIO, length: int) -> int:
        return sampled_checksum(file, HEADER.size, HEADER.size + length * self._row.itemsize)


def missing_blocks(stored: int, count: int) -> list[slice]:
    """Slices that cover the rows from `stored` up to `count`."""
    return [
        slice(stored + block.start, stored + block.stop)
        for block in row_blocks(count - stored, BLOCK_ROWS)
    ]


def _claim(path: Path) -> None:
    """Make room for a basis by deleting the others of its slot."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for other in set(path.parent.glob("[!.]*")) - {path}:
        # Windows keeps a file that a process has mapped; a later claim takes it.
        with suppress(OSError):
            other.unlink()
