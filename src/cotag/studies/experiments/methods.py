"""Every method against the baseline: chosen on the train half, confirmed on the test half."""

import time
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from cotag.arrays import Floats
from cotag.learning.folds import assign_folds
from cotag.metrics.precision import defined_mean
from cotag.metrics.significance import Comparison
from cotag.studies.charts import GAIN, LOSS, NEUTRAL, gain_chart, label, panels
from cotag.studies.collection import ScoredItems
from cotag.studies.findings import (
    METHOD_NAMES,
    Finding,
    Recommendation,
    Skipped,
    direction,
    in_words,
    outcome,
)
from cotag.studies.inputs import StudyInputs

FOLDS = 5
EXTREMES = 8


def run(study: StudyInputs) -> Finding:
    """Cross-validate each method in the train half, then time and measure it on the test half."""
    train, test = study.collection.train, study.collection.test
    validated = _cross_validate(study, train)
    best = max(validated, key=lambda m: (direction(validated[m]) > 0, validated[m].gain))
    ap, tested, rows = {}, {}, []
    for method, name in METHOD_NAMES.items():
        start = time.perf_counter()
        ap[method] = test.refined_ap(method, train)
        seconds = time.perf_counter() - start
        tested[method] = study.compare(test.ap, ap[method])
        on_train = {"method": name, "train_gain": validated[method].relative_gain}
        rows.append(on_train | outcome(tested[method]) | {"seconds": seconds})
        study.report(len(rows), len(METHOD_NAMES))
    table = pl.DataFrame(rows)
    concepts = pl.DataFrame(
        {"concept": test.scores.concepts, "positives": np.sum(test.labels == 1, axis=0)}
        | {"baseline": test.ap}
        | {METHOD_NAMES[method]: values for method, values in ap.items()}
    ).filter(pl.col("positives") > 0)
    gaining, losing = (
        ", ".join(METHOD_NAMES[m] for m in tested if direction(tested[m]) == sign) or "none"
        for sign in (1, -1)
    )
    name = METHOD_NAMES[best]
    answer = choose(best, validated[best], tested[best], train.embeddings is not None)
    top = max(tested, key=lambda method: tested[method].gain)
    over_chosen = study.compare(ap[answer.method] if answer.method else test.ap, ap[top])
    if top != best and direction(over_chosen) > 0:
        answer = _with_rival(answer, top, tested[top])
    return Finding(
        [
            f"Significantly better than the baseline on the test half: {gaining}. "
            f"Significantly worse: {losing}.",
            "Each method learned from the train half with its default options. The p-values are "
            "not corrected for trying seven methods, which is why the answer above was chosen "
            "without the test half. Seconds are for fitting, refining and measuring.",
        ],
        gain_chart(table, ["method"])
        | {f"AP of each concept, before and after {name}.": _concept_chart(concepts, name)},
        {"methods": table, "concepts": concepts},
        answer=answer,
    )


def choose(best: str, train: Comparison, test: Comparison, embeddings: bool) -> Recommendation:
    """The train half alone decides; the test half only says how sure that decision is."""
    name, shares = METHOD_NAMES[best], outcome(test)
    interval = f" (95% interval {shares['gain_low']:+.1%} to {shares['gain_high']:+.1%})"
    reasons = [
        f"In {FOLDS}-fold cross-validation on the train half, {name} did best, with "
        f"{in_words(train)}.",
        f"On the test half it gave {in_words(test)}{interval if test.concepts > 1 else ''}: "
        f"MAP went from {test.before:.3f} to {test.after:.3f}. "
        f"Of {test.concepts} concepts, {test.rose} rose and {test.fell} fell.",
    ]
    if direction(train) < 1:
        headline = "Leave these scores as they are."
        if direction(test) < 1:
            return Recommendation(None, "confirmed", headline, reasons, None)
        doubt = f"The halves disagree: more labelled items would tell whether {name} helps."
        return Recommendation(None, "contradicted", headline, [*reasons, doubt], None)
    if direction(test) < 0:
        headline = f"Do not rely on {name}: it gained on the train half and lost on the test half."
        doubt = "The halves may differ in kind, or near copies of items may lack a common group."
        return Recommendation(best, "contradicted", headline, [*reasons, doubt], None)
    command = (
        f"cotag refine SCORES -o OUT --method {best} "
        "--train-scores TRAIN_SCORES --train-labels TRAIN_LABELS"
    )
    if embeddings and best == "auto":
        command += " --embeddings EMBEDDINGS --train-embeddings TRAIN_EMBEDDINGS"
    if direction(test) > 0:
        headline = f"Use {name}: it raises MAP by {test.relative_gain:.1%}."
        return Recommendation(best, "confirmed", headline, reasons, command)
    headline = f"The best choice is {name}, but its gain is not certain."
    return Recommendation(best, "unconfirmed", headline, reasons, command)


def _with_rival(answer: Recommendation, rival: str, test: Comparison) -> Recommendation:
    """Own up to a method that beat the choice on the test half."""
    remark = (
        f"On the test half, {METHOD_NAMES[rival]} did significantly better than this choice "
        f"({test.relative_gain:+.1%} over the baseline). The train half did not foresee that, "
        "so check it on further items before you switch."
    )
    is_shaken = answer.method is None and answer.certainty == "confirmed"
    certainty = "unconfirmed" if is_shaken else answer.certainty
    return replace(answer, reasons=[*answer.reasons, remark], certainty=certainty)


def _cross_validate(study: StudyInputs, train: ScoredItems) -> dict[str, Comparison]:
    """Folds are random and keep groups whole. AP is taken fold by fold, as scales may differ."""
    groups = train.scores.group_codes()
    order = np.random.default_rng(study.seed).permutation(len(train.labels))
    folds = np.empty_like(order)
    folds[order] = assign_folds(len(order), FOLDS, None if groups is None else groups[order])
    splits = [
        (train.take(np.flatnonzero(folds != fold)), train.take(np.flatnonzero(folds == fold)))
        for fold in np.unique(folds)
    ]
    splits = [split for split in splits if all(np.any(half.labels == 1) for half in split)]
    if not splits:
        raise Skipped("The train half has too few positive labels to cross-validate.")
    jobs = list(product(METHOD_NAMES, splits))
    ap = study.each(lambda job: job[1][1].refined_ap(job[0], job[1][0]), jobs)
    before = _mean_by_concept([held_out.ap for _, held_out in splits])
    return {
        method: study.compare(before, _mean_by_concept([ap[method, split] for split in splits]))
        for method in METHOD_NAMES
    }


def _mean_by_concept(folds: list[Floats]) -> Floats:
    return np.array([defined_mean(values) for values in np.transpose(folds)])


def _concept_chart(concepts: pl.DataFrame, name: str) -> Figure:
    figure, (scatter, extremes) = panels(2, height=4.2)
    changes = concepts.select("concept", "baseline", name).sort(pl.col(name) - pl.col("baseline"))
    before, after = changes["baseline"].to_numpy(), changes[name].to_numpy()
    colours = np.select([after > before, after < before], [GAIN, LOSS], NEUTRAL)
    scatter.scatter(before, after, s=16, c=colours, alpha=0.65, linewidths=0)
    scatter.axline((0, 0), slope=1, color=NEUTRAL, linestyle="--", linewidth=1)
    scatter.set(title="All concepts", xlabel="AP before", ylabel="AP after")
    every = np.arange(len(changes))
    shown = np.union1d(every[:EXTREMES], every[-EXTREMES:])
    places = np.arange(len(shown))
    extremes.hlines(places, before[shown], after[shown], colours[shown].tolist())
    extremes.scatter(before[shown], places, c="white", edgecolors=NEUTRAL, zorder=2, s=24)
    extremes.scatter(after[shown], places, c=colours[shown], zorder=3, s=30)
    extremes.set_yticks(places, [label(concept) for concept in changes["concept"][shown]])
    extremes.set(title="The largest changes", xlabel="AP before (hollow) and after")
    return figure
