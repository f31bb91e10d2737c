"""Telling whether browsers play a file as it is, and converting it on the fly if not."""

import itertools
import os
from collections.abc import Generator, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
from av.container import OutputContainer
from av.format import Flags
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from av.video.stream import VideoStream

from cotag.errors import CotagError
from cotag.media.decoding.header import MATROSKA, MP4, progressive
from cotag.media.decoding.rendering import FrameRenderer
from cotag.media.decoding.video import Frame, Video, open_container, open_video
from cotag.media.playback.sound import SoundEncoder, heard_streams
from cotag.media.tracks import clock_origin

# By container: the media type, and the video and audio codecs that current browsers play in it.
PLAYABLE = {
    MP4: ("video/mp4", ("h264", "vp9", "av1"), ("aac", "mp3")),
    MATROSKA: ("video/webm", ("vp8", "vp9", "av1"), ("opus", "vorbis")),
}
# A browser's clock may be this many seconds off ours, which is less than a frame.
CLOCK_TOLERANCE = Fraction(1, 100)
# A stream's first and last timestamps give its length to within this many seconds.
SPLICE_TOLERANCE = 1.5

LONGER_SIDE, SHORTER_SIDE = 1280, 720
# Frames that follow closer than this are left out, which halves the work at 50 and 60 a second.
SHORTEST_FRAME = Fraction(1, 32)
TICK = Fraction(1, 90_000)
H264, AAC = "avc1.64001f", "mp4a.40.2"
SOUND_TYPE = f'audio/mp4; codecs="{AAC}"'
# A browser seeks and frees memory by intra frames, so there is one every second or two.
ENCODING = {"preset": "superfast", "tune": "zerolatency", "crf": "23", "g": "50"}
MUXING = {"movflags": "empty_moov+default_base_moof", "frag_duration": "100000"}


def direct_type(path: str | os.PathLike[str]) -> str | None:
    """The media type under which browsers play the file as it is, on cotag's clock, or None."""
    with open_video(path) as video:
        container, stream = video.container, video.stream
        media_type, pictures, sounds = PLAYABLE.get(container.format.name, (None, (), ()))
        playable = (
            video.info.codec in pictures
            and stream.cctx.pix_fmt in ("yuv420p", "yuvj420p")
            and progressive(stream)
            and stream is container.streams.video[0]
            # A browser plays only the first sound stream.
            and len(heard_streams(container)) <= 1
            and all(
                a.cctx and a.cctx.codec.canonical_name in sounds for a in container.streams.audio
            )
            and abs((stream.start_time or 0) * stream.time_base) <= CLOCK_TOLERANCE
        )
        # Matroska is read as WebM is, but not by every browser.
        return media_type if playable and Path(path).suffix.lower() != ".mkv" else None


def stream_type(path: str | os.PathLike[str]) -> str:
    """The media type of what `convert` makes of a file, with the codecs that a browser asks for."""
    with open_video(path) as video:
        codecs = [H264, AAC] if heard_streams(video.container) else [H264]
    return f'video/mp4; codecs="{",".join(codecs)}"'


def convert(
    path: str | os.PathLike[str], start: float = 0, duration: Fraction | None = None
) -> Generator[bytes, None, None]:
    """Fragmented MP4 (H.264 and AAC, upright, at most 720p) from `start` seconds to the end.

    Its clock starts at 0 with the frame on screen at `start`. Work is done as the bytes are taken.
    The `duration` that decoding gave tells whether the file's own clock has splices.
    """
    # A time that has been through a float may lie just before the frame that it names.
    begin = Fraction(start) + Fraction(1, 10_000)
    buffer = _Buffer()
    with open_video(path) as video:
        seekable = not (duration and _has_splices(video, duration))
        frames = _frames_from(video, begin, seekable)
        output = video.cleanup.enter_context(av.open(buffer, "w", "mp4", container_options=MUXING))
        picture = _PictureTrack(output, video)
        sound, due = None, Fraction(0)
        if heard_streams(video.container):
            source = video.cleanup.enter_context(open_container(path))
            late = float(video.origin or 0) - clock_origin(source)
            sound = SoundEncoder(output, source, float(begin) + late, seekable)
        for frame in frames:
            time = max(Fraction(0), frame.start - begin)
            if time >= due:
                picture.add(frame, time)
                due = time + SHORTEST_FRAME
            if sound:
                sound.add_until(frame.end - begin)
            yield from buffer.take()
        output.mux(picture.stream.encode())
        if sound:
            sound.finish()
    yield from buffer.take()


def convert_sound(path: str | os.PathLike[str], start: float = 0) -> Generator[bytes, None, None]:
    """As `convert`, for a file that has only sound. Its type is `SOUND_TYPE`."""
    buffer = _Buffer()
    with (
        open_container(path) as source,
        av.open(buffer, "w", "mp4", container_options=MUXING) as output,
    ):
        sound = SoundEncoder(output, source, start)
        while sound.add_block():
            yield from buffer.take()
        sound.finish()
    yield from buffer.take()


def _has_splices(video: Video, duration: Fraction) -> bool:
    """After one, as where recordings were joined, a timestamp no longer says where a time is."""
    may_have = Flags.ts_discont in Flags(video.container.format.flags)
    return may_have and abs(duration - video.info.duration) > SPLICE_TOLERANCE


def _frames_from(video: Video, start: Fraction, seekable: bool) -> Iterator[Frame]:
    """Seek with a second reader, and if that fails, decode all the way."""
    frames = video.frames()
    first = next(frames)
    ways: list[Iterator[Frame] | None] = [itertools.chain([first], frames)]
    if seekable and start > 1:
        seeker = video.cleanup.enter_context(open_video(video.path))
        ways.insert(0, seeker.seek(video.origin or Fraction(0), start))
    for way in ways:
        shown = (frame for frame in way or () if frame.end > start)
        with suppress(StopIteration):
            return itertools.chain([next(shown)], shown)
    raise CotagError(f"{video.path}: the video ends before {float(start):.1f} seconds")


class _PictureTrack:
    def __init__(self, output: OutputContainer, video: Video) -> None:
        size = video.info.width, video.info.height
        scale = min(1, LONGER_SIDE / max(size), SHORTER_SIDE / min(size))
        width, height = (max(2, 2 * round(scale * side / 2)) for side in size)
        self._output = output
        self._render = FrameRenderer(width, height, video.orientation)
        self._converter = VideoReformatter()
        self.stream: VideoStream = output.add_stream("libx264", video.info.rate, ENCODING)
        codec = self.stream.cctx
        codec.width, codec.height, codec.pix_fmt, codec.time_base = width, height, "yuv420p", TICK
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709

    def add(self, frame: Frame, time: Fraction) -> None:
        picture = self._render(frame.image)
        image = self._converter.reformat(
            av.VideoFrame.from_numpy_buffer(picture), format="yuv420p",
            dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG, threads=1,
        )  # fmt: skip
        image.pts, image.time_base = round(time / TICK), TICK
        self._output.mux(self.stream.encode(image))


class _Buffer:
    """What the muxer writes to. It cannot seek, so nothing written is ever changed."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: bytes) -> None:
        self._written.append(data)

    def take(self) -> Iterator[bytes]:
        if self._written:
            data, self._written = b"".join(self._written), []
            yield data
