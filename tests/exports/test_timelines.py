"""Timelines read back through OpenTimelineIO's adapters, frame for frame."""

import os
import tempfile
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from cotag import CotagError
from cotag.exports import export, timeline
from cotag.media.video_format import VideoFormat
from tests.exports.fakes import FILM, NTSC, FakeLibrary, photo, shots, video

otio = pytest.importorskip("opentimelineio")

ADAPTERS = {"otio": "otio_json", "edl": "cmx_3600", "fcp7": "fcp_xml"}
every_format = pytest.mark.parametrize("format", ADAPTERS)


def read(path, format, rate=25):
    options = {"rate": float(rate)} if format == "edl" else {}
    return otio.adapters.read_from_string(path.read_text("utf-8"), ADAPTERS[format], **options)


def round_trip(items, format, folder, rate=25, **options):
    (path,) = export(FakeLibrary(items), format, Path(folder, f"cut-{format}.txt"), **options)
    return read(path, format, rate)


def pictures(cut):
    return list(cut.video_tracks()[0].find_clips())


def frames(clip, rate):
    """The first frame and the one after the last, which must be whole."""
    times = clip.source_range.start_time, clip.source_range.end_time_exclusive()
    values = [time.value_rescaled_to(float(rate)) for time in times]
    assert values == pytest.approx([round(value) for value in values], abs=1e-4)
    return tuple(round(value) for value in values)


@every_format
@pytest.mark.parametrize(
    ("rate", "timecode"),
    [
        (25, None), (24, "10:00:00:00"), (FILM, None), (FILM, "00:59:58:13"), (NTSC, "01:02:03:04"),
        (NTSC, "00:58:59;28"), (50, "07:00:00:49"), (2 * NTSC, "13:09:00;04"),
    ],
)  # fmt: skip
@settings(max_examples=4)
@given(cuts=st.sets(st.integers(1, 170_000), min_size=1, max_size=12))
def test_two_hours_read_back_without_drift(format, rate, timecode, cuts):
    file = video(rate=rate, timecode=timecode)
    edges = [0, *sorted(cuts), int(file.duration * file.rate)]
    spans = list(pairwise(edges))
    origin = otio.opentime.from_timecode(timecode, float(rate)).value if timecode else 0
    with tempfile.TemporaryDirectory() as folder:
        cut = round_trip(shots(file, spans), format, folder, rate)
    assert [frames(clip, rate) for clip in pictures(cut)] == [
        (origin + start, origin + end) for start, end in spans
    ]
    assert cut.duration().value_rescaled_to(float(rate)) == pytest.approx(edges[-1], abs=1e-4)


@every_format
@pytest.mark.parametrize(
    "name",
    ["été à Nîmes #1 50%.mov", "<a>&\"b'.mov", "two\n001 lines.mov", os.fsdecode(b"\xe9.mov")],
)
def test_any_name_keeps_its_path_and_stays_text(format, name, tmp_path):
    file = video(name, folder="/my disk")
    (clip,) = pictures(round_trip(shots(file, [(5, 9)]), format, tmp_path))
    url = urlsplit(clip.media_reference.target_url)
    assert (url.scheme, unquote_to_bytes(url.path)) == ("file", os.fsencode(file.path))
    assert clip.name == name.replace("\n", "�").replace("\udce9", "�")


@every_format
def test_handles_stop_at_the_ends_of_the_file(format, tmp_path):
    items = shots(video(seconds=10), [(10, 50), (100, 150), (200, 240)])
    clips = pictures(round_trip(items, format, tmp_path, handles=1))
    assert [frames(clip, 25) for clip in clips] == [(0, 75), (75, 175), (175, 250)]


@every_format
def test_sound_lies_under_its_picture(format, tmp_path):
    loud = video("loud.mov", audio_channels=2, audio_rate=48000)
    items = [*shots(loud, [(0, 30)]), *shots(video(), [(0, 20)]), *shots(loud, [(70, 80)])]
    tracks = round_trip(items, format, tmp_path).audio_tracks()
    assert len(tracks) == (1 if format == "otio" else 2)
    for track in tracks:
        clips = list(track.find_clips())
        assert [frames(clip, 25) for clip in clips] == [(0, 30), (70, 80)]
        assert [clip.range_in_parent().start_time.value for clip in clips] == [0, 50]


@every_format
def test_a_search_gives_its_hits_by_rank_and_photos_become_stills(format, tmp_path):
    items = [*shots(video(), [(0, 5), (5, 8)]), photo()]
    cut = round_trip(items, format, tmp_path, query="crowd", top=2)
    assert cut.name == "crowd"
    assert [frames(clip, 25) for clip in pictures(cut)] == [(0, 125), (5, 8)]


@every_format
def test_an_empty_or_endless_timeline_is_refused(format, tmp_path, monkeypatch):
    with pytest.raises(CotagError, match="nothing to export"):
        export(FakeLibrary(), format, tmp_path / "cut")
    monkeypatch.setattr(timeline, "MAX_CLIPS", 1)
    with pytest.raises(CotagError, match="at most 1 clips"):
        export(FakeLibrary([photo(), photo()]), format, tmp_path / "cut")
    assert not list(tmp_path.iterdir())


RATES = [25, FILM, NTSC]


def mixed():
    files = [video(f"{n}.mov", rate, timecode="01:00:00:00") for n, rate in enumerate(RATES)]
    return [item for file in files for item in shots(file, [(100_001, 100_078)])]


def expected(rate):
    origin = 3600 * round(rate)
    return origin + 100_001, origin + 100_078


def test_otio_keeps_each_clip_at_its_own_rate(tmp_path):
    clips = pictures(round_trip(mixed(), "otio", tmp_path))
    assert [clip.source_range.duration.rate for clip in clips] == list(map(float, RATES))
    assert list(map(frames, clips, RATES)) == list(map(expected, RATES))


def test_fcp7_shows_the_same_first_and_last_frames_at_mixed_rates(tmp_path):
    clips = pictures(round_trip(mixed(), "fcp7", tmp_path))
    for clip, rate in zip(clips, RATES, strict=True):
        first = clip.source_range.start_time.to_seconds()
        last = first + clip.duration().to_seconds() - 1 / NTSC
        assert (int(first * rate + 1e-6), int(last * rate + 1e-6) + 1) == expected(rate)
        assert clip.media_reference.available_range.duration.rate == float(rate)


def test_a_chosen_rate_is_the_timelines(tmp_path):
    (path,) = export(FakeLibrary(mixed()), "fcp7", tmp_path / "cut.xml", rate=23.976)
    assert read(path, "fcp7").global_start_time.rate == float(FILM)


def test_fcp7_links_name_the_clips_at_their_places(tmp_path):
    files = [video(f"{n}.mov", audio_channels=n, audio_rate=48000, reel="R&D") for n in (1, 0, 2)]
    items = [item for file in files for item in shots(file, [(0, 5), (9, 12)])]
    document = etree.parse(*export(FakeLibrary(items), "fcp7", tmp_path / "cut.xml"))
    links = document.findall(".//link")
    assert len(links) == 2 * (2 * 2 + 3 * 3)
    for id, kind, track, index in ([child.text for child in link] for link in links):
        assert document.xpath(f"*/media/{kind}/track[{track}]/clipitem[{index}]/@id") == [id]
    assert document.xpath("//file/timecode/reel/name/text()") == ["R&D"] * 3


def test_an_edl_is_split_by_rate(tmp_path):
    paths = export(FakeLibrary(mixed()), "edl", tmp_path / "cut.edl")
    names = ["cut.edl", "cut-part2-23.976fps.edl", "cut-part3-29.97fps.edl"]
    assert [path.name for path in paths] == names
    for path, rate in zip(paths, RATES, strict=True):
        assert [frames(clip, rate) for clip in pictures(read(path, "edl", rate))] == [
            expected(rate)
        ]


def test_an_edl_is_split_past_999_events_and_replaces_only_its_own_parts(tmp_path):
    spans = [(3 * n, 3 * n + 2) for n in range(1005)]
    theirs = tmp_path / "cut-part2-25fps.edl"
    theirs.write_text("TITLE: someone's work")
    for _ in range(2):
        paths = export(FakeLibrary(shots(video(), spans)), "edl", tmp_path / "cut.edl")
    assert sorted(tmp_path.iterdir()) == sorted([theirs, *paths])
    assert theirs.read_text() == "TITLE: someone's work"
    parts = [[frames(clip, 25) for clip in pictures(read(path, "edl"))] for path in paths]
    assert parts == [spans[:999], spans[999:]]


def test_an_edl_is_split_before_midnight(tmp_path):
    items = shots(video(), [(0, 180_000)] * 12)
    paths = export(FakeLibrary(items), "edl", tmp_path / "cut.edl")
    assert [len(pictures(read(path, "edl"))) for path in paths] == [11, 1]


def test_an_edl_states_each_change_of_frame_count_mode(tmp_path):
    files = [video(f"{n}.mov", NTSC, timecode=f"00:00:59{mark}29") for n, mark in enumerate(";:;")]
    items = [item for file in files for item in shots(file, [(0, 1)])]
    (path,) = export(FakeLibrary(items), "edl", tmp_path / "cut.edl")
    lines = [line for line in path.read_text().splitlines()[1:] if line[:1] not in "*"]
    assert lines == [
        "FCM: DROP FRAME",
        "001  0        V     C        00:00:59;29 00:01:00;02 01:00:00;00 01:00:00;01",
        "FCM: NON-DROP FRAME",
        "002  1        V     C        00:00:59:29 00:01:00:00 01:00:00;01 01:00:00;02",
        "FCM: DROP FRAME",
        "003  2        V     C        00:00:59;29 00:01:00;02 01:00:00;02 01:00:00;03",
    ]


def test_edl_reels_are_short_and_tell_files_apart(tmp_path):
    files = [
        *map(video, ["Été à Nîmes 1.mov", "Été à Nîmes 2.mov", "black.mov", "東京.mov"]),
        *(video(name, reel="A001") for name in ("a.mov", "b.mov")),
    ]
    items = [item for file in files for item in shots(file, [(0, 1)])]
    reels = [c.metadata["cmx_3600"]["reel"] for c in pictures(round_trip(items, "edl", tmp_path))]
    assert reels == ["ETEANIME", "ETEANI_1", "BLACK_2", "_3", "A001", "A001"]


def test_an_odd_rate_is_exact_in_otio_and_right_in_time_elsewhere(tmp_path):
    items = shots(video(rate=Fraction(25, 2)), [(25, 50)])
    assert frames(*pictures(round_trip(items, "otio", tmp_path)), 12.5) == (25, 50)
    for format in ("edl", "fcp7"):
        (path,) = export(FakeLibrary(items), format, tmp_path / f"{format}.txt")
        text = path.read_text()
        assert "00:00:02:00 00:00:04:00" in text or "<in>24</in>" in text


def test_every_stream_of_sound_is_on_the_timeline(tmp_path):
    stored = VideoFormat(1920, 1080, audio_streams=(1, 1, 1, 1))
    items = shots(video(format=stored, audio_channels=4, audio_rate=48000), [(0, 30)])
    for format in ("otio", "fcp7"):
        assert len(round_trip(items, format, tmp_path).audio_tracks()) == 4
    (path,) = export(FakeLibrary(items), "edl", tmp_path / "cut.edl")
    assert "01:00:01:05\nAUD  3    4\n" in path.read_text()


@every_format
def test_a_sound_recording_lies_on_the_sound_tracks_alone(format, tmp_path):
    recording = video("talk.wav", kind="sound", audio_channels=1, audio_rate=48000)
    items = [*shots(recording, [(25, 75)]), *shots(video(), [(0, 5)])]
    cut = round_trip(items, format, tmp_path)
    assert [frames(clip, 25) for clip in cut.audio_tracks()[0].find_clips()] == [(25, 75)]
    assert [clip.name for clip in pictures(cut)] == ["film.mov"]


@every_format
@pytest.mark.parametrize(("timecode", "origin"), [("00:00:59:15", 3570), ("00:01:00;02", 3600)])
def test_a_timecode_track_counts_at_its_own_rate(format, timecode, origin, tmp_path):
    stored = VideoFormat(1920, 1080, timecode_rate=NTSC)
    file = video(rate=2 * NTSC, timecode=timecode, format=stored)
    (clip,) = pictures(round_trip(shots(file, [(0, 7)]), format, tmp_path, 2 * NTSC))
    assert frames(clip, 2 * NTSC) == (origin, origin + 7)


@pytest.mark.parametrize(
    ("rate", "counted"), [(4 * NTSC, 2 * NTSC), (100, 50), (240, 60), (96, 24)]
)
def test_an_edl_counts_slow_motion_at_a_rate_that_timecode_has(rate, counted, tmp_path):
    file = video(rate=rate, timecode="01:00:00:00")
    (clip,) = pictures(round_trip(shots(file, [(232, 240)]), "edl", tmp_path, counted))
    hour = 3600 * round(counted)
    assert frames(clip, counted) == tuple(hour + n * counted / rate for n in (232, 240))


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (VideoFormat(720, 576, Fraction(64, 45), "upper"), "720 576 TRUE PAL-601 upper"),
        (VideoFormat(720, 480, Fraction(8, 9), "lower"), "720 480 FALSE NTSC-601 lower"),
        (VideoFormat(1440, 1080, Fraction(4, 3), "upper"), "1440 1080 FALSE HD-(1440x1080) upper"),
        (VideoFormat(1920, 1080), "1920 1080 FALSE square none"),
    ],
)
def test_fcp7_describes_the_stored_frame(stored, expected, tmp_path):
    library = FakeLibrary(shots(video(format=stored), [(0, 5)]))
    document = etree.parse(*export(library, "fcp7", tmp_path / "cut.xml"))
    for place in ("format", "file/media/video"):
        stated = document.xpath(f"//{place}/samplecharacteristics/*[not(*)]/text()")
        assert " ".join(stated) == expected


def test_the_parts_of_an_edl_keep_each_clips_place(tmp_path):
    slow, fast = video(rate=25), video(rate=50)
    items = [*shots(slow, [(0, 50)]), *shots(fast, [(0, 50)]), *shots(slow, [(50, 75)])]
    paths = export(FakeLibrary(items), "edl", tmp_path / "cut.edl")
    lines = [[line for line in path.read_text().splitlines() if line[:1] == "0"] for path in paths]
    assert [[line[-23:] for line in part] for part in lines] == [
        ["01:00:00:00 01:00:02:00", "01:00:03:00 01:00:04:00"],
        ["01:00:02:00 01:00:03:00"],
    ]


def test_an_otio_timelines_duration_has_the_timelines_rate(tmp_path):
    items = [*shots(video(rate=120), [(0, 121)]), *shots(video(), [(0, 25)])]
    (path,) = export(FakeLibrary(items), "otio", tmp_path / "cut.otio", rate=25)
    assert read(path, "otio").duration().to_frames() == 51
    assert read(path, "otio").duration().rate == 25


@pytest.mark.parametrize(("format", "frame"), [("otio", 100), ("fcp7", 100), ("edl", 90_025)])
def test_a_marker_shows_what_matched_and_where(format, frame, tmp_path):
    items = shots(video(), [(100, 150)])
    (clip,) = pictures(round_trip(items, format, tmp_path, query="crowd", handles=1))
    assert [marker.name for marker in clip.markers] == ["shows: crowd", "said: a�b"]
    assert {marker.marked_range.start_time.value for marker in clip.markers} == {frame}


def test_an_offline_clip_is_named_once(tmp_path):
    library, notes = FakeLibrary(shots(video(online=False), [(0, 5), (5, 9)])), []
    export(library, "otio", tmp_path / "cut.otio", notify=notes.append)
    assert notes == ["/media/film.mov is offline; its clips need /"]
