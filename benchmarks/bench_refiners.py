"""The papers' methods at the first paper's size, against literal loops and scikit-learn.

Name parts as arguments to run only those: diffusion, files, learners, accuracy.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import scale
from sklearn.svm import SVC, LinearSVC

import cotag
from benchmarks.score_tables import frame, real, resampled
from benchmarks.timing import COTAG, DATA, best_of, run, table
from cotag.learning import svm
from cotag.learning.logistic import fit_logistic, sigmoid
from cotag.metrics import mean_average_precision
from tests.context import literal

ITEMS = 79_484
SVC_ITEMS = 10_000
POLARS = "import sys, polars; polars.read_{0}(sys.argv[1]).write_{0}(sys.argv[2])"


def diffusion():
    logits, labels = resampled(ITEMS)
    scores = sigmoid(logits)
    reference = np.load(DATA / "reference" / "dasd" / "published_program.npz")
    graph = reference["graph"]
    kernel, dasd = graph.astype(np.float32), partial(cotag.refine, method="dasd")
    loop, expected = best_of(lambda: literal.diffusion(scores, {1: graph})[0], 1)
    bare, _ = best_of(lambda: (scores.T @ scores, scores @ kernel), 5)
    calls = {
        "probabilities, graph given": lambda: dasd(scores, graph=graph),
        "logits, graph given": lambda: dasd(logits, graph=graph),
        "graph from the scores": lambda: dasd(scores),
        "graph from as many labels": lambda: dasd(scores, train_scores=scores, train_labels=labels),
    }
    times = {name: best_of(call, 5)[0] for name, call in calls.items()}
    table(
        f"DASD through `cotag.refine`: literal loop {loop:.3g} s, two bare products {bare:.3g} s",
        ["input", "seconds", "faster than the loop", "times the products"],
        [[name, seconds, loop / seconds, seconds / bare] for name, seconds in times.items()],
    )
    gaps = {
        f"{method} and the authors' program": reference[method]
        - cotag.refine(reference["scores"], method=method, graph=graph)
        for method in ("sd", "dasd")
    } | {"dasd and the literal loop above": dasd(scores, graph=graph) - expected}
    rows = [[name, float(abs(gap).max())] for name, gap in gaps.items()]
    table("Agreement", ["between", "largest difference"], rows)


def files():
    scores, rows = frame(sigmoid(resampled(ITEMS)[0])), []
    with tempfile.TemporaryDirectory() as folder:
        for kind, repeats in (("parquet", 5), ("csv", 2)):
            source, out = Path(folder, f"in.{kind}"), Path(folder, f"out.{kind}")
            getattr(scores, f"write_{kind}")(source)
            peer, ours = (
                best_of(partial(run, *command, out), repeats)[0]
                for command in (
                    [sys.executable, "-c", POLARS.format(kind), source],
                    [*COTAG, "refine", source, "--method", "dasd", "-o"],
                )
            )
            rows.append([kind, peer, ours, ours / peer])
    header = ["format", "Polars reads and writes, s", "cotag, s", "times Polars"]
    table("`cotag refine --method dasd`, as whole processes", header, rows)


def loop(peer, features, labels, test):
    """A scikit-learn model for each concept, fitted and applied."""
    decide = getattr(peer, "decision_function", None) or peer.predict_log_proba
    return np.transpose([peer.fit(features, column) and decide(test) for column in labels.T])


def learners():
    logits, labels = resampled(ITEMS)
    standard, binned = (
        scale(logits.astype(float)).astype(np.float32),
        (sigmoid(logits) * 15).astype(int),
    )
    taught, rows = np.flatnonzero(labels.any(axis=0)), []
    for method, peer, features, count in (
        ("nb", CategoricalNB(), binned, 4),
        ("logistic", LogisticRegression(C=0.1), standard, 10),
        ("svm-linear", LinearSVC(C=0.01), standard, 2),
        ("svm-rbf", SVC(), standard[:SVC_ITEMS], 4),
    ):
        some = labels[: len(features), taught[np.linspace(0, len(taught) - 1, count, dtype=int)]]
        theirs, _ = best_of(partial(loop, peer, features, some, features), 1)
        theirs *= len(taught) / count * ITEMS / len(features)
        train = {"train_scores": logits, "train_labels": labels, "halves": False}
        ours, _ = best_of(partial(cotag.refine, logits, method=method, **train), 1)
        part = f"{count} concepts, {len(features):,} rows"
        rows.append([method, type(peer).__name__, part, round(theirs), ours, round(theirs / ours)])
    header = ["method", "peer", "peer timed on", "peer, s", "cotag, s", "faster"]
    table("Fit and apply, all concepts", header, rows)

    some = labels[:, taught[::60]]
    model, gaps = fit_logistic(standard, some, 0.1), []
    for weights, bias, column in zip(model.weights.T, model.bias, some.T, strict=True):
        peer = LogisticRegression(C=0.1, tol=1e-7, max_iter=1000).fit(standard, column)
        ours, theirs = (
            w @ w / 2
            + 0.1 * np.logaddexp(0, (1 - 2 * column) * (standard @ w + b)).sum(dtype=float)
            for w, b in ((weights, bias), (peer.coef_[0], peer.intercept_))
        )
        gaps.append(ours / theirs - 1)
    header = ["concepts", "largest excess over scikit-learn's at tol=1e-7"]
    table("Logistic regression's objective", header, [[len(gaps), f"{max(gaps):+.4%}"]])


def accuracy():
    rows = []
    for name, step in (("corel5k-siglip", 8), ("corel5k-svm", 6), ("coco-svm", 2)):
        scores, labels = real(name)
        standard, cut = scale(scores.astype(float)).astype(np.float32), len(scores) * 2 // 3
        labels = labels[:, labels[:cut].any(axis=0) & labels[cut:].any(axis=0)][:, ::step]
        train, test = (standard[:cut], labels[:cut]), standard[cut:]
        decisions = [
            loop(LinearSVC(C=0.01), *train, test),
            svm.fit_linear_svms(*train, 0.01).decision(test),
            loop(SVC(), *train, test),
            svm.fit_rbf_svms(*train).decision(test),
        ]
        with patch.multiple(svm, EXACT_ROWS=0, LANDMARKS=cut // 4):
            decisions.append(svm.fit_rbf_svms(*train).decision(test))
        maps = [f"{mean_average_precision(labels[cut:], each):.4f}" for each in decisions]
        rows.append([name, labels.shape[1], *maps])
    header = ["set", "concepts", "LinearSVC", "svm-linear", "SVC", "svm-rbf", "approximated"]
    table("MAP of the SVMs on real scores, without fusion", header, rows)


if __name__ == "__main__":
    for part in (diffusion, files, learners, accuracy):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
