"""Whether a blend ranks held-out items better than the result without labels does."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.metrics.precision import average_precision
from cotag.metrics.significance import t_test

FEW_CONCEPTS = 5
"""With no more than this, half of the expected gain must be sure."""
FEWEST_FOLDS = 3
"""That hold a positive."""
LEAST_LEAD = 0.25
"""How far a ranking's MAP must surely lead that of its own reverse, to be more than chance."""


@dataclass(frozen=True)
class Gain:
    """A relative change in mean average precision, with its 95% confidence interval."""

    expected: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.expected:+.1%} (95% interval {self.low:+.1%} to {self.high:+.1%})"


@dataclass(frozen=True, eq=False)
class HeldOutEvidence:
    """What the labels showed on held-out items."""

    items: int
    concepts: int
    """That have a positive."""
    beats_chance: bool
    over_unlabelled: Gain | None
    """Against the result without labels: what decides."""
    over_scores: Gain | None

    @property
    def shows_gain(self) -> bool:
        """Whether the gain is sure; among few concepts a fluke costs more, so it must be surer."""
        gain, sure_share = self.over_unlabelled, min(FEW_CONCEPTS / max(self.concepts, 1), 1) / 2
        return self.beats_chance and gain is not None and gain.low > sure_share * abs(gain.expected)


def held_out_gain(labels: Floats, before: Floats, after: Floats, folds: Ints) -> Gain | None:
    """The mean gain of the folds, with Student's interval; None if the labels are too few to tell.

    Items are ranked within their fold. Ranked all together, a rare concept's positive would be
    scored by a model that never saw it and its rivals by models that did, and a gain would look
    like a loss. Folds are also the right sample: they respect groups, and serve a single concept.
    """

    def by_fold(scores: Floats) -> Floats:
        members = (folds == fold for fold in np.unique(folds[(labels == 1).any(axis=1)]))
        return np.array([np.nansum(average_precision(labels[m], scores[m])) for m in members])

    old = by_fold(before)
    if len(old) < FEWEST_FOLDS:
        return None
    gains = (by_fold(after) - old) / old.mean()
    (low, high), _ = t_test(gains)
    return Gain(float(gains.mean()), low, high)


def beats_chance(labels: Floats, scores: Floats, folds: Ints) -> bool:
    """Whether the scores predict the labels at all, as they do not if the labels are misaligned.

    On such labels any ranking is as good as another, and one that merely breaks ties gains.
    """
    lead = held_out_gain(labels, -scores, scores, folds)
    return lead is not None and lead.low > LEAST_LEAD
