"""Telling files apart by content: exactly by a fingerprint, and at a glance by a sketch."""

import hashlib
from collections.abc import Callable
from pathlib import Path

DIGITS = 32
BLOCK_BYTES = 1 << 22
SKETCH_BLOCKS = 4
SKETCH_BLOCK_BYTES = 1 << 16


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
    digest = hashlib.sha256(size.to_bytes(8))
    last = max(size - SKETCH_BLOCK_BYTES, 0)
    with path.open("rb") as file:
        for block in range(SKETCH_BLOCKS):
            file.seek(last * block // (SKETCH_BLOCKS - 1))
            digest.update(file.read(SKETCH_BLOCK_BYTES))
    return digest.hexdigest()[:DIGITS]
