"""Whisper on CTranslate2: from windows of sound to timed words."""

import zlib
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from typing import Any

import joblib
import numpy as np
from ctranslate2 import StorageView
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer

from cotag.arrays import Floats
from cotag.detectors.zero_shot.devices import on_gpu
from cotag.extractors.passages import Word
from cotag.extractors.speech.models import converted
from cotag.extractors.speech.voice import WINDOW
from cotag.media.tracks import RATE

# Windows decoded together share each pass over the weights, but each holds up to 110 MB.
CPU_BATCH, GPU_BATCH = 4, 16
MAX_THREADS = 8
SAMPLES_PER_FEATURE = 160
# Nobody speaks faster, so a longer result is a loop.
TOKENS_PER_SECOND, MAX_TOKENS = 14, 440
# Whisper's own rules: text that compresses this well is a loop, and a window holds no speech
# if the model says so and is unsure of its words too.
LOOP_COMPRESSION = 2.4
NO_SPEECH, UNSURE = 0.6, -1.0
# The weight of a language that has not been heard in a file, beside one that is all there was.
NEW_LANGUAGE = 0.1


@dataclass(frozen=True)
class Transcription:
    """The words of one window, with times from its start, and the probability of each."""

    language: str
    words: list[Word]
    probabilities: list[float]


class Whisper:
    """A Whisper model, named as on the hub or by its folder."""

    def __init__(self, name: str, device: str = "auto") -> None:
        self._name, self._gpu = name, on_gpu(device)
        self._cores = min(joblib.cpu_count(), MAX_THREADS)
        self._workers = 0
        self.batch = GPU_BATCH if self._gpu else CPU_BATCH

    def transcribe(self, windows: Sequence[Floats], heard: Counter[str]) -> list[Transcription]:
        """Transcribe windows of up to 30 seconds.

        `heard` counts the samples of each language in the file so far, and is updated. It decides
        where a window is too short to tell.
        """
        results: list[Transcription] = []
        for first in range(0, len(windows), self.batch):
            batch = windows[first : first + self.batch]
            # Two halves on half the cores each are faster than all on all.
            self._load(workers=1 if self._gpu else min(2, len(batch), self._cores))
            size = -(-len(batch) // self._workers)
            parts = [batch[start : start + size] for start in range(0, len(batch), size)]
            with ThreadPoolExecutor(self._workers) as threads:
                results += chain(*threads.map(lambda part: self._transcribe(part, heard), parts))
            for window, result in zip(batch, results[first:], strict=True):
                heard[result.language] += len(window)
        return results

    def _load(self, workers: int) -> None:
        if workers != self._workers:
            self._whisper: Any = None
            self._whisper = WhisperModel(
                str(converted(self._name)),
                device="cuda" if self._gpu else "cpu",
                compute_type="auto" if self._gpu else "int8",
                cpu_threads=self._cores // workers,
                num_workers=workers,
            )
            self._workers = workers

    def _transcribe(self, windows: Sequence[Floats], heard: Counter[str]) -> list[Transcription]:
        # One at a time, because the encoder's attention is large.
        encoded = [self._encode(window) for window in windows]
        multilingual = self._whisper.model.is_multilingual
        languages = [self._language(states, heard) if multilingual else "en" for states in encoded]
        vocabulary = self._whisper.hf_tokenizer
        tokenizers = [Tokenizer(vocabulary, multilingual, "transcribe", each) for each in languages]
        longest = max(map(len, windows))
        results = self._generate(np.concatenate(encoded), tokenizers, longest)
        return [
            self._timed(*each) for each in zip(results, encoded, tokenizers, windows, strict=True)
        ]

    def _encode(self, window: Floats) -> Floats:
        padded = np.pad(window, (0, WINDOW - len(window)))
        features = self._whisper.feature_extractor(padded, padding=0)
        return np.array(self._whisper.model.encode(_view(features[None]), to_cpu=True))

    def _language(self, states: Floats, heard: Counter[str]) -> str:
        (found,) = self._whisper.model.detect_language(_view(states))
        total = heard.total() or 1
        chances = {token.strip("<|>"): chance for token, chance in found}
        return str(max(chances, key=lambda c: chances[c] * (NEW_LANGUAGE + heard[c] / total)))

    def _generate(self, states: Floats, tokenizers: list[Any], samples: int, **options: Any) -> Any:
        return self._whisper.model.generate(
            _view(states),
            [[*tokenizer.sot_sequence, tokenizer.no_timestamps] for tokenizer in tokenizers],
            # CTranslate2 generates half of this at most.
            max_length=2 * min(MAX_TOKENS // 2, (samples // RATE + 2) * TOKENS_PER_SECOND),
            return_scores=True,
            return_no_speech_prob=True,
            **{"beam_size": 1} | options,
        )

    def _timed(self, result: Any, states: Floats, tokenizer: Any, window: Floats) -> Transcription:
        if _loops(tokenizer.decode(result.sequences_ids[0])):
            (result,) = self._generate(
                states, [tokenizer], len(window), beam_size=5, no_repeat_ngram_size=6
            )
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        if not tokens or (result.no_speech_prob > NO_SPEECH and result.scores[0] < UNSURE):
            return Transcription(tokenizer.language_code, [], [])
        frames = len(window) // SAMPLES_PER_FEATURE
        (aligned,) = self._whisper.find_alignment(tokenizer, [tokens], _view(states), frames)
        words: list[Word] = []
        probabilities: list[float] = []
        for each in aligned:
            text: str = each["word"]
            # Punctuation belongs to the word before.
            if words and not any(map(str.isalnum, text)):
                words[-1] = Word(words[-1].text + text, words[-1].start, words[-1].end)
            else:
                words.append(Word(text, float(each["start"]), float(each["end"])))
                probabilities.append(float(each["probability"]))
        return Transcription(tokenizer.language_code, words, probabilities)


def _view(array: Floats) -> Any:
    return StorageView.from_array(np.ascontiguousarray(array))


def _loops(text: str) -> bool:
    data = text.encode()
    return len(data) > LOOP_COMPRESSION * len(zlib.compress(data))
