"""What `auto` has learned: how it refines items, what it chose, and why an item scores so."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from cotag.arrays import Floats
from cotag.context.auto.blend import Blend
from cotag.context.auto.columns import probabilities
from cotag.context.auto.gain import HeldOutEvidence
from cotag.context.auto.samples import window_means
from cotag.context.auto.unlabelled import UnlabelledModel
from cotag.context.items import Items, ScoreSource
from cotag.learning.blocks import map_blocks
from cotag.learning.calibration import Calibration

NAMED_CONCEPTS = 5


@dataclass(frozen=True, eq=False)
class ConceptEffects:
    """One item's score for one concept."""

    before: float
    after: float
    effects: Floats
    """For each concept, how much higher `after` is than if that concept's score were its mean."""


@dataclass(frozen=True, eq=False)
class AutoModel:
    """The result without labels, and the blend that replaces it if labels showed a gain."""

    unlabelled: UnlabelledModel
    blend: Blend | None = None
    evidence: HeldOutEvidence | None = None
    calibration: Calibration | None = None
    """Makes probabilities of the logits of concepts without labels, to stand beside the blend's."""

    @property
    def reach(self) -> int:
        return max(self.blend.reaches, default=0) if self.blend else 0

    def __repr__(self) -> str:
        return f"<AutoModel: a blend of {len(self.blend.shares) if self.blend else 'no'} views>"

    def adapted(self, table: ScoreSource) -> "AutoModel":
        return self

    def apply(self, items: Items) -> Floats:
        """Probabilities if there is a blend; otherwise scores of the kind that were given."""
        if self.blend is None and not self.unlabelled.changes_scores:
            return items.scores.copy(order="K")
        return self._refined(items, self._windows(items))

    def merged(self, blended: Floats, unlabelled: Floats) -> Floats:
        """Probabilities: of the blend's log-odds where it applies, else of the other result."""
        assert self.blend is not None
        if self.calibration is not None:
            unlabelled = probabilities(self.calibration(unlabelled))
        return np.where(self.blend.judged, probabilities(blended), unlabelled)

    def explain(self, items: Items, row: int, concept: int) -> ConceptEffects:
        """How each concept's score raised or lowered `concept` for the item in `row`.

        The item's embedding and its neighbours in time are held as they are.
        """
        concepts = items.shape[1]
        copies = np.full(concepts + 1, row)
        variants = items.take(copies)
        np.fill_diagonal(variants.scores, self.unlabelled.scale.restored(np.zeros(concepts)))
        windows = [window[copies] for window in self._windows(items)]
        scores = self._refined(variants, windows)[:, concept]
        after = scores[-1]
        return ConceptEffects(float(items.scores[row, concept]), float(after), after - scores[:-1])

    def summary(self, concepts: Sequence[str]) -> str:
        """A few lines on what was chosen and what it should gain."""
        if self.evidence is None:
            return self._without_labels()
        items, gain = f"{self.evidence.items:,} labelled items", self.evidence.over_unlabelled
        if gain is None:
            return f"The {items} are too few to test a blend.\n{self._without_labels()}"
        if not self.evidence.beats_chance:
            doubt = f"Nothing predicts the {items} surely better than chance."
            return f"{doubt}\n{self._without_labels()}"
        if self.blend is None:
            return f"The {items} show no sure gain in MAP: {gain}.\n{self._without_labels()}"
        shares = sorted(self.blend.shares.items(), key=lambda pair: -pair[1])
        lines = [
            f"Blended from {items}: {', '.join(f'{name} {part:.0%}' for name, part in shares)}.",
            f"Expected gain in MAP: {self.evidence.over_scores} on items like these.",
        ]
        if rest := list(compress(concepts, ~self.blend.judged)):
            more = f" and {len(rest) - NAMED_CONCEPTS} more" if len(rest) > NAMED_CONCEPTS else ""
            lines.append(f"No labels for {', '.join(rest[:NAMED_CONCEPTS])}{more}.")
            lines.append(self._without_labels())
        return "\n".join(lines)

    def _without_labels(self) -> str:
        model = self.unlabelled
        if not model.changes_scores:
            return f"Without labels the scores stay as they are: {model.reason_to_leave}."
        if model.reason_to_leave:
            return f"Without labels only the given graph is applied: {model.reason_to_leave}."
        source = "scores" if model.embedding_mean is None else "scores and embeddings"
        graph = "" if model.links is None else ", diffusion over the given graph"
        return (
            "An item's scores rise and fall together, as a zero-shot detector's do.\n"
            f"Applied without labels: log-softmax, self-training on {source}{graph}."
        )

    def _windows(self, items: Items) -> list[Floats]:
        if self.blend is None or not self.blend.reaches:
            return []
        own = self.unlabelled.scale.standardised(items.scores)
        return [window_means(own, items, reach) for reach in self.blend.reaches]

    def _refined(self, items: Items, windows: list[Floats]) -> Floats:
        refined = np.empty_like(items.scores, np.float32)

        def fill(rows: slice) -> None:
            block = items.take(rows)
            inputs = self.unlabelled.read(block)
            result = self.unlabelled.result(block, inputs)
            if self.blend is not None:
                log_odds = self.blend.log_odds(inputs, [window[rows] for window in windows])
                result = self.merged(log_odds, result)
            refined[rows] = result

        list(map_blocks(fill, len(refined)))
        return refined
