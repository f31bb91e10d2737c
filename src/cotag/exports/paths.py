"""Names for the files of a format that writes several."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, count, islice
from pathlib import Path, PurePosixPath
from typing import TypeVar

from cotag.errors import CotagError
from cotag.library.records import MediaFile
from cotag.names import SIGNATURE, plain
from cotag.output import check_outside_bundles, is_bundle, is_stream

SIGNATURE_WITHIN_BYTES = 1024

T = TypeVar("T")


@dataclass
class UniquePaths:
    """Hands out paths that the user did not name, and that so may replace only cotag's own."""

    _taken: set[str] = field(default_factory=set)

    def claim(self, wanted: Path) -> Path:
        """`wanted`, or the first free one of `name-2`, `name-3` and so on."""
        numbered = (wanted.with_stem(f"{wanted.stem}-{number}") for number in count(2))
        path = next(filter(self._is_free, chain([wanted], numbered)))
        self._taken.add(str(path).casefold())
        return path

    def _is_free(self, path: Path) -> bool:
        if str(path).casefold() in self._taken:
            return False
        if not path.is_file():
            return not path.exists()
        with path.open("rb") as file:
            return SIGNATURE.encode() in file.read(SIGNATURE_WITHIN_BYTES)


def place_under(folder: Path, file: MediaFile, *, make: bool = True) -> Path:
    """Where a file lies in a copy of the indexed folders. `make` makes the folders above it."""
    if folder.exists() and not folder.is_dir():
        raise CotagError(f"{folder} is a file, and this export needs a folder")
    parts = PurePosixPath(plain(file.id)).parts
    # The copy of another program's library must not pass for one.
    parts = tuple(f"{part}_" if is_bundle(part) else part for part in parts if part.strip("./"))
    path = folder.joinpath(*parts)
    if make and not path.parent.is_dir():
        check_outside_bundles(folder)
        path.parent.mkdir(parents=True, exist_ok=True)
    return path


def is_one_file(out: Path, suffix: str, sources: Iterator[T]) -> tuple[bool, Iterator[T]]:
    """Whether `out` names the only source's file rather than a folder, and the sources again."""
    first = list(islice(sources, 2))
    alone = (
        len(first) == 1 and not out.is_dir() and (out.suffix.lower() == suffix or is_stream(out))
    )
    return alone, chain(first, sources)
