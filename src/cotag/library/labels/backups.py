"""Backups of labels and lists. They name files by fingerprint, and so fit any library."""

import re
from typing import Any

import numpy as np
import polars as pl

from cotag.errors import CotagError
from cotag.library.labels import lists
from cotag.library.records import ListReport
from cotag.library.store import lists as stored
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.database import Store
from cotag.library.store.labels import FileStretch, NamedStretch, stretches_named
from cotag.tables.align import ABSENT, id_positions
from cotag.tables.sheet import Sheet, quoted
from cotag.tables.sources import as_sheet

FINGERPRINT = re.compile("[0-9a-f]{32}")
STRETCH = {"fingerprint": pl.String, "start": pl.Float64, "end": pl.Float64}


def list_table(catalogue: Catalogue) -> pl.DataFrame:
    """A row for each entry of each list, in order; an empty list has a row with only its name."""
    rows: list[tuple[object, ...]] = []
    for name in stored.sizes(catalogue.store):
        ids = {entry.entry: entry.id for entry in lists.entries(catalogue, name)}
        rows += [
            (name, ids.get(one.entry), one.fingerprint, one.start, one.end)
            for one in stored.entries(catalogue.store, name)
        ] or [(name, None, None, None, None)]
    return pl.DataFrame(rows, {"list": pl.String, "id": pl.String, **STRETCH}, orient="row")


def import_lists(store: Store, given: Any) -> ListReport:
    """Add the lists of a file or a frame, all or none. An entry that is there stays as it is."""
    sheet = as_sheet(given, "lists")
    names = sheet.column("list") if sheet else None
    if not sheet or names is None or all(sheet.column(r) is None for r in ("id", "fingerprint")):
        source = sheet.source if sheet else "the table"
        raise CotagError(
            f'{source} needs the columns "list" and "id", as `cotag export --format lists` has'
        )
    names = sheet.text(names)
    with store.writing():
        items, added = named_stretches(store, _cells(sheet, "id")), set()
        for name in names.unique(maintain_order=True):
            lists.create(store, name)
        for name, stretch, item in zip(names, row_stretches(store, sheet), items, strict=True):
            if stretch and not stored.entry_of(store, name, stretch):
                moment = lists.middle(item) if item and item[0] == stretch[0] else None
                added.add(stored.append(store, name, stretch, moment))
        imported = tuple(names.unique(maintain_order=True))
        held = (one for name in imported for one in stored.entries(store, name))
        waiting = sum(one.entry in added and not one.file for one in held)
    return ListReport(imported, len(added), waiting)


def row_stretches(store: Store, sheet: Sheet) -> list[FileStretch | None]:
    """Each row's stretch, by its fingerprint or else its id. None if it has neither."""
    ids, stretches = _cells(sheet, "id"), list[FileStretch | None]()
    rows = _cells(sheet, "fingerprint"), _times(sheet, "start"), _times(sheet, "end")
    for index, (item, fingerprint, start, end) in enumerate(
        zip(named_stretches(store, ids), *rows, strict=True)
    ):
        place = sheet.place(index)
        if fingerprint and not FINGERPRINT.fullmatch(fingerprint):
            raise CotagError(
                f"{place}: {quoted(fingerprint)} is no fingerprint; empty the cell to go by the id"
            )
        if not (fingerprint or item) and ids[index]:
            raise CotagError(f"{place}: the library has no item {quoted(ids[index])}")
        timed = (start, end) != (None, None)
        if timed and not (None not in (start, end) and 0 <= start <= end < np.inf):
            raise CotagError(f"{place}: start and end are no stretch of a video")
        if fingerprint:
            stretches.append((fingerprint, start, end))
        else:
            is_video = item and item[1] is not None
            stretches.append((item[0], start, end) if item and is_video and timed else item)
    return stretches


def named_stretches(store: Store, ids: pl.Series) -> list[FileStretch | None]:
    """What each id stands for. A copy of a photo also answers to its own name."""
    spellings = pl.concat([ids, ids.str.normalize("NFC"), ids.str.normalize("NFD")]).unique()
    found = stretch_frame(stretches_named(store, spellings.to_list()))
    stretches = found.select(*STRETCH).rows()
    return [
        None if at == ABSENT else stretches[at] for at in id_positions(ids, found["id"]).tolist()
    ]


def stretch_frame(stretches: list[NamedStretch]) -> pl.DataFrame:
    """Ids with their stretches, as a frame."""
    return pl.DataFrame(stretches, {"id": pl.String, **STRETCH}, orient="row")


def _cells(sheet: Sheet, role: str) -> pl.Series:
    column = sheet.column(role)
    if column is None:
        return pl.repeat("", sheet.frame.height, eager=True)
    return column.cast(pl.String).fill_null("")


def _times(sheet: Sheet, role: str) -> list[Any]:
    columns = [c for name in ("start", "end") if (c := sheet.column(name)) is not None]
    if (column := sheet.column(role)) is None:
        return [None] * sheet.frame.height
    # Both columns are read together, since a decimal comma in one tells of the other.
    times = sheet.numbers([c.name for c in columns])[column.name]
    return times.cast(pl.Float64).fill_nan(None).to_list()
