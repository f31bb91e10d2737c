"""Opening a video safely, and decoding all of it that can be decoded."""

import itertools
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.format import Flags

from cotag.errors import CotagError
from cotag.media.clock import in_order
from cotag.media.header import VideoInfo, describe, main_stream, orientation
from cotag.media.kinds import open_file

# Above the 80 megapixels of a 12K cinema camera.
MAX_FRAME_PIXELS = 100_000_000
# In broadcast and disc streams a longer leap, in seconds, is a splice. FFmpeg has the same figure.
LONGEST_GAP = 10
# Headers round, and count padding: a file may end this many seconds early and still be whole.
SLACK = 0.5


@dataclass(frozen=True, slots=True)
class Frame:
    """A decoded frame and when it is shown, in seconds from the first frame."""

    start: Fraction
    end: Fraction
    image: av.VideoFrame


class Video:
    """An open video. Once its frames are read, `info.duration` is exact and `damage` is known."""

    def __init__(self, path: Path, container: InputContainer) -> None:
        stream = main_stream(container)
        if stream is None:
            raise CotagError(f"{path}: {_why_no_picture(container)}")
        if not 0 < stream.cctx.width * stream.cctx.height <= MAX_FRAME_PIXELS:
            raise CotagError(f"{path}: no frames, or none within {MAX_FRAME_PIXELS:,} pixels")
        self.path = path
        self.container = container
        self.stream = stream
        self.info: VideoInfo = describe(container, stream)
        self.orientation = orientation(stream)
        self.damage: str | None = None
        self.position = Fraction(0)
        """How many seconds have been decoded."""
        self._faults = 0
        self._reached = -math.inf

    def frames(self, *, rough: bool = False) -> Iterator[Frame]:
        """Every frame, once. `rough` skips deblocking, which no much smaller copy would show."""
        if rough:
            self.stream.cctx.options["skip_loop_filter"] = "all"
        yield from self.timed(self.images())
        if not self.position:
            raise CotagError(f"{self.path}: no frame could be decoded")
        self.damage = self._damage()
        self.info = replace(self.info, duration=self.position)

    def images(self) -> Iterator[av.VideoFrame]:
        """Decode from where the container stands, passing over what is corrupt."""
        decoder = self.stream.cctx
        if not decoder.is_open:
            decoder.thread_type = "AUTO"
            decoder.options["max_pixels"] = str(MAX_FRAME_PIXELS)
        for packet in itertools.chain(self._packets(), [None]):
            try:
                images = decoder.decode(packet)
            except av.FFmpegError:
                self._faults += 1
                continue
            for image in images:
                self._faults += image.is_corrupt
                yield image

    def timed(self, images: Iterator[av.VideoFrame], origin: int | None = None) -> Iterator[Frame]:
        """Give images their times, counted from the timestamp `origin` or else from the first."""
        tick = Fraction(self.stream.time_base)
        step = max(1, round(1 / (self.info.rate * tick)))
        spliced = Flags.ts_discont in Flags(self.container.format.flags)
        longest_gap = float(LONGEST_GAP / tick) if spliced else math.inf
        stamped = in_order(((image.pts, image) for image in images), step, longest_gap)
        if (first := next(stamped, None)) is None:
            return
        stamp, image = first
        origin = stamp if origin is None else origin
        start = (stamp - origin) * tick
        for stamp, following in stamped:
            self.position = (stamp - origin) * tick
            yield Frame(start, self.position, image)
            start, image = self.position, following
        # Coarse clocks round a frame's length down, so the rate knows better unless it is held.
        held = image.duration > 1.25 * step
        self.position = start + (image.duration * tick if held else 1 / self.info.rate)
        yield Frame(start, self.position, image)

    def _packets(self) -> Iterator["av.Packet[av.stream.Stream]"]:
        """The picture's packets. Those of other streams only show how far the file reaches."""
        try:
            for packet in self.container.demux():
                if packet.pts is not None:
                    end = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
                    self._reached = max(self._reached, end)
                if packet.size and packet.stream is self.stream:
                    self._faults += packet.is_corrupt
                    yield packet
        except av.FFmpegError:
            self._faults += 1

    def _damage(self) -> str | None:
        stated = (self.container.duration or 0) / av.time_base
        read = float(self.position)
        in_header = self.container.duration_estimation_method == "stream"
        if in_header and stated > max(read, self._reached) + SLACK:
            return f"truncated: it ends after {read:.1f} of {stated:.1f} seconds"
        return "damaged: some frames are corrupt or missing" if self._faults else None


@contextmanager
def open_video(path: str | os.PathLike[str]) -> Iterator[Video]:
    """Open a video file. Whatever it holds, no other file or address is opened."""
    # FFmpeg reads through our file object, and may use no protocol of its own.
    options = {"protocol_whitelist": "none", "max_pixels": str(MAX_FRAME_PIXELS)}
    with open_file(Path(path)) as file:
        try:
            container = av.open(file, "r", options=options)
        except av.FFmpegError as error:
            cause = "not a video, or one whose header or index is damaged or missing"
            raise CotagError(f"{path}: {cause}") from error
        with container:
            yield Video(Path(path), container)


def _why_no_picture(container: InputContainer) -> str:
    if any(not stream.cctx for stream in container.streams.video):
        return "no decoder for its video codec"
    if not container.streams.audio:
        return "holds no video"
    return "holds only sound and cover art" if container.streams.video else "holds only sound"
