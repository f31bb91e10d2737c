"""Noticing that the picture of a take has changed enough to need another keyframe."""

import statistics
from collections import deque
from fractions import Fraction

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cotag.media.glances import COLUMNS, ROWS, Glance, camera_shift, halved
from cotag.media.moments import Moment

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


class Changes:
    """Follows the samples of one shot, and holds back those that may begin a new part."""

    def __init__(self) -> None:
        self.pending: list[Moment] = []
        self._seen = 0
        self._first: Moment | None = None
        self._recent: deque[Moment] = deque()
        self._drifts: deque[float] = deque(maxlen=HISTORY)
        self._events: deque[float] = deque(maxlen=HISTORY)

    def see(self, sample: Moment) -> tuple[list[Moment], bool]:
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

    def _stands_out(self, sample: Moment, first: Moment) -> bool:
        drift, turned = novelty(first.glance, sample.glance)
        recent = self._recent[0]
        event = drift if recent is first else novelty(recent.glance, sample.glance)[0]
        self._seen += 1
        stands_out = drift > self._limit(self._drifts) or event > self._limit(self._events)
        self._drifts.append(drift)
        self._events.append(event)
        return stands_out or turned > TURNED_AWAY

    def _limit(self, history: deque[float]) -> float:
        if len(history) < LEAST_HISTORY:
            return LARGEST
        usual = statistics.median_low(history)
        return min(LARGEST, SMALLEST + YOUNG / self._seen + TIMES_USUAL * usual)


def novelty(old: Glance, new: Glance) -> tuple[float, float]:
    """The share of the picture where something has come or gone, and the share panned into."""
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


def _cropped(glance: Glance, top: int, left: int, rows: int, columns: int) -> Glance:
    return glance[:, top : top + rows // 2 * 2, left : left + columns // 2 * 2]


def _changed_share(old: Glance, new: Glance) -> float:
    pair = halved(np.stack([old, new]))
    pair[1, 0] /= np.median((pair[1, 0] + 1) / (pair[0, 0] + 1)).clip(1 / EXPOSURE, EXPOSURE)
    padded = np.pad(pair[::-1], [(0, 0), (0, 0), (REACH, REACH), (REACH, REACH)], "edge")
    around = sliding_window_view(padded, pair.shape[2:], (2, 3))
    distance = np.abs(around - pair[:, :, None, None]).max(axis=1).min(axis=(1, 2))
    return float((distance > OTHER_COLOUR).any(axis=0).mean())
