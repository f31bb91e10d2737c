"""Views: opinions on every concept for every item, which a blend then weighs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import log
from typing import Protocol

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.auto.columns import unit_rows, whitening
from cotag.context.auto.unlabelled import Reading, links_of
from cotag.context.auto.weights import fit_weights
from cotag.context.graph import label_correlation
from cotag.context.rows import log_softmax_rows, standardise_rows
from cotag.learning.logistic import sigmoid
from cotag.learning.ridge import KernelRidge, fit_kernel_ridge, fit_ridge

TARGET_SCALE, RARITY_POWER = 3.5, 1 / 3
"""Labels are scaled by TARGET_SCALE / variance^RARITY_POWER, so that one weight suits all
concepts: the same rise in a predicted label says more about a rare one."""
LINEAR_PENALTY = 15.0
KERNEL_PENALTY = 0.3
"""Both are for features of about unit length."""
SCORE_SHRINKAGE, EMBEDDING_SHRINKAGE = 1.0, 3.0
SCORE_GAMMA, PEAK_GAMMA, EMBEDDING_GAMMA = 0.7, 0.5, 0.5

PLAIN: dict[str, Callable[[Reading], Floats]] = {
    "result without labels": lambda reading: reading.base,
    "own score": lambda reading: reading.own,
    "standardised row": lambda reading: standardise_rows(reading.own),
    "log-softmax": lambda reading: log_softmax_rows(reading.own) + log(reading.own.shape[1]),
}


class View(Protocol):
    @property
    def name(self) -> str: ...

    def values(self, reading: Reading) -> Floats:
        """Items × concepts."""


@dataclass(frozen=True, eq=False)
class Plain:
    """A view that learns nothing."""

    name: str

    def values(self, reading: Reading) -> Floats:
        return PLAIN[self.name](reading)


@dataclass(frozen=True, eq=False)
class Diffusion:
    """What a concept's neighbours in a graph score."""

    name: str
    links: Floats

    def values(self, reading: Reading) -> Floats:
        return reading.base @ self.links


@dataclass(frozen=True, eq=False)
class Space:
    """Where ridge regression finds items alike: among their scores, or their embeddings."""

    of_embeddings: bool
    whitening: Floats

    @classmethod
    def learn(cls, reading: Reading, *, of_embeddings: bool) -> "Space":
        vectors = _vectors(reading, of_embeddings)
        matrix = whitening(vectors, EMBEDDING_SHRINKAGE if of_embeddings else SCORE_SHRINKAGE)
        length = np.sqrt(np.mean(np.square(vectors @ matrix).sum(axis=1))) or 1
        return cls(of_embeddings, matrix / length)

    def linear(self, reading: Reading) -> Floats:
        vectors = _vectors(reading, self.of_embeddings)
        return vectors if self.of_embeddings else vectors / vectors.shape[1] ** 0.5

    def radial(self, reading: Reading) -> Floats:
        """Features whose squared distance is the kernel's exponent."""
        white = _vectors(reading, self.of_embeddings) @ self.whitening
        if self.of_embeddings:
            return EMBEDDING_GAMMA**0.5 * unit_rows(white)  # type: ignore[no-any-return]
        # Items are alike if the same few concepts stand out, whatever the others score.
        peaks = unit_rows(np.maximum(standardise_rows(reading.own), 0) ** 2)
        return np.hstack([SCORE_GAMMA**0.5 * white, PEAK_GAMMA**0.5 * peaks])


@dataclass(frozen=True, eq=False)
class LinearRidge:
    name: str
    space: Space
    weights: Floats

    def values(self, reading: Reading) -> Floats:
        return self.space.linear(reading) @ self.weights


@dataclass(frozen=True, eq=False)
class RadialRidge:
    name: str
    space: Space
    ridge: KernelRidge

    def values(self, reading: Reading) -> Floats:
        return self.ridge.predict(self.space.radial(reading))


def learn_views(
    reading: Reading, labels: Floats, folds: Ints, graph: Floats | None
) -> Iterator[tuple[View, Floats]]:
    """Each view with its held-out values; the first is the result without labels."""
    fixed: list[View] = [Plain(name) for name in PLAIN]
    if reading.base is reading.own:
        del fixed[0]
    if graph is not None:
        fixed.append(Diffusion("given graph", links_of(graph)))
    for view in fixed:
        yield view, view.values(reading)
    yield _label_diffusion(reading, labels, folds)
    # The kernel can learn a concept afresh. A linear model does better mending the scores' errors.
    rate = np.sum(labels == 1, axis=0) / np.maximum(np.sum(~np.isnan(labels), axis=0), 1)
    afresh = _targets(labels, rate, rate)
    errors = _targets(labels, sigmoid(fit_weights([reading.base], labels, folds)[1]), rate)
    for on in ("scores", "embeddings")[: 1 + (reading.embeddings is not None)]:
        space = Space.learn(reading, of_embeddings=on == "embeddings")
        weights, held_out = fit_ridge(space.linear(reading), errors, folds, LINEAR_PENALTY)
        yield LinearRidge(f"linear ridge on {on}", space, weights), held_out
        ridge, held_out = fit_kernel_ridge(space.radial(reading), afresh, folds, KERNEL_PENALTY)
        yield RadialRidge(f"kernel ridge on {on}", space, ridge), held_out


def _label_diffusion(reading: Reading, labels: Floats, folds: Ints) -> tuple[View, Floats]:
    def links(known: Floats) -> Floats:
        return links_of(np.maximum(label_correlation(known), 0))

    held_out = np.empty_like(reading.base)
    for fold in np.unique(folds):
        held_out[folds == fold] = reading.base[folds == fold] @ links(labels[folds != fold])
    return Diffusion("graph of the labels", links(labels)), held_out


def _targets(labels: Floats, expected: Floats, rate: Floats) -> Floats:
    """Labels less what was expected, scaled. An unjudged item gets 0, which pulls neither way."""
    variance = rate * (1 - rate)
    scale = TARGET_SCALE / np.where(variance > 0, variance, np.inf) ** RARITY_POWER
    return np.nan_to_num(scale.astype(np.float32) * (labels - expected.astype(np.float32)))


def _vectors(reading: Reading, of_embeddings: bool) -> Floats:
    return reading.embeddings if of_embeddings and reading.embeddings is not None else reading.own
