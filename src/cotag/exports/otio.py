"""OpenTimelineIO: a picture and a sound track, with each clip at its own rate."""

from collections.abc import Iterator
from pathlib import Path

from opentimelineio import schema
from opentimelineio.opentime import RationalTime, TimeRange

from cotag.exports.job import Job
from cotag.exports.timeline import Clip, Source, Timeline
from cotag.output import replacing


def write(job: Job, out: Path) -> Iterator[Path]:
    cut = Timeline.of(job)
    timeline = schema.Timeline(cut.title)
    timeline.global_start_time = RationalTime(cut.clock.hour, float(cut.clock.rate))
    timeline.tracks.append(schema.Track("V1", [_clip(clip) for clip in cut.clips]))
    if any(clip.source.file.audio_channels for clip in cut.clips):
        sound = [_sound(clip) for clip in cut.clips]
        timeline.tracks.append(schema.Track("A1", sound, kind=schema.TrackKind.Audio))
    with replacing(job.safe(out)) as scratch:
        scratch.write_text(timeline.to_json_string(indent=1), "utf-8")
    yield out


def _clip(clip: Clip) -> schema.Clip:
    source = clip.source
    return schema.Clip(
        source.name,
        schema.ExternalReference(source.url, _range(source, 0, source.length)),
        _range(source, clip.start, clip.end),
        # The place where OpenTimelineIO's own adapters keep a reel.
        {"cmx_3600": {"reel": source.reel}, "cotag": {"id": clip.id, "tags": clip.keywords}},
    )


def _sound(clip: Clip) -> schema.Clip | schema.Gap:
    if clip.source.file.audio_channels:
        return _clip(clip)
    return schema.Gap(duration=_range(clip.source, clip.start, clip.end).duration)


def _range(source: Source, start: int, end: int) -> TimeRange:
    rate = float(source.clock.rate)
    return TimeRange(RationalTime(source.origin + start, rate), RationalTime(end - start, rate))
