"""Learning one concept from labels: a few corrections, a few examples, or a full set."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.embedded.fit import EmbeddingSpread
from cotag.learning.blocks import row_blocks
from cotag.learning.linear import Linear
from cotag.learning.logistic import sigmoid
from cotag.learning.offset import Corrections, Deviations, fit_corrections

FULL_REACH, SLOPE_PRIOR, BIAS_PRIOR = 2.0, 0.25, 1.0
"""Prior deviations of the weight along any direction (in log-odds a radius), slope and bias."""
ANCHORS = 512
ANCHOR_WEIGHT = 0.1
"""Unjudged items vote for their present scores, so that a run of yeses does not tag everything."""
YESES_PER_NO = 20
"""Yeses weigh at most this much for each no, and this much alone: more only outvote the anchors."""
MOST_OF_A_KIND = 2048
# Log-odds from the likeness to a concept's examples, 1 being that of an example to itself.
# The mean of several is nearer to everything, so the bias falls by their log, up to eight of them.
EXAMPLE_SLOPE, EXAMPLE_BIAS, MOST_EXAMPLES = 11.0, -6.0, 8
NAME_SUFFICES = 0.25
"""A name that gives its examples this mean probability needs no help from them."""


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """The labels, 1 or 0, of some rows. A concept that `is_new` may have a meaningless name."""

    rows: Ints
    labels: Floats
    is_new: bool
    reach: float = FULL_REACH

    def learned(
        self,
        log_odds: Callable[[Ints], Floats],
        embeddings: Callable[[Ints], Floats],
        sample: Ints,
        spread: EmbeddingSpread,
    ) -> Corrections:
        """What these labels change of the `log_odds` that rows have without them.

        The result is calibrated where labels are many, and small where they are few.
        """
        examples = self.rows[self.labels == 1][:MOST_OF_A_KIND]
        first = Corrections.none(len(spread.centre))
        if self.is_new and len(examples):
            first = _from_examples(log_odds(examples), embeddings(examples), spread)

        def before(rows: Ints) -> Floats:
            blocks = (rows[block] for block in row_blocks(len(rows)))
            found = [first.applied(log_odds(some)[:, None], embeddings(some)) for some in blocks]
            return np.concatenate([np.empty((0, 1)), *found], dtype=np.float32)

        chosen, weights = _informative(before(self.rows)[:, 0], self.labels)
        if len(examples):
            share = YESES_PER_NO * (1 + np.sum(self.labels == 0)) / self.labels.sum()
            weights[self.labels[chosen] == 1] *= min(share, 1)
        anchors = np.setdiff1d(sample[:: 1 + len(sample) // ANCHORS], self.rows)
        rows = np.append(self.rows[chosen], anchors)
        start = before(rows)
        targets = np.append(self.labels[chosen], sigmoid(start[len(chosen) :]))
        weights = np.append(weights, np.full(len(anchors), ANCHOR_WEIGHT))
        learned = fit_corrections(
            spread.centred(embeddings(rows)),
            start,
            targets[:, None].astype(np.float32),
            weights[:, None].astype(np.float32),
            # A rejected hit resembles the right ones, so noes alone would drag those down.
            Deviations(self.reach if len(examples) else self.reach / 2, SLOPE_PRIOR, BIAS_PRIOR),
        )
        weights = learned.linear.weights / spread.radius
        linear = Linear(weights, learned.linear.bias - spread.centre @ weights)
        return Corrections(learned.slopes, linear).after(first)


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


def _from_examples(named: Floats, embeddings: Floats, spread: EmbeddingSpread) -> Corrections:
    """A new concept keeps its name's log-odds as far as they know these positive examples.

    For the rest, as with a pet's name, it takes the likeness to them.
    """
    centroid = spread.centred(embeddings).mean(axis=0)
    # Examples of a concept have little in common when they are many, and it counts for more.
    length = max(float(np.linalg.norm(centroid)), 1e-6)
    direction = (EXAMPLE_SLOPE * centroid / length**1.5 / spread.radius)[:, None]
    trust = np.minimum(sigmoid(named).mean(keepdims=True) / NAME_SUFFICES, 1)
    bias = EXAMPLE_BIAS - math.log(min(len(named), MOST_EXAMPLES)) - spread.centre @ direction
    return Corrections(trust, Linear((1 - trust) * direction, (1 - trust) * bias))
