"""`cotag label`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from cotag.cli import console
from cotag.errors import CotagError

if TYPE_CHECKING:
    from cotag.library.records import LabelReport

NAMES_SHOWN = 10


@click.command("label")
@click.argument("labels", type=Path, required=False, help="A label table, wide or long.")
@console.library_option
@click.option("--teach", metavar="NAME", help="Add this concept instead of importing.")
@click.option(
    "--example", multiple=True, metavar="ID", help="An item that shows it; may be repeated."
)
@click.option("--undo", is_flag=True, help="Take back the latest change to labels or concepts.")
@click.option("--batch", type=int, metavar="N", help="With --undo: this batch.")
def command(
    labels: Path | None,
    library: Path | None,
    teach: str | None,
    example: tuple[str, ...],
    undo: bool,
    batch: int | None,
) -> None:
    """Learn from judgements, add a concept, or undo either."""
    if [labels is not None, teach is not None, undo].count(True) != 1:
        raise CotagError("give one of LABELS, --teach NAME and --undo")
    if (example and teach is None) or (batch is not None and not undo):
        raise CotagError("--example goes with --teach, and --batch with --undo")
    with console.open_library(library) as opened:
        if undo:
            report = opened.undo(batch)
        elif teach is not None:
            report = opened.teach(teach, example)
        else:
            with console.progress_bars() as progress:
                report = opened.label(labels, progress=progress)
        same = teach and not report.new_concepts and opened.concept_named(teach)
    if same:
        console.say(f'"{teach}" already names the concept "{same}".')
    print_report(report, undone=undo)


def print_report(report: "LabelReport", *, undone: bool = False) -> None:
    """Say what a batch did, or what undoing it took back."""
    if unknown := report.unknown_ids:
        console.say(
            f"Left out {len(unknown):,} ids that are not in the library, such as {unknown[0]}"
        )
    if report.waiting:
        console.say(f"Labels that wait for their files to be indexed: {report.waiting:,}")
    done, new = ("Undid", "Dropped") if undone else ("Took", "New")
    print(f"{done} {report.yes:,} yes and {report.no:,} no (batch {report.batch})")
    if undone:
        console.print_line(f"That was: {report.source}")
    if report.withdrawn:
        print(f"Labels {'restored' if undone else 'withdrawn'}: {report.withdrawn:,}")
    if report.concepts and report.concepts != report.new_concepts:
        more = len(report.concepts[NAMES_SHOWN:])
        names = ", ".join(report.concepts[:NAMES_SHOWN])
        tell = console.print_line if undone else console.say
        tell(f"For: {names}" + (f" and {more:,} more" if more else ""))
    if report.new_concepts:
        console.print_line(f"{new} concepts: {', '.join(report.new_concepts)}")
