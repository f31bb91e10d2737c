"""Telling from intra frames and packet sizes alone which spans may hold a transition.

The figures were chosen on edits made by `benchmarks/footage.py`.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cotag.media.decoding.spans import Span
from cotag.media.shots.similarity import dissimilarity
from cotag.media.shots.small_frames import MarkedFrame, SmallFrame, blank

# A span is searched if its two ends are this unlike, or less where all frames are intra and a
# search costs little,
UNLIKE, INTRA_UNLIKE = 0.5, 0.4
# or if they are somewhat unlike, and by this much more than those of the spans beside it.
SOMEWHAT_UNLIKE, STANDS_OUT = 0.3, 0.12
# Unless a cut explains it, the search goes on to a frame that is no more unlike the end than this.
SETTLED = 0.2

# A packet marks an event if it has this share of the intra frame's size and this many times that
# of the span's usual packet. A cut away and back costs about as much as an intra frame.
EVENT_SHARE, EVENT_RATIO, USUAL_QUANTILE = 0.3, 1.5, 0.8

# An intra frame is taken for a blend of two others, up to this many spans away,
REACH = 3
# if it lies this share of the way from each, and has lost this share of what a blend loses.
LEAST_WAY, LEAST_LOSS = 0.15, 0.4
# Over more seconds than this, only a slow dissolve is looked for, in which no span changes more.
QUICK_SECONDS, SLOW_CHANGE = 2.2, 0.3
# A span belongs to a dissolve if it changes by this share of the most that any of them does.
LEAST_PART = 0.2

# No intra frame follows the last span. It is skipped only after this many uneventful spans, if
# none of its packets is this many times larger than theirs.
CALM_SPANS, CALM_RATIO = 4, 1.25


@dataclass
class ScreenedSpan:
    """A span with its first frame, and that of the next span unless the video ends with it."""

    span: Span
    first: MarkedFrame
    following: MarkedFrame | None = None
    change: float = 0
    """The dissimilarity of its two ends."""
    blended: bool = False
    """It may lie in a dissolve."""
    ends_blended: bool = False
    """That dissolve may go on in the next span."""
    suspect: bool = False
    """It may hold a transition of any kind."""


def screen(spans: Iterator[tuple[Span, MarkedFrame]]) -> Iterator[ScreenedSpan]:
    """Judge each span that another follows, and the video's last."""
    window: deque[ScreenedSpan] = deque()
    calm_sizes: deque[int] = deque(maxlen=CALM_SPANS)
    before = 0.0

    def judged() -> ScreenedSpan:
        nonlocal before
        this = window.popleft()
        largest = max(this.span.predicted_sizes().values(), default=0)
        if this.following:
            this.ends_blended = this.blended and window[0].blended
            this.suspect = _may_hold_transition(this, this.following, max(before, window[0].change))
        else:
            calm = len(calm_sizes) == CALM_SPANS and largest <= CALM_RATIO * max(calm_sizes)
            this.suspect = not calm or this.span.all_intra
        calm_sizes.append(largest)
        if this.suspect:
            calm_sizes.clear()
        before = this.change
        return this

    for span, first in spans:
        if window:
            window[-1].following = first
            window[-1].change = dissimilarity(window[-1].first.small, first.small, far_apart=True)
        window.append(ScreenedSpan(span, first))
        _mark_blends(list(window))
        if len(window) > 2 * REACH:
            yield judged()
    while window and (window[0].following or window[0].span.last):
        yield judged()


def is_settled(screened: ScreenedSpan, frame: SmallFrame, *, after_cut: bool) -> bool:
    """Whether no transition can lie between a frame past the span's last event and its end."""
    if screened.following is None or screened.ends_blended:
        return False
    end = screened.following.small
    return not (
        _one_is_blank(frame, end)
        or _is_blend(screened.first.small, frame, end)
        or dissimilarity(frame, end) > (UNLIKE if after_cut else SETTLED)
    )


def last_event(span: Span) -> int | None:
    """The index of the last frame in a span that costs far more bits than the others."""
    if not (sizes := span.predicted_sizes()):
        return None
    usual = sorted(sizes.values())[int(USUAL_QUANTILE * (len(sizes) - 1))]
    least = max(EVENT_RATIO * usual, EVENT_SHARE * span.packets[0].size)
    stamps = [stamp for stamp, size in sizes.items() if size > least]
    return span.stamps.index(max(stamps)) if stamps else None


def _may_hold_transition(this: ScreenedSpan, following: MarkedFrame, beside: float) -> bool:
    return (
        this.blended
        or this.change > (INTRA_UNLIKE if this.span.all_intra else UNLIKE)
        or this.change > max(SOMEWHAT_UNLIKE, beside + STANDS_OUT)
        or _one_is_blank(this.first.small, following.small)
        or last_event(this.span) is not None
        # There is nothing to skip.
        or this.first.count == 1
    )


def _one_is_blank(first: SmallFrame, second: SmallFrame) -> bool:
    return bool(blank(np.stack([first, second])).sum() == 1)


def _mark_blends(window: list[ScreenedSpan]) -> None:
    """Mark the spans of any dissolve that may end with the latest intra frame."""
    for reach in range(1, (len(window) + 1) // 2):
        spans = window[-1 - 2 * reach : -1]
        largest = max(screened.change for screened in spans)
        seconds = sum(screened.first.end - screened.first.start for screened in spans)
        if reach > 1 and seconds > QUICK_SECONDS and largest > SLOW_CHANGE:
            return
        first, middle, last = (each.first.small for each in (spans[0], spans[reach], window[-1]))
        if _is_blend(first, middle, last) and dissimilarity(first, last, far_apart=True) > UNLIKE:
            for screened in spans:
                screened.blended |= screened.change >= LEAST_PART * largest


def _is_blend(*frames: SmallFrame) -> bool:
    """Whether the middle of three frames has lost contrast and detail as a blend of the others."""
    luma = np.stack([frame[0] for frame in frames], dtype=np.float32)
    for pattern in luma - luma.mean(axis=(1, 2), keepdims=True), np.diff(luma):
        points = pattern.reshape(3, -1)
        (aa, am, ab), (_, mm, mb), (_, _, bb) = np.einsum("ic,jc->ij", points, points).tolist()
        # For M = (1 − w)A + wB: |M|² = (1 − w)|A|² + w|B|² − w(1 − w)|B − A|².
        change = aa + bb - 2 * ab + 1
        way = (mb - am - ab + aa) / change
        loss = (1 - way) * aa + way * bb - mm
        if not LEAST_WAY < way < 1 - LEAST_WAY or loss < LEAST_LOSS * way * (1 - way) * change:
            return False
    return True
