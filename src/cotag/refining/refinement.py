"""`cotag.refine`: a score table in, the same table with refined scores out."""

import os
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import polars as pl

from cotag.context.items import ColumnSubset
from cotag.context.method import (
    NOTHING_HELD_OUT,
    column_numbers,
    make_method,
    option_names,
    with_input_columns,
)
from cotag.context.windows import TableRefiner, TimeOrder
from cotag.errors import CotagError
from cotag.progress import Progress, silent
from cotag.refining.fitting import fit_for_table
from cotag.refining.graphs import graph_matrix
from cotag.refining.opening import OpenTable, open_table
from cotag.refining.saving import SavedRefiner, as_fitted
from cotag.storage import save_tree
from cotag.tables.align import ABSENT, id_positions, required_columns, some
from cotag.tables.labels import as_labels
from cotag.tables.scores import identified
from cotag.tables.sheet import quoted
from cotag.tables.table import SHOWN_ROWS, notebook_table

if TYPE_CHECKING:
    from cotag.context.auto.model import AutoModel


@dataclass(frozen=True, repr=False)
class ScoreExplanation:
    """One item's score for one concept, before and after refinement."""

    before: float
    after: float
    effects: dict[str, float]
    """By other concept, largest first: how much higher `after` is than at that one's mean score."""

    def __repr__(self) -> str:
        largest = (f", {name} {effect:+.3g}" for name, effect in islice(self.effects.items(), 5))
        return f"<ScoreExplanation: {self.before:.4g} -> {self.after:.4g}{''.join(largest)}>"

    def _repr_html_(self) -> str:
        frame = pl.DataFrame({"concept": list(self.effects), "effect": list(self.effects.values())})
        return notebook_table(f"{self.before:.4g} -> {self.after:.4g}", frame.head(SHOWN_ROWS))


@dataclass(frozen=True, eq=False, repr=False)
class Refinement:
    """A refiner fitted for one table, ready to refine it and to say what it does."""

    table: OpenTable
    fitted: SavedRefiner
    table_refiner: TableRefiner
    remarks: list[str]
    """How the inputs were taken, and which were left out."""
    inputs: list[object]
    """What it was made from, which no output may replace."""

    def __repr__(self) -> str:
        items, concepts = self.table.items.shape
        return f"<Refinement by {self.fitted.method}: {items:,} items × {concepts:,} concepts>"

    def _repr_html_(self) -> str:
        outline, first = self.table.outline, slice(0, SHOWN_ROWS)
        window = TimeOrder.of(self.table.items, self.table_refiner.model.reach).around(first)
        scores = self.table_refiner.piece(self.table.source.load(window.needed), window)
        head = identified(outline.take(window.rows).with_values(scores))
        return notebook_table(f"{self!r}\n{self.summary()}", head)

    def summary(self) -> str:
        """The remarks, and for `auto` the views it chose and the gain it expects."""
        lines = list(self.remarks)
        if carried := self.table.outline.carried:
            lines.append(f"carried through unchanged, as numbers but not scores: {some(carried)}")
        if self.fitted.method == "auto":
            lines.append(cast("AutoModel", self.table_refiner.model).summary(self.fitted.concepts))
        return "\n".join(lines)

    def explain(self, item: str | int, concept: str | int) -> ScoreExplanation:
        """Which concepts raised or lowered an item's score under `auto`.

        Parameters
        ----------
        item, concept : str or int
            An id and a name; in a bare matrix a row and a column, from 0.
        """
        if self.fitted.method != "auto":
            raise CotagError(f"only auto explains a score, and the method is {self.fitted.method}")
        outline, model = self.table.outline, cast("AutoModel", self.table_refiner.model)
        (row,) = id_positions(pl.Series([str(item)]), outline.ids)
        if row == ABSENT:
            raise CotagError(f"{outline.source} has no item {quoted(item)}")
        (column,) = column_numbers([str(concept)], self.fitted.concepts)
        by_time = TimeOrder.of(self.table.items, model.reach)
        needed = by_time.around(slice(by_time.places[row], by_time.places[row] + 1)).needed
        items = self.table_refiner.in_model_order(self.table.source.load(needed))
        found = model.explain(items, int(needed.searchsorted(row)), column)
        order = [at for at in np.argsort(-abs(found.effects)) if found.effects[at] and at != column]
        effects = {self.fitted.concepts[at]: float(found.effects[at]) for at in order}
        return ScoreExplanation(found.before, found.after, effects)

    def scores(self) -> Any:
        """The refined scores, as the kind of thing that was given; a Polars frame for a path."""
        return self.table.refined(self.table_refiner)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the refined scores. A large Parquet table is never in memory whole.

        Parameters
        ----------
        path : path
            Its name tells the format: `.csv`, `.tsv`, `.parquet` or `.npy`.
        """
        self.table.write(self.table_refiner, Path(path), self.inputs)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the refiner, to be given as `refiner` with later scores."""
        save_tree(self.fitted, Path(path), self.inputs)


def refine(
    scores: Any,
    *,
    method: str = "auto",
    train_scores: Any = None,
    train_labels: Any = None,
    graph: Any = None,
    **more: Any,
) -> Any:
    """Refine each concept's scores with the context that the other concepts give.

    Parameters
    ----------
    scores : NumPy or Dask array, pandas or Polars frame, or path
        Items × concepts; a frame or a file may also have `id`, `group` and `time`.
    method : "auto", "sd", "dasd", "nb", "logistic", "svm-linear" or "svm-rbf"
    train_scores : like `scores`, optional
        Other items' scores from the same detectors.
    train_labels : array, frame or path, optional
        1, 0, or NaN for unjudged. Without `train_scores` they label rows of `scores`, and
        those rows get held-out predictions.
    graph : `ConceptGraph`, edges or concepts × concepts matrix, optional
        Edges are (concept, concept, weight) rows in a file, a frame or a list.
    **more
        The other arguments of `prepare_refinement`, and the method's options.

    Returns
    -------
    The kind of thing that `scores` is, with the same rows and columns; a Polars frame for a path.

    Examples
    --------
    >>> refine([[1.0, 0.0]], method="sd", graph=[[0, 1], [1, 0]], alpha=0.25, iterations=1).tolist()
    [[0.75, 0.25]]
    """
    return prepare_refinement(
        scores,
        method=method,
        train_scores=train_scores,
        train_labels=train_labels,
        graph=graph,
        **more,
    ).scores()


def prepare_refinement(
    scores: Any,
    *,
    method: str = "auto",
    train_scores: Any = None,
    train_labels: Any = None,
    graph: Any = None,
    embeddings: Any = None,
    train_embeddings: Any = None,
    groups: Any = None,
    train_groups: Any = None,
    times: Any = None,
    train_times: Any = None,
    refiner: Any = None,
    progress: Progress = silent,
    **options: Any,
) -> Refinement:
    """Do all of `refine` but the last step, so that the result can be written, saved or explained.

    Parameters
    ----------
    scores, method, train_scores, train_labels, graph
        As for `refine`.
    embeddings, train_embeddings : array or path, optional
        For `auto`: a row for each row of `scores`, and of `train_scores`.
    groups, times, train_groups, train_times : arrays, optional
        A value for each row, in place of the columns `group` and `time`.
    refiner : path or fitted transformer, optional
        Takes the place of the method and of all that it learns from.
    progress : callable, optional
        Told the stage, the work done and its total while a table is streamed.
    **options
        The method's options, as its transformer in `cotag.context` takes them.

    Examples
    --------
    >>> refinement = prepare_refinement([[1.0, 0.0]], method="sd", graph=[[0, 1], [1, 0]])
    >>> refinement, refinement.scores().shape
    (<Refinement by sd: 1 items × 2 concepts>, (1, 2))
    """
    about_train = train_groups, train_times, train_embeddings
    teaching = [train_scores, train_labels, graph, *about_train]
    inputs = [scores, embeddings, refiner, *teaching]
    if train_scores is None and any(given is not None for given in about_train):
        raise CotagError("training embeddings, groups and times need training scores")
    if refiner is not None:
        if method != "auto" or options or any(given is not None for given in teaching):
            raise CotagError("a fitted refiner takes no method, options, graph or training tables")
        table = open_table(scores, "scores", groups, times, embeddings, progress)
        return _with_fitted(table, as_fitted(refiner), inputs)

    make_method(method, **options)  # A mistyped option is refused before any table is read.
    table = open_table(scores, "scores", groups, times, embeddings, progress)
    concepts, remarks = table.outline.concepts, []
    if graph is not None and "graph" in option_names(method):
        options["graph"], unknown = graph_matrix(graph, concepts)
        if unknown:
            remarks.append(
                f"the graph's edges to {some(unknown)} were left out: they have no scores"
            )
    elif graph is not None:
        remarks.append(f"the graph was not used: {method} takes none")
    if embeddings is not None and method != "auto":
        remarks.append("the embeddings were not used: only auto takes them")
    train = None
    if train_scores is not None:
        if method == "auto" and (embeddings is None) != (train_embeddings is None):
            raise CotagError("give embeddings for both the scores and the training scores")
        train = open_table(train_scores, "train_scores", *about_train, progress)
    labels = None if train_labels is None else as_labels(train_labels, "train_labels", concepts)
    fit = fit_for_table(
        with_input_columns(make_method(method, **options), concepts), table, train, labels
    )
    fitted = SavedRefiner(method, options, concepts, table.outline.has_names, fit.model)
    table_refiner = TableRefiner(fit.model.adapted(table.source), fit.held_out)
    return Refinement(table, fitted, table_refiner, remarks + fit.remarks, inputs)


def _with_fitted(table: OpenTable, fitted: SavedRefiner, inputs: list[object]) -> Refinement:
    columns = required_columns(table.outline, fitted.concepts, fitted.has_names)
    if columns is not None and len(columns) < len(table.outline.concepts):
        unknown = [name for at, name in enumerate(table.outline.concepts) if at not in columns]
        raise CotagError(f"{table.outline.source}: the refiner does not know {some(unknown)}")
    model = fitted.model.adapted(
        table.source if columns is None else ColumnSubset(table.source, columns)
    )
    return Refinement(table, fitted, TableRefiner(model, NOTHING_HELD_OUT, columns), [], inputs)
