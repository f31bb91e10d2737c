import pytest

from cotag.extractors.protocol import SourceFile
from cotag.extractors.text import extractor
from cotag.extractors.text.extractor import TextExtractor
from cotag.extractors.text.ocr import TextReader
from cotag.media.walk import MediaPath
from tests.extractors.text.writing import written
from tests.media.clips import pan, scene, write_video

RATE = 5


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """One moving shot of 20 s. A logo stays throughout, and a caption changes at 13 s."""
    frames = []
    for number, frame in enumerate(pan(scene(1, (480, 272)) // 2 + 40, 20 * RATE, 3)):
        frame = written(frame, "KNEWS", (380, 10), 22)
        if 10 <= number / RATE < 16:
            name = "Maria Lopez" if number / RATE < 13 else "Maria Okafor"
            frame = written(frame, name, (30, 210))
        frames.append(frame)
    path = write_video(tmp_path_factory.mktemp("text") / "a.mp4", frames, rate=RATE)
    return MediaPath(path, path.name, "video", 0, 0)


def extract(clip, resume_at=0.0):
    checkpoints = []
    file = SourceFile(clip, duration=20, items=((0, 20, 4),), resume_at=resume_at)
    rest = TextExtractor("cpu").extract(file, checkpoints.append)
    found = [passage for each in checkpoints for passage in each.evidence or ()] + rest
    return [
        (passage.text, pytest.approx((passage.start, passage.end), abs=0.7)) for passage in found
    ]


def test_captions_are_timed_within_a_shot_and_a_logo_is_read_once(clip, monkeypatch):
    readings, read = [], TextReader.read_frame
    monkeypatch.setattr(TextReader, "read_frame", lambda *given: readings.append(1) or read(*given))
    expected = [("KNEWS", (0, 20)), ("Maria Lopez", (10, 13)), ("Maria Okafor", (13, 16))]
    assert extract(clip) == expected
    assert len(readings) <= 5


def test_a_resumed_run_finds_what_the_checkpoints_had_not_carried(clip, monkeypatch):
    monkeypatch.setattr(extractor, "CHECKPOINT", 12)
    whole = extract(clip)
    assert whole[:2] == [("KNEWS", (0, 12)), ("Maria Lopez", (10, 12))]
    resumed = dict(extract(clip, resume_at=14))
    assert resumed == {"KNEWS": (14, 20), "Maria Okafor": (14, 16)}
