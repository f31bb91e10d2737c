"""Regions: the parts of a picture that look alike, each embedded as if it were a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cotag.arrays import Floats, Ints

REGIONS = 16
GRID = 14
"""A picture is squeezed into this many patches a side."""

LEVELS = 16
UNIT = 127
"""The bounds of a dimension are stored as whole multiples of 1 / UNIT."""
# The two levels that each byte holds.
_PAIRS = np.stack(np.divmod(np.arange(256), LEVELS), axis=1).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Regions:
    """The regions of some pictures."""

    vectors: Floats
    """Pictures × regions × dimensions: unit vectors in the space of the embeddings."""
    patches: Ints
    """Pictures × rows × columns: the region to which each patch of the picture belongs."""

    @property
    def areas(self) -> Floats:
        """Pictures × regions: the share of the picture that each covers."""
        inside = self.patches.reshape(-1, GRID * GRID, 1) == np.arange(REGIONS)
        return np.asarray(inside.mean(axis=1, dtype=np.float32))

    def packed(self) -> list[bytes]:
        """Each picture's regions in 4 bits a value: 7,876 bytes for the default model.

        Each dimension has its own bounds, because a few vary far more than the rest.
        """
        records = np.zeros(len(self.vectors), _record(self.vectors.shape[2]))
        records["patches"] = self.patches
        records["low"] = np.floor(UNIT * self.vectors.min(axis=1, keepdims=True)).clip(-UNIT)
        records["high"] = np.ceil(UNIT * self.vectors.max(axis=1, keepdims=True)).clip(max=UNIT)
        low, step = _grid(records)
        levels = np.rint((self.vectors - low) / np.maximum(step, 1e-9)).astype(np.uint8)
        records["levels"] = LEVELS * levels[..., ::2] + levels[..., 1::2]
        return [record.tobytes() for record in records]

    @classmethod
    def unpacked(cls, packed: Sequence[bytes], dimensions: int) -> "Regions":
        """The inverse of `packed`, up to its rounding."""
        records = np.frombuffer(b"".join(packed), _record(dimensions))
        low, step = _grid(records)
        vectors = _PAIRS.take(records["levels"], axis=0).reshape(-1, REGIONS, dimensions)
        vectors *= step
        vectors += low
        return cls(vectors, records["patches"])


def _record(dimensions: int) -> np.dtype[np.void]:
    return np.dtype([
        ("patches", "u1", (GRID, GRID)),
        ("low", "i1", (1, dimensions)),
        ("high", "i1", (1, dimensions)),
        ("levels", "u1", (REGIONS, dimensions // 2)),
    ])  # fmt: skip


def _grid(records: NDArray[np.void]) -> tuple[Floats, Floats]:
    """The value of level 0, and the step between levels."""
    low, high = (records[bound].astype(np.float32) / UNIT for bound in ("low", "high"))
    return low, (high - low) / (LEVELS - 1)
