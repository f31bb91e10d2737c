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
from cotag.library.labels.batches import add_batch
from cotag.library.records import LabelReport
from cotag.library.store import items
from cotag.library.store import labels as stored
from cotag.library.store.database import Store
from cotag.library.store.labels import Label, Stretch
from cotag.library.vocabulary import Vocabulary
from cotag.tables.align import some
from cotag.tables.labels import as_labels, label_values
from cotag.tables.sheet import Sheet
from cotag.tables.sources import as_sheet
from cotag.tables.table import LabelTable


def import_labels(store: Store, given: Any) -> LabelReport:
    """Store the labels of a file or a frame as one batch."""
    sheet = as_sheet(given, "labels")
    if sheet and all(sheet.column(role) is not None for role in ("concept", "label", *STRETCH)):
        report = add_batch(store, sheet.source, _exported(store, sheet))
        return replace(report, waiting=stored.count_waiting(store, report.batch))
    table = as_labels(sheet or given)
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
    report = add_batch(store, table.source, _by_concept(table, stretches))
    return replace(report, unknown_ids=tuple(unknown))


def label_table(store: Store, vocabulary: Vocabulary) -> pl.DataFrame:
    """The labels in force, oldest first. One that fits no item exactly gets an id of its own."""
    schema = {"concept": pl.String, "label": pl.Int8, **STRETCH}
    labels = pl.DataFrame(stored.history(store), schema, orient="row")
    labels = labels.unique(["concept", *STRETCH], keep="last", maintain_order=True)
    names = {
        key: known.name for key in labels["concept"].unique() if (known := vocabulary.named(key))
    }
    labelled = stored.stretches_labelled(store)
    return (
        labels.drop_nulls("label")
        .join(
            stretch_frame(labelled), list(STRETCH), "left", nulls_equal=True, maintain_order="left"
        )
        .with_columns(
            pl.col("id").fill_null(pl.concat_str(*STRETCH, separator=" ", ignore_nulls=True)),
            pl.col("concept").replace(names),
        )
        .select("id", *schema)
    )


def _by_concept(
    table: LabelTable, stretches: Sequence[Stretch | None]
) -> Iterator[tuple[str, list[Label]]]:
    for name, labels in zip(table.concepts, table.values.T, strict=True):
        rows = np.flatnonzero(~np.isnan(labels))
        pairs = zip(rows.tolist(), (labels[rows] == 1).tolist(), strict=True)
        # A column with nothing in it, such as one for notes, is no new concept.
        if judged := [(stretch, value) for row, value in pairs if (stretch := stretches[row])]:
            yield name, judged


def _exported(store: Store, sheet: Sheet) -> list[tuple[str, list[Label]]]:
    """Cotag's own export. Its rows hold whatever the ids; one added by hand has only an id."""
    names, values = (sheet.column(role) for role in ("concept", "label"))
    assert names is not None
    assert values is not None
    labels = label_values(sheet, [values.name])[:, 0].tolist()
    by_concept: dict[str, list[Label]] = defaultdict(list)
    for index, (name, label, stretch) in enumerate(
        zip(sheet.text(names), labels, row_stretches(store, sheet), strict=True)
    ):
        if not stretch:
            raise CotagError(f"{sheet.place(index)} has neither an id nor a fingerprint")
        if not math.isnan(label):
            by_concept[name].append((stretch, bool(label)))
    return list(by_concept.items())
