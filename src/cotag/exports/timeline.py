"""The cut that the three editors' formats share: clips in whole frames, end to end."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from cotag.errors import CotagError
from cotag.exports.job import ExportedItem, ExportJob
from cotag.library.records import MediaFile
from cotag.media.timecode import HIGHEST_SMPTE_RATE, Timebase, smpte_rate, standard_rate
from cotag.names import plain

MAX_CLIPS = 100_000
STILL_SECONDS = 5
STILL_RATE = Fraction(25)


@dataclass(frozen=True)
class SourceMedia:
    """A file as an editor counts it: `length` frames, the first of which has timecode `origin`."""

    file: MediaFile
    timebase: Timebase
    origin: int
    length: int

    @property
    def name(self) -> str:
        return plain(self.file.path.name)

    @property
    def reel(self) -> str:
        return plain(self.file.reel or self.file.path.stem)

    @property
    def url(self) -> str:
        return self.file.path.as_uri()

    @property
    def has_picture(self) -> bool:
        return self.file.kind in ("video", "photo")

    @property
    def audio_streams(self) -> tuple[int, ...]:
        """The channels of each stream of sound."""
        if self.file.format:
            return self.file.format.audio_streams
        return (self.file.audio_channels,) if self.file.audio_channels else ()

    def frames_at(self, frames: range, rate: Fraction) -> range:
        """The frames at another rate that begin within `frames`, so none shows a neighbour."""
        scale = rate / self.timebase.rate
        start = math.ceil(frames.start * scale)
        return range(start, max(math.ceil(frames.stop * scale), start + 1))


@dataclass(frozen=True)
class Clip:
    """Some frames of a source, counted from 0: those of a hit, and with handles those around it."""

    id: str
    source: SourceMedia
    frames: range
    hit: range
    keywords: list[str]
    markers: tuple[str, ...]
    """What matched the search. Each is a marker on the hit."""


@dataclass(frozen=True)
class Timeline:
    """The clips of an export in order, and the timebase of the sequence that holds them."""

    title: str
    timebase: Timebase
    clips: list[Clip]

    @classmethod
    def of(cls, job: ExportJob) -> "Timeline":
        """The timeline of a job. Files that an editor will not find are named to its caller."""
        entries = list(islice(job.entries(), MAX_CLIPS + 1))
        if not entries:
            raise job.nothing()
        if len(entries) > MAX_CLIPS:
            raise CotagError(f"a timeline holds at most {MAX_CLIPS:,} clips; use --query or --top")
        files = list(
            map(_with_format, {entry.file.number: entry.file for entry in entries}.values())
        )
        videos = [file.start_timecode()[0] for file in files if file.kind == "video"]
        timebase = _record_timebase(videos, job.rate)
        sources = {file.number: _source(file, timebase) for file in files}
        for file in files:
            if not file.online:
                job.notify(f"{file.path} is offline; its clips need {file.disk}")
        clips = [_clip(entry, sources[entry.file.number], job.handles) for entry in entries]
        return cls(job.title, timebase, clips)


def _with_format(file: MediaFile) -> MediaFile:
    """A library of the first release lacks its videos' formats until its next `index`."""
    if file.format or file.kind != "video" or file.changed:
        return file
    from cotag.metadata.reading import read_embedded

    with suppress(CotagError):
        return replace(file, format=read_embedded(file.path).video)
    return file


def _record_timebase(timebases: list[Timebase], wanted: float | None) -> Timebase:
    """By default the highest rate, at which every frame of every clip can be cut on.

    Faster clips than timecode can count are slow motion, and no editor works at their rate.
    """
    rates = [timebase.rate for timebase in timebases]
    usual = [rate for rate in rates if standard_rate(rate) <= HIGHEST_SMPTE_RATE]
    rate = standard_rate(wanted or max(usual or map(smpte_rate, rates), default=STILL_RATE))
    return next((timebase for timebase in timebases if timebase.rate == rate), Timebase(rate))


def _source(file: MediaFile, record: Timebase) -> SourceMedia:
    """A photo or a sound recording has no frames of its own, and takes the timeline's."""
    if file.kind == "photo":
        return SourceMedia(file, record, 0, STILL_SECONDS * record.base)
    timebase, origin = file.start_timecode() if file.kind == "video" else (record, 0)
    return SourceMedia(file, timebase, origin, max(round((file.duration or 0) * timebase.rate), 1))


def _clip(entry: ExportedItem, source: SourceMedia, handles: float) -> Clip:
    def frame(seconds: float) -> int:
        return round(Fraction(seconds) * source.timebase.rate)

    def frames(spare: int) -> range:
        if entry.start is None or entry.end is None:
            return range(source.length)
        start = min(max(frame(entry.start) - spare, 0), source.length - 1)
        return range(start, max(min(frame(entry.end) + spare, source.length), start + 1))

    padded = frames(frame(handles))
    return Clip(plain(entry.id), source, padded, frames(0), entry.keywords, entry.matched)
