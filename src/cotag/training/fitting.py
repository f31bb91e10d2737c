"""Training the papers' detectors on a folder of labelled pictures."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.method import make_method
from cotag.detectors.classic.ensemble import cross_fit_halves, fit_ensemble, score
from cotag.detectors.classic.features import FEATURES
from cotag.errors import CotagError
from cotag.learning.calibration import fit_calibration
from cotag.learning.logistic import sigmoid
from cotag.metrics.precision import mean_average_precision
from cotag.output import check_new_folder, filling
from cotag.progress import Progress, silent
from cotag.tables.align import some
from cotag.tables.labels import write_labels
from cotag.tables.scores import write_scores
from cotag.tables.table import LabelTable, ScoreTable
from cotag.training.examples import LabelledPictures, find_examples
from cotag.training.pictures import describe_all, ids_of
from cotag.training.trained_model import is_trained_model, save_model
from cotag.training.weights import CalibratedRefiner, ModelWeights

FUSIONS = {"best-four": FEATURES, "three": FEATURES[:3]}


@dataclass(frozen=True)
class TrainingReport:
    """What a model was trained on, and its MAP there with each half scored by the other."""

    pictures: int
    concepts: tuple[str, ...] = field(repr=False)
    raw_map: float
    refined_map: float


def train(
    images: str | os.PathLike[str],
    labels: Any,
    out: str | os.PathLike[str],
    *,
    fusion: str = "best-four",
    method: str = "auto",
    study: str | os.PathLike[str] | None = None,
    test_labels: Any = None,
    progress: Progress = silent,
    report: Callable[[str], None] = warnings.warn,
) -> TrainingReport:
    """Train the papers' detector for each labelled concept, and a refiner, and save them.

    Parameters
    ----------
    images : path
        A folder of pictures.
    labels : frame or path
        Its ids are paths under `images`.
    out : path
        A new folder, or a model to replace.
    fusion : "best-four" or "three"
        Average each concept's best four features, or colour moments, wavelets and visual words.
    method : str
        The refiner, as in `refine`.
    study : path, optional
        Also write a new folder for `cotag study`.
    test_labels : frame or path, optional
        Labels of other pictures, for the study's test half. Default: half of the training ones.
    progress : callable, optional
        Told the stage, the work done and its total.
    report : callable
        Told of all that is left out. Default: a warning.

    Examples
    --------
    >>> train("photos", "labels.csv", "model").refined_map  # doctest: +SKIP
    """
    if fusion not in FUSIONS:
        raise CotagError(f"fusion must be {' or '.join(FUSIONS)}, not {fusion!r}")
    refiner = make_method(method)
    if not is_trained_model(Path(out)):
        check_new_folder(Path(out))
    if study is not None:
        check_new_folder(Path(study))
    elif test_labels is not None:
        raise CotagError("test labels serve only a study folder; name one too")

    examples = find_examples(images, labels, test_labels, report)
    described, vocabulary = describe_all(examples.files, progress)
    for fault in described.faults:
        report(f"left out {fault}")
    examples = examples.only(described.files)
    if unlearnable := examples.unlearnable():
        report(f"nothing is learned without a positive and a negative picture: {some(unlearnable)}")
    truth, rows = examples.labels[: examples.training], np.arange(examples.training)

    every_feature = study is not None
    features = {name: described.features[name] for name in FUSIONS[fusion]}
    held_out = cross_fit_halves(features, truth, every_feature=every_feature, progress=progress)
    ensemble = fit_ensemble(features, truth, rows, every_feature, progress, "Training on all")
    progress("Fitting the refiner", 0, 1)
    calibration = fit_calibration(held_out.decisions[0], truth)
    raw = calibration(held_out.decisions[0])
    refinement, refined = CalibratedRefiner.fit(refiner, raw, truth)
    progress("Fitting the refiner", 1, 1)
    save_model(
        Path(out), examples.concepts, ModelWeights(vocabulary, ensemble, calibration, refinement)
    )

    if study is not None:
        decisions, parts = held_out.decisions, held_out.halves
        if len(examples.files) > len(rows):
            parts = rows, np.arange(len(rows), len(examples.files))
            tested = score(ensemble, features, parts[1], every_feature)
            decisions = np.concatenate([decisions, tested], axis=1)
        _write_study(Path(study), examples, parts, decisions, [*features])
    measured = (mean_average_precision(truth, scores) for scores in (raw, refined))
    return TrainingReport(len(rows), examples.concepts, *measured)


def _write_study(
    folder: Path,
    examples: LabelledPictures,
    parts: Sequence[Ints],
    decisions: Floats,
    features: list[str],
) -> None:
    """Write the fused and each feature's probabilities, calibrated on the train half alone."""
    suffixes = ["scores", *(f"{feature}.scores" for feature in features)]
    calibrations = [
        fit_calibration(layer[parts[0]], examples.labels[parts[0]]) for layer in decisions
    ]
    with filling(folder) as scratch:
        for half, rows in zip(("train", "test"), parts, strict=True):
            ids = ids_of(examples.files)[rows]
            labels = LabelTable(ids, examples.concepts, examples.labels[rows])
            write_labels(labels, scratch / f"{half}.labels.parquet")
            for suffix, layer, calibration in zip(suffixes, decisions, calibrations, strict=True):
                scores = ScoreTable(ids, examples.concepts, sigmoid(calibration(layer[rows])))
                write_scores(scores, scratch / f"{half}.{suffix}.parquet")
