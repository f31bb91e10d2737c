"""WebVTT: a file for each video, in which each item is a cue that names its tags."""

import html
from collections.abc import Iterator
from pathlib import Path

from cotag.exports.job import ExportedItem, ExportJob
from cotag.exports.paths import UniquePaths, is_one_file, place_under
from cotag.names import SIGNATURE, plain
from cotag.output import replacing


def write(job: ExportJob, out: Path) -> Iterator[Path]:
    videos = ((file, entries) for file, entries in job.by_file() if file.kind == "video")
    alone, sources = is_one_file(out, ".vtt", videos)
    names, target = UniquePaths(), None
    for file, entries in sources:
        target = out if alone else names.claim(place_under(out, file).with_suffix(".vtt"))
        cues = [_cue(number, entry) for number, entry in enumerate(entries, start=1)]
        with replacing(job.safe(target)) as scratch:
            scratch.write_text("\n".join([f"WEBVTT\n\nNOTE {SIGNATURE}\n", *cues]), "utf-8")
        yield target
    if target is None:
        raise job.nothing("videos")


def _cue(number: int, entry: ExportedItem) -> str:
    text = html.escape(", ".join(entry.keywords) or plain(entry.id), quote=False)
    return f"{number}\n{_timestamp(entry.start)} --> {_timestamp(entry.end)}\n{text}\n"


def _timestamp(time: float | None) -> str:
    minutes, milliseconds = divmod(round((time or 0) * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
