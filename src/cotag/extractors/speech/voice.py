"""Finds where someone speaks, and packs those stretches into Whisper's windows.

Whisper costs the same for any sound up to 30 seconds, and invents words on music and silence.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from faster_whisper.vad import get_vad_model

from cotag.arrays import Floats
from cotag.media.tracks import RATE

WINDOW = 30 * RATE
# The voice detector gives one probability for this many samples.
FRAME = 512
# Speech is a run of frames above the lower probability that reaches the higher one.
MAYBE_VOICE, VOICE = 0.25, 0.5
SHORTEST_VOICE = RATE // 8
# Kept before and after each run, for soft beginnings and ends of words.
MARGIN = RATE // 4
# Quieter sound is not worth the voice detector's time: about -70 dB.
SILENCE = 3e-4
# Quiet recordings are raised to this peak, by at most 30 dB.
PEAK, LARGEST_GAIN = 0.5, 32


@dataclass(frozen=True, slots=True)
class Utterance:
    """A stretch of speech without a long pause, as sample numbers."""

    start: int
    end: int

    def __len__(self) -> int:
        return self.end - self.start


def levelled(samples: Floats) -> Floats:
    """The samples, louder if they were recorded low."""
    peak = float(np.abs(samples).max(initial=0))
    return samples * min(PEAK / peak, LARGEST_GAIN) if SILENCE < peak < PEAK else samples


def voice_probabilities(samples: Floats) -> Floats:
    """For each frame, Silero's probability that it holds a voice."""
    frames = np.pad(samples, (0, -len(samples) % FRAME))
    if np.abs(frames).max(initial=0) <= SILENCE:
        return np.zeros(len(frames) // FRAME, np.float32)
    return np.asarray(get_vad_model()(frames), np.float32).ravel()


def find_utterances(voice: Floats, length: int) -> list[Utterance]:
    """The speech in `length` samples with these voice probabilities. Each part fits a window."""
    edges = np.flatnonzero(np.diff(voice > MAYBE_VOICE, prepend=False, append=False))
    found: list[Utterance] = []
    for first, last in edges.reshape(-1, 2).tolist():
        if voice[first:last].max() < VOICE or (last - first) * FRAME < SHORTEST_VOICE:
            continue
        start, end = max(0, first * FRAME - MARGIN), min(length, last * FRAME + MARGIN)
        if found and start <= found[-1].end:
            start = found.pop().start
        found.append(Utterance(start, end))
    return [part for utterance in found for part in _split(utterance, voice)]


def _split(utterance: Utterance, voice: Floats) -> Iterator[Utterance]:
    """Cut long speech at the clearest pause in the last third of each window."""
    start = utterance.start
    while utterance.end - start > WINDOW:
        first, last = (start + 2 * WINDOW // 3) // FRAME, (start + WINDOW) // FRAME
        pauses = np.convolve(voice[first:last], np.ones(5), "valid")
        cut = (first + 2 + int(pauses.argmin())) * FRAME
        yield Utterance(start, cut)
        start = cut
    yield Utterance(start, utterance.end)


def pack(utterances: Iterable[Utterance]) -> list[list[Utterance]]:
    """Fill windows with utterances, in order."""
    windows: list[list[Utterance]] = []
    for utterance in utterances:
        if not windows or sum(map(len, windows[-1])) + len(utterance) > WINDOW:
            windows.append([])
        windows[-1].append(utterance)
    return windows


def unpack(window: list[Utterance], start: float, end: float) -> tuple[int, float, float]:
    """For a word's times in a packed window: its utterance's number, and its times outside.

    Whisper counts a pause towards the word that follows, so a word is placed by its end.
    """
    ends = np.cumsum([len(utterance) for utterance in window]) / RATE
    inside = max((start + end) / 2, end - 1.5 * MARGIN / RATE)
    number = min(int(np.searchsorted(ends, inside)), len(window) - 1)
    first, last = window[number].start / RATE, window[number].end / RATE
    shift = last - float(ends[number])
    return number, min(max(start + shift, first), last), max(min(end + shift, last), first)
