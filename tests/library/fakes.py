"""A detector that knows colours, and media painted in them: a library in milliseconds."""

import zlib
from dataclasses import dataclass

import av
import numpy as np
from PIL import Image

from cotag import register_model

COLOURS = {
    "red": (220, 30, 30),
    "green": (30, 200, 30),
    "blue": (30, 30, 220),
    "yellow": (230, 230, 30),
    "purple": (200, 30, 200),
    "cyan": (30, 210, 210),
    "white": (240, 240, 240),
    "grey": (110, 110, 110),
}


@dataclass(frozen=True)
class ColourDetector:
    """Embeds a picture as its share of each colour, and a concept as the colours in its name.

    Another `padding` gives another embedding space: that many zeros come first.
    """

    padding: int = 0
    batch: int = 1
    side = 32
    scale = 10.0
    bias = -5.0

    @property
    def name(self):
        return f"colours-{self.padding}"

    identity = name

    def embed(self, pictures):
        palette = np.array(list(COLOURS.values()))
        shares = []
        for picture in pictures:
            nearest = np.abs(picture.reshape(-1, 1, 3) - palette).sum(axis=2).argmin(axis=1)
            shares.append(np.bincount(nearest, minlength=len(palette)))
        return self._unit(shares)

    def directions(self, concepts):
        """A name without a colour gets a weak direction of its own."""
        rows = []
        for concept in concepts:
            named = [colour in concept.name.lower().split() for colour in COLOURS]
            noise = np.random.default_rng(zlib.crc32(concept.name.encode())).random(len(COLOURS))
            rows.append(named if any(named) else -noise)
        return self._unit(rows)

    def _unit(self, rows):
        vectors = np.pad(np.array(rows, np.float32), ((0, 0), (self.padding, 0)))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def register_colours():
    for detector in map(ColourDetector, range(4)):
        register_model(detector.name, lambda device, detector=detector: detector)


def painted(colours, seed=0, size=(96, 64)):
    """Upright stripes of the named colours, as in "red blue", with grain that follows the seed."""
    width, height = size
    stripes = np.array([COLOURS[name] for name in colours.split()])
    row = stripes[np.arange(width) * len(stripes) // width]
    blocks = np.random.default_rng(seed).integers(-15, 15, (height // 8, width // 8, 1))
    return (row + blocks.repeat(8, axis=0).repeat(8, axis=1)).astype(np.uint8)


def write_photo(path, colours, seed=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(painted(colours, seed)).save(path)
    return path


def write_video(path, shots, seed=0, seconds=2, rate=10):
    """One still shot for each entry of `shots`, such as ["red", "blue green"]."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate, {"preset": "ultrafast"}, width=96, height=64)
        for colours in shots:
            picture = painted(colours, [seed, zlib.crc32(colours.encode())])
            for _ in range(seconds * rate):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())
    return path
