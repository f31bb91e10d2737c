"""Exports of a real library: what is selected, what is refused, and the tables."""

import json
import os
import shutil
import subprocess
import sys
import wave
from fractions import Fraction
from threading import Event

import numpy as np
import polars as pl
import pytest
import pytrec_eval
from lxml import etree

from cotag import CotagError, Library
from cotag.exports import ExportCancelled, export
from cotag.exports.formats import FORMATS
from cotag.library.records import Filters
from cotag.tables import read_scores
from tests.library.fakes import painted, write_photo
from tests.media.clips import write_video


def exported_ids(library, tmp_path, **options):
    (path,) = export(library, "json", tmp_path / "items.json", **options)
    return [record["id"] for record in json.loads(path.read_text())]


def test_the_library_a_search_or_a_list_is_selected(library, tmp_path):
    assert exported_ids(library, tmp_path) == [item.id for item in library.items()]
    assert len(exported_ids(library, tmp_path, top=3)) == 3
    reds = [hit.id for hit in library.search("red", top=1000)]
    assert len(reds) > 20
    assert exported_ids(library, tmp_path, query="red") == reds
    assert len(exported_ids(library, tmp_path, filters=Filters(kind="video"))) == 5
    for id in ("red1.png", "clip.mp4#2"):
        library.collect("picks", id)
    assert exported_ids(library, tmp_path, collection="picks") == ["red1.png", "clip.mp4#2"]
    library.judge(reds[0], "red", False)
    assert reds[0] not in exported_ids(library, tmp_path, query="red")


@pytest.mark.parametrize("name", ["scores.csv", "scores.tsv", "scores.parquet"])
@pytest.mark.parametrize("raw", [False, True])
def test_scores_read_back(library, tmp_path, name, raw):
    table = read_scores(*export(library, "scores", tmp_path / name, raw=raw))
    batches = list(library.score_tables(raw=raw))
    assert table.ids.to_list() == [id for batch in batches for id in batch.ids]
    np.testing.assert_array_equal(table.values, np.vstack([batch.values for batch in batches]))
    few = read_scores(*export(library, "scores", tmp_path / name, query="blue", top=2))
    assert set(few.ids) == {hit.id for hit in library.search("blue", top=2)}


def test_labels_move_to_another_library_whole(library, fill, tmp_path):
    library.judge("clip.mp4#2", "=1+1", True)
    library.judge("red0.png", "red", False)
    (path,) = export(library, "labels", tmp_path / "labels.csv")
    assert sorted(pl.read_csv(path)["concept"]) == ["'=1+1", "red"]
    with Library(tmp_path / "other") as other:
        fill(other)
        other.label(path)
        assert other.label_table().sort("id").equals(library.label_table().sort("id"))


def test_trec_eval_takes_the_run(library, tmp_path):
    library.index([write_photo(tmp_path / "card" / "my photo.png", "purple").parent])
    with export(library, "trec", tmp_path / "run.txt", top=30)[0].open() as file:
        run = pytrec_eval.parse_run(file)
    assert {topic: len(run[topic]) for topic in run} == {c.name: 30 for c in library.concepts()}
    evaluator = pytrec_eval.RelevanceEvaluator({"purple": {"my%20photo.png": 1}}, {"map"})
    assert evaluator.evaluate(run)["purple"]["map"] == 1
    (path,) = export(library, "trec", tmp_path / "run.txt", query="a purple wall")
    assert path.read_text().startswith("a_purple_wall Q0 my%20photo.png 1 ")


def test_a_real_file_gives_its_timecode_sound_and_cuts(library, tmp_path):
    rate = Fraction(30000, 1001)
    pictures = [painted("cyan", 1)] * 47 + [painted("purple", 2)] * 47
    path = tmp_path / "été 1.mov"
    write_video(path, pictures, rate=rate, audio=True, metadata={"timecode": "00:58:59;00"})
    library.index([path])
    (out,) = export(library, "edl", tmp_path / "cut.edl", query="purple", top=1)
    assert "AA/V  C        00:59:00;19 00:59:02;06 01:00:00;00 01:00:01;17" in out.read_text(
        "utf-8"
    )
    otio = pytest.importorskip("opentimelineio")
    clip = otio.adapters.read_from_file(str(out), rate=float(rate)).find_clips()[0]
    assert (clip.name, clip.duration().value) == ("été 1.mov", 47)


@pytest.mark.parametrize("format", FORMATS)
def test_media_and_the_library_are_never_overwritten(library, media, tmp_path, format):
    link = tmp_path / f"link{FORMATS[format].suffix}"
    link.symlink_to(media / "clip.mp4")
    for target in (media / "clip.mp4", library.folder / "library.db", link):
        before = target.stat().st_ino
        with pytest.raises(
            CotagError, match=r"names media or the library|needs a folder|left as it is"
        ):
            export(library, format, target, query="blue", filters=Filters(kind="video"))
        assert target.stat().st_ino == before


@pytest.mark.parametrize(
    ("format", "options", "message"),
    [
        ("mp3", {}, "not a format"),
        ("csv", {"top": 0}, "at least 1"),
        ("csv", {"handles": 1}, "apply only to"),
        ("edl", {"handles": float("nan")}, "handles must be"),
        ("otio", {"rate": 0}, "rate must be"),
        ("xmp", {"beside": True}, "in place of -o"),
        ("csv", {"collection": "none"}, 'no list "none"'),
        ("csv", {"collection": "a", "query": "b"}, "not both"),
        ("scores", {"query": "white"}, "the search has no items; --all"),
        ("vtt", {"filters": Filters(kind="photo")}, "the search has no videos$"),
    ],
)
def test_bad_options_get_a_message(library, tmp_path, format, options, message):
    with pytest.raises(CotagError, match=message):
        export(library, format, tmp_path / "out.csv", **options)
    assert not (tmp_path / "out.csv").exists()


def test_no_hits_are_reported_also_for_sidecars_beside_the_media(library):
    with pytest.raises(CotagError, match="nothing to export"):
        export(library, "xmp", query="white", beside=True)


def test_the_command_says_when_out_is_not_the_one_file_it_seems(library, cli, tmp_path):
    def messages(format, name, *options):
        common = ["export", "--library", library.folder, "--format", format]
        return cli(*common, "-o", tmp_path / name, *options).stderr

    assert "tags.vtt is a folder" in messages("vtt", "tags.vtt")
    assert "is a folder" not in messages("vtt", "subtitles")
    assert "is a folder" not in messages("xmp", "one.xmp", "--top", 1)
    assert "one frame rate" not in messages("edl", "cut.edl", "--top", 1)
    library.index([write_video(tmp_path / "fast.mp4", [painted("cyan", 1)] * 50, rate=50)])
    assert "one frame rate" in messages("edl", "cut.edl")


def test_the_command(library, cli, tmp_path):
    common = ["export", "--library", library.folder, "--format", "json"]
    result = cli(*common, "--query", "red", "--top", 2, "-o", tmp_path / "red.json")
    assert "red.json" in result.stderr
    assert len(json.loads((tmp_path / "red.json").read_text())) == 2
    assert "-o" in cli(*common, fails=True).stderr


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_replaces_only_a_file_of_its_kind(library, tmp_path, format):
    target = tmp_path / f"out{FORMATS[format].suffix}"
    search = {"query": "blue", "filters": Filters(kind="video"), "top": 1}
    options = {} if format == "lists" else search
    for _ in range(2):
        assert export(library, format, target, **options) == [target]
    for content in (b"SQLite format 3\0", b'{"title": "a.jpg", "photoTakenTime": {}}'):
        target.write_bytes(content)
        with pytest.raises(CotagError, match="exists and is not"):
            export(library, format, target, **options)
        assert target.read_bytes() == content


@pytest.mark.parametrize("format", ["csv", "json", "otio"])
def test_standard_output_is_appended_to(library, tmp_path, format):
    (log := tmp_path / "log").write_text("before\n")
    command = [sys.executable, "-m", "cotag", "export", "--library", library.folder]
    with log.open("a") as output:
        subprocess.run(
            [*command, "--format", format, "-o", "/dev/stdout"], stdout=output, check=True
        )
    assert log.read_text().startswith("before\n")
    assert "clip.mp4" in log.read_text()


def test_a_pipe_gets_no_neighbours(library, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(CotagError, match="needs 2 lists"):
        export(library, "edl", tmp_path / "pipe")


@pytest.mark.parametrize("format", sorted(set(FORMATS) - {"labels", "lists"}))
def test_an_export_reports_progress_and_can_be_cancelled(library, tmp_path, format):
    reports, cancel = [], Event()
    (folder := tmp_path / "out").mkdir()
    target = folder / f"a{FORMATS[format].suffix}"
    with pytest.raises(ExportCancelled):
        export(library, format, target, cancel=cancel, progress=lambda *_: cancel.set())
    assert not list(folder.iterdir())
    export(library, format, target, progress=lambda _, *counts: reports.append(counts))
    assert reports == sorted(reports)
    assert reports[0][0] == 0 < reports[-1][0] == reports[-1][1]


def test_the_command_takes_the_filters_of_a_search(library, cli, tmp_path):
    common = ["export", "--library", library.folder, "--format", "json", "-o", tmp_path / "a.json"]
    cli(*common, "--query", "red", "--all", "--kind", "video", "--min-score", 0.5)
    assert [record["id"] for record in json.loads(common[-1].read_text())] == ["clip.mp4#1"]


def test_a_copy_gets_its_own_rows_and_sidecar(library, tmp_path):
    card = tmp_path / "card"
    write_photo(card / "a.png", "purple")
    write_video(card / "a.mp4", [painted("purple", 1)] * 25)
    shutil.copytree(card, tmp_path / "backup")
    (tmp_path / "backup").rename(card / "backup")
    library.index([card])
    ids = ["a.mp4#1", "a.png", "backup/a.mp4#1", "backup/a.png"]
    for format in ("scores", "csv"):
        table = pl.read_csv(*export(library, format, tmp_path / "a.csv"))
        assert sorted(id for id in table["id"] if "a." in id) == ids
    backup = Filters(folder=card / "backup")
    assert len(export(library, "xmp", beside=True, filters=backup)) == 2
    assert not list(card.glob("*.xmp"))
    write_photo(card / "a.png", "cyan")
    notes = []
    export(library, "xmp", beside=True, filters=Filters(folder=card), notify=notes.append)
    assert [path.name for path in card.glob("*.xmp")] == ["a.mp4.xmp"]
    assert notes == [
        f"Skipped {card / 'a.png'}: it changed since it was indexed; run `cotag index`"
    ]


def test_the_labels_of_a_search_include_its_noes(library, tmp_path):
    for id, concept, value in [
        ("red0.png", "red", True), ("red1.png", "red", False), ("clip.mp4#3", "red", False),
        ("blue0.png", "blue", False),
    ]:  # fmt: skip
        library.judge(id, concept, value)

    def exported(**options):
        return sorted(pl.read_csv(*export(library, "labels", tmp_path / "a.csv", **options))["id"])

    assert exported(query="Red") == ["clip.mp4#3", "red0.png", "red1.png"]
    assert exported(query="red OR green", filters=Filters(kind="video")) == ["clip.mp4#3"]
    assert exported(query="white") == []


@pytest.mark.parametrize("skip", [(), ("metadata",)])
def test_real_files_are_described_to_an_editor_as_they_are_stored(library, data, tmp_path, skip):
    names = ("sound/four-mono.mxf", "time/5994-with-2997-timecode.mov", "geometry/pal-wide.vob")
    library.index([data / "faults" / name for name in names], skip=skip)
    files = etree.parse(*export(library, "fcp7", tmp_path / "a.xml"))
    assert files.xpath("//file[name='four-mono.mxf']//channelcount/text()") == ["4"]
    assert files.xpath("//file[starts-with(name, '5994')]/timecode/frame/text()") == ["3570"]
    assert files.xpath("//file[name='pal-wide.vob']//fielddominance/text()") == ["upper"]


def test_a_sound_recording_is_a_clip_of_its_whole_length(library, tmp_path):
    with wave.open(str(tmp_path / "talk.wav"), "wb") as recording:
        recording.setparams((1, 2, 8000, 0, "NONE", ""))
        recording.writeframes(bytes(2 * 8000 * 3))
    library.index(tmp_path / "talk.wav")
    (path,) = export(library, "edl", tmp_path / "a.edl", filters=Filters(kind="sound"))
    assert "TALK     A     C        00:00:00:00 00:00:03:00" in path.read_text()
