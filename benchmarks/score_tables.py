"""Real score tables, and large ones made from them by resampling rows with noise."""

import numpy as np
import polars as pl

from benchmarks.timing import DATA

NOISE = 0.3
"""In standard deviations of each concept."""


def real(name):
    """The scores and labels of a set's train half, as arrays."""
    scores, labels = (
        pl.read_parquet(DATA / "scores" / name / f"train.{kind}.parquet")
        for kind in ("scores", "labels")
    )
    scores = scores.drop("id", "group", "time", strict=False)
    frames = scores, labels.select(scores.columns)
    return [np.ascontiguousarray(frame.to_numpy(), np.float32) for frame in frames]


def resampled(items, seed=0):
    """SigLIP's logits for Corel's 374 keywords, and their labels."""
    scores, labels = real("corel5k-siglip")
    random = np.random.default_rng(seed)
    rows = random.integers(len(scores), size=items)
    noise = random.standard_normal((items, scores.shape[1]), np.float32)
    return scores[rows] + NOISE * scores.std(axis=0) * noise, labels[rows]


def frame(values, first_id=0):
    """A table with ids."""
    ids = "shot" + pl.int_range(first_id, first_id + len(values), eager=True).cast(pl.String)
    return pl.DataFrame(values).insert_column(0, ids.alias("id"))
