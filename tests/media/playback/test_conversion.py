import io
from fractions import Fraction

import av
import numpy as np
import pytest

from cotag import CotagError
from cotag.media.playback import convert, direct_type, stream_type
from tests.media.clips import distance, scene, write_shots, write_video


def played(chunks):
    """The frames and the left sound channel of a converted stream."""
    with av.open(io.BytesIO(b"".join(chunks))) as container:
        assert container.streams.video[0].cctx.name == "h264"
        decoded = list(container.decode())
    sound = [each.to_ndarray()[0] for each in decoded if isinstance(each, av.AudioFrame)]
    return [each for each in decoded if isinstance(each, av.VideoFrame)], np.hstack([[], *sound])


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("a.mp4", {"audio": True}, "video/mp4"),
        ("a.mov", {}, "video/mp4"),
        ("a.webm", {"audio": True}, "video/webm"),
        ("a.mp4", {"pixels": "yuv420p10le"}, None),
        ("a.mp4", {"options": {"x264-params": "tff=1"}}, None),
        ("a.mp4", {"codec": "libx265"}, None),
        ("a.webm", {"times": [2 + i / 25 for i in range(10)]}, None),
        ("a.mov", {"codec": "prores_ks"}, None),
        ("a.mkv", {}, None),
        ("a.mpg", {}, None),
    ],
)
def test_what_a_browser_plays_as_it_is(tmp_path, name, options, expected):
    assert direct_type(write_shots(tmp_path / name, [10], **options)) == expected


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mpg", None), ("a.ts", None), ("a.avi", None), ("a.mkv", None), ("a.mov", "prores")],
)
def test_a_stream_starts_with_the_frame_asked_for(tmp_path, name, codec):
    stills = [scene(seed) for seed in range(3)]
    frames = [stills[0]] * 17 + [stills[1]] * 66 + [stills[2]] * 17
    path = write_video(tmp_path / name, frames, codec=codec, audio=True)
    for first in 0, 16, 17, 82, 83:
        shown, sound = played(convert(path, first / 25))
        assert len(shown) == 100 - first
        assert distance(shown[0].to_ndarray(format="rgb24"), frames[first]) < 15
        assert len(sound) / 48_000 == pytest.approx(len(shown) / 25, abs=0.07)
        assert np.abs(sound[4000:-6000]).max() == pytest.approx(0.3, abs=0.06)


def test_a_stream_is_upright_and_at_most_720p(tmp_path):
    still = np.kron(scene(1), np.ones((10, 10, 1), np.uint8))
    path = write_video(tmp_path / "a.mov", [still], prepare=lambda s: s.set_display_rotation(90))
    (frame,), sound = played(convert(path))
    assert (frame.width, frame.height, len(sound)) == (720, 1200, 0)
    assert distance(frame.to_ndarray(width=96, height=160, format="rgb24"), np.rot90(scene(1))) < 8


def test_the_first_chunks_play_by_themselves(tmp_path):
    chunks = convert(write_shots(tmp_path / "a.mpg", [200], audio=True), 2)
    shown, _ = played([next(chunks), next(chunks)])
    chunks.close()
    assert 1 <= len(shown) <= 15


def test_a_time_after_a_splice_is_reached(tmp_path):
    halves = [write_video(tmp_path / "a.ts", [scene(n)] * 50).read_bytes() for n in (1, 2)]
    (tmp_path / "a.ts").write_bytes(b"".join(halves))
    shown, _ = played(convert(tmp_path / "a.ts", 3))
    assert len(shown) == 25
    assert distance(shown[0].to_ndarray(format="rgb24"), scene(2)) < 12


def test_a_time_that_the_restarted_clock_also_has_is_not_mistaken(tmp_path):
    parts = [[scene(1)] * 75, [scene(2)] * 75 + [scene(3)] * 75]
    joined = [write_video(tmp_path / "a.ts", part, audio=True).read_bytes() for part in parts]
    (tmp_path / "a.ts").write_bytes(b"".join(joined))
    shown, sound = played(convert(tmp_path / "a.ts", 4, Fraction(9)))
    assert len(shown) == 125
    assert distance(shown[0].to_ndarray(format="rgb24"), scene(2)) < 12
    assert np.abs(sound[-40_000:-20_000]).max() > 0.2


def test_a_time_after_the_end_is_refused(tmp_path):
    with pytest.raises(CotagError, match=r"ends before 9\.0 seconds"):
        next(convert(write_shots(tmp_path / "a.mpg", [10]), 9))


def write_tracks(path, tracks):
    """Two seconds with a sound stream for each `(language, layout, tones)`: a tone a channel."""
    seconds = np.arange(96_000) / 48_000
    with av.open(path, "w") as container:
        picture = container.add_stream("libx264", 25, width=160, height=96)
        streams = [container.add_stream("pcm_s16le", 48_000, layout=each[1]) for each in tracks]
        for stream, (language, _, _) in zip(streams, tracks, strict=True):
            stream.metadata["language"] = language
        for stream, (_, layout, tones) in zip(streams, tracks, strict=True):
            waves = 0.3 * np.sin(2 * np.pi * np.outer(tones, seconds))
            for at in range(0, 96_000, 4800):
                part = np.float32(waves[:, at : at + 4800])
                block = av.AudioFrame.from_ndarray(part, "fltp", layout)
                block.sample_rate, block.pts = 48_000, at
                container.mux(stream.encode(block))
        for _ in range(50):
            container.mux(picture.encode(av.VideoFrame.from_ndarray(scene(1), "rgb24")))
        container.mux(picture.encode())
    return path


@pytest.mark.parametrize(
    ("tracks", "heard"),
    [
        ([("und", "mono", [tone]) for tone in (0, 300, 500, 700)], [300, 500, 700]),
        ([("eng", "mono", [300 + 100 * n]) for n in range(8)], list(range(300, 1100, 100))),
        ([("und", "7.1", [0, 0, 0, 400, 0, 0, 0, 0])], [400]),
        ([("eng", "stereo", [300, 300]), ("fra", "stereo", [500, 500])], [300]),
    ],
)
def test_every_sound_stream_is_heard_but_no_translation(tmp_path, tracks, heard):
    _, sound = played(convert(write_tracks(tmp_path / "a.mov", tracks)))
    loudness = np.abs(np.fft.rfft(sound[24_000:72_000])) / 24_000
    assert list(np.flatnonzero(loudness > 0.05)) == heard
    assert np.abs(sound).max() < 1.15


def test_a_camera_file_whose_first_track_is_silent_is_audible(data):
    _, sound = played(convert(data / "faults" / "sound" / "four-mono.mxf"))
    assert np.abs(sound).max() > 0.05


def test_a_stream_with_sound_keeps_the_pictures_clock(tmp_path):
    path = write_shots(tmp_path / "a.mpg", [10], audio=True)
    shown, _ = played(convert(path))
    assert [frame.time for frame in shown] == pytest.approx(np.arange(10) / 25, abs=0.001)
    assert stream_type(path) == 'video/mp4; codecs="avc1.64001f,mp4a.40.2"'
