"""What refiners read: rows of scores with what is known about them, in memory or not."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import add
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from cotag.arrays import Floats, Ints
from cotag.context.moments import Moments
from cotag.learning.blocks import map_blocks
from cotag.learning.logistic import sigmoid

T = TypeVar("T")


class ScoreSource(ABC):
    """A table of scores that may be larger than memory. It keeps the sums it has gathered."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """Items, concepts."""

    @abstractmethod
    def load(self, rows: Ints) -> "Items":
        """Load the given rows, which are in ascending order."""

    @abstractmethod
    def map(self, work: Callable[[Floats], T]) -> Iterable[T]:
        """The results of `work` on each block of scores, in order."""

    def total(self, work: Callable[[Floats], T]) -> T:
        """The sum of the results of `work` on each block of scores."""
        return reduce(add, self.map(work))

    @cached_property
    def within_unit(self) -> bool:
        """Whether every score lies in 0–1."""
        return all(self.map(lambda block: bool(block.min() >= 0 and block.max() <= 1)))

    @cached_property
    def moments(self) -> Moments:
        """The moments of the scores as they are."""
        return self.total(Moments.of)

    @cached_property
    def sigmoid_moments(self) -> Moments:
        """The moments of the scores after the logistic function."""
        return self.total(lambda block: Moments.of(sigmoid(block)))


@dataclass(frozen=True, eq=False)
class Items(ScoreSource):
    """Scores in memory, items × concepts, with each item's group number, time and embedding."""

    scores: Floats
    groups: Ints | None = None
    times: Floats | None = None
    embeddings: Floats | None = None

    @classmethod
    def of(
        cls,
        scores: Floats,
        groups: ArrayLike | None,
        times: ArrayLike | None,
        embeddings: ArrayLike | None,
    ) -> "Items":
        """Take groups under any names, and times and embeddings as any kind of array."""
        return cls(
            scores,
            None if groups is None else np.unique(groups, return_inverse=True)[1],
            None if times is None else np.asarray(times, np.float64),
            None if embeddings is None else np.asarray(embeddings, np.float32),
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.scores.shape[0], self.scores.shape[1]

    def load(self, rows: Ints) -> "Items":
        return self if len(rows) == len(self.scores) else self.take(rows)

    def without_scores(self, rows: Ints) -> "Items":
        """The groups, times and embeddings of these rows."""
        return replace(self, scores=self.scores[:, :0]).take(rows)

    def take(self, rows: Ints | slice) -> "Items":
        return Items(
            self.scores[rows],
            None if self.groups is None else self.groups[rows],
            None if self.times is None else self.times[rows],
            None if self.embeddings is None else self.embeddings[rows],
        )

    def map(self, work: Callable[[Floats], T]) -> Iterable[T]:
        return map_blocks(lambda rows: work(self.scores[rows]), len(self.scores))


@dataclass(frozen=True, eq=False)
class ColumnSubset(ScoreSource):
    """Some of another table's concepts, in any order."""

    table: ScoreSource
    columns: Ints

    @property
    def shape(self) -> tuple[int, int]:
        return self.table.shape[0], len(self.columns)

    def load(self, rows: Ints) -> Items:
        items = self.table.load(rows)
        return replace(items, scores=items.scores[:, self.columns])

    def map(self, work: Callable[[Floats], T]) -> Iterable[T]:
        columns = self.columns
        return self.table.map(lambda block: work(block[:, columns]))

    def total(self, work: Callable[[Floats], T]) -> T:
        columns = self.columns
        return self.table.total(lambda block: work(block[:, columns]))


@dataclass(frozen=True, eq=False)
class Labels:
    """Labels of some rows of a table: `values` is rows × concepts, of 1, 0 and NaN."""

    rows: Ints
    values: Floats

    @classmethod
    def of(cls, values: Floats) -> "Labels":
        """Keep the rows of a whole table's labels that hold any."""
        blank = np.isnan(values[:, 0])
        rows = np.flatnonzero(~np.isnan(values).all(axis=1) if blank.any() else ~blank)
        return cls(rows, values if len(rows) == len(values) else values[rows])


def sample(source: ScoreSource, size: int) -> Ints:
    """At most `size` rows in ascending order, always the same for tables of one length."""
    rows = source.shape[0]
    return np.sort(np.random.default_rng(0).choice(rows, min(size, rows), replace=False))
