"""Where files lie: the tables `places`, `companions`, `failures` and `folders`."""

import functools
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cotag.library.records import IndexedFolder, Problem
from cotag.library.store.database import LISTED, Store, as_list
from cotag.library.store.settings import Revision
from cotag.media.walk import MediaPath
from cotag.names import as_utf8

UNDER = "(path = :path OR path >= :first AND path < :end)"
"""SQL for a path and all that lies under it. `under` gives its parameters."""
COLUMNS = "path, name, disk, size, modified_ns, id"


@dataclass(frozen=True, slots=True)
class Place:
    """A path at which a file was seen, with the disk, size and time that it had then."""

    path: bytes
    name: str
    disk: bytes
    size: int
    modified_ns: int
    id: str

    def state(self) -> tuple[bool, bool]:
        """Whether a file lies at the path now, and whether it is unchanged."""
        try:
            status = os.stat(self.path)  # noqa: PTH116
        except OSError:
            return False, False
        return True, (status.st_size, status.st_mtime_ns) == (self.size, self.modified_ns)

    def needs(self) -> str:
        """What a missing file waits for: its disk, or else the folder that is gone."""
        if not is_mounted(self.disk):
            return os.fsdecode(self.disk)
        folder = Path(os.fsdecode(self.path)).parent
        gone = [above for above in folder.parents if not os.path.lexists(above)]
        return str(gone[-1] if gone else folder)


def is_mounted(disk: bytes) -> bool:
    """Windows calls the root of a drive or share a mount point even when it is unplugged."""
    return os.path.ismount(disk) and os.path.lexists(disk)


def under(path: Path) -> dict[str, bytes]:
    """The parameters of `UNDER`: a range of the index, so that names need no escaping."""
    exact, separator = os.fsencode(path), os.fsencode(os.sep)
    stem = exact.rstrip(separator)
    return {"path": exact, "first": stem + separator, "end": stem + bytes([separator[0] + 1])}


def disk_of(folder: Path) -> bytes:
    """The mount point above a folder."""
    try:
        device = folder.stat().st_dev
    except OSError:
        device = None
    return _mount_point(folder, device)


@functools.lru_cache(maxsize=256)
def _mount_point(folder: Path, device: int | None) -> bytes:
    """Finding it takes longer than storing a photo, and it holds while the device is the same."""
    real = folder.resolve()
    return os.fsencode(next(filter(os.path.ismount, (real, *real.parents)), real.anchor))


def places_of(store: Store, numbers: Iterable[int]) -> dict[int, list[Place]]:
    """The places of some files, by file number."""
    return _by_file(store, f"file IN {LISTED}", as_list(numbers))


def places_under(store: Store, path: Path) -> dict[int, list[Place]]:
    """The places at or under a path, by file number."""
    return _by_file(store, UNDER, under(path))


def files_under(store: Store, path: Path) -> list[int]:
    """The numbers of the files with a place at or under a path."""
    return store.column(f"SELECT file FROM places WHERE {UNDER}", under(path))


def files_at(store: Store, paths: Iterable[Path]) -> dict[Path, int]:
    """The numbers of the files at those of some paths that are places."""
    query = "SELECT file FROM places WHERE path = ?"
    with store.reading():
        return {path: n for path in paths for n in store.column(query, (os.fsencode(path),))}


def sightings(store: Store) -> set[tuple[bytes, int, int]]:
    """The path, size and time of every place."""
    return set(store.select("SELECT path, size, modified_ns FROM places"))


def is_place(store: Store, path: Path) -> bool:
    """Whether a file of the library was seen at this very path."""
    return bool(store.select("SELECT 1 FROM places WHERE path = ?", (os.fsencode(path),)))


def knows(store: Store, path: Path) -> bool:
    """Whether any place, failure or indexed folder lies at or under a path."""
    tables = (f"SELECT 1 FROM {table} WHERE {UNDER}" for table in ("places", "failures", "folders"))
    return bool(store.select(f"{' UNION ALL '.join(tables)} LIMIT 1", under(path)))


def occupy(store: Store, places: Sequence[tuple[Place, int]]) -> None:
    """Note places, each with the number of the file that lies there."""
    with store.writing():
        # Selecting passes over a file that was removed after it was recognised.
        store.change_many(
            f"INSERT INTO places ({COLUMNS}, file) SELECT ?, ?, ?, ?, ?, ?, number FROM files"
            " WHERE number = ?",
            [(p.path, p.name, p.disk, p.size, p.modified_ns, p.id, number) for p, number in places],
        )
        drop_failures(store, [place.path for place, _ in places])
        store.bump(Revision.PLACES)


def vacate(store: Store, paths: Iterable[bytes]) -> list[tuple[Place, int]]:
    """Delete the places at some paths, and return them with the files that lay there."""
    delete = f"DELETE FROM places WHERE path = ? RETURNING file, {COLUMNS}"
    with store.writing():
        return [(Place(*row), n) for path in paths for n, *row in store.change(delete, (path,))]


def forget(store: Store, path: Path) -> set[int]:
    """Delete all that is noted at or under a path, and return the files that lay there."""
    with store.writing():
        held = store.change(f"DELETE FROM places WHERE {UNDER} RETURNING file", under(path))
        for table in ("companions", "failures", "folders"):
            store.change(f"DELETE FROM {table} WHERE {UNDER}", under(path))
        store.bump(Revision.PLACES)
    return {number for (number,) in held}


def move(store: Store, moves: Sequence[tuple[bytes, bytes, int]], disk: bytes) -> None:
    """Give places, by their old paths, new paths and modification times on a disk."""
    with store.writing():
        # A new path that the library knows already keeps its own file.
        store.change_many(
            "UPDATE OR IGNORE places SET path = ?, disk = ?, modified_ns = ? WHERE path = ?",
            [(new, disk, modified_ns, old) for old, new, modified_ns in moves],
        )
        store.change_many(
            "DELETE FROM places WHERE path = ? AND path != ?"
            " AND file = (SELECT file FROM places WHERE path = ?)",
            [(old, new, new) for old, new, _ in moves],
        )
        store.bump(Revision.PLACES)


def companions(store: Store) -> set[tuple[bytes, int, int]]:
    """The path, size and time of every file that was found to belong to an original."""
    return set(store.select("SELECT path, size, modified_ns FROM companions"))


def add_companion(store: Store, media: MediaPath, original: int) -> None:
    """Note that a file belongs to an original, and is no place any more."""
    with store.writing():
        vacate(store, [path := os.fsencode(media.path)])
        row = path, media.size, media.modified_ns, original
        store.change("REPLACE INTO companions VALUES (?, ?, ?, ?)", row)
        store.bump(Revision.PLACES)


def add_failure(store: Store, path: Path, cause: str) -> None:
    """Note why a file could not be read. What the library had at that path stays."""
    store.change("REPLACE INTO failures VALUES (?, ?)", (os.fsencode(path), as_utf8(cause)))


def failures(store: Store, path: Path | None = None) -> list[Problem]:
    """The files that could not be read: all, or those at or under a path."""
    query = "SELECT path, cause FROM failures"
    found = store.select(f"{query} WHERE {UNDER}", under(path)) if path else store.select(query)
    return [Problem(Path(os.fsdecode(at)), cause, False) for at, cause in found]


def drop_failures(store: Store, paths: Iterable[bytes | Path]) -> None:
    """Forget that the files at some paths could not be read."""
    store.change_many("DELETE FROM failures WHERE path = ?", [(os.fsencode(p),) for p in paths])


def folders(store: Store) -> list[IndexedFolder]:
    """The folders that were indexed, in order of name."""
    stored = store.select("SELECT path, exclude, watched FROM folders ORDER BY path")
    return [
        IndexedFolder(Path(os.fsdecode(at)), tuple(json.loads(skip)), bool(watched))
        for at, skip, watched in stored
    ]


def add_folder(store: Store, folder: IndexedFolder) -> None:
    """Note an indexed folder. One that is known takes the new patterns."""
    row = os.fsencode(folder.path), json.dumps(folder.exclude), folder.watched
    insert = "INSERT INTO folders VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
    store.change(f"{insert} SET exclude = excluded.exclude", row)


def watch_folder(store: Store, path: Path, watched: bool) -> None:
    """Note whether a folder is watched, and the folder too if it is new."""
    insert = "INSERT INTO folders (path, watched) VALUES (?, ?) ON CONFLICT DO UPDATE"
    store.change(f"{insert} SET watched = excluded.watched", (os.fsencode(path), watched))


def drop_folder(store: Store, path: Path) -> None:
    """Forget that a folder was indexed. Its files stay."""
    store.change("DELETE FROM folders WHERE path = ?", (os.fsencode(path),))


def _by_file(
    store: Store, condition: str, parameters: tuple[str] | dict[str, bytes]
) -> dict[int, list[Place]]:
    places = defaultdict(list)
    query = f"SELECT file, {COLUMNS} FROM places WHERE {condition}"
    for number, *place in store.select(query, parameters):
        places[number].append(Place(*place))
    return places
