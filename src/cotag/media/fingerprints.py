"""Telling files apart by content: exactly by a fingerprint, and at a glance by a sketch."""

import hashlib
import io
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from cotag.media.kinds import kind_of

DIGITS = 32
BLOCK_BYTES = 1 << 22
# A decoder that leaps further has gone to the index at the end, and will come back.
SKIPPED_BYTES = 1 << 20
SKETCH_BLOCKS = 4
SKETCH_BLOCK_BYTES = 1 << 16
COMPRESSED_PHOTOS = frozenset({".avif", ".heic", ".heif", ".jpeg", ".jpg", ".jxl"})
INCOMPRESSIBLE = 0.95


class FingerprintedFile(io.BufferedReader):
    """A file that hashes what a decoder reads from it, so that both share one pass over a disk."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)  # type: ignore[arg-type]
        self._digest, self._hashed = hashlib.sha256(), 0

    def read(self, size: int | None = -1, /) -> bytes:
        """Read as any file does. What a decoder skipped just before is hashed too."""
        position = self.tell()
        if 0 < position - self._hashed <= SKIPPED_BYTES:
            self.seek(self._hashed)
            self.read(position - self._hashed)
        data = super().read(size)
        if position <= self._hashed < position + len(data):
            self._digest.update(memoryview(data)[self._hashed - position :])
            self._hashed = position + len(data)
        return data

    def fingerprint(self, on_block: Callable[[], None] = lambda: None) -> str:
        """The first half of the SHA-256 of the whole file, for which the rest of it is read."""
        self.seek(self._hashed)
        while self.read(BLOCK_BYTES):
            on_block()
        return self._digest.hexdigest()[:DIGITS]


def fingerprint(path: Path, on_block: Callable[[], None] = lambda: None) -> str:
    """The fingerprint of a file that nothing else reads."""
    with FingerprintedFile(path.open("rb")) as file:
        return file.fingerprint(on_block)


def sketch(path: Path, size: int) -> str:
    """A hash of the size and of a few blocks from start to end. Equal files have equal sketches."""
    return hashlib.sha256(size.to_bytes(8) + b"".join(_blocks(path, size))).hexdigest()[:DIGITS]


def sketch_suffices(path: Path, size: int) -> bool:
    """Whether no other pictures could give this file's sketch.

    Entropy coding spreads any change over all that follows it. Blank margins and black frames
    give equal blocks in different files, but also blocks that compress.
    """
    coded = kind_of(path) == "video" or path.suffix.lower() in COMPRESSED_PHOTOS
    return coded and all(
        len(zlib.compress(block, 1)) >= INCOMPRESSIBLE * len(block)
        for block in _blocks(path, size)[1:-1]
    )


def _blocks(path: Path, size: int) -> list[bytes]:
    last, blocks = max(size - SKETCH_BLOCK_BYTES, 0), []
    with path.open("rb") as file:
        for block in range(SKETCH_BLOCKS):
            file.seek(last * block // (SKETCH_BLOCKS - 1))
            blocks.append(file.read(SKETCH_BLOCK_BYTES))
    return blocks
