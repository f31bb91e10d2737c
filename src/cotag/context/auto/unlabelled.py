"""The result without labels, which is also what labels must improve on."""

from dataclasses import dataclass, replace

import numpy as np

from cotag.arrays import Floats
from cotag.context.auto.columns import ScoreScale, unit_rows
from cotag.context.auto.common_factor import reason_to_leave, step_size
from cotag.context.auto.zero_shot import SelfTrained
from cotag.context.items import Items
from cotag.context.moments import Moments
from cotag.errors import CotagError

GRAPH_STEP = 0.15
"""The weight of a concept's neighbours in a given graph, against 1 for the concept itself."""


@dataclass(frozen=True, eq=False)
class ViewInputs:
    """Items as every view sees them."""

    own: Floats
    """Standardised scores."""
    base: Floats
    """The result without labels, standardised."""
    embeddings: Floats | None
    """Centred, and of unit length."""


@dataclass(frozen=True, eq=False)
class UnlabelledModel:
    """How to read a table, and how to refine it when nothing is known but its scores."""

    scale: ScoreScale
    embedding_mean: Floats | None
    reason_to_leave: str | None
    """Why there is no self-training."""
    self_trained: SelfTrained | None = None
    links: Floats | None = None
    """A step of diffusion over a given graph."""

    @classmethod
    def learn(cls, items: Items, graph: Floats | None) -> "UnlabelledModel":
        scale = ScoreScale.of(items.scores)
        own = scale.standardised(items.scores)
        mean = None if items.embeddings is None else items.embeddings.mean(axis=0)
        model = cls(scale, mean, reason_to_leave(items.scores, own))
        if not model.reason_to_leave:
            self_trained = SelfTrained.learn(
                own, model._embeddings(items), scale.standard, step_size(len(own))
            )
            model = replace(model, self_trained=self_trained)
        if graph is None:
            return model
        return replace(model, links=_borne_out(links_of(graph), model.read(items).base))

    @property
    def changes_scores(self) -> bool:
        return self.self_trained is not None or self.links is not None

    def read(self, items: Items) -> ViewInputs:
        own, embeddings = self.scale.standardised(items.scores), self._embeddings(items)
        base = own if self.self_trained is None else self.self_trained.apply(own, embeddings)
        return ViewInputs(own, base if self.links is None else base + base @ self.links, embeddings)

    def result(self, items: Items, inputs: ViewInputs) -> Floats:
        """Scores of the kind the detector gave."""
        if self.self_trained is not None:
            return self.scale.restored(inputs.base)
        if self.links is None:
            return items.scores
        return np.where(self.links.any(axis=0), self.scale.restored(inputs.base), items.scores)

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


def _borne_out(links: Floats, scores: Floats) -> Floats:
    """Each link counts as far as its two concepts' scores correlate in the direction it claims."""
    agreement = np.maximum(np.sign(links) * Moments.of(scores).correlation, 0)
    return (GRAPH_STEP * agreement * links).astype(np.float32)
