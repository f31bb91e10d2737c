"""The SVMs of several features, fused late."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.detectors.classic.features import Features
from cotag.detectors.classic.machines import Machines
from cotag.detectors.classic.sampling import shared_pool
from cotag.detectors.classic.search import Choice, search
from cotag.learning.blocks import map_threads
from cotag.progress import Progress, silent

FUSED = 4
KERNEL_PICTURES = 6000
"""The most pictures in a kernel. This bounds memory, the model's size and the time to detect."""
SEARCH_PICTURES = 2000


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A detector for every concept: the mean of the SVMs of its best features."""

    machines: Mapping[str, Machines]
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
) -> Ensemble:
    """Train on some rows, which lie in random order.

    Only the SVMs that are fused are trained in full, unless `every_feature` is set.
    """
    pool = rows[shared_pool(labels[rows], KERNEL_PICTURES)]
    trial = rows[shared_pool(labels[rows], SEARCH_PICTURES)]
    steps = 2 * len(features)
    progress(stage, 0, steps)
    choices: list[Choice] = []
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
        machines[name] = Machines.fit(features[name][pool], labels[pool], choice, wanted)
        progress(stage, len(choices) + len(machines), steps)
    return Ensemble(machines, (fused / fused.sum(axis=0)).astype(np.float32))
