"""Every sound track of a file as samples on the picture's clock, in flat memory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.format import Flags

from cotag.arrays import Floats
from cotag.media.decoding.header import main_stream

RATE = 16_000
# Timestamps round, so only a larger difference, in seconds, is a hole in the sound.
JITTER = 0.1
# In broadcast and disc streams a longer leap, in seconds, is a splice.
SPLICE = 10
# A track that is this many seconds behind the others has ended, or starts later.
LONGEST_LAG = 30


@dataclass(frozen=True)
class Mixdown:
    """What a track is made into."""

    rate: int
    shape: tuple[int, ...]
    """Of one sample: `()` for mono."""
    mix: Callable[[Floats, av.AudioLayout], Floats]
    """Takes samples × channels."""
    seconds: float
    """The least that is mixed at a time."""


MONO = Mixdown(RATE, (), lambda channels, _: _mono(channels), 1)


def clock_origin(container: InputContainer) -> float:
    """The time of the first frame on the file's own clock, or of the first sound."""
    stream = main_stream(container)
    if stream is None or stream.start_time is None:
        return (container.start_time or 0) / av.time_base
    return float(stream.start_time * stream.time_base)


def read_tracks(
    container: InputContainer,
    start: float,
    seconds: float,
    mixdown: Mixdown = MONO,
    streams: Sequence[AudioStream] = (),
) -> Iterator[Floats]:
    """Blocks of tracks × samples from `start`, each `seconds` long but for the last.

    Holes in a track, and parts that cannot be decoded, are silence.
    Without `streams`, all are read.
    """
    streams = streams or [stream for stream in container.streams.audio if stream.cctx]
    if not streams:
        return
    origin, size = clock_origin(container) + start, round(seconds * mixdown.rate)
    spliced = Flags.ts_discont in Flags(container.format.flags)
    # After a splice, timestamps no longer say where in the file a time is.
    if start > 1 and not spliced:
        with suppress(av.FFmpegError):
            container.seek(int((origin - 1) * av.time_base))
    tracks = {stream.index: _TrackSamples(origin, spliced, mixdown) for stream in streams}

    # The sound of a damaged file may stop early.
    with suppress(av.FFmpegError):
        for packet in container.demux(*streams):
            with suppress(av.FFmpegError):
                for frame in packet.decode():
                    assert isinstance(frame, av.AudioFrame)
                    tracks[packet.stream_index].add(frame)
            while _ready(list(tracks.values()), mixdown.rate) >= size:
                yield np.stack([track.take(size) for track in tracks.values()])
    for track in tracks.values():
        track.flush()
    while (left := max(track.length for track in tracks.values())) > 0:
        yield np.stack([track.take(min(size, left)) for track in tracks.values()])


def _ready(tracks: list["_TrackSamples"], rate: int) -> int:
    lengths = [track.length for track in tracks]
    return max(min(lengths), max(lengths) - LONGEST_LAG * rate)


class _TrackSamples:
    """One stream's samples that have been decoded and not yet taken."""

    def __init__(self, origin: float, spliced: bool, mixdown: Mixdown) -> None:
        self._origin, self._spliced, self._mixdown = origin, spliced, mixdown
        self._kind: tuple[str, str, int] | None = None
        self._resampler: av.AudioResampler | None = None
        self._expected: float | None = None
        self._mixed: list[tuple[int, Floats]] = []
        """Runs of samples, each with its position."""
        self._position = self._taken = 0

    @property
    def length(self) -> int:
        return self._position - self._taken

    def add(self, frame: av.AudioFrame) -> None:
        self._follow_clock(frame)
        # Broadcasts change between stereo and surround, and a resampler takes one kind only.
        kind = (frame.layout.name, frame.format.name, frame.rate)
        if self._resampler is None or kind != self._kind:
            self.flush()
            self._kind = kind
            rate, seconds = self._mixdown.rate, self._mixdown.seconds
            self._resampler = av.AudioResampler("flt", None, rate, frame_size=round(seconds * rate))
        frame.pts = None
        self._store(self._resampler.resample(frame))

    def flush(self) -> None:
        if self._resampler is not None:
            self._store(self._resampler.resample(None))
            self._resampler = None

    def take(self, count: int) -> Floats:
        block = np.zeros((count, *self._mixdown.shape), np.float32)
        for position, samples in self._mixed:
            offset = position - self._taken
            part = samples[max(0, -offset) : max(0, count - offset)]
            block[max(0, offset) :][: len(part)] = part
        self._taken += count
        self._mixed = [run for run in self._mixed if run[0] + len(run[1]) > self._taken]
        return block

    def _follow_clock(self, frame: av.AudioFrame) -> None:
        """Leave a hole where the stream has one."""
        expected = self._expected
        time = (expected or 0.0) if frame.time is None else frame.time
        self._expected = time + frame.samples / frame.rate
        if expected is None:
            self._position = round((time - self._origin) * self._mixdown.rate)
        elif time - expected > JITTER and not (self._spliced and time - expected > SPLICE):
            self.flush()
            self._position += round((time - expected) * self._mixdown.rate)
        elif abs(time - expected) <= JITTER:
            # Small differences must not add up unseen.
            self._expected += expected - time

    def _store(self, frames: list[av.AudioFrame]) -> None:
        for frame in frames:
            if self._position + frame.samples > self._taken:
                channels = frame.to_ndarray().reshape(frame.samples, -1).astype(np.float32)
                finite = np.nan_to_num(channels, posinf=0, neginf=0)
                self._mixed.append((self._position, self._mixdown.mix(finite, frame.layout)))
            self._position += frame.samples


def _mono(channels: Floats) -> Floats:
    """Samples × channels mixed so that a lone channel keeps its level and none cancels another."""
    products = channels.T @ channels
    loudest = products.diagonal().argmax()
    likeness = products[loudest] / (products[loudest, loudest] or 1)
    signs = np.where(likeness < -0.5, -1, 1)
    mixed: Floats = channels @ (signs / max(1, likeness @ signs)).astype(np.float32)
    return mixed
