"""What a video file says about itself before any frame is decoded."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import av
from av.container import Container, InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

# FFmpeg's names for two families of containers.
MP4, MATROSKA = "mov,mp4,m4a,3gp,3g2,mj2", "matroska,webm"
# Video with more lines is high definition.
PAL_LINES = 576
ARTWORK = Disposition.attached_pic | Disposition.timed_thumbnails
# FFmpeg's own assumption for a stream that states no rate.
DEFAULT_RATE = Fraction(25)
# Streams with uneven timing often state their clock's resolution as their rate.
HIGHEST_RATE = 240
# No format has pixels further from square than this, so a larger figure is damage.
WIDEST_PIXEL = 4
# FFmpeg's field orders "unknown" and "progressive".
NOT_INTERLACED = (0, 1)


@dataclass(frozen=True)
class VideoInfo:
    """A video's properties. The size is as shown: upright, with square pixels."""

    width: int
    height: int
    duration: Fraction
    rate: Fraction
    codec: str
    timecode: str | None
    reel: str | None
    audio_channels: int
    audio_rate: int


@dataclass(frozen=True)
class Orientation:
    """How stored frames become upright: swap the axes, then mirror each."""

    transposed: bool = False
    mirrored: bool = False
    flipped: bool = False


def as_fraction(ratio: av.AVRational) -> Fraction:
    """One of FFmpeg's ratios, which is 0 where a file does not state it."""
    return Fraction(ratio.num, ratio.den) if ratio else Fraction(0)


def main_stream(container: InputContainer) -> VideoStream | None:
    """The largest moving picture that there is a decoder for."""
    streams = [s for s in container.streams.video if s.cctx and not s.disposition & ARTWORK]
    return max(streams, key=lambda s: (s.cctx.width * s.cctx.height, s.frames > 1), default=None)


def progressive(stream: VideoStream) -> bool:
    """Whether the stream is not known to be interlaced."""
    return stream.cctx.field_order in NOT_INTERLACED


def orientation(stream: VideoStream) -> Orientation:
    """The stream's display matrix, to the nearest quarter turn."""
    matrix = stream.cctx.coded_side_data.get("display_matrix")
    if not matrix:
        return Orientation()
    # A stored point (x, y) is shown at (ax + cy, bx + dy).
    a, b, _, c, d = struct.unpack_from("5i", matrix)
    if abs(b) > abs(a):
        return Orientation(True, c < 0, b < 0)
    return Orientation(False, a < 0, d < 0)


def pixel_aspect(stream: VideoStream) -> Fraction:
    """A stored pixel's width over its height."""
    pixel = as_fraction(stream.sample_aspect_ratio)
    return pixel if 1 / WIDEST_PIXEL <= pixel <= WIDEST_PIXEL else Fraction(1)


def audio_streams(container: Container) -> tuple[int, ...]:
    """The channels of each stream of sound that there is a decoder for."""
    return tuple(audio.cctx.channels for audio in container.streams.audio if audio.cctx)


def lowered(*metadata: Mapping[str, str]) -> dict[str, str]:
    """Tags by their names in lower case, as valid text. The last of a name counts."""
    return {
        key.lower(): value.encode(errors="replace").decode()
        for tags in metadata
        for key, value in tags.items()
    }


def describe(container: InputContainer, stream: VideoStream) -> VideoInfo:
    """The properties of a container's main stream. A duration that it does not state is 0."""
    width, height = max(1, round(stream.cctx.width * pixel_aspect(stream))), stream.cctx.height
    if orientation(stream).transposed:
        width, height = height, width
    tags = lowered(container.metadata, *(s.metadata for s in (*container.streams.data, stream)))
    sounds = [audio.cctx for audio in container.streams.audio if audio.cctx]
    return VideoInfo(
        width=width,
        height=height,
        duration=Fraction(stream.duration or 0) * stream.time_base
        or Fraction(container.duration or 0, av.time_base),
        rate=_rate(stream),
        codec=stream.cctx.codec.canonical_name,
        timecode=tags.get("timecode"),
        reel=tags.get("reel_name"),
        audio_channels=sum(audio_streams(container)),
        audio_rate=sounds[0].sample_rate if sounds else 0,
    )


def _rate(stream: VideoStream) -> Fraction:
    guessed, average = as_fraction(stream.guessed_rate), as_fraction(stream.average_rate)
    # For interlaced video the guess is often the rate of the fields.
    if average and (guessed == 2 * average or not 0 < guessed <= HIGHEST_RATE):
        return average
    return guessed or DEFAULT_RATE
