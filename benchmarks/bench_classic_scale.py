"""Time and memory of training as the pictures grow tenfold, on resampled features."""

import sys

import numpy as np

from benchmarks.timing import DATA, table, time_and_memory
from cotag.context.method import make_method
from cotag.detectors.classic.ensemble import cross_fit_halves, fit_ensemble
from cotag.learning.blocks import row_blocks
from cotag.learning.calibration import fit_calibration
from cotag.training.examples import find_examples
from cotag.training.pictures import describe_all
from cotag.training.weights import CalibratedRefiner

REAL_PICTURES = 500


def resampled(values, rows, random):
    """The given rows, each value changed by up to a half."""
    result = np.empty((len(rows), values.shape[1]), values.dtype)
    for block in row_blocks(len(rows)):
        result[block] = values[rows[block]] * (0.5 + random.random(result[block].shape, np.float32))
    return result


def train(pictures):
    coco, random = DATA / "photos" / "coco", np.random.default_rng(0)
    examples = find_examples(coco / "images", coco / "labels.csv", None, print)
    real = describe_all(examples.files[:REAL_PICTURES])[0].features
    rows = random.integers(REAL_PICTURES, size=pictures)
    features = {name: resampled(values, rows, random) for name, values in real.items()}
    labels = examples.labels[rows]
    held_out = cross_fit_halves(features, labels).decisions[0]
    ensemble = fit_ensemble(features, labels, np.arange(pictures))
    logits = fit_calibration(held_out, labels)(held_out)
    return ensemble, CalibratedRefiner.fit(make_method("auto"), logits, labels)


def measure(pictures):
    seconds, peak = time_and_memory(sys.executable, "-m", __spec__.name, pictures)
    return [f"{pictures:,}", seconds, peak / 1e9]


if __name__ == "__main__":
    if sys.argv[1:]:
        train(int(sys.argv[1]))
    else:
        table(
            "Training 80 concepts, with the rotation and the refiner",
            ["pictures", "seconds", "peak memory, GB"],
            [measure(4_000), measure(40_000)],
        )
