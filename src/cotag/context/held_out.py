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

    def patch(self, refined: Floats, start: int = 0) -> Floats:
        """`refined`, a table's rows from `start` on, with the held-out rows replaced."""
        first, last = np.searchsorted(self.rows, [start, start + len(refined)])
        if first == last:
            return refined
        patched = refined.copy(order="K")
        patched[self.rows[first:last] - start] = self.scores[first:last]
        return patched


NOTHING_HELD_OUT = HeldOut(np.empty(0, np.intp), np.empty((0, 0), np.float32))


def learn_within(method: Method, table: Source, labels: Labels | None) -> tuple[Model, HeldOut]:
    """A model for `table`, and what to put in place of its results on the labelled rows."""
    if labels is None:
        return method.learn(table, None), NOTHING_HELD_OUT
    model, scores = method.cross_fit(table, labels)
    return model, HeldOut(labels.rows, scores)
