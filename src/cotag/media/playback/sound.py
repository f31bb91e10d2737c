"""A file's sound for a browser: all its streams, mixed into stereo and encoded as AAC."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer

from cotag.arrays import Floats
from cotag.media.tracks import Mixdown, clock_origin, read_tracks

SAMPLE_RATE = 48_000
BLOCK_SECONDS = 0.1
# AAC begins this many samples before its first, and a time below 0 would shift the picture too.
PRIMING = 1024
# The shares of a channel that go left and right, by the last letter of FFmpeg's name for it.
SIDES = {"L": (1, 0), "R": (0, 1)}
CENTRE = (0.5**0.5, 0.5**0.5)


def heard_streams(container: InputContainer) -> list[AudioStream]:
    """Every sound stream that can be decoded, but for translations of the first."""
    streams = [stream for stream in container.streams.audio if stream.cctx]
    stated = [stream.language for stream in streams if stream.language not in (None, "und")]
    return [stream for stream in streams if stream.language in (None, "und", *stated[:1])]


class SoundEncoder:
    """Writes a container's sound, from `start` seconds on, as a stream of an output."""

    def __init__(
        self, output: OutputContainer, source: InputContainer, start: float, seekable: bool = True
    ) -> None:
        self._output = output
        self._stream = output.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="stereo")
        if seekable and start > 1:
            # `read_tracks` would read any MPEG stream from its beginning.
            with suppress(av.FFmpegError):
                source.seek(int((clock_origin(source) + start - 1) * av.time_base))
        self._blocks = _mixed(source, start + PRIMING / SAMPLE_RATE)
        self._written = PRIMING

    def add_block(self) -> bool:
        """Write the next block; False if the sound has ended, so that it was silence."""
        samples = next(self._blocks, None)
        heard = np.zeros((2, PRIMING)) if samples is None else samples
        block = av.AudioFrame.from_ndarray(np.array(heard, np.float32, order="C"), "fltp", "stereo")
        block.sample_rate, block.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
        block.pts = self._written
        self._written += block.samples
        self._output.mux(self._stream.encode(block))
        return samples is not None

    def add_until(self, seconds: Fraction) -> None:
        while self._written < seconds * SAMPLE_RATE:
            self.add_block()

    def finish(self) -> None:
        self._output.mux(self._stream.encode())


def _mixed(container: InputContainer, start: float) -> Iterator[Floats]:
    stereo, gain = Mixdown(SAMPLE_RATE, (2,), _stereo, BLOCK_SECONDS), 1.0
    for tracks in read_tracks(container, start, BLOCK_SECONDS, stereo, heard_streams(container)):
        samples = tracks.sum(axis=0).T
        # Streams that add up to more than full scale are turned down, and stay down.
        gain = min(gain, 1 / max(1.0, float(np.abs(samples).max())))
        yield gain * samples


def _stereo(channels: Floats, layout: av.AudioLayout) -> Floats:
    """No channel is left out, since recorders call any eight channels "7.1"."""
    shares = [SIDES.get(channel.name[-1], CENTRE) for channel in layout.channels]
    return channels @ np.array(shares, np.float32)
