"""One transcript of a file, from all the versions of what is said in it."""

import itertools

from cotag.extractors.passages import Passage, shared_seconds
from cotag.library.store import passages
from cotag.library.store.database import Store


def transcript(store: Store, file: int) -> list[Passage]:
    """The fullest subtitles, and what Whisper heard where they have nothing, in order of time."""
    stored = passages.of_file(store, file, "said")
    heard = stored.get("speech", [])
    subtitles = max(_versions(stored.get("subtitles", [])), key=_length, default=[])
    kept = [
        each
        for each in heard
        if shared_seconds(subtitles, each.start or 0, each.end or 0) <= _length([each]) / 2
    ]
    return sorted(subtitles + kept, key=lambda passage: passage.start or 0)


def _versions(subtitles: list[Passage]) -> list[list[Passage]]:
    """Tracks and files are stored one after another, each in order of time."""
    versions = [subtitles[:1]]
    for before, passage in itertools.pairwise(subtitles):
        if passage.language != before.language or (passage.start or 0) <= (before.start or 0):
            versions.append([])
        versions[-1].append(passage)
    return versions


def _length(version: list[Passage]) -> float:
    return sum((passage.end or 0) - (passage.start or 0) for passage in version)
