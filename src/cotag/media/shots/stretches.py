"""Dividing a long video into stretches that different machines can read."""

import itertools
import os
from dataclasses import dataclass
from fractions import Fraction

SHORTEST_STRETCH = 120
# A stretch is read from this many seconds before its start, to learn what is usual in the take,
# and until this many after its end, to see what becomes of a change.
LEAD_IN, LEAD_OUT = 20, 5


@dataclass(frozen=True)
class Stretch:
    """Seconds of a video; the last has no `end`. `origin` is the file's clock at second 0."""

    start: Fraction = Fraction(0)
    end: Fraction | None = None
    origin: Fraction | None = None


WHOLE = Stretch()


def divide(path: str | os.PathLike[str], most: int) -> list[Stretch]:
    """Up to `most` stretches that cover a video; only one if it is short or has no index."""
    # The process that hands out stretches does not load FFmpeg.
    from cotag.media.decoding.decoder import INDEXED_FORMATS
    from cotag.media.decoding.video import open_video

    with open_video(path) as video:
        count = min(most, video.info.duration // SHORTEST_STRETCH)
        if count < 2 or video.container.format.name not in (*INDEXED_FORMATS, "mxf"):
            return [WHOLE]
        edges = [video.info.duration * number / count for number in range(count)]
        next(video.frames())
        # A truncated file is shorter than its header says.
        frames = video.seek(video.origin or Fraction(0), edges[-1]) or ()
        if not any(frame.start > edges[-1] for frame in frames):
            return [WHOLE]
        ends = itertools.zip_longest(edges, edges[1:])
        return [Stretch(start, end, video.origin) for start, end in ends]
