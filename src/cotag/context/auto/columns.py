"""Putting the concepts' scores on one scale, whatever the detector gave."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats
from cotag.context.moments import Moments
from cotag.context.scaling import Standardiser
from cotag.errors import CotagError
from cotag.learning.logistic import sigmoid

NO_MARGIN = 1e-30, 2.0**-25
"""How far a probability is kept from 0 and from 1 in a table that reaches neither."""
SATURATION = 8
"""Log-odds beyond which float32 probabilities begin to tie."""


@dataclass(frozen=True, eq=False)
class ScoreScale:
    """Standardised log-odds. Scores within 0–1 are probabilities; others are taken as they are."""

    margins: tuple[float, float] | None
    """For probabilities, what is added to p and to 1 − p before their logarithms are taken."""
    standard: Standardiser

    @classmethod
    def of(cls, scores: Floats) -> "ScoreScale":
        margins = None
        if scores.min() >= 0 and scores.max() <= 1:
            margins = _margin(scores, NO_MARGIN[0]), _margin(1 - scores, NO_MARGIN[1])
        return cls(margins, Standardiser.of(_log_odds(scores, margins)))

    def standardised(self, scores: Floats) -> Floats:
        return self.standard.apply(_log_odds(scores, self.margins))

    def restored(self, standardised: Floats) -> Floats:
        """Scores of the kind the detector gave."""
        log_odds = standardised * self.standard.deviation + self.standard.mean
        return log_odds if self.margins is None else probabilities(log_odds)


def probabilities(log_odds: Floats) -> Floats:
    """The logistic function, slowed near 1 so that confident items keep their order."""
    result, is_sure = sigmoid(log_odds), log_odds > SATURATION
    result[is_sure] = sigmoid(SATURATION + np.log1p(log_odds[is_sure] - SATURATION))
    return result


def whitening(centred: Floats, shrinkage: float) -> Floats:
    """(C + λI)^(−½) for the columns' covariance C, with λ `shrinkage` times their mean variance."""
    variances, axes = np.linalg.eigh(Moments.of(centred).scatter / len(centred))
    variances = np.maximum(variances, 0)
    matrix: Floats = axes / np.sqrt(variances + (shrinkage * variances.mean() or 1)) @ axes.T
    return matrix.astype(np.float32)


def unit_rows(vectors: Floats) -> Floats:
    """Each row divided by its length; a row of zeros stays."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[:, None]
    units: Floats = vectors / np.where(lengths > 0, lengths, 1)
    return units


def _margin(distances: Floats, least: float) -> float:
    """An exact 0 stands for something below the smallest value that the detector reports."""
    if distances.min() > 0:
        return least
    return max(float(distances.min(where=distances > 0, initial=1)), least)


def _log_odds(scores: Floats, margins: tuple[float, float] | None) -> Floats:
    if margins is None:
        return scores
    within = np.clip(scores, 0, 1)
    if np.count_nonzero(within != scores) > scores.size / 2:
        raise CotagError("the refiner learned from probabilities, but these scores lie outside 0–1")
    odds: Floats = (within + margins[0]) / (1 - within + margins[1])
    return np.log(odds, out=odds)
