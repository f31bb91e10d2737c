"""`cotag search`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cotag.cli import console
from cotag.cli.filters import filter_options
from cotag.errors import CotagError

if TYPE_CHECKING:
    from cotag.library.records import Filters


@click.command("search")
@click.argument(
    "query",
    default="",
    help="A concept or free text, with AND, OR, NOT and prefixes as in said:flood.",
)
@console.library_option
@click.option(
    "--top", type=click.IntRange(1), default=20, metavar="N", help="The most hits to list."
)
@click.option("--like", metavar="IMAGE|ID", help="Rank by likeness to this picture or item.")
@click.option("--all", is_flag=True, help="Rank every item, matching or not.")
@click.option("--raw", is_flag=True, help="Rank without context or labels.")
@click.option("--unfold", is_flag=True, help="List each picture of a burst by itself.")
@filter_options
@console.json_option
def command(
    query: str,
    library: Path | None,
    top: int,
    like: str | None,
    all: bool,
    raw: bool,
    unfold: bool,
    filters: "Filters",
    as_json: bool,
) -> None:
    """Find what is shown, said, written or named, or what is like a picture."""
    from cotag.library.records import Filters, undated_note

    if not (query.strip() or like or all or filters != Filters()):
        raise CotagError("say what to search for, or give --like IMAGE or a filter")
    with console.open_library(library) as opened:
        hits = opened.search(
            query, top=top, like=like, all=all, raw=raw, fold=not unfold, filters=filters
        )
        undated, meant = opened.undated(filters), opened.suggest(query)
    if as_json:
        fields = ("id", "path", "start", "end", "score", "duplicates")
        listed = [
            {field: getattr(hit, field) for field in fields}
            | {"matched": list(map(asdict, hit.matched))}
            for hit in hits
        ]
        for record, hit in zip(listed, hits, strict=True):
            record |= {"timecode": hit.timecode} if hit.timecode else {}
        print(json.dumps(listed, indent=2, default=str))
    else:
        for hit in hits:
            judged = {None: "", True: "  (judged yes)", False: "  (judged no)"}[hit.label]
            console.print_line(f"{hit.score:.2f}  {console.located(hit)}{judged}")
            if hit.duplicates:
                more = f" and {len(hit.duplicates) - 3:,} more" if hit.duplicates[3:] else ""
                console.print_line(f"      also: {', '.join(hit.duplicates[:3])}{more}")
            for match in hit.matched:
                if match.source != "shows":
                    console.print_line(f"      {match.source}: {match.snippet}")
    for disk in sorted({hit.file.disk for hit in hits if not hit.file.online}):
        console.say(f"Some hits are offline: they need {disk}")
    if undated:
        console.say(undated_note(undated))
    if not hits:
        hint = "" if all or not query else " --all ranks everything anyway."
        console.say(f"Nothing in the library matches.{hint}")
    if meant:
        console.say(f"Did you mean: {meant}")
