"""The experiments by name, in the order of the report."""

from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from cotag.studies.findings import Finding
    from cotag.studies.setting import Setting

EXPERIMENTS = (
    "methods", "diffusion-time", "negative-graph", "score-graph", "weak-baselines", "adaptation",
    "other-graph", "other-scores", "lexicon-size", "chosen-lexicons",
)  # fmt: skip


class Experiment(Protocol):
    """What each module of `experiments` has."""

    TITLE: str

    def run(self, setting: "Setting") -> "Finding":
        """Measure, or raise `Skipped` for want of an input."""


def experiment(name: str) -> Experiment:
    """The experiment of this name."""
    return cast(Experiment, import_module(f"cotag.studies.experiments.{name.replace('-', '_')}"))
