"""`cotag search`."""

import json
from datetime import datetime
from pathlib import Path
from typing import Literal

import click

from cotag.cli import console
from cotag.errors import CotagError

DAY = click.DateTime(["%Y-%m-%d"])


@click.command("search")
@click.argument("query", default="", help="A concept, free text, or both with AND, OR, NOT.")
@console.library_option
@click.option(
    "--top", type=click.IntRange(1), default=20, metavar="N", help="The most hits to list."
)
@click.option("--like", type=Path, metavar="IMAGE", help="Rank by likeness to this picture.")
@click.option("--all", is_flag=True, help="Rank every item, matching or not.")
@click.option("--raw", is_flag=True, help="Rank without context or labels.")
@click.option("--folder", type=Path, metavar="DIR", help="Only files under it.")
@click.option("--kind", type=click.Choice(["photo", "video", "sound"]), help="Only this kind.")
@click.option("--since", type=DAY, metavar="YYYY-MM-DD", help="Recorded from this day.")
@click.option("--until", type=DAY, metavar="YYYY-MM-DD", help="Recorded up to this day.")
@click.option(
    "--min-duration",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="Only hits at least this long.",
)
@click.option(
    "--max-duration",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="Only hits at most this long.",
)
@click.option(
    "--per-file", type=click.IntRange(1), metavar="N", help="The most hits from one file."
)
@console.json_option
def command(
    query: str,
    library: Path | None,
    top: int,
    like: Path | None,
    all: bool,
    raw: bool,
    folder: Path | None,
    kind: Literal["photo", "video", "sound"] | None,
    since: datetime | None,
    until: datetime | None,
    min_duration: float | None,
    max_duration: float | None,
    per_file: int | None,
    as_json: bool,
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
