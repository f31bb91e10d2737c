import itertools
from contextlib import suppress
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cotag import CotagError
from cotag.media import find_shots, open_video, read_parts
from cotag.media.shots import sampling
from cotag.media.shots.sampling import marked_frames
from tests.media.clips import dissolve, distance, pan, scene, write_shots, write_video

A, B = scene(1), scene(2)


def h264(interval, more="bframes=0"):
    return {"options": {"x264-params": f"keyint={interval}:scenecut=0:{more}"}}


CAMERAS = {
    "h264.mp4": h264(25),
    "h264-b-frames.mkv": h264(12, "b-adapt=0"),
    "h264-open.ts": h264(50, "b-adapt=0:open-gop=1"),
    "h264-intra.mp4": h264(1),
    "h264-cuts.mp4": {"options": {"x264-params": "keyint=25:min-keyint=1:bframes=0"}},
    "hevc.mov": {"codec": "libx265", "options": {"g": "25"}},
    "mpeg2.mxf": {"options": {"g": "12", "bf": "2", "qmax": "4"}},
    "prores.mov": {"codec": "prores"},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
}


def sampled(path):
    with open_video(path) as video:
        return list(marked_frames(video, lambda frame: None)), video


def boundaries(path):
    return [shot.start_frame for shot in find_shots(path)[1:]]


@pytest.mark.parametrize("name", CAMERAS)
def test_a_long_take_is_hardly_decoded_and_wholly_counted(tmp_path, name):
    frames, video = sampled(write_video(tmp_path / name, pan(A, 310, 0.1), **CAMERAS[name]))
    assert len(frames) < 45
    counts = [0, *itertools.accumulate(frame.count for frame in frames)]
    assert [frame.start * 25 for frame in frames] + [frames[-1].end * 25] == counts
    assert (counts[-1], video.info.duration, video.damage) == (310, Fraction(310, 25), None)


@pytest.mark.parametrize("name", CAMERAS)
@settings(max_examples=5)
@given(lengths=st.lists(st.integers(8, 90), min_size=1, max_size=5))
def test_cuts_are_found_at_their_very_frame(tmp_path_factory, name, lengths):
    path = write_shots(tmp_path_factory.mktemp("clip") / name, lengths, **CAMERAS[name])
    assert [shot.end_frame for shot in find_shots(path)] == list(itertools.accumulate(lengths))


@pytest.mark.parametrize("name", ["h264.mp4", "h264-open.ts", "hevc.mov", "h264-cuts.mp4"])
@pytest.mark.parametrize("cut", [204, 279])
def test_a_cut_away_and_back_between_two_intra_frames(tmp_path, name, cut):
    frames = [B if cut <= index < cut + 10 else A for index in range(298)]
    assert boundaries(write_video(tmp_path / name, frames, **CAMERAS[name])) == [cut, cut + 10]


@pytest.mark.parametrize("name", ["h264.mp4", "h264-b-frames.mkv", "h264-open.ts", "prores.mov"])
@pytest.mark.parametrize("length", [4, 12, 30, 50, 75])
@pytest.mark.parametrize("start", [100, 113])
def test_a_dissolve_is_found_wherever_the_intra_frames_fall(tmp_path, name, length, start):
    frames = [A] * start + dissolve(A, B, length) + [B] * 110
    (found,) = boundaries(write_video(tmp_path / name, frames, **CAMERAS[name]))
    assert abs(found - start - length / 2) <= 2 + length / 10


@pytest.mark.parametrize("name", ["h264.mp4", "prores.mov"])
@pytest.mark.parametrize("pause", [1, 80])
def test_a_fade_is_one_boundary_and_a_flash_none(tmp_path, name, pause):
    black = np.zeros_like(A)
    frames = (
        [A] * 105 + dissolve(A, black, 15) + [black] * pause + dissolve(black, B, 15) + [B] * 60
    )
    frames[48] = frames[75] = 255 - black
    (found,) = boundaries(write_video(tmp_path / name, frames, **CAMERAS[name]))
    assert 0 <= found - (120 + pause) <= 4


@pytest.mark.parametrize("interval", [12, 25, 50, 62])
@pytest.mark.parametrize("first", [405, 448])
def test_something_small_seen_for_three_seconds_gets_a_keyframe(tmp_path, interval, first):
    frames = pan(A, 650, 0.02)
    for step, frame in enumerate(frames[first : first + 75]):
        # It slides in and out, so that no packet gives it away.
        width = min(30, 3 * step + 1, 3 * (75 - step))
        frame[30:60, -width:] = B[:30, :width]
    with open_video(write_video(tmp_path / "a.mp4", frames, **h264(interval))) as video:
        parts = list(read_parts(video, 96))
    (seen,) = (part for part in parts if first <= 25 * part.key_time < first + 75)
    assert distance(seen.picture, frames[int(25 * seen.key_time)]) < 7 and len(parts) <= 3


def test_a_camera_that_follows_its_subject_needs_no_search(tmp_path):
    world, subject = scene(3, (400, 96)) // 3 + 60, 255 * (B[20:80, :50] > 128)
    frames = [world[:, left * 4 // 5 :][:, :160].copy() for left in range(250)]
    for frame in frames:
        frame[20:80, 55:105] = subject
    assert len(sampled(write_video(tmp_path / "a.mp4", frames, **h264(25)))[0]) < 40


def test_the_full_pass_takes_over_where_intra_frames_stop(tmp_path):
    frames = [av.VideoFrame.from_ndarray(still, "rgb24") for still in [A] * 290 + [B] * 110]
    for frame in frames[:250:25]:
        frame.pict_type = av.video.frame.PictureType.I
    path = write_video(tmp_path / "a.mp4", frames, **h264(999, "b-adapt=0:open-gop=1"))
    found, video = sampled(path)
    assert sum(frame.start < 7 for frame in found) == 7 and video.damage is None
    assert [shot.end_frame for shot in find_shots(path)] == [290, 400]


def test_a_clock_that_restarts_and_keyframes_that_are_not_intra(tmp_path):
    clips = (write_shots(tmp_path / f"{n}.ts", [130], seed=n, **h264(25)) for n in range(2))
    (tmp_path / "a.ts").write_bytes(b"".join(clip.read_bytes() for clip in clips))
    refreshed = write_shots(tmp_path / "a.mp4", [130, 130], **h264(25, "intra-refresh=1"))
    for path in tmp_path / "a.ts", refreshed:
        assert [(s.end_frame, s.end * 25) for s in find_shots(path)] == [(130, 130), (260, 260)]


def test_a_clip_trimmed_without_encoding_it_again(tmp_path):
    whole = write_shots(tmp_path / "whole.mp4", [160, 140], **h264(25))
    with av.open(whole) as source, av.open(tmp_path / "a.mp4", "w") as output:
        copy = output.add_stream_from_template(source.streams.video[0])
        for packet in itertools.islice(source.demux(), 300):
            packet.pts = packet.dts = packet.pts - 10 * packet.duration
            packet.stream = copy
            output.mux(packet)
    assert [shot.end_frame for shot in find_shots(tmp_path / "a.mp4")] == [150, 290]
    assert len(sampled(tmp_path / "a.mp4")[0]) < 60


@pytest.mark.parametrize("name", ["h264.mp4", "prores.mov"])
def test_a_truncated_file_gives_its_shots_and_says_so(tmp_path, name):
    path = write_shots(tmp_path / name, [60] * 5, muxer={"movflags": "faststart"}, **CAMERAS[name])
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 7 // 10])
    assert boundaries(path)[:2] == [60, 120] and "truncated" in sampled(path)[1].damage


def tag_as_hdr(stream):
    stream.cctx.colorspace, stream.cctx.color_primaries, stream.cctx.color_trc = 9, 9, 18


@pytest.mark.parametrize(
    ("name", "size", "options"),
    [
        ("a.avi", (720, 576), {"codec": "dvvideo"}),
        ("a.mov", (160, 96), {"codec": "jpeg2000"}),
        ("a.mov", (160, 96), {"codec": "cfhd", "pixels": "yuv422p10le"}),
        ("a.mov", (160, 96), {"codec": "prores", "prepare": tag_as_hdr}),
        ("a.mkv", (160, 96), {"codec": "prores", "rate": Fraction(30_000, 1001)}),
        ("a.mxf", (256, 120), {"codec": "dnxhd", "pixels": "yuv422p", "options": {"profile": "1"}}),
        ("a.ts", (160, 96), {"codec": "libx265", "pixels": "yuv420p10le", "options": {"g": "12"}}),
        ("a.mp4", (160, 96), h264(12) | {"times": [n / 25 + n % 3 / 99 for n in range(70)]}),
    ],
)
def test_spans_give_what_the_full_pass_does(tmp_path, monkeypatch, name, size, options):
    stills = [scene(1, size)] * 31 + [scene(2, size)] * 39
    path = write_video(tmp_path / name, stills, **options)

    def read():
        with open_video(path) as video:
            return list(read_parts(video, 96)), video.damage

    assert any(frame.uneventful for frame in sampled(path)[0])
    assert boundaries(path) == [31]
    parts, damage = read()
    monkeypatch.setattr(sampling, "has_spans", lambda stream: False)
    expected, _ = read()
    assert damage is None
    for part, other in zip(parts, expected, strict=True):
        assert (part.start, part.end) == pytest.approx((other.start, other.end), abs=0.002)
        assert distance(part.picture, other.picture) < 3


@pytest.mark.parametrize("name", ["h264.mp4", "h264-open.ts", "mpeg2.mxf", "prores.mov"])
def test_a_damaged_file_is_read_or_refused(tmp_path, name):
    whole = write_shots(tmp_path / name, [70, 70], size=(64, 48), **CAMERAS[name]).read_bytes()
    random, read = np.random.default_rng(0), 0
    for _ in range(12):
        content = np.frombuffer(whole, np.uint8).copy()
        content[random.integers(len(whole), size=8)] = random.integers(256, size=8)
        (tmp_path / name).write_bytes(content)
        with suppress(CotagError), open_video(tmp_path / name) as video:
            parts = list(read_parts(video, 32))
            assert [part.end for part in parts[:-1]] == [part.start for part in parts[1:]]
            read += 1
    assert read
