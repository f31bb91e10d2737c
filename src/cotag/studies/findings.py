"""What an experiment gives back, and the words and numbers that experiments share."""

from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl
from matplotlib.figure import Figure

from cotag.metrics.significance import Comparison
from cotag.tables.table import notebook_table

METHOD_NAMES = {
    "sd": "SD",
    "dasd": "DASD",
    "nb": "naive Bayes",
    "logistic": "logistic regression",
    "svm-linear": "linear SVM",
    "svm-rbf": "RBF SVM",
    "auto": "auto",
}
DIFFUSIONS = ("sd", "dasd")
SIGNIFICANT = 0.05


class Skipped(Exception):
    """The experiment lacks an input; the message says which."""


@dataclass(frozen=True)
class Recommendation:
    """Which method to use, None for none, and how sure that is."""

    method: str | None
    certainty: Literal["confirmed", "unconfirmed", "contradicted"]
    headline: str
    reasons: list[str]
    command: str | None

    @property
    def assurance(self) -> str:
        """The certainty as a sentence."""
        verb = "not confirmed" if self.certainty == "unconfirmed" else self.certainty
        return f"Chosen on the train half, and {verb} on the test half."


@dataclass(frozen=True, eq=False, repr=False)
class Finding:
    """An experiment's sentences, figures by caption, and tables by the name of their CSV."""

    summary: list[str]
    figures: dict[str, Figure] = field(default_factory=dict)
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    answer: Recommendation | None = None
    skipped: bool = False

    def __repr__(self) -> str:
        return f"<Finding: {self.answer.headline if self.answer else ' '.join(self.summary[:1])}>"

    def _repr_html_(self) -> str:
        first = next(iter(self.tables.values()), pl.DataFrame())
        return notebook_table("\n".join(self.summary), first)


def outcome(change: Comparison) -> dict[str, Any]:
    """A comparison as cells of a table. Gains and their intervals are shares of the baseline."""
    low, high = (end / change.before for end in change.interval)
    return {
        "baseline": change.before,
        "map": change.after,
        "gain": change.relative_gain,
        "gain_low": low,
        "gain_high": high,
        "rose": change.rose,
        "fell": change.fell,
        "p_t": change.p_t,
        "p_randomisation": change.p_randomisation,
    }


def direction(change: Comparison) -> int:
    """1 for a significant gain, −1 for a significant loss, else 0."""
    low, high = change.interval
    return (low > 0) - (high < 0)


def in_words(change: Comparison) -> str:
    """As in "a significant gain of 4.2%"."""
    if not change.rose + change.fell:
        return "no change"
    size = f"{'gain' if change.gain > 0 else 'loss'} of {abs(change.relative_gain):.1%}"
    return f"a significant {size}" if direction(change) else f"a {size} that may be chance"
