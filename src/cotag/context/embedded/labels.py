"""Learning one concept from labels: a few corrections, a few examples, or a full set."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.embedded.fit import ContextFit, EmbeddingSpread
from cotag.context.embedded.refiner import LinearScores
from cotag.learning.blocks import row_blocks
from cotag.learning.linear import Linear
from cotag.learning.logistic import sigmoid

# Prior deviations of what labels may change: the weight along any direction (in log-odds a
# radius), the slope of the unlabelled score, and the bias.
DIRECTION_PRIOR, SLOPE_PRIOR, BIAS_PRIOR = 2.0, 0.25, 1.0
ANCHORS = 512
ANCHOR_WEIGHT = 0.1
"""Unjudged items vote for their present scores, so that a run of yeses does not tag everything."""
YESES_A_NO = 20
"""Yeses weigh at most this much for each no, and this much alone: more only outvote the anchors."""
MOST_OF_A_KIND = 2048
# Log-odds from the likeness to a concept's examples, 1 being that of an example to itself.
EXAMPLE_SLOPE, EXAMPLE_BIAS = 10.0, -4.0
NAME_SUFFICES = 0.25
"""A name that gives its examples this mean probability needs no help from them."""


Load = Callable[[Ints], tuple[Floats, Floats]]
"""Gives the embeddings and levels of some rows."""


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """The labels, 1 or 0, of some rows. A concept that `is_new` may have a meaningless name."""

    rows: Ints
    labels: Floats
    is_new: bool

    def learned(self, prior: LinearScores, fit: ContextFit, load: Load) -> LinearScores:
        """The concept's scorer, given the one that it has without labels."""
        examples = self.rows[self.labels == 1][:MOST_OF_A_KIND]
        if self.is_new and len(examples):
            prior = _with_examples(prior, fit.spread, *load(examples))

        def log_odds(rows: Ints) -> Floats:
            blocks = [prior.log_odds(*load(rows[block])) for block in row_blocks(len(rows))]
            return np.concatenate([np.empty((0, 1), np.float32), *blocks])[:, 0]

        chosen, weights = _informative(log_odds(self.rows), self.labels)
        if len(examples):
            share = YESES_A_NO * (1 + np.sum(self.labels == 0)) / self.labels.sum()
            weights[self.labels[chosen] == 1] *= min(share, 1)
        anchors = np.setdiff1d(fit.rows[:: 1 + len(fit.rows) // ANCHORS], self.rows)
        return _corrected(
            prior,
            fit.spread,
            *load(np.append(self.rows[chosen], anchors)),
            targets=np.append(self.labels[chosen], sigmoid(log_odds(anchors))),
            weights=np.append(weights, np.full(len(anchors), ANCHOR_WEIGHT)),
        )


def _informative(log_odds: Floats, labels: Floats) -> tuple[Ints, Floats]:
    """A bounded choice of labelled items, with weights that make it stand for them all.

    Of each kind, those that the scores get most wrong are all kept, and the rest thinned evenly.
    """
    chosen, weights = [], []
    for kind, sign in ((1, 1), (0, -1)):
        members = np.flatnonzero(labels == kind)
        hard, easy = np.split(members[np.argsort(sign * log_odds[members])], [MOST_OF_A_KIND // 2])
        thinned = easy[:: 1 + len(easy) // (MOST_OF_A_KIND // 2)]
        chosen += [hard, thinned]
        weights += [np.ones(len(hard)), np.full(len(thinned), len(easy) / max(len(thinned), 1))]
    return np.concatenate(chosen), np.concatenate(weights)


def _with_examples(
    named: LinearScores, spread: EmbeddingSpread, embeddings: Floats, levels: Floats
) -> LinearScores:
    """A first scorer for a new concept: its name's, as far as that knows these positive examples.

    For the rest, as with a pet's name, it is the likeness to them.
    """
    centroid = spread.centred(embeddings).mean(axis=0)
    # Examples of a concept have little in common when they are many, and it counts for more.
    length = max(float(np.linalg.norm(centroid)), 1e-6)
    direction = EXAMPLE_SLOPE * centroid / length**1.5 / spread.radius
    alike = LinearScores.plain(
        Linear(direction[:, None], EXAMPLE_BIAS - spread.centre @ direction[:, None])
    )
    trust = min(sigmoid(named.log_odds(embeddings, levels)).mean() / NAME_SUFFICES, 1)
    return LinearScores.from_matrix(trust * named.matrix + (1 - trust) * alike.matrix)


def _corrected(
    prior: LinearScores,
    spread: EmbeddingSpread,
    embeddings: Floats,
    levels: Floats,
    *,
    targets: Floats,
    weights: Floats,
) -> LinearScores:
    """The most probable logistic model of one concept's targets, around its `prior` scorer.

    Its log-odds are calibrated where labels are many, and stay near the prior where they are few.
    """
    from scipy.optimize import minimize

    before = prior.log_odds(embeddings, levels)[:, 0]
    design = np.column_stack([
        DIRECTION_PRIOR * spread.centred(embeddings),
        SLOPE_PRIOR * before,
        np.full_like(before, BIAS_PRIOR),
    ])  # fmt: skip

    def loss_and_gradient(change: Floats) -> tuple[float, Floats]:
        log_odds = (before + design @ change.astype(np.float32)).astype(np.float64)
        loss = weights @ (np.logaddexp(0, log_odds) - targets * log_odds)
        errors = (weights * (sigmoid(log_odds) - targets)).astype(np.float32)
        return loss + change @ change / 2, errors @ design + change

    start = np.zeros(design.shape[1])
    change = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=1e-6).x
    direction = DIRECTION_PRIOR * change[:-2] / spread.radius
    added = np.append(direction, [BIAS_PRIOR * change[-1] - spread.centre @ direction, 0])
    return LinearScores.from_matrix((1 + SLOPE_PRIOR * change[-2]) * prior.matrix + added[:, None])
