"""All that a trained model has learned, from features to refined log-odds."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats
from cotag.context.items import Items, Labels
from cotag.context.method import Method, RefinerModel
from cotag.detectors.classic.ensemble import FusedSVMs
from cotag.detectors.classic.features import Features
from cotag.learning.calibration import Calibration, fit_calibration
from cotag.learning.logistic import sigmoid

SMALLEST_PROBABILITY = 1e-7


@dataclass(frozen=True, eq=False)
class CalibratedRefiner:
    """A refiner of probabilities, whose results are calibrated again."""

    model: RefinerModel
    calibration: Calibration

    @classmethod
    def fit(
        cls, method: Method, logits: Floats, labels: Floats
    ) -> tuple["CalibratedRefiner", Floats]:
        """Learn from held-out log-odds, and refine each row without its own labels.

        The refiner adapts to these rows once, so that a picture's score never depends on which
        others it is scored with.
        """
        items = Items(sigmoid(logits))
        model, held_out = method.cross_fit(items, Labels(np.arange(len(labels)), labels))
        margins = _log_odds(held_out)
        calibration = fit_calibration(margins, labels)
        return cls(model.adapted(items), calibration), calibration(margins)

    def __call__(self, logits: Floats) -> Floats:
        return self.calibration(_log_odds(self.model.apply(Items(sigmoid(logits)))))


@dataclass(frozen=True, eq=False)
class ModelWeights:
    """The vocabulary of visual words, the SVMs, and what follows them."""

    vocabulary: Floats
    ensemble: FusedSVMs
    calibration: Calibration
    refinement: CalibratedRefiner

    def logits(self, features: Features) -> Floats:
        """Pictures × concepts, before refinement."""
        return self.calibration(self.ensemble.fuse(self.ensemble.decisions(features)))


def _log_odds(scores: Floats) -> Floats:
    """The logit, continued past 1, which diffusion can exceed."""
    chance, against = np.maximum([scores, 1 - scores], SMALLEST_PROBABILITY)
    log_odds: Floats = np.log(chance / against)
    return log_odds
