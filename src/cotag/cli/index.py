"""`cotag index`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from cotag.cli import console
from cotag.errors import CotagError


def command(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Videos, photos and folders of them.")
    ],
    library: console.LibraryOption = None,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The concepts to tag, one a line.")
    ] = None,
    graph: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A concept graph to diffuse scores over.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="The detector. Default: the library's, or SigLIP 2."),
    ] = None,
    device: Annotated[
        Literal["auto", "cpu", "cuda"], typer.Option(help="Where the detector runs.")
    ] = "auto",
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Send the files to this Dask scheduler.")
    ] = None,
) -> None:
    """Add new and changed videos and photos to the library."""
    from cotag.library.library import Library

    # Checked first, so that a mistyped path makes no library.
    if not any(path.exists() for path in paths):
        raise CotagError(f"{paths[0]} does not exist")
    try:
        with Library(library) as opened, console.progress_bars() as progress:
            report = opened.index(
                paths,
                lexicon=lexicon,
                graph=graph,
                model=model,
                device=device,
                scheduler=scheduler,
                progress=progress,
            )
    except KeyboardInterrupt:
        console.say("Stopped. The files that were finished are kept; run again for the rest.")
        raise
    for problem in report.problems:
        console.say(str(problem))
    if skipped := Counter(report.unsupported).most_common():
        types = ", ".join(f"{count:,} {suffix or 'without suffix'}" for suffix, count in skipped)
        console.say(f"Skipped as unsupported: {types}")
    if report.provisional:
        console.say(
            f"Offline files embedded from their thumbnails: {report.provisional:,}. "
            "Run `cotag index` when they are back."
        )
    if not report.usable:
        raise CotagError("found no video or photo that could be indexed")
    failed = sum(not problem.partial for problem in report.problems)
    print(
        f"{report.indexed:,} indexed ({report.items:,} items), {report.unchanged:,} unchanged, "
        f"{report.recognised:,} moved or copied, {failed:,} failed"
    )
