"""A file for each recording: its tags as WebVTT, or its transcript as WebVTT, SubRip or text."""

import html
import re
import textwrap
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from cotag.exports.job import ExportedItem, ExportJob
from cotag.exports.paths import UniquePaths, is_one_file, place_under
from cotag.extractors.passages import Cue, Passage, Word, spoken
from cotag.library.records import MediaFile
from cotag.names import SIGNATURE, plain
from cotag.output import replacing

# Subtitles have at most two lines of this length, for at most this many seconds.
LINE_LENGTH, LONGEST_CUE = 42, 7.0
SHORTEST_CUE = 0.1


def write_tags(job: ExportJob, out: Path) -> Iterator[Path]:
    """Each item of a video is a cue that names its tags."""
    texts = (
        (file, _webvtt([_tag_cue(entry) for entry in entries]))
        for file, entries in job.by_file()
        if file.kind == "video"
    )
    return _write(job, out, ".vtt", texts, "videos")


def write_webvtt(job: ExportJob, out: Path) -> Iterator[Path]:
    return _write_transcripts(job, out, ".vtt", lambda said: _webvtt(_cues(said)))


def write_subrip(job: ExportJob, out: Path) -> Iterator[Path]:
    return _write_transcripts(job, out, ".srt", lambda said: _subrip(_cues(said)))


def write_text(job: ExportJob, out: Path) -> Iterator[Path]:
    """A line for each sentence, after its time."""

    def text(said: Sequence[Passage]) -> str:
        lines = (f"[{_timestamp(each.start or 0)[:-4]}] {plain(each.text)}\n" for each in said)
        return f"Transcript. {SIGNATURE}\n\n{''.join(lines)}"

    return _write_transcripts(job, out, ".txt", text)


def _write_transcripts(
    job: ExportJob, out: Path, suffix: str, render: Callable[[Sequence[Passage]], str]
) -> Iterator[Path]:
    """A search or a list selects the sentences that lie mostly in its hits."""
    selected = (
        (file, _within(job.library.transcript(file.number), entries))
        for file, entries in job.by_file()
        if file.kind != "photo"
    )
    texts = ((file, render(said)) for file, said in selected if said)
    return _write(job, out, suffix, texts, "speech")


def _write(
    job: ExportJob, out: Path, suffix: str, texts: Iterator[tuple[MediaFile, str]], wanted: str
) -> Iterator[Path]:
    alone, texts = is_one_file(out, suffix, texts)
    names, target = UniquePaths(), None
    for file, text in texts:
        target = out if alone else names.claim(place_under(out, file).with_suffix(suffix))
        with replacing(job.safe(target)) as scratch:
            scratch.write_text(text, "utf-8")
        yield target
    if target is None:
        raise job.nothing(wanted)


def _within(said: list[Passage], entries: list[ExportedItem]) -> list[Passage]:
    """The sentences whose middles lie in some entries, which are in order of time."""
    starts = [entry.start or 0 for entry in entries]
    latest_ends = list(accumulate((entry.end or 0 for entry in entries), max, initial=-1.0))

    def is_selected(passage: Passage) -> bool:
        middle = ((passage.start or 0) + (passage.end or 0)) / 2
        return middle <= latest_ends[bisect(starts, middle)]

    return list(filter(is_selected, said))


def _tag_cue(entry: ExportedItem) -> Cue:
    return Cue(", ".join(entry.keywords) or plain(entry.id), entry.start or 0, entry.end or 0)


def _cues(said: Sequence[Passage]) -> list[Cue]:
    parts = [part for sentence in said for part in _readable(sentence.words)]
    return sorted(parts, key=lambda cue: cue.start)


def _readable(words: Sequence[Word]) -> Iterator[Cue]:
    """Halve a sentence until each part fits the screen."""
    text, start, end = spoken(words, None).text, words[0].start, words[-1].end
    lines = textwrap.wrap(plain(text), LINE_LENGTH, break_on_hyphens=False)
    if len(words) == 1 or (len(lines) <= 2 and end - start <= LONGEST_CUE):
        yield Cue("\n".join(lines), start, max(end, start + SHORTEST_CUE))
    else:
        yield from _readable(words[: len(words) // 2])
        yield from _readable(words[len(words) // 2 :])


def _webvtt(cues: list[Cue]) -> str:
    blocks = (_block(n, cue, html.escape(cue.text, False), ".") for n, cue in enumerate(cues, 1))
    return "\n".join([f"WEBVTT\n\nNOTE {SIGNATURE}\n", *blocks])


def _subrip(cues: list[Cue]) -> str:
    """The format has no escapes, so tags get an invisible joiner and styles a wide brace."""
    inert = (re.sub(r"[<\\]|--(?=>)", "\\g<0>\u2060", cue.text).replace("{", "｛") for cue in cues)
    return "\n".join(_block(n + 1, cues[n], text, ",") for n, text in enumerate(inert))


def _block(number: int, cue: Cue, text: str, point: str) -> str:
    times = f"{_timestamp(cue.start)} --> {_timestamp(cue.end)}".replace(".", point)
    return f"{number}\n{times}\n{text}\n"


def _timestamp(time: float) -> str:
    minutes, milliseconds = divmod(round(time * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
