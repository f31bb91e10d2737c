"""`auto`: learn what needs no labels, then keep a blend only if held-out labels show it gains."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.auto.blend import Blend
from cotag.context.auto.columns import probabilities
from cotag.context.auto.gain import HeldOutEvidence, beats_chance, held_out_gain
from cotag.context.auto.model import AutoModel
from cotag.context.auto.samples import (
    REACHES,
    labelled_sample,
    unlabelled_sample,
    window_means,
    with_neighbours,
)
from cotag.context.auto.unlabelled import UnlabelledModel
from cotag.context.graph import checked_graph
from cotag.context.items import Labels, ScoreSource
from cotag.context.scaling import Standardiser
from cotag.learning.calibration import Calibration, fit_calibration
from cotag.learning.folds import assign_folds

FOLDS = 10
CALIBRATION_PAIRS = 200_000


@dataclass(eq=False)
class Auto:
    """`graph` is an optional concept × concept matrix, negative where concepts exclude."""

    graph: Floats | None = None

    def learn(
        self, train: ScoreSource, labels: Labels | None, table: ScoreSource | None = None
    ) -> AutoModel:
        """Learn from `train` and its labels, and from the unlabelled `table` to be refined."""
        unlabelled = self._unlabelled([train] if table is None else [train, table])
        if labels is None:
            return AutoModel(unlabelled)
        chosen = labelled_sample(*labels.values.shape)
        return self._labelled(unlabelled, train, labels.rows[chosen], labels.values[chosen])[0]

    def cross_fit(self, table: ScoreSource, labels: Labels) -> tuple[AutoModel, Floats]:
        """Learn, and predict each labelled row without that row's labels."""
        chosen = labelled_sample(*labels.values.shape)
        rows, values = labels.rows[chosen], labels.values[chosen]
        model, held_out = self._labelled(self._unlabelled([table]), table, rows, values)
        if len(chosen) == len(labels.rows):
            return model, held_out
        items, places, _ = with_neighbours(table, labels.rows)
        scores = model.apply(items)[places]
        scores[chosen] = held_out
        return model, scores

    def _unlabelled(self, tables: list[ScoreSource]) -> UnlabelledModel:
        return UnlabelledModel.learn(unlabelled_sample(tables), self._graph(tables[0]))

    def _graph(self, table: ScoreSource) -> Floats | None:
        return None if self.graph is None else checked_graph(self.graph, table.shape[1])

    def _labelled(
        self, unlabelled: UnlabelledModel, table: ScoreSource, rows: Ints, labels: Floats
    ) -> tuple[AutoModel, Floats]:
        """The model, and its held-out scores for `rows`."""
        around, places, has_neighbours = with_neighbours(table, rows)
        windows = []
        if has_neighbours:
            own = unlabelled.scale.standardised(around.scores)
            windows = [window_means(own, around, reach)[places] for reach in REACHES]
        items = around.take(places)
        inputs, folds = unlabelled.read(items), assign_folds(len(rows), FOLDS, items.groups)
        blend, log_odds = Blend.learn(inputs, windows, labels, folds, self._graph(table))
        before, after = unlabelled.result(items, inputs), probabilities(log_odds.within_folds)
        evidence = HeldOutEvidence(
            len(rows),
            int(np.count_nonzero((labels == 1).any(axis=0))),
            beats_chance(labels, after, folds),
            held_out_gain(labels, before, after, folds),
            held_out_gain(labels, items.scores, after, folds),
        )
        if not evidence.shows_gain:
            return AutoModel(unlabelled, None, evidence), before
        calibration = None
        if not blend.judged.all() and unlabelled.scale.margins is None:
            calibration = _shared_calibration(before, labels)
        model = AutoModel(unlabelled, blend, evidence, calibration)
        return model, model.merged(log_odds.across_folds, before)


def _shared_calibration(scores: Floats, labels: Floats) -> Calibration:
    """One slope and offset for all concepts, fitted on the judged pairs together."""
    pairs = np.flatnonzero(~np.isnan(labels))
    pairs = np.random.default_rng(0).permutation(pairs)[:CALIBRATION_PAIRS]
    values, truth = scores.flat[pairs][:, None], labels.flat[pairs][:, None]
    standard = Standardiser.of(values)
    fitted = fit_calibration(standard.apply(values), truth)
    slope = fitted.slope / standard.deviation
    return Calibration(slope, fitted.offset - slope * standard.mean)
