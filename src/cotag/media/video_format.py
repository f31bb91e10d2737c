"""How a video is stored, which an editor must be told: frame, fields, sound and timecode."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from av.video.stream import VideoStream
    from pymediainfo import MediaInfo

FieldOrder = Literal["none", "upper", "lower"]

# FFmpeg's orders by number. It leaves some unknown, such as DV's, that MediaInfo finds.
FFMPEG_FIELDS: dict[int, FieldOrder] = {1: "none", 2: "upper", 3: "lower", 4: "upper", 5: "lower"}
MEDIAINFO_FIELDS: dict[str, FieldOrder] = {"TFF": "upper", "BFF": "lower"}


@dataclass(frozen=True)
class VideoFormat:
    """A video's frames as they are stored, before any turning or stretching."""

    width: int
    height: int
    pixel_aspect: Fraction = Fraction(1)
    """A pixel's width over its height."""
    field_order: FieldOrder = "none"
    """Which field comes first, if the video is interlaced."""
    audio_streams: tuple[int, ...] = ()
    """The channels of each stream of sound."""
    timecode_rate: Fraction | None = None
    """The rate of the timecode track, which is often half the video's."""

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "VideoFormat":
        """From its fields as JSON holds them, with fractions as text."""
        pixel, rate = fields["pixel_aspect"], fields["timecode_rate"]
        frame = fields["width"], fields["height"], Fraction(pixel), fields["field_order"]
        return cls(*frame, tuple(fields["audio_streams"]), rate and Fraction(rate))


def video_format(stream: "VideoStream", media_info: Callable[[], "MediaInfo"]) -> VideoFormat:
    """The format of a stream. `media_info` reads its file, for what FFmpeg does not tell."""
    from cotag.media.decoding.header import audio_streams, lowered, pixel_aspect

    container = stream.container
    fields = FFMPEG_FIELDS.get(stream.cctx.field_order)
    if not fields:
        scan = next((track.scan_order for track in media_info().video_tracks), "")
        fields = MEDIAINFO_FIELDS.get(scan, "none")
    timed = "timecode" in lowered(
        container.metadata, *(data.metadata for data in container.streams.data)
    )
    rates = (
        Fraction(int(track.framerate_num), int(track.framerate_den))
        for track in (media_info().other_tracks if timed else ())
        if track.type == "Time code" and track.framerate_num and int(track.framerate_den or 0)
    )
    frame = stream.cctx.width, stream.cctx.height, pixel_aspect(stream), fields
    return VideoFormat(*frame, audio_streams(container), next(rates, None))
