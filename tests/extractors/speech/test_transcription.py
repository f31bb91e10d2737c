"""Tones stand for words here, so that every word's time is known."""

import numpy as np
import pytest

from cotag.extractors.passages import Word, spoken
from cotag.extractors.speech import transcription
from cotag.extractors.speech.transcription import BLOCK_SECONDS, transcribe
from cotag.extractors.speech.voice import FRAME, WINDOW
from cotag.extractors.speech.whisper import Transcription
from cotag.media.tracks import RATE
from tests.media.recordings import silence, tone

VOCABULARY = {400: " river", 800: " rising", 1200: " today.", 1600: " Fluss"}


def loud(samples):
    frames = np.pad(samples, (0, -len(samples) % FRAME)).reshape(-1, FRAME)
    return np.float32(np.abs(frames).max(axis=1) > 0.05)


@pytest.fixture(autouse=True)
def any_sound_is_a_voice(monkeypatch):
    monkeypatch.setattr(transcription, "voice_probabilities", loud)


class ToneWhisper:
    """Like Whisper, it hears only the language that a window begins with."""

    batch = 2

    def __init__(self):
        self.windows = []

    def transcribe(self, windows, heard):
        self.windows += map(len, windows)
        return [self._window(window) for window in windows]

    def _window(self, window):
        edges = np.flatnonzero(np.diff(loud(window), prepend=0, append=0)) * FRAME
        words = []
        for start, end in edges.reshape(-1, 2):
            hertz = np.abs(np.fft.rfft(window[start:end], RATE)).argmax()
            words.append(Word(VOCABULARY[round(hertz / 400) * 400], start / RATE, end / RATE))
        german = words[0].text == " Fluss"
        words = [word for word in words if (word.text == " Fluss") == german]
        return Transcription("de" if german else "en", words, [0.9] * len(words))


def recording(seconds, starts, tones=(400, 800, 1200)):
    """Silence, with a sentence of 0.6 seconds a word at each start."""
    samples = silence(seconds)
    sentence = np.concatenate([part for f in tones for part in (tone(f, 0.4), silence(0.2))])
    for start in starts:
        samples[round(start * RATE) :][: len(sentence)] = sentence
    return samples


def pieces(*tracks, start=0.0, whisper=None, **options):
    sound, size = np.stack(tracks)[:, round(start * RATE) :], BLOCK_SECONDS * RATE
    blocks = (sound[:, n : n + size] for n in range(0, sound.shape[1], size))
    return list(transcribe(blocks, start, whisper or ToneWhisper(), **options))


def said(*tracks, **options):
    return [passage for passages, _ in pieces(*tracks, **options) for passage in passages]


def test_scattered_sentences_share_a_window_and_keep_their_times():
    starts, whisper = [3, 31, 95.5, 200], ToneWhisper()
    found = said(recording(300, starts), whisper=whisper)
    assert len(whisper.windows) == 1
    assert [each.text for each in found] == ["river rising today."] * 4
    expected = np.add.outer(starts, [0, 0.6, 1.2])
    np.testing.assert_allclose([[w.start for w in s.words] for s in found], expected, atol=0.06)


def test_silence_never_reaches_the_model():
    whisper = ToneWhisper()
    assert said(silence(100), whisper=whisper) == []
    assert whisper.windows == []


def test_a_run_resumed_at_any_checkpoint_loses_and_repeats_nothing():
    starts, whisper = np.arange(1, 195, 1.9), ToneWhisper()
    sound = recording(200, starts)
    whole = pieces(sound, whisper=whisper)
    assert max(whisper.windows) <= WINDOW
    assert len({done for _, done in whole}) > 2
    for count, (_, done) in enumerate(whole, 1):
        found = [each for passages, _ in whole[:count] for each in passages]
        found += said(sound, start=done)
        assert {each.text for each in found} == {"river rising today."}
        np.testing.assert_allclose([each.start for each in found], starts, atol=0.06)


def test_every_track_is_heard_and_a_copy_only_once():
    first, second, whisper = recording(20, [2]), recording(20, [2], (1600, 1600)), ToneWhisper()
    found = said(silence(20), first, 0.5 * first, second, np.roll(first, 900), whisper=whisper)
    assert [each.text for each in found] == ["river rising today.", "Fluss Fluss"]
    assert len(whisper.windows) == 3


def test_speech_that_the_model_skipped_is_heard_again_by_itself():
    found = said(recording(30, [1]) + recording(30, [10], [1600] * 6))
    assert [(each.language, len(each.words)) for each in found] == [("en", 3), ("de", 6)]


@pytest.mark.parametrize(("text", "are_trusted"), [(" River", True), (" Fleuve", False)])
def test_subtitles_spare_the_model_unless_they_are_a_translation(text, are_trusted):
    starts = np.arange(1, 290, 3.0)
    subtitles = [spoken([Word(text, start - 0.2, start + 2)], None) for start in starts[:-1]]
    found = said(recording(300, starts, (400, 400, 400)), subtitles=[subtitles])
    times = np.array([word.start for each in found for word in each.words])
    assert np.any((times > 150) & (times < starts[-1] - 1)) != are_trusted
    assert times[-3] == pytest.approx(starts[-1], abs=0.06)
