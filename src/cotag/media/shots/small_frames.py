"""Frames shrunk to 64 × 36, on which shots and parts are judged."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import av
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

from cotag.arrays import Floats, Mask, Picture
from cotag.media.framing import OVERLAY, find_bars

SmallFrame: TypeAlias = NDArray[np.uint8]
"""3 × 36 × 64: Y, Cb and Cr in video range, where black is 16 and white 235. Or a stack of them."""

ROWS, COLUMNS = 36, 64
# Each cell is the mean of 3 × 3 pixels spread over it, so the cost is the same at any size.
SAMPLES = 3
# The luma up to which a cell looks black, and from which it looks white.
BLACK, WHITE = 32, 225
SMALL_SHIFT = 3
TAPER = np.sqrt(
    np.outer(np.hanning(ROWS + 2)[1:-1], np.hanning(COLUMNS + 2)[1:-1]), dtype=np.float32
)


@dataclass(slots=True)
class MarkedFrame:
    """A frame on its way through the search for shots, which fills in the later fields."""

    start: Fraction
    end: Fraction
    count: int
    """This frame, and those after it that were skipped."""
    small: SmallFrame
    picture: Picture | None = None
    uneventful: bool = False
    """The frames after it were skipped because no transition lies there."""
    strength: float = 0
    """How strongly the frame claims to begin a shot."""
    cut: bool = False
    blank: bool = False
    steady: bool = True
    """Neither blank nor blended, nor part of a flash."""
    begins_shot: bool = False


class FrameShrinker:
    """Shrinks frames of any size and pixel format."""

    def __init__(self) -> None:
        self._sample, self._average = VideoReformatter(), VideoReformatter()

    def __call__(self, image: av.VideoFrame) -> SmallFrame:
        sampled = self._sample.reformat(
            image, SAMPLES * COLUMNS, SAMPLES * ROWS, "yuv420p",
            interpolation="POINT", dst_color_range=ColorRange.MPEG, threads=1,
        )  # fmt: skip
        small = self._average.reformat(sampled, COLUMNS, ROWS, "yuv444p", interpolation="AREA")
        return np.asarray(small.to_ndarray(), np.uint8)


def halved(small_frames: SmallFrame) -> Floats:
    """The means of each 2 × 2 cells."""
    rows = np.add(small_frames[..., ::2, :], small_frames[..., 1::2, :], dtype=np.uint16)
    means: Floats = np.multiply(rows[..., ::2] + rows[..., 1::2], 0.25, dtype=np.float32)
    return means


def without_bars(small_frames: SmallFrame) -> SmallFrame:
    """A stack with what lies inside the black bars that all its frames share stretched over it."""
    rows, columns = find_bars(small_frames[:, 0].max(axis=0) > BLACK, OVERLAY)
    if not rows and not columns:
        return small_frames
    inside = small_frames[..., rows : ROWS - rows, columns : COLUMNS - columns]
    stretched = _stretch(ROWS, rows).T @ (inside @ _stretch(COLUMNS, columns))
    return (stretched + 0.5).astype(np.uint8)


def _stretch(length: int, bar: int) -> Floats:
    """The matrix that interpolates the cells between two bars over the whole length."""
    inside = length - 2 * bar
    distances = np.arange(inside)[:, None] - np.linspace(0, inside - 1, length)
    return (1 - np.abs(distances)).clip(0).astype(np.float32)


def blank(small_frames: SmallFrame) -> Mask:
    """Which of a stack are black or white, apart from the rim, where logos and bars lie."""
    middle = small_frames[:, 0, ROWS // 6 : -ROWS // 6, COLUMNS // 8 : -COLUMNS // 8]
    plain: Mask = (middle.max(axis=(1, 2)) <= BLACK) | (middle.min(axis=(1, 2)) >= WHITE)
    return plain


def camera_shift(first: SmallFrame, second: SmallFrame) -> tuple[int, int]:
    """The rows and columns by which the picture as a whole has moved, by phase correlation."""
    return _peak(_correlation(first, second))


def background_shift(first: SmallFrame, second: SmallFrame) -> tuple[int, int]:
    """The same behind a subject that stays in place: the best moderate shift that is not small."""
    down, right = (np.abs(np.fft.fftfreq(size, 1 / size)) for size in (ROWS, COLUMNS))
    moderate = np.outer(down <= ROWS / 4, right <= COLUMNS / 4)
    small = np.outer(down <= SMALL_SHIFT, right <= SMALL_SHIFT)
    return _peak(np.where(moderate & ~small, _correlation(first, second), -np.inf))


def _correlation(first: SmallFrame, second: SmallFrame) -> Floats:
    pair = np.stack([first[0], second[0]], dtype=np.float32)
    before, after = np.fft.rfft2((pair - pair.mean(axis=(1, 2), keepdims=True)) * TAPER)
    cross = after * before.conj()
    # Whitening only part of the way holds up better under motion blur.
    return np.fft.irfft2(cross / (np.abs(cross) + 1) ** 0.75)


def _peak(correlation: Floats) -> tuple[int, int]:
    down, right = divmod(int(correlation.argmax()), COLUMNS)
    return (down + ROWS // 2) % ROWS - ROWS // 2, (right + COLUMNS // 2) % COLUMNS - COLUMNS // 2
