"""CMX 3600 edit decision lists. One holds a single rate and 999 events, so a cut may be split."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from pathlib import Path

from cotag.errors import CotagError
from cotag.exports.job import ExportJob
from cotag.exports.paths import UniquePaths
from cotag.exports.timeline import Clip, SourceMedia, Timeline
from cotag.media.timecode import Timebase
from cotag.names import SIGNATURE
from cotag.output import is_stream, replacing

MAX_EVENTS = 999
# Record timecode starts at one o'clock and must not pass midnight.
MAX_SECONDS = 23 * 3600 - 1
REEL_LENGTH = 8
TITLE_LENGTH = 40
RESERVED_REELS = ("", "AX", "BL", "BLK", "BLACK", "BARS")
# By the number of channels of sound. The third and fourth go on a line of their own.
WITH_PICTURE, SOUND_ALONE = ("V", "B", "AA/V"), ("A", "A", "AA")
FURTHER_CHANNELS = {3: "AUD  3", 4: "AUD  3    4"}


@dataclass
class DecisionList:
    """One file's clips, each with its record frames counted from the start of the whole cut."""

    timebase: Timebase
    events: list[tuple[Clip, range]] = field(default_factory=list)


def write(job: ExportJob, out: Path) -> Iterator[Path]:
    timeline = Timeline.of(job)
    reels = _reels(clip.source for clip in timeline.clips)
    parts = _parts(timeline.clips)
    if len(parts) > 1 and is_stream(out):
        raise CotagError(f"this cut needs {len(parts)} lists, and {out} takes one; name a file")
    names = UniquePaths()
    for number, part in enumerate(parts, start=1):
        fps = f"{float(part.timebase.rate):.5g}"
        target = out
        if number > 1:
            target = names.claim(out.with_stem(f"{out.stem}-part{number}-{fps}fps"))
        place = f" ({number} of {len(parts)})" if len(parts) > 1 else ""
        lines = [
            f"TITLE: {timeline.title[:TITLE_LENGTH]}{place}",
            _mode(part.timebase),
            *_events(part, reels, remark=f"* {SIGNATURE} at {fps} frames a second"),
        ]
        with replacing(job.safe(target)) as scratch:
            scratch.write_text("\n".join(lines) + "\n", "utf-8", newline="\r\n")
        yield target


def _parts(clips: list[Clip]) -> list[DecisionList]:
    """Each list leaves gaps for the others' clips, so that stacked they play the cut in order."""
    parts: list[DecisionList] = []
    current: dict[Fraction, DecisionList] = {}
    seconds = Fraction(0)
    for clip in clips:
        timebase = clip.source.timebase.smpte()
        rate = timebase.rate
        length = len(clip.source.frames_at(clip.frames, rate))
        if seconds + length / rate > MAX_SECONDS:
            current, seconds = {}, Fraction(0)
        if rate not in current or len(current[rate].events) == MAX_EVENTS:
            current[rate] = DecisionList(timebase)
            parts.append(current[rate])
        events = current[rate].events
        start = max(round(seconds * rate), events[-1][1].stop if events else 0)
        events.append((clip, range(start, start + length)))
        seconds += length / rate
    return parts


def _events(part: DecisionList, reels: dict[int, str], remark: str) -> Iterator[str]:
    record = running = part.timebase
    for number, (clip, place) in enumerate(part.events, start=1):
        source = clip.source
        own = source.timebase.smpte()
        frames = source.frames_at(clip.frames, own.rate)
        origin = round(source.origin * own.rate / source.timebase.rate)
        start = (origin + frames.start) % (24 * own.hour)
        times = [
            *map(own.timecode, (start, start + len(frames))),
            *map(record.timecode, (record.hour + place.start, record.hour + place.stop)),
        ]
        reel, channels = reels[source.file.number], sum(source.audio_streams)
        tracks = (WITH_PICTURE if source.has_picture else SOUND_ALONE)[min(channels, 2)]
        yield ""
        if own != running:
            yield _mode(running := own)
        yield f"{number:03}  {reel:8} {tracks:5} C        {' '.join(times)}"
        if channels > 2:
            yield FURTHER_CHANNELS[min(channels, 4)]
        if number == 1:
            # Readers take remarks only after an event.
            yield remark
        yield f"* FROM CLIP NAME: {source.name}"
        # Not FROM FILE, which makes Premiere drop the clip's name.
        yield f"* OTIO REFERENCE FROM: {source.url}"
        if reel != source.reel:
            yield f"* FULL REEL NAME: {source.reel}"
        # A locator stands at a record time, and is written with colons in either mode.
        hit = record.hour + place.start + source.frames_at(clip.hit, own.rate).start - frames.start
        for marker in clip.markers:
            yield f"* LOC: {record.timecode(hit).replace(';', ':')} GREEN   {marker}"


def _mode(timebase: Timebase) -> str:
    return f"FCM: {'DROP FRAME' if timebase.drop else 'NON-DROP FRAME'}"


def _reels(sources: Iterable[SourceMedia]) -> dict[int, str]:
    """A short name for each file. Files share one only if they name the same reel themselves."""
    reels: dict[int, str] = {}
    shortened: dict[str | int, str] = {}
    taken = set(RESERVED_REELS)
    serial = count(1)
    for source in sources:
        owner = source.file.reel or source.file.number
        if owner not in shortened:
            letters = re.sub(r"[^A-Z0-9_]", "", unicodedata.normalize("NFKD", source.reel).upper())
            name = letters[:REEL_LENGTH]
            while name in taken:
                suffix = f"_{next(serial)}"
                name = letters[: REEL_LENGTH - len(suffix)] + suffix
            taken.add(name)
            shortened[owner] = name
        reels[source.file.number] = shortened[owner]
    return reels
