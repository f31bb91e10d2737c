import itertools
import json
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cotag.media import find_shots, open_video
from cotag.media.shots.boundaries import SECONDS_AT_ONCE
from cotag.media.shots.similarity import dissimilarity
from cotag.media.shots.small_frames import FrameShrinker, camera_shift
from tests.media.clips import dissolve, pan, scene, write_shots, write_video

A, B = scene(1), scene(2)
BLACK, WHITE = np.zeros_like(A), np.full_like(A, 255)


@pytest.fixture
def boundaries(tmp_path):
    def find(frames, **options):
        shots = find_shots(write_video(tmp_path / "a.mp4", frames, **options))
        assert shots[-1].end_frame == len(frames)
        return [shot.start_frame for shot in shots[1:]]

    return find


def small(picture):
    return FrameShrinker()(av.VideoFrame.from_ndarray(picture, "rgb24"))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        # With no keyframes at the cuts, they fall among the frames that are skipped.
        ("a.mp4", {"options": {"x264-params": "scenecut=0:b-adapt=0"}}),
        ("a.mkv", {"options": {"x264-params": "scenecut=0:b-adapt=0:b-pyramid=0:keyint=30"}}),
        ("a.mp4", {"options": {"x264-params": "scenecut=0:b-adapt=0:open-gop=1:keyint=12"}}),
        ("a.mp4", {"codec": "libx265"}),
    ],
)
@settings(max_examples=6)
@given(lengths=st.lists(st.integers(9, 40), min_size=1, max_size=6))
def test_cuts_are_found_at_their_very_frame(tmp_path_factory, name, options, lengths):
    path = write_shots(tmp_path_factory.mktemp("clip") / name, lengths, **options)
    edges = [0, *itertools.accumulate(lengths)]
    assert [(s.start_frame, s.end_frame, s.start, s.end) for s in find_shots(path)] == [
        (first, end, Fraction(first, 25), Fraction(end, 25))
        for first, end in itertools.pairwise(edges)
    ]


@pytest.mark.parametrize(
    ("size", "pixels", "flags"),
    [((720, 576), "yuv420p", "+ildct+ilme"), ((1440, 1080), "yuv422p", "0")],
)
def test_mpeg2_that_is_decoded_small_keeps_its_cuts(tmp_path, size, pixels, flags):
    options = {"codec": "mpeg2video", "pixels": pixels, "options": {"flags": flags, "bf": "2"}}
    shots = find_shots(write_shots(tmp_path / "a.ts", [14, 11, 9], size=size, **options))
    assert [shot.end_frame for shot in shots] == [14, 25, 34]


def test_skipped_frames_are_counted(tmp_path):
    with open_video(write_shots(tmp_path / "a.mp4", [60])) as video:
        frames = list(video.frames(sparse=True))
    assert len(frames) < 45
    assert all(frame.end - frame.start == Fraction(frame.count, 25) for frame in frames)
    assert sum(frame.count for frame in frames) == 60


def test_no_cut_is_lost_between_batches_and_none_drifts(tmp_path):
    rate, count = Fraction(30_000, 1001), 3 * SECONDS_AT_ONCE * 30 // 16
    options = {"size": (96, 64), "rate": rate, "options": {"qmax": "4"}}
    shots = find_shots(write_shots(tmp_path / "a.avi", [16] * count, **options))
    assert [shot.start for shot in shots] == [16 * number / rate for number in range(count)]


@pytest.mark.parametrize("length", [1, 4, 12, 30, 75])
def test_a_dissolve_is_one_boundary_near_its_middle(boundaries, length):
    (found,) = boundaries([A] * 25 + dissolve(A, B, length) + [B] * 25)
    assert abs(found - 25 - length / 2) <= 2 + length / 10


def test_a_dissolve_between_moving_pictures(boundaries):
    first, second = pan(A, 50, 0.7), pan(B, 50, -0.7)
    blends = [dissolve(first[30 + i], second[i], 20)[i] for i in range(20)]
    (found,) = boundaries(first[:30] + blends + second[20:])
    assert 34 <= found <= 46


@pytest.mark.parametrize("colour", [BLACK, WHITE], ids=["black", "white"])
@pytest.mark.parametrize("pause", [1, 60])
def test_a_fade_is_one_boundary_where_the_picture_returns(boundaries, colour, pause):
    fade = dissolve(A, colour, 15) + [colour] * pause + dissolve(colour, B, 15)
    (found,) = boundaries([A] * 25 + fade + [B] * 25)
    assert 0 <= found - (40 + pause) <= 4


def test_fades_at_the_ends_are_no_boundaries(boundaries):
    fade = [BLACK] * 20 + dissolve(BLACK, A, 15)
    assert boundaries(fade + [A] * 25 + fade[::-1]) == []


@pytest.mark.parametrize("glows", [[1], [0.6], [1, 1, 1], [0.9, 0.7, 0.4, 0.2], [0.8, 0, 0, 0.8]])
def test_a_flash_is_no_cut(boundaries, glows):
    frames = pan(A, 50, 1)
    for index, glow in enumerate(glows, 24):
        frames[index] = np.uint8(frames[index] + glow * (255 - frames[index]))
    assert boundaries(frames, options={"bf": "0"}) == []


@pytest.mark.parametrize("speed", [10, 25, 50])
def test_a_fast_pan_is_no_cut(boundaries, speed):
    world = scene(3, (160 + 15 * speed, 96))
    lefts = [0] * 20 + list(range(0, 15 * speed, speed)) + [15 * speed] * 20
    assert boundaries([world[:, left : left + 160].copy() for left in lefts]) == []


def test_a_change_of_light_and_a_caption_are_no_cuts(boundaries):
    captioned = A.copy()
    captioned[76:90, 10:120] = B[:14, :110]
    assert boundaries([A] * 20 + [A // 2] * 20 + dissolve(A // 2, A, 20) + [captioned] * 20) == []


def test_cuts_between_black_bars_and_between_plain_colours(boundaries):
    barred = [np.pad(still[:, 52:108], [(0, 0), (52, 52), (0, 0)]) for still in (A, B)]
    plain = [np.full_like(A, colour) for colour in ((200, 30, 30), (30, 30, 200), (30, 160, 30))]
    assert boundaries([still for still in barred + plain for _ in range(15)]) == [15, 30, 45, 60]


@given(st.integers(0, 99), st.integers(-6, 6), st.integers(-16, 16))
def test_a_moved_picture_is_followed_and_another_is_unlike(seed, down, right):
    picture = scene(seed, (192, 108))
    first, moved = small(picture), small(np.roll(picture, (3 * down, 3 * right), (0, 1)))
    assert camera_shift(first, moved) == (down, right)
    assert dissimilarity(first, moved) < 0.2
    assert dissimilarity(first, small(scene(seed + 100, (192, 108)))) > 0.45


def test_the_command(tmp_path, cli):
    path = write_shots(tmp_path / "a.mp4", [25] * 4, muxer={"movflags": "faststart"})
    shots = json.loads(cli("shots", path, "--json").stdout)
    assert shots[1] == {"start": 1, "end": 2, "start_frame": 25, "end_frame": 50}
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    result = cli("shots", path)
    assert result.stdout.splitlines()[1].split() == ["0.000", "1.000", "0", "25"]
    assert "truncated" in result.stderr
    assert "No such file" in cli("shots", tmp_path / "none.mp4", fails=True).stderr


def test_real_footage_with_fast_movement(data):
    shots = find_shots(data / "videos" / "footage" / "bikes.mp4")
    assert [shot.start_frame for shot in shots] == [0, 30, 76, 137, 187, 242]
