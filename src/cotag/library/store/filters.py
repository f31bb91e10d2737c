"""Which files pass the filters of a search."""

from datetime import date
from pathlib import Path

from cotag.library.store.database import Store
from cotag.library.store.places import UNDER, under


def passing(
    store: Store, folder: Path | None, kind: str | None, since: date | None, until: date | None
) -> list[int]:
    """The numbers of the files that pass those filters that are given; at least one is."""
    tests = {
        f"number IN (SELECT file FROM places WHERE {UNDER})": folder,
        "kind = :kind": kind,
        "substr(recorded, 1, 10) >= :since": since,
        "substr(recorded, 1, 10) <= :until": until,
    }
    values = {"kind": kind, "since": str(since)[:10], "until": str(until)[:10]}
    return store.column(
        f"SELECT number FROM files WHERE {' AND '.join(filter(tests.get, tests))}",
        {**values, **(under(folder) if folder else {})},
    )
