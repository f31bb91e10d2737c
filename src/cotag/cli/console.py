"""What commands share: options, messages and progress bars."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cotag.names import printable
from cotag.progress import Progress

if TYPE_CHECKING:
    from cotag.library.library import Library
    from cotag.library.records import Hit

library_option = click.option(
    "--library",
    type=Path,
    metavar="DIR",
    help="The library's folder. Default: $COTAG_LIBRARY, else your data folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
file_option = partial(click.option, type=Path, metavar="FILE")


def say(message: str) -> None:
    """Write a message to standard error, which leaves standard output to the results."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


def print_line(text: str) -> None:
    """Write one line of results, whatever the names in it hold."""
    print(printable(text))


def located(hit: "Hit") -> str:
    """A hit's id, times and path."""
    times = "" if hit.start is None else f"  {clock(hit.start)}–{clock(hit.end or 0)}"
    times += f"  TC {hit.timecode}" if hit.timecode else ""
    return f"{hit.id}{times}  {hit.path}"


def clock(seconds: float) -> str:
    """A time as `0:01:15.5`."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"


def open_library(folder: Path | None) -> "Library":
    """The library that `--library` names, which must exist."""
    from cotag.library.library import Library

    return Library(folder, create=False)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show a bar for each stage, with its rate and the time left."""
    from rich import progress as rich
    from rich.console import Console

    bars = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TextColumn("{task.fields[rate]}"),
        rich.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
    )
    tasks: dict[str, rich.Task] = {}

    def show(stage: str, done: float, total: float, /) -> None:
        if stage not in tasks:
            bars.add_task(printable(stage), total=total, rate="")
            tasks[stage] = bars.tasks[-1]
        speed = tasks[stage].speed
        rate = f"{speed:,.1f}/s" if speed else ""
        bars.update(tasks[stage].id, completed=done, total=total, rate=rate)

    with bars:
        yield show
