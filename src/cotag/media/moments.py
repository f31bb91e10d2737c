"""Judging a video's frames as they stream by: which are steady, and which begin a shot."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from cotag.arrays import Picture
from cotag.media.ahead import read_ahead
from cotag.media.dissolves import half_spans
from cotag.media.glances import Glance, Glancer, halved
from cotag.media.likeness import unlikeness
from cotag.media.rereading import Rereader
from cotag.media.transitions import find_signs, jumps
from cotag.media.video import Frame, Video

# Anything briefer, in seconds, is a flash or belongs to a transition.
SHORTEST_SHOT = Fraction(1, 5)
# A picture that does not settle for this long is a strobe or a montage, and counts as one shot.
LONGEST_TRANSITION = 6
# The pictures before and after a transition are at least this unlike, or it was a flash.
OTHER_SCENE = 0.3
SECONDS_AT_ONCE = 20
# Slow-motion rates would only lengthen the surroundings that are kept.
HIGHEST_RATE = 60.0


@dataclass(slots=True)
class Moment:
    """A frame on its way through the search for shots, which fills in the later fields."""

    start: Fraction
    end: Fraction
    count: int
    """This frame, and those after it that were skipped."""
    glance: Glance
    picture: Picture | None = None
    strength: float = 0
    """How strongly the frame claims to begin a shot."""
    cut: bool = False
    blank: bool = False
    steady: bool = True
    """Neither blank nor blended, nor part of a flash."""
    begins_shot: bool = False


def moments(
    video: Video,
    *,
    rough: bool = True,
    keep: Callable[[Frame], Picture | None] = lambda frame: None,
) -> Iterator[Moment]:
    """Decode and judge a video, carrying along the picture that `keep` makes of each frame.

    The first frame is not marked as beginning a shot. Every later shot holds `SHORTEST_SHOT`
    seconds of steady frames on end.
    """
    glancer = Glancer()
    fresh = (
        Moment(frame.start, frame.end, frame.count, glancer(frame.image), keep(frame))
        for frame in video.frames(rough=rough, sparse=True)
    )
    rate = min(float(video.info.rate), HIGHEST_RATE)
    judged = _with_boundaries(_with_signs(read_ahead(fresh, video.cleanup), rate))
    rereader, previous = Rereader(video), next(judged)
    for moment in judged:
        if moment.begins_shot and moment.cut and previous.count > 1:
            _find_cut(previous, moment, rereader.frames(previous.start, moment.start))
        yield previous
        previous = moment
    yield previous


def _find_cut(before: Moment, after: Moment, between: list[Frame]) -> None:
    """Of the frames that were skipped at a cut, hand those of the new shot to `after`."""
    glancer = Glancer()
    glances = np.stack([before.glance, *(glancer(frame.image) for frame in between), after.glance])
    cut = int(jumps(halved(glances))[1:].argmax())
    if moved := between[cut:]:
        before.end = after.start = moved[0].start
        before.count -= len(moved)
        after.count += len(moved)


def _with_signs(fresh: Iterator[Moment], rate: float) -> Iterator[Moment]:
    """Find signs a window at a time; windows overlap so that each frame has its surroundings."""
    margin = 2 * half_spans(rate)[-1]
    size = math.ceil(SECONDS_AT_ONCE * rate) + 3 * margin
    window: list[Moment] = []
    done = 0
    while True:
        window += itertools.islice(fresh, size - len(window))
        last = len(window) < size
        wanted = slice(done, len(window) - (0 if last else margin))
        if window:
            # With frames skipped or held, fewer are decoded in a second than the rate says.
            decoded = min(rate, len(window) / float(window[-1].end - window[0].start))
            signs = find_signs(np.stack([moment.glance for moment in window]), decoded, wanted)
            for moment, sign in zip(window[wanted], signs, strict=True):
                moment.strength, moment.cut, moment.blank, moment.steady = sign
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
    """A flash may rise or die away slowly, so frames further from it are compared."""
    pairs = (before[-1], after[-1]), (before[0], after[0])
    return all(unlikeness(old.glance, new.glance) > OTHER_SCENE for old, new in pairs)


def _released(held: list[Moment], *, steady: bool) -> Iterator[Moment]:
    for moment in held:
        moment.steady = steady
        yield moment
