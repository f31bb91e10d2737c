"""The labelled pictures by name, and their embeddings and regions, which are cached.

A name is a path under `$COTAG_DATA`, `VIDEO@SECONDS` for a frame, or `graphics/FILE` for a drawing.
"""

import os
from functools import cache
from pathlib import Path
from threading import Lock
from urllib.parse import quote

import av
import numpy as np

from cotag.context.tagger.evidence import Views
from cotag.detectors import Regions, open_zero_shot
from cotag.detectors.zero_shot import siglip
from cotag.detectors.zero_shot.cache import cache_folder
from cotag.learning.blocks import map_threads
from cotag.media import read_photo

DATA = Path(os.environ.get("COTAG_DATA", Path(__file__).parents[2] / "shared" / "data"))
CACHE = cache_folder() / f"labelled-{siglip.BUILD}"
DRAWING = Lock()


def views_of(names):
    """The named pictures as the tagger sees them."""
    detector, width = open_zero_shot(), 4 * siglip.DIMENSIONS
    CACHE.mkdir(parents=True, exist_ok=True)

    def encoded(name):
        path = CACHE / quote(name, safe="")
        if not path.exists():
            embeddings, [regions] = detector.embed_with_regions([read_picture(name)])
            path.write_bytes(embeddings.tobytes() + regions)
        return path.read_bytes()

    stored = list(map_threads(encoded, names))
    embeddings = np.stack([np.frombuffer(each[:width], np.float32) for each in stored])
    regions = Regions.unpacked([each[width:] for each in stored], siglip.DIMENSIONS)
    return Views.with_regions(embeddings, regions.vectors, regions.areas)


def read_picture(name):
    path, _, seconds = name.partition("@")
    if not seconds:
        with DRAWING:
            folder = drawings() if name.startswith("graphics/") else DATA
        return read_photo(folder / path, siglip.SIDE).picture
    with av.open(DATA / path) as video:
        frames = video.decode(video.streams.best("video"))
        due = next(frames).time + float(seconds) - 0.01
        return next(frame for frame in frames if frame.time >= due).to_ndarray(format="rgb24")


@cache
def drawings():
    from fit_tagger.graphics.drawing import draw_all

    draw_all(CACHE / "graphics", DATA / "photos/coco/images")
    return CACHE
