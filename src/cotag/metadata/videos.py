"""What a video or a sound recording says of itself, in its container or among its frames."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from typing import BinaryIO

from av.container import InputContainer
from pymediainfo import MediaInfo

from cotag.media.decoding.header import MP4, lowered, main_stream
from cotag.media.video_format import video_format
from cotag.metadata.boxes import descriptive_boxes
from cotag.metadata.dates import xmp_date
from cotag.metadata.exif import exif_properties, split_keywords
from cotag.metadata.photos import EmbeddedMetadata
from cotag.metadata.places import position_properties
from cotag.metadata.xmp import Properties, find_packet

# FFmpeg's names for tags, less the prefixes of Apple and Android. The first that a file has counts.
TAGS = {
    "dc:title": ("title", "displayname"),
    "dc:description": ("description", "synopsis", "comment"),
    "dc:creator": ("artist", "author"),
    "dc:rights": ("copyright",),
    "dc:subject": ("keywords", "ikey", "wm/category"),
    "xmp:Rating": ("rating.user",),
    "tiff:Make": ("make", "manufacturer"),
    "tiff:Model": ("model",),
    "exif:DateTimeOriginal": ("creationdate", "date_recorded"),
    "photoshop:DateCreated": ("date", "origination_date"),
    "xmp:CreateDate": ("creation_time",),
    "xmp:ModifyDate": ("modification_date",),
}
VENDOR = re.compile(r"^com\.(apple\.quicktime|(samsung\.)?android)\.")
ISO_6709 = re.compile(r"([-+]\d{1,2}(?:\.\d+)?)([-+]\d{1,3}(?:\.\d+)?)")
# The fields of the XML that Sony's cameras put in and beside a clip.
SONY_FIELDS = {
    "exif:DateTimeOriginal": rb'<CreationDate value="([^"]+)"',
    "tiff:Make": rb'<Device [^>]*manufacturer="([^"]+)"',
    "tiff:Model": rb'<Device [^>]*modelName="([^"]+)"',
}
# From QuickTime's epoch, 1904, to Unix's.
BETWEEN_EPOCHS = timedelta(seconds=2_082_844_800)


def read_video_metadata(container: InputContainer, file: BinaryIO) -> EmbeddedMetadata:
    """The metadata of an open container. `file` is the same file, and is left at any position."""
    stream = main_stream(container)
    own = lowered(stream.metadata if stream else {})
    tags = {"creation_time": own["creation_time"]} if "creation_time" in own else {}
    tags |= {VENDOR.sub("", key): text.strip() for key, text in lowered(container.metadata).items()}
    found = {
        name: [stated[0]]
        for name, keys in TAGS.items()
        if (stated := [tags[key] for key in keys if tags.get(key)])
    }
    if "dc:subject" in found:
        found["dc:subject"] = split_keywords(found["dc:subject"][0], ",;")
    if match := ISO_6709.match(tags.get("location.iso6709") or tags.get("location", "")):
        found |= position_properties(float(match[1]), float(match[2]))
    boxes = descriptive_boxes(file)
    if container.format.name == MP4 and "xmp:CreateDate" in found:
        found["xmp:CreateDate"] = [_creation_time(tags, own, boxes)]
    # Canon's, Panasonic's and Pentax's cameras keep a thumbnail with EXIF among the boxes.
    found = exif_properties(boxes.partition(b"Exif\0\0")[2]) | sony_properties(boxes) | found
    media_info = cache(partial(_media_info, file))
    if _is_dated_in_its_frames(container) or not any("Date" in name for name in found):
        dates = [str(track.recorded_date) for track in media_info().tracks if track.recorded_date]
        found["exif:DateTimeOriginal"] = dates + found.get("exif:DateTimeOriginal", [])
    dates = [name for name in found if "Date" in name]
    found |= {name: list(filter(None, map(xmp_date, found[name]))) for name in dates}
    return EmbeddedMetadata(
        {name: texts for name, texts in found.items() if texts},
        find_packet(boxes),
        video_format(stream, media_info) if stream else None,
    )


def sony_properties(data: bytes) -> Properties:
    """The local time and the camera in Sony's clip metadata."""
    matches = {name: re.search(pattern, data) for name, pattern in SONY_FIELDS.items()}
    return {name: [match[1].decode(errors="replace")] for name, match in matches.items() if match}


def _creation_time(tags: dict[str, str], track: dict[str, str], boxes: bytes) -> str:
    """An MP4's time, which is in UTC, with the offset that the phone noted."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(xmp_date(tags["creation_time"]) or "")
        if _is_before_1970(moment, tags, track, boxes):
            moment -= BETWEEN_EPOCHS
        if offset := tags.get("utc_offset"):
            return moment.astimezone(datetime.strptime(offset, "%z").tzinfo).isoformat()
        return moment.isoformat().replace("+00:00", "Z")
    return tags["creation_time"]


def _is_before_1970(
    moment: datetime, tags: dict[str, str], track: dict[str, str], boxes: bytes
) -> bool:
    """FFmpeg counts any such time from 1970 instead of 1904, since some old phones did.

    Those stamped the track alike, with a time that is past, and did not write through FFmpeg.
    """
    header = boxes.partition(b"mvhd")[2][:12]
    stated = int.from_bytes(header[4:] if header[:1] == b"\1" else header[4:8])
    if stated != moment.timestamp():
        return False
    alike = track.get("creation_time", "")[:10] == tags["creation_time"][:10]
    return not alike or moment > datetime.now(UTC) or tags.get("encoder", "").startswith("Lavf")


def _media_info(file: BinaryIO) -> MediaInfo:
    """An open file lets it follow no reference. With larger reads it misses a short clip's date."""
    return MediaInfo.parse(file, parse_speed=0, buffer_size=4096, encoding_errors="replace")


def _is_dated_in_its_frames(container: InputContainer) -> bool:
    """DV, HDV and AVCHD are, also when they were captured into another container."""
    codecs = {stream.cctx.name for stream in container.streams.video if stream.cctx}
    return container.format.name == "mpegts" or "dvvideo" in codecs
