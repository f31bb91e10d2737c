"""OpenTimelineIO: a picture track and one for each stream of sound, each clip at its own rate.

The format is JSON. Its library is left to the tests, as it has no build for the newest Python.
"""

import json
import math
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
    rate = cut.timebase.rate
    tracks = [_item("Track.1", "V1", kind="Video", children=list(map(_picture, cut.clips)))]
    for stream in range(max(len(clip.source.audio_streams) for clip in cut.clips)):
        sounds = [_sound(clip, stream) for clip in cut.clips]
        tracks.append(_item("Track.1", f"A{stream + 1}", kind="Audio", children=sounds))
    # Kdenlive takes the rate of the duration, which would otherwise be the fastest clip's.
    seconds = sum(len(clip.frames) / clip.source.timebase.rate for clip in cut.clips)
    whole = _span(0, math.ceil(seconds * rate), rate)
    timeline = _named(
        "Timeline.1",
        cut.title,
        global_start_time=_time(cut.timebase.hour, rate),
        tracks=_item("Stack.1", "tracks", children=tracks, source_range=whole),
    )
    with replacing(out) as scratch:
        scratch.write_text(json.dumps(timeline, ensure_ascii=False), "utf-8")
    yield out


def _picture(clip: Clip) -> Node:
    return _clip(clip, {}, marked=True) if clip.source.has_picture else _gap(clip)


def _sound(clip: Clip, stream: int) -> Node:
    streams = clip.source.audio_streams
    if stream >= len(streams):
        return _gap(clip)
    # The format cannot say which channels a clip plays; this is how DaVinci Resolve does.
    first = sum(streams[:stream])
    channels = [
        {"Source Channel ID": first + channel, "Source Track ID": channel}
        for channel in range(streams[stream])
    ]
    marked = not (stream or clip.source.has_picture)
    return _clip(clip, {"Resolve_OTIO": {"Channels": channels}}, marked)


def _clip(clip: Clip, metadata: Node, marked: bool) -> Node:
    source = clip.source
    available = _range(source, range(source.length))
    media = _named("ExternalReference.1", "", target_url=source.url, available_range=available)
    markers = [
        _named("Marker.2", text, color="GREEN", marked_range=_range(source, clip.hit), comment=text)
        for text in clip.markers
        if marked
    ]
    return _item(
        "Clip.2",
        source.name,
        source_range=_range(source, clip.frames),
        media_references={MEDIA: media},
        active_media_reference_key=MEDIA,
        markers=markers,
        metadata={
            # The place where OpenTimelineIO's own adapters keep a reel.
            "cmx_3600": {"reel": source.reel},
            "cotag": {"id": clip.id, "tags": clip.keywords},
            **metadata,
        },
    )


def _gap(clip: Clip) -> Node:
    return _item("Gap.1", "", source_range=_span(0, len(clip.frames), clip.source.timebase.rate))


def _item(schema: str, name: str, **fields: object) -> Node:
    return _named(schema, name, source_range=None, effects=[], markers=[], enabled=True) | fields


def _named(schema: str, name: str, **fields: object) -> Node:
    return {"OTIO_SCHEMA": schema, "name": name, "metadata": {}, **fields}


def _range(source: SourceMedia, frames: range) -> Node:
    return _span(source.origin + frames.start, len(frames), source.timebase.rate)


def _span(start: int, length: int, rate: Fraction) -> Node:
    times = {"start_time": _time(start, rate), "duration": _time(length, rate)}
    return {"OTIO_SCHEMA": "TimeRange.1", **times}


def _time(frames: int, rate: Fraction) -> Node:
    return {"OTIO_SCHEMA": "RationalTime.1", "rate": float(rate), "value": float(frames)}
