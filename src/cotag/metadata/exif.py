"""EXIF and IPTC blocks as XMP properties."""

import io
import re
import struct
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, BinaryIO

import chardet
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2
from PIL.TiffTags import UNDEFINED

from cotag.media.photos.formats import DAMAGE
from cotag.metadata.dates import xmp_date
from cotag.metadata.places import position_properties
from cotag.metadata.xmp import Properties

Tags = Mapping[int, Any]

EXIF_TEXTS = {
    Base.Make: "tiff:Make", Base.Model: "tiff:Model", Base.Artist: "dc:creator",
    Base.Copyright: "dc:rights", Base.ImageDescription: "dc:description", Base.Rating: "xmp:Rating",
}  # fmt: skip
WINDOWS_TEXTS = {
    Base.XPTitle: "dc:title", Base.XPComment: "dc:description", Base.XPAuthor: "dc:creator",
    Base.XPKeywords: "dc:subject",
}  # fmt: skip
EXIF_DATES = {
    Base.DateTimeOriginal: "exif:DateTimeOriginal", Base.DateTimeDigitized: "xmp:CreateDate",
    Base.DateTime: "xmp:ModifyDate",
}  # fmt: skip
# These are wanted as bytes, whatever type a file gives them.
BLOCKS = (Base.IPTCNAA, Base.XMLPacket, *WINDOWS_TEXTS)
POSITION = (GPS.GPSLatitudeRef, GPS.GPSLatitude, GPS.GPSLongitudeRef, GPS.GPSLongitude)
WANTED = tuple(map(int, (*EXIF_TEXTS, *EXIF_DATES, *BLOCKS, *POSITION, IFD.Exif, IFD.GPSInfo)))
# The datasets of IPTC's second record.
IPTC_TEXTS = {
    5: "dc:title", 25: "dc:subject", 40: "photoshop:Instructions", 80: "dc:creator",
    85: "photoshop:AuthorsPosition", 90: "photoshop:City", 92: "Iptc4xmpCore:Location",
    95: "photoshop:State", 100: "Iptc4xmpCore:CountryCode", 101: "photoshop:Country",
    103: "photoshop:TransmissionReference", 105: "photoshop:Headline", 110: "photoshop:Credit",
    115: "photoshop:Source", 116: "dc:rights", 120: "dc:description",
    122: "photoshop:CaptionWriter",
}  # fmt: skip
IPTC_DATE, IPTC_TIME = 55, 60
# What cameras write where a caption belongs.
BOILERPLATE = re.compile(r"[A-Z ]*(DIGITAL|DSC|CAMERA)[A-Z0-9 ]*|DCIM.*|default|Picture")


def read_directory(file: BinaryIO, offset: int | None = None, group: int | None = None) -> Tags:
    """A directory of a TIFF structure, by default the first. Raw formats vary its magic number."""
    file.seek(0)
    head = file.read(16)
    if b"+" not in head[2:4]:
        head = (b"II*\0" if head.startswith(b"II") else b"MM\0*") + head[4:8]
    directory = ImageFileDirectory_v2(head, group=group)
    file.seek(directory.next if offset is None else offset)
    directory.load(file)
    directory.tagtype.update(dict.fromkeys(BLOCKS, UNDEFINED))
    values = {tag: directory[tag] for tag in WANTED if tag in directory}
    return {tag: v[0] if isinstance(v, tuple) and len(v) == 1 else v for tag, v in values.items()}


def exif_properties(structure: bytes | BinaryIO) -> Properties:
    """What a TIFF structure says. A directory that is damaged costs only itself."""
    if isinstance(structure, bytes):
        structure = io.BytesIO(structure.removeprefix(b"Exif\0\0"))
    found: Properties = {}
    with suppress(*DAMAGE):
        first = read_directory(structure)
        found |= tag_properties(first)
        for group, translate in ((IFD.Exif, tag_properties), (IFD.GPSInfo, gps_properties)):
            with suppress(*DAMAGE):
                found |= translate(read_directory(structure, first[group], group))
    return found


def tag_properties(tags: Tags) -> Properties:
    """The texts and dates of one directory."""
    texts = {name: _exif_text(tags[tag]) for tag, name in EXIF_TEXTS.items() if tag in tags}
    texts |= {
        name: xmp_date(str(tags[tag])) or "" for tag, name in EXIF_DATES.items() if tag in tags
    }
    if BOILERPLATE.fullmatch(texts.get("dc:description", "")):
        del texts["dc:description"]
    found = {name: [text] for name, text in texts.items() if text}
    for tag, name in WINDOWS_TEXTS.items():
        if tag in tags and (text := tags[tag].decode("utf-16-le", "replace").strip("\0 ")):
            found.setdefault(name, split_keywords(text, ";") if name == "dc:subject" else [text])
    return found


def gps_properties(tags: Tags) -> Properties:
    """The position in a GPS directory."""

    def degrees(value: GPS, reference: GPS) -> float:
        size = sum(float(part) / 60**power for power, part in enumerate(tags[value]))
        return float(-size if str(tags.get(reference)).upper().startswith(("S", "W")) else size)

    return position_properties(
        degrees(GPS.GPSLatitude, GPS.GPSLatitudeRef), degrees(GPS.GPSLongitude, GPS.GPSLongitudeRef)
    )


def iptc_properties(block: bytes) -> Properties:
    """What a block of IPTC datasets says. Pillow reads them only from inside some formats."""
    datasets: dict[int, list[str]] = defaultdict(list)
    position = 0
    while block[position : position + 1] == b"\x1c" and position + 5 <= len(block):
        record, number, size = struct.unpack_from(">BBH", block, position + 1)
        position += 5 + size
        if record == 2 and (number in IPTC_TEXTS or number in (IPTC_DATE, IPTC_TIME)):
            datasets[number] += filter(None, [_decoded(block[position - size : position])])
    found = {name: datasets[number] for number, name in IPTC_TEXTS.items() if datasets[number]}
    if date := xmp_date("T".join(datasets[IPTC_DATE] + datasets[IPTC_TIME])):
        found["photoshop:DateCreated"] = [date]
    return found


def split_keywords(text: str, separators: str) -> list[str]:
    """The keywords of a field that holds them all."""
    return [word.strip() for word in re.split(f"[{separators}]", text) if word.strip()]


def _exif_text(value: object) -> str:
    # Pillow hands over a text's bytes as Latin-1.
    return _decoded(value if isinstance(value, bytes) else str(value).encode("latin-1"))


@lru_cache(maxsize=4096)
def _decoded(text: bytes) -> str:
    """Programs write either encoding into both formats, and seldom say which."""
    stated = text.partition(b"\0")[0].strip()
    found = chardet.detect(stated, include_encodings=["utf-8", "cp1252"])
    return stated.decode(found["encoding"] or "utf-8", "replace")
