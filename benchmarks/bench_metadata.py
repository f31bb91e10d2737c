"""Reading metadata and writing sidecars for a large catalogued archive, against exiftool."""

import io
import os
import shutil
import time
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from benchmarks.large_library import embeddings
from benchmarks.timing import CACHE, COTAG, best_of, run, table, time_and_memory
from cotag import Library
from cotag.extractors.pictures.evidence import Analysis, Description, Item, ModelInfo
from cotag.library.indexing import writer
from cotag.library.store.database import Store
from cotag.library.store.settings import MODEL
from cotag.media.walk import find_media
from cotag.metadata.xmp import XmpPacket
from cotag.models import open_detector

FILES = int(os.environ.get("FILES", 100_000))
FILES_PER_FOLDER = 500
SKIP = ("names", "subtitles", "text", "speech")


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


def make(folder):
    """The photos, and a library that holds made-up pictures for them and no metadata yet."""
    shutil.rmtree(folder, ignore_errors=True)
    rng = np.random.default_rng(0)
    for number in range(FILES):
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


def rows(folder):
    media, sample = folder / "media", folder / "media" / "000"
    library = ["--library", folder / "library"]

    def exiftool(*arguments):
        """Seconds for all the files, from one folder's."""
        seconds, _ = best_of(lambda: run("exiftool", "-q", *arguments, sample), 1)
        return seconds * FILES / FILES_PER_FOLDER

    def row(title, command, peer=None):
        seconds, peak = time_and_memory(*COTAG, *command, *library)
        return [title, seconds, round(peak / 2**20), peer or "", peer / seconds if peer else ""]

    index = ["index", media, "--skip", ",".join(SKIP)]
    export = ["export", "--format", "xmp", "--beside"]
    yield row("`index`: read all metadata", index, exiftool("-json", "-fast2"))
    peer = exiftool("-XMP:Subject+=cat", "-o", folder / f"peer-{time.time_ns()}" / "%f.xmp")
    yield row("`export`: new sidecars", export, peer)
    yield row("`export`: sidecars that need no change", export)
    run(*COTAG, *index, *library)
    yield row("`index`: nothing changed, a sidecar each", index)


def main():
    make(folder := CACHE / "metadata")
    header = ["", "seconds", "peak MB", "exiftool, seconds", "times as fast"]
    table(f"{FILES:,} photos", header, rows(folder))
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
