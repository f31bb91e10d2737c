import pytest

from cotag.errors import CotagError
from cotag.extractors.protocol import SourceFile
from cotag.extractors.subtitles import (
    SubtitleExtractor,
    read_subtitle_file,
    read_subtitles,
    subtitle_files,
)
from cotag.media.walk import MediaPath
from tests.media.clips import write_shots

SRT = """1
00:00:01,000 --> 00:00:03,000
<i>Le café</i> à côté de
l’église est

2
00:00:03,000 --> 00:00:05,000
<font color="red">fermé</font>. Où ça?
"""
VTT = """WEBVTT

NOTE a remark

opening
00:01.000 --> 00:03.000 align:start
<v Anna>Le café à côté de
l’église est

00:03.000 --> 00:05.000
<b>fermé</b>. O&ugrave; ça?
"""
SENTENCES = ["Le café à côté de l’église est fermé.", "Où ça?"]


def source(path, duration=None):
    return SourceFile(MediaPath(path, path.name, "video", 0, 0), ((path, path.name),), duration)


@pytest.mark.parametrize("text", [SRT, VTT, SRT.replace("est", "est\0")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(tmp_path, text, encoding, newline):
    (tmp_path / "a.fr.srt").write_text(text, encoding, newline=newline)
    first, second = found = read_subtitle_file(tmp_path / "a.fr.srt")
    assert [each.text for each in found] == SENTENCES
    assert (first.start, first.end, second.start, second.end) == (1, 4, 4, 5)
    assert first.language == "fr"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "WEBVTT\n",
        "WEBVTT\n\nNOTE Written by cotag\n\n00:01.000 --> 00:03.000\ndog, beach\n",
        "1\n00:00:00,000 --> 00:00:00,033\nFrameCnt: 1, DiffTime: 33ms\n[iso: 100]\n",
    ],
)
def test_empty_files_tags_and_telemetry_are_not_speech(tmp_path, text):
    (tmp_path / "a.srt").write_text(text)
    assert read_subtitle_file(tmp_path / "a.srt") == []


def test_rolling_captions_are_read_once(tmp_path):
    cues = ["00:01.000 --> 00:02.000\nthe river", "00:02.000 --> 00:03.000\nthe river\nrose."]
    (tmp_path / "a.vtt").write_text("\n\n".join(["WEBVTT", *cues]))
    assert [each.text for each in read_subtitle_file(tmp_path / "a.vtt")] == ["the river rose."]


def test_without_full_stops_each_cue_is_a_sentence(tmp_path):
    cues = ["00:01.000 --> 00:02.000\nIs he in? Yes", "00:02.000 --> 00:03.000\nCome on"]
    (tmp_path / "a.vtt").write_text("\n\n".join(["WEBVTT", *cues]))
    found = read_subtitle_file(tmp_path / "a.vtt")
    assert [each.text for each in found] == ["Is he in?", "Yes", "Come on"]


def test_a_file_without_times_is_named(tmp_path):
    (tmp_path / "a.srt").write_text("just some notes")
    with pytest.raises(CotagError, match=r"a\.srt: not SubRip or WebVTT"):
        read_subtitle_file(tmp_path / "a.srt")


def test_each_file_goes_with_its_own_recording(tmp_path):
    own = ["a.SRT", "a.en.forced.vtt", "a.pt-BR.srt", "a.mp4.srt"]
    for name in *own, "a.mp4", "a.final.mp4", "a.final.srt", "ab.srt", "a.2.srt":
        (tmp_path / name).touch()
    first, final = subtitle_files([source(tmp_path / "a.mp4"), source(tmp_path / "a.final.mp4")])
    assert sorted(path.name for path in first) == sorted(own)
    assert [path.name for path in final] == ["a.final.srt"]


def test_repeated_versions_count_once_and_end_with_the_video(tmp_path):
    video = write_shots(tmp_path / "a.mp4", [10])
    (tmp_path / "a.srt").write_text(SRT, "utf-8")
    (tmp_path / "a.vtt").write_text(VTT, "utf-8")
    ((only,),) = read_subtitles(source(video, 3.5), lambda: None)
    assert (only.text, only.end) == (SENTENCES[0], 3.5)


def test_every_version_is_searched_and_the_fullest_is_the_transcript(tmp_path):
    video = write_shots(tmp_path / "a.mp4", [10])
    (tmp_path / "a.de.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nGeschlossen.\n")
    (tmp_path / "a.fr.srt").write_text(SRT, "utf-8")
    found = SubtitleExtractor().extract(source(video), lambda _: None)
    assert [each.text for each in found] == [*SENTENCES, "Geschlossen."]
    assert [each.text for each in found if each.words] == SENTENCES


def test_subtitle_tracks_are_read(data):
    (version,) = read_subtitles(source(data / "videos/footage/nasa_13013.mp4"), lambda: None)
    assert "Goddard Space Flight Center" in version[0].text
