"""What stands in for the picture of a file that has only sound."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from cotag.arrays import Picture
from cotag.errors import CotagError
from cotag.media.decoding.header import ARTWORK
from cotag.media.decoding.video import open_container
from cotag.media.tracks import RATE, read_tracks

WIDTH, HEIGHT = 320, 180
BACKGROUND, WAVE = (32, 36, 44), (138, 180, 248)
BLOCK_SECONDS = 10
PEAK_SAMPLES = RATE // 50


@dataclass(frozen=True)
class Waveform:
    """A drawing of a recording's loudness, with the facts of its first track."""

    picture: Picture
    duration: Fraction
    codec: str
    channels: int
    rate: int


def has_only_sound(path: Path) -> bool:
    """Whether a file has sound, and no picture but perhaps a cover."""
    try:
        with open_container(path) as container:
            covers = all(stream.disposition & ARTWORK for stream in container.streams.video)
            return covers and bool(container.streams.audio)
    except CotagError:
        return False


def read_waveform(path: Path, on_share: Callable[[float], None]) -> Waveform:
    """Decode all of a recording, since many formats state their length only roughly."""
    peaks, samples = [], 0
    with open_container(path) as container:
        stated = (container.duration or 0) / av.time_base * RATE
        for block in read_tracks(container, 0, BLOCK_SECONDS):
            loudest = np.abs(block).max(axis=0)
            peaks.append(np.maximum.reduceat(loudest, range(0, len(loudest), PEAK_SAMPLES)))
            samples += len(loudest)
            on_share(samples / max(stated, samples))
        if not samples:
            raise CotagError(f"{path}: no sound could be decoded")
        first = next(stream.cctx for stream in container.streams.audio if stream.cctx)
        facts = first.codec.canonical_name, first.channels, first.sample_rate
    levels = np.concatenate(peaks)
    columns = np.maximum.reduceat(levels, np.arange(WIDTH) * len(levels) // WIDTH)
    heights = 0.005 + 0.8 * columns / (columns.max() or 1)
    drawn = np.abs(np.linspace(-1, 1, HEIGHT))[:, None] <= heights
    picture = np.where(drawn[..., None], WAVE, BACKGROUND).astype(np.uint8)
    return Waveform(picture, Fraction(samples, RATE), *facts)
