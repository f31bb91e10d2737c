"""From a concept's scores over a library: whether it is there at all, and where its tags end."""

import numpy as np

from cotag.arrays import Floats
from cotag.learning.logistic import sigmoid

MATCH = -1.7
"""The least log-odds of a hit, a score of 0.15: hits are skimmed, so they reach below tags."""
TAG_RANGE = 0.25, 0.5
WITNESSES = 3
DOUBT = -0.85
"""Log-odds (a score of 0.3) above which an item is evidence that its concept is present."""
EVIDENCE_NEEDED = 4.75
FULL_BURDEN_ITEMS = 1600
"""Wrong items score higher as self-training gains strength, which it does up to this many."""
BACKGROUND_SHARE, BACKGROUND_ITEMS = 0.03, 10
"""Sky or water is seldom an item's subject, so it shows as many weak matches and no sure one."""


def is_present(log_odds: Floats, items: int) -> bool:
    """Whether a few sure items, or many weak ones, show the concept among so many items."""
    evidence = np.sort(log_odds[log_odds > DOUBT] - DOUBT)[-WITNESSES:].sum()
    if evidence > EVIDENCE_NEEDED * np.sqrt(min(items / FULL_BURDEN_ITEMS, 1)):
        return True
    return bool(
        np.count_nonzero(log_odds > MATCH) > max(BACKGROUND_SHARE * items, BACKGROUND_ITEMS)
    )


def tag_threshold(log_odds: Floats) -> float:
    """The score from which tagging gives the best F1, if the scores are right as probabilities."""
    scores = np.sort(sigmoid(log_odds[log_odds > MATCH]))[::-1]
    if not len(scores):
        return TAG_RANGE[1]
    found = np.cumsum(scores, dtype=np.float64)
    best_f1 = np.max(2 * found / (np.arange(1, len(scores) + 1) + found[-1]))
    # An item raises the expected F1 exactly when its probability exceeds half of it.
    return float(np.clip(best_f1 / 2, *TAG_RANGE))
