"""What runs in a decoder: from a file to its keyframes, thumbnails and description."""

import io
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace

from PIL import Image

from cotag.arrays import Picture
from cotag.errors import CotagError
from cotag.extractors.decoders import Send
from cotag.extractors.pictures.evidence import Description, Item, Keyframe
from cotag.extractors.pictures.waveform import has_only_sound, read_waveform
from cotag.media.decoding.video import Video, open_video
from cotag.media.fingerprints import FingerprintedFile, fingerprint, sketch
from cotag.media.kinds import open_file
from cotag.media.photos import decoded_pixels, is_animation, read_photo
from cotag.media.shots.parts import read_parts
from cotag.media.shots.stretches import WHOLE, Stretch, divide
from cotag.media.walk import MediaPath

THUMBNAIL_SIDE = 320
THUMBNAIL_QUALITY = 70
PULSE_SECONDS = 0.25
# Measured with 8 decoding threads: small samples while shots are judged, and whole frames.
VIDEO_BYTES = 150_000_000
VIDEO_BYTES_PER_PIXEL = 30
PHOTO_BYTES_PER_PIXEL = 10


def read_media(send: Send, media: MediaPath, side: int, stretch: Stretch = WHOLE) -> Description:
    """Send each `Keyframe`, and as a sign of life the share of the file that is decoded."""
    if media.kind == "photo" and not is_animation(media.path):
        description = _read_photo(send, media, side)
    elif media.kind != "photo" and has_only_sound(media.path):
        description = _read_sound(send, media)
    else:
        description = _read_video(send, media, side, stretch)
    # A file that is still being copied, or whose disk was pulled, must not pass as damaged.
    status = media.path.stat()
    if (status.st_size, status.st_mtime_ns) != (media.size, media.modified_ns):
        raise CotagError("it changed while it was being read")
    return description


def plan_stretches(_: Send, media: MediaPath, most: int) -> list[Stretch]:
    """The stretches in which a video can be read."""
    return divide(media.path, most)


def memory_needed(_: Send, media: MediaPath, side: int) -> int:
    """About how many bytes decoding takes, going by the file's header."""
    # Reading the file will report a fault in its own words.
    with suppress(Exception):
        if media.kind == "video":
            with open_video(media.path) as video:
                return VIDEO_BYTES + VIDEO_BYTES_PER_PIXEL * video.info.width * video.info.height
        return PHOTO_BYTES_PER_PIXEL * decoded_pixels(media.path, side)
    return 0


def _read_photo(send: Send, media: MediaPath, side: int) -> Description:
    photo = read_photo(media.path, side)
    send(Keyframe(Item(_thumbnail(photo.picture)), photo.picture))
    return Description(
        fingerprint(media.path),
        sketch(media.path, media.size),
        "photo",
        photo.width,
        photo.height,
    )


def _read_sound(send: Send, media: MediaPath) -> Description:
    wave = read_waveform(media.path, send)
    send(Keyframe(Item(_thumbnail(wave.picture), None, 0.0, float(wave.duration), 0.0), None))
    marks = fingerprint(media.path, lambda: send(1.0)), sketch(media.path, media.size)
    described = Description(*marks, "sound", 0, 0, str(wave.duration), codec=wave.codec)
    return replace(described, audio_channels=wave.channels, audio_rate=wave.rate)


def _read_video(send: Send, media: MediaPath, side: int, stretch: Stretch) -> Description:
    with FingerprintedFile(open_file(media.path)) as file:
        with open_video(media.path, file) as video, _reporting(send, video):
            for part in read_parts(video, side, stretch):
                times = map(float, (part.start, part.end, part.key_time))
                item = Item(_thumbnail(part.picture), part.shot, *times)
                send(Keyframe(item, part.picture if part.repeats is None else part.repeats))
        info = video.info
        return Description(
            "" if stretch.start else file.fingerprint(lambda: send(1.0)),
            sketch(media.path, media.size),
            "video",
            info.width,
            info.height,
            str(info.duration),
            str(info.rate),
            info.codec,
            info.timecode,
            info.reel,
            info.audio_channels,
            info.audio_rate,
            video.damage,
        )


@contextmanager
def _reporting(send: Send, video: Video) -> Iterator[None]:
    """Send the decoder's position whenever it has moved."""
    done = threading.Event()

    def watch() -> None:
        reported, duration = None, video.info.duration
        while not done.wait(PULSE_SECONDS):
            if video.position != reported:
                reported = video.position
                send(min(float(reported / duration), 1.0) if duration else 0.0)

    with ThreadPoolExecutor(1) as beside:
        beside.submit(watch)
        try:
            yield
        finally:
            done.set()


def _thumbnail(picture: Picture) -> bytes:
    image, jpeg = Image.fromarray(picture), io.BytesIO()
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    image.save(jpeg, "JPEG", quality=THUMBNAIL_QUALITY, optimize=True)
    return jpeg.getvalue()
