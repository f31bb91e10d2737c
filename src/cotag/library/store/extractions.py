"""The table `extractions`: which version of which extractor has seen which file."""

from collections.abc import Iterable
from dataclasses import dataclass

from cotag.library.store.database import LISTED, Store, as_list


@dataclass(frozen=True, slots=True)
class Extraction:
    """An extractor's work on a file. One that is unfinished has the seconds that it has covered."""

    version: int
    stamp: str = ""
    resume_at: float | None = None
    failure: str | None = None


def record(store: Store, extractor: str, file: int, done: Extraction) -> bool:
    """Note an extractor's work on a file; False if the file has left the library."""
    return bool(
        store.change_many(
            "REPLACE INTO extractions SELECT ?, number, ?, ?, ?, ? FROM files WHERE number = ?",
            [(extractor, done.version, done.stamp, done.resume_at, done.failure, file)],
        )
    )


def record_all(store: Store, extractor: str, version: int) -> None:
    """Note that this version is done with every file that an earlier one has seen."""
    statement = "UPDATE extractions SET version = :new WHERE extractor = :name AND version != :new"
    store.change(statement, {"new": version, "name": extractor})


def recorded(store: Store, extractor: str, files: Iterable[int]) -> dict[int, Extraction]:
    """An extractor's work on those of some files that it has seen."""
    stored = store.select(
        "SELECT file, version, stamp, resume_at, failure FROM extractions"
        f" WHERE extractor = ? AND file IN {LISTED}",
        (extractor, *as_list(files)),
    )
    return {file: Extraction(*fields) for file, *fields in stored}


def missing(store: Store, extractor: str, version: int, kinds: Iterable[str]) -> list[int]:
    """The files of some kinds that this version of an extractor has not finished."""
    return store.column(
        f"SELECT number FROM files WHERE kind IN {LISTED} AND NOT EXISTS ("
        " SELECT 1 FROM extractions WHERE extractor = ? AND file = number AND version = ?"
        " AND resume_at IS NULL AND failure IS NULL)",
        (*as_list(kinds), extractor, version),
    )


def failures(store: Store) -> list[tuple[int, str]]:
    """The files that an extractor could not read, each with its name and the cause."""
    return store.select(
        "SELECT file, extractor || ': ' || failure FROM extractions WHERE failure IS NOT NULL"
    )
