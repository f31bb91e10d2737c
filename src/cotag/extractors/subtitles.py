"""What is said according to a recording's subtitle tracks, and the subtitle files beside it."""

import html
import io
import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import av
import chardet
from av.container import InputContainer
from av.subtitles.subtitle import AssSubtitle

from cotag.errors import CotagError
from cotag.extractors.passages import Cue, Passage, Word, sentences, shared_seconds, spoken
from cotag.extractors.protocol import Checkpoint, SourceFile
from cotag.media.decoding.video import open_container
from cotag.media.kinds import open_file
from cotag.media.tracks import clock_origin
from cotag.names import SIGNATURE

Listing = dict[str, list[Path]]
"""A folder's subtitle files by the name of their recording."""

SUFFIXES = (".srt", ".vtt")
MAX_BYTES = 50_000_000
# How long a cue lasts, in seconds, if it does not say.
USUAL_CUE = 3.0
# Subtitles are punctuated if this share of the cues has a full stop.
PUNCTUATED = 0.1
_STOP = re.compile(r"\.(?!\S)|[。।]")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,4})?", re.IGNORECASE)
# What may stand between a recording's name and the suffix: a language or a role.
_NOTE = re.compile(r"[a-z]{2,12}(?:[-_][a-z0-9]{2,4})?")
# Drones write their exposure and position into subtitle files, once a frame.
_TELEMETRY = re.compile(
    r"\b(?:FrameCnt|SrtCnt|DiffTime)\b|\bISO[ :]+\d+.*\b(?:EV|GPS)\b", re.DOTALL
)
# A character of a script without spaces is timed like a word.
_WORD = re.compile(r"\s*(?:[\u3040-\u30ff\u3400-\u9fff][^\s\w]*|[^\s\u3040-\u30ff\u3400-\u9fff]+)")


@dataclass(frozen=True)
class SubtitleExtractor:
    """Reads every track and file. Only the fullest keeps its timed words, as the transcript."""

    name = "subtitles"
    version = 1
    kinds = ("video", "sound")

    def processes(self, cores: int) -> int:
        return 1

    def prepare(self) -> None:
        """It needs no model."""

    def stamps(self, files: Sequence[SourceFile]) -> list[str]:
        return [ascii(list(map(_state, found))) for found in subtitle_files(files)]

    def extract(
        self, file: SourceFile, report: Callable[[Checkpoint[list[Passage]]], None]
    ) -> list[Passage]:
        versions = read_subtitles(file, lambda: report(Checkpoint(0)))
        fullest = max(versions, key=lambda each: shared_seconds(each, 0, math.inf), default=[])
        others = [passage for each in versions if each is not fullest for passage in each]
        return [*fullest, *(replace(passage, words=()) for passage in others)]


def subtitle_files(files: Sequence[SourceFile]) -> list[list[Path]]:
    """For each recording `a.mp4`, the files such as `a.srt`, `a.mp4.srt` and `a.en.vtt`."""
    listed = cache(_subtitles_in)
    return [_beside(file, listed) for file in files]


def _beside(file: SourceFile, listed: Callable[[Path], Listing]) -> list[Path]:
    return [
        found
        for path, _ in file.copies
        for stem in (path.stem, path.name)
        for found in listed(path.parent).get(stem.casefold(), ())
    ]


def _last_listing(folder: Path) -> Listing:
    """Recordings are read one by one, and a folder is listed again only once it has changed."""
    with suppress(OSError):
        return _listing_at(folder, folder.stat().st_mtime_ns)
    return {}


@lru_cache(maxsize=64)
def _listing_at(folder: Path, modified_ns: int) -> Listing:
    return _subtitles_in(folder)


def _subtitles_in(folder: Path) -> Listing:
    found: Listing = {}
    with suppress(OSError):
        paths = sorted(folder.iterdir())
        stems = {path.stem.casefold() for path in paths if path.suffix.lower() not in SUFFIXES}
        for path in (path for path in paths if path.suffix.lower() in SUFFIXES):
            stem = path.stem.casefold()
            while stem not in stems and _NOTE.fullmatch(Path(stem).suffix[1:]):
                stem = Path(stem).stem
            found.setdefault(stem, []).append(path)
    return found


def _state(path: Path) -> tuple[str, int, int] | None:
    with suppress(OSError):
        return path.name, path.stat().st_size, path.stat().st_mtime_ns
    return None


def read_subtitles(file: SourceFile, pulse: Callable[[], None]) -> list[list[Passage]]:
    """The sentences of each subtitle file and each track, up to the recording's end."""
    versions = [read_subtitle_file(path) for path in _beside(file, _last_listing)]
    with open_container(file.media.path) as container:
        versions += _tracks(container, clock_origin(container), pulse)
    end = file.duration or math.inf
    distinct: dict[tuple[str, ...], list[Passage]] = {}
    for version in versions:
        within = [replace(p, end=min(p.end or 0, end)) for p in version if (p.start or 0) < end]
        distinct.setdefault(tuple(passage.text for passage in within), within)
    return [version for version in distinct.values() if version]


def read_subtitle_file(path: Path) -> list[Passage]:
    """The sentences of a SubRip or WebVTT file."""
    if path.is_file() and not path.stat().st_size:
        return []
    with open_file(path) as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise CotagError(f"{path}: larger than the {MAX_BYTES:,} bytes that subtitles may have")
    if not (encoding := chardet.detect(data)["encoding"]):
        raise CotagError(f"{path}: not text in an encoding that cotag knows; save it as UTF-8")
    text = "\n".join(
        data.decode(encoding, "replace").replace("\0", "").lstrip("\ufeff").splitlines()
    )
    # cotag's own WebVTT files hold tags, or what it has transcribed.
    if f"NOTE {SIGNATURE}" in text[:100]:
        return []
    kind = "webvtt" if text.startswith("WEBVTT") else "srt"
    with av.open(io.BytesIO(f"{text}\n".encode()), "r", format=kind) as container:
        (passages,) = _tracks(container, 0, lambda: None)
    if not passages and "-->" not in text and text.strip() and kind == "srt":
        raise CotagError(f"{path}: not SubRip or WebVTT subtitles: it has no times")
    tag = Path(path.stem).suffix[1:]
    language = tag.lower() if _LANGUAGE.fullmatch(tag) and tag.isascii() else None
    return [replace(passage, language=language) for passage in passages]


def _tracks(
    container: InputContainer, origin: float, pulse: Callable[[], None]
) -> list[list[Passage]]:
    streams = [stream for stream in container.streams.subtitles if stream.cctx]
    if not streams:
        return []
    cues: dict[int, list[Cue]] = {stream.index: [] for stream in streams}
    for stream in container.streams:
        if stream.index not in cues:
            stream.discard = av.stream.Discard.all
    # The subtitles of a damaged file may stop early.
    with suppress(av.FFmpegError):
        for packet in container.demux(*streams):
            pulse()
            if packet.pts is None or not (text := _text(packet)):
                continue
            start = float(packet.pts * packet.time_base) - origin
            length = float((packet.duration or 0) * packet.time_base)
            end = start + (length if length > 0 else USUAL_CUE)
            if end > 0 and not _TELEMETRY.search(text):
                cues[packet.stream_index].append(Cue(text, max(0, start), end))
    return [
        [
            spoken(sentence, stream.language if stream.language != "und" else None)
            for sentence in _sentences(cues[stream.index])
        ]
        for stream in streams
    ]


def _text(packet: "av.Packet[Any]") -> str:
    """A cue without its styles. Subtitles that are pictures have no text."""
    with suppress(av.FFmpegError):
        parts = [each.dialogue for each in packet.decode() if isinstance(each, AssSubtitle)]
        return html.unescape(b"\n".join(parts).decode(errors="replace")).strip()
    return ""


def _sentences(cues: list[Cue]) -> Iterator[list[Word]]:
    """Where subtitles do without full stops, each cue ends a sentence."""
    timed = list(_words(cues))
    if sum(bool(_STOP.search(cue.text)) for cue in cues) >= PUNCTUATED * len(cues):
        return sentences(itertools.chain(*timed))
    return (sentence for words in timed for sentence in sentences(words))


def _words(cues: list[Cue]) -> Iterator[list[Word]]:
    """Each cue's time, shared among its words by their length."""
    shown: list[str] = []
    reached = 0.0
    for cue in sorted(cues, key=lambda cue: cue.start):
        lines = [line.strip() for line in cue.text.splitlines()]
        # Captions that roll up repeat the line before.
        rolled = len(lines) > 1 and shown[-1:] == lines[:1] and cue.start - reached < 1
        texts = _WORD.findall(" " + " ".join(" ".join(lines[rolled:]).split()))
        shown, reached = lines, cue.end
        ends = [0, *itertools.accumulate(map(len, texts))]
        times = [round(cue.start + (cue.end - cue.start) * n / (ends[-1] or 1), 3) for n in ends]
        yield list(map(Word, texts, times, times[1:]))
