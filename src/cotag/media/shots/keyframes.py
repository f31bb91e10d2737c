"""Making and choosing a part's keyframe, and knowing one that has been seen before."""

import math
import threading
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, partial

import av
import numpy as np
from PIL import Image

from cotag.arrays import Picture
from cotag.media.decoding.rendering import FrameRenderer
from cotag.media.decoding.video import Video
from cotag.media.framing import OVERLAY, picture_bars, shrunk
from cotag.media.shots.small_frames import MarkedFrame, halved

MOST_CANDIDATES = 24
# The keyframe is the sharpest of this share of the candidates, those most typical of the part.
TYPICAL_SHARE = 0.4

REMEMBERED = 256
THUMBNAIL_SIZE = (96, 54)
# Coding noise stays under these differences a cell; one changed word of a caption does not.
LARGEST_DIFFERENCE, MEAN_DIFFERENCE = 14, 2.0


class KeyframeRenderer(threading.local):
    """Makes a video's frames into pictures without black bars, with a shorter side of `side`.

    Each thread that calls it has scalers of its own.
    """

    def __init__(self, video: Video, side: int) -> None:
        self._size, self._side = (video.info.width, video.info.height), side
        self._renderer = lru_cache(4)(partial(FrameRenderer, orientation=video.orientation))

    def __call__(self, image: av.VideoFrame) -> Picture:
        width, height = shrunk(*self._size, self._side)
        picture = self._renderer(width, height)(image)
        rows, columns = picture_bars(picture, OVERLAY)
        if not rows and not columns:
            return picture
        # Rendered larger, so that what is left is as sharp as any other keyframe.
        inside = width - 2 * columns, height - 2 * rows
        scale = min(self._side / min(inside), self._size[0] / width)
        picture = self._renderer(int(scale * width), int(scale * height))(image)
        top, left = math.ceil(scale * rows), math.ceil(scale * columns)
        return picture[top : -top or None, left : -left or None].copy()


class KeyframeCandidates:
    """Samples spread evenly over a part, in the same memory however long it grows."""

    def __init__(self) -> None:
        self._kept: list[MarkedFrame] = []
        self._seen = 0
        self._stride = 1
        self._last_resort: list[MarkedFrame] = []

    def add(self, samples: Iterable[MarkedFrame]) -> None:
        """Offer steady samples, in order."""
        for sample in samples:
            if self._seen % self._stride == 0:
                self._kept.append(sample)
            self._seen += 1
            if len(self._kept) > MOST_CANDIDATES:
                self._kept, self._stride = self._kept[::2], 2 * self._stride

    def add_last_resort(self, sample: MarkedFrame) -> None:
        """Offer an unsteady sample. That with most contrast serves a video with no other."""
        if not self._kept:
            self._last_resort = [max([*self._last_resort, sample], key=lambda s: s.small[0].std())]

    def best(self) -> tuple[Fraction, Picture]:
        """The time and picture of the sharpest among the typical samples."""
        samples = self._kept or self._last_resort
        points = halved(np.stack([sample.small for sample in samples]))
        oddness = np.abs(points - np.median(points, axis=0)).mean(axis=(1, 2, 3))
        # Where nothing moves, the middle is furthest from what is left of any transition.
        oddness += np.abs(np.linspace(-0.5, 0.5, len(samples)))
        typical = [samples[i] for i in oddness.argsort()[: 1 + int(TYPICAL_SHARE * len(samples))]]
        pictures = [(s.start, s.picture) for s in typical if s.picture is not None]
        return max(pictures, key=lambda timed: _sharpness(timed[1]))


def _sharpness(picture: Picture) -> float:
    green = picture[..., 1].astype(np.float32)
    across, down = green[:, 1:] - green[:, :-1], green[1:] - green[:-1]
    return float(np.square(across).sum() + np.square(down).sum()) / green.size


class RepeatFinder:
    """Thumbnails of a video's most recently seen keyframes."""

    def __init__(self) -> None:
        self._known: deque[tuple[int, float, Picture]] = deque(maxlen=REMEMBERED)
        self._count = 0

    def find(self, picture: Picture) -> int | None:
        """Take the next keyframe, and return the index of an earlier one that it repeats."""
        small = np.asarray(Image.fromarray(picture).resize(THUMBNAIL_SIZE, Image.Resampling.BOX))
        brightness = float(small.mean())
        self._count += 1
        for index, known_brightness, known in self._known:
            if abs(brightness - known_brightness) <= MEAN_DIFFERENCE:
                difference = np.abs(np.subtract(small, known, dtype=np.int16))
                if difference.max() <= LARGEST_DIFFERENCE and difference.mean() <= MEAN_DIFFERENCE:
                    return index
        self._known.append((self._count - 1, brightness, small))
        return None
