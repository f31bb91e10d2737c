"""Labels in and out of a library, as tables."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from cotag.errors import CotagError
from cotag.library.labels.backups import STRETCH, named_stretches, row_stretches, stretch_frame
from cotag.library.labels.batches import NamedLabels, add_batch, shown_names
from cotag.library.records import LabelReport
from cotag.library.store import items
from cotag.library.store import labels as stored
from cotag.library.store.database import Store
from cotag.library.store.labels import FileStretch, Label
from cotag.library.vocabulary import Vocabulary
from cotag.tables.align import some
from cotag.tables.labels import as_labels, label_values
from cotag.tables.sheet import Sheet, role_of
from cotag.tables.sources import as_sheet
from cotag.tables.table import LabelTable

SEARCH = "search only"
"""A backup's column that marks corrections of a search, which make no concept."""
EXPORTED = ("path", "start", "end", "score", "tags")
"""What `cotag export --format csv` writes after the id, and before any timecodes."""


def import_labels(store: Store, given: Any) -> LabelReport:
    """Store the labels of a file or a frame as one batch."""
    sheet, vocabulary = as_sheet(given, "labels"), Vocabulary.of(store)
    roles = set(map(role_of, sheet.frame.columns)) if sheet else set()
    if sheet and roles >= {"concept", "label", *STRETCH}:
        report = add_batch(store, sheet.source, _from_backup(store, sheet))
        return replace(report, waiting=stored.count_waiting(store, report.batch))
    if sheet and roles >= {"list", *STRETCH}:
        raise CotagError(f"{sheet.source} holds lists; restore them with `cotag list import`")
    if sheet and roles >= {"id", "path", "tags"}:
        sheet = _added_to_export(sheet)
    table = as_labels(sheet or given, known=[concept.name for concept in vocabulary.concepts])
    if not (table.has_ids and table.has_names):
        raise CotagError(f'{table.source} needs an "id" column, and the names of its concepts')
    stretches = named_stretches(store, table.ids)
    unknown = [id for id, stretch in zip(table.ids, stretches, strict=True) if not stretch]
    if len(unknown) == len(stretches):
        known = items.some_ids(store, 2)
        raise CotagError(
            f"no id in {table.source} ({some(unknown)}) is in the library, "
            + (f"whose ids are like {some(known)}" if known else "which is empty")
        )
    if not (named := list(_by_concept(table, stretches, vocabulary))):
        raise CotagError(f"{table.source} has no label for any item of the library")
    report = add_batch(store, table.source, named)
    return replace(report, unknown_ids=tuple(unknown))


def label_table(store: Store, vocabulary: Vocabulary) -> pl.DataFrame:
    """The labels in force, oldest first. One that fits no item exactly gets an id of its own."""
    schema = {"concept": pl.String, "label": pl.Int8, **STRETCH}
    owners = vocabulary.owners(stored.stored_keys(store))
    labels = pl.DataFrame(stored.in_force(store, owners), schema, orient="row")
    searches = [key for key in labels["concept"].unique() if not vocabulary.find(key)]
    items = stretch_frame(stored.stretches_labelled(store))
    return (
        labels.join(items, list(STRETCH), "left", nulls_equal=True, maintain_order="left")
        .with_columns(
            pl.col("id").fill_null(pl.concat_str(*STRETCH, separator=" ", ignore_nulls=True)),
            pl.col("concept").replace(shown_names(store, vocabulary)),
            pl.when(pl.col("concept").is_in(searches)).then(pl.lit(1, pl.Int8)).alias(SEARCH),
        )
        .select("id", *schema, *([SEARCH] if searches else []))
    )


def _by_concept(
    table: LabelTable, stretches: Sequence[FileStretch | None], vocabulary: Vocabulary
) -> Iterator[NamedLabels]:
    """Columns that name one concept are one, in which a yes outweighs a no."""
    columns = {name: at for at, name in enumerate(table.concepts)}
    for names in vocabulary.grouped(table.concepts).values():
        labels = np.fmax.reduce(table.values[:, [columns[name] for name in names]], axis=1)
        rows = np.flatnonzero(~np.isnan(labels))
        pairs = zip(rows.tolist(), (labels[rows] == 1).tolist(), strict=True)
        labelled: list[Label] = [(at, value) for row, value in pairs if (at := stretches[row])]
        # Noes alone correct a search, and a column with nothing in it, as for notes, is nothing.
        if labelled:
            yield NamedLabels(names[0], labelled, teach=any(value for _, value in labelled))


def _added_to_export(sheet: Sheet) -> Sheet:
    """The columns that a user added to an exported table; each typed concept is a yes."""
    exported = (*EXPORTED, *(role_of(n) for n in sheet.frame.columns if "timecode" in role_of(n)))
    frame = sheet.frame.select(c for c in sheet.frame if role_of(c.name) not in exported)
    if not any(column.count() for column in frame if role_of(column.name) != "id"):
        raise CotagError(
            f'{sheet.source}: "tags" holds cotag\'s own guesses, which cannot be told from '
            'what you typed there. Type your tags in a new column named "concept"'
        )
    added = Sheet(frame, sheet.source, sheet.rows)
    if (typed := added.column("concept")) is None or added.column("label") is not None:
        return added
    rows = None if sheet.rows is None else sheet.rows.filter(typed.is_not_null())
    return Sheet(frame.filter(typed.is_not_null()).with_columns(label=1), sheet.source, rows)


def _from_backup(store: Store, sheet: Sheet) -> list[NamedLabels]:
    """cotag's own export. A row goes by its fingerprint, or by its id if it was added by hand."""
    names, values, marks = (sheet.column(role) for role in ("concept", "label", SEARCH))
    assert names is not None
    assert values is not None
    labels = label_values(sheet, [values.name])[:, 0].tolist()
    by_name: dict[str, dict[FileStretch, bool]] = defaultdict(dict)
    for index, (name, label, stretch) in enumerate(
        zip(sheet.text(names), labels, row_stretches(store, sheet), strict=True)
    ):
        if not stretch:
            raise CotagError(f"{sheet.place(index)} has neither an id nor a fingerprint")
        if not math.isnan(label):
            by_name[name][stretch] = bool(label)
    searches = set()
    if marks is not None:
        searches = set(sheet.text(names).filter(label_values(sheet, [marks.name])[:, 0] == 1))
    return [
        NamedLabels(name, list(labelled.items()), teach=name not in searches)
        for name, labelled in by_name.items()
    ]
