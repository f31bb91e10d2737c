"""From a file's sound tracks to sentences, a few minutes at a time."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import partial
from typing import TypeVar

import numpy as np

from cotag.arrays import Floats
from cotag.extractors.passages import (
    LONGEST_PAUSE,
    Passage,
    Word,
    ends_sentence,
    sentences,
    shared_seconds,
    spoken,
)
from cotag.extractors.speech.voice import (
    FRAME,
    VOICE,
    Utterance,
    find_utterances,
    levelled,
    pack,
    unpack,
    voice_probabilities,
)
from cotag.extractors.speech.whisper import Transcription, Whisper
from cotag.media.tracks import RATE

# Sound is read in blocks of this many seconds, and held until its speech fills a batch of windows
# or all tracks together are this many samples long.
BLOCK_SECONDS = 32
MOST_HELD = 600 * RATE
# Tracks that correlate this well are copies.
SAME_SOUND = 0.95
# Sentences at one time whose letters are this alike were picked up by two microphones.
SAME_SENTENCE = 0.8
# Whisper skips or translates speech in a window's second language. An utterance of this length
# with fewer or less likely words is transcribed again by itself.
WORTH_REPEATING = 3 * RATE
FEWEST_LETTERS_PER_SECOND, DOUBTFUL = 2, 0.45
# Subtitles are a transcript if they have this share of the heard words within so many seconds.
# Speech is then left out if they are on screen for this share of it.
AGREEMENT, DRIFT, SUBTITLED = 0.6, 4.0, 0.7
PULSE_SECONDS = 5
# A word's start is moved past silence, but no nearer to its end than this many seconds.
SHORTEST_WORD = 0.1
# A sentence takes up to this many seconds of the pause after it.
TAIL = 0.25

T = TypeVar("T")


@dataclass
class _HeldTrack:
    """What is held of one sound track."""

    samples: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    voice: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    start: float = 0.0
    """The time of the first sample."""
    subtitled: Sequence[Passage] = ()
    """Subtitles that have proved to be a transcript of this track."""
    languages: Counter[str] = field(default_factory=Counter)
    words: list[tuple[str, Word]] = field(default_factory=list)
    """Words that are in no passage yet, each with its language."""

    def extend(self, samples: Floats) -> None:
        samples = levelled(samples)
        self.samples = np.concatenate([self.samples, samples])
        self.voice = np.concatenate([self.voice, voice_probabilities(samples)])

    def windows(self, length: int) -> list[list[Utterance]]:
        utterances = find_utterances(self.voice[: -(-length // FRAME)], length)
        return pack(each for each in utterances if not self._is_subtitled(each))

    def drop(self, length: int) -> None:
        self.samples, self.voice = self.samples[length:], self.voice[length // FRAME :]
        self.start += length / RATE

    def _is_subtitled(self, utterance: Utterance) -> bool:
        start, end = self.start + utterance.start / RATE, self.start + utterance.end / RATE
        return shared_seconds(self.subtitled, start, end) >= SUBTITLED * (end - start)


def transcribe(
    blocks: Iterable[Floats],
    start: float,
    whisper: Whisper,
    subtitles: Sequence[Sequence[Passage]] = (),
    pulse: Callable[[], None] = lambda: None,
) -> Iterator[tuple[list[Passage], float]]:
    """Sentences, and each time the second before which all sentences have now been given.

    `blocks` are tracks × samples from the second `start`, each `BLOCK_SECONDS` long. Once one
    version of the `subtitles` agrees with what is heard, the speech that it covers is left out;
    a translation never does. `pulse` is called every few seconds.
    """
    tracks: list[_HeldTrack] = []
    for block in itertools.chain(blocks, [None]):
        if block is not None:
            tracks = tracks or [_HeldTrack(start=start) for _ in block]
            for track, samples in zip(tracks, _without_copies(block), strict=True):
                track.extend(samples)
        if not tracks:
            return
        pulse()
        length = len(tracks[0].samples) if block is None else _ready(tracks, whisper.batch)
        if length:
            for track in tracks:
                heard = _pulsing(partial(_hear, track, length, whisper), pulse)
                track.subtitled = track.subtitled or _agreeing(subtitles, [w for _, w in heard])
                track.words += heard
                track.drop(length)
        if length or block is None:
            yield _finished(tracks, last=block is None)


def _pulsing(work: Callable[[], T], pulse: Callable[[], None]) -> T:
    """A large model on a slow machine takes minutes for a batch, which must not pass for a hang."""
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(work)
        while not wait([result], PULSE_SECONDS).done:
            pulse()
    return result.result()


def _agreeing(subtitles: Sequence[Sequence[Passage]], heard: list[Word]) -> Sequence[Passage]:
    """The first version that has most of the heard words at about their time, if any does."""

    def agrees(version: Sequence[Passage]) -> bool:
        times = defaultdict(list)
        for word in (word for passage in version for word in passage.words):
            times[_bare(word)].append(word.start)
        found = sum(any(abs(t - word.start) < DRIFT for t in times[_bare(word)]) for word in heard)
        return found >= AGREEMENT * len(heard) > 0

    return next(filter(agrees, subtitles), ())


def _bare(word: Word) -> str:
    return "".join(filter(str.isalnum, word.text.casefold()))


def _without_copies(block: Floats) -> Floats:
    """The tracks, with silence in place of those that repeat an earlier one."""
    products = block @ block.T
    sizes = np.sqrt(products.diagonal())
    copies = np.tril(np.abs(products) > SAME_SOUND * np.outer(sizes, sizes), -1).any(axis=1)
    return np.where(copies[:, None], np.float32(0), block)


def _ready(tracks: list[_HeldTrack], batch: int) -> int:
    """How many of the held samples to transcribe now. The last window may yet be filled."""
    held = len(tracks[0].samples)
    windows = max((track.windows(held) for track in tracks), key=len)
    if not windows:
        # The end may be the soft beginning of a word.
        return max(0, held - RATE) // FRAME * FRAME
    if len(windows) > batch:
        return windows[batch][0].start // FRAME * FRAME
    if held * len(tracks) < MOST_HELD or held < 2 * BLOCK_SECONDS * RATE:
        return 0
    last = windows[-1][-1]
    return (last.start if last.end == held else held) // FRAME * FRAME


def _hear(track: _HeldTrack, length: int, whisper: Whisper) -> list[tuple[str, Word]]:
    """The words in the first `length` held samples, each with its language."""
    found: dict[Utterance, list[tuple[str, Word]]] = {}
    windows = track.windows(length)
    while windows:
        sound = [np.concatenate([track.samples[u.start : u.end] for u in w]) for w in windows]
        again = []
        for window, result in zip(windows, whisper.transcribe(sound, track.languages), strict=True):
            missed = []
            for utterance, (words, chances) in zip(window, _dealt(window, result), strict=True):
                found[utterance] = [
                    (result.language, _placed(word, track.voice, track.start)) for word in words
                ]
                if len(window) > 1 and _doubtful(utterance, words, chances):
                    missed.append([utterance])
            again += missed
        windows = again
    return [word for words in found.values() for word in words]


def _dealt(window: list[Utterance], result: Transcription) -> list[tuple[list[Word], list[float]]]:
    """Each utterance's words, with times in the held samples, and their probabilities."""
    dealt: list[tuple[list[Word], list[float]]] = [([], []) for _ in window]
    for word, probability in zip(result.words, result.probabilities, strict=True):
        number, start, end = unpack(window, word.start, word.end)
        dealt[number][0].append(Word(word.text, start, end))
        dealt[number][1].append(probability)
    return dealt


def _doubtful(utterance: Utterance, words: list[Word], probabilities: list[float]) -> bool:
    letters = sum(len(word.text.encode()) for word in words)
    return len(utterance) >= WORTH_REPEATING and (
        letters < FEWEST_LETTERS_PER_SECOND * len(utterance) / RATE
        or float(np.mean(probabilities)) < DOUBTFUL
    )


def _placed(word: Word, voice: Floats, start: float) -> Word:
    """The word on the file's clock, starting after any silence that Whisper counted towards it."""
    first, last = (int(time * RATE / FRAME) for time in (word.start, word.end - SHORTEST_WORD))
    voiced = voice[first : max(first, last)] >= VOICE
    onsets = np.flatnonzero(voiced[1:] & ~voiced[:-1])
    begins = (first + 1 + int(onsets[-1])) * FRAME / RATE if len(onsets) else word.start
    return Word(word.text, round(start + begins, 2), round(start + word.end, 2))


def _finished(tracks: list[_HeldTrack], last: bool) -> tuple[list[Passage], float]:
    """Take the sentences that begin before any that may still go on."""
    reached = tracks[0].start
    found = [_sentences(track.words, reached) for track in tracks]
    open_ended = [
        said[-1].words[0].start
        for said in found
        if said
        and not ends_sentence(said[-1].text)
        and reached - said[-1].words[-1].end < LONGEST_PAUSE
    ]
    done = reached if last else min(open_ended, default=reached)
    passages: list[Passage] = []
    for track, said in zip(tracks, found, strict=True):
        whole = [each for each in said if last or each.words[0].start < done]
        del track.words[: sum(len(each.words) for each in whole)]
        passages += [each for each in whole if not any(_same(each, other) for other in passages)]
    return passages, done


def _sentences(words: list[tuple[str, Word]], reached: float) -> list[Passage]:
    found = [
        spoken(sentence, language)
        for language, run in itertools.groupby(words, lambda pair: pair[0])
        for sentence in sentences(word for _, word in run)
    ]
    # Whisper's words end early, and a cut there would clip the last one.
    limits = [*(each.words[0].start for each in found[1:]), reached]
    return [
        replace(each, end=round(max(end, min(end + TAIL, limit)), 2))
        for each, limit in zip(found, limits, strict=False)
        for end in [each.end or 0]
    ]


def _same(one: Passage, other: Passage) -> bool:
    overlap = one.words[0].start < other.words[-1].end and other.words[0].start < one.words[-1].end
    return overlap and SequenceMatcher(None, one.text, other.text, False).ratio() >= SAME_SENTENCE
