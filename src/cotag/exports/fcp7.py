"""Final Cut Pro 7 XML, which Premiere Pro and DaVinci Resolve import.

Those two read a clip's in and out points at the sequence's rate, whatever rate the clip states.
So every clip is stated at the sequence's rate, and only its file at its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import jinja2

from cotag.exports.job import ExportJob
from cotag.exports.timeline import Clip, SourceMedia, Timeline
from cotag.media.timecode import Timebase, standard_rate
from cotag.output import replacing

MAX_AUDIO_TRACKS = 16


@dataclass(frozen=True)
class ClipItem:
    """A clip on the sequence, in the sequence's frames."""

    clip: Clip
    frames: range
    position: int
    available: int
    introduces_file: bool
    """A file is described by its first clip, and referred to by the others."""
    indexes: list[int]
    """The clip's number from 1 on the picture track, and then on each sound track it lies on."""


def write(job: ExportJob, out: Path) -> Iterator[Path]:
    timeline = Timeline.of(job)
    clips = list(_place(timeline))
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("cotag.exports", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    files = [clip.source.file for clip in timeline.clips]
    document = templates.get_template("fcp7.xml").generate(
        timeline=timeline,
        clips=clips,
        largest=max(files, key=lambda file: (file.kind == "video", file.width * file.height)),
        tracks=max(len(placed.indexes) for placed in clips),
        standard_timebase=_standard_timebase,
        length_at=_length_at,
    )
    with replacing(job.safe(out)) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(document)
    yield out


def _place(timeline: Timeline) -> Iterator[ClipItem]:
    position = 0
    known: set[int] = set()
    counts = [0] * (1 + MAX_AUDIO_TRACKS)
    for clip in timeline.clips:
        file, frames = clip.source.file, clip.frames_at(timeline.timebase.rate)
        indexes = [count + 1 for count in counts[: 1 + file.audio_channels]]
        counts[: len(indexes)] = indexes
        available = max(_length_at(clip.source, timeline.timebase), frames.stop)
        yield ClipItem(clip, frames, position, available, file.number not in known, indexes)
        known.add(file.number)
        position += len(frames)


def _standard_timebase(source: SourceMedia) -> Timebase:
    """The format has no way to state a rate such as 12.5."""
    return Timebase(standard_rate(source.timebase.rate), source.timebase.drop)


def _length_at(source: SourceMedia, timebase: Timebase) -> int:
    return max(round(source.length * timebase.rate / source.timebase.rate), 1)
