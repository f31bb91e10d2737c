"""Checks of a method's options."""

from collections.abc import Iterable
from typing import get_args

from cotag.errors import CotagError
from cotag.names import concept_key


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
