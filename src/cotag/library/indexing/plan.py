"""Sorting the files found into unchanged, known by their content, and new."""

import functools
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from cotag.library.store.database import Store
from cotag.library.store.files import with_sketch
from cotag.library.store.places import places_of, sightings
from cotag.media.fingerprints import fingerprint, sketch, sketch_suffices
from cotag.media.walk import MediaPath
from cotag.progress import Progress

# From this size up, a file that has moved may be known by its sketch and modification time.
# Smaller files are read whole, which takes no time worth saving.
LARGE_BYTES = 1 << 26


@dataclass(frozen=True)
class Plan:
    """`known` has the file numbers of moved, copied and touched files; `new` each one's copies."""

    unchanged: int
    known: dict[MediaPath, int] = field(default_factory=dict)
    new: dict[MediaPath, list[MediaPath]] = field(default_factory=dict)


def make_plan(store: Store, files: Sequence[MediaPath], progress: Progress) -> Plan:
    """Compare files with the library and each other, reading only those that share a size."""
    seen = sightings(store)
    pending = [m for m in files if (os.fsencode(m.path), m.size, m.modified_ns) not in seen]
    sizes = Counter(media.size for media in pending) + Counter(size for _, size, _ in seen)
    plan = Plan(len(files) - len(pending))
    contents = _Contents(store)
    total, done = sum(sizes[media.size] > 1 for media in pending), 0
    for media in pending:
        match: int | MediaPath = media
        if sizes[media.size] > 1:
            # A file that cannot be read is planned as new, and its decoder reports the cause.
            with suppress(OSError):
                match = contents.match(media)
            progress("Recognising files", done := done + 1, total)
        if isinstance(match, int):
            plan.known[media] = match
        elif match is media:
            plan.new[media] = []
        else:
            plan.new[match].append(media)
    return plan


class _Contents:
    """The contents of the library, and of the new files met so far."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._fingerprint = functools.cache(fingerprint)
        self._by_sketch: dict[str, MediaPath] = {}
        self._by_fingerprint: dict[str, MediaPath] = {}

    def match(self, media: MediaPath) -> int | MediaPath:
        """The number of the library's file with this content, or else the first file met."""
        own_sketch = sketch(media.path, media.size)
        for number, known in with_sketch(self._store, own_sketch).items():
            if self._has_moved(number, media) or known == self._fingerprint(media.path):
                return number
        first = self._by_sketch.setdefault(own_sketch, media)
        if first is media:
            return first
        self._by_fingerprint.setdefault(self._fingerprint(first.path), first)
        return self._by_fingerprint.setdefault(self._fingerprint(media.path), media)

    def _has_moved(self, number: int, media: MediaPath) -> bool:
        return (
            media.size >= LARGE_BYTES
            and any(
                place.modified_ns == media.modified_ns and not place.state()[0]
                for place in places_of(self._store, [number])[number]
            )
            and sketch_suffices(media.path, media.size)
        )
