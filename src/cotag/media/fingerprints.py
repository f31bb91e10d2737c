"""Telling files apart by content: exactly by a fingerprint, and at a glance by a sketch."""

import hashlib
import zlib
from collections.abc import Callable
from pathlib import Path

from cotag.media.kinds import kind_of

DIGITS = 32
BLOCK_BYTES = 1 << 22
SKETCH_BLOCKS = 4
SKETCH_BLOCK_BYTES = 1 << 16
COMPRESSED_PHOTOS = frozenset({".avif", ".heic", ".heif", ".jpeg", ".jpg", ".jxl"})
INCOMPRESSIBLE = 0.95


def fingerprint(path: Path, on_block: Callable[[], None] = lambda: None) -> str:
    """The first half of the SHA-256 of the whole file."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            digest.update(block)
            on_block()
    return digest.hexdigest()[:DIGITS]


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
