"""Mending the JPEG and PNG files that viewers open and Pillow refuses."""

import io
import re
import struct
import zlib

import numpy as np
from PIL import Image

JPEG, PNG = b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n"
# A marker that has no place among a JPEG's scans: not stuffing, a restart, a table or a scan.
STRAY_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd7\xc4\xda\xdb\xdd]")
ANY_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd7]")
# A JPEG may lack this share of its rows.
MISSING_ROWS = 0.02
PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"IDAT")
# These change how the pixels look, and are kept if they are whole.
APPEARANCE_CHUNKS = (b"tRNS", b"iCCP", b"eXIf")
PNG_END = b"\0\0\0\0IEND\xaeB`\x82"


def repaired(data: bytes) -> bytes:
    """A JPEG or a PNG with only what its picture needs, and a proper end."""
    return _repaired_jpeg(data) if data.startswith(JPEG) else _repaired_png(data)


def is_cut_short(jpeg: Image.Image) -> bool:
    """Whether a repaired JPEG ends in the plain grey with which its decoder fills missing data."""
    row = int((1 - MISSING_ROWS) * (jpeg.height - 1))
    end = jpeg.crop((jpeg.width * 3 // 4, row, jpeg.width, jpeg.height))
    return bool(np.isin(np.asarray(end), (127, 128)).all())


def _repaired_jpeg(data: bytes) -> bytes:
    """Phones leave out the end marker, or append data of their own in its place."""
    file = io.BytesIO(data)
    # Opening reads up to the first scan.
    progressive = Image.open(file, formats=["JPEG"]).info.get("progressive")
    stray = (STRAY_MARKER if progressive else ANY_MARKER).search(data, file.tell())
    return data[: stray.start() if stray else None] + b"\xff\xd9"


def _repaired_png(data: bytes) -> bytes:
    """Pillow limits the length of text, and refuses a wrong checksum on any chunk."""
    kept, position = [PNG], len(PNG)
    while position + 12 <= len(data):
        length, name = struct.unpack_from(">I4s", data, position)
        content = data[position + 4 : position + 8 + length]
        checksum = zlib.crc32(content).to_bytes(4)
        position += 12 + length
        whole = data[position - 4 : position] == checksum
        if name in PIXEL_CHUNKS or (name in APPEARANCE_CHUNKS and whole):
            kept += length.to_bytes(4), content, checksum
    return b"".join([*kept, PNG_END])
