"""`cotag.evaluate`: how good scores are, and whether they beat a baseline."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from cotag.arrays import Floats
from cotag.errors import CotagError
from cotag.evaluation.runs import RunRules, measure_run
from cotag.metrics.precision import (
    average_precision,
    defined_mean,
    inferred_average_precision,
    precision_at,
)
from cotag.tables import trec
from cotag.tables.align import ABSENT, align_labels, concept_positions, match_rows, some, unmatched
from cotag.tables.labels import as_labels
from cotag.tables.scores import as_scores
from cotag.tables.sources import as_sheet, is_pandas, read_if_text
from cotag.tables.table import LabelTable, ScoreTable
from cotag.tables.text import TextFile
from cotag.tables.trec import Topics

if TYPE_CHECKING:
    from cotag.metrics.significance import Comparison

CUTOFFS = (10, 100)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Each measure's value for each concept; NaN for a table's concept that has no positive.

    `notes` say what was left out. `baseline` holds a baseline's values for the same concepts.
    """

    concepts: tuple[str, ...]
    measures: dict[str, Floats]
    notes: Sequence[str] = ()
    baseline: dict[str, Floats] | None = None

    @property
    def mean(self) -> dict[str, float]:
        """Each measure's mean over the concepts that have it."""
        return {name: defined_mean(values) for name, values in self.measures.items()}

    def columns(self) -> dict[str, Floats]:
        """The measures and, with a baseline, `baseline_<measure>` and `gain_<measure>`."""
        columns = dict(self.measures)
        for name, before in (self.baseline or {}).items():
            columns |= {f"baseline_{name}": before, f"gain_{name}": self.measures[name] - before}
        return columns

    def comparisons(self) -> dict[str, "Comparison"]:
        """Each measure's gain over the baseline, with its interval and tests."""
        # SciPy takes as long to load as a run does to evaluate.
        from cotag.metrics.significance import compare

        return {
            name: compare(before, self.measures[name])
            for name, before in (self.baseline or {}).items()
        }


def evaluate(scores: Any, labels: Any, *, baseline: Any = None, **options: Any) -> Any:
    """Measure scores against labels: a row a concept, in the kind of table that `scores` is.

    An array gives a structured array, a pandas frame one indexed by concept, and a Polars frame
    or a path a Polars frame. The columns are those of `Evaluation.columns`, and the mean of `ap`
    is the MAP. The options are those of `measure`, which also gives the significance tests.

    >>> evaluate(np.array([[0.9], [0.8], [0.1]]), np.array([[1], [0], [1]]))["ap"].round(3)
    array([0.833])
    """
    evaluation = measure(scores, labels, baseline=baseline, **options)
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
    complete: bool = False,
    depth: int | None = None,
    level: int = 1,
) -> Evaluation:
    """AP, infAP, precision at each of `at` and, for stratified qrels, xinfAP.

    `scores` and `baseline` are score tables or TREC runs; `labels` are labels or qrels. If either
    is a TREC file the rules are trec_eval's, and `complete`, `depth` and `level` are its `-c`,
    `-M` and `-l`.
    """
    if min([*at, 1 if depth is None else depth]) < 1:
        raise CotagError("a rank for precision, and the depth, must be 1 or more")
    rules = RunRules(at, complete, depth, level)
    with ThreadPoolExecutor(1) as pool:
        judged = pool.submit(_load_labels, labels)
        ranked, truth = _load_scores(scores, "scores"), judged.result()
    if not isinstance(truth, Topics):
        truth = as_labels(truth, known=() if isinstance(ranked, Topics) else ranked.concepts)
    other = None if baseline is None else _load_scores(baseline, "baseline")

    if not (isinstance(ranked, Topics) or isinstance(truth, Topics) or isinstance(other, Topics)):
        if complete or depth or level != 1:
            raise CotagError("complete, depth and level apply to TREC runs and qrels only")
        after = _of_table(ranked, truth, at)
        before = None if other is None else _of_table(_same_items(other, ranked), truth, at)
    else:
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


def _of_table(scores: ScoreTable, labels: LabelTable, at: Sequence[int]) -> Evaluation:
    truth = align_labels(labels, scores)
    measures = {
        "ap": average_precision(truth, scores.values),
        "infap": inferred_average_precision(truth, scores.values),
    } | {f"p@{k}": precision_at(truth, scores.values, k) for k in at}
    without = [c for c, ap in zip(scores.concepts, measures["ap"], strict=True) if np.isnan(ap)]
    if len(without) == len(scores.concepts):
        raise CotagError(f"{labels.source} has no positive label for any item of {scores.source}")
    notes = unmatched(labels, scores)
    if without:
        notes.append(f"left out of the mean, for want of a positive label: {some(without)}")
    return Evaluation(scores.concepts, measures, notes)


def _of_run(ranked: ScoreTable | Topics, qrels: Topics, rules: RunRules) -> Evaluation:
    run = trec.run_of(ranked) if isinstance(ranked, ScoreTable) else ranked
    topics, notes = measure_run(run, qrels, rules)
    names = next(iter(topics.values()))
    measures = {name: np.array([topic[name] for topic in topics.values()]) for name in names}
    return Evaluation(tuple(topics), measures, notes)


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
    return replace(after, baseline=baseline, notes=[*after.notes, *notes])
