"""`cotag demo`."""

import shlex
import shutil
import sys
from itertools import zip_longest
from pathlib import Path

import click

from cotag.cli.console import progress_bars, say

COLUMN = 36
NEXT_STEPS = """
Try more on this clip:
  {cotag} search "old money" --library {folder}
  {cotag} serve --library {folder}
Then on your own videos and photos:
  {cotag} index FOLDER
  {cotag} search "a rocket launch\""""


@click.command("demo")
@click.option(
    "--library",
    type=Path,
    metavar="DIR",
    help="Index the clip here, not in the demo's own library.",
)
def command(library: Path | None) -> None:
    """Index a sample clip and search it, with and without context."""
    from cotag.library import demo
    from cotag.library.library import Library

    clip = demo.make_clip()
    folder = library or demo.demo_folder() / "library"
    say(f"Indexing {clip}")
    with Library(folder) as opened:
        with progress_bars() as progress:
            opened.index([clip], progress=progress)
        tags = demo.list_tags(opened, clip)
        comparisons = demo.compare_searches(opened, clip)
        written = demo.search_writing(opened, clip)

    print("\nTags", *tags, sep="\n  ")
    for each in comparisons:
        print(f'\nSearch for "{each.query}"\n  {"the model alone":{COLUMN}}cotag')
        columns = map(demo.describe, each.raw), [*map(demo.describe, each.refined)] or ["no hit"]
        for before, after in zip_longest(*columns, fillvalue=""):
            print(f"  {before:{COLUMN}}{after}", flush=True)

    print(f'\nSearch for "text:{demo.WRITTEN_QUERY}", a word on screen')
    for hit in written:
        print(f'  {demo.describe(hit):{COLUMN}}"{hit.matched[0].snippet}"', flush=True)

    # After `make demo`, the command is in an environment that is not on the path.
    cotag = "cotag" if shutil.which("cotag") else f"{shlex.quote(sys.executable)} -m cotag"
    say(NEXT_STEPS.format(cotag=cotag, folder=shlex.quote(str(folder))))
