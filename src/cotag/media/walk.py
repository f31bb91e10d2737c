"""Finding the videos and photos under some paths."""

import os
import re
import stat
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from cotag.errors import CotagError
from cotag.media.kinds import Kind, kind_of

# Where Windows, macOS archives, Synology and QNAP keep deleted files and previews.
TRASH = frozenset({
    "$recycle.bin", "recycler", "system volume information", "__macosx", "#recycle", "#snapshot",
    "@eadir", "@recycle", "lost+found",
})  # fmt: skip
ORIGINALS_IN = {
    ".photoslibrary": {"originals", "masters"},
    ".photolibrary": {"originals", "masters"},
    ".migratedphotolibrary": {"originals", "masters"},
    ".aplibrary": {"masters"},
    ".cocatalog": {"originals"},
    ".lrdata": set(),
}
"""Other programs' libraries, by suffix, with the only folders in them that hold originals."""
CACHES = frozenset({
    "adobe premiere pro video previews", "analysis files", "avchdtn", "captureone", "render files",
    "transcoded media",
})  # fmt: skip
# Extractors read these beside their media.
SIDECAR = re.compile(r"(?i)\.(xmp|thm|srt|vtt|\w+(\.[\w-]*)?(\(\d+\))?\.json)$|M01\.xml$")


@dataclass(frozen=True, slots=True)
class MediaPath:
    """A video or photo. `name` is its path under the folder given, with `/` between the parts."""

    path: Path
    name: str
    kind: Kind
    size: int
    modified_ns: int


@dataclass(frozen=True)
class FoundFiles:
    """The media found, the number of other files by suffix, and why a path could not be listed."""

    files: list[MediaPath] = field(default_factory=list)
    unsupported: Counter[str] = field(default_factory=Counter)
    unreadable: dict[Path, str] = field(default_factory=dict)
    left_out: list[Path] = field(default_factory=list)
    """Excluded files and folders, and other programs' previews."""
    sidecars: dict[Path, int] = field(default_factory=dict)
    """When each sidecar and subtitle file was last modified."""


def canonical(path: str | os.PathLike[str]) -> Path:
    """One spelling for a path: absolute, with links to folders resolved. A file keeps its name."""
    path = Path(path)
    if path.is_file():
        return Path(os.path.realpath(path.parent), path.name)
    return Path(os.path.realpath(path))


def find_media(
    paths: Iterable[str | os.PathLike[str]],
    *,
    skip: Path | None = None,
    exclude: Mapping[Path, Sequence[str]] | None = None,
) -> FoundFiles:
    """Walk files and folders in order of name, leaving out hidden files, trash and `skip`.

    Links are followed, but each folder is visited once, under its real name if it has one here.
    `exclude` has patterns for some folders; one matches a name, or a path under its folder.
    It is an error if none of the paths exists.
    """
    roots = [canonical(path) for path in paths]
    if roots and not any(root.exists() for root in roots):
        raise CotagError(f"{roots[0]} does not exist")
    found, seen = FoundFiles(), set[Path]()
    visited = {canonical(skip)} - set(roots) if skip else set()
    patterns = {folder: given for folder, given in (exclude or {}).items() if given}
    links = deque[tuple[Path, str]]()
    stack = [(root, "" if root.is_dir() else root.name) for root in reversed(roots)]
    while stack or links:
        late = not stack
        path, name = links.popleft() if late else stack.pop()
        if patterns and path not in roots and _is_excluded(path, patterns):
            found.left_out.append(path)
            continue
        try:
            status = path.stat()
            if not stat.S_ISDIR(status.st_mode):
                if path not in seen:
                    seen.add(path)
                    _add_file(found, path, name, status)
            elif name and _holds_previews(path):
                found.left_out.append(path)
            elif path.is_symlink() and not late:
                links.append((path, name))
            elif (real := path.resolve()) not in visited:
                visited.add(real)
                stack += reversed(_children(path, name))
        except OSError as error:
            found.unreadable[path] = error.strerror or str(error)
    return found


def _holds_previews(path: Path) -> bool:
    """Whether another program keeps only previews, renders or its own data at this path."""
    name, originals = path.name.lower(), ORIGINALS_IN.get(path.parent.suffix.lower())
    return name in CACHES or (originals is not None and name not in originals)


def _children(folder: Path, name: str) -> list[tuple[Path, str]]:
    with os.scandir(folder) as entries:
        names = sorted(entry.name for entry in entries)
    return [
        (folder / child, f"{name}/{child}" if name else child)
        for child in names
        if not child.startswith(".") and child.lower() not in TRASH
    ]


def _is_excluded(path: Path, patterns: Mapping[Path, Sequence[str]]) -> bool:
    for folder in filter(path.is_relative_to, patterns):
        parts = path.relative_to(folder).as_posix().lower().split("/")
        spellings = ["/".join(parts[first:]) for first in range(len(parts))]
        spellings += [f"/{spellings[0]}", path.as_posix().lower()]
        for pattern in patterns[folder]:
            glob = pattern.lower().replace(os.sep, "/").removeprefix("./").rstrip("/")
            if any(fnmatchcase(spelling, glob) for spelling in spellings):
                return True
    return False


def _add_file(found: FoundFiles, path: Path, name: str, status: os.stat_result) -> None:
    # Opening a pipe or a device could wait for ever, whatever it is called.
    if stat.S_ISREG(status.st_mode) and (kind := kind_of(path)):
        found.files.append(MediaPath(path, name, kind, status.st_size, status.st_mtime_ns))
    elif SIDECAR.search(path.name):
        found.sidecars[path] = status.st_mtime_ns
    else:
        found.unsupported[path.suffix.lower()] += 1
