"""What every method of refinement offers, the methods by name, and checks of their options.

Nothing here depends on scikit-learn, and a method is loaded only when it is asked for.
"""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, fields
from pkgutil import resolve_name
from typing import Any, Protocol, cast, get_args

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.items import Items, Labels, ScoreSource
from cotag.errors import CotagError
from cotag.names import concept_key

METHODS = {
    "auto": "cotag.context.auto.method:Auto",
    "sd": "cotag.context.papers.diffusion:SD",
    "dasd": "cotag.context.papers.diffusion:DASD",
    "nb": "cotag.context.papers.multi_concept:BinnedBayes",
    "logistic": "cotag.context.papers.multi_concept:Logistic",
    "svm-linear": "cotag.context.papers.multi_concept:LinearSVM",
    "svm-rbf": "cotag.context.papers.multi_concept:RbfSVM",
}


class RefinerModel(Protocol):
    """What a method has learned: a frozen dataclass of arrays, JSON values and its like."""

    @property
    def reach(self) -> int:
        """How many items either side, by time within a group, bear on an item's result."""

    def adapted(self, table: ScoreSource) -> "RefinerModel":
        """The model for refining `table`, having looked at all of it."""

    def apply(self, items: Items) -> Floats:
        """Refine some items of the table the model was adapted to."""


class Method(Protocol):
    """A dataclass of options that learns models."""

    def learn(
        self, train: ScoreSource, labels: Labels | None, table: ScoreSource | None = None
    ) -> RefinerModel:
        """Learn from scores and any labels of them; `table`, if known, is what will be refined."""

    def cross_fit(self, table: ScoreSource, labels: Labels) -> tuple[RefinerModel, Floats]:
        """Learn, and predict each labelled row of `table` without that row's labels."""


def with_input_columns(method: Method, concepts: Iterable[str]) -> Method:
    """The method with any input concepts that it names turned into column numbers."""
    numbered: Any = copy(method)
    if getattr(numbered, "inputs", None) is not None:
        numbered.inputs = column_numbers(numbered.inputs, concepts)
    return cast(Method, numbered)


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


def learn_within(
    method: Method, table: ScoreSource, labels: Labels | None
) -> tuple[RefinerModel, HeldOut]:
    """A model for `table`, and what to put in place of its results on the labelled rows."""
    if labels is None:
        return method.learn(table, None), NOTHING_HELD_OUT
    model, scores = method.cross_fit(table, labels)
    return model, HeldOut(labels.rows, scores)


def method_class(name: str) -> Any:
    """The dataclass of a method."""
    if name not in METHODS:
        raise CotagError(f'there is no method "{name}"; choose from {", ".join(METHODS)}')
    return resolve_name(METHODS[name])


def option_names(name: str) -> list[str]:
    """The options that a method takes."""
    return [field.name for field in fields(method_class(name))]


def make_method(name: str, **options: Any) -> Method:
    """A method with these options, and its defaults for the rest."""
    known = option_names(name)
    if unknown := [option for option in options if option not in known]:
        raise CotagError(f"{name} has no option {unknown[0]}; its options are {', '.join(known)}")
    return cast(Method, method_class(name)(**options))


def require_choice(name: str, value: str, choices: object) -> None:
    """Refuse a value that the `Literal` type `choices` does not list."""
    if value not in get_args(choices):
        raise CotagError(f'{name} is "{value}"; choose from {", ".join(get_args(choices))}')


def require_range(name: str, value: float, low: float, high: float) -> None:
    """Refuse a value outside `low` to `high`, ends included."""
    if not low <= value <= high:
        raise CotagError(f"{name} is {value}; it must lie between {low:g} and {high:g}")


def column_numbers(wanted: Iterable[int | str], concepts: Iterable[str]) -> list[int]:
    """The column of each concept in `wanted`, where a number stands for itself."""
    places = {concept_key(name): place for place, name in enumerate(concepts)}

    def place(name: str) -> int:
        if concept_key(name) not in places:
            raise CotagError(f'there is no concept "{name}"')
        return places[concept_key(name)]

    return [place(name) if isinstance(name, str) else name for name in wanted]


def option_defaults(option: str) -> dict[str, Any]:
    """An option's default under each method that takes it."""
    return {
        name: field.default
        for name in METHODS
        for field in fields(method_class(name))
        if field.name == option
    }
