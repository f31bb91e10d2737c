import threading
import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageFilter

from cotag.media import open_video, read_parts
from tests.media.clips import dissolve, distance, pan, scene, write_shots, write_video

A, B = scene(1), scene(2)


@pytest.fixture
def parts(tmp_path):
    def read(frames, **options):
        with open_video(write_video(tmp_path / "a.mp4", frames, **options)) as video:
            return list(read_parts(video, 96))

    return read


def test_keyframes_are_neither_black_nor_blended(parts):
    black = np.zeros_like(A)
    opening, ending = [black] * 50 + dissolve(black, A, 30), dissolve(B, black, 30) + [black] * 50
    first, second = parts(opening + [A] * 20 + dissolve(A, B, 40) + [B] * 20 + ending)
    assert distance(first.picture, A) < 7 and distance(second.picture, B) < 7
    assert (first.shot, second.shot) == (0, 1)


def test_the_keyframe_is_sharp(parts):
    soft = np.asarray(Image.fromarray(A).filter(ImageFilter.GaussianBlur(1.2)))
    (part,) = parts([soft if index // 10 % 2 == 0 else A for index in range(70)])
    assert part.key_time * 25 // 10 % 2 == 1


@pytest.mark.parametrize("side", [24, 48])
def test_something_small_and_brief_in_a_long_take_gets_its_own_part(parts, side):
    frames = pan(A, 600, 0.02)
    for index in range(400, 415):
        frames[index] = frames[index].copy()
        frames[index][30 : 30 + side, 90 : 90 + side] = B[:side, :side]
    before, during, after = parts(frames, rate=5)
    assert (before.end, after.start) == pytest.approx((80, 83), abs=0.5)
    assert distance(during.picture, frames[407]) < 7


def test_something_that_walks_through_is_seen(parts):
    frames = [A.copy() for _ in range(300)]
    for step in range(40):
        frames[150 + step][20:70, 3 * step : 3 * step + 30] = B[:50, :30]
    found = parts(frames, rate=10)
    assert any(15 <= part.key_time < 19 and part.start >= 15 for part in found)
    assert {part.shot for part in found} == {0} and len(found) <= 5


def test_shaking_noise_and_changing_exposure_need_no_new_part(parts):
    random = np.random.default_rng(0)
    frames = []
    for index in range(200):
        shaken = np.roll(A, random.integers(-3, 4, 2), (0, 1)) * (0.85 + 0.15 * np.sin(index / 20))
        frames.append(np.uint8((shaken + random.normal(0, 4, A.shape)).clip(0, 255)))
    assert len(parts(frames, rate=10)) == 1


def test_a_long_pan_gets_keyframes_that_overlap(parts):
    world = scene(3, (800, 96))
    found = parts([world[:, left : left + 160].copy() for left in range(0, 640, 2)], rate=10)
    lefts = [0, *(20 * part.key_time for part in found), 640]
    assert max(np.diff(lefts)) < 160
    assert len(found) <= 10 and {part.shot for part in found} == {0}


def test_only_the_same_picture_is_a_repeat(parts):
    marked = A.copy()
    marked[40:44, 80:84] = 255 - A[40:44, 80:84] // 8
    stills = A, B, A, B, marked, B, np.roll(A, 2, axis=1)
    found = parts([still for still in stills for _ in range(15)], options={"crf": "10"})
    assert [part.repeats for part in found] == [None, None, 0, 1, None, 1, None]


def test_leaving_early_ends_the_decoding_thread(tmp_path):
    with open_video(write_shots(tmp_path / "a.mpg", [20, 2000], size=(48, 32))) as video:
        unfinished = read_parts(video, 32)
        assert next(unfinished).start == 0
    assert video.position < 80
    assert not any(thread.name.startswith("cotag-decoder") for thread in threading.enumerate())


def test_memory_is_flat_in_the_length(tmp_path):
    def peak(count):
        path = write_video(tmp_path / "a.mpg", [A[:32, :48].copy()] * count)
        tracemalloc.start()
        with open_video(path) as video:
            assert len(list(read_parts(video, 32))) == 1
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    assert peak(6000) < 1.2 * peak(1500)
