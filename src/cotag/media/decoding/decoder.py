"""Decoding all of a stream that can be decoded, or only the frames that others depend on."""

import heapq
import itertools
import math
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeAlias, TypeVar

import av
from av.container import InputContainer
from av.stream import Stream
from av.video.stream import VideoStream

from cotag.media.decoding.header import MATROSKA, MP4, PAL_LINES, progressive
from cotag.media.decoding.matrices import with_known_matrix

# Above the 80 megapixels of a 12K cinema camera.
MAX_FRAME_PIXELS = 100_000_000
# Each thread holds frames of its own, so only small frames get more threads than these.
MAX_THREADS = 8
PIXELS_IN_FLIGHT = 8 * 1920 * 1080
# In these, a packet is one frame with its true time, and an index leads back to it.
INDEXED_FORMATS = (MP4, MATROSKA)
SKIPPING_CODECS = ("h264", "hevc")
# These decode at an eighth or a quarter of their size, and a near intra frame ends any drift.
SHRINKING_CODECS = ("mpeg1video", "mpeg2video")
HALVINGS = (3, 2)
# Encoders put no more B-frames than this in a row.
MOST_LEADING = 16

T = TypeVar("T")
Packet: TypeAlias = "av.Packet[Stream]"

# A batch is soon done when the reader stops, and all of them outlast the judging of a window.
BATCH, BATCHES = 16, 24


class StreamDecoder:
    """Decodes one stream, and counts the faults that it passes over."""

    def __init__(self, container: InputContainer, stream: VideoStream) -> None:
        self.skip_before = -math.inf
        """Frames with an earlier timestamp may be skipped if no other is predicted from them."""
        self.faults = 0
        self.reached = -math.inf
        """The latest time, in seconds, that any stream of the file has been seen to reach."""
        self._container, self._stream = container, stream
        self._has_sought = False
        self._can_skip = (
            container.format.name in INDEXED_FORMATS
            and stream.cctx.name in SKIPPING_CODECS
            and progressive(stream)
        )
        stream.cctx.thread_type, stream.cctx.thread_count = _threads(stream)
        stream.cctx.options["max_pixels"] = str(MAX_FRAME_PIXELS)

    def shrink(self, lines: int) -> None:
        """Decode smaller frames of at least this height, where that is quicker."""
        codec = self._stream.cctx
        if codec.name in SHRINKING_CODECS:
            halvings = next((count for count in HALVINGS if codec.height >> count >= lines), 0)
            codec.options["lowres"] = str(halvings)

    def skip_deblocking(self) -> None:
        """Leave the blocks in, which no much smaller copy of a frame would show."""
        self._stream.cctx.options["skip_loop_filter"] = "all"

    def images(self, packets: Iterator[Packet]) -> Iterator[tuple[av.VideoFrame, int]]:
        """The image of each of the stream's packets, with the number skipped just before it."""
        codec = self._stream.cctx
        awaited: list[int] = []
        latest = -math.inf
        for packet in itertools.chain(packets, [None]):
            if self._can_skip and packet is not None and packet.pts is not None:
                # Only a frame that is shown before one already sent: so never the first or last.
                spare = packet.pts < min(latest, self.skip_before)
                codec.skip_frame = "NONREF" if spare else "DEFAULT"
                latest = max(latest, packet.pts)
                if spare and not packet.is_discard:
                    heapq.heappush(awaited, packet.pts)
            try:
                images = codec.decode(packet)
            except av.FFmpegError:
                self.faults += 1
                continue
            for image in images:
                self.faults += image.is_corrupt
                skipped = 0
                while awaited and image.pts is not None and awaited[0] <= image.pts:
                    skipped += heapq.heappop(awaited) < image.pts
                yield with_known_matrix(image), skipped

    def seek(self, stamp: int) -> None:
        """Go to the keyframe at or before a timestamp, or in a file with no index near there."""
        self._container.seek(stamp, stream=self._stream)
        self._has_sought = True

    def packets(self) -> Iterator[Packet]:
        """The stream's packets from where the container stands."""
        packets = self._demuxed()
        keys = (packet for packet in packets if packet.is_keyframe)
        if self._has_sought and (key := next(keys, None)) is not None:
            yield key
            # Frames that are shown before a keyframe may be predicted from the group before it.
            first = -math.inf if key.pts is None else key.pts
            leading = itertools.islice(packets, MOST_LEADING)
            yield from (p for p in leading if p.pts is None or p.pts >= first)
        yield from packets

    def _demuxed(self) -> Iterator[Packet]:
        try:
            for packet in self._container.demux():
                if packet.pts is not None:
                    end = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
                    self.reached = max(self.reached, end)
                if packet.size and packet.stream is self._stream:
                    self.faults += packet.is_corrupt
                    yield packet
        except av.FFmpegError:
            self.faults += 1


def parallel_frames(stream: VideoStream) -> int:
    """How many of a stream's frames to decode at once, each with a decoder of its own."""
    fitting = PIXELS_IN_FLIGHT * 4 // (stream.cctx.width * stream.cctx.height)
    return max(1, min(os.cpu_count() or 1, fitting))


def _threads(stream: VideoStream) -> tuple[str, int]:
    """How FFmpeg shares out a stream's frames, and among how many threads."""
    codec, count = stream.cctx, min(MAX_THREADS, (os.cpu_count() or 1) + 1)
    if codec.name == "mpeg2video":
        return "SLICE", count
    # Frames wait for those they are predicted from, so it takes more threads than cores.
    count = max(count, min(2 * MAX_THREADS, PIXELS_IN_FLIGHT // (codec.width * codec.height)))
    # Sharing one small frame among threads costs more than it saves.
    return "AUTO" if codec.height > PAL_LINES else "FRAME", count


def prefetch(items: Iterator[T], cleanup: ExitStack) -> Iterator[T]:
    """The same items, drawn in a thread that has ended once `cleanup` is closed."""
    thread = ThreadPoolExecutor(1, "cotag-decoder")
    cleanup.callback(thread.shutdown, cancel_futures=True)

    def draw() -> list[T]:
        return list(itertools.islice(items, BATCH))

    coming = deque(thread.submit(draw) for _ in range(BATCHES))
    while batch := coming.popleft().result():
        coming.append(thread.submit(draw))
        yield from batch
