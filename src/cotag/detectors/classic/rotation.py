"""Scores for training pictures that come from detectors which never saw them.

Xie, Yan and Yang (ICIP 2008, section 4) train on one half, score the other, and swap.
"""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.detectors.classic.ensemble import Ensemble, fit_ensemble
from cotag.detectors.classic.features import Features
from cotag.detectors.classic.sampling import halves
from cotag.learning.blocks import row_blocks
from cotag.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Rotation:
    """The two halves, and the decision values that each got from the other's detectors."""

    halves: tuple[Ints, Ints]
    decisions: Floats
    """As `score` gives them, for all rows."""


def rotate(
    features: Features, labels: Floats, *, every_feature: bool = False, progress: Progress = silent
) -> Rotation:
    """Score each half by detectors whose weights and settings come from the other half alone."""
    first, second = halves(labels)
    decisions = np.empty((1 + every_feature * len(features), *labels.shape), np.float32)
    for name, seen, unseen in [("first", first, second), ("second", second, first)]:
        stage = f"Training on the {name} half"
        ensemble = fit_ensemble(features, labels, seen, every_feature, progress, stage)
        decisions[:, unseen] = score(ensemble, features, unseen, every_feature)
    return Rotation((first, second), decisions)


def score(ensemble: Ensemble, features: Features, rows: Ints, every_feature: bool) -> Floats:
    """Layers × rows × concepts: the fused values, then those of each feature if asked for."""
    blocks = []
    for block in row_blocks(len(rows)):
        single = ensemble.decisions(
            {name: values[rows[block]] for name, values in features.items()}
        )
        blocks.append(np.stack([ensemble.fuse(single), *(single if every_feature else ())]))
    return np.concatenate(blocks, axis=1)
