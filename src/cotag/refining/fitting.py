"""Matching a method's training tables to the table it is to refine, and fitting it."""

from dataclasses import dataclass, replace

import numpy as np

from cotag.context.graph import check_size, label_correlation, signed_edges
from cotag.context.items import ColumnSubset, Labels
from cotag.context.method import NOTHING_HELD_OUT, HeldOut, Method, RefinerModel, learn_within
from cotag.context.papers.diffusion import Diffuser
from cotag.errors import CotagError
from cotag.refining.opening import OpenTable
from cotag.tables.align import (
    ABSENT,
    match_columns,
    match_labels,
    match_rows,
    required_columns,
    unmatched,
)
from cotag.tables.table import LabelTable, ScoreTable


@dataclass(frozen=True, eq=False)
class TableFit:
    """What a method learned, and what its user should know about that."""

    model: RefinerModel
    held_out: HeldOut
    remarks: list[str]


def fit_for_table(
    method: Method, table: OpenTable, train: OpenTable | None, labels: LabelTable | None
) -> TableFit:
    """Fit `method` for `table`. The labels are those of `train`, or without it of `table`."""
    if isinstance(method, Diffuser) and labels is not None:
        if method.graph is not None:
            fit = fit_for_table(method, table, train, None)
            return replace(fit, remarks=[f"{labels.source} was not used: a graph was given"])
        if train is None and not _share_items(labels, table.outline):
            return _learn_graph_alone(method, table, labels)
    outline = (train or table).outline
    judged, remarks = (None, []) if labels is None else _matched(labels, outline)
    if train is None:
        if judged is not None:
            remarks.append(f"{len(judged.rows):,} labelled items get held-out predictions")
        return TableFit(*learn_within(method, table.source, judged), remarks)
    columns = required_columns(outline, table.outline.concepts, table.outline.has_names)
    source = train.source if columns is None else ColumnSubset(train.source, columns)
    if columns is not None and judged is not None:
        judged = replace(judged, values=judged.values[:, columns])
    return TableFit(method.learn(source, judged, table.source), NOTHING_HELD_OUT, remarks)


def _matched(labels: LabelTable, scores: ScoreTable) -> tuple[Labels, list[str]]:
    rows, values = match_labels(labels, scores)
    judged = Labels.of(values)
    if not len(judged.rows):
        raise CotagError(f"{labels.source} judges no item and concept of {scores.source}")
    return Labels(rows[judged.rows], judged.values), unmatched(labels, scores)


def _share_items(labels: LabelTable, scores: ScoreTable) -> bool:
    try:
        match_rows(labels, scores)
    except CotagError:
        return False
    return True


def _learn_graph_alone(method: Diffuser, table: OpenTable, labels: LabelTable) -> TableFit:
    """Diffusion needs no scores for its labels, so they may be another collection's."""
    columns = match_columns(labels, table.outline)
    check_size(len(columns))
    correlation = label_correlation(np.where(columns == ABSENT, np.nan, labels.values[:, columns]))
    model = replace(method, graph=signed_edges(correlation, method.neighbours)).learn(
        table.source, None
    )
    remark = (
        f"{labels.source} labels none of the items of {table.outline.source}; it gave the graph"
    )
    return TableFit(model, NOTHING_HELD_OUT, [remark])
