"""`cotag export`."""

from pathlib import Path
from typing import Annotated

import typer

from cotag.cli.console import LibraryOption, say
from cotag.exports.formats import Format

FILES_NAMED = 10


def command(
    format: Annotated[Format, typer.Option(help="What to write.")],
    out: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="OUT",
            help="A file; for vtt and xmp of several sources, a folder.",
        ),
    ] = None,
    library: LibraryOption = None,
    query: Annotated[str | None, typer.Option(metavar="Q", help="Only this search's hits.")] = None,
    collection: Annotated[
        str | None, typer.Option("--list", metavar="NAME", help="Only this collected list.")
    ] = None,
    top: Annotated[int | None, typer.Option(metavar="N", help="Only the first N items.")] = None,
    all: Annotated[
        bool, typer.Option("--all", help="Rank every item, also where nothing seems to match.")
    ] = False,
    raw: Annotated[bool, typer.Option("--raw", help="Scores before refinement.")] = False,
    handles: Annotated[
        float, typer.Option(metavar="SECONDS", help="Extend a timeline's clips at both ends.")
    ] = 0,
    rate: Annotated[
        float | None,
        typer.Option(metavar="FPS", help="A timeline's rate. Default: the highest of its clips."),
    ] = None,
    beside: Annotated[
        bool, typer.Option("--beside", help="Write xmp sidecars beside the media, in place of -o.")
    ] = False,
) -> None:
    """Write scores, labels, tags or a timeline for other programs."""
    from cotag.exports.exporting import export
    from cotag.library.library import Library

    with Library(library, create=False) as opened:
        files = export(
            opened,
            format,
            out,
            query=query,
            collection=collection,
            top=top,
            all=all,
            raw=raw,
            handles=handles,
            rate=rate,
            beside=beside,
        )
    for file in files[:FILES_NAMED]:
        say(f"Wrote {file}")
    if len(files) > FILES_NAMED:
        say(f"and {len(files) - FILES_NAMED:,} more files")
    if format == "edl" and len(files) > 1:
        say("An EDL has one frame rate and 999 events at most; fcp7 and otio keep a cut whole.")
    elif out and out.suffix and out.is_dir():
        say(f"{out} is a folder, because each source gets its own {format} file.")
