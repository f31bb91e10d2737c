"""The experiments by name, in the order of the report."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from cotag.studies.findings import Finding
    from cotag.studies.inputs import StudyInputs


@dataclass(frozen=True)
class Experiment:
    """Where an experiment's function is, and the question that it answers."""

    function: str
    """`module.function` in `experiments`."""
    title: str

    def run(self, study: "StudyInputs") -> "Finding":
        """Measure, or raise `Skipped` for want of an input."""
        return cast("Finding", resolve_name(f"cotag.studies.experiments.{self.function}")(study))


EXPERIMENTS = {
    "methods": Experiment("methods.run", "Which method helps?"),
    "diffusion-time": Experiment("diffusion_time.run", "How long should diffusion run?"),
    "negative-graph": Experiment("graphs.negative_graph", "Do negative correlations help?"),
    "score-graph": Experiment(
        "graphs.score_graph", "Will a graph from scores do instead of labels?"
    ),
    "weak-baselines": Experiment("weak_baselines.run", "Does context help weaker detectors?"),
    "adaptation": Experiment("adaptation.run", "What does adaptation change in the graph?"),
    "other-graph": Experiment(
        "graphs.other_graph", "Does a graph carry over from another collection?"
    ),
    "other-scores": Experiment(
        "other_scores.run", "Do another detector's scores make good context?"
    ),
    "lexicon-size": Experiment("lexicon_size.run", "How many concepts are enough?"),
    "chosen-lexicons": Experiment(
        "chosen_lexicons.run", "Is a chosen lexicon better than a random one?"
    ),
}
