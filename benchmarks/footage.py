"""Edited footage with known transitions, of any length, size and codec.

Shots are takes from the real clips, and camera moves over real photos, some with a passing
object, a flash or a whip pan. Cuts, dissolves and fades join them. No two shots are the same.
"""

import itertools
import json
from dataclasses import asdict, dataclass
from functools import cache

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageDraw, ImageOps

from benchmarks.encoders import ENCODINGS, RATE, encode
from benchmarks.timing import CACHE, DATA

# Frames are drawn at this size, and enlarged for the encoder.
WIDTH, HEIGHT = 480, 270
# Model-labelled ranges of frames that hold no transition.
TAKES = {
    "big-buck-bunny_trailer.webm": [(116, 156), (227, 280), (375, 400), (623, 650)],
    "bikes.mp4": [(0, 30), (30, 76), (76, 137), (137, 187), (187, 242)],
    "cityCC0.mpg": [(0, 116), (116, 190)],
    "nasa_13013.mp4": [(0, 120), (204, 320)],
    "oa4_launch.webm": [(0, 74), (74, 194)],
    "tears_of_steel.webm": [(2, 48)],
}
# The start, the end and the share of the frame of each thing seen in the long take.
VISITS = [(71.3, 74.3, 0.25), (190.5, 193.5, 0.1), (333.1, 336.1, 0.05), (512.7, 515.7, 0.025)]


@dataclass(frozen=True)
class Truth:
    """The first frame after each cut, and the first and last frame of each gradual transition."""

    cuts: list[int]
    gradual: list[list[int]]


def footage(seconds, size=(1920, 1080), codec="h264", seed=0):
    """The path of such a video, made on first use, and its `Truth`."""
    path = CACHE / f"edit-{seed}-{seconds}s-{size[0]}x{size[1]}-{codec}{ENCODINGS[codec].suffix}"
    notes = path.with_suffix(".json")
    if not notes.exists():
        truth = Truth([], [])
        encode(path, edit(round(seconds * RATE), seed, truth), size, codec)
        notes.write_text(json.dumps(asdict(truth)))
    return path, Truth(**json.loads(notes.read_text()))


def long_take():
    """The path of one aerial take of ten minutes, in which a photo shows at each of `VISITS`."""
    path = CACHE / "long-take.mp4"
    if not path.exists():
        encode(path, _visited(np.random.default_rng(0)), (WIDTH, HEIGHT), "h264")
    return path


def _visited(random):
    take, photos = replayed(real_clip("oa4_launch.webm")[:74], random), real_photos(random)
    shown = {}
    for start, end, share in VISITS:
        size = np.int_(np.sqrt(share) * np.array([WIDTH, HEIGHT]))
        inset = next(photos).resize(tuple(size)), tuple(random.integers((WIDTH, HEIGHT) - size + 1))
        shown |= dict.fromkeys(range(round(start * RATE), round(end * RATE)), inset)
    for index, image in enumerate(itertools.islice(take, 600 * RATE)):
        if index in shown:
            image.paste(*shown[index])
        yield image


def edit(frames, seed, truth):
    """Yield this many frames, and note each transition in `truth`."""
    random = np.random.default_rng(seed)
    shots = _shots(random)
    shot, index = next(shots), 0
    while True:
        hold, overlap = int(random.uniform(1.5, 6) * RATE), int(random.uniform(0.25, 1.6) * RATE)
        if index + hold + overlap + RATE > frames:
            yield from itertools.islice(shot, frames - index)
            return
        yield from _flashed(itertools.islice(shot, hold), hold, random)
        index += hold
        following = next(shots)
        if transition := random.choice([None, _dissolve, _fade], p=[0.72, 0.2, 0.08]):
            truth.gradual.append([index, index + overlap])
            for share in np.linspace(0, 1, overlap + 2)[1:-1]:
                yield transition(next(shot), next(following), share)
            index += overlap
        else:
            truth.cuts.append(index)
        shot = following


def _dissolve(first, second, share):
    return Image.blend(first, second, share)


def _fade(first, second, share):
    black = Image.new("RGB", first.size)
    return Image.blend(
        black, first if share < 0.5 else second, max(0, abs(2.2 * share - 1.1) - 0.1)
    )


def _flashed(images, count, random):
    """One shot in six has a flash, which dies away within four frames."""
    at = random.integers(10, count - 10) if random.random() < 1 / 6 else count
    glow, length = random.uniform(0.3, 1), random.integers(1, 5)
    for index, image in enumerate(images):
        if at <= index < at + length:
            white = Image.new("RGB", image.size, "white")
            image = Image.blend(image, white, glow * (1 - (index - at) / length))
        yield image


def _shots(random):
    """Endless shots, each an endless iterator of images."""
    takes = [(name, *frames) for name, ranges in TAKES.items() for frames in ranges]
    photos = real_photos(random)
    for take in itertools.cycle(random.permutation(len(takes))):
        own = np.random.default_rng(random.integers(2**32))
        name, first, end = takes[take]
        yield replayed(real_clip(name)[first:end], own)
        for _ in range(random.integers(3)):
            own = np.random.default_rng(random.integers(2**32))
            yield _filmed([next(photos) for _ in range(4)], own)


def real_photos(random):
    paths = sorted((DATA / "photos" / "coco" / "images").iterdir())[:1500]
    return (Image.open(p).convert("RGB") for p in itertools.cycle(random.permutation(paths)))


@cache
def real_clip(name):
    with av.open(DATA / "videos" / "footage" / name) as container:
        frames = container.decode(video=0)
        return [frame.reformat(WIDTH, HEIGHT, "yuv420p") for frame in frames]


def replayed(frames, random):
    """A take played to and fro, with a framing of its own."""
    share, mirrored = random.uniform(0.7, 1), random.random() < 0.5
    left, top = random.uniform(0, 1 - share, 2) * (WIDTH, HEIGHT)
    box = (left, top, left + share * WIDTH, top + share * HEIGHT)
    converter = VideoReformatter()
    for frame in itertools.cycle(frames + frames[-2:0:-1]):
        image = Image.fromarray(converter.reformat(frame, format="rgb24").to_ndarray())
        image = image.resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR, box)
        yield ImageOps.mirror(image) if mirrored else image


def _filmed(photos, random):
    """A camera that drifts, zooms and shakes over three photos side by side."""
    *walls, thing = photos
    world = Image.new("RGB", (3 * 256, 256))
    for place, wall in enumerate(walls):
        world.paste(wall.resize((256, 256)), (256 * place, 0))
    outline = Image.new("L", (int(random.uniform(80, 200)), int(random.uniform(120, 270))))
    ImageDraw.Draw(outline).ellipse((0, 0, *outline.size), fill=255)
    thing, pace = thing.resize(outline.size), random.choice([0, 0, 4, 10, 25])
    drift, zoom, shake = random.normal(0, 0.3), random.normal(0, 0.015), random.choice([0, 0, 1.5])
    whip_at = random.uniform(30, 50) if random.random() < 0.25 else np.inf
    whip_length, whip_reach = random.uniform(6, 25), random.uniform(200, 480)
    wobble = np.zeros(2)
    for index in itertools.count():
        wobble = 0.85 * wobble + random.normal(0, shake, 2)
        width = 205 + 45 * np.sin(zoom * index)
        # The shutter is open for half of each frame, which blurs a whip pan.
        instants = index + np.linspace(0, 0.5, 6 if 0 < index - whip_at < whip_length else 1)
        whip = (1 - np.cos(np.pi * np.clip((instants - whip_at) / whip_length, 0, 1))) / 2
        lefts = np.clip(25 + drift * index + wobble[0] + whip_reach * whip, 0, 768 - width)
        top, image = 55 + np.clip(wobble[1], -50, 50), None
        for count, left in enumerate(lefts, 1):
            box = (left, top, left + width, top + width * HEIGHT / WIDTH)
            view = world.resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR, box)
            image = Image.blend(image, view, 1 / count) if image else view
        if pace:
            image.paste(thing, (int(pace * index % (2 * WIDTH)) - thing.width, 30), outline)
        yield image
