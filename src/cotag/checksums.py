"""Noticing that a file which cotag made has been damaged, at a cost that does not grow with it."""

import zlib
from typing import BinaryIO

SAMPLES = 64
SAMPLE_BYTES = 4096


def sampled_checksum(file: BinaryIO, start: int, stop: int) -> int:
    """The CRC-32 of a range of bytes: of all up to 256 kB, else of evenly spaced samples."""
    length, checksum = stop - start, 0
    count, size = (1, length) if length <= SAMPLES * SAMPLE_BYTES else (SAMPLES, SAMPLE_BYTES)
    for sample in range(count):
        file.seek(start + (length - size) * sample // max(count - 1, 1))
        checksum = zlib.crc32(file.read(size), checksum)
    return checksum
