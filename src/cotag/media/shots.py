"""Splitting a video into shots, as its frames stream by."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np

from cotag.media.glances import Glance, Glancer
from cotag.media.likeness import unlikeness
from cotag.media.transitions import find_signs, half_spans
from cotag.media.video import Frame, Video, open_video

# Anything briefer, in seconds, is a flash or belongs to a transition.
SHORTEST_SHOT = Fraction(1, 5)
# A picture that does not settle for this long is a strobe or a montage, and counts as one shot.
LONGEST_TRANSITION = 6
# The pictures before and after a transition are at least this unlike, or it was a flash.
OTHER_SCENE = 0.3
FRAMES_AT_ONCE = 512
# Slow-motion rates would only lengthen the surroundings that are kept.
HIGHEST_RATE = 60.0


@dataclass(frozen=True)
class Shot:
    """Seconds from the first frame, and frames from 0. The ends are exclusive."""

    start: Fraction
    end: Fraction
    start_frame: int
    end_frame: int


@dataclass(slots=True)
class Moment:
    """A frame on its way through the search for shots, which fills in the later fields."""

    start: Fraction
    end: Fraction
    glance: Glance
    image: av.VideoFrame | None = None
    strength: float = 0
    """How strongly the frame claims to begin a shot."""
    blank: bool = False
    steady: bool = True
    """Neither blank nor blended, nor part of a flash."""
    begins_shot: bool = False


def find_shots(path: str | os.PathLike[str]) -> list[Shot]:
    """The shots of a video file. They follow on without gaps and cover all its frames."""
    with open_video(path) as video:
        return list(read_shots(video))


def read_shots(video: Video) -> Iterator[Shot]:
    """The shots of an open video, which afterwards tells of any damage."""
    start, first, count = Fraction(0), 0, 0
    for moment in moments(video, video.frames(rough=True)):
        if moment.begins_shot:
            yield Shot(start, moment.start, first, count)
            start, first = moment.start, count
        count += 1
    yield Shot(start, video.info.duration, first, count)


def moments(
    video: Video,
    frames: Iterable[Frame],
    keep: Callable[[Frame], av.VideoFrame | None] = lambda frame: None,
) -> Iterator[Moment]:
    """Judge every frame, carrying along the image that `keep` makes of it.

    The first frame is not marked as beginning a shot. Every later shot holds `SHORTEST_SHOT`
    seconds of steady frames on end.
    """
    glancer = Glancer()
    fresh = (Moment(frame.start, frame.end, glancer(frame.image), keep(frame)) for frame in frames)
    return _with_boundaries(_with_signs(fresh, min(float(video.info.rate), HIGHEST_RATE)))


def _with_signs(fresh: Iterator[Moment], rate: float) -> Iterator[Moment]:
    margin = 2 * half_spans(rate)[-1]
    window: list[Moment] = []
    done = 0
    while True:
        window += itertools.islice(fresh, FRAMES_AT_ONCE + 2 * margin - len(window))
        last = len(window) < FRAMES_AT_ONCE + 2 * margin
        wanted = slice(done, len(window) - (0 if last else margin))
        if window:
            signs = find_signs(np.stack([moment.glance for moment in window]), rate, wanted)
            columns = signs.strength.tolist(), signs.blank.tolist(), signs.blended.tolist()
            for moment, strength, blank, blended in zip(window[wanted], *columns, strict=True):
                moment.strength, moment.blank = strength, blank
                moment.steady = not (blank or blended)
                yield moment
        if last:
            return
        window, done = window[-2 * margin :], margin


def _with_boundaries(signed: Iterable[Moment]) -> Iterator[Moment]:
    """Hold back each run of signs until the picture has settled, then see if it has changed."""
    before: deque[Moment] = deque()
    unsettled: list[Moment] = []
    after: list[Moment] = []
    settled = False
    for moment in signed:
        if moment.strength or not moment.steady:
            unsettled, after, settled = unsettled + after, [], False
        if settled:
            before.append(moment)
            if moment.start - before[0].start >= SHORTEST_SHOT:
                before.popleft()
            yield moment
            continue
        (after if moment.steady else unsettled).append(moment)
        if after and moment.end - after[0].start >= SHORTEST_SHOT:
            if before and _other_scene(before, after):
                max(unsettled + after, key=lambda held: held.strength).begins_shot = True
            yield from _released(unsettled, steady=False)
            yield from after
            before, unsettled, after, settled = deque(after), [], [], True
        elif moment.blank:
            # The boundary will come after the blank frames, however many there are.
            yield from _released(unsettled, steady=False)
            unsettled = []
        elif unsettled and moment.end - unsettled[0].start > LONGEST_TRANSITION:
            yield from _released(unsettled, steady=True)
            unsettled = []
    yield from _released(unsettled + after, steady=False)


def _other_scene(before: deque[Moment], after: list[Moment]) -> bool:
    """A flash may rise or die away slowly, so frames further from it are compared too."""
    pairs = (before[-1], after[0]), (before[-1], after[-1]), (before[0], after[0])
    return all(unlikeness(old.glance, new.glance) > OTHER_SCENE for old, new in pairs)


def _released(held: list[Moment], *, steady: bool) -> Iterator[Moment]:
    for moment in held:
        moment.steady = steady
        yield moment
