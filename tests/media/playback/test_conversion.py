import io

import av
import numpy as np
import pytest

from cotag import CotagError
from cotag.media.playback import convert, direct_type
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


def test_a_time_after_the_end_is_refused(tmp_path):
    with pytest.raises(CotagError, match=r"ends before 9\.0 seconds"):
        next(convert(write_shots(tmp_path / "a.mpg", [10]), 9))
