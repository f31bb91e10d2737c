"""`auto` on the test halves of the real score tables: its gains, its floors, and its cost."""

import sys
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product

import numpy as np
import polars as pl
from scipy.special import logit, softmax

import cotag
from benchmarks.score_tables import resampled
from benchmarks.timing import DATA, best_of, table, time_and_memory
from cotag.metrics import mean_average_precision

ZERO_SHOT = "coco-siglip", "corel5k-siglip"
TRAINED = "coco-svm", "corel5k-svm", "jamendo-vggish", "jamendo-ensemble", "voc-yolo"
SETS = *ZERO_SHOT, *TRAINED, "desed-frames"
DRAWS, SMALL_DRAWS = 20, 300
DRAWN_ROWS = 1000
TRAIN_ITEMS, ITEMS, PEER_CONCEPTS = 40_000, 79_484, 12


@dataclass(frozen=True)
class Half:
    scores: np.ndarray
    labels: np.ndarray
    about: dict
    """Any groups and times."""

    def rows(self, rows):
        about = {name: values[rows] for name, values in self.about.items()}
        return Half(self.scores[rows], self.labels[rows], about)

    def columns(self, columns):
        return Half(self.scores[:, columns], self.labels[:, columns], self.about)


@cache
def half(name, which, embeddings=False):
    stem = DATA / "scores" / name / which
    frame, labels = (pl.read_parquet(f"{stem}.{kind}.parquet") for kind in ("scores", "labels"))
    about = {
        f"{key}s": frame[key].rank("dense").to_numpy() for key in ("group", "time") if key in frame
    }
    if embeddings:
        about["embeddings"] = np.load(f"{stem}.embeddings.npy")
    scores = frame.drop("id", "group", "time", strict=False)
    return Half(scores.to_numpy(), labels[scores.columns].to_numpy(), about)


def refine(test, train=None):
    if train is None:
        return cotag.refine(test.scores, **test.about)
    known = {"scores": train.scores, "labels": train.labels, **train.about}
    return cotag.refine(test.scores, **test.about, **{f"train_{k}": v for k, v in known.items()})


def gain(test, refined):
    before, after = (mean_average_precision(test.labels, s) for s in (test.scores, refined))
    return 100 * (after / before - 1)


def calibration_error(test, refined):
    """Over ten equal-count bins of the scores above 0.1."""
    scores, labels = refined[refined > 0.1], test.labels[refined > 0.1]
    bins = np.array_split(scores.argsort(), 10)
    return np.mean([abs(scores[part].mean() - labels[part].mean()) for part in bins])


def gains():
    rows = []
    for name, embeddings in [(name, False) for name in SETS] + [(name, True) for name in ZERO_SHOT]:
        train, test = half(name, "train", embeddings), half(name, "test", embeddings)
        taught, alone = refine(test, train), refine(test)
        blended = not np.array_equal(taught, test.scores)
        rows.append(
            [
                name + " with embeddings" * embeddings,
                f"{mean_average_precision(test.labels, test.scores):.3f}",
                f"{gain(test, alone):+.1f}",
                f"{gain(test, taught):+.1f}",
                f"{calibration_error(test, taught):.3f}" if blended else "left alone",
            ]
        )
    header = ["set", "MAP before", "no labels", "train labels", "calibration error"]
    table("Gain in MAP, percent", header, rows)


def hard_cases(train, test, random):
    """The gain in each case, for one draw."""
    few, more, some = (
        train.rows(np.sort(random.choice(len(train.scores), count, replace=False)))
        for count in (30, 100, DRAWN_ROWS)
    )
    shuffled = replace(some, labels=random.permutation(some.labels))
    five = random.choice(np.flatnonzero(test.labels.any(axis=0)), 5, replace=False)
    narrow = test.columns(five)
    cases = (test, few), (test, more), (test, shuffled), (narrow, some.columns(five)), (narrow,)
    return [gain(case[0], refine(*case)) for case in cases]


def floors():
    rows = []
    for name in SETS:
        train, test = half(name, "train"), half(name, "test")
        draws = [hard_cases(train, test, np.random.default_rng(seed)) for seed in range(DRAWS)]
        rows.append([name, *(f"{d.mean():+.1f} ({d.min():+.1f})" for d in np.transpose(draws))])
    cases = ["30 labelled rows", "100 labelled rows", "shuffled labels", "5 concepts"]
    title = f"Hard cases: mean (and worst) gain of {DRAWS} draws, percent"
    table(title, ["set", *cases, "5 concepts, no labels"], rows)


def small_table(test, softmaxed, random):
    """30 to 400 items, at random or of one subject, and 20 to 120 concepts, at random or akin."""
    logits = test.scores if test.scores.min() < 0 else logit(test.scores.clip(1e-6, 1 - 1e-6))
    subject = random.choice(np.argsort(-test.labels.sum(axis=0))[:10])
    rows = np.flatnonzero((test.labels[:, subject] == 1) | (random.random() < 0.5))
    rows = random.permutation(rows)[: random.choice([30, 50, 100, 200, 400])]
    likeness = np.corrcoef(logits[:400].T)[subject]
    columns = np.argsort(-likeness if random.random() < 0.3 else random.random(len(likeness)))
    whole = Half(softmax(logits, axis=1) if softmaxed else test.scores, test.labels, {})
    return whole.rows(rows).columns(columns[: random.choice([20, 30, 40, 60, 80, 120])])


def small_tables():
    rows = []
    for name, softmaxed in product((*ZERO_SHOT, *TRAINED[:4]), (False, True)):
        random, test = np.random.default_rng(0), half(name, "test")
        draws = (small_table(test, softmaxed, random) for _ in range(SMALL_DRAWS))
        found = np.array([gain(draw, refine(draw)) for draw in draws if draw.labels.any()])
        cells = f"{found.mean():+.1f}", f"{found.min():+.1f}", np.sum(found < -3)
        rows.append([name + ", softmax" * softmaxed, *cells])
    title = f"Small tables without labels: gain in {SMALL_DRAWS} draws, percent"
    table(title, ["set", "mean", "worst", "draws that lose over 3"], rows)


def large_job():
    (train, labels), (scores, _) = resampled(TRAIN_ITEMS), resampled(ITEMS, seed=1)
    cotag.refine(scores, train_scores=train, train_labels=labels)


def cost():
    from sklearn.linear_model import LogisticRegression

    (train, labels), (scores, _) = resampled(TRAIN_ITEMS), resampled(ITEMS, seed=1)
    mean, deviation = train.mean(axis=0), train.std(axis=0)
    x, new = (train - mean) / deviation, (scores - mean) / deviation
    taught = np.flatnonzero(labels.any(axis=0))
    some = labels[:, taught[np.linspace(0, len(taught) - 1, PEER_CONCEPTS, dtype=int)]].T
    loop, _ = best_of(lambda: [LogisticRegression().fit(x, y).predict_proba(new) for y in some], 1)
    seconds, peak = time_and_memory(sys.executable, "-m", __spec__.name, "large_job")
    alone, _ = best_of(partial(cotag.refine, scores), 2)
    rows = [
        [
            "scikit-learn's logistic regression, a concept at a time",
            loop * len(taught) / len(some),
            "",
        ],
        ["`auto` with labels, whole process", seconds, peak / 1e9],
        ["`auto` without labels", alone, ""],
    ]
    title = f"Fit {TRAIN_ITEMS:,} × 374 and apply to {ITEMS:,}"
    table(title, ["job", "seconds", "peak GB"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (gains, floors, small_tables, cost, large_job)}
    for name in sys.argv[1:] or ["gains", "floors", "small_tables", "cost"]:
        parts[name]()
