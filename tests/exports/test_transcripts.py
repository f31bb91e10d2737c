import html
import json

import pytest
import webvtt

from cotag import CotagError
from cotag.exports import export
from cotag.extractors.subtitles import read_subtitle_file
from tests.library.painted import painted_library
from tests.library.worded import add, said

LONG = (
    "The river rose through the night until it stood higher than anyone in the town"
    " could remember it standing before."
)
MARKUP = r"Type <b>this</b> --> {\an8} & that."
LOOKS = str.maketrans("｛", "{", "\u2060")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    library = painted_library(tmp_path_factory.mktemp("transcripts"))
    add(library, "clip.mp4#1", said(LONG, 0.5, 4), said(MARKUP, 4.25, 5.5))
    return library


@pytest.mark.parametrize(
    ("format", "read"), [("transcript-vtt", webvtt.read), ("srt", webvtt.from_srt)]
)
def test_cues_fit_the_screen_and_stay_text(library, tmp_path, format, read):
    (path,) = export(library, format, tmp_path)
    cues = list(read(path))
    assert (cues[0].start, cues[-1].start, cues[-1].end) == (
        "00:00:00.500",
        "00:00:04.250",
        "00:00:05.500",
    )
    assert " ".join(line for cue in cues[:-1] for line in cue.lines) == LONG
    assert all(len(cue.lines) <= 2 and max(map(len, cue.lines)) <= 42 for cue in cues[:-1])
    assert html.unescape(cues[-1].raw_text).translate(LOOKS) == MARKUP
    assert "<b>" not in cues[-1].raw_text and "-->" not in cues[-1].raw_text


def test_ffmpeg_finds_no_markup_in_subrip(library, tmp_path):
    (path,) = export(library, "srt", tmp_path / "a.srt")
    assert read_subtitle_file(path)[-1].text.translate(LOOKS) == MARKUP


def test_a_search_selects_sentences(library, tmp_path):
    (path,) = export(library, "txt", tmp_path / "quotes.txt", query="said:type")
    assert path.read_text("utf-8").splitlines()[2:] == [f"[00:00:04] {MARKUP}"]
    with pytest.raises(CotagError, match="has no speech"):
        export(library, "txt", tmp_path / "none.txt", query="yellow")


def test_a_spoken_hit_is_cut_at_its_sentence(library, tmp_path):
    (path,) = export(library, "otio", tmp_path / "a.otio", query="said:river")
    (clip,) = json.loads(path.read_text())["tracks"]["children"][0]["children"]
    frames = [clip["source_range"][field]["value"] for field in ("start_time", "duration")]
    assert frames == [5, 35]
