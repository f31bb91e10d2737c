"""The result with labels: a weighted sum of views, as a probability."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.context.auto.samples import REACHES
from cotag.context.auto.unlabelled import ViewInputs
from cotag.context.auto.views import BlendView, learn_views
from cotag.context.auto.weights import CrossFittedWeights, fit_weights, weighted_sum
from cotag.learning.logistic import sigmoid

STEADY_POSITIVES = 100
"""With so many, a concept's own weights hold still enough from fold to fold to count by half."""


@dataclass(frozen=True, eq=False)
class HeldOutOdds:
    """Log-odds for the rows learned from, each without the labels of its fold."""

    within_folds: Floats
    """The blend's: what new items would get, but comparable only within a fold."""
    across_folds: Floats
    """More cautious, and fit to be ranked together."""


@dataclass(frozen=True, eq=False)
class Blend:
    """The views that were chosen, then the windows of neighbours, each with a weight a concept."""

    views: tuple[BlendView, ...]
    reaches: tuple[int, ...]
    weights: Floats
    """(Views + windows + 1) × concepts; the last row is the bias."""
    shares: dict[str, float]
    """For each view and window, its share of the weighted views' deviations."""
    judged: Mask
    """The concepts that had labels; the blend says nothing of the others."""

    @classmethod
    def learn(
        cls,
        inputs: ViewInputs,
        windows: list[Floats],
        labels: Floats,
        folds: Ints,
        graph: Floats | None,
    ) -> tuple["Blend", HeldOutOdds]:
        """The blend and its held-out log-odds. `windows` is empty, or the means for `REACHES`."""
        plain = fit_weights([inputs.base], labels, folds)
        learned = learn_views(inputs, labels, sigmoid(plain.held_out()), folds, graph)
        views, held_out = zip(*learned, strict=True)
        values, reaches = [*held_out, *windows], REACHES[: len(windows)]
        weighing = fit_weights(values, labels, folds)
        weights = weighing.weights
        used = weights.shared != 0
        used[[0, -1]] = True
        names = [view.name for view in views] + [f"neighbours within {n}" for n in reaches]
        sizes = np.abs(weights.shared[:-1]) * [value.std(axis=0).mean() for value in values]
        shares = sizes / (sizes.sum() or 1)
        blend = cls(
            tuple(view for view, kept in zip(views, used, strict=False) if kept),
            tuple(n for n, kept in zip(reaches, used[len(views) :], strict=False) if kept),
            weights.of_concepts.T[used].astype(np.float32),
            {name: float(share) for name, share in zip(names, shares, strict=True) if share},
            np.count_nonzero(~np.isnan(labels), axis=0) > 0,
        )
        return blend, HeldOutOdds(weighing.held_out(), _across_folds(weighing, plain, labels))

    def log_odds(self, inputs: ViewInputs, windows: list[Floats]) -> Floats:
        """Items × concepts, given the means for `reaches`."""
        return weighted_sum([view.values(inputs) for view in self.views] + windows, self.weights)


def _across_folds(blend: CrossFittedWeights, plain: CrossFittedWeights, labels: Floats) -> Floats:
    """Held-out log-odds that lean on the `plain` result as far as a concept's folds disagree.

    A positive is scored by a model that never saw it, and its look-alikes in other folds by models
    that did. That works against it, the more so the fewer folds hold the concept's positives.
    """
    by_fold = np.array(
        [np.sum(labels[blend.folds == f] == 1, axis=0) for f in np.unique(blend.folds)]
    )
    positives = by_fold.sum(axis=0)
    trust = (1 - by_fold.max(axis=0) / np.maximum(positives, 1)).astype(np.float32)
    blended = blend.held_out(positives / (positives + STEADY_POSITIVES))
    log_odds: Floats = trust * blended + (1 - trust) * weighted_sum(
        plain.views, plain.weights.of_concepts.T
    )
    return log_odds
