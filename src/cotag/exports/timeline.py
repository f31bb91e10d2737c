"""The cut that the three editors' formats share: clips in whole frames, end to end."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from cotag.errors import CotagError
from cotag.exports.job import Entry, Job
from cotag.exports.text import plain
from cotag.exports.timecode import Clock, nominal_rate, standard_rate
from cotag.library.records import MediaFile

MAX_CLIPS = 100_000
STILL_SECONDS = 5
STILL_RATE = Fraction(25)
# Faster clips are slow motion, and no editor wants a timeline at their rate.
MAX_DEFAULT_RATE = 60


@dataclass(frozen=True)
class Source:
    """A file as an editor counts it: `length` frames, the first of which has timecode `origin`."""

    file: MediaFile
    clock: Clock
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
    source: Source
    start: int
    end: int
    keywords: list[str]

    def frames_at(self, rate: Fraction) -> range:
        """The frames at another rate that begin within the clip, so none shows a neighbour."""
        scale = rate / self.source.clock.rate
        start = math.ceil(self.start * scale)
        return range(start, max(math.ceil(self.end * scale), start + 1))


@dataclass(frozen=True)
class Timeline:
    title: str
    clock: Clock
    clips: list[Clip]

    @classmethod
    def of(cls, job: Job) -> "Timeline":
        entries = list(islice(job.entries(), MAX_CLIPS + 1))
        if not entries:
            raise job.nothing()
        if len(entries) > MAX_CLIPS:
            raise CotagError(f"a timeline holds at most {MAX_CLIPS:,} clips; use --query or --top")
        files = {entry.file.number: entry.file for entry in entries}.values()
        videos = {file.number: _video(file) for file in files if file.kind == "video"}
        clock = _record_clock([source.clock for source in videos.values()], job.rate)
        clips = [
            _shot(entry, videos[entry.file.number], job.handles)
            if entry.file.kind == "video"
            else _still(entry, clock)
            for entry in entries
        ]
        return cls(job.title, clock, clips)


def _video(file: MediaFile) -> Source:
    rate = nominal_rate(file.rate or STILL_RATE)
    clock, origin = Clock.reading(file.timecode, rate)
    return Source(file, clock, origin, max(round((file.duration or 0) * rate), 1))


def _record_clock(clocks: list[Clock], wanted: float | None) -> Clock:
    """By default the highest rate, at which every frame of every clip can be cut on."""
    rates = [clock.rate for clock in clocks if clock.rate <= MAX_DEFAULT_RATE]
    rate = standard_rate(wanted or max(rates, default=STILL_RATE))
    return next((clock for clock in clocks if clock.rate == rate), Clock(rate))


def _shot(entry: Entry, source: Source, handles: float) -> Clip:
    first, last, spare = (
        round(Fraction(time or 0) * source.clock.rate) for time in (entry.start, entry.end, handles)
    )
    start = min(max(first - spare, 0), source.length - 1)
    end = max(min(last + spare, source.length), start + 1)
    return Clip(plain(entry.id), source, start, end, entry.keywords)


def _still(entry: Entry, clock: Clock) -> Clip:
    length = STILL_SECONDS * clock.base
    return Clip(plain(entry.id), Source(entry.file, clock, 0, length), 0, length, entry.keywords)
