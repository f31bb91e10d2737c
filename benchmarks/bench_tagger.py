"""What each step of the fitted tagger adds, and how it does on concepts that it never saw."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from benchmarks.timing import table
from cotag.context.moments import Moments
from cotag.context.papers.diffusion import diffuse
from cotag.context.tagger import fitting
from cotag.context.tagger.evidence import Views
from cotag.context.tagger.graph import LabelGraph
from cotag.context.tagger.model import SHARED_TRAITS, shipped_tagger
from cotag.learning.blocks import serial_blas
from cotag.learning.logistic import sigmoid
from cotag.library.scoring.fitted import hit_cutoff
from cotag.metrics import average_precision
from fit_tagger.corpus import corpus_of, phrases_of, read_queries, training_labels
from fit_tagger.measures import macro_f1, precision_and_recall, recall_at
from fit_tagger.pictures import views_of

LABELLED = training_labels()
CORPUS = corpus_of(LABELLED)
TEXTS = shipped_tagger().texts
IS_FRAME = np.array([name.startswith(("tags/frames", "videos")) for name in LABELLED.pictures])
IS_PHOTO = np.array([name.startswith("photos") for name in LABELLED.pictures])
MEASURES = ["precision", "recall", "macro F1", "MAP"]
FOLDS = 4


def measured(scores, rows=slice(None), threshold=0):
    """Of concepts × pictures of scores for some rows of the corpus."""
    labels = CORPUS.labels[rows]
    precisions = average_precision(labels, scores.T)[np.nansum(labels, axis=0) >= 2]
    tagged = threshold <= scores.T
    return [*precision_and_recall(labels, tagged), macro_f1(labels, tagged), precisions.mean()]


def steps():
    whole = fitting.fit_appearance(TEXTS, Views.whole(CORPUS.views.embeddings), CORPUS)[2]
    seen = fitting.fit_appearance(TEXTS, CORPUS.views, CORPUS)[2]
    *own, agree, disagree, inform, misinform, implied, implies = fitting.held_out_context(
        seen, CORPUS
    )

    def last_stage(appearance, features):
        return fitting.fit_context(features, appearance, CORPUS)[1]

    positive = [*own, agree, inform, implied, implies]
    found = {
        "shared weights, on the whole picture": whole.shared,
        "+ regions": seen.shared,
        "+ each concept's own correction": seen.log_odds,
        "+ the last stage, without a graph": last_stage(seen, own),
        "+ positive edges": last_stage(seen, positive),
        "+ negative edges: the default": last_stage(seen, [*positive, disagree, misinform]),
        "the default for an item without regions": last_stage(
            whole, fitting.held_out_context(whole, CORPUS)
        ),
    }
    rows = [[name, *measured(scores), log_loss(scores)] for name, scores in found.items()]
    table("Step by step", ["", *MEASURES, "log loss a picture"], rows)
    known = found["+ negative edges: the default"]
    neighbouring_shots(known)
    return seen, known


def log_loss(log_odds, rows=slice(None)):
    losses = np.logaddexp(0, log_odds.T) - CORPUS.labels[rows] * log_odds.T
    return np.nansum(losses) / len(losses)


def neighbouring_shots(known):
    """Each keyframe's log-odds, raised by the probabilities of the keyframes before and after."""
    rows = np.flatnonzero(["@" in name for name in LABELLED.pictures])
    beside = np.zeros((len(known), len(rows)))
    for _, run in groupby(range(len(rows)), lambda at: LABELLED.pictures[rows[at]].split("@")[0]):
        run = list(run)
        padded = np.pad(sigmoid(known[:, rows[run]]), ((0, 0), (1, 1)), "reflect")
        beside[:, run] = (padded[:, :-2] + padded[:, 2:]) / 2 - padded[:, 1:-1]
    scores = {weight: known[:, rows] + weight * beside for weight in (0, 0.5, 1, 2)}
    found = [[weight, *measured(s, rows), log_loss(s, rows)] for weight, s in scores.items()]
    table(f"Neighbouring shots, {len(rows)} keyframes", ["weight", *MEASURES, "log loss"], found)


def adaptation():
    """Fitted on photos alone, and scored on video frames."""
    photos = fitting.Corpus(
        CORPUS.views[np.flatnonzero(IS_PHOTO)],
        *(part[IS_PHOTO] for part in (CORPUS.labels, CORPUS.hints, CORPUS.folds, CORPUS.typical)),
    )
    shared, corrections, seen = fitting.fit_appearance(TEXTS, photos.views, photos)
    context = fitting.fit_context(fitting.held_out_context(seen, photos), seen, photos)[0]
    stages = replace(
        shipped_tagger().regional, shared=shared, corrections=corrections, context=context
    )
    graph, frames = LabelGraph.of(photos.labels), CORPUS.views[np.flatnonzero(IS_FRAME)]
    tagger = replace(shipped_tagger(), regional=stages, graph=graph)
    alone, refined = sigmoid(tagger.appearance(frames).log_odds), sigmoid(tagger.known(frames)[0])
    edges = graph.correlation * (graph.correlation >= np.sort(graph.correlation)[:, -6:-5])
    edges = np.maximum(edges, edges.T)

    def diffused(scores, adapt):
        return diffuse(edges, Moments.of(scores.T).gram if adapt else None)[0].T @ scores

    found = {
        "no graph": alone,
        "SD": diffused(alone, False),
        "DASD, adapted to the frames": diffused(alone, True),
        "the tagger's last stage": refined,
        "the tagger's last stage, then DASD": diffused(refined, True),
    }
    rows = [[name, *measured(scores, IS_FRAME, 0.5)] for name, scores in found.items()]
    table(f"From photos to {IS_FRAME.sum()} video frames", ["", *MEASURES], rows)


def unseen(seen, known):
    """A quarter of the concepts, and of the queries, is left out of the open stage at a time."""
    phrases, tagger = phrases_of(LABELLED), shipped_tagger()
    own = TEXTS.own
    features = fitting.phrase_features(TEXTS, phrases.logits, CORPUS.views, seen.rivals, known)
    as_unknown = [
        *seen.features[:-SHARED_TRAITS],
        *own.features(),
        *own.support(known[own.related]),
    ]
    queries, asked = [read_queries(kind) for kind in ("photos", "frames")], []
    for first, each in zip((0, len(queries[0].texts)), queries, strict=True):
        views, places = views_of(each.pictures), first + np.arange(len(each.texts))
        scores, rivals = tagger.known(views)
        for column, picture in enumerate(each.pictures):
            if picture in LABELLED.pictures:
                scores[:, column] = known[:, LABELLED.pictures.index(picture)]
        logits = phrases.logits.columns(places)
        asked.append((places, fitting.phrase_features(TEXTS, logits, views, rivals, scores)))

    concepts, answers = np.empty_like(known), [np.empty(q.labels.T.shape) for q in queries]
    for fold in range(FOLDS):
        left_out, hidden = (
            np.arange(n) % FOLDS == fold for n in (len(known), len(phrases.weights))
        )
        corpus = replace(CORPUS, labels=np.where(left_out, np.nan, CORPUS.labels))
        pairs = fitting.lexicon_pairs(TEXTS, seen, known, corpus) + fitting.phrase_pairs(
            features, replace(phrases, labels=np.where(hidden, np.nan, phrases.labels))
        )
        network = pairs.perceptron(fitting.OPEN_PENALTY)
        concepts[left_out] = network(as_unknown)[left_out]
        for answer, (places, found) in zip(answers, asked, strict=True):
            answer[hidden[places]] = network(found)[hidden[places]]
    held_out_concepts(concepts.T)
    free_text([each.labels for each in queries], [answer.T for answer in answers])


def held_out_concepts(scores):
    labels, positives = CORPUS.labels, np.nansum(CORPUS.labels, axis=0)
    each = [recall_at(0.8, labels[:, at], scores[:, at]) for at in np.flatnonzero(positives >= 2)]
    rare = positives < 100
    rows = [
        ["mean over concepts", np.mean(each)],
        [f"one threshold, {rare.sum()} concepts", recall_at(0.8, labels[:, rare], scores[:, rare])],
        ["one threshold, with the commonest too", recall_at(0.8, labels, scores)],
    ]
    table("Concepts without labels", ["", "recall at a precision of 0.8"], rows)


def free_text(labels, scores):
    hits = [each >= [hit_cutoff(column) for column in each.T] for each in scores]
    present = np.concatenate([(each == 1).any(axis=0) for each in labels])
    answered = np.concatenate([each.any(axis=0) for each in hits])
    pooled = (np.concatenate([each.ravel() for each in both]) for both in (labels, hits))
    row = [
        np.nanmean(np.concatenate(list(map(average_precision, labels, scores)))),
        f"{np.mean(~answered[present]):.1%}",
        f"{np.mean(answered[~present]):.1%}",
        *precision_and_recall(*pooled),
    ]
    table("Free text", ["MAP", "present but empty", "absent with hits", *MEASURES[:2]], [row])


if __name__ == "__main__":
    with serial_blas():
        unseen(*steps())
        adaptation()
