"""How long jobs tell their caller how far they are."""

from typing import Protocol


class Progress(Protocol):
    """Called with the running stage's name and the work done out of its total."""

    def __call__(self, stage: str, done: float, total: float, /) -> None: ...


def silent(stage: str, done: float, total: float, /) -> None:
    """The default: report nothing."""
