"""Ids: readable, unique, and valid text whatever a file is called."""

import itertools
import sqlite3
from collections.abc import Iterator

from cotag.media.walk import MediaPath


def as_text(name: str) -> str:
    r"""A name whose bytes that are not UTF-8 are spelled out, as in `caf\xe9.jpg`."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def free_id(db: sqlite3.Connection, media: MediaPath) -> str:
    """The file's path under the indexed folder, with a prefix if another file has that id."""
    return next(
        id
        for id in map(as_text, _candidates(media))
        if not db.execute("SELECT 1 FROM files WHERE id = ?", (id,)).fetchone()
    )


def _candidates(media: MediaPath) -> Iterator[str]:
    """`C0001.MP4`, `card/C0001.MP4`, and for cards that are mounted in turn `card-2/C0001.MP4`."""
    yield media.name
    folder = media.path.parents[media.name.count("/")].name or "disk"
    yield f"{folder}/{media.name}"
    yield from (f"{folder}-{number}/{media.name}" for number in itertools.count(2))
