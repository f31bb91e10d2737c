"""Follows text through a video, so that it is read once and its times are known.

A frame is read if it is an item's keyframe, or if sharp detail has appeared and stands still, as a
caption does. A small grey copy of the other frames shows how long each block of text stays.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from cotag.arrays import Picture
from cotag.extractors.passages import Passage
from cotag.extractors.text.blocks import group_lines, passage_of
from cotag.extractors.text.ocr import Box, Line, TextReader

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
class _Showing:
    """A block of text that is on screen, and the look of each line when it was read."""

    lines: list[Line]
    looks: list[Grey]
    start: float


class TextTracker:
    """Takes a few frames a second, in order, and collects passages of text."""

    def __init__(self, reader: TextReader, scale: float) -> None:
        """`scale` is the size of the small copies over that of the pictures that are read."""
        self._reader, self._scale = reader, scale
        self._showing: list[_Showing] = []
        self._ended: list[Passage] = []
        self._recent: deque[tuple[float, Grey]] = deque(maxlen=REMEMBERED)
        self._previous: Grey | None = None
        self._last_read: tuple[float, Grey] | None = None

    def add(self, time: float, small: Picture, key: bool, picture: Callable[[], Picture]) -> None:
        """Look at the frame of this time. `picture` gives it in full, if it has to be read."""
        grey = np.asarray(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), np.uint8)
        edges = np.asarray(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3))), np.uint8)
        staying = []
        for block in self._showing:
            if self._shows(grey, block):
                staying.append(block)
            else:
                self._end(block, time)
        lost, self._showing = len(staying) < len(self._showing), staying
        if self._worth_reading(time, grey, edges, key, lost):
            self._read(time, picture(), grey)
            self._last_read = time, grey
        self._recent.append((time, grey))
        self._previous = grey

    def take(self, until: float) -> list[Passage]:
        """All text up to this time. What is still on screen goes on in a later passage."""
        for block in self._showing:
            self._end(block, until)
            block.start = until
        self._recent.clear()
        passages, self._ended = self._ended, []
        return sorted(passages, key=lambda passage: passage.start or 0)

    def _worth_reading(self, time: float, grey: Grey, edges: Grey, key: bool, lost: bool) -> bool:
        if self._last_read is None:
            return key or (self._previous is not None and self._has_text(edges > EDGE, grey))
        read_at, read = self._last_read
        changed = cv2.absdiff(grey, read) > CHANGED
        if key:
            return lost or _densest(changed) >= TEXT_DENSITY / 2
        return time - read_at >= REST and self._has_text((edges > EDGE) & changed, grey)

    def _has_text(self, edges: NDArray[np.bool_], grey: Grey) -> bool:
        """Whether enough of these edges were in the previous frame too."""
        assert self._previous is not None
        return _densest(edges & (cv2.absdiff(grey, self._previous) < STILL)) >= TEXT_DENSITY

    def _read(self, time: float, picture: Picture, grey: Grey) -> None:
        known = [line.box for block in self._showing for line in block.lines]
        for lines in group_lines(self._reader.read(picture, known)):
            block = _Showing(lines, [self._inside(line.box, grey).copy() for line in lines], time)
            for earlier, earlier_grey in reversed(self._recent):
                if not self._shows(earlier_grey, block):
                    break
                block.start = earlier
            self._showing.append(block)

    def _shows(self, grey: Grey, block: _Showing) -> bool:
        return all(
            _alike(self._inside(line.box, grey), read)
            for line, read in zip(block.lines, block.looks, strict=True)
        )

    def _inside(self, box: Box, grey: Grey) -> Grey:
        return box.of(grey, self._scale)

    def _end(self, block: _Showing, time: float) -> None:
        if time > block.start:
            self._ended.append(passage_of(block.lines, block.start, time))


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
    ) and bool(np.ptp(now) >= np.ptp(read) / 2)
