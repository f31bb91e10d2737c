"""`cotag export`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from cotag.cli.console import library_option, open_library, progress_bars, say
from cotag.cli.filters import filter_options
from cotag.exports.formats import FORMATS
from cotag.progress import silent

FILES_NAMED = 10


@click.command("export")
@click.option("--format", type=click.Choice(FORMATS), required=True, help="What to write.")
@click.option(
    "-o",
    "--output",
    "out",
    type=Path,
    metavar="OUT",
    help="A file; for subtitles and sidecars of several sources, a folder.",
)
@library_option
@click.option("--query", metavar="Q", help="Only this search's hits.")
@click.option(
    "--like", type=Path, metavar="IMAGE|ID", help="Rank by likeness to this picture or item."
)
@click.option("--list", "collection", metavar="NAME", help="Only this collected list.")
@click.option("--top", type=int, metavar="N", help="Only the first N items.")
@click.option("--all", is_flag=True, help="Rank every item, also where nothing seems to match.")
@click.option("--raw", is_flag=True, help="Scores before refinement.")
@filter_options
@click.option(
    "--handles",
    type=float,
    default=0.0,
    metavar="SECONDS",
    help="Extend a timeline's clips at both ends.",
)
@click.option(
    "--rate",
    type=float,
    metavar="FPS",
    help="A timeline's rate. Default: the highest of its clips.",
)
@click.option("--beside", is_flag=True, help="Write xmp sidecars beside the media, in place of -o.")
@click.option("--dry-run", is_flag=True, help="Say how xmp sidecars would change; write none.")
@click.option("--remove", is_flag=True, help="Take all of cotag's tags out of xmp sidecars.")
def command(format: str, out: Path | None, library: Path | None, **options: Any) -> None:
    """Write scores, labels, tags or a timeline for other programs."""
    from cotag.exports.exporting import export

    bars = progress_bars() if sys.stderr.isatty() else nullcontext(silent)
    with open_library(library) as opened, bars as progress:
        files = export(opened, format, out, progress=progress, notify=say, **options)
    if options["dry_run"] or options["remove"]:
        done = "would change" if options["dry_run"] else "no longer hold cotag's tags"
        say(f"{len(files):,} sidecars {done}.")
        return
    for file in files[:FILES_NAMED]:
        say(f"Wrote {file}")
    if len(files) > FILES_NAMED:
        say(f"and {len(files) - FILES_NAMED:,} more files")
    if format == "edl" and len(files) > 1:
        say("An EDL has one frame rate and 999 events at most: put each part on its own track.")
    elif out and out.suffix and out.is_dir():
        say(f"{out} is a folder, because each source gets its own {format} file.")
