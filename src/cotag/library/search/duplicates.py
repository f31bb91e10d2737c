"""Bursts and near-duplicates among a search's hits.

Embeddings alone cannot tell them: two frames of a burst are often less alike than two photos of
one subject. So embeddings only propose pairs, and the detail in their thumbnails decides.
"""

import io
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cotag.arrays import Floats, Ints, Mask
from cotag.context.auto.columns import unit_rows
from cotag.library.store import items
from cotag.library.store.catalogue import Catalogue

WINDOW = 1000
"""So many of the best hits are compared, whichever page is asked for."""
LEAST_COSINE, LEAST_CORRELATION = 0.84, 0.8
SAME_SCENE_COSINE, SAME_SCENE_CORRELATION = 0.96, 0.7
"""Where the embeddings are all but equal, more may have moved."""
SIDE, SHIFT, BLUR = 32, 3, 4
"""A miniature's side, how far it may have moved, and the radius of what counts as shading."""
NEAR_ROWS = 16
"""A burst's files follow each other, so those this close are tried first."""
MISSES, WITNESSES = 4, 4
"""The candidates in a row that end a search; the members of a group that each is held against."""
SAME_SECONDS = 0.1
CACHED = 8192


class Duplicates:
    """Groups some rows, which are in order of rank. Only those that `may_fold` have company."""

    def __init__(self, catalogue: Catalogue, rows: Ints, may_fold: Mask) -> None:
        self._catalogue, self._rows = catalogue, rows
        self._free = may_fold & catalogue.is_picture[rows]

    def groups(self) -> Iterator[list[int]]:
        """The positions of each group, its best first. No group depends on those after it."""
        taken = np.zeros(len(self._rows), bool)
        for leader in range(len(self._rows)):
            if not taken[leader]:
                group = self._group(leader) if self._free[leader] else [leader]
                taken[group], self._free[group] = True, False
                yield sorted(group)

    def _group(self, leader: int) -> list[int]:
        self._free[leader] = False
        eligible = self._free & self._comparable(leader)
        if not eligible.any():
            return [leader]
        cosines = self._vectors @ self._vectors[leader]
        found = np.flatnonzero(eligible & (cosines >= LEAST_COSINE))
        is_near = abs(self._rows[found] - self._rows[leader]) <= NEAR_ROWS
        group, misses = [leader], {False: 0, True: 0}
        for at in np.lexsort((-cosines[found], ~is_near)):
            other, near = int(found[at]), bool(is_near[at])
            if misses[near] < MISSES:
                if any(self._same(member, other) for member in group[:WITNESSES]):
                    group.append(other)
                    misses[near] = 0
                else:
                    misses[near] += 1
        return group

    def _comparable(self, leader: int) -> Mask:
        """Photos with photos. A shot only with the same stretch of another file: a conversion."""
        others, own = self._items, self._items[leader]
        if np.isnan(own["start"]):
            return np.asarray(np.isnan(others["start"]))
        apart = np.maximum(abs(others["start"] - own["start"]), abs(others["end"] - own["end"]))
        return np.asarray((apart <= SAME_SECONDS) & (others["file"] != own["file"]))

    def _same(self, first: int, second: int) -> bool:
        same_scene = self._vectors[first] @ self._vectors[second] >= SAME_SCENE_COSINE
        miniatures = (self._miniature(int(self._rows[at])) for at in (first, second))
        least = SAME_SCENE_CORRELATION if same_scene else LEAST_CORRELATION
        return correlation(*miniatures) >= least

    @cached_property
    def _items(self) -> np.ndarray:
        return self._catalogue.items[self._rows]

    @cached_property
    def _vectors(self) -> Floats:
        return unit_rows(self._catalogue.embeddings(self._rows))

    @cached_property
    def _miniature(self) -> Callable[[int], Floats]:
        store = self._catalogue.store

        def of_row(row: int) -> Floats:
            return miniature(items.thumbnails(store, [row])[row])

        remember = self._catalogue.derived.remember
        return remember("miniatures", self._catalogue.epoch, lambda: lru_cache(CACHED)(of_row))


def miniature(jpeg: bytes) -> Floats:
    """A picture's detail in a few grey cells, without its shading, which sunsets all share."""
    from PIL import Image, ImageFilter

    with Image.open(io.BytesIO(jpeg)) as picture:
        picture.draft("L", (2 * SIDE, 2 * SIDE))
        small = picture.convert("L").resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    shading = small.filter(ImageFilter.BoxBlur(BLUR))
    return np.asarray(small, np.float32) - np.asarray(shading, np.float32)


def correlation(first: Floats, second: Floats) -> float:
    """The largest cosine of one miniature's middle with the other, over all shifts."""
    middle = second[SHIFT:-SHIFT, SHIFT:-SHIFT]
    windows = sliding_window_view(first, middle.shape).reshape(-1, middle.size)
    lengths = np.sqrt(np.vecdot(windows, windows) * np.vdot(middle, middle))
    return float((windows @ middle.ravel() / np.maximum(lengths, 1e-6)).max())
