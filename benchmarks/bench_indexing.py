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

from distributed import LocalCluster

from benchmarks.footage import footage
from benchmarks.timing import COTAG, best_of, run, table, time_and_memory
from cotag import Library
from cotag.extractors.pictures.evidence import Analysis, Description, Embedding, Item
from cotag.library.indexing import writer
from cotag.library.indexing.pipeline import index_files
from cotag.library.store.database import Store
from cotag.media.walk import find_media
from tests.library.fakes import ColourDetector, write_photo

SMALL, HD, UHD = (640, 360), (1920, 1080), (3840, 2160)
UNCHANGED_FILES = 100_000
DASK_FILES = 1000
# About what arrives in one tick from a large cluster.
ITEMS_A_TRANSACTION = 500


@dataclass(frozen=True)
class Run:
    seconds: float
    memory: int
    items: int
    size: int


@cache
def index(seconds, size, codec="libx264"):
    """Index such footage into a new library, as a whole process."""
    path, _ = footage(seconds, size, codec)
    with tempfile.TemporaryDirectory() as folder:
        elapsed, memory = time_and_memory(*COTAG, "index", path, "--library", folder)
        stored = sum(file.stat().st_size for file in Path(folder).rglob("*"))
        with Library(folder) as library:
            return Run(elapsed, memory, library.info().items, stored)


def peer(seconds, size):
    """The peer's time on such footage, and its number of keyframes."""
    path, _ = footage(seconds, size)
    return best_of(lambda: int(run(sys.executable, "-m", "benchmarks.indexing_peer", path)), 1)


def against_peer():
    our_start, (their_start, _), rows = index(1, SMALL).seconds, peer(1, SMALL), []
    for name, *video in [("10 min, 360p", 600, SMALL), ("1 min, 1080p", 60, HD)]:
        ours, (theirs, keyframes) = index(*video), peer(*video)
        ratios = theirs / ours.seconds, (theirs - their_start) / (ours.seconds - our_start)
        rows.append([name, theirs, keyframes, ours.seconds, ours.items, *ratios])
    header = ["H.264", "peer, s", "keyframes", "cotag, s", "items", "ratio", "without start-up"]
    table("Against PySceneDetect and transformers", header, rows)


def by_footage():
    start, short, long, rows = index(1, SMALL), index(60, SMALL), index(600, SMALL), []
    per_item = (long.size - short.size) / (long.items - short.items)
    for name, seconds, *kind in [
        ("360p H.264", 60, SMALL),
        ("360p H.264", 600, SMALL),
        ("1080p H.264", 60, HD),
        ("4K HEVC", 12, UHD, "libx265"),
        ("1080p ProRes 422", 12, HD, "prores"),
    ]:
        result = index(seconds, *kind)
        speed = seconds / (result.seconds - start.seconds)
        per_hour = result.items * per_item / 1e6 * 3600 / seconds
        rows.append([name, seconds, result.seconds, speed, per_hour, round(result.memory / 1e6)])
    header = ["footage", "length, s", "time, s", "hours an hour", "MB an hour", "peak memory, MB"]
    table(
        f"By footage ({start.seconds:.1f} s to start, {per_item / 1e3:.0f} kB an item)",
        header,
        rows,
    )


def made_up(number, items, thumbnail):
    """A file's analysis with contents of the usual sizes."""
    description = Description(os.urandom(16).hex(), str(number), "video", 1920, 1080)
    parts = [Item(thumbnail, shot, shot, shot + 1, shot) for shot in range(items)]
    return Analysis(description, parts, [Embedding(bytes(1536), bytes(7876))] * items)


def write(store, files, items, thumbnail):
    """Store made-up items for some files, and return the items a second."""
    step, began = ITEMS_A_TRANSACTION // items, time.perf_counter()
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
    index(2, SMALL)  # Builds the encoder and the lexicon's embeddings, which are then cached.
    against_peer()
    by_footage()
    with tempfile.TemporaryDirectory() as scratch:
        ceilings(Path(scratch))
