import numpy as np
import pytest

from cotag.media import open_video
from cotag.media.decoding.sampling import sample_frames
from tests.media.clips import write_video

ITEMS = [(0, 2.2, 1.52), (2.2, 2.6, 2.4), (2.6, 8, 6)]
KINDS = {
    "a.mp4": {"options": {"g": "25", "sc_threshold": "0"}},
    "long.mp4": {"options": {"g": "100", "sc_threshold": "0"}},
    "a.mov": {"codec": "prores_ks"},
    "a.webm": {},
    "a.mpg": {},
}


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("start", [0, 4.3])
def test_samples_are_frequent_rightly_timed_and_hold_each_item(tmp_path, name, start):
    """Each frame's grey level is its number."""
    frames = [np.full((64, 96, 3), 20 + number, np.uint8) for number in range(200)]
    with open_video(write_video(tmp_path / name, frames, **KINDS[name])) as video:
        samples = list(sample_frames(video, ITEMS, start))
    times = [sample.time for sample in samples]
    assert times[0] == pytest.approx(start)
    assert 0 < min(np.diff(times)) <= max(np.diff([*times, 8])) <= 1.01
    shown = [(sample.image.to_ndarray(format="rgb24").mean() - 20) / 25 for sample in samples]
    np.testing.assert_allclose(shown[1:], times[1:], atol=0.15)
    keys = [sample.time for sample in samples if sample.is_key]
    items = [item for item in ITEMS if item[2] >= start]
    assert all(first <= key < end for key, (first, end, _) in zip(keys, items, strict=True))
