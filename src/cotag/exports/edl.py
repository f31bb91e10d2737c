"""CMX 3600 edit decision lists. One holds a single rate and 999 events, so a cut may be split."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import count
from pathlib import Path

from cotag.exports.job import ExportJob
from cotag.exports.paths import UniquePaths
from cotag.exports.timeline import Clip, SourceMedia, Timeline
from cotag.media.timecode import Timebase, standard_rate
from cotag.names import SIGNATURE
from cotag.output import replacing

MAX_EVENTS = 999
# Record timecode starts at one o'timebase and must not pass midnight.
MAX_HOURS = 23
REEL_LENGTH = 8
TITLE_LENGTH = 40
RESERVED_REELS = ("", "AX", "BL", "BLK", "BLACK", "BARS")
CHANNELS = {0: "V", 1: "B"}


def write(job: ExportJob, out: Path) -> Iterator[Path]:
    timeline = Timeline.of(job)
    reels = _reels(clip.source for clip in timeline.clips)
    parts = list(_parts(timeline.clips))
    names = UniquePaths()
    for number, (timebase, clips) in enumerate(parts, start=1):
        fps = f"{float(timebase.rate):.5g}"
        target = out
        if number > 1:
            target = names.claim(out.with_stem(f"{out.stem}-part{number}-{fps}fps"))
        place = f" ({number} of {len(parts)})" if len(parts) > 1 else ""
        lines = [
            f"TITLE: {timeline.title[:TITLE_LENGTH]}{place}",
            _mode(timebase),
            *_events(clips, timebase, reels, remark=f"* {SIGNATURE} at {fps} frames a second"),
        ]
        with replacing(job.safe(target)) as scratch:
            scratch.write_text("\n".join(lines) + "\n", "utf-8", newline="\r\n")
        yield target


def _parts(clips: list[Clip]) -> Iterator[tuple[Timebase, list[Clip]]]:
    by_rate: dict[Fraction, list[Clip]] = defaultdict(list)
    for clip in clips:
        by_rate[standard_rate(clip.source.timebase.rate)].append(clip)
    for rate, members in by_rate.items():
        timebase = Timebase(rate, members[0].source.timebase.drop)
        part: list[Clip] = []
        frames = 0
        for clip in members:
            length = len(clip.frames_at(rate))
            if part and (len(part) == MAX_EVENTS or frames + length >= MAX_HOURS * timebase.hour):
                yield timebase, part
                part, frames = [], 0
            part.append(clip)
            frames += length
        yield timebase, part


def _events(
    clips: list[Clip], timebase: Timebase, reels: dict[int, str], remark: str
) -> Iterator[str]:
    position, running = timebase.hour, timebase
    for number, clip in enumerate(clips, start=1):
        source, frames = clip.source, clip.frames_at(timebase.rate)
        own = Timebase(timebase.rate, source.timebase.drop)
        start = (source.origin + frames.start) % (24 * own.hour)
        times = [
            *map(own.timecode, (start, start + len(frames))),
            *map(timebase.timecode, (position, position + len(frames))),
        ]
        reel, channels = reels[source.file.number], CHANNELS.get(source.file.audio_channels, "AA/V")
        yield ""
        if own != running:
            yield _mode(own)
        yield f"{number:03}  {reel:8} {channels:5} C        {' '.join(times)}"
        if number == 1:
            # Readers take remarks only after an event.
            yield remark
        yield f"* FROM CLIP NAME: {source.name}"
        # Not FROM FILE, which makes Premiere drop the clip's name.
        yield f"* OTIO REFERENCE FROM: {source.url}"
        if reel != source.reel:
            yield f"* FULL REEL NAME: {source.reel}"
        position, running = position + len(frames), own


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
