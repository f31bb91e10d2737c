"""Another detector's scores as the context: section 4.3 of Xie et al."""

from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl

from cotag.arrays import Floats
from cotag.context.items import Items
from cotag.context.scaling import Scaling
from cotag.studies.charts import gain_chart
from cotag.studies.collection import ScoredCollection, ScoredItems
from cotag.studies.findings import METHOD_NAMES, Finding, Skipped, in_words
from cotag.studies.inputs import StudyInputs
from cotag.tables.align import ABSENT, id_positions

METHODS = ("nb", "logistic")


def run(study: StudyInputs) -> Finding:
    """The baseline stays this collection's; the learners read its scores, the other's, or both."""
    collection, other = study.collection, study.other
    train, test = (_joined(half, other) for half in (collection.train, collection.test))
    own, every = len(collection.concepts), len(test.scores.concepts)
    inputs = {"own": range(own), "other": range(own, every), "both": range(every)}
    jobs = list(product(METHODS, inputs))
    ap = study.each(lambda job: test.refined_ap(job[0], train, inputs=inputs[job[1]]), jobs)
    table = study.gains(test.ap, ap, "context")
    summary = [
        f"{other.name} scores {len(train.labels):,} train and {len(test.labels):,} test items."
    ]
    summary += [
        f"For {METHOD_NAMES[method]}, adding its scores to the context gives "
        f"{in_words(study.compare(ap[method, 'own'], ap[method, 'both']))}."
        for method in METHODS
    ]
    figures = gain_chart(table, ["method", "context"])
    return Finding([" ".join(summary)], figures, {"other-scores": table})


def _joined(half: ScoredItems, other: ScoredCollection) -> ScoredItems:
    """The items that `other` scores in either half, with its scores as more, unjudged concepts."""
    tables = [theirs.scores for theirs in (other.test, other.train_half) if theirs is not None]
    rows = id_positions(half.scores.ids, pl.concat(table.ids for table in tables))
    shared = half.take(np.flatnonzero(rows != ABSENT))
    if not np.any(shared.labels == 1):
        raise Skipped(f"It needs scores of the same items, and {other.name} has other ids.")
    context = np.concatenate([table.values for table in tables])[rows[rows != ABSENT]]
    # The two may be on different scales, and may use the same names.
    values = np.hstack([_probabilities(shared.scores.values), _probabilities(context)])
    scores = replace(shared.scores, concepts=tuple(map(str, range(values.shape[1]))), values=values)
    return ScoredItems(scores, np.hstack([shared.labels, np.full_like(context, np.nan)]))


def _probabilities(scores: Floats) -> Floats:
    return Scaling.learn(Items(scores), "probability").apply(scores)
