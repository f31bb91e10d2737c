"""Where a library's files lie: finding the best copy, repointing a folder, forgetting one."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from cotag.errors import CotagError
from cotag.library.records import MediaFile
from cotag.library.store import DERIVED, NotFound, Store
from cotag.media.walk import canonical

UNDER = "(path = :path OR path >= :first AND path < :end)"
"""SQL for a path and all that lies under it. `under` gives its parameters."""


@dataclass(frozen=True, slots=True)
class Place:
    """A path at which a file was seen, with the disk, size and time that it had then."""

    path: bytes
    name: str
    disk: bytes
    size: int
    modified_ns: int

    def state(self) -> tuple[bool, bool]:
        """Whether a file lies at the path now, and whether it is unchanged."""
        try:
            status = os.stat(self.path)  # noqa: PTH116
        except OSError:
            return False, False
        return True, (status.st_size, status.st_mtime_ns) == (self.size, self.modified_ns)

    def needs(self) -> str:
        """What a missing file waits for: its disk, or else the folder that is gone."""
        if not os.path.ismount(self.disk):
            return os.fsdecode(self.disk)
        folder = Path(os.fsdecode(self.path)).parent
        while not os.path.lexists(folder.parent):
            folder = folder.parent
        return str(folder)


def under(path: Path) -> dict[str, bytes]:
    """The parameters of `UNDER`: a range of the index, so that names need no escaping."""
    exact, separator = os.fsencode(path), os.fsencode(os.sep)
    stem = exact.rstrip(separator)
    return {"path": exact, "first": stem + separator, "end": stem + bytes([separator[0] + 1])}


def disk_of(folder: Path) -> bytes:
    """The mount point above a folder."""
    real = folder.resolve()
    return os.fsencode(next(filter(os.path.ismount, (real, *real.parents)), real.anchor))


def places_of(db: sqlite3.Connection, numbers: Iterable[int]) -> dict[int, list[Place]]:
    """The places of some files, by file number."""
    places = defaultdict(list)
    for number, *place in db.execute(
        "SELECT file, path, name, disk, size, modified_ns FROM places"
        " WHERE file IN (SELECT value FROM json_each(?))",
        (json.dumps([int(number) for number in numbers]),),
    ):
        places[number].append(Place(*place))
    return places


def media_files(store: Store, numbers: Iterable[int]) -> dict[int, MediaFile]:
    """The known files among some numbers, each at a place where it lies now if it has one."""
    with store.reading() as db:
        places = places_of(db, numbers)
        rows = db.execute(
            "SELECT number, id, kind, width, height, recorded, duration, rate, codec, timecode,"
            " reel, audio_channels, audio_rate FROM files"
            " WHERE number IN (SELECT value FROM json_each(?))",
            (json.dumps(list(places)),),
        ).fetchall()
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


def drop_placeless(store: Store, numbers: Iterable[int]) -> int:
    """Delete those of the files that have no place left, with their items. Labels stay."""
    with store.writing() as db:
        dropped = db.executemany(
            "DELETE FROM files WHERE number = ?"
            " AND NOT EXISTS (SELECT 1 FROM places WHERE file = number)",
            [(number,) for number in numbers],
        ).rowcount
        if dropped:
            store.bump("removals")
    return dropped


def remove(store: Store, paths: Iterable[str | os.PathLike[str]]) -> int:
    """Forget the files at or under some paths, and return how many left the library.

    A file with a copy elsewhere stays. If one path is unknown, nothing is removed.
    """
    with store.writing() as db:
        numbers = set[int]()
        for span in [under(_known(db, path)) for path in paths]:
            held = db.execute(f"DELETE FROM places WHERE {UNDER} RETURNING file", span)
            numbers.update(number for (number,) in held)
            db.execute(f"DELETE FROM failures WHERE {UNDER}", span)
        store.bump("places")
        return drop_placeless(store, numbers)


def relink(store: Store, old: str | os.PathLike[str], new: str | os.PathLike[str]) -> int:
    """Repoint the files under `old` that lie under `new` with the same size; return how many.

    Their recorded times stay, so that `index` checks the content of any whose time differs.
    """
    with store.reading() as db:
        source, target = _known(db, old), canonical(new)
        held = db.execute(f"SELECT path, size FROM places WHERE {UNDER}", under(source)).fetchall()
    disk = disk_of(target)
    moves = []
    for path, size in held:
        moved = target / Path(os.fsdecode(path)).relative_to(source)
        if moved.is_file() and moved.stat().st_size == size:
            moves.append((os.fsencode(moved), disk, path))
    if not moves:
        raise CotagError(f"none of the library's files under {old} lies under {new}")
    with store.writing() as db:
        # A new path that the library knows already keeps its own file.
        db.executemany("UPDATE OR IGNORE places SET path = ?, disk = ? WHERE path = ?", moves)
        db.executemany(
            "DELETE FROM places WHERE path = ? AND path != ?"
            " AND file = (SELECT file FROM places WHERE path = ?)",
            [(path, moved, moved) for moved, _, path in moves],
        )
        db.execute(f"DELETE FROM failures WHERE {UNDER}", under(source))
        store.bump("places")
    return len(moves)


def owns(store: Store, path: str | os.PathLike[str]) -> bool:
    """Whether a path is one of the library's own files, or indexed media."""
    real, folder = Path(path).resolve(), store.folder.resolve()
    if real.is_relative_to(folder / DERIVED) or (
        real.parent == folder and real.name.startswith("library.db")
    ):
        return True
    with store.reading() as db:
        known = db.execute("SELECT 1 FROM places WHERE path = ?", (os.fsencode(canonical(path)),))
        return known.fetchone() is not None


def _known(db: sqlite3.Connection, path: str | os.PathLike[str]) -> Path:
    """A path as the library spells it, which may lead through a link."""
    if not path:
        # As from a shell variable that is not set: it must not stand for the whole current folder.
        raise CotagError('a path is empty; for the current folder, write "."')
    query = f"SELECT 1 FROM places WHERE {UNDER} UNION ALL SELECT 1 FROM failures WHERE {UNDER}"
    for spelling in (Path(path).absolute(), canonical(path)):
        if db.execute(f"{query} LIMIT 1", under(spelling)).fetchall():
            return spelling
    raise NotFound(f"the library has no file at or under {path}")
