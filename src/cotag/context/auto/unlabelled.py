"""The result without labels, which is also what labels must improve on."""

from dataclasses import dataclass, replace

import numpy as np

from cotag.arrays import Floats
from cotag.context.auto.columns import ScoreScale, unit_rows
from cotag.context.auto.common_factor import reason_to_leave
from cotag.context.auto.self_training import SelfTrained
from cotag.context.items import Items
from cotag.errors import CotagError

ZERO_SHOT_STEP, CAUTIOUS_STEP = 0.2, 0.1
"""The weight of a concept's neighbours in a given graph, against 1 for the concept itself."""


@dataclass(frozen=True, eq=False)
class Reading:
    """Items as every view sees them."""

    own: Floats
    """Standardised scores."""
    base: Floats
    """The result without labels, standardised."""
    embeddings: Floats | None
    """Centred, and of unit length."""


@dataclass(frozen=True, eq=False)
class Unlabelled:
    """How to read a table, and how to refine it when nothing is known but its scores."""

    scale: ScoreScale
    embedding_mean: Floats | None
    reason_to_leave: str | None
    """Why there is no self-training."""
    links: Floats | None
    """A step of diffusion over a given graph."""
    self_trained: SelfTrained | None = None

    @classmethod
    def learn(cls, items: Items, graph: Floats | None) -> "Unlabelled":
        scale = ScoreScale.of(items.scores)
        own = scale.standardised(items.scores)
        mean = None if items.embeddings is None else items.embeddings.mean(axis=0)
        reason = reason_to_leave(own)
        step = CAUTIOUS_STEP if reason else ZERO_SHOT_STEP
        model = cls(scale, mean, reason, None if graph is None else step * links_of(graph))
        if reason:
            return model
        embeddings = model._embeddings(items)
        return replace(model, self_trained=SelfTrained.learn(own, embeddings, scale.standard))

    @property
    def changes_scores(self) -> bool:
        return self.self_trained is not None or self.links is not None

    def read(self, items: Items) -> Reading:
        own, embeddings = self.scale.standardised(items.scores), self._embeddings(items)
        base = own if self.self_trained is None else self.self_trained.apply(own, embeddings)
        return Reading(own, base if self.links is None else base + base @ self.links, embeddings)

    def result(self, items: Items, reading: Reading) -> Floats:
        """Scores of the kind the detector gave."""
        if self.self_trained is not None:
            return self.scale.restored(reading.base)
        if self.links is None:
            return items.scores
        return np.where(self.links.any(axis=0), self.scale.restored(reading.base), items.scores)

    def _embeddings(self, items: Items) -> Floats | None:
        if self.embedding_mean is None:
            return None
        if items.embeddings is None or items.embeddings.shape[1:] != self.embedding_mean.shape:
            raise CotagError(
                f"the refiner learned from embeddings of {len(self.embedding_mean)} values; "
                "give such embeddings for these scores too"
            )
        return unit_rows(items.embeddings - self.embedding_mean)


def links_of(graph: Floats) -> Floats:
    """One step of diffusion: each column weighs a concept's neighbours, and has unit length."""
    weights = np.array(graph, np.float32)
    np.fill_diagonal(weights, 0)
    return unit_rows(weights.T).T
