"""Repointing the files of a folder that has moved, and forgetting a folder."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from cotag.errors import CotagError
from cotag.library.store import files, places
from cotag.library.store.database import NotFound, Store
from cotag.media.fingerprints import fingerprint, sketch, sketch_suffices
from cotag.media.walk import canonical


def remove(store: Store, paths: Iterable[str | os.PathLike[str]]) -> int:
    """Forget the files at or under some paths, and return how many left the library.

    A file with a copy elsewhere stays. If one path is unknown, nothing is removed.
    """
    with store.writing():
        known = [_known(store, path) for path in paths]
        return files.drop_placeless(store, {n for at in known for n in places.forget(store, at)})


def relink(store: Store, old: str | os.PathLike[str], new: str | os.PathLike[str]) -> int:
    """Repoint the files under `old` that lie under `new` with the same content; return how many."""
    source, target = _known(store, old), canonical(new)
    moves = []
    for number, held in places.places_under(store, source).items():
        for place in held:
            moved = target / Path(os.fsdecode(place.path)).relative_to(source)
            if moved.is_file() and _holds(store, moved, number, place.size):
                moves.append((place.path, os.fsencode(moved), moved.stat().st_mtime_ns))
    if not moves:
        raise CotagError(f"none of the library's files under {old} lies under {new}")
    with store.writing():
        places.move(store, moves, places.disk_of(target))
        places.drop_failures(store, [failed.path for failed in places.failures(store, source)])
        for folder in places.folders(store):
            if folder.path.is_relative_to(source):
                places.drop_folder(store, folder.path)
                path = target / folder.path.relative_to(source)
                places.add_folder(store, replace(folder, path=path))
    return len(moves)


def _holds(store: Store, path: Path, number: int, size: int) -> bool:
    """Whether the file of this number and size lies at a path."""
    if path.stat().st_size != size:
        return False
    content = files.with_sketch(store, sketch(path, size)).get(number)
    return bool(content) and (sketch_suffices(path, size) or fingerprint(path) == content)


def _known(store: Store, path: str | os.PathLike[str]) -> Path:
    """A path as the library spells it, which may lead through a link."""
    if not path:
        # As from a shell variable that is not set: it must not stand for the whole current folder.
        raise CotagError('a path is empty; for the current folder, write "."')
    for spelling in (Path(path).absolute(), canonical(path)):
        if places.knows(store, spelling):
            return spelling
    raise NotFound(f"the library has no file at or under {path}")
