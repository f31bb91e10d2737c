"""Reading metadata and writing sidecars for a large catalogued archive, against exiftool."""

import io
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from benchmarks.large_library import embeddings
from benchmarks.timing import CACHE, COTAG, best_of, run, table, time_and_memory
from cotag import Library
from cotag.extractors.pictures.evidence import Analysis, Description, Item, ModelInfo
from cotag.library.indexing import writer
from cotag.library.store import metadata
from cotag.library.store.database import Store
from cotag.library.store.settings import MODEL
from cotag.media.walk import find_media
from cotag.metadata.keywords import template_of
from cotag.metadata.reading import embedded_packet, read_embedded
from cotag.metadata.xmp import XmpPacket
from cotag.models import open_detector

FEW, MANY = 10_000, 100_000
FILES_PER_FOLDER = 500
SKIP = ("names", "subtitles", "text", "speech")
EXPORT = ["export", "--format", "xmp", "--beside"]
HEADER = ["", "seconds", "peak MB", "exiftool, seconds", "times as fast"]


def photo(number, rng):
    """A tiny JPEG with a camera's EXIF and a position; every fourth has a rating and keywords."""
    exif, tags = Image.Exif(), ExifTags.Base
    exif.update({tags.Make: "Canon", tags.Model: "Canon EOS R5", tags.Artist: "A. Archivist"})
    exif[ExifTags.IFD.Exif] = {tags.DateTimeOriginal: f"{1990 + number % 30}:06:01 12:00:00"}
    north, east = rng.uniform((45, 2), (52, 20))
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (north, 0, 0), 3: "E", 4: (east, 0, 0)}
    packet = XmpPacket(b"", Path())
    packet.set("xmp:Rating", ["3"])
    packet.set("dc:subject", ["Holiday", f"Roll {number // 36}"])
    jpeg = io.BytesIO()
    xmp = packet.to_bytes() if number % 4 == 0 else b""
    Image.new("RGB", (16, 16), "teal").save(jpeg, "JPEG", exif=exif, xmp=xmp)
    return jpeg.getvalue()


def make(folder, count):
    """The photos, and a library that holds made-up pictures for them and no metadata yet."""
    shutil.rmtree(folder, ignore_errors=True)
    rng = np.random.default_rng(0)
    for number in range(count):
        path = folder / "media" / f"{number // FILES_PER_FOLDER:03}" / f"IMG_{number:06}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content := photo(number, rng))
    store = Store(folder / "library", create=True)
    MODEL.set(store, ModelInfo.of(open_detector()))
    with store.writing():
        for media, embedding in zip(
            find_media([folder / "media"]).files, embeddings(), strict=False
        ):
            about = Description(media.name, media.name, "photo", 16, 16)
            writer.add_file(store, [media], Analysis(about, [Item(content)], [embedding]))
    store.close()
    with Library(folder / "library") as library:
        library.index([], skip=(*SKIP, "metadata"))


def store_templates(folder):
    """Stand in for reading every file: all get the metadata of one of the first four."""
    paths = sorted((folder / "media" / "000").glob("*.jpg"))[:4]
    templates = [template_of(embedded_packet(read_embedded(path), path)) for path in paths]
    with closing(Store(folder / "library", create=False)) as store, store.writing():
        for number in range(MANY):
            metadata.save_template(store, number + 1, templates[number % 4])


def timed(folder, title, command, peer=None):
    seconds, peak = time_and_memory(*COTAG, *command, "--library", folder / "library")
    return [title, seconds, round(peak / 2**20), peer or "", peer / seconds if peer else ""]


def exiftool(folder, *arguments):
    """Seconds for `FEW` files, from one folder's."""
    seconds, _ = best_of(lambda: run("exiftool", "-q", *arguments, folder / "media" / "000"), 1)
    return seconds * FEW / FILES_PER_FOLDER


def against_exiftool(folder):
    index = ["index", folder / "media", "--skip", ",".join(SKIP)]
    yield timed(folder, "`index`: read all metadata", index, exiftool(folder, "-json", "-fast2"))
    peer = exiftool(folder, "-XMP:Subject+=cat", "-o", folder / "peer" / "%f.xmp")
    yield timed(folder, "`export`: new sidecars", EXPORT, peer)
    timed(folder, "", index)
    yield timed(folder, "`index`: nothing changed, a sidecar each", index)
    for path in (folder / "media").glob("*/*.xmp"):
        packet = XmpPacket(b"", path)
        packet.update({"xmp:Rating": ["4"], "dc:subject": ["Holiday"]})
        path.write_bytes(packet.to_bytes())
    yield timed(folder, "`export`: add to another program's sidecars", EXPORT)


def at_scale(folder):
    yield timed(folder, "`export`: new sidecars", EXPORT)[:3]
    yield timed(folder, "`export`: sidecars that need no change", EXPORT)[:3]


def main():
    folder = CACHE / "metadata"
    make(folder, FEW)
    table(f"{FEW:,} photos", HEADER, against_exiftool(folder))
    make(folder, MANY)
    store_templates(folder)
    table(f"{MANY:,} photos", HEADER[:3], at_scale(folder))
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
