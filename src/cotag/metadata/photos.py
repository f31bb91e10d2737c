"""Where each photo format keeps its EXIF, IPTC and XMP. No picture is decoded."""

import io
import struct
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO

import pillow_heif
from PIL import Image, JpegImagePlugin, PngImagePlugin, PsdImagePlugin
from PIL.ExifTags import IFD, Base

from cotag.media.photos.formats import DAMAGE
from cotag.media.video_format import VideoFormat
from cotag.metadata import exif
from cotag.metadata.boxes import descriptive_boxes
from cotag.metadata.xmp import Properties, find_packet

# Photoshop's image resources.
IPTC_RESOURCE, EXIF_RESOURCE, XMP_RESOURCE = 0x404, 0x422, 0x424
PNG_TEXTS = {"Title": "dc:title", "Description": "dc:description", "Author": "dc:creator"}
RAF_PREVIEW_AT = 84

warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")


@dataclass(frozen=True)
class EmbeddedMetadata:
    """What a file holds: its XMP packet, and its other fields translated into XMP's terms."""

    native: Properties = field(default_factory=dict)
    packet: bytes = b""
    video: VideoFormat | None = None


def read_photo_metadata(file: BinaryIO) -> EmbeddedMetadata:
    """A photo's metadata, by its content. There is none in a format that is not known."""
    head = file.read(16)
    file.seek(0)
    with suppress(*DAMAGE, Image.DecompressionBombError):
        if head.startswith(b"\xff\xd8"):
            return _jpeg(file)
        if head.startswith((b"II", b"MM")):
            tags = exif.read_directory(file)
            return _blocks(file, tags.get(Base.IPTCNAA), tags.get(Base.XMLPacket))
        if head.startswith(b"\x89PNG"):
            return _png(file)
        if head.startswith(b"FUJIFILM"):
            file.seek(RAF_PREVIEW_AT)
            start, length = struct.unpack(">II", file.read(8))
            file.seek(start)
            return _jpeg(io.BytesIO(file.read(length)))
        if head.startswith(b"8BPS"):
            resources = {id: data for id, _, data in PsdImagePlugin.PsdImageFile(file).resources}
            return _blocks(*map(resources.get, (EXIF_RESOURCE, IPTC_RESOURCE, XMP_RESOURCE)))
        if head[4:8] in (b"JXL ", b"jP  ") or head[8:12] == b"crx ":
            return _boxed(descriptive_boxes(file))
        if head.startswith(b"RIFF") or head[8:11] == b"avi":
            info = Image.open(file, formats=("WEBP", "AVIF")).info
        else:
            info = pillow_heif.open_heif(file).info if head[4:8] == b"ftyp" else {}
        return _blocks(info.get("exif"), None, info.get("xmp"))
    return EmbeddedMetadata()


def _blocks(
    tiff: bytes | BinaryIO | None, iptc: bytes | None, xmp: bytes | None
) -> EmbeddedMetadata:
    from_exif = exif.exif_properties(tiff) if tiff else {}
    from_iptc = exif.iptc_properties(iptc or b"")
    keywords = from_iptc.get("dc:subject", []) + from_exif.get("dc:subject", [])
    native = from_exif | from_iptc | ({"dc:subject": keywords} if keywords else {})
    return EmbeddedMetadata(native, find_packet(xmp or b""))


def _jpeg(file: BinaryIO) -> EmbeddedMetadata:
    info = JpegImagePlugin.JpegImageFile(file).info
    return _blocks(info.get("exif"), info.get("photoshop", {}).get(IPTC_RESOURCE), info.get("xmp"))


def _png(file: BinaryIO) -> EmbeddedMetadata:
    """Text may follow the picture, which Pillow's own reader would decode to get there."""
    file.seek(8)
    chunks = PngImagePlugin.PngStream(file)
    with suppress(*DAMAGE):
        while (chunk := chunks.read())[0] != b"IEND":
            kind, start, length = chunk
            if kind in (b"eXIf", b"iTXt", b"tEXt", b"zTXt"):
                with suppress(ValueError):
                    chunks.call(kind, start, length)
            file.seek(start + length + 4)
    info = chunks.im_info
    # ImageMagick's form, which digiKam and exiftool share: a name, a length, then hexadecimal.
    for name in ("exif", "iptc", "xmp"):
        with suppress(KeyError, IndexError, ValueError):
            info.setdefault(name, bytes.fromhex(info[f"Raw profile type {name}"].split(None, 2)[2]))
    iptc = info.get("iptc", b"")
    found = _blocks(info.get("exif"), iptc[max(iptc.find(b"\x1c\x02"), 0) :], info.get("xmp"))
    texts = {name: [str(info[key])] for key, name in PNG_TEXTS.items() if info.get(key)}
    return EmbeddedMetadata(texts | found.native, found.packet)


def _boxed(boxes: bytes) -> EmbeddedMetadata:
    """JPEG XL and JPEG 2000 have a box for EXIF; Canon's CR3 has one for each directory."""

    def after(name: bytes, gap: int = 0) -> bytes:
        return boxes.partition(name)[2][gap:]

    native = exif.exif_properties(after(b"CMT1") or after(b"JpgTiffExif->JP2") or after(b"Exif", 4))
    native |= exif.exif_properties(after(b"CMT2"))
    with suppress(*DAMAGE):
        gps = exif.read_directory(io.BytesIO(after(b"CMT4")), group=IFD.GPSInfo)
        native |= exif.gps_properties(gps)
    return EmbeddedMetadata(native, find_packet(boxes))
