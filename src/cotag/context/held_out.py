"""Learning from the very table that is to be refined, without giving a row its labels back."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.items import Labels, Source
from cotag.context.method import Method, Model


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Predictions for some rows, in ascending order, by models that never saw their labels."""

    rows: Ints
    scores: Floats

    def patch(self, refined: Floats, rows: Ints) -> Floats:
        """`refined`, the results for these rows of the table, with the held-out ones replaced."""
        if not len(self.rows):
            return refined
        held = np.isin(rows, self.rows)
        patched = refined.copy(order="K")
        patched[held] = self.scores[self.rows.searchsorted(rows[held])]
        return patched


NOTHING_HELD_OUT = HeldOut(np.empty(0, np.intp), np.empty((0, 0), np.float32))


def learn_within(method: Method, table: Source, labels: Labels | None) -> tuple[Model, HeldOut]:
    """A model for `table`, and what to put in place of its results on the labelled rows."""
    if labels is None:
        return method.learn(table, None), NOTHING_HELD_OUT
    model, scores = method.cross_fit(table, labels)
    return model, HeldOut(labels.rows, scores)
