"""Libraries of any size, from perturbed real embeddings, in videos that do not exist."""

import io
import shutil
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.timing import CACHE, DATA
from cotag import Library
from cotag.extractors.pictures.evidence import Analysis, Description, Embedding, Item, ModelInfo
from cotag.library.indexing import writer
from cotag.library.store import files, metadata
from cotag.library.store.database import Store
from cotag.library.store.settings import MODEL
from cotag.media.walk import MediaPath
from cotag.metadata.records import Metadata
from cotag.models import open_detector

ITEMS_PER_VIDEO = 200
SECONDS = 4.0


def make(items):
    """The folder of a cached library of this many items, with the built-in lexicon."""
    folder = CACHE / f"library-{items}"
    if not (folder / "done").exists():
        shutil.rmtree(folder, ignore_errors=True)
        fill(Store(folder, create=True), items // ITEMS_PER_VIDEO, embeddings())
    with Library(folder) as library:
        library.index([])
    (folder / "done").touch()
    return folder


def embeddings():
    """Without end: each a real one with some of another, and noise."""
    real = np.vstack([np.load(path) for path in sorted(DATA.glob("scores/*/*.embeddings.npy"))])
    real, rng = real.astype(np.float32), np.random.default_rng(0)
    centred, noise = real - real.mean(axis=0), rng.normal(0, 0.005, real.shape).astype(np.float32)
    while True:
        first, second, third = rng.integers(len(real), size=(3, ITEMS_PER_VIDEO))
        vectors = real[first] + 0.3 * centred[second] + noise[third]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        yield from (Embedding(vector.tobytes()) for vector in vectors.astype("<f2"))


def fill(store, videos, made):
    """Add videos whose items take the embeddings of `made`, for as long as it has any."""
    jpeg = io.BytesIO()
    Image.new("RGB", (32, 18), "teal").save(jpeg, "JPEG")
    parts = [
        Item(jpeg.getvalue(), at // 2, at * SECONDS, (at + 1) * SECONDS, (at + 0.5) * SECONDS)
        for at in range(ITEMS_PER_VIDEO)
    ]
    MODEL.set(store, ModelInfo.of(open_detector()))
    with store.writing():
        for video in range(videos):
            name, day = f"tape-{video:05}.mp4", f"{1990 + video % 30}-06-01"
            length = str(int(ITEMS_PER_VIDEO * SECONDS))
            about = Description(name, name, "video", 1920, 1080, length, "25", "h264")
            place = MediaPath(Path("/archive", day[:4], name), name, "video", 1, 1)
            writer.add_file(store, [place], Analysis(about, parts, list(islice(made, len(parts)))))
            metadata.save(store, files.number_of(store, name), Metadata(recorded=day))
    store.close()
