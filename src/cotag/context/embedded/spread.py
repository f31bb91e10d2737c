"""Where a library's embeddings lie, and likeness measured from there."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats

HALF_CENTRE_ITEMS = 20
"""The mean of this many items counts half as a centre; that of a few is mostly themselves."""


@dataclass(frozen=True, eq=False)
class Spread:
    """The point that embeddings lie about, and their root mean square distance from it."""

    centre: Floats
    radius: float

    @classmethod
    def of(cls, embeddings: Floats) -> "Spread":
        total = embeddings.sum(axis=0, dtype=np.float64)
        centre = (total / (len(embeddings) + HALF_CENTRE_ITEMS)).astype(np.float32)
        moved = embeddings - centre
        return cls(centre, float(np.sqrt(np.vecdot(moved, moved).mean())) or 1.0)

    def centred(self, embeddings: Floats) -> Floats:
        """The embeddings from the centre, in radii."""
        return (embeddings - self.centre) / self.radius
