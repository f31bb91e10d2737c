import numpy as np
import pytest
from PIL import Image

from cotag.media import find_shots, open_video, read_parts, read_photo
from tests.media.clips import dissolve, distance, scene, write_video

# The rows above and below, and the columns to either side, of a frame of 320 × 180.
BARS = {"pillarbox": (0, 110), "letterbox": (24, 0), "windowbox": (30, 80)}


def framed(picture, rows, columns):
    return np.pad(picture, [(rows, rows), (columns, columns), (0, 0)])


def inside(seed, rows, columns):
    return scene(seed, (320 - 2 * columns, 180 - 2 * rows))


def like(picture, original):
    return distance(Image.fromarray(picture).resize(original.shape[1::-1]), original) < 12


@pytest.mark.parametrize("bars", BARS.values(), ids=BARS)
def test_bars_hide_no_transition_and_are_in_no_keyframe(tmp_path, bars):
    a, b, c = (inside(seed, *bars) for seed in range(3))
    grey, blue = np.full_like(a, 120), np.full_like(a, (105, 120, 160))
    stills = [a] * 20 + dissolve(a, b, 10) + [b] * 20 + [grey] * 15 + [blue] * 15 + [c] * 15
    bare = find_shots(write_video(tmp_path / "bare.mp4", stills))
    path = write_video(tmp_path / "a.mp4", [framed(still, *bars) for still in stills])
    for shots in bare, find_shots(path):
        _, dissolved, *cuts = (shot.start_frame for shot in shots)
        assert 24 <= dissolved <= 26 and cuts == [50, 65, 80]
    with open_video(path) as video:
        first, *_, last = read_parts(video, 90)
    assert like(first.picture, a) and like(last.picture, c)
    assert 86 <= min(first.picture.shape[:2]) <= 90


def test_only_the_shots_with_bars_are_cropped_whatever_is_written_in_them(tmp_path):
    wide, narrow = scene(1, (320, 180)), inside(2, 0, 110)
    with_logo = framed(narrow, 0, 110)
    with_logo[10:30, 280:310] = 255
    with open_video(write_video(tmp_path / "a.mp4", [wide] * 15 + [with_logo] * 15)) as video:
        first, second = read_parts(video, 180)
    assert first.picture.shape == wide.shape and like(second.picture, narrow)


@pytest.mark.parametrize("bars", BARS.values(), ids=BARS)
def test_a_photo_loses_its_bars_and_keeps_its_size(tmp_path, bars):
    Image.fromarray(framed(inside(1, *bars), *bars)).save(tmp_path / "a.jpg", quality=90)
    photo = read_photo(tmp_path / "a.jpg", 90)
    assert like(photo.picture, inside(1, *bars)) and (photo.width, photo.height) == (320, 180)


def test_darkness_and_a_photos_caption_are_no_bars(tmp_path):
    rows, columns = np.indices((180, 320))
    moon = scene(1, (320, 180)) * (np.hypot(rows - 90, columns - 160) < 60)[..., None]
    night = scene(1, (320, 180)) * (rows > 70)[..., None]
    captioned = framed(inside(1, 24, 0), 24, 0)
    captioned[168:179, 100:160] = 255
    for picture in moon, night, captioned, 0 * moon:
        Image.fromarray(picture).save(tmp_path / "a.png")
        assert read_photo(tmp_path / "a.png", 180).picture.shape == picture.shape


@pytest.mark.parametrize("name", ["flat-bare.mp4", "flat-pillarbox.mp4"])
def test_real_cuts_inside_bars(data, name):
    shots = find_shots(data / "faults" / "black-bars" / name)
    assert [shot.start_frame for shot in shots] == [0, 25, 50, 75, 100, 125]
