"""An SVM for each feature and concept, their late fusion, and held-out scores to calibrate on.

Xie, Yan and Yang (ICIP 2008, section 4) train on one half, score the other, and swap.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.detectors.classic.features import Features
from cotag.detectors.classic.search import BestSettings, search
from cotag.detectors.classic.settings import (
    GAMMAS,
    GRID,
    NORMALISATIONS,
    PENALTIES,
    Normaliser,
    downsample,
    halves,
    shared_pool,
)
from cotag.learning.blocks import map_threads, row_blocks
from cotag.learning.kernels import rbf_kernel
from cotag.learning.svm import fit_kernel_svms
from cotag.progress import Progress, silent

EXPECTED_WEIGHT = 50
"""How many unseen negatives count as much as the variance found in the search."""
SMALLEST_SPREAD = 1e-4
"""Decision values that vary less than this are rounding noise, and must not be magnified."""

FUSED = 4
KERNEL_PICTURES = 6000
"""The most pictures in a kernel. This bounds memory, the model's size and the time to detect."""
SEARCH_PICTURES = 2000


@dataclass(frozen=True, eq=False)
class FeatureSVMs:
    """SVMs over the feature values of shared training pictures.

    Decision values are measured from a concept's mean negative, in deviations of its negatives,
    so that they can be averaged across features.
    """

    values: Floats
    """Training pictures × dimensions, not normalised."""
    settings: Ints
    weights: Floats
    """Training pictures × concepts."""
    bias: Floats

    @classmethod
    def fit(
        cls, values: Floats, labels: Floats, choice: BestSettings, wanted: Mask
    ) -> "FeatureSVMs":
        """Train the wanted concepts with their chosen settings, computing each kernel once."""
        seen, negative = downsample(labels), labels == 0
        unseen = negative & np.isnan(seen)
        expected = choice.variance * np.sqrt(len(values) / choice.pictures)
        penalty_of = np.unravel_index(choice.settings, GRID)[2]
        costs = np.choose(penalty_of, [penalty.of(seen) for penalty in PENALTIES])
        weights, bias = np.zeros_like(costs), np.zeros(len(wanted), np.float32)
        for _, vectors, gamma, concepts in _kernels(values, choice.settings, wanted):
            kernel = rbf_kernel(vectors, vectors, gamma)
            fitted = fit_kernel_svms(kernel, seen[:, concepts], costs[:, concepts])
            decisions = kernel @ fitted.weights
            centre = decisions.mean(axis=0, where=negative[:, concepts])
            spread = _spread(decisions - centre, unseen[:, concepts], expected[concepts])
            weights[:, concepts], bias[concepts] = fitted.weights / spread, -centre / spread
        return cls(values, choice.settings, weights, bias)

    def decision(self, values: Floats) -> Floats:
        """Pictures × concepts; zero for a concept that was not trained."""
        scores = np.zeros((len(values), len(self.bias)), np.float32)
        for normaliser, vectors, gamma, concepts, weights in self._expansions:
            scores[:, concepts] = rbf_kernel(normaliser(values), vectors, gamma) @ weights
        return scores + self.bias

    @cached_property
    def _expansions(self) -> list[tuple[Normaliser, Floats, float, Mask, Floats]]:
        kernels = _kernels(self.values, self.settings, np.any(self.weights, axis=0))
        return [(*kernel, self.weights[:, kernel[-1]]) for kernel in kernels]


def _spread(deviations: Floats, unseen: Mask, expected: Floats) -> Floats:
    """The deviation of negatives that an SVM has not seen; those it has lie flat on its margin.

    Down-sampling leaves some unseen. Where they are few, `expected` stands in: the variance in the
    search, grown with the root of the number of pictures, as it does in practice.
    """
    squares = np.sum(deviations**2, axis=0, where=unseen) + EXPECTED_WEIGHT * expected
    variance = squares / (unseen.sum(axis=0) + EXPECTED_WEIGHT)
    spread: Floats = np.maximum(np.sqrt(variance), SMALLEST_SPREAD)
    return spread


def _kernels(
    values: Floats, settings: Ints, wanted: Mask
) -> Iterator[tuple[Normaliser, Floats, float, Mask]]:
    """For each kernel in use: its normaliser, the normalised values, its γ and its concepts."""
    normalisation_of, gamma_of, _ = np.unravel_index(settings, GRID)
    for normalisation in np.unique(normalisation_of[wanted]):
        normaliser = Normaliser.fit(values, NORMALISATIONS[normalisation])
        vectors, users = normaliser(values), wanted & (normalisation_of == normalisation)
        for gamma in np.unique(gamma_of[users]):
            yield normaliser, vectors, GAMMAS[gamma], users & (gamma_of == gamma)


@dataclass(frozen=True, eq=False)
class FusedSVMs:
    """A detector for every concept: the mean of the SVMs of its best features."""

    machines: Mapping[str, FeatureSVMs]
    shares: Floats
    """Features × concepts: each SVM's share in the mean."""

    def decisions(self, features: Features) -> Floats:
        """Features × pictures × concepts."""
        return np.stack([own.decision(features[name]) for name, own in self.machines.items()])

    def fuse(self, decisions: Floats) -> Floats:
        """Pictures × concepts."""
        fused: Floats = np.einsum("fpc,fc->pc", decisions, self.shares)
        return fused


def learnable(labels: Floats) -> Mask:
    """The concepts that have both a positive and a negative."""
    both: Mask = np.any(labels == 1, axis=0) & np.any(labels == 0, axis=0)
    return both


def fit_ensemble(
    features: Features,
    labels: Floats,
    rows: Ints,
    every_feature: bool = False,
    progress: Progress = silent,
    stage: str = "Training",
) -> FusedSVMs:
    """Train on some rows, which lie in random order.

    Only the SVMs that are fused are trained in full, unless `every_feature` is set.
    """
    pool = rows[shared_pool(labels[rows], KERNEL_PICTURES)]
    trial = rows[shared_pool(labels[rows], SEARCH_PICTURES)]
    steps = 2 * len(features)
    progress(stage, 0, steps)
    choices: list[BestSettings] = []
    for choice in map_threads(
        lambda name: search(features[name][trial], labels[trial]), [*features]
    ):
        choices.append(choice)
        progress(stage, len(choices), steps)

    ranks = np.argsort(
        np.argsort([-choice.merit for choice in choices], axis=0, kind="stable"), axis=0
    )
    fused, able = ranks < FUSED, learnable(labels[pool])
    machines = {}
    for name, choice, used in zip(features, choices, fused, strict=True):
        wanted = able & (used | every_feature)
        machines[name] = FeatureSVMs.fit(features[name][pool], labels[pool], choice, wanted)
        progress(stage, len(choices) + len(machines), steps)
    return FusedSVMs(machines, (fused / fused.sum(axis=0)).astype(np.float32))


@dataclass(frozen=True, eq=False)
class HeldOutDecisions:
    """The two halves, and the decision values that each got from the other's detectors."""

    halves: tuple[Ints, Ints]
    decisions: Floats
    """As `score` gives them, for all rows."""


def cross_fit_halves(
    features: Features, labels: Floats, *, every_feature: bool = False, progress: Progress = silent
) -> HeldOutDecisions:
    """Score each half by detectors whose weights and settings come from the other half alone."""
    first, second = halves(labels)
    decisions = np.empty((1 + every_feature * len(features), *labels.shape), np.float32)
    for name, seen, unseen in [("first", first, second), ("second", second, first)]:
        stage = f"Training on the {name} half"
        ensemble = fit_ensemble(features, labels, seen, every_feature, progress, stage)
        decisions[:, unseen] = score(ensemble, features, unseen, every_feature)
    return HeldOutDecisions((first, second), decisions)


def score(ensemble: FusedSVMs, features: Features, rows: Ints, every_feature: bool) -> Floats:
    """Layers × rows × concepts: the fused values, then those of each feature if asked for."""
    blocks = []
    for block in row_blocks(len(rows)):
        single = ensemble.decisions(
            {name: values[rows[block]] for name, values in features.items()}
        )
        blocks.append(np.stack([ensemble.fuse(single), *(single if every_feature else ())]))
    return np.concatenate(blocks, axis=1)
