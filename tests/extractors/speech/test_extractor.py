"""With the smallest Whisper, which the first run downloads."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from cotag import CotagError, Library
from cotag.extractors.speech import extractor, models
from cotag.extractors.speech.extractor import SpeechExtractor
from tests.extractors.test_subtitles import source
from tests.library.fakes import ColourDetector, write_photo, write_video
from tests.media.recordings import read_all, silence, tone, write_sound

TINY = "openai/whisper-tiny"


def heard(path, **fields):
    checkpoints = []
    SpeechExtractor(TINY, "cpu").extract(replace(source(path), **fields), checkpoints.append)
    return [passage for each in checkpoints for passage in each.evidence or ()]


@pytest.fixture(scope="module")
def speech(data):
    return lambda name: read_all(data / "words/speech" / name)[0]


def test_the_converted_model_hears_nothing_in_a_hum():
    from collections import Counter

    from cotag.extractors.speech.whisper import Whisper

    (result,) = Whisper(TINY, "cpu").transcribe([tone(100, 1, 0.001)], Counter())
    assert len(result.words) <= 2


def test_each_track_is_transcribed_in_its_own_language(speech, tmp_path):
    english = np.concatenate([silence(40), speech("w3c-keyboard.mp4")[: 10 * 16000]])
    path = write_sound(tmp_path / "a.mka", silence(5), speech("fleurs-de-001.opus"), english)
    found = heard(path)
    assert {each.language for each in found if "Wasser" in each.text} == {"de"}
    (sentence,) = [each for each in found if "frustrating" in each.text]
    assert (sentence.language, sentence.end) == ("en", pytest.approx(49.2, abs=0.6))
    (word,) = [word for word in sentence.words if "computer" in word.text]
    assert word.start == pytest.approx(45.97, abs=0.5)


def test_music_gives_no_words(data):
    assert heard(data / "videos/footage/big-buck-bunny_trailer.webm") == []


def test_a_video_is_found_by_what_it_says(data, tmp_path, with_words):
    video = shutil.copy(data / "words/speech/his-girl-friday.mp4", tmp_path)
    with Library(tmp_path / "library") as library:
        library.index(video, model=ColourDetector(), speech_model=TINY, skip=["text"])
        (hit,) = library.search("said:stolen")
        assert (hit.start, hit.end) == pytest.approx((4.3, 6.0), abs=0.5)
        assert library.index(video, skip=["text"]).extracted == {}


def test_speech_waits_for_its_model_and_silent_files_do_not(tmp_path, with_words, monkeypatch):
    def unreachable(name):
        raise CotagError(f"{name} could not be downloaded")

    monkeypatch.setattr(models, "converted", unreachable)
    write_video(tmp_path / "media/silent.mp4", ["red"])
    with Library(tmp_path / "library") as library:
        options = {"model": ColourDetector(), "skip": ["text", "subtitles"]}
        assert library.index(tmp_path / "media", **options).waiting == {}
        write_sound(tmp_path / "media/a.wav", tone(300, 1))
        write_photo(tmp_path / "media/b.png", "blue")
        report = library.index(tmp_path / "media", **options)
        assert report.indexed == 2
        assert report.waiting == {"speech": f"{extractor.DEFAULT_MODEL} could not be downloaded"}


def test_a_folder_that_is_no_whisper_is_refused(tmp_path):
    with pytest.raises(CotagError, match=r"is not a Whisper model: it lacks config\.json"):
        Library(tmp_path / "library").index([], speech_model=tmp_path)
