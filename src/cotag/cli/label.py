"""`cotag label`."""

from pathlib import Path
from typing import Annotated

import typer

from cotag.cli import console
from cotag.errors import CotagError


def command(
    labels: Annotated[
        Path | None, typer.Argument(metavar="LABELS", help="A label table, wide or long.")
    ] = None,
    library: console.LibraryOption = None,
    teach: Annotated[
        str | None, typer.Option(metavar="NAME", help="Add this concept instead of importing.")
    ] = None,
    example: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="An item that shows it; may be repeated.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the latest batch.")] = False,
    batch: Annotated[int | None, typer.Option(metavar="N", help="With --undo: this batch.")] = None,
) -> None:
    """Import judgements and learn from them, add a concept, or undo either."""
    from cotag.library.library import Library

    if [labels is not None, teach is not None, undo].count(True) != 1:
        raise CotagError("give one of LABELS, --teach NAME and --undo")
    if (example and teach is None) or (batch is not None and not undo):
        raise CotagError("--example goes with --teach, and --batch with --undo")
    with Library(library, create=False) as opened:
        if undo:
            report = opened.undo(batch)
        elif teach is not None:
            report = opened.teach(teach, example or ())
        else:
            with console.progress_bars() as progress:
                report = opened.label(labels, progress=progress)
    done, new = ("Undid", "Dropped") if undo else ("Took", "New")
    if unknown := report.unknown_ids:
        console.say(
            f"Left out {len(unknown):,} ids that are not in the library, such as {unknown[0]}"
        )
    if report.waiting:
        console.say(f"Labels that wait for their files to be indexed: {report.waiting:,}")
    print(f"{done} {report.yes:,} yes and {report.no:,} no (batch {report.batch})")
    if report.new_concepts:
        names = ", ".join(report.new_concepts)
        print(console.printable(f"{new} concepts: {names}"))
