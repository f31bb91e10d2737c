"""`cotag.evaluate`: how good scores are, and whether they beat a baseline."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from cotag.errors import CotagError
from cotag.evaluation.results import Evaluation
from cotag.evaluation.runs import RunRules, measure_run
from cotag.metrics import classification, precision
from cotag.metrics.columns import Measure, SortedColumn, visit_columns
from cotag.tables import trec
from cotag.tables.align import ABSENT, align_labels, concept_positions, match_rows, some, unmatched
from cotag.tables.labels import as_labels
from cotag.tables.scores import as_scores
from cotag.tables.sources import as_sheet, is_pandas, read_if_text
from cotag.tables.table import LabelTable, ScoreTable
from cotag.tables.text import TextFile
from cotag.tables.trec import Topics

CUTOFFS = (10, 100)


def evaluate(
    scores: Any,
    labels: Any,
    *,
    baseline: Any = None,
    draw: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Any:
    """Measure scores against labels, concept by concept.

    Parameters
    ----------
    scores : array, pandas or Polars frame, or path
        A score table or a TREC run.
    labels : array, sparse matrix, frame or path
        Labels or qrels. Tables are joined by id and concept name.
    baseline : like `scores`, optional
        Adds the columns `baseline_<measure>` and `gain_<measure>`.
    draw : path, optional
        A PNG, SVG or PDF file for the precision–recall curves and each concept's gain.
    **options
        `at`, the ranks for precision (10 and 100); `threshold`, the score from which F1 counts a
        yes (0.5, or 0 for logits); and for runs `complete`, `depth` and `level`, which are
        trec_eval's `-c`, `-M` and `-l`.

    Returns
    -------
    A row for each concept: a structured array for an array, a pandas frame for one, and otherwise
    a Polars frame. The mean of `ap` is the MAP.

    Examples
    --------
    >>> evaluate(np.array([[0.9], [0.8], [0.1]]), np.array([[1], [0], [1]]))["ap"].round(3)
    array([0.833])
    """
    evaluation = measure(scores, labels, baseline=baseline, **options)
    if draw is not None:
        from cotag.evaluation.charts import write_charts

        write_charts(evaluation, Path(draw), [scores, labels, baseline])
    columns = evaluation.columns()
    if is_pandas(scores):
        return type(scores)(columns, list(evaluation.concepts)).rename_axis("concept")
    if isinstance(scores, np.ndarray | list):
        return pl.DataFrame(columns).to_numpy(structured=True)
    return pl.DataFrame({"concept": evaluation.concepts} | columns, nan_to_null=True)


def measure(
    scores: Any,
    labels: Any,
    *,
    baseline: Any = None,
    at: Sequence[int] = CUTOFFS,
    threshold: float | None = None,
    complete: bool = False,
    depth: int | None = None,
    level: int = 1,
) -> Evaluation:
    """The measures, curves and notes behind `evaluate`, which describes the arguments."""
    if min([*at, 1 if depth is None else depth]) < 1:
        raise CotagError("a rank for precision, and the depth, must be 1 or more")
    rules = RunRules(at, complete, depth, level)
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(_load_labels, labels)
        ranked, truth = _load_scores(scores, "scores"), loading.result()
    if not isinstance(truth, Topics):
        truth = as_labels(truth, known=() if isinstance(ranked, Topics) else ranked.concepts)
    other = None if baseline is None else _load_scores(baseline, "baseline")

    if not (isinstance(ranked, Topics) or isinstance(truth, Topics) or isinstance(other, Topics)):
        if complete or depth or level != 1:
            raise CotagError("complete, depth and level apply to TREC runs and qrels only")
        after = _of_table(ranked, truth, at, threshold)
        before = (
            None if other is None else _of_table(_same_items(other, ranked), truth, at, threshold)
        )
    else:
        if threshold is not None:
            raise CotagError("a threshold applies to two tables only, not to runs and qrels")
        qrels = truth if isinstance(truth, Topics) else trec.qrels_of(truth)
        after = _of_run(ranked, qrels, rules)
        before = None if other is None else _of_run(other, qrels, rules)
    return after if before is None else _paired(after, before)


def _load_scores(given: Any, name: str) -> ScoreTable | Topics:
    given = read_if_text(given)
    if isinstance(given, TextFile) and trec.is_trec(given):
        return trec.parse_run(given)
    return as_scores(given, name, precise=True)


def _load_labels(given: Any) -> Any:
    """Qrels, or else whatever `as_labels` takes, with any file read."""
    given = read_if_text(given)
    if isinstance(given, TextFile) and trec.is_trec(given):
        return trec.parse_qrels(given)
    return as_sheet(given, "labels", pl.Float32) or given


def _of_table(
    scores: ScoreTable, labels: LabelTable, at: Sequence[int], threshold: float | None
) -> Evaluation:
    logits = bool(scores.values.min() < 0 or scores.values.max() > 1)
    threshold = (0 if logits else 0.5) if threshold is None else threshold
    functions: dict[str, Measure] = {
        "ap": precision.column_ap,
        "infap": precision.column_infap,
        **{f"p@{k}": partial(precision.column_precision_at, k=k) for k in at},
        "auc": classification.column_auc,
        "f1": partial(classification.column_f1, threshold=threshold),
        "best_f1": classification.column_best_f1,
        "ece": partial(classification.column_calibration_error, logits=logits),
    }
    measures = {name: np.full(len(scores.concepts), np.nan) for name in functions}
    curves = np.full((len(scores.concepts), len(precision.RECALLS)), np.nan)

    def record(concept: int, column: SortedColumn) -> None:
        curves[concept] = precision.column_curve(column)
        for name, function in functions.items():
            measures[name][concept] = function(column)

    visit_columns(record, align_labels(labels, scores), scores.values)
    without = [c for c, ap in zip(scores.concepts, measures["ap"], strict=True) if np.isnan(ap)]
    if len(without) == len(scores.concepts):
        raise CotagError(f"{labels.source} has no positive label for any item of {scores.source}")
    notes = unmatched(labels, scores)
    if without:
        notes.append(f"left out of the mean, for want of a positive label: {some(without)}")
    return Evaluation(scores.concepts, measures, curves, notes)


def _of_run(ranked: ScoreTable | Topics, qrels: Topics, rules: RunRules) -> Evaluation:
    run = trec.run_of(ranked) if isinstance(ranked, ScoreTable) else ranked
    topics, curves, notes = measure_run(run, qrels, rules)
    names = next(iter(topics.values()))
    measures = {name: np.array([topic[name] for topic in topics.values()]) for name in names}
    return Evaluation(tuple(topics), measures, curves, notes)


def _same_items(baseline: ScoreTable, scores: ScoreTable) -> ScoreTable:
    """The baseline's rows for the items of `scores`: AP over other items is not comparable."""
    rows = match_rows(baseline, scores)
    if ABSENT in rows:
        lacking = some(scores.ids.filter(rows == ABSENT))
        raise CotagError(f"{baseline.source} lacks items of {scores.source}: {lacking}")
    taken = baseline if baseline.ids.equals(scores.ids) else baseline.take(rows)
    same = replace(taken, ids=scores.ids, has_ids=scores.has_ids)
    if (baseline.has_names and scores.has_names) or len(same.concepts) != len(scores.concepts):
        return same
    return replace(same, concepts=scores.concepts, has_names=scores.has_names)


def _paired(after: Evaluation, before: Evaluation) -> Evaluation:
    positions = concept_positions(after.concepts, before.concepts)
    baseline = {
        name: np.where(positions == ABSENT, np.nan, values[positions])
        for name, values in before.measures.items()
    }
    lacking = [name for name, at in zip(after.concepts, positions, strict=True) if at == ABSENT]
    notes = [f"not compared, for want of baseline scores: {some(lacking)}"] if lacking else []
    curves = np.where(positions[:, None] == ABSENT, np.nan, before.curves[positions])
    return replace(after, baseline=baseline, baseline_curves=curves, notes=[*after.notes, *notes])
