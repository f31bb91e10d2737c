"""What an evaluation finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cotag.arrays import Floats
from cotag.metrics.precision import defined_mean

if TYPE_CHECKING:
    from cotag.metrics.significance import Comparison


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Each measure's value for each concept; NaN for a table's concept that has no positive.

    `notes` say what was left out. `baseline` holds a baseline's values for the same concepts.
    """

    concepts: tuple[str, ...]
    measures: dict[str, Floats]
    curves: Floats
    """Concepts × recalls: the interpolated precision."""
    notes: Sequence[str] = ()
    baseline: dict[str, Floats] | None = None
    baseline_curves: Floats | None = None

    @property
    def main_measure(self) -> str:
        """The one by which scores are compared."""
        return "xinfap" if "xinfap" in self.measures else "ap"

    @property
    def mean(self) -> dict[str, float]:
        """Each measure's mean over the concepts that have it."""
        return {name: defined_mean(values) for name, values in self.measures.items()}

    def columns(self) -> dict[str, Floats]:
        """The measures and, with a baseline, `baseline_<measure>` and `gain_<measure>`."""
        columns = dict(self.measures)
        for name, before in (self.baseline or {}).items():
            columns |= {f"baseline_{name}": before, f"gain_{name}": self.measures[name] - before}
        return columns

    def comparisons(self) -> dict[str, "Comparison"]:
        """Each measure's gain over the baseline, with its interval and tests."""
        # SciPy takes as long to load as a run does to evaluate.
        from cotag.metrics.significance import compare

        return {
            name: compare(before, self.measures[name])
            for name, before in (self.baseline or {}).items()
            if name == self.main_measure or not np.isnan(before - self.measures[name]).all()
        }

    def __repr__(self) -> str:
        means = ", ".join(f"{name} {value:.3f}" for name, value in self.mean.items())
        return f"<Evaluation of {len(self.concepts):,} concepts: {means}>"
