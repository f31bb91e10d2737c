"""The options that limit a search, which `search` and `export` share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

SECONDS = {"type": click.FloatRange(0), "metavar": "SECONDS"}
# By the field of `Filters` that each one sets.
OPTIONS: dict[str, dict[str, Any]] = {
    "folder": {"type": Path, "metavar": "DIR", "help": "Only files under it."},
    "kind": {"type": click.Choice(["photo", "video", "sound"]), "help": "Only this kind."},
    "since": {"metavar": "DATE", "help": "Recorded from this day, month or year: 2016-07-14."},
    "until": {"metavar": "DATE", "help": "Recorded up to the end of this day, month or year."},
    "min_rating": {"type": click.IntRange(0, 5), "metavar": "STARS", "help": "Rated at least so."},
    "camera": {"metavar": "NAME", "help": "Taken with a camera whose name has these words."},
    "place": {"metavar": "NAME", "help": "Taken in this town, region or country."},
    "min_duration": SECONDS | {"help": "Only hits at least this long."},
    "max_duration": SECONDS | {"help": "Only hits at most this long."},
    "min_score": {"type": float, "metavar": "SCORE", "help": "Only hits with at least this score."},
    "per_file": {"type": click.IntRange(1), "metavar": "N", "help": "The most hits from one file."},
}
SHORT_NAMES = {"min_rating": ["--rating"]}


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every filter's option, and hand it their values as `filters`."""

    @wraps(command)
    def with_filters(**options: Any) -> None:
        from cotag.library.records import Filters

        filters = Filters(**{field: options.pop(field) for field in OPTIONS})
        command(filters=filters, **options)

    decorated: Callable[..., None] = with_filters
    for field, settings in reversed(OPTIONS.items()):
        names = [*SHORT_NAMES.get(field, ()), f"--{field.replace('_', '-')}"]
        decorated = click.option(*names, field, **settings)(decorated)
    return decorated
