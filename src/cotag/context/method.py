"""What every method of refinement offers, with no dependence on scikit-learn."""

from collections.abc import Iterable
from copy import copy
from typing import Protocol

from cotag.arrays import Floats
from cotag.context.items import Items, Labels, Source
from cotag.context.multi_concept import MultiConcept
from cotag.context.options import column_numbers


class Model(Protocol):
    """What a method has learned: a frozen dataclass of arrays, JSON values and its like."""

    @property
    def reach(self) -> int:
        """How many items either side, by time within a group, bear on an item's result."""

    def adapted(self, table: Source) -> "Model":
        """The model for refining `table`, having looked at all of it."""

    def apply(self, items: Items) -> Floats:
        """Refine some items of the table the model was adapted to."""


class Method(Protocol):
    """A dataclass of options that learns models."""

    def learn(self, train: Source, labels: Labels | None, table: Source | None = None) -> Model:
        """Learn from scores and any labels of them; `table`, if known, is what will be refined."""

    def cross_fit(self, table: Source, labels: Labels) -> tuple[Model, Floats]:
        """Learn, and predict each labelled row of `table` without that row's labels."""


def with_input_columns(method: Method, concepts: Iterable[str]) -> Method:
    """The method with any input concepts that it names turned into column numbers."""
    if isinstance(method, MultiConcept) and method.inputs is not None:
        numbered = copy(method)
        numbered.inputs = column_numbers(method.inputs, concepts)
        return numbered
    return method
