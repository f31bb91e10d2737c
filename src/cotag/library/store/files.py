"""The table `files`: one row for each content, however many copies there are."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from cotag.extractors.pictures.evidence import Description
from cotag.library.records import Kind, MediaFile
from cotag.library.store.database import Store, as_list
from cotag.library.store.places import places_of
from cotag.library.store.settings import Revision


@dataclass(frozen=True, slots=True)
class FileSummary:
    """What an overview of the library needs of a file."""

    number: int
    kind: Kind
    duration: str | None
    damage: str | None


def insert(store: Store, id: str, description: Description) -> int:
    """Add a file, and return its number."""
    columns = vars(description) | {"id": id}
    names, marks = ", ".join(columns), ", ".join("?" * len(columns))
    statement = f"INSERT INTO files ({names}) VALUES ({marks}) RETURNING number"
    return int(store.change(statement, list(columns.values()))[0][0])


def number_of(store: Store, fingerprint: str) -> int | None:
    """The file with this content, if the library has it."""
    found = store.column("SELECT number FROM files WHERE fingerprint = ?", (fingerprint,))
    return found[0] if found else None


def kinds(store: Store, numbers: Iterable[int]) -> dict[int, Kind]:
    """The kinds of the known files among some numbers."""
    query = "SELECT number, kind FROM files WHERE number IN (SELECT value FROM json_each(?))"
    return dict(store.select(query, as_list(numbers)))


def duration(store: Store, number: int) -> float | None:
    """A file's length in seconds, if it has one."""
    found = store.column("SELECT duration FROM files WHERE number = ?", (number,))
    return float(Fraction(found[0])) if any(found) else None


def id_is_taken(store: Store, id: str) -> bool:
    """Whether a file has this id."""
    return bool(store.select("SELECT 1 FROM files WHERE id = ?", (id,)))


def with_sketch(store: Store, sketch: str) -> list[tuple[int, str, int]]:
    """The number, fingerprint and modification time at each place of the files with a sketch."""
    return store.select(
        "SELECT number, fingerprint, modified_ns FROM files JOIN places ON file = number"
        " WHERE sketch = ?",
        (sketch,),
    )


def placeless(store: Store, number: int) -> tuple[str, str] | None:
    """The id and fingerprint of a file, if it has no place left."""
    found = store.select(
        "SELECT id, fingerprint FROM files WHERE number = ?"
        " AND NOT EXISTS (SELECT 1 FROM places WHERE file = number)",
        (number,),
    )
    return found[0] if found else None


def drop_placeless(store: Store, numbers: Iterable[int]) -> int:
    """Delete those of the files that have no place left, with their items. Labels stay."""
    with store.writing():
        dropped = store.change_many(
            "DELETE FROM files WHERE number = ?"
            " AND NOT EXISTS (SELECT 1 FROM places WHERE file = number)",
            [(number,) for number in numbers],
        )
        if dropped:
            store.bump(Revision.REMOVALS)
    return dropped


def summaries(store: Store) -> list[FileSummary]:
    """Of all files."""
    rows = store.select("SELECT number, kind, duration, damage FROM files")
    return [FileSummary(*row) for row in rows]


def media_files(store: Store, numbers: Iterable[int]) -> dict[int, MediaFile]:
    """The known files among some numbers, each at a place where it lies now if it has one."""
    with store.reading():
        places = places_of(store, numbers)
        rows = store.select(
            "SELECT number, id, kind, width, height, recorded, duration, rate, codec, timecode,"
            " reel, audio_channels, audio_rate FROM files"
            " WHERE number IN (SELECT value FROM json_each(?))",
            as_list(places),
        )
    files = {}
    for number, id, kind, width, height, recorded, duration, rate, *rest in rows:
        states = {place: place.state() for place in places[number]}
        best = max(states, key=lambda place: (states[place], place.name == id))
        online = states[best][0]
        files[number] = MediaFile(
            number,
            id,
            kind,
            Path(os.fsdecode(best.path)),
            os.fsdecode(best.disk) if online else best.needs(),
            online,
            width,
            height,
            recorded,
            duration and Fraction(duration),
            rate and Fraction(rate),
            *rest,
        )
    return files
