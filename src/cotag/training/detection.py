"""Scoring a folder of pictures with a trained model."""

import os
import warnings
from collections.abc import Callable

import numpy as np
import polars as pl

from cotag.errors import CotagError
from cotag.learning.logistic import sigmoid
from cotag.media.walk import MediaPath
from cotag.progress import Progress, silent
from cotag.tables.scores import to_frame
from cotag.tables.table import ScoreTable
from cotag.training.pictures import describe_files, find_pictures, ids_of
from cotag.training.trained_model import TrainedModel


def detect(
    model: str | os.PathLike[str],
    images: str | os.PathLike[str],
    *,
    raw: bool = False,
    progress: Progress = silent,
    report: Callable[[str], None] = warnings.warn,
) -> pl.DataFrame:
    """Score pictures with a trained model: a Polars frame of `id` and each concept's probability.

    Parameters
    ----------
    model : path
        A folder written by `train`.
    images : path
        A folder of pictures, or one picture.
    raw : bool
        Give the scores before the model's refiner.
    progress : callable, optional
        Told the stage, the work done and its total.
    report : callable
        Told why a picture cannot be read; it gets no row. Default: a warning.

    Examples
    --------
    >>> detect("model", "new-photos").sort("rust", descending=True)  # doctest: +SKIP
    """
    trained = TrainedModel(model)
    weights = trained.weights
    files, faults = find_pictures(images)
    read: list[MediaPath] = []
    blocks, done = [], 0
    for chunk in describe_files(files, weights.vocabulary):
        if chunk.files:
            logits = weights.logits(chunk.features)
            blocks.append(sigmoid(logits if raw else weights.refinement(logits)))
        read += chunk.files
        faults += chunk.faults
        done += len(chunk.files) + len(chunk.faults)
        progress("Scoring pictures", done, len(files))
    if not read:
        raise CotagError(f"no picture could be read; the first: {faults[0]}")
    for fault in faults:
        report(f"left out {fault}")
    return to_frame(ScoreTable(ids_of(read), trained.concepts, np.concatenate(blocks)))
