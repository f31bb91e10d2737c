"""Spans: runs of packets that begin with an intra frame, and so can be decoded on their own."""

import itertools
import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import av
from av.video.frame import PictureType
from av.video.stream import VideoStream

from cotag.media.decoding.decoder import Packet
from cotag.media.decoding.header import MATROSKA, MP4, progressive
from cotag.media.decoding.matrices import with_known_matrix

# A span's length in seconds. What is on screen for three seconds is then in an intra frame.
SHORTEST_SPAN, LONGEST_SPAN = 0.9, 2.6
# Where every frame is intra, packet sizes cannot tell of a short shot inside a span.
INTRA_SPAN = 0.45
# More packets than this between two intra frames are not held, whatever their timestamps say.
MOST_PACKETS = 1000
INTRA_CODECS = ("prores", "dnxhd", "mjpeg", "dvvideo", "jpeg2000", "cfhd")
INTER_CODECS = ("h264", "hevc", "mpeg2video")
# In these, a packet's timestamp is the time at which its frame is shown.
TIMED_FORMATS = (MP4, MATROSKA, "mpegts", "mxf")
# What a decoder needs to know of the container's header.
HEADER_FIELDS = (
    "extradata", "width", "height", "codec_tag", "bits_per_coded_sample", "colorspace",
    "color_range", "color_primaries", "color_trc",
)  # fmt: skip

Group: TypeAlias = list[Packet]
"""An intra frame's packet, and those that follow it in the file up to the next."""


class SpanError(Exception):
    """A span's packets did not give the frames that they promised."""


@dataclass(frozen=True)
class Span:
    """The frames from one intra frame up to another."""

    packets: list[Packet]
    """In the order of decoding. With open groups, they include the next span's intra frame."""
    stamps: list[int]
    """The timestamp of each frame that is shown, in order, and then that of the next span."""
    groups: int
    last: bool
    """The stream ends with it."""

    @property
    def all_intra(self) -> bool:
        """Whether each frame can be decoded alone."""
        return all(packet.is_keyframe for packet in self.packets)

    def predicted_sizes(self) -> dict[int, int]:
        """The bytes of each frame that is shown and is not intra, by its timestamp."""
        shown = set(self.stamps[:-1])
        return {_stamp(p): p.size for p in self.packets if p.pts in shown and not p.is_keyframe}


def has_spans(stream: VideoStream) -> bool:
    """Whether each packet of the stream is known to be one frame, with its true time."""
    codec = stream.cctx.name
    timed = stream.container.format.name in TIMED_FORMATS
    # Interlaced H.264 and HEVC may have a packet for each field.
    whole = codec == "mpeg2video" or progressive(stream)
    return codec in INTRA_CODECS or (codec in INTER_CODECS and timed and whole)


class SpanReader:
    """Gives spans for as long as the stream is regular, and then the packets that are left."""

    def __init__(self, packets: Iterator[Packet], tick: float) -> None:
        self._packets, self._tick = packets, tick
        self._held: deque[Group] = deque()
        self._released = 0
        self._ended = False

    def spans(self) -> Iterator[Span]:
        """The spans in order. Their packets are held until `release` is called for each."""
        groups: list[Group] = []
        before = 0
        for group in self._groups():
            seconds = self._seconds(groups[0][0], group[0]) if groups else 0
            if seconds > LONGEST_SPAN:
                return
            enough = seconds >= (SHORTEST_SPAN if len(group) > 1 else INTRA_SPAN)
            # Short groups are joined, but not across an intra frame that is out of step: a cut.
            if groups and (enough or not before == len(groups[0]) == len(group)):
                yield _span(groups, group)
                before, groups = len(groups[-1]), []
            groups.append(group)
        if self._ended:
            yield _span(groups, None)

    def release(self, span: Span) -> None:
        """Note that the earliest span is done with."""
        for _ in range(span.groups):
            self._held.popleft()
        self._released += 1

    def rest(self) -> Iterator[Packet]:
        """The packets of all the frames that are in no released span."""
        if self._released and self._held:
            self._held[0] = _from_intra_frame(self._held[0])
        while self._held:
            yield from self._held.popleft()
        yield from self._packets

    def _groups(self) -> Iterator[Group]:
        """Whole groups, up to the first that is too long or whose timestamps are unsound."""
        group: Group = []
        latest = -math.inf
        self._held.append(group)
        for packet in self._packets:
            ended = None
            if packet.is_keyframe and group:
                ended, group = group, []
                self._held.append(group)
            group.append(packet)
            if not _sound(packet, latest) or not group[0].is_keyframe or len(group) > MOST_PACKETS:
                return
            if self._seconds(group[0], packet) > LONGEST_SPAN:
                return
            if ended:
                latest = max(map(_stamp, ended))
                if not _distinct(ended) or _stamp(packet) <= latest:
                    return
                yield ended
        if _distinct(group):
            self._ended = True
            yield group

    def _seconds(self, first: Packet, second: Packet) -> float:
        return (_stamp(second) - _stamp(first)) * self._tick


def _stamp(packet: Packet) -> int:
    return packet.pts or 0


def _sound(packet: Packet, latest: float) -> bool:
    timed = packet.pts is not None and packet.pts > latest
    return timed and not packet.is_corrupt and not packet.has_sidedata("new_extradata")


def _distinct(group: Group) -> bool:
    """Whether a group shows something, and no two of its frames at once."""
    shown = any(not packet.is_discard for packet in _from_intra_frame(group))
    return shown and len(set(map(_stamp, group))) == len(group)


def _from_intra_frame(group: Group) -> Group:
    """A group without its leading frames, which are shown before its intra frame."""
    return [packet for packet in group if packet.pts is None or packet.pts >= _stamp(group[0])]


def _span(groups: list[Group], following: Group | None) -> Span:
    packets = [*_from_intra_frame(groups[0]), *itertools.chain(*groups[1:])]
    if following is None:
        last = max(packets, key=_stamp)
        end = _stamp(last) + (last.duration or 1)
    else:
        end = _stamp(following[0])
        if leading := [place for place, packet in enumerate(following) if _stamp(packet) < end]:
            packets += following[: leading[-1] + 1]
    shown = sorted(_stamp(p) for p in packets if not p.is_discard and _stamp(p) < end)
    return Span(packets, [*shown, end], len(groups), following is None)


class SpanDecoder:
    """Decodes spans of one stream in any order, in the thread that calls it."""

    def __init__(self, stream: VideoStream) -> None:
        source = stream.cctx
        codec = av.CodecContext.create(source.codec, "r")
        assert isinstance(codec, av.VideoCodecContext)
        for name in HEADER_FIELDS:
            setattr(codec, name, getattr(source, name))
        codec.options, codec.thread_count = dict(source.options), 1
        self._codec = codec

    def image(self, span: Span, index: int) -> av.VideoFrame:
        """A span's first frame, or any frame of an all-intra span."""
        stamp = span.stamps[index]
        packet = next(packet for packet in span.packets if packet.pts == stamp)
        # An edit list may start the picture in the middle of a group.
        if not packet.is_keyframe:
            return next(self.images(span))
        image = next(self._decode([packet], [stamp]))
        if self._codec.name in INTER_CODECS and image.pict_type != PictureType.I:
            raise SpanError
        return image

    def images(self, span: Span) -> Iterator[av.VideoFrame]:
        """All of a span's frames in order, each decoded when it is asked for."""
        return self._decode(span.packets, span.stamps[:-1])

    def _decode(self, packets: Sequence[Packet], stamps: list[int]) -> Iterator[av.VideoFrame]:
        self._codec.flush_buffers()
        images = (image for packet in (*packets, None) for image in self._codec.decode(packet))
        for stamp in stamps:
            try:
                image = next(images)
            except (av.FFmpegError, StopIteration) as error:
                raise SpanError from error
            if image.pts != stamp or image.is_corrupt:
                raise SpanError
            yield with_known_matrix(image)
