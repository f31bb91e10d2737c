"""A file's sound from a given time: all its streams, mixed into stereo without gaps."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer

from cotag.arrays import Floats

SAMPLE_RATE = 48_000
BLOCK = 1024
# A stream that is this many samples behind the others has ended, or has a gap.
LONGEST_LAG = 2 * SAMPLE_RATE
# The shares of a channel that go left and right, by the last letter of FFmpeg's name for it.
SIDES = {"L": (1, 0), "R": (0, 1)}
CENTRE = (0.5**0.5, 0.5**0.5)


def heard_streams(container: InputContainer) -> list[AudioStream]:
    """Every sound stream that can be decoded, but for translations of the first."""
    streams = [stream for stream in container.streams.audio if stream.cctx]
    stated = [stream.language for stream in streams if stream.language not in (None, "und")]
    return [stream for stream in streams if stream.language in (None, "und", *stated[:1])]


def read_sound(container: InputContainer, start: Fraction) -> Iterator[av.AudioFrame]:
    """The sound from `start` on the file's own clock, to its end."""
    gain = 1.0
    for samples in _mixed(container, start):
        # Streams that add up to more than full scale are turned down, and stay down.
        gain = min(gain, 1 / max(1.0, float(np.abs(samples).max())))
        yield _block(gain * samples)


def silence() -> av.AudioFrame:
    """A block to go on with where the sound has ended before the picture."""
    return _block(np.zeros((2, BLOCK), np.float32))


@dataclass
class _SoundTrack:
    """One stream on its way to stereo."""

    position: int | None = None
    """The sample of the mix at which its next block belongs."""
    kind: tuple[str, str, int] | None = None
    resampler: av.AudioResampler | None = None

    def stereo(self, block: av.AudioFrame) -> Floats:
        # Broadcasts change between stereo and surround, and a resampler takes one kind only.
        kind = block.layout.name, block.format.name, block.rate
        if not self.resampler or kind != self.kind:
            self.kind, self.resampler = kind, av.AudioResampler("flt", rate=SAMPLE_RATE)
        names = [channel.name for channel in block.layout.channels]
        shares = np.array([SIDES.get(name[-1], CENTRE) for name in names], np.float32)
        parts = [even.to_ndarray().ravel() for even in self.resampler.resample(block)]
        channels = np.concatenate([np.empty(0, np.float32), *parts]).reshape(-1, len(names))
        return (channels @ shares).T


def _mixed(container: InputContainer, start: Fraction) -> Iterator[Floats]:
    """The sum of the streams, each stretch as soon as all of them have passed it."""
    streams = heard_streams(container)
    tracks = {stream.index: _SoundTrack() for stream in streams}
    mix, sent = np.zeros((2, 0), np.float32), 0
    for index, block in _decoded(container, streams, start):
        track = tracks[index]
        if track.position is None:
            track.position = 0 if block.time is None else round((block.time - start) * SAMPLE_RATE)
        samples = track.stereo(block)
        track.position += samples.shape[1]
        # A stream that begins late is preceded by silence, which need not be held.
        while track.position - samples.shape[1] - sent > LONGEST_LAG:
            mix = _padded(mix, BLOCK)
            yield mix[:, :BLOCK]
            mix, sent = mix[:, BLOCK:], sent + BLOCK
        if (end := track.position - sent) > 0:
            mix, samples = _padded(mix, end), samples[:, -end:]
            mix[:, end - samples.shape[1] : end] += samples
        if (ready := min(each.position or 0 for each in tracks.values()) - sent) > 0:
            yield mix[:, :ready]
            mix, sent = mix[:, ready:], sent + ready
    if mix.size:
        yield mix


def _decoded(
    container: InputContainer, streams: list[AudioStream], start: Fraction
) -> Iterator[tuple[int, av.AudioFrame]]:
    # The sound of a damaged file may stop early; its picture goes on.
    with suppress(av.FFmpegError):
        if start - Fraction(container.start_time or 0, av.time_base) > 1:
            # Sound is stored up to a second away from its picture.
            container.seek(int((start - 1) * av.time_base))
        for packet in container.demux(streams):
            with suppress(av.InvalidDataError):
                yield from ((packet.stream.index, block) for block in packet.decode())


def _padded(samples: Floats, length: int) -> Floats:
    return np.pad(samples, ((0, 0), (0, max(0, length - samples.shape[1]))))


def _block(samples: Floats) -> av.AudioFrame:
    block = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples, np.float32), "fltp", "stereo")
    block.sample_rate = SAMPLE_RATE
    return block
