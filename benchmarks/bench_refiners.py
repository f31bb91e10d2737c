"""The papers' methods at the first paper's size, against literal loops and scikit-learn.

Name parts as arguments to run only those: diffusion, files, learners, accuracy. The part
`full_rbf` takes minutes, and runs only when it is named.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import scale
from sklearn.svm import SVC, LinearSVC

import cotag
from benchmarks.score_tables import NOISE, frame, real, resampled
from benchmarks.timing import COTAG, DATA, best_of, run, table
from cotag.learning.logistic import fit_logistic, sigmoid
from cotag.learning.rbf import fit_rbf_svms
from cotag.learning.svm import fit_linear_svms
from cotag.metrics import mean_average_precision
from tests.context import literal

ITEMS = 79_484
RBF_ITEMS = 12_000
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
        for kind, repeats in (("parquet", 7), ("csv", 1)):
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


def standardised(scores):
    return scale(scores.astype(float)).astype(np.float32)


def races(title, *entries):
    rows = []
    for method, peer, items, count in entries:
        logits, labels = resampled(items)
        features = (sigmoid(logits) * 15).astype(int) if method == "nb" else standardised(logits)
        # The peer's concepts are spread evenly from the rare to the common.
        taught = [concept for concept in labels.sum(axis=0).argsort() if labels[:, concept].any()]
        some = labels[:, [part[len(part) // 2] for part in np.array_split(taught, count)]]
        theirs = best_of(partial(loop, peer, features, some, features), 1)[0] * len(taught) / count
        train = {"train_scores": logits, "train_labels": labels, "halves": False}
        ours, _ = best_of(partial(cotag.refine, logits, method=method, **train), 1)
        rows.append([method, f"{items:,}", type(peer).__name__, count, theirs, ours, theirs / ours])
    table(title, ["method", "rows", "peer", "its concepts", "peer, s", "cotag, s", "faster"], rows)


def learners():
    races(
        "Fit and apply, all concepts",
        ("nb", CategoricalNB(), ITEMS, 4),
        ("logistic", LogisticRegression(C=0.1), ITEMS, 8),
        ("svm-linear", LinearSVC(C=0.01), ITEMS, 2),
        ("svm-rbf", SVC(), RBF_ITEMS, 6),
    )
    logits, labels = resampled(ITEMS)
    features, some = standardised(logits), labels[:, labels.any(axis=0)][:, ::100]
    model, gaps = fit_logistic(features, some, 0.1), []
    for weights, bias, column in zip(model.weights.T, model.bias, some.T, strict=True):
        peer = LogisticRegression(C=0.1, tol=1e-7, max_iter=1000).fit(features, column)
        ours, theirs = (
            w @ w / 2
            + 0.1 * np.logaddexp(0, (1 - 2 * column) * (features @ w + b)).sum(dtype=float)
            for w, b in ((weights, bias), (peer.coef_[0], peer.intercept_))
        )
        gaps.append(ours / theirs - 1)
    header = ["concepts", "largest excess over scikit-learn's at tol=1e-7"]
    table("Logistic regression's objective", header, [[len(gaps), f"{max(gaps):+.4%}"]])


def full_rbf():
    races("The RBF SVM at full size", ("svm-rbf", SVC(), ITEMS, 4))


def accuracy():
    rows, random = [], np.random.default_rng(0)
    for name, step in (("corel5k-siglip", 32), ("coco-svm", 12), ("desed-frames", 1)):
        scores, labels = real(name)
        scores, cut = standardised(scores), len(scores) * 2 // 3
        labels = labels[:, labels[:cut].any(axis=0) & labels[cut:].any(axis=0)][:, ::step]
        drawn = random.choice(cut, RBF_ITEMS, replace=cut < RBF_ITEMS)
        noise = random.standard_normal(scores[drawn].shape, np.float32) * NOISE * (cut < RBF_ITEMS)
        train = scores[drawn] + noise, labels[drawn]
        test = slice(cut, None, 1 + (len(scores) - cut) // RBF_ITEMS)
        decisions = [
            loop(LinearSVC(C=0.01), *train, scores[test]),
            fit_linear_svms(*train, 0.01).decision(scores[test]),
            loop(SVC(), *train, scores[test]),
            fit_rbf_svms(*train).decision(scores[test]),
        ]
        maps = [f"{mean_average_precision(labels[test], each):.4f}" for each in decisions]
        rows.append([name, labels.shape[1], *maps])
    header = ["set", "concepts", "LinearSVC", "svm-linear", "SVC", "svm-rbf"]
    table("MAP of the SVMs on real scores, without fusion", header, rows)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("diffusion", "files", "learners", "accuracy"):
        globals()[name]()
