"""A frame or two a second and those of given times, with as little decoding as a stream allows."""

import bisect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import av

from cotag.media.decoding.spans import Span, SpanDecoder, SpanError, SpanReader, has_spans
from cotag.media.decoding.video import Frame, Video, open_video

# Seconds between samples, and between intra frames that can serve as the samples.
STEP, LONGEST_STEP = 0.5, 1.1
# Stored times are rounded.
ROUNDING = 1e-4

ItemTimes = tuple[float, float, float]
"""A stretch of video: its start, its end and the time of its keyframe."""


@dataclass(frozen=True)
class SampledFrame:
    """A frame, its time in seconds, and whether it is an item's keyframe or stands for one."""

    time: float
    image: av.VideoFrame
    is_key: bool


def sample_frames(video: Video, items: Sequence[ItemTimes], start: float) -> Iterator[SampledFrame]:
    """The samples from the second `start` on."""
    packets = video.decoder.packets()
    if has_spans(video.stream):
        reader, decoder = SpanReader(packets, float(video.tick)), SpanDecoder(video.stream)
        with suppress(SpanError):
            for span in reader.spans():
                if video.origin is None:
                    video.origin = span.stamps[0] * video.tick
                times = [float(video.time(stamp)) for stamp in span.stamps]
                if times[-1] - times[0] > LONGEST_STEP:
                    break
                if times[-1] > start:
                    yield from _of_span(decoder, span, times, items, start)
                    start = times[-1]
                if span.last:
                    return
                reader.release(span)
        packets = reader.rest()
    yield from _of_frames(
        _from(video, video.frames(sparse=True, packets=packets), start), items, start
    )


def _of_span(
    decoder: SpanDecoder, span: Span, times: list[float], items: Sequence[ItemTimes], start: float
) -> list[SampledFrame]:
    """The intra frame, and the keyframes of the items that begin after it."""
    keyed = _keyed_between(items, max(times[0], start), times[-1])
    later = {
        bisect.bisect(times, key + ROUNDING) - 1 for first, _, key in keyed if first > times[0]
    }
    is_key = len(later) < len(keyed) or 0 in later
    samples = [SampledFrame(max(times[0], start), decoder.image(span, 0), is_key)]
    if later := later - {0}:
        wanted = zip(range(max(later) + 1), decoder.images(span), strict=False)
        samples += [SampledFrame(times[at], image, True) for at, image in wanted if at in later]
    return samples


def _of_frames(
    frames: Iterator[Frame], items: Sequence[ItemTimes], start: float
) -> Iterator[SampledFrame]:
    due = start
    for frame in frames:
        time, end = max(float(frame.start), start), float(frame.end)
        is_key = bool(_keyed_between(items, time, end))
        if is_key or end > due:
            yield SampledFrame(time, frame.image, is_key)
            due = time + STEP


def _keyed_between(items: Sequence[ItemTimes], start: float, end: float) -> Sequence[ItemTimes]:
    first, stop = (
        bisect.bisect(items, t - ROUNDING, key=lambda item: item[2]) for t in (start, end)
    )
    return items[first:stop]


def _from(video: Video, frames: Iterator[Frame], start: float) -> Iterator[Frame]:
    """The frames, but by seeking if `start` is far ahead and the file allows it."""
    first = next(frames)
    if start > first.end + LONGEST_STEP:
        with open_video(video.path) as again:
            if found := again.seek(video.origin or Fraction(0), Fraction(start)):
                again.skip_until(again.info.duration)
                yield from found
                return
    yield first
    yield from frames
