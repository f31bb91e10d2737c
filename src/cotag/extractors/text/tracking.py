"""Follows text through a video, so that it is read once and its times are known.

A frame is read if it is an item's keyframe, or if sharp detail has appeared and stands still, as a
caption does. A small grey copy of the other frames shows how long each line stays.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from cotag.arrays import Picture
from cotag.extractors.passages import Passage
from cotag.extractors.text.blocks import group_lines, passage_of
from cotag.extractors.text.ocr import SAME_PLACE, Line, TextReader

Grey = NDArray[np.uint8]

# Differences of grey level: across an edge, for a pixel that has changed, and for one that has not.
EDGE, CHANGED, STILL = 48, 32, 12
# Text fills this share of a window of this width and height with edges, in the small copy.
TEXT_DENSITY, TEXT_WINDOW = 0.3, (36, 8)
# A line is still there if every part of it correlates this well with what was read.
SAME_LINE = 0.6
# Seconds between readings that are not of keyframes.
REST = 1.0
# How many earlier frames are searched for the moment at which text appeared.
REMEMBERED = 40


@dataclass
class _Sighting:
    """A line, how it looked in the small copy when it was read, and when it is on screen."""

    line: Line
    look: Grey
    start: float
    end: float = math.inf


class TextTracker:
    """Takes a frame or two a second, in order, and collects passages of text."""

    def __init__(self, reader: TextReader, scale: float) -> None:
        """`scale` is the size of the small copies over that of the pictures that are read."""
        self._reader, self._scale = reader, scale
        self._showing: list[_Sighting] = []
        self._ended: list[_Sighting] = []
        self._recent: deque[tuple[float, Grey]] = deque(maxlen=REMEMBERED)
        self._previous: Grey | None = None
        self._last_read: tuple[float, Grey] | None = None

    def add(self, time: float, small: Picture, key: bool, picture: Callable[[], Picture]) -> None:
        """Look at the frame of this time. `picture` gives it in full, if it has to be read."""
        grey = np.asarray(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), np.uint8)
        lost = [each for each in self._showing if not self._shows(grey, each)]
        self._end(lost, time)
        if self._worth_reading(time, grey, key, bool(lost)):
            self._read(time, picture(), grey, key)
            self._last_read = time, grey
        self._recent.append((time, grey))
        self._previous = grey

    def take(self, until: float) -> list[Passage]:
        """All text up to this time. What is still on screen goes on in a later passage."""
        passages = _passages([*self._ended, *self._showing], until)
        for sighting in self._showing:
            sighting.start = until
        self._ended.clear()
        self._recent.clear()
        return passages

    def _worth_reading(self, time: float, grey: Grey, key: bool, lost: bool) -> bool:
        read_at, read = self._last_read or (-math.inf, None)
        changed = np.ones(grey.shape, bool) if read is None else cv2.absdiff(grey, read) > CHANGED
        if key:
            return lost or _densest(changed) >= TEXT_DENSITY / 2
        if self._previous is None or time - read_at < REST:
            return False
        edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3))) > EDGE
        new = edges & changed & (cv2.absdiff(grey, self._previous) < STILL)
        for sighting in self._showing:
            sighting.line.box.of(new, self._scale)[:] = False
        return _densest(new) >= TEXT_DENSITY

    def _read(self, time: float, picture: Picture, grey: Grey, key: bool) -> None:
        # What was illegible gets another chance in each keyframe.
        self._showing = [each for each in self._showing if each.line.text or not key]
        known = [each.line.box for each in self._showing]
        for line in self._reader.read_frame(picture, known):
            if not line.text and line.box.height > len(picture) / 8:
                continue
            sighting = _Sighting(line, line.box.of(grey, self._scale).copy(), time)
            for earlier, earlier_grey in reversed(self._recent):
                if not self._shows(earlier_grey, sighting):
                    break
                sighting.start = earlier
            if line.text:
                # A line that has grown, or is read again, replaces the earlier reading.
                same = [s for s in self._showing if s.line.box.within(line.box) > SAME_PLACE]
                self._end(same, sighting.start)
            self._showing.append(sighting)

    def _end(self, sightings: list[_Sighting], time: float) -> None:
        for sighting in sightings:
            sighting.end = time
        self._ended += sightings
        self._showing = [each for each in self._showing if each.end == math.inf]

    def _shows(self, grey: Grey, sighting: _Sighting) -> bool:
        return _alike(sighting.line.box.of(grey, self._scale), sighting.look)


def _passages(sightings: list[_Sighting], until: float) -> list[Passage]:
    """Each block of lines, for as long as it stays the same."""
    changes = {min(time, until) for each in sightings for time in (each.start, each.end)}
    since: dict[tuple[Line, ...], float] = {}
    passages = []
    for time in sorted(changes):
        lines = [each.line for each in sightings if each.start <= time < min(each.end, until)]
        blocks = dict.fromkeys(map(tuple, group_lines(lines)), time)
        passages += [passage_of(b, start, time) for b, start in since.items() if b not in blocks]
        since = {block: since.get(block, time) for block in blocks}
    return sorted(passages, key=lambda passage: passage.start or 0)


def _densest(mask: NDArray[np.bool_]) -> float:
    return float(cv2.blur(mask.astype(np.uint8) * 255, TEXT_WINDOW).max()) / 255


def _alike(now: Grey, read: Grey) -> bool:
    """Compared a few letters at a time, so that one changed word is noticed."""
    if not read.size:
        return False
    parts = max(1, read.shape[1] // max(2 * read.shape[0], 12))
    # The upright strokes tell words apart, where the band that they fill would not.
    strokes = (np.array_split(cv2.Sobel(each, cv2.CV_32F, 1, 0), parts, 1) for each in (now, read))
    return all(
        np.vdot(a, b) >= SAME_LINE * np.linalg.norm(a) * np.linalg.norm(b) > 0
        or max(np.abs(a).max(), np.abs(b).max()) < 2 * EDGE
        for a, b in zip(*strokes, strict=True)
    ) and bool(2 / 3 <= (1 + float(np.ptp(now))) / (1 + float(np.ptp(read))) <= 3 / 2)
