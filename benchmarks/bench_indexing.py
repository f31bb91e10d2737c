"""`cotag index` against the usual tools; its speed, memory and size by codec; and its ceilings."""

import logging
import os
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from distributed import LocalCluster

from benchmarks.camera import camera_photos, long_takes
from benchmarks.encoders import repeated
from benchmarks.footage import footage
from benchmarks.timing import COTAG, DATA, best_of, run, table, time_and_memory
from cotag import Library
from cotag.detectors.zero_shot.siglip import download
from cotag.extractors.pictures.evidence import Analysis, Description, Embedding, Item
from cotag.extractors.pictures.reading import read_media
from cotag.library.indexing import writer
from cotag.library.indexing.pipeline import index_files
from cotag.library.store.database import Store
from cotag.media.walk import find_media
from cotag.models import open_detector
from tests.library.fakes import ColourDetector, write_photo
from tests.library.indexed import query

SMALL = (640, 360)
KEY_TIMES = "SELECT min(key_time) FROM items JOIN embeddings USING (row) GROUP BY vector ORDER BY 1"
TAKES = ("handheld, 1080p H.264", "tripod", "handheld, 4K")
PHOTOS = 6
# Megapixels, suffix, and whether the file holds a preview.
PHOTO_KINDS = [
    (12, "heic", True), (12, "jpg", False), (24, "jpg", True), (45, "jpg", True),
    (45, "jpg", False),
]  # fmt: skip
UNCHANGED_FILES = 100_000
DASK_FILES = 2000
# About what arrives in one tick from a large cluster.
ITEMS_PER_TRANSACTION = 500


@dataclass(frozen=True)
class Run:
    seconds: float
    memory: int
    size: int
    items: int
    key_times: list[float]
    """Of the keyframes that the model ran on."""
    length: float


@cache
def index(path):
    """Index the pictures of a file or folder into a new library, as a whole process."""
    with tempfile.TemporaryDirectory() as folder:
        command = *COTAG, "index", path, "--skip", "speech,text", "--library", folder
        elapsed, memory = time_and_memory(*command)
        stored = sum(file.stat().st_size for file in Path(folder).rglob("*"))
        with closing(Store(Path(folder), create=False)) as store:
            ((items, length),) = query(store, "SELECT count(*), max(end) FROM items")
            times = query(store, KEY_TIMES)
        return Run(elapsed, memory, stored, items, [time for (time,) in times], length)


def peer(path):
    """The peer's time on a video, with the keyframes that cotag chose."""
    command = sys.executable, "-m", "benchmarks.indexing_peer", download(), path
    return best_of(lambda: run(*command, *index(path).key_times), 1)[0]


def takes():
    """Takes of one to six minutes, which show what start-up costs."""
    chosen = {name: path for name, path in long_takes().items() if name.startswith(TAKES)}
    first = next(iter(chosen.values()))
    return chosen | {"the first, played three times, 360 s": lambda: repeated(first(), 3)}


def edits():
    """What each edited video is, and a function that gives its path."""
    return {
        "360p H.264 with B-frames, 600 s": lambda: footage(600, SMALL)[0],
        "1080p H.264 with B-frames, 60 s": lambda: footage(60)[0],
        "1080p H.264, intra every 1 s, 60 s": lambda: footage(60, codec="h264-1s")[0],
        "1080p ProRes 422, 30 s": lambda: footage(30, codec="prores")[0],
    }


def against_peer(title, videos):
    start, rows = index(footage(1, SMALL)[0]).seconds, []
    for name, path in videos.items():
        ours, theirs = index(path()), peer(path())
        speed = ours.length / (ours.seconds - start)
        figures = theirs / ours.seconds, speed, round(ours.memory / 1e6)
        rows.append([name, ours.items, theirs, ours.seconds, *figures])
    header = ["video", "items", "peer, s", "cotag, s", "ratio", "hours an hour", "peak memory, MB"]
    table(f"{title} ({start:.1f} s to start)", header, rows)


def with_words():
    """Real clips, with news, trailers and speech among them, as whole processes."""
    clips, rows = [DATA / "videos" / "footage", DATA / "videos" / "shots"], []
    for name, skip in [("pictures", "speech,text"), ("and text", "speech"), ("and speech", "")]:
        with tempfile.TemporaryDirectory() as folder:
            command = *COTAG, "index", *clips, "--skip", skip, "--library", folder
            elapsed, memory = time_and_memory(*command)
            with Library(folder) as library:
                length = 3600 * library.info().hours
        rows.append([name, elapsed, length / elapsed, round(memory / 1e6)])
    header = ["extractors", "seconds", "hours an hour", "peak memory, MB"]
    table(f"With text and speech ({length:.0f} s of video)", header, rows)


def library_size():
    short, long = index(footage(1, SMALL)[0]), index(footage(120, (720, 576), "mpeg2")[0])
    added = long.size - short.size
    row = [added / (long.items - short.items) / 1e3, added / 1e6 * 3600 / long.length]
    table("The library's size", ["kB an item", "MB an hour of edited video"], [row])


def photos():
    """The processor time of reading a photo, beside that of embedding it."""
    detector, rows = open_detector(None, "cpu"), []
    pictures = [np.zeros((224, 336, 3), np.uint8)] * detector.batch
    detector.embed_with_regions(pictures)
    embedding = processor_ms(detector.embed_with_regions, [pictures] * PHOTOS) / len(pictures)
    for megapixels, suffix, preview in PHOTO_KINDS:
        files = find_media([camera_photos(megapixels, suffix, PHOTOS, preview=preview)]).files
        reading = processor_ms(lambda media: read_media(lambda _: None, media, 224), files)
        name = f"{megapixels} MP .{suffix}, {'with a' if preview else 'no'} preview"
        rows.append([name, files[0].size / 1e6, reading, 1 + reading / embedding])
    header = ["photos", "MB", "reading, ms", "times the encoder's time"]
    table(f"Photos ({embedding:.0f} ms to embed one)", header, rows)


def processor_ms(function, arguments):
    """The least processor time of a call."""
    times = []
    for argument in arguments:
        began = time.process_time()
        function(argument)
        times.append(time.process_time() - began)
    return 1000 * min(times)


def made_up(number, items, thumbnail):
    """A file's analysis with contents of the usual sizes."""
    description = Description(os.urandom(16).hex(), str(number), "video", 1920, 1080)
    parts = [Item(thumbnail, shot, shot, shot + 1, shot) for shot in range(items)]
    return Analysis(description, parts, [Embedding(bytes(1536), bytes(7876))] * items)


def write(store, files, items, thumbnail):
    """Store made-up items for some files, and return the items a second."""
    step, began = ITEMS_PER_TRANSACTION // items, time.perf_counter()
    for start in range(0, len(files), step):
        with store.writing():
            for number, media in enumerate(files[start : start + step], start):
                writer.add_file(store, [media], made_up(number, items, thumbnail))
    return round(len(files) * items / (time.perf_counter() - began))


def through_dask(folder):
    """Photos for each second of processor time in the process that schedules and writes."""
    for number in range(DASK_FILES):
        write_photo(folder / f"photos/{number}.png", "red blue", number)
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        LocalCluster(
            n_workers=1, threads_per_worker=2, silence_logs=logging.ERROR, **local
        ) as cluster,
        closing(Store(folder / "dask", create=True)) as store,
    ):
        began, address = time.process_time(), cluster.scheduler_address
        report = index_files(
            store, [folder / "photos"], model=ColourDetector(760), scheduler=address
        )
        return round(report.indexed / (time.process_time() - began))


def ceilings(folder):
    for number in range(UNCHANGED_FILES):
        (folder / f"media/{number // 500}").mkdir(parents=True, exist_ok=True)
        (folder / f"media/{number // 500}/{number}.jpg").touch()
    files, thumbnail, rows = find_media([folder / "media"]).files, os.urandom(9000), []
    for name, count, items in [("photos", 10_000, 1), ("videos of 100 items", 100, 100)]:
        with closing(Store(folder / name, create=True)) as store:
            rows.append([name, write(store, files[:count], items, thumbnail)])
    rows.append(["photos, with Dask's client and scheduler", through_dask(folder)])
    table("The writer's ceiling", ["files", "items a second"], rows)

    with closing(Store(folder / "all", create=True)) as store:
        write(store, files, 1, b"")
        seconds, report = best_of(lambda: index_files(store, [folder / "media"]), 1)
    table("Checking unchanged files", ["files", "seconds"], [[report.unchanged, seconds]])


if __name__ == "__main__":
    index(footage(2, SMALL)[0])  # Builds the encoder, which is then cached.
    against_peer("Long takes", takes())
    against_peer("Edited video", edits())
    with_words()
    library_size()
    photos()
    with tempfile.TemporaryDirectory() as scratch:
        ceilings(Path(scratch))
