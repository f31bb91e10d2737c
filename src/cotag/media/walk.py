"""Finding the videos and photos under some paths."""

import os
import stat
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from cotag.errors import CotagError
from cotag.media.kinds import kind_of

# Where Windows, macOS archives, Synology and QNAP keep deleted files and previews.
TRASH = frozenset({
    "$recycle.bin", "recycler", "system volume information", "__macosx", "#recycle", "#snapshot",
    "@eadir", "@recycle", "lost+found",
})  # fmt: skip


@dataclass(frozen=True, slots=True)
class MediaPath:
    """A video or photo. `name` is its path under the folder given, with `/` between the parts."""

    path: Path
    name: str
    kind: Literal["photo", "video"]
    size: int
    modified_ns: int


@dataclass(frozen=True)
class Found:
    """The media found, the number of other files by suffix, and why a path could not be listed."""

    files: list[MediaPath] = field(default_factory=list)
    unsupported: Counter[str] = field(default_factory=Counter)
    unreadable: dict[Path, str] = field(default_factory=dict)


def canonical(path: str | os.PathLike[str]) -> Path:
    """One spelling for a path: absolute, with links to folders resolved. A file keeps its name."""
    path = Path(path)
    if path.is_file():
        return Path(os.path.realpath(path.parent), path.name)
    return Path(os.path.realpath(path))


def find_media(paths: Iterable[str | os.PathLike[str]], *, skip: Path | None = None) -> Found:
    """Walk files and folders in order of name, leaving out hidden files, trash and `skip`.

    Links are followed, but each folder is visited once, under its real name if it has one here.
    It is an error if none of the paths exists.
    """
    roots = [canonical(path) for path in paths]
    if roots and not any(root.exists() for root in roots):
        raise CotagError(f"{roots[0]} does not exist")
    found, seen = Found(), set[Path]()
    visited = {canonical(skip)} - set(roots) if skip else set()
    links = deque[tuple[Path, str]]()
    stack = [(root, "" if root.is_dir() else root.name) for root in reversed(roots)]
    while stack or links:
        late = not stack
        path, name = links.popleft() if late else stack.pop()
        try:
            status = path.stat()
            if not stat.S_ISDIR(status.st_mode):
                if path not in seen:
                    seen.add(path)
                    _add_file(found, path, name, status)
            elif path.is_symlink() and not late:
                links.append((path, name))
            elif (real := path.resolve()) not in visited:
                visited.add(real)
                stack += reversed(_children(path, name))
        except OSError as error:
            found.unreadable[path] = error.strerror or str(error)
    return found


def _children(folder: Path, name: str) -> list[tuple[Path, str]]:
    with os.scandir(folder) as entries:
        names = sorted(entry.name for entry in entries)
    return [
        (folder / child, f"{name}/{child}" if name else child)
        for child in names
        if not child.startswith(".") and child.lower() not in TRASH
    ]


def _add_file(found: Found, path: Path, name: str, status: os.stat_result) -> None:
    # Opening a pipe or a device could wait for ever, whatever it is called.
    if stat.S_ISREG(status.st_mode) and (kind := kind_of(path)):
        found.files.append(MediaPath(path, name, kind, status.st_size, status.st_mtime_ns))
    else:
        found.unsupported[path.suffix.lower()] += 1
