"""`cotag search`."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from cotag.cli import console
from cotag.errors import CotagError

DAY = ["%Y-%m-%d"]


def command(
    query: Annotated[
        str,
        typer.Argument(metavar="QUERY", help="A concept, free text, or both with AND, OR, NOT."),
    ] = "",
    library: console.LibraryOption = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="The most hits to list.")] = 20,
    like: Annotated[
        Path | None, typer.Option(metavar="IMAGE", help="Rank by likeness to this picture.")
    ] = None,
    all: Annotated[bool, typer.Option("--all", help="Rank every item, matching or not.")] = False,
    raw: Annotated[bool, typer.Option("--raw", help="Rank without context or labels.")] = False,
    folder: Annotated[Path | None, typer.Option(metavar="DIR", help="Only files under it.")] = None,
    kind: Annotated[Literal["photo", "video"] | None, typer.Option(help="Only this kind.")] = None,
    since: Annotated[
        datetime | None,
        typer.Option(formats=DAY, metavar="YYYY-MM-DD", help="Recorded from this day."),
    ] = None,
    until: Annotated[
        datetime | None,
        typer.Option(formats=DAY, metavar="YYYY-MM-DD", help="Recorded up to this day."),
    ] = None,
    min_duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0, help="Only hits at least this long.")
    ] = None,
    max_duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0, help="Only hits at most this long.")
    ] = None,
    per_file: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most hits from one file.")
    ] = None,
    as_json: console.JsonOption = False,
) -> None:
    """Find shots and photos by concept, by description or by a picture."""
    from cotag.library.library import Library
    from cotag.library.records import Filters

    if not (query.strip() or like or all):
        raise CotagError("say what to search for, or give --like IMAGE")
    filters = Filters(folder, kind, since, until, min_duration, max_duration, per_file)
    with Library(library, create=False) as opened:
        hits = opened.search(query, top=top, like=like, all=all, raw=raw, filters=filters)
    if as_json:
        fields = ("id", "path", "start", "end", "score")
        listed = [{field: getattr(hit, field) for field in fields} for hit in hits]
        print(json.dumps(listed, indent=2, default=str))
    else:
        for hit in hits:
            times = "" if hit.start is None else f"  {_clock(hit.start)}–{_clock(hit.end or 0)}"
            judged = {None: "", True: "  (judged yes)", False: "  (judged no)"}[hit.label]
            line = f"{hit.score:.2f}  {hit.id}{times}  {hit.path}{judged}"
            print(console.printable(line).replace("\n", "\\n"))
    for disk in sorted({hit.file.disk for hit in hits if not hit.file.online}):
        console.say(f"Some hits are offline: they need {disk}")
    if not hits:
        hint = "" if all else " --all ranks everything anyway."
        console.say(f"Nothing in the library matches.{hint}")


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
