"""All that an experiment may use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl

from cotag.arrays import Floats, Ints
from cotag.learning.blocks import map_threads
from cotag.metrics.significance import Comparison, compare
from cotag.studies.collection import ScoredCollection
from cotag.studies.findings import METHOD_NAMES, Skipped, outcome

Job = TypeVar("Job")
T = TypeVar("T")

DRAWS = 5
"""Random lexicons of each size, as in Xie et al."""


@dataclass(frozen=True, eq=False)
class StudyInputs:
    """`lexicons` holds each chosen lexicon's columns. `report` takes work done and its total."""

    folder: Path
    collection: ScoredCollection
    other_collection: ScoredCollection | None
    lexicons: dict[str, Ints]
    seed: int
    report: Callable[[int, int], None]

    @property
    def other(self) -> ScoredCollection:
        """The second collection. An experiment that asks for it is skipped if there is none."""
        if self.other_collection is None:
            raise Skipped("It needs a second study folder, named with --other.")
        return self.other_collection

    def each(self, work: Callable[[Job], T], jobs: Sequence[Job]) -> dict[Job, T]:
        """Each job's result, worked out on every core, with progress."""
        results = {}
        for job, result in zip(jobs, map_threads(work, jobs), strict=True):
            results[job] = result
            self.report(len(results), len(jobs))
        return results

    def compare(self, before: Floats, after: Floats) -> Comparison:
        """Compare APs, one a concept."""
        return compare(before, after, seed=self.seed)

    def gains(
        self, before: Floats, ap: Mapping[tuple[str, str], Floats], variant: str
    ) -> pl.DataFrame:
        """A row of `outcome` for each method and variant; `variant` heads the second column."""
        return pl.DataFrame(
            {"method": METHOD_NAMES[method], variant: name} | outcome(self.compare(before, after))
            for (method, name), after in ap.items()
        )

    def random_lexicons(self, size: int) -> list[tuple[int, ...]]:
        """`DRAWS` sets of columns, which depend only on the seed and the size."""
        rng, concepts = np.random.default_rng([self.seed, size]), len(self.collection.concepts)
        return [tuple(sorted(rng.permutation(concepts)[:size].tolist())) for _ in range(DRAWS)]
