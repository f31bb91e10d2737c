"""Final Cut Pro 7 XML, which Premiere Pro and DaVinci Resolve import.

Those two read a clip's in and out points at the sequence's rate, whatever rate the clip states.
So every clip is stated at the sequence's rate, and only its file at its own.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import jinja2

from cotag.exports.job import ExportJob
from cotag.exports.timeline import Clip, SourceMedia, Timeline
from cotag.library.records import MediaFile
from cotag.media.timecode import Timebase, standard_rate
from cotag.output import replacing

MAX_AUDIO_TRACKS = 16
# The format names a pixel's shape after the frames that have it.
SD_PIXELS = {576: "PAL-601", 288: "PAL-601", 480: "NTSC-601", 486: "NTSC-601", 240: "NTSC-601"}
HD_FRAMES = ((960, 720), (1280, 1080), (1440, 1080))
# Between 4:3 and 16:9.
WIDESCREEN = 1.55


@dataclass(frozen=True)
class ClipItem:
    """A clip on the sequence, in the sequence's frames."""

    clip: Clip
    number: int
    frames: range
    hit: range
    position: int
    available: int
    introduces_file: bool
    """A file is described by its first clip, and referred to by the others."""
    indexes: dict[int, int]
    """The clip's number from 1 on each track that it lies on. Track 0 is the picture."""


@dataclass(frozen=True)
class SampleCharacteristics:
    """A frame as the format describes it."""

    width: int
    height: int
    fields: str = "none"
    pixels: str = "square"
    anamorphic: bool = False

    @classmethod
    def of(cls, file: MediaFile) -> "SampleCharacteristics":
        """The stored frame; or the frame as shown, where the format has no name for its pixels."""
        if not (stored := file.format):
            return cls(file.width, file.height)
        size = stored.width, stored.height
        if stored.pixel_aspect != 1 and size in HD_FRAMES:
            return cls(*size, stored.field_order, f"HD-({stored.width}x{stored.height})")
        if stored.pixel_aspect != 1 and stored.height in SD_PIXELS:
            wide = stored.width * stored.pixel_aspect / stored.height > WIDESCREEN
            return cls(*size, stored.field_order, SD_PIXELS[stored.height], wide)
        return cls(file.width, file.height, stored.field_order)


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
    files = [clip.source.file for clip in timeline.clips if clip.source.has_picture]
    files.sort(key=lambda file: (file.kind == "video", file.width * file.height), reverse=True)
    document = templates.get_template("fcp7.xml").generate(
        timeline=timeline,
        clips=clips,
        frame=SampleCharacteristics.of(files[0]) if files else SampleCharacteristics(1920, 1080),
        frame_of=SampleCharacteristics.of,
        tracks=1 + max(track for placed in clips for track in placed.indexes),
        standard_timebase=_standard_timebase,
        length_at=_length_at,
    )
    with replacing(out) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(document)
    yield out


def _place(timeline: Timeline) -> Iterator[ClipItem]:
    position, rate = 0, timeline.timebase.rate
    known: set[int] = set()
    counts = Counter[int]()
    for number, clip in enumerate(timeline.clips):
        source = clip.source
        channels = min(sum(source.audio_streams), MAX_AUDIO_TRACKS)
        tracks = range(1 + channels) if source.has_picture else range(1, 1 + max(channels, 1))
        counts.update(tracks)
        frames = source.frames_at(clip.frames, rate)
        yield ClipItem(
            clip,
            number,
            frames,
            source.frames_at(clip.hit, rate),
            position,
            available=max(_length_at(source, timeline.timebase), frames.stop),
            introduces_file=source.file.number not in known,
            indexes={track: counts[track] for track in tracks},
        )
        known.add(source.file.number)
        position += len(frames)


def _standard_timebase(source: SourceMedia) -> Timebase:
    """The format has no way to state a rate such as 12.5."""
    return Timebase(standard_rate(source.timebase.rate), source.timebase.drop)


def _length_at(source: SourceMedia, timebase: Timebase) -> int:
    return max(round(source.length * timebase.rate / source.timebase.rate), 1)
