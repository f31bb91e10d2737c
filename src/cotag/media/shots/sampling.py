"""Decoding only the frames that the search for shots needs, on every core.

Each span's intra frame is decoded. The frames after it are decoded only if a transition may lie
among them. Where a stream has no short, regular spans, the full pass reads the rest of it.
"""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import TypeAlias, TypeVar

import av
import numpy as np

from cotag.arrays import Picture
from cotag.media.decoding.decoder import Packet, parallel_frames, prefetch
from cotag.media.decoding.spans import Span, SpanDecoder, SpanError, SpanReader, has_spans
from cotag.media.decoding.video import Frame, Video
from cotag.media.shots.screening import (
    ScreenedSpan,
    is_settled,
    last_event,
    screen,
)
from cotag.media.shots.small_frames import FrameShrinker, MarkedFrame, halved
from cotag.media.shots.transitions import jumps, may_be_cut

T = TypeVar("T")
Keep: TypeAlias = Callable[[Frame], Picture | None]

# Decoding runs this many spans ahead for each thread, as far as their packets fit in these bytes.
SPANS_AHEAD, BYTES_AHEAD = 5, 64_000_000
# Where every frame is intra, a span that may hold a transition is sampled in this many steps.
INTRA_STEPS = 4
# The frames that are decoded after a burst of bits, to tell a cut from a flash.
AFTER_EVENT = 2
# How often the search of a span asks whether it can stop.
CHECK_SECONDS = 0.16


def marked_frames(video: Video, keep: Keep) -> Iterator[MarkedFrame]:
    """A video's frames from where it stands, shrunk, with the pictures that `keep` makes of them.

    `keep` is called from several threads at once.
    """
    packets = video.decoder.packets()
    if has_spans(video.stream):
        if (rest := (yield from _SpanSampler(video, keep).frames(packets))) is None:
            return
        packets = rest
    shrink = FrameShrinker()
    marked = (
        MarkedFrame(frame.start, frame.end, frame.count, shrink(frame.image), keep(frame))
        for frame in video.frames(sparse=True, packets=packets)
    )
    yield from prefetch(marked, video.cleanup)


class _SpanSampler:
    def __init__(self, video: Video, keep: Keep) -> None:
        self._video, self._keep = video, keep
        self._threads = parallel_frames(video.stream)
        self._own = threading.local()
        self._pool = ThreadPoolExecutor(self._threads, "cotag-decoder", self._equip)
        self._ahead = self._threads

    def frames(
        self, packets: Iterator[Packet]
    ) -> Generator[MarkedFrame, None, Iterator[Packet] | None]:
        """Yield frames, and return the packets that are left for the full pass, if any are."""
        video = self._video
        reader, origin, last = SpanReader(packets, float(video.tick)), video.origin, None
        cleanup = video.cleanup.enter_context(ExitStack())
        cleanup.callback(self._pool.shutdown, cancel_futures=True)
        with cleanup, suppress(SpanError):
            begun = self._buffered(map(self._begin, reader.spans()))
            firsts = ((span, future.result()) for span, future in begun)
            for last, future in self._buffered(map(self._continue, screen(firsts))):
                frames = future.result() if future else [last.first]
                reader.release(last.span)
                origin, video.position = video.origin, frames[-1].end
                yield from frames
            if last and last.span.last:
                video.finish()
                return None
        video.origin = origin
        return reader.rest()

    def _buffered(self, items: Iterator[T]) -> Iterator[T]:
        """The same items, each drawn some time before it is given."""
        waiting: deque[T] = deque()
        for item in items:
            waiting.append(item)
            while len(waiting) > self._ahead:
                yield waiting.popleft()
        yield from waiting

    def _begin(self, span: Span) -> tuple[Span, Future[MarkedFrame]]:
        if self._video.origin is None:
            self._video.origin = span.stamps[0] * self._video.tick
        fitting = BYTES_AHEAD // sum(packet.size for packet in span.packets)
        self._ahead = max(self._threads, min(fitting, SPANS_AHEAD * self._threads))
        return span, self._pool.submit(self._first, span)

    def _continue(
        self, screened: ScreenedSpan
    ) -> tuple[ScreenedSpan, Future[list[MarkedFrame]] | None]:
        if not screened.suspect:
            return screened, None
        search = self._search_intra if screened.span.all_intra else self._search_in_order
        return screened, self._pool.submit(search, screened)

    def _equip(self) -> None:
        self._own.decoder, self._own.shrink = SpanDecoder(self._video.stream), FrameShrinker()

    def _first(self, span: Span) -> MarkedFrame:
        """A span's intra frame, standing for all of it."""
        first = self._marked(span, 0, len(span.stamps) - 1, self._own.decoder.image(span, 0))
        first.uneventful = True
        return first

    def _search_in_order(self, screened: ScreenedSpan) -> list[MarkedFrame]:
        """Decode a span, until its bursts of bits are past and the picture has settled."""
        span, frames = screened.span, []
        count, event = len(span.stamps) - 1, last_event(span)
        step = max(1, round(CHECK_SECONDS * self._video.info.rate))
        checks = range(step if event is None else event + AFTER_EVENT, count - 1, step)
        for index, image in enumerate(self._own.decoder.images(span)):
            frames.append(self._marked(span, index, index + 1, image))
            after_cut = event is not None and index == checks.start
            if index in checks and is_settled(screened, frames[-1].small, after_cut=after_cut):
                frames[-1] = replace(self._marked(span, index, count, image), uneventful=True)
                break
        return frames

    def _search_intra(self, screened: ScreenedSpan) -> list[MarkedFrame]:
        """Decode a few frames of a span, and all those between two that a cut may separate."""
        span, following = screened.span, screened.following
        count = len(span.stamps) - 1

        def decoded(index: int, end: int) -> MarkedFrame:
            return self._marked(span, index, end, self._own.decoder.image(span, index))

        def divided(index: int, frame: MarkedFrame, after: MarkedFrame | None) -> list[MarkedFrame]:
            if frame.count == 1 or (after and not may_be_cut(frame.small, after.small, calmest)):
                return [frame]
            half = frame.count // 2
            second = decoded(index + half, index + frame.count)
            first = replace(frame, end=second.start, count=half)
            return divided(index, first, second) + divided(index + half, second, after)

        edges = sorted({count * step // INTRA_STEPS for step in range(INTRA_STEPS + 1)})
        end = self._video.time(span.stamps[edges[1]])
        steps = [replace(screened.first, end=end, count=edges[1], uneventful=False)]
        steps += itertools.starmap(decoded, itertools.pairwise(edges[1:]))
        ends = [marked.small for marked in (*steps, following or steps[-1])]
        calmest = float(jumps(halved(np.stack(ends)))[1:].min()) if len(steps) > 2 else 0
        return list(itertools.chain(*map(divided, edges, steps, [*steps[1:], following])))

    def _marked(self, span: Span, index: int, end: int, image: av.VideoFrame) -> MarkedFrame:
        """The frame at `index` in a span, standing for those up to `end`."""
        time = self._video.time
        frame = Frame(time(span.stamps[index]), time(span.stamps[end]), end - index, image)
        small = self._own.shrink(image)
        return MarkedFrame(frame.start, frame.end, frame.count, small, self._keep(frame))
