"""The shots of a video."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from cotag.media.glances import ROWS, SAMPLES
from cotag.media.moments import moments
from cotag.media.video import Video, open_video


@dataclass(frozen=True)
class Shot:
    """Seconds from the first frame, and frames from 0. The ends are exclusive."""

    start: Fraction
    end: Fraction
    start_frame: int
    end_frame: int


def find_shots(path: str | os.PathLike[str]) -> list[Shot]:
    """The shots of a video file. They follow on without gaps and cover all its frames."""
    with open_video(path) as video:
        return list(read_shots(video))


def read_shots(video: Video) -> Iterator[Shot]:
    """The shots of an open video, which afterwards tells of any damage."""
    video.decoder.shrink(SAMPLES * ROWS)
    start, first, count = Fraction(0), 0, 0
    for moment in moments(video):
        if moment.begins_shot:
            yield Shot(start, moment.start, first, count)
            start, first = moment.start, count
        count += moment.count
    yield Shot(start, video.info.duration, first, count)
