import tracemalloc

import numpy as np
import pytest

from cotag.errors import CotagError
from cotag.media.decoding.video import open_container
from cotag.media.tracks import RATE, read_tracks
from tests.media.clips import write_shots
from tests.media.recordings import read_all, silence, tone, write_sound

SWEEP = np.float32(0.3 * np.sin(np.arange(10 * RATE) ** 2 / 2e6))


def test_every_track_is_read_and_a_short_one_ends_in_silence(tmp_path):
    tracks = read_all(write_sound(tmp_path / "a.mka", SWEEP, tone(300, 3)))
    expected = [SWEEP, np.concatenate([tone(300, 3), silence(7)])]
    np.testing.assert_allclose(tracks, expected, atol=1e-4)


@pytest.mark.parametrize("name", ["a.wav", "a.mka", "a.mov"])
def test_reading_resumes_at_any_time(tmp_path, name):
    (track,) = read_all(write_sound(tmp_path / name, SWEEP), start=6.5)
    np.testing.assert_allclose(track, SWEEP[round(6.5 * RATE) :], atol=0.01)


@pytest.mark.parametrize("gains", [(1, 1), (1, -1), (0, 1), (0, 0, 1, 0, 0, 0), (0,) * 7 + (1,)])
def test_a_voice_keeps_its_level_in_any_channel_and_phase(tmp_path, gains):
    (track,) = read_all(write_sound(tmp_path / "a.wav", np.outer(gains, SWEEP)))
    np.testing.assert_allclose(track, SWEEP, atol=1e-3)


def test_a_hole_does_not_shift_what_follows(tmp_path):
    (track,) = read_all(write_sound(tmp_path / "a.mka", SWEEP, holes=(3, 4)))
    assert not track[3 * RATE : 5 * RATE].any()
    np.testing.assert_allclose(track[5 * RATE :], SWEEP[5 * RATE :], atol=1e-4)


@pytest.mark.parametrize("name", ["a.mp4", "a.mpg", "a.mxf"])
def test_times_count_from_the_first_frame(tmp_path, name):
    (track,) = read_all(write_shots(tmp_path / name, [50], audio=True))
    sounding = np.flatnonzero(np.abs(track) > 0.1) / RATE
    assert sounding[[0, -1]] == pytest.approx([0, 2], abs=0.06)


def test_memory_does_not_grow_with_length(tmp_path):
    path = write_sound(tmp_path / "a.mka", tone(300, 600), tone(300, 1))
    tracemalloc.start()
    with open_container(path) as container:
        assert sum(block.shape[1] for block in read_tracks(container, 0, 10)) == 600 * RATE
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6


def test_a_file_that_is_no_recording_is_named(tmp_path):
    (tmp_path / "a.mp3").write_text("shopping list")
    with pytest.raises(CotagError, match=r"a\.mp3: not a recording"):
        read_all(tmp_path / "a.mp3")
