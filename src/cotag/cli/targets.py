"""Checking a command's outputs before it starts on long work."""

from collections.abc import Sequence
from pathlib import Path

from cotag.errors import CotagError
from cotag.output import check_target


def check_targets(targets: Sequence[Path | None], inputs: Sequence[object]) -> None:
    """Refuse outputs that cannot be written, or would replace an input or one another."""
    seen = set()
    for target in filter(None, targets):
        check_target(target, inputs)
        if target.resolve() in seen:
            raise CotagError(f"{target} is named for two outputs; name another file for one")
        seen.add(target.resolve())
