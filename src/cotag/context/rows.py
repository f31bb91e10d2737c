"""Steps that judge each score against the other scores of its item."""

import numpy as np

from cotag.arrays import Floats


def standardise_rows(scores: Floats) -> Floats:
    """Give each row mean 0 and deviation 1. A constant row becomes zeros."""
    # Measured from the row's first score, a constant row is exactly zero and not rounding noise.
    centred = scores - scores[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    deviation = np.sqrt(np.mean(centred**2, axis=1, keepdims=True))
    standardised: Floats = centred / np.where(deviation > 0, deviation, 1)
    return standardised


def log_softmax_rows(scores: Floats) -> Floats:
    """The log of each concept's share of its row's total `exp(score)`."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    shares: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shares
