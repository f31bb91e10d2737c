"""What cameras and phones write: long takes with sensor noise, and photos of many megapixels."""

import io
import itertools

import numpy as np
import pillow_heif
from PIL import Image, ImageDraw

from benchmarks.encoders import ENCODINGS, NOISE, RATE, encode, repeated
from benchmarks.footage import HEIGHT, WIDTH, real_clip, real_photos, replayed
from benchmarks.timing import CACHE
from cotag.output import replacing
from tests.media.clips import LARGE_THUMBNAIL, with_second_picture

# The start, the end and the share of the frame of each thing that passes through a take.
PASSERS = [(21.3, 24.3, 0.25), (47.5, 50.5, 0.1), (76.1, 79.1, 0.05), (102.7, 105.7, 0.05)]
HD, UHD = (1920, 1080), (3840, 2160)
PHOTO_SIZES = {12: (4032, 3024), 24: (6000, 4000), 45: (8256, 5504)}


def long_takes():
    """What each take is, and a function that gives its path."""
    return {
        "handheld, 1080p H.264, intra every 1 s, 120 s": lambda: take(
            "handheld", 120, HD, "h264-1s"
        ),
        "tripod, 1080p H.264, intra every 2 s, 60 s": lambda: take("tripod", 60, HD, "h264-2s"),
        "aerial, 1080p H.264, intra every 0.5 s, 60 s": lambda: take("aerial", 60, HD, "h264-0.5s"),
        "handheld, 4K HEVC, intra every 1 s, 30 s": lambda: repeated(
            take("handheld", 10, UHD, "hevc-1s"), 3
        ),
        "handheld, 1080p DNxHR, 30 s": lambda: repeated(take("handheld", 10, HD, "dnxhr"), 3),
    }


def take(motion, seconds, size, codec):
    """The path of one take, made on first use. `motion` is "tripod", "handheld" or "aerial"."""
    path = CACHE / f"take-{motion}-{seconds}s-{size[0]}x{size[1]}-{codec}{ENCODINGS[codec].suffix}"
    if not path.exists():
        random = np.random.default_rng(seconds)
        if motion == "aerial":
            images = replayed(real_clip("oa4_launch.webm")[:74], random)
        else:
            images = _filmed(seconds, random, shake=motion == "handheld")
        images = itertools.islice(_with_passers(images, random), seconds * RATE)
        encode(path, images, size, codec, noisy=True)
    return path


def _filmed(seconds, random, *, shake):
    """A restless subject before a wall of photos. A hand shakes, tilts, and pans there and back."""
    photos = real_photos(random)
    world = Image.new("RGB", (3 * WIDTH, WIDTH))
    for place in range(3):
        world.paste(next(photos).resize((WIDTH, WIDTH)), (WIDTH * place, 0))
    subject, outline = _cut_out(next(photos), 0.15)
    wobble = np.zeros(3)
    for index in itertools.count():
        wobble = 0.95 * wobble + shake * random.normal(0, [2, 1.5, 0.004])
        pan = shake * min(1.5 * WIDTH, 12 * seconds) * np.sin(np.pi * index / RATE / seconds) ** 2
        left, top, tilt = wobble + np.array([WIDTH / 8 + pan, (WIDTH - HEIGHT) / 2, 0])
        matrix = 1, -tilt, left, tilt, 1, top
        image = world.transform((WIDTH, HEIGHT), Image.AFFINE, matrix, Image.Resampling.BILINEAR)
        sway = 10 * np.sin(index / 17) + 4 * np.sin(index / 5), 3 * np.sin(index / 7)
        image.paste(subject, tuple(np.int_(np.array([90, 90]) + sway - wobble[:2])), outline)
        yield image


def _with_passers(images, random):
    photos = real_photos(random)
    things = [(start, end, *_cut_out(next(photos), share)) for start, end, share in PASSERS]
    for index, image in enumerate(images):
        for start, end, thing, outline in things:
            if 0 <= (way := (index / RATE - start) / (end - start)) < 1:
                left = WIDTH - thing.width * min(1, 6 * way, 6 - 6 * way)
                image.paste(thing, (int(left), 20), outline)
        yield image


def _cut_out(photo, share):
    """A photo and a round mask for it, which covers this share of the frame."""
    side = round(np.sqrt(4 / np.pi * share * WIDTH * HEIGHT))
    outline = Image.new("L", (side, side))
    ImageDraw.Draw(outline).ellipse((0, 0, side, side), fill=255)
    return photo.resize((side, side)), outline


def camera_photos(megapixels, suffix, count, *, preview):
    """A folder of photos of one of `PHOTO_SIZES`. A few pictures are saved again and again.

    A JPEG's preview is of screen size, as a camera's is, and a HEIC's is as small as an iPhone's.
    """
    folder = CACHE / f"photos-{megapixels}mp-{suffix}-{count}{'-preview' * preview}"
    if not folder.exists():
        random = np.random.default_rng(PHOTO_SIZES[megapixels])
        pictures = (_detailed(PHOTO_SIZES[megapixels], random) for _ in range(2))
        saved = [_saved(picture, suffix, preview) for picture in pictures]
        folder.mkdir(parents=True)
        for number, data in zip(range(count), itertools.cycle(saved)):
            # Bytes after the picture keep the files from being taken for copies.
            with replacing(folder / f"{number}.{suffix}") as scratch:
                scratch.write_bytes(data + b"\0\0\0\x0cfree" + number.to_bytes(4))
    return folder


def _detailed(size, random):
    """A real photo, enlarged, with others' detail and a sensor's noise to fill the pixels."""
    photos = real_photos(random)
    picture = np.asarray(next(photos).resize(size, Image.Resampling.BICUBIC), np.int16)
    row = np.hstack([np.asarray(next(photos).resize((256, 256)), np.int16) for _ in range(4)])
    detail = np.diff(row, axis=0, append=row[:1]) // 2
    detail += random.normal(0, NOISE, (*detail.shape[:2], 1)).round().astype(np.int16)
    picture += np.tile(detail, (size[1] // 256 + 1, size[0] // 1024 + 1, 1))[: size[1], : size[0]]
    return Image.fromarray(picture.clip(0, 255).astype(np.uint8))


def _saved(image, suffix, preview):
    file = io.BytesIO()
    if suffix == "heic":
        options = {"tile_size": 512, "enc_params": {"preset": "ultrafast"}}
        pillow_heif.from_pillow(image).save(file, quality=50, thumbnails=[320] * preview, **options)
    elif preview:
        small = image.resize((1080 * image.width // image.height, 1080))
        return with_second_picture(image, small, LARGE_THUMBNAIL, quality=92, subsampling="4:2:2")
    else:
        image.save(file, "JPEG", quality=92, subsampling="4:2:2")
    return file.getvalue()
