"""Which files pass the filters of a search."""

from cotag.errors import CotagError
from cotag.library.records import Filters, date_prefix
from cotag.library.store.database import Store, as_list
from cotag.library.store.metadata import words
from cotag.library.store.places import UNDER, under
from cotag.media.walk import canonical
from cotag.names import as_utf8

# A year or a month alone counts as its first day.
DAY = "substr(recorded || '-01-01', 1, 10)"
HAS_ALL = "NOT EXISTS (SELECT 1 FROM json_each(:{0}) WHERE NOT instr({0}_words, value))"
# By the field of `Filters` that each one tests.
TESTS = {
    "folder": f"number IN (SELECT file FROM places WHERE {UNDER})",
    "kind": "kind = :kind",
    "since": f"{DAY} >= :since",
    "until": f"substr({DAY}, 1, length(:until)) <= :until",
    "min_rating": "ifnull(rating, 0) >= :min_rating",
    "camera": HAS_ALL.format("camera"),
    "place": HAS_ALL.format("place"),
}
DATES = ("since", "until")
FILES = "files LEFT JOIN metadata ON file = number"


def of_files(filters: Filters) -> dict[str, object]:
    """The values of those filters that test a file, as the parameters of their `TESTS`."""
    given = {name: value for name in TESTS if (value := getattr(filters, name)) not in (None, "")}
    given |= {name: date_prefix(given[name]) for name in DATES if name in given}
    if filters.folder:
        given |= under(canonical(filters.folder))
    if filters.camera:
        (given["camera"],) = as_list(f" {word} " for word in _words(filters.camera).split())
    if filters.place:
        # Each part starts one of a place's names: York is not New York.
        parts = filter(str.strip, filters.place.split(","))
        (given["place"],) = as_list(f"|{_words(part)}" for part in parts)
    return given


def passing(store: Store, given: dict[str, object]) -> list[int]:
    """The numbers of the files that pass the filters from `of_files`."""
    return store.column(f"SELECT number FROM {FILES} WHERE {_condition(given)}", given)


def count_undated(store: Store, filters: Filters) -> int:
    """How many files a date filter leaves out for having no date, of those that pass the rest."""
    given = of_files(filters)
    if not given.keys() & DATES:
        return 0
    others = {name: value for name, value in given.items() if name not in DATES}
    query = f"SELECT count(*) FROM {FILES} WHERE recorded IS NULL AND {_condition(others)}"
    return int(store.column(query, others)[0])


def _condition(given: dict[str, object]) -> str:
    tests = [test for name, test in TESTS.items() if name in given]
    # `NOT EXISTS` would hold for a file whose metadata is yet to be read.
    tests += ["file IS NOT NULL"] if given.keys() & {"camera", "place"} else []
    return " AND ".join(tests) or "1"


def _words(name: str) -> str:
    if not (found := words(as_utf8(name))):
        raise CotagError(f'"{name}" names no camera or place')
    return found
