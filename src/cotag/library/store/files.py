"""The table `files`: one row for each content, however many copies there are."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from cotag.extractors.pictures.evidence import Description
from cotag.library.records import Copy, MediaFile
from cotag.library.store.database import LISTED, Store, as_list
from cotag.library.store.labels import KEYWORDS_BATCH
from cotag.library.store.places import Place, places_of
from cotag.library.store.settings import Revision
from cotag.media.kinds import Kind
from cotag.media.video_format import VideoFormat

PLACELESS = "NOT EXISTS (SELECT 1 FROM places WHERE file = number)"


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


def set_format(store: Store, number: int, format: VideoFormat) -> None:
    """Note how a video is stored. The first release counted only one stream of its sound."""
    row = json.dumps(vars(format), default=str), sum(format.audio_streams), number
    store.change("UPDATE files SET format = ?, audio_channels = ? WHERE number = ?", row)


def number_of(store: Store, fingerprint: str) -> int | None:
    """The file with this content, if the library has it."""
    found = store.column("SELECT number FROM files WHERE fingerprint = ?", (fingerprint,))
    return found[0] if found else None


def kinds(store: Store, numbers: Iterable[int]) -> dict[int, Kind]:
    """The kinds of the known files among some numbers."""
    query = f"SELECT number, kind FROM files WHERE number IN {LISTED}"
    return dict(store.select(query, as_list(numbers)))


def duration(store: Store, number: int) -> float | None:
    """A file's length in seconds, if it has one."""
    found = store.column("SELECT duration FROM files WHERE number = ?", (number,))
    return float(Fraction(found[0])) if any(found) else None


def fingerprint(store: Store, number: int) -> str | None:
    """That of a file, if the library has it."""
    found = store.column("SELECT fingerprint FROM files WHERE number = ?", (number,))
    return found[0] if found else None


def with_sketch(store: Store, sketch: str) -> dict[int, str]:
    """The fingerprints of the files with a sketch, by their numbers."""
    return dict(store.select("SELECT number, fingerprint FROM files WHERE sketch = ?", (sketch,)))


def without_sound(store: Store, numbers: Iterable[int]) -> list[int]:
    """Those of some files that have no sound track."""
    query = f"SELECT number FROM files WHERE number IN {LISTED}"
    return store.column(f"{query} AND NOT audio_channels", as_list(numbers))


def id_is_taken(store: Store, id: str) -> bool:
    """Whether a file or a copy has this id."""
    either = "SELECT 1 FROM files WHERE id = :id UNION ALL SELECT 1 FROM places WHERE id = :id"
    return bool(store.select(either, {"id": id}))


def id_of_copy(store: Store, number: int, place: Place) -> str:
    """The id under which users knew a place that was just vacated: the last has the file's."""
    found = store.column(f"SELECT id FROM files WHERE number = ? AND {PLACELESS}", (number,))
    return found[0] if found else place.id


def free_id(store: Store, id: str) -> None:
    """Give the file with this id, if there is one, the id of one of its copies."""
    with store.writing():
        for number, new in store.change(
            "UPDATE files SET id = (SELECT min(id) FROM places WHERE file = number) WHERE id = ?"
            " RETURNING number, id",
            (id,),
        ):
            rename = "UPDATE items SET id = ? || substr(id, ?) WHERE file = ?"
            store.change(rename, (new, len(id) + 1, number))


def drop_placeless(store: Store, numbers: Iterable[int]) -> int:
    """Delete those of the files that have no place left. Only the user's own labels stay."""
    doomed, rows = f"FROM files WHERE number = ? AND {PLACELESS}", [(n,) for n in numbers]
    with store.writing():
        # The plus keeps SQLite from going through the whole batch for each file.
        store.change_many(
            f"DELETE FROM labels WHERE fingerprint = (SELECT fingerprint {doomed})"
            f" AND +batch = {KEYWORDS_BATCH}",
            rows,
        )
        dropped = store.change_many(f"DELETE {doomed}", rows)
        if dropped:
            store.bump(Revision.REMOVALS)
    return dropped


def summaries(store: Store) -> list[FileSummary]:
    """Of all files."""
    rows = store.select("SELECT number, kind, duration, damage FROM files")
    return [FileSummary(*row) for row in rows]


def copied(store: Store) -> list[MediaFile]:
    """The files that lie at several places."""
    with store.reading():
        numbers = store.column("SELECT file FROM places GROUP BY file HAVING count(*) > 1")
        return list(media_files(store, numbers).values())


def media_files(store: Store, numbers: Iterable[int]) -> dict[int, MediaFile]:
    """The known files among some numbers, each at a place where it lies now if it has one."""
    with store.reading():
        places = places_of(store, numbers)
        rows = store.select(
            "SELECT number, id, kind, width, height, recorded, duration, rate, codec, timecode,"
            " reel, audio_channels, audio_rate, format FROM files"
            f" WHERE number IN {LISTED}",
            as_list(places),
        )
    files = {}
    for number, id, kind, width, height, recorded, duration, rate, *rest in rows:
        codec, timecode, reel, audio_channels, audio_rate, format = rest
        states = {place: place.state() for place in places[number]}
        best = max(states, key=lambda place: (states[place], place.id == id))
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
            codec,
            timecode,
            reel,
            audio_channels,
            audio_rate,
            copies=_copies(id, states) if len(states) > 1 else (),
            format=format and VideoFormat.from_json(json.loads(format)),
            changed=online and not states[best][1],
        )
    return files


def _copies(id: str, states: dict[Place, tuple[bool, bool]]) -> tuple[Copy, ...]:
    """The place with the file's id comes first. If that one is gone, another answers to the id."""
    first, *others = sorted(states, key=lambda place: (place.id != id, place.id))
    return tuple(
        Copy(id if place is first else place.id, Path(os.fsdecode(place.path)), on, on and not same)
        for place in (first, *others)
        for on, same in [states[place]]
    )
