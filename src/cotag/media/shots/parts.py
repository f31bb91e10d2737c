"""Splitting shots into parts where the picture changes, each with its keyframe."""

import itertools
import math
import statistics
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cotag.arrays import Picture
from cotag.media.decoding.video import Frame, Video
from cotag.media.framing import shrunk
from cotag.media.shots.boundaries import SHORTEST_SHOT, mark_boundaries
from cotag.media.shots.keyframes import KeyframeCandidates, KeyframeRenderer, RepeatFinder
from cotag.media.shots.small_frames import (
    COLUMNS,
    ROWS,
    MarkedFrame,
    SmallFrame,
    camera_shift,
    halved,
    without_bars,
)
from cotag.media.shots.stretches import LEAD_IN, LEAD_OUT, WHOLE, Stretch

# Deblocking is skipped where pictures are shrunk to less than this share, which hides the blocks.
ROUGH_SCALE = 1 / 3

# A change counts once it has lasted this many seconds.
LASTING = Fraction(1)
# An event shows against the picture of this many seconds ago, and a drift against the part's first.
RECENT = 3
# In a still take, this share of the picture being new is a change. In a lively one it must be this
# many times the take's usual share on top, up to the share that is a change in any take.
SMALLEST, TIMES_USUAL, LARGEST = 0.012, 1.8, 0.3
# Early in a take little is known of what is usual: this, over the samples seen, comes on top too.
YOUNG = 0.8
# The number of samples from which "usual" is taken, and needed before it is known.
HISTORY, LEAST_HISTORY = 100, 5
# A cell is new if no cell within this reach had its colour to within this much.
REACH, OTHER_COLOUR = 3, 14
# A camera that has turned away from this share of its picture shows something else.
TURNED_AWAY = 0.4
# Exposure may change by up to this factor without anything being new.
EXPOSURE = 1.5


@dataclass(frozen=True)
class Part:
    """A shot, or a piece of one. Times are seconds from the first frame; shots count from 0."""

    shot: int
    start: Fraction
    end: Fraction
    key_time: Fraction
    picture: Picture
    repeats: int | None
    """The index of an earlier part of this video with practically the same keyframe."""


def read_parts(video: Video, side: int, stretch: Stretch = WHOLE) -> Iterator[Part]:
    """The parts of an open video, from one decoding. They follow on without gaps.

    Parameters
    ----------
    video
        From `open_video`, with no frame read yet.
    side
        The most pixels that a keyframe's shorter side may have.
    stretch
        Gives only the parts that touch this stretch. The part on screen at its end is also the
        first of the next stretch, and each reader knows only one true end of it.

    Examples
    --------
    >>> with open_video("clip.mp4") as video:  # doctest: +SKIP
    ...     keyframes = [part.picture for part in read_parts(video, 224)]
    """
    _, height = shrunk(video.info.width, video.info.height, side)
    render, repeats = KeyframeRenderer(video, side), RepeatFinder()

    def sample(frame: Frame) -> Picture | None:
        """Keep the frame that is on screen at each tick, which leaves no shot without one."""
        on_tick = -frame.start % SHORTEST_SHOT < frame.end - frame.start
        return render(frame.image) if on_tick else None

    if height < ROUGH_SCALE * video.info.height:
        video.decoder.skip_deblocking()
    if stretch.start:
        video.start_near(stretch.origin, stretch.start - LEAD_IN)
    until = stretch.end or math.inf
    judged = itertools.takewhile(
        lambda marked: marked.start < until + LEAD_OUT, mark_boundaries(video, sample)
    )
    for shot, start, end, candidates in _split(judged):
        if end <= stretch.start or start > until:
            continue
        key_time, picture = candidates.best()
        yield Part(shot, start, end, key_time, picture, repeats.find(picture))


def _split(
    judged: Iterator[MarkedFrame],
) -> Iterator[tuple[int, Fraction, Fraction, KeyframeCandidates]]:
    """Each part's shot, start, end and samples."""
    shot, start, end = 0, Fraction(0), Fraction(0)
    changes, candidates = ChangeDetector(), KeyframeCandidates()
    for marked in judged:
        start = start if end else marked.start
        if marked.begins_shot:
            candidates.add(changes.pending)
            yield shot, start, marked.start, candidates
            shot, start = shot + 1, marked.start
            changes, candidates = ChangeDetector(), KeyframeCandidates()
        end = marked.end
        if marked.picture is None:
            continue
        if not marked.steady:
            candidates.add_last_resort(marked)
            continue
        decided, changed = changes.see(marked)
        if changed:
            # What a shot shows for an instant before it settles gets no part of its own.
            if decided[0].start - start >= LASTING:
                yield shot, start, decided[0].start, candidates
                start = decided[0].start
            candidates = KeyframeCandidates()
        candidates.add(decided)
    candidates.add(changes.pending)
    yield shot, start, end, candidates


class ChangeDetector:
    """Follows the samples of one shot, and holds back those that may begin a new part."""

    def __init__(self) -> None:
        self.pending: list[MarkedFrame] = []
        self._seen = 0
        self._first: MarkedFrame | None = None
        self._recent: deque[MarkedFrame] = deque()
        self._drifts: deque[float] = deque(maxlen=HISTORY)
        self._events: deque[float] = deque(maxlen=HISTORY)

    def see(self, sample: MarkedFrame) -> tuple[list[MarkedFrame], bool]:
        """Take a sample. Return those now decided, and whether they begin a new part."""
        self.pending.append(sample)
        if self._first is None:
            self._first = sample
        elif self._stands_out(sample, self._first):
            if sample.end - self.pending[0].start < LASTING:
                return [], False
            decided, self.pending = self.pending, []
            self._first, self._recent = sample, deque([sample])
            self._drifts.clear()
            return decided, True
        decided, self.pending = self.pending, []
        self._recent.append(sample)
        while sample.start - self._recent[0].start > RECENT:
            self._recent.popleft()
        return decided, False

    def _stands_out(self, sample: MarkedFrame, first: MarkedFrame) -> bool:
        drift, turned = novelty(first.small, sample.small)
        recent = self._recent[0]
        event = drift if recent is first else novelty(recent.small, sample.small)[0]
        # A sample that stands for skipped frames counts as those that they would have given.
        weight = min(HISTORY, math.ceil((sample.end - sample.start) / SHORTEST_SHOT))
        self._seen += weight
        stands_out = drift > self._limit(self._drifts) or event > self._limit(self._events)
        self._drifts.extend([drift] * weight)
        self._events.extend([event] * weight)
        return stands_out or turned > TURNED_AWAY

    def _limit(self, history: deque[float]) -> float:
        if len(history) < LEAST_HISTORY:
            return LARGEST
        usual = statistics.median_low(history)
        return min(LARGEST, SMALLEST + YOUNG / self._seen + TIMES_USUAL * usual)


def novelty(old: SmallFrame, new: SmallFrame) -> tuple[float, float]:
    """The share of the picture where something has come or gone, and the share panned into."""
    old, new = without_bars(np.stack([old, new]))
    down, right = camera_shift(old, new)
    still = _changed_share(old, new)
    if not still or max(abs(down), abs(right)) < 2:
        return still, 0
    rows, columns = ROWS - abs(down), COLUMNS - abs(right)
    moved = _changed_share(
        _cropped(old, max(0, -down), max(0, -right), rows, columns),
        _cropped(new, max(0, down), max(0, right), rows, columns),
    )
    return (moved, 1 - rows * columns / (ROWS * COLUMNS)) if moved < still else (still, 0)


def _cropped(small: SmallFrame, top: int, left: int, rows: int, columns: int) -> SmallFrame:
    return small[:, top : top + rows // 2 * 2, left : left + columns // 2 * 2]


def _changed_share(old: SmallFrame, new: SmallFrame) -> float:
    pair = halved(np.stack([old, new]))
    pair[1, 0] /= np.median((pair[1, 0] + 1) / (pair[0, 0] + 1)).clip(1 / EXPOSURE, EXPOSURE)
    padded = np.pad(pair[::-1], [(0, 0), (0, 0), (REACH, REACH), (REACH, REACH)], "edge")
    around = sliding_window_view(padded, pair.shape[2:], (2, 3))
    distance = np.abs(around - pair[:, :, None, None]).max(axis=1).min(axis=(1, 2))
    return float((distance > OTHER_COLOUR).any(axis=0).mean())
