"""Telling from the scores alone whether to judge each against the others of its item.

A zero-shot detector shifts all scores of an item up or down together, for reasons that have
nothing to do with the concepts. A trained detector's scores may move together too, but there the
movement is evidence, and removing it does harm. Each condition below tells the two apart.
"""

import numpy as np

from cotag.arrays import Floats
from cotag.context.moments import Moments
from cotag.context.scaling import Standardiser

FEWEST_CONCEPTS = 16
"""With fewer, an item's level says too much about any one of them."""
FEWEST_ITEMS = 30
MOST_TIED = 0.1
"""The share of scores at their concept's minimum: a detector that reports only its finds."""
LEAST_CORRELATION = 0.1
LEAST_ALIGNMENT = 0.8
"""The cosine between the first principal axis and the direction in which all concepts rise."""
LEAST_STRETCH, MOST_STRETCH = -0.45, 0.25
"""The correlation of an item's level with its spread. A network that is sure stretches its row
downward; a family of like concepts stretches it upward when one of them is there."""
LEAST_SHARPENING = 0.2
"""The rise in skewness once the level is removed. Positives are a concept's upper tail, which
stands out more if noise was removed, and less if evidence was."""
SHARPENING_OF_FEW = 16
"""Over the number of concepts, the rise needed of a small table, which may be all of one kind."""
SHARPENING_BY_CHANCE = 2
"""Over the root of the number of items, the further rise needed: skewness is a noisy measure."""
FEWEST_OF_SOFTMAX = 200
"""A softmax has removed the level already. What fewer of its columns have in common is mostly
that one of them is there."""
SOFTMAX_SUM = 0.07
"""The median row of columns cut from a softmax sums to more. Zero-shot probabilities that never
pass a sum of 1 stay below it."""
FULL_STEP_ITEMS = 500


def step_size(items: int) -> float:
    """How far scores move to their refined form: few items may pass the conditions by chance."""
    return float(min(items / FULL_STEP_ITEMS, 1) ** 0.5)


def reason_to_leave(scores: Floats, standardised: Floats) -> str | None:
    """Why the scores are best left alone, or None if they share a factor that is noise."""
    items, concepts = standardised.shape
    if concepts < FEWEST_CONCEPTS:
        return f"there are fewer than {FEWEST_CONCEPTS} concepts"
    if items < FEWEST_ITEMS:
        return f"there are fewer than {FEWEST_ITEMS} items"
    varying = standardised[:, standardised.any(axis=0)]
    if varying.shape[1] < FEWEST_CONCEPTS or np.mean(varying == varying.min(axis=0)) > MOST_TIED:
        return "many of them are tied"
    if concepts < FEWEST_OF_SOFTMAX and _is_softmax(scores):
        return "they look like a softmax, in which the concepts have competed already"
    if not _move_together(Moments.of(varying).correlation):
        return "an item's scores do not rise and fall together"
    if not _level_is_noise(varying):
        return "what an item's scores have in common looks like evidence"
    return None


def _is_softmax(scores: Floats) -> bool:
    """Whether rows, as they are or as logarithms, sum to a fair part of 1 and never to more."""
    if scores.min() < 0 < scores.max():
        return False
    sums = (np.exp(scores) if scores.min() < 0 else scores).sum(axis=1)
    return bool(sums.max() <= 1.001 and np.median(sums) > SOFTMAX_SUM)


def _move_together(correlation: Floats) -> bool:
    concepts = len(correlation)
    mean = (correlation.sum() - concepts) / (concepts * (concepts - 1))
    if mean < LEAST_CORRELATION:
        return False
    first_axis = np.linalg.eigh(correlation).eigenvectors[:, -1]
    return bool(abs(first_axis.sum()) / np.sqrt(concepts) >= LEAST_ALIGNMENT)


def _level_is_noise(standardised: Floats) -> bool:
    level, spread = standardised.mean(axis=1)[:, None], standardised.std(axis=1)[:, None]
    stretch = Moments.of(np.hstack([level, spread])).correlation[0, 1]
    if not LEAST_STRETCH <= stretch <= MOST_STRETCH:
        return False
    before = _skewness(standardised)
    needed = max(LEAST_SHARPENING, SHARPENING_OF_FEW / standardised.shape[1])
    needed += SHARPENING_BY_CHANCE / np.sqrt(len(standardised))
    return before > 0 and _skewness(standardised - level) >= before + needed


def _skewness(values: Floats) -> float:
    """The median of the columns' skewness."""
    z = Standardiser.of(values).apply(values)
    return float(np.median(np.mean(z * z * z, axis=0)))
