"""All that a trained model has learned, from features to refined log-odds."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats
from cotag.context.items import Items, Labels
from cotag.context.method import Method, Model
from cotag.detectors.classic.calibration import Calibration, fit_calibration
from cotag.detectors.classic.ensemble import Ensemble
from cotag.detectors.classic.features import Features

SMALLEST_PROBABILITY = 1e-9


@dataclass(frozen=True, eq=False)
class Refinement:
    """A refiner whose results, on whatever scale it gives them, are turned into log-odds."""

    model: Model
    logarithm: bool
    """Whether the refiner gives something like probabilities."""
    calibration: Calibration

    @classmethod
    def fit(cls, method: Method, logits: Floats, labels: Floats) -> tuple["Refinement", Floats]:
        """Learn from held-out log-odds, and refine each row without its own labels.

        The refiner adapts to these rows once, so that a picture's score never depends on which
        others it is scored with.
        """
        items = Items(logits)
        model, held_out = method.cross_fit(items, Labels(np.arange(len(labels)), labels))
        logarithm = bool(held_out.min() >= 0)
        margins = _margins(held_out, logarithm)
        calibration = fit_calibration(margins, labels)
        return cls(model.adapted(items), logarithm, calibration), calibration(margins)

    def __call__(self, logits: Floats) -> Floats:
        return self.calibration(_margins(self.model.apply(Items(logits)), self.logarithm))


@dataclass(frozen=True, eq=False)
class Weights:
    """The vocabulary of visual words, the SVMs, and what follows them."""

    vocabulary: Floats
    ensemble: Ensemble
    calibration: Calibration
    refinement: Refinement

    def logits(self, features: Features) -> Floats:
        """Pictures × concepts, before refinement."""
        return self.calibration(self.ensemble.fuse(self.ensemble.decisions(features)))


def _margins(scores: Floats, logarithm: bool) -> Floats:
    # Diffusion can pass 1, where a logit would not exist.
    return np.log(np.maximum(scores, SMALLEST_PROBABILITY)) if logarithm else scores
