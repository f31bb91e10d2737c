"""The result with labels: a weighted sum of views, as a probability."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.context.auto.neighbours import REACHES
from cotag.context.auto.unlabelled import Reading
from cotag.context.auto.views import View, learn_views
from cotag.context.auto.weights import fit_weights


@dataclass(frozen=True, eq=False)
class Blend:
    """The views that were chosen, then the windows of neighbours, each with a weight a concept."""

    views: tuple[View, ...]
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
        reading: Reading,
        windows: list[Floats],
        labels: Floats,
        folds: Ints,
        graph: Floats | None,
    ) -> tuple["Blend", Floats]:
        """The blend and its held-out log-odds. `windows` is empty, or the means for `REACHES`."""
        views, held_out = zip(*learn_views(reading, labels, folds, graph), strict=True)
        values, reaches = [*held_out, *windows], REACHES[: len(windows)]
        weights, log_odds = fit_weights(values, labels, folds)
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
        return blend, log_odds

    def log_odds(self, reading: Reading, windows: list[Floats]) -> Floats:
        """Items × concepts, given the means for `reaches`."""
        values = [view.values(reading) for view in self.views] + windows
        total = np.tile(self.weights[-1], (len(reading.own), 1))
        for value, weights in zip(values, self.weights[:-1], strict=True):
            total += value * weights
        return total
