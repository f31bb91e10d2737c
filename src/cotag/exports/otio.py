"""OpenTimelineIO: a picture and a sound track, with each clip at its own rate.

The format is JSON. Its library is left to the tests, as it has no build for the newest Python.
"""

import json
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from cotag.exports.job import ExportJob
from cotag.exports.timeline import Clip, SourceMedia, Timeline
from cotag.output import replacing

Node = dict[str, object]
MEDIA = "DEFAULT_MEDIA"


def write(job: ExportJob, out: Path) -> Iterator[Path]:
    cut = Timeline.of(job)
    tracks = [_item("Track.1", "V1", kind="Video", children=list(map(_clip, cut.clips)))]
    if any(clip.source.file.audio_channels for clip in cut.clips):
        tracks.append(_item("Track.1", "A1", kind="Audio", children=list(map(_sound, cut.clips))))
    timeline = _named(
        "Timeline.1",
        cut.title,
        global_start_time=_time(cut.timebase.hour, cut.timebase.rate),
        tracks=_item("Stack.1", "tracks", children=tracks),
    )
    with replacing(job.safe(out)) as scratch:
        scratch.write_text(json.dumps(timeline, ensure_ascii=False), "utf-8")
    yield out


def _clip(clip: Clip) -> Node:
    source = clip.source
    available = _range(source, 0, source.length)
    media = _named("ExternalReference.1", "", target_url=source.url, available_range=available)
    return _item(
        "Clip.2",
        source.name,
        source_range=_range(source, clip.start, clip.end),
        media_references={MEDIA: media},
        active_media_reference_key=MEDIA,
        # The place where OpenTimelineIO's own adapters keep a reel.
        metadata={
            "cmx_3600": {"reel": source.reel},
            "cotag": {"id": clip.id, "tags": clip.keywords},
        },
    )


def _sound(clip: Clip) -> Node:
    if clip.source.file.audio_channels:
        return _clip(clip)
    return _item(
        "Gap.1", "", source_range=_span(0, clip.end - clip.start, clip.source.timebase.rate)
    )


def _item(schema: str, name: str, **fields: object) -> Node:
    return _named(schema, name, source_range=None, effects=[], markers=[], enabled=True) | fields


def _named(schema: str, name: str, **fields: object) -> Node:
    return {"OTIO_SCHEMA": schema, "name": name, "metadata": {}, **fields}


def _range(source: SourceMedia, start: int, end: int) -> Node:
    return _span(source.origin + start, end - start, source.timebase.rate)


def _span(start: int, length: int, rate: Fraction) -> Node:
    times = {"start_time": _time(start, rate), "duration": _time(length, rate)}
    return {"OTIO_SCHEMA": "TimeRange.1", **times}


def _time(frames: int, rate: Fraction) -> Node:
    return {"OTIO_SCHEMA": "RationalTime.1", "rate": float(rate), "value": float(frames)}
