"""A video's sound from a given time, as stereo without gaps."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import av
import numpy as np
from av.container import InputContainer

SAMPLE_RATE = 48_000
SILENT_BLOCK = 1024


def read_sound(container: InputContainer, start: Fraction) -> Iterator[av.AudioFrame]:
    """The first sound track from `start` on the file's own clock, and then endless silence."""
    # The sound of a damaged file may stop early; its picture goes on.
    with suppress(av.FFmpegError):
        yield from _resampled(_decoded(container, start), start)
    while True:
        yield _silence(SILENT_BLOCK)


def _decoded(container: InputContainer, start: Fraction) -> Iterator[av.AudioFrame]:
    stream = next(audio for audio in container.streams.audio if audio.cctx)
    if start - Fraction(container.start_time or 0, av.time_base) > 1:
        # Sound is stored up to a second away from its picture.
        container.seek(int((start - 1) * av.time_base))
    for packet in container.demux(stream):
        with suppress(av.InvalidDataError):
            yield from packet.decode()


def _resampled(blocks: Iterator[av.AudioFrame], start: Fraction) -> Iterator[av.AudioFrame]:
    """Cut off what comes before `start`, and pad the track where it begins after it."""
    early = None
    # Broadcasts change between stereo and surround, and a resampler takes one kind only.
    for _, run in itertools.groupby(blocks, lambda b: (b.layout.name, b.format.name, b.rate)):
        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        for block in run:
            if early is None:
                early = 0 if block.time is None else round((start - block.time) * SAMPLE_RATE)
                while early < 0:
                    length = min(-early, SILENT_BLOCK)
                    early += length
                    yield _silence(length)
            for even in resampler.resample(block):
                if early < even.samples:
                    yield _block(np.ascontiguousarray(even.to_ndarray()[:, early:], np.float32))
                early = max(0, early - even.samples)


def _silence(samples: int) -> av.AudioFrame:
    return _block(np.zeros((2, samples), np.float32))


def _block(samples: np.typing.NDArray[np.float32]) -> av.AudioFrame:
    block = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
    block.sample_rate = SAMPLE_RATE
    return block
