"""All that a library learns without labels, in one piece that can be saved."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats
from cotag.context.embedded.refiner import TEMPER, ContextConcepts, EmbeddedRefiner, LinearScores
from cotag.learning.linear import Linear
from cotag.learning.ridge import ridge_weights

HALF_CENTRE_ITEMS = 20
"""The mean of this many items counts half as a centre; that of a few is mostly themselves."""

LEAST_TO_DIFFUSE = 20
"""Fewer items cannot standardise a column, as diffusion needs."""
ATTRIBUTION_PENALTY = 0.1
"""Relative to a score's mean variance: like concepts share the credit instead of cancelling."""
MOST_ATTRIBUTED = 12
"""The concepts that stand out in an item share the credit; spread over all, it reads as noise."""


@dataclass(frozen=True, eq=False)
class EmbeddingSpread:
    """The point that embeddings lie about, and their root mean square distance from it."""

    centre: Floats
    radius: float

    @classmethod
    def of(cls, embeddings: Floats, usual: Floats | float = 0.0) -> "EmbeddingSpread":
        """The centre of a few is drawn towards the model's `usual` embedding, if that is known."""
        total = embeddings.sum(axis=0, dtype=np.float64) + HALF_CENTRE_ITEMS * usual
        centre = (total / (len(embeddings) + HALF_CENTRE_ITEMS)).astype(np.float32)
        moved = embeddings - centre
        return cls(centre, float(np.sqrt(np.vecdot(moved, moved).mean())) or 1.0)

    def centred(self, embeddings: Floats) -> Floats:
        """The embeddings from the centre, in radii."""
        return (embeddings - self.centre) / self.radius


@dataclass(frozen=True, eq=False)
class PromptLogits:
    """Concepts' `raw` logits, and the mean of those and a second wording's, which is refined."""

    raw: Linear
    blended: Linear


@dataclass(frozen=True, eq=False)
class ContextFit:
    """The refined scores of the concepts that give context, the lexicon first."""

    context: ContextConcepts
    scorers: LinearScores
    refiner: EmbeddedRefiner | None
    """None for a trained model, which has refined its scores itself."""

    def influences(
        self, concept: int | None, scorer: LinearScores, item: Floats, sample: Floats
    ) -> Floats:
        """The log-odds that each concept of the context adds to one item's score, to first order.

        A concept lowers the score by taking a larger share of the item than it usually does, and
        raises or lowers it as far as the scorer, beyond its own logit, follows that concept.
        """
        logits = self.context.logits.decision(sample)
        own, usual = self.context.logits.decision(item), logits.mean(axis=0)
        shares = self.context.weights * np.exp(TEMPER * (np.stack([own, usual]) - own.max()))
        rivalry = np.log1p(np.maximum((shares[1] - shares[0]) / shares[0].sum(), -0.999))
        is_own = np.arange(len(own)) == concept
        unusual = np.argsort(np.where(is_own, -np.inf, usual - own))[:MOST_ATTRIBUTED]
        centred, opinions = (logits - usual)[:, unusual], scorer.linear.decision(sample)[:, 0]
        gram = (centred.T @ centred).astype(np.float64)
        penalty = ATTRIBUTION_PENALTY * gram.diagonal().mean() + 1e-6
        # The concept's own score takes all the credit it can.
        gram -= np.diag(0.999 * penalty * is_own[unusual])
        following = np.zeros_like(own)
        following[unusual] = ridge_weights(gram, centred.T @ opinions, penalty)
        return np.asarray(scorer.on_level * rivalry + following * (own - usual))


def fit_zero_shot(logits: Linear, own: int, sample: Floats, graph: Floats | None) -> ContextFit:
    """Learn from a sample of embeddings; the first `own` of the `logits` are the lexicon's."""
    context = ContextConcepts.of(logits, own)
    refiner = EmbeddedRefiner.learn(context, sample)
    scorers = _diffused(refiner.scorers(logits, sample), context, sample, graph)
    return ContextFit(context, scorers, refiner)


def fit_trained(columns: list[int], own: int, sample: Floats, graph: Floats | None) -> ContextFit:
    """The same for a trained model, whose embedding is its raw logits and then its refined ones."""
    raw, refined = np.split(np.eye(sample.shape[1], dtype=np.float32), 2, axis=1)
    bias = np.zeros(len(columns), np.float32)
    context = ContextConcepts.of(Linear(raw[:, columns], bias), own)
    scorers = _diffused(
        LinearScores.plain(Linear(refined[:, columns], bias)), context, sample, graph
    )
    return ContextFit(context, scorers, None)


def _diffused(
    scorers: LinearScores, context: ContextConcepts, sample: Floats, graph: Floats | None
) -> LinearScores:
    if graph is None or len(sample) < LEAST_TO_DIFFUSE:
        return scorers
    return scorers.diffused(graph, scorers.log_odds(sample, context.levels(sample)))
