"""The formats that list items with their tags: CSV, JSON and WebVTT."""

import csv
import html
import json
import os
from dataclasses import replace

import pytest
import webvtt

from cotag import CotagError
from cotag.exports import export
from tests.exports.fakes import FILM, FakeLibrary, photo, shots, video


def test_csv_and_json_hold_the_same_items(tmp_path):
    library = FakeLibrary([*shots(video("é, b.mov", timecode="10:00:00:05"), [(25, 50)]), photo()])
    export(library, "csv", tmp_path / "a.csv", query="cat")
    export(library, "json", tmp_path / "a.json", query="cat")
    timecodes = "10:00:01:05", "10:00:02:05"
    assert list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())) == [
        ["id", "path", "start", "end", "score", "tags", "timecode_in", "timecode_out"],
        ["photo.jpg", "/media/photo.jpg", "", "", "1.0", "cat", "", ""],
        ["é, b.mov#1", "/media/é, b.mov", "1.0", "2.0", "0.5", "crowd, night", *timecodes],
    ]
    first, second = json.loads((tmp_path / "a.json").read_text())
    assert first == {
        "id": "photo.jpg", "path": "/media/photo.jpg", "start": None, "end": None, "score": 1.0,
        "tags": [{"concept": "cat", "score": 0.9, "label": None}],
    }  # fmt: skip
    assert (second["id"], second["start"], second["end"]) == ("é, b.mov#1", 1, 2)


def test_an_empty_selection_is_an_empty_list(tmp_path):
    (path,) = export(FakeLibrary(), "json", tmp_path / "a.json")
    assert json.loads(path.read_text()) == []


def test_json_keeps_a_path_that_is_not_utf8(tmp_path):
    (path,) = export(FakeLibrary([photo(os.fsdecode(b"\xe9.jpg"))]), "json", tmp_path / "a.json")
    assert os.fsencode(json.loads(path.read_text())[0]["path"]) == b"/media/\xe9.jpg"


@pytest.mark.parametrize("name", ["=1+1", "+SUM(A1)", "-2+3*4", "@SUM(A1)", "\t=1", " =1"])
def test_no_csv_cell_is_a_formula(name, tmp_path):
    (path,) = export(FakeLibrary([photo(name, tags=[name])]), "csv", tmp_path / "a.csv")
    _, row = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert name.strip() in row[0]
    assert not any(cell.strip().startswith(tuple("=+-@")) for cell in row)


def seconds(timestamp):
    hours, minutes, rest = map(float, timestamp.split(":"))
    return 3600 * hours + 60 * minutes + rest


def test_cues_are_frame_exact_after_two_hours_and_in_order_of_time(tmp_path):
    spans = [(0, 1), (1438, 1439), (86_313, 172_000), (172_000, 172_627)]
    library = FakeLibrary([*shots(video(rate=FILM), spans), photo()])
    cues = webvtt.read(*export(library, "vtt", tmp_path / "tags.vtt", query="crowd"))
    assert [(round(seconds(c.start) * FILM), round(seconds(c.end) * FILM)) for c in cues] == spans
    assert {cue.text for cue in cues} == {"crowd, night"}


def test_a_tag_cannot_add_markup_or_cues(tmp_path):
    tag = "<b>R&D\n\n00:09.000 --> 00:10.000"
    (cue,) = webvtt.read(
        *export(FakeLibrary(shots(video(), [(0, 5)], [tag])), "vtt", tmp_path / "a.vtt")
    )
    assert html.unescape(cue.text) == tag.replace("\n", "�")


def test_several_videos_get_a_folder_and_spare_other_subtitles(tmp_path):
    names = ["a.mov", "A.mp4", "card/a.mov", "b.mov"]
    files = [*map(video, names), replace(video(), id="../../c.mov")]
    library = FakeLibrary([item for file in files for item in shots(file, [(0, 5)])])
    (tmp_path / "b.vtt").write_text("WEBVTT\n\nreal subtitles")
    for _ in range(2):
        paths = export(library, "vtt", tmp_path)
    made = ["a.vtt", "A-2.vtt", "card/a.vtt", "b-2.vtt", "c.vtt"]
    assert paths == [tmp_path / name for name in made]
    assert (tmp_path / "b.vtt").read_text() == "WEBVTT\n\nreal subtitles"


def test_subtitles_need_a_video_and_several_need_a_folder(tmp_path):
    with pytest.raises(CotagError, match="nothing to export"):
        export(FakeLibrary([photo()]), "vtt", tmp_path / "a.vtt")
    (tmp_path / "a.vtt").touch()
    library = FakeLibrary([*shots(video(), [(0, 5)]), *shots(video("b.mov"), [(0, 5)])])
    with pytest.raises(CotagError, match="needs a folder"):
        export(library, "vtt", tmp_path / "a.vtt")
