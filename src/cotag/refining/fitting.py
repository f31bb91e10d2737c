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
    matched, remarks = (None, []) if labels is None else _match(labels, outline)
    if train is None:
        if matched is not None:
            remarks.append(f"{len(matched.rows):,} labelled items get held-out predictions")
        return TableFit(*learn_within(method, table.source, matched), remarks)
    columns = required_columns(outline, table.outline.concepts, table.outline.has_names)
    source = train.source if columns is None else ColumnSubset(train.source, columns)
    if columns is not None and matched is not None:
        matched = replace(matched, values=matched.values[:, columns])
    return TableFit(method.learn(source, matched, table.source), NOTHING_HELD_OUT, remarks)


def _match(labels: LabelTable, scores: ScoreTable) -> tuple[Labels, list[str]]:
    """The labels on the rows and columns of the scores, and remarks on those left out."""
    rows, values = match_labels(labels, scores)
    matched = Labels.of(values)
    if not len(matched.rows):
        raise CotagError(f"{labels.source} judges no item and concept of {scores.source}")
    return Labels(rows[matched.rows], matched.values), unmatched(labels, scores)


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
