"""The shots of a video: frames are judged as they stream by, and some begin a shot."""

import itertools
import math
import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from cotag.media.decoding.video import Frame, Rereader, Video, open_video
from cotag.media.shots.dissolves import half_spans
from cotag.media.shots.sampling import Keep, marked_frames
from cotag.media.shots.similarity import dissimilarity
from cotag.media.shots.small_frames import ROWS, SAMPLES, FrameShrinker, MarkedFrame, blank, halved
from cotag.media.shots.transitions import find_cues, jumps

# Anything briefer, in seconds, is a flash or belongs to a transition.
SHORTEST_SHOT = Fraction(1, 5)
# A picture that does not settle for this long is a strobe or a montage, and counts as one shot.
LONGEST_TRANSITION = 6
# The pictures before and after a transition are at least this unlike, or it was a flash.
OTHER_SCENE = 0.3
# A frame shown for longer than this many seconds counts as this many equal frames.
HELD, HELD_REPEATS = 0.3, 4
SECONDS_AT_ONCE = 20
# Slow-motion rates would only lengthen the surroundings that are kept.
HIGHEST_RATE = 60.0


def mark_boundaries(video: Video, keep: Keep = lambda frame: None) -> Iterator[MarkedFrame]:
    """Decode and judge a video, carrying along the picture that `keep` makes of each frame.

    The first frame is not marked as beginning a shot. Every later shot holds `SHORTEST_SHOT`
    seconds of steady frames on end.
    """
    rate = min(float(video.info.rate), HIGHEST_RATE)
    judged = _with_boundaries(_with_cues(marked_frames(video, keep), rate))
    rereader, previous = Rereader(video), next(judged)
    for marked in judged:
        if marked.begins_shot and marked.cut and previous.count > 1:
            _find_cut(previous, marked, rereader.frames(previous.start, marked.start))
        yield previous
        previous = marked
    yield previous


def _find_cut(before: MarkedFrame, after: MarkedFrame, between: list[Frame]) -> None:
    """Of the frames that were skipped at a cut, hand those of the new shot to `after`."""
    shrink = FrameShrinker()
    small_frames = np.stack(
        [before.small, *(shrink(frame.image) for frame in between), after.small]
    )
    cut = int(jumps(halved(small_frames))[1:].argmax())
    if moved := between[cut:]:
        before.end = after.start = moved[0].start
        before.count -= len(moved)
        after.count += len(moved)


def _with_cues(frames: Iterator[MarkedFrame], rate: float) -> Iterator[MarkedFrame]:
    """Find cues in each run of frames between two stretches that were skipped as uneventful."""
    for first in frames:
        if first.uneventful:
            first.blank = bool(blank(first.small[None])[0])
            first.steady = not first.blank
            yield first
        else:
            yield from _in_windows(_run(first, frames), rate)


def _run(first: MarkedFrame, frames: Iterator[MarkedFrame]) -> Iterator[MarkedFrame]:
    for marked in itertools.chain([first], frames):
        yield marked
        if marked.uneventful:
            return


def _in_windows(run: Iterator[MarkedFrame], rate: float) -> Iterator[MarkedFrame]:
    """Find cues a window at a time; windows overlap so that each frame has its surroundings."""
    margin = 2 * half_spans(rate)[-1]
    size = math.ceil(SECONDS_AT_ONCE * rate) + 3 * margin
    window: list[MarkedFrame] = []
    done = 0
    while True:
        window += itertools.islice(run, size - len(window))
        last = len(window) < size
        yield from _cued(window, slice(done, len(window) - (0 if last else margin)), rate)
        if last:
            return
        window, done = window[-2 * margin :], margin


def _cued(window: list[MarkedFrame], wanted: slice, rate: float) -> Iterator[MarkedFrame]:
    """The `wanted` frames of a window, with their cues filled in."""
    # A frame that stays on screen, like a slide, is repeated so that it is not taken for movement.
    # So are the outer frames, which gives room to a dissolve that fills its run.
    repeats = [HELD_REPEATS if marked.end - marked.start > HELD else 1 for marked in window]
    repeats[0] = repeats[-1] = HELD_REPEATS
    places = np.cumsum([0, *repeats]).tolist()
    stack = np.stack([marked.small for marked in window]).repeat(repeats, axis=0)
    # With frames skipped or held, fewer are decoded in a second than the rate says.
    seconds = float(window[-1].start - window[0].start)
    decoded = min(rate, places[-2] / seconds) if seconds else rate
    first = places[wanted.start]
    cues = list(find_cues(stack, decoded, slice(first, places[wanted.stop])))
    for marked, place in zip(window[wanted], places[wanted], strict=True):
        marked.strength, marked.cut, marked.blank, marked.steady = cues[place - first]
        yield marked


def _with_boundaries(cued: Iterable[MarkedFrame]) -> Iterator[MarkedFrame]:
    """Hold back each run of cues until the picture has settled, then see if it has changed."""
    before: deque[MarkedFrame] = deque()
    unsettled: list[MarkedFrame] = []
    after: list[MarkedFrame] = []
    settled = False
    for marked in cued:
        if marked.strength or not marked.steady:
            unsettled, after, settled = unsettled + after, [], False
        if settled:
            before.append(marked)
            if marked.start - before[0].start >= SHORTEST_SHOT:
                before.popleft()
            yield marked
            continue
        (after if marked.steady else unsettled).append(marked)
        if after and marked.end - after[0].start >= SHORTEST_SHOT:
            if before and _other_scene(before, after):
                max(unsettled + after, key=lambda held: held.strength).begins_shot = True
            yield from _released(unsettled, steady=False)
            yield from after
            before, unsettled, after, settled = deque(after), [], [], True
        elif marked.blank:
            # The boundary will come after the blank frames, however many there are.
            yield from _released(unsettled, steady=False)
            unsettled = []
        elif unsettled and marked.end - unsettled[0].start > LONGEST_TRANSITION:
            yield from _released(unsettled, steady=True)
            unsettled = []
    yield from _released(unsettled + after, steady=False)


def _other_scene(before: deque[MarkedFrame], after: list[MarkedFrame]) -> bool:
    """A flash may rise or die away slowly, so frames further from it are compared."""
    pairs = (before[-1], after[-1]), (before[0], after[0])
    return all(dissimilarity(old.small, new.small) > OTHER_SCENE for old, new in pairs)


def _released(held: list[MarkedFrame], *, steady: bool) -> Iterator[MarkedFrame]:
    for marked in held:
        marked.steady = steady
        yield marked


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
    video.decoder.skip_deblocking()
    start, first, count = Fraction(0), 0, 0
    for marked in mark_boundaries(video):
        if marked.begins_shot:
            yield Shot(start, marked.start, first, count)
            start, first = marked.start, count
        count += marked.count
    yield Shot(start, video.info.duration, first, count)
