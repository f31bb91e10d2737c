"""The parts that describe an ISO media file (MP4, QuickTime, CR3, JPEG XL), without its media."""

import struct
from typing import BinaryIO

DESCRIPTIVE = (b"moov", b"uuid", b"meta", b"udta", b"Exif", b"xml ")
FIRST_BOXES = (b"ftyp", b"JXL ", b"jP  ", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")
MAX_BOX_BYTES = 64 * 2**20
# A fragmented recording has boxes without end, and describes itself before them.
MAX_BOXES = 256


def descriptive_boxes(file: BinaryIO) -> bytes:
    """The top-level boxes that may hold metadata, joined; nothing for another kind of file."""
    boxes, position = [], 0
    for _ in range(MAX_BOXES):
        file.seek(position)
        head = file.read(16).ljust(16, b"\0")
        size, kind, large = struct.unpack(">I4sQ", head)
        size = large if size == 1 else size
        if not 8 <= size < 2**48 or not (position or kind in FIRST_BOXES):
            break
        if kind in DESCRIPTIVE and size <= MAX_BOX_BYTES:
            file.seek(position)
            boxes.append(file.read(size))
        position += size
    return b"".join(boxes)
