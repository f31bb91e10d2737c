"""Whether a gain over concepts is more than chance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from cotag.arrays import Floats, joined
from cotag.errors import CotagError

CONFIDENCE = 0.95
UNCHANGED = 1e-9
"""A smaller difference is rounding."""
EXACT_UP_TO = 20
"""With this many changed concepts or fewer, the randomisation test tries every choice of signs."""
DRAWS = 50_000
SIGNS_PER_DRAW = 12


@dataclass(frozen=True)
class Comparison:
    """A measure before and after, over the concepts that have it on both sides.

    `gain` is the mean difference and `interval` its 95% confidence interval, by Student's t.
    Both p-values are two-sided. With one concept the interval is unbounded and they are 1.
    """

    concepts: int
    before: float
    after: float
    gain: float
    interval: tuple[float, float]
    rose: int
    fell: int
    p_t: float
    p_randomisation: float

    @property
    def relative_gain(self) -> float:
        """The gain as a share of the mean before; NaN if that was 0."""
        return self.gain / self.before if self.before else np.nan


def compare(before: ArrayLike, after: ArrayLike, *, seed: int = 0) -> Comparison:
    """Compare paired values, one a concept. Pairs with a NaN are left out.

    Parameters
    ----------
    before, after : arrays or series
        Two pandas series are joined by their index.
    seed : int
        For the randomisation test.

    Examples
    --------
    >>> comparison = compare([0.2, 0.4, 0.5], [0.3, 0.6, 0.5])
    >>> round(comparison.gain, 3), comparison.rose, comparison.fell
    (0.1, 2, 0)
    """
    old, new = (np.asarray(values, np.float64) for values in joined(before, after))
    paired = ~np.isnan(new - old)
    if not paired.any():
        raise CotagError("no concept has a value both before and after")
    old, new = old[paired], new[paired]
    gains = np.where(abs(new - old) > UNCHANGED, new - old, 0.0)
    interval, p_t = t_test(gains)
    return Comparison(
        concepts=len(gains),
        before=float(old.mean()),
        after=float(new.mean()),
        gain=float(gains.mean()),
        interval=interval,
        rose=int(np.sum(gains > 0)),
        fell=int(np.sum(gains < 0)),
        p_t=p_t,
        p_randomisation=_randomisation_test(gains[gains != 0], seed),
    )


def t_test(gains: Floats) -> tuple[tuple[float, float], float]:
    """The confidence interval of the mean gain, and the two-sided p-value of a mean of 0."""
    freedom = len(gains) - 1
    if not freedom:
        return (-np.inf, np.inf), 1.0
    mean, error = float(gains.mean()), float(gains.std(ddof=1) / np.sqrt(len(gains)))
    if not error:
        return (mean, mean), float(mean == 0)
    margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * error
    return (mean - margin, mean + margin), float(2 * stdtr(freedom, -abs(mean) / error))


def _randomisation_test(gains: Floats, seed: int) -> float:
    """How often flipping the gains' signs at random gives a sum as far from 0 as theirs."""
    if len(gains) <= EXACT_UP_TO:
        sums = _signed_sums(gains)
    else:
        rng = np.random.default_rng(seed)
        groups = np.array_split(gains, len(gains) // SIGNS_PER_DRAW + 1)
        drawn = sum(rng.choice(_signed_sums(group), DRAWS) for group in groups)
        # The observed signs count as a draw, so that the p-value is never 0.
        sums = np.append(drawn, gains.sum())
    return float(np.mean(abs(sums) >= abs(gains.sum()) - UNCHANGED))


def _signed_sums(gains: Floats) -> Floats:
    """The sum under every choice of signs."""
    sums: Floats = np.zeros(1)
    for gain in gains:
        sums = np.concatenate([sums + gain, sums - gain])
    return sums
