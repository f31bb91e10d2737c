"""The sums through which diffusion reads a table, gathered a block at a time."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats
from cotag.errors import CotagError


@dataclass(frozen=True, eq=False)
class Moments:
    """The count, column means and centred products of some rows; `+` pools two sets of rows."""

    count: int
    mean: Floats
    scatter: Floats

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")
    def of(cls, block: Floats) -> "Moments":
        """Measure a block of a few thousand rows; only sums of these are float64."""
        # Measured from one of its own rows, a column keeps its digits and a constant one is 0.
        shifted = block - block[0]
        offset = (np.ones(len(block), block.dtype) @ shifted).astype(np.float64) / len(block)
        scatter = np.outer(-len(block) * offset, offset)
        scatter += shifted.T @ shifted
        if not np.isfinite(scatter.trace()):
            raise CotagError(f"a score of {np.abs(block).max():g} is too large to square; clip it")
        return cls(len(block), block[0] + offset, scatter)

    def __add__(self, other: "Moments") -> "Moments":
        count, gap = self.count + other.count, other.mean - self.mean
        scatter = np.outer(self.count * other.count / count * gap, gap)
        scatter += self.scatter
        scatter += other.scatter
        return Moments(count, self.mean + gap * (other.count / count), scatter)

    @property
    def deviation(self) -> Floats:
        """Each column's standard deviation."""
        return np.sqrt(np.maximum(self.scatter.diagonal(), 0) / self.count)

    @property
    def gram(self) -> Floats:
        """SᵀS."""
        return self.scatter + self.count * np.outer(self.mean, self.mean)

    @property
    def correlation(self) -> Floats:
        """Pearson's correlation of the columns; 0 for a constant one."""
        inverse = inverse_lengths(self.scatter)
        return np.asarray(self.scatter * inverse * inverse[:, None])

    def standardised(self, centre: Floats, spread: Floats) -> "Moments":
        """The moments of (S − centre) / spread."""
        return Moments(
            self.count, (self.mean - centre) / spread, self.scatter / spread / spread[:, None]
        )


def inverse_lengths(gram: Floats) -> Floats:
    """1 / the length of each vector, given their inner products; 0 for a vector of no length."""
    squares = gram.diagonal()
    return np.asarray(1 / np.sqrt(np.where(squares > 0, squares, np.inf)))
