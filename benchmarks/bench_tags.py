"""How good a library's scores and tags are, on 3,000 labelled COCO photos."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

import cotag
from benchmarks.timing import CACHE, DATA, table
from cotag import Library
from cotag.context.embedded.fit import PromptLogits, fit_zero_shot
from cotag.context.embedded.refiner import TEMPER
from cotag.learning.linear import Linear
from cotag.metrics import average_precision
from cotag.tables import align_labels, read_labels

COCO = DATA / "photos" / "coco"
FOLDER = CACHE / "coco-library"
HALF = 1500


@contextmanager
def scratch_copy():
    with tempfile.TemporaryDirectory() as scratch:
        # Derived data is quicker made again than copied.
        copy = shutil.copytree(FOLDER, Path(scratch, "copy"), ignore=lambda *_: ["concepts"])
        with Library(copy) as library:
            yield library


def scores_of(library, raw=False):
    (scores,) = library.score_tables(raw=raw)
    return scores


def mean_ap(labels, scores):
    return np.nanmean(average_precision(labels, np.asarray(scores, np.float32)))


def macro_f1(labels, tags):
    return np.mean(2 * (labels * tags).sum(axis=0) / (labels.sum(axis=0) + tags.sum(axis=0)))


def steps(library, raw, labels):
    """Each step's MAP; then what the built-in lexicon adds to lexicons of five concepts."""
    with library._snapshot() as view:
        fit, sample = view.scoring.fit, view.scoring.sample
    count, levels = labels.shape[1], fit.field.levels(sample)
    blended = fit.field.logits.decision(sample)[:, :count]

    def refined(logits, columns, own):
        some = Linear(logits.weights[:, columns], logits.bias[columns])
        made = fit_zero_shot(PromptLogits(some, some), own, fit.rows, sample, None)
        return made.scorers.log_odds(sample, made.field.levels(sample))[:, :own]

    borrowed = np.arange(count, len(fit.field.weights))
    fives = np.split(np.random.default_rng(0).permutation(count), count // 5)
    back = np.argsort(np.concatenate(fives))
    alone = np.hstack([refined(fit.field.logits, five, 5) for five in fives])
    helped = np.hstack([refined(fit.field.logits, np.r_[five, borrowed], 5) for five in fives])
    found = {
        "raw": raw.values,
        "+ the second wording": blended,
        "+ judged against the item's other scores": TEMPER * blended - levels[:, None],
        "+ self-training: the default": scores_of(library).values,
        "the default without the second wording": refined(fit.raw.linear, slice(None), count),
        "lexicons of five concepts, alone": alone[:, back],
        "lexicons of five concepts, borrowing the built-in one": helped[:, back],
    }
    before = mean_ap(labels, raw.values)
    rows = [
        [name, (ap := mean_ap(labels, s)), f"{ap / before - 1:+.1%}"] for name, s in found.items()
    ]
    table("Without labels, 3,000 photos", ["step", "MAP", "gain"], rows)


def learning(raw, refined, labels):
    """What a graph or labels from the first half do for the second."""
    first = pl.DataFrame(labels[:HALF], raw.concepts).insert_column(0, raw.ids[:HALF])
    found = {"no labels": refined.values}
    with scratch_copy() as library:
        graph = library.folder / "graph.csv"
        cotag.tables.write_edges(cotag.concept_graph(labels=first).edges, graph)
        library.index([], graph=graph)
        found["--graph, learned on the first half"] = scores_of(library).values
    with scratch_copy() as library:
        library.label(first)
        found["labels of the first half"] = scores_of(library).values
    before, rows = mean_ap(labels[HALF:], raw.values[HALF:]), []
    for name, scores in found.items():
        ap, likely = mean_ap(labels[HALF:], scores[HALF:]), scores[HALF:] > 0.1
        said, truth = scores[HALF:][likely], labels[HALF:][likely]
        bins = np.array_split(np.argsort(said), 10)
        error = np.mean([abs(said[part].mean() - truth[part].mean()) for part in bins])
        rows.append([name, ap, f"{ap / before - 1:+.1%}", float(error)])
    table("On the second half", ["given", "MAP", "gain over raw", "calibration error"], rows)


def tags(library, raw, labels):
    tagged = np.zeros(labels.shape)
    for row, item in enumerate(library.items()):
        tagged[row, [raw.concepts.index(tag.concept) for tag in item.tags]] = 1
    cuts = np.quantile(raw.values, np.linspace(0.9, 0.999, 100))
    return [
        ["tags that are right", f"{labels[tagged == 1].mean():.0%}"],
        ["true labels that are tagged", f"{tagged[labels == 1].mean():.0%}"],
        ["macro F1 of the tags", macro_f1(labels, tagged)],
        [
            "of raw scores at their best threshold",
            max(macro_f1(labels, raw.values > c) for c in cuts),
        ],
    ]


def corrections(raw, refined, labels):
    """Ten labels on each concept's top results, and AP on the other items."""
    top, unjudged = np.argsort(-refined.values, axis=0)[:10], labels.copy()
    with scratch_copy() as library:
        for (_, column), row in np.ndenumerate(top):
            library.judge(raw.ids[int(row)], raw.concepts[column], labels[row, column] == 1)
            unjudged[row, column] = np.nan
        after = scores_of(library).values
    return [
        [
            "MAP of unjudged items before ten corrections a concept",
            mean_ap(unjudged, refined.values),
        ],
        ["after them", mean_ap(unjudged, after)],
    ]


def presence(library, raw, labels):
    emptied = []
    for name, column in zip(raw.concepts, labels.T, strict=True):
        with scratch_copy() as without:
            without.remove(COCO / "images" / id for id in raw.ids.filter(column == 1))
            emptied.append(not without.search(name))
    missed = [not library.search(name) for name in raw.concepts]
    return [
        [
            "searches that are empty once the concept's photos are removed",
            f"{np.mean(emptied):.1%}",
        ],
        ["with its photos in", f"{np.mean(missed):.1%}"],
    ]


with Library(FOLDER) as library:
    library.index(COCO / "images", lexicon=COCO / "concepts.txt")
    raw, refined = scores_of(library, raw=True), scores_of(library)
    labels = align_labels(read_labels(COCO / "labels.csv"), raw)
    library.close()
    steps(library, raw, labels)
    learning(raw, refined, labels)
    rows = tags(library, raw, labels) + corrections(raw, refined, labels)
    table("Tags, corrections and absence", ["", "measured"], rows + presence(library, raw, labels))
