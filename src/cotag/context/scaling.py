"""Putting scores on a scale: by column, as a named method reads them, or within each item."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from cotag.arrays import Floats
from cotag.context.items import ScoreSource
from cotag.context.method import require_choice
from cotag.context.moments import Moments
from cotag.learning.logistic import sigmoid

Scale: TypeAlias = Literal["probability", "raw", "standard"]

FEW_ITEMS = 100
"""Fewer margins than this may all lie in 0–1 by chance, so the training scores decide for them."""
FARTHEST = 100
"""Deviations from its mean beyond which a score counts as that far, so that no step overflows."""


@dataclass(frozen=True, eq=False)
class Standardiser:
    """Gives each column of some table mean 0 and, unless it is constant, deviation 1."""

    mean: Floats
    deviation: Floats
    farthest: float = FARTHEST

    @classmethod
    def of(cls, values: Floats) -> "Standardiser":
        # Sums of float64 make a constant column's mean exactly its value.
        mean = values.mean(axis=0, dtype=np.float64).astype(np.float32)
        return cls(mean, _divisor(np.sqrt(np.square(values - mean, dtype=np.float64).mean(axis=0))))

    def apply(self, values: Floats) -> Floats:
        standardised: Floats = (values - self.mean) / self.deviation
        return np.clip(standardised, -self.farthest, self.farthest, out=standardised)


@dataclass(frozen=True, eq=False)
class Scaling:
    """Reads scores as probabilities, as they are, or standardised as the training scores were."""

    scale: Scale
    logits: bool
    """Whether the scores need the logistic function to become probabilities."""
    standard: Standardiser | None

    @classmethod
    def learn(cls, train: ScoreSource, scale: Scale) -> "Scaling":
        """A table wholly within 0–1 holds probabilities; any other holds logits."""
        require_choice("scale", scale, Scale)
        standard = None
        if scale == "standard":
            # Unclipped, because diffusion must stay linear.
            mean, deviation = train.moments.mean.astype(np.float32), train.moments.deviation
            standard = Standardiser(mean, _divisor(deviation), farthest=np.inf)
        return cls(scale, not train.within_unit, standard)

    def adapted(self, table: ScoreSource) -> "Scaling":
        """The same reading of another table."""
        inherited = self.logits and table.shape[0] < FEW_ITEMS
        return replace(self, logits=inherited or not table.within_unit)

    def probabilities(self, scores: Floats) -> Floats:
        """The scores as probabilities, whatever the scale."""
        return sigmoid(scores) if self.logits else scores

    def apply(self, scores: Floats) -> Floats:
        """The scores on this scale."""
        if self.standard is not None:
            return self.standard.apply(scores)
        return self.probabilities(scores) if self.scale == "probability" else scores

    def moments(self, table: ScoreSource) -> Moments:
        """The moments of a table on this scale."""
        if self.standard is not None:
            return table.moments.standardised(self.standard.mean, self.standard.deviation)
        squashed = self.logits and self.scale == "probability"
        return table.sigmoid_moments if squashed else table.moments


def _divisor(deviation: Floats) -> Floats:
    return np.where(deviation > 0, deviation, 1).astype(np.float32)


def standardise_rows(scores: Floats) -> Floats:
    """Give each row mean 0 and deviation 1. A constant row becomes zeros."""
    # Measured from the row's first score, a constant row is exactly zero and not rounding noise.
    centred = scores - scores[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    deviation = np.sqrt(np.mean(centred**2, axis=1, keepdims=True))
    standardised: Floats = centred / np.where(deviation > 0, deviation, 1)
    return standardised


def log_softmax_rows(scores: Floats) -> Floats:
    """The log of each concept's share of its row's total `exp(score)`."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    shares: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shares
