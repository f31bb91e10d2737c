"""Opening a video safely, and reading its frames with their times."""

import itertools
import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer
from av.format import Flags

from cotag.errors import CotagError
from cotag.media.decoding.decoder import MAX_FRAME_PIXELS, Packet, StreamDecoder
from cotag.media.decoding.header import VideoInfo, as_fraction, describe, main_stream, orientation
from cotag.media.decoding.timestamps import increasing
from cotag.media.kinds import open_file

# In broadcast and disc streams a longer leap, in seconds, is a splice. FFmpeg has the same figure.
LONGEST_GAP = 10
# Headers round, and count padding: a file may end this many seconds early and still be whole.
SLACK = 0.5


@dataclass(frozen=True, slots=True)
class Frame:
    """A decoded frame, which stands for `count` frames until the next decoded one.

    Times are seconds from the first frame.
    """

    start: Fraction
    end: Fraction
    count: int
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
        self.tick = as_fraction(stream.time_base)
        """The seconds in one unit of a timestamp."""
        self.orientation = orientation(stream)
        self.decoder = StreamDecoder(container, stream)
        self.cleanup = ExitStack()
        """Readers' threads and files, which are closed before the video is."""
        self._truncation: str | None = None
        self.position = Fraction(0)
        """How many seconds have been decoded."""
        self.origin: Fraction | None = None
        """The time of the first frame on the file's own clock."""

    @property
    def damage(self) -> str | None:
        """What is wrong with the frames that have been read, if anything."""
        corrupt = "damaged: some frames are corrupt or missing" if self.decoder.faults else None
        return self._truncation or corrupt

    def frames(
        self, *, sparse: bool = False, packets: Iterator[Packet] | None = None
    ) -> Iterator[Frame]:
        """The frames from first to last, or those of `packets`; an open video gives them once.

        `sparse` skips frames from which no other is predicted, in files where they can be found
        again.
        """
        if sparse:
            self.decoder.skip_before = math.inf
        yield from self._timed(self.decoder.images(packets or self.decoder.packets()))
        self.finish()

    def finish(self) -> None:
        """Note that the last frame has been read."""
        if not self.position:
            raise CotagError(f"{self.path}: no frame could be decoded")
        self._truncation = self._truncated()
        self.info = replace(self.info, duration=self.position)

    def seek(self, origin: Fraction, start: Fraction) -> Iterator[Frame] | None:
        """Frames from a keyframe no later than `start`, or None if the file cannot be searched."""
        self.origin = origin
        self.skip_until(start)
        # Without an index, a seek may land after the keyframe that is needed.
        for lead in 0, 1, 4, 16:
            with suppress(av.FFmpegError, StopIteration):
                self.decoder.seek(self.stamp(start - lead))
                frames = self._timed(self.decoder.images(self.decoder.packets()))
                if (first := next(frames)).start <= start:
                    return itertools.chain([first], frames)
        return None

    def start_near(self, origin: Fraction | None, time: Fraction) -> None:
        """Make the frames begin at the keyframe that the file's index gives for a time."""
        self.origin = origin
        self.decoder.seek(self.stamp(time))

    def skip_until(self, time: Fraction) -> None:
        """Decode no more than is needed to reach the frame that is on screen at this time."""
        self.decoder.skip_before = self.stamp(time - 1 / self.info.rate)

    def stamp(self, time: Fraction) -> int:
        """The timestamp of a time, once the origin is known."""
        return math.floor((time + (self.origin or 0)) / self.tick)

    def time(self, stamp: int) -> Fraction:
        """The time of a timestamp, once the origin is known."""
        return stamp * self.tick - (self.origin or 0)

    def _timed(self, images: Iterator[tuple[av.VideoFrame, int]]) -> Iterator[Frame]:
        tick = self.tick
        step = max(1, round(1 / (self.info.rate * tick)))
        spliced = Flags.ts_discont in Flags(self.container.format.flags)
        longest_gap = float(LONGEST_GAP / tick) if spliced else math.inf
        stamped = increasing(((each[0].pts, each) for each in images), step, longest_gap)
        if (first := next(stamped, None)) is None:
            return
        stamp, (image, _) = first
        if self.origin is None:
            self.origin = stamp * tick
        origin = self.stamp(Fraction(0))
        start = (stamp - origin) * tick
        for stamp, (following, skipped) in stamped:
            end = self.position = (stamp - origin) * tick
            yield Frame(start, end, 1 + skipped, image)
            start, image = end, following
        # Coarse clocks round a frame's length, so the rate knows better unless the frame is held.
        held = image.duration > 1.25 * step
        self.position = start + (image.duration * tick if held else 1 / self.info.rate)
        yield Frame(start, self.position, 1, image)

    def _truncated(self) -> str | None:
        stated = (self.container.duration or 0) / av.time_base
        read = float(self.position)
        in_header = self.container.duration_estimation_method == "stream"
        if in_header and stated > max(read, self.decoder.reached) + SLACK:
            return f"truncated: it ends after {read:.1f} of {stated:.1f} seconds"
        return None


@contextmanager
def open_video(path: str | os.PathLike[str], file: BinaryIO | None = None) -> Iterator[Video]:
    """Open a video file. Whatever it holds, no other file or address is opened.

    Parameters
    ----------
    path
        The video.
    file
        That file, if the caller has opened it and will close it.

    Examples
    --------
    >>> with open_video("clip.mp4") as video:  # doctest: +SKIP
    ...     print(video.info.duration)
    """
    try:
        with open_container(path, file, "video") as container:
            video = Video(Path(path), container)
            with video.cleanup:
                yield video
    except av.FFmpegError as error:
        raise CotagError(f"{path}: its frames cannot be converted: {error.strerror}") from error


@contextmanager
def open_container(
    path: str | os.PathLike[str], file: BinaryIO | None = None, what: str = "recording"
) -> Iterator[InputContainer]:
    """As `open_video`, for any streams of a video or a sound file. Messages call it a `what`."""
    # FFmpeg reads through our file object, and may use no protocol of its own.
    options = {"protocol_whitelist": "none", "max_pixels": str(MAX_FRAME_PIXELS)}
    with nullcontext(file) if file else open_file(Path(path)) as file:
        try:
            container = av.open(file, "r", options=options)
        except av.FFmpegError as error:
            cause = f"not a {what}, or one whose header or index is damaged or missing"
            raise CotagError(f"{path}: {cause}") from error
        with container:
            yield container


def _why_no_picture(container: InputContainer) -> str:
    if any(not stream.cctx for stream in container.streams.video):
        return "no decoder for its video codec"
    if not container.streams.audio:
        return "holds no video"
    return "holds only sound and cover art" if container.streams.video else "holds only sound"


class Rereader:
    """A second reader of a video, opened on first use, which only ever moves forward."""

    def __init__(self, video: Video) -> None:
        self._leader = video
        self._video: Video | None = None
        self._frames: Iterator[Frame] | None = None

    def frames(self, after: Fraction, before: Fraction) -> list[Frame]:
        """The frames that begin strictly between two times; none if they cannot be found."""
        if self._video is None:
            self._video = self._leader.cleanup.enter_context(open_video(self._leader.path))
            self._video.decoder.skip_deblocking()
        video = self._video
        keyframe = video.stream.index_entries.search_timestamp
        # Going on is quicker than starting again from the same keyframe.
        if self._frames and keyframe(video.stamp(after)) <= keyframe(video.stamp(video.position)):
            video.skip_until(after)
        else:
            self._frames = video.seek(self._leader.origin or Fraction(0), after)
        early = itertools.takewhile(lambda frame: frame.start < before, self._frames or ())
        return [frame for frame in early if frame.start > after]
