"""The cut that the three editors' formats share: clips in whole frames, end to end."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from cotag.errors import CotagError
from cotag.exports.job import ExportedItem, ExportJob
from cotag.library.records import MediaFile
from cotag.media.timecode import Timebase, nominal_rate, standard_rate
from cotag.names import plain

MAX_CLIPS = 100_000
STILL_SECONDS = 5
STILL_RATE = Fraction(25)
# Faster clips are slow motion, and no editor wants a timeline at their rate.
MAX_DEFAULT_RATE = 60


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


@dataclass(frozen=True)
class Clip:
    """The frames of a source from `start` up to but not including `end`, counted from 0."""

    id: str
    source: SourceMedia
    start: int
    end: int
    keywords: list[str]

    def frames_at(self, rate: Fraction) -> range:
        """The frames at another rate that begin within the clip, so none shows a neighbour."""
        scale = rate / self.source.timebase.rate
        start = math.ceil(self.start * scale)
        return range(start, max(math.ceil(self.end * scale), start + 1))


@dataclass(frozen=True)
class Timeline:
    title: str
    timebase: Timebase
    clips: list[Clip]

    @classmethod
    def of(cls, job: ExportJob) -> "Timeline":
        entries = list(islice(job.entries(), MAX_CLIPS + 1))
        if not entries:
            raise job.nothing()
        if len(entries) > MAX_CLIPS:
            raise CotagError(f"a timeline holds at most {MAX_CLIPS:,} clips; use --query or --top")
        files = {entry.file.number: entry.file for entry in entries}.values()
        videos = {file.number: _video(file) for file in files if file.kind == "video"}
        timebase = _record_timebase([source.timebase for source in videos.values()], job.rate)
        clips = [
            _shot(entry, videos[entry.file.number], job.handles)
            if entry.file.kind == "video"
            else _still(entry, timebase)
            for entry in entries
        ]
        return cls(job.title, timebase, clips)


def _video(file: MediaFile) -> SourceMedia:
    rate = nominal_rate(file.rate or STILL_RATE)
    timebase, origin = Timebase.reading(file.timecode, rate)
    return SourceMedia(file, timebase, origin, max(round((file.duration or 0) * rate), 1))


def _record_timebase(timebases: list[Timebase], wanted: float | None) -> Timebase:
    """By default the highest rate, at which every frame of every clip can be cut on."""
    rates = [timebase.rate for timebase in timebases if timebase.rate <= MAX_DEFAULT_RATE]
    rate = standard_rate(wanted or max(rates, default=STILL_RATE))
    return next((timebase for timebase in timebases if timebase.rate == rate), Timebase(rate))


def _shot(entry: ExportedItem, source: SourceMedia, handles: float) -> Clip:
    first, last, spare = (
        round(Fraction(time or 0) * source.timebase.rate)
        for time in (entry.start, entry.end, handles)
    )
    start = min(max(first - spare, 0), source.length - 1)
    end = max(min(last + spare, source.length), start + 1)
    return Clip(plain(entry.id), source, start, end, entry.keywords)


def _still(entry: ExportedItem, timebase: Timebase) -> Clip:
    length = STILL_SECONDS * timebase.base
    return Clip(
        plain(entry.id), SourceMedia(entry.file, timebase, 0, length), 0, length, entry.keywords
    )
