"""Turning decision values into log-odds, after Platt (1999)."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats
from cotag.learning.logistic import sigmoid

USUAL_SLOPE, SLOPE_FIRMNESS = 1.0, 2.0
"""The mean and precision of a normal prior, which steadies concepts with few positives."""
SMALLEST_SLOPE = 0.05
"""Calibration must never reverse a ranking."""
STEPS = 25


@dataclass(frozen=True, eq=False)
class Calibration:
    """A slope and an offset for each concept."""

    slope: Floats
    offset: Floats

    def __call__(self, scores: Floats) -> Floats:
        return self.slope * scores + self.offset


def fit_calibration(scores: Floats, labels: Floats) -> Calibration:
    """Fit to scores of pictures that were held out.

    Each concept is also given half a positive and half a negative at a score of zero, which keeps
    the offset finite where all labels agree.
    """
    scores = np.vstack([scores, np.zeros_like(scores[:1])])
    labels = np.vstack([labels, np.full_like(labels[:1], 0.5)])
    judged, truth = ~np.isnan(labels), np.nan_to_num(labels)
    rate = truth.sum(axis=0) / judged.sum(axis=0, dtype=np.float32)
    slope, offset = np.full_like(rate, USUAL_SLOPE), np.log(rate / (1 - rate))
    for _ in range(STEPS):
        chance = sigmoid(slope * scores + offset)
        error, weight = (chance - truth) * judged, chance * (1 - chance) * judged
        # About the weighted mean score, Newton's steps for slope and offset are independent.
        mass = weight.sum(axis=0) + 1e-6
        centre = np.sum(weight * scores, axis=0) / mass
        centred = scores - centre
        gradient = np.sum(error * centred, axis=0) + SLOPE_FIRMNESS * (slope - USUAL_SLOPE)
        curvature = np.sum(weight * centred**2, axis=0) + SLOPE_FIRMNESS
        step = np.clip(-gradient / curvature, np.maximum(SMALLEST_SLOPE - slope, -0.5), 0.5)
        slope = slope + step
        offset = offset - np.clip(error.sum(axis=0) / mass, -1, 1) - centre * step
    return Calibration(slope, offset)
