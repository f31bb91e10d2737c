"""`ContextClassifier` beside scikit-learn's multi-label classifiers, on SigLIP's embeddings."""

import sys
import warnings

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain

from benchmarks.timing import DATA, table
from cotag.context import ContextClassifier
from cotag.metrics import f1_score, mean_average_precision

COSTS = 1, 100


def half(name, which):
    folder = DATA / "scores" / name
    labels = pl.read_parquet(folder / f"{which}.labels.parquet").drop("id").to_numpy()
    return np.load(folder / f"{which}.embeddings.npy").astype(np.float32), labels.astype(int)


def rows(name):
    (X, y), (new, truth) = half(name, "train"), half(name, "test")
    seen = y.any(axis=0)  # A chain cannot be fitted to a concept without a positive.
    y, truth = y[:, seen], truth[:, seen]
    for cost in COSTS:
        base = LogisticRegression(C=cost, max_iter=300)
        wrapped = ContextClassifier(OneVsRestClassifier(base)).fit(X, y)
        models = wrapped.estimator_, ClassifierChain(base).fit(X, y), wrapped
        maps = [mean_average_precision(truth, model.predict_proba(new)) for model in models]
        f1s = [np.nanmean(f1_score(truth, model.predict(new))) for model in models]
        yield [name, cost, *maps, *f1s]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Label .* is present in all")
    kinds = "one-vs-rest", "chain", "context"
    header = ["set", "C", *(f"{measure}, {kind}" for measure in ("MAP", "F1") for kind in kinds)]
    names = sys.argv[1:] or ["coco-siglip", "corel5k-siglip"]
    table("On the test half", header, [row for name in names for row in rows(name)])
