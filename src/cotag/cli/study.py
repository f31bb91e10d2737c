"""`cotag study`: the papers' experiments on a folder of scores, as one web page."""

from pathlib import Path
from typing import Annotated

import typer

from cotag.cli.console import progress_bars, say
from cotag.studies.catalogue import EXPERIMENTS


def command(
    folder: Annotated[Path, typer.Argument(help="Holds {train,test}.{scores,labels}.parquet.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="REPORT.html", help="The page.")],
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Run this alone; repeatable: {', '.join(EXPERIMENTS)}."),
    ] = None,
    other: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Another collection, or another detector's scores."),
    ] = None,
    lexicon: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Concepts to try against random ones; repeatable."),
    ] = None,
    seed: Annotated[int, typer.Option(help="For folds, random lexicons and tests.")] = 0,
) -> None:
    """Find out whether context helps on your scores, and which method to use."""
    from cotag.studies.running import study, tables_folder

    with progress_bars() as progress:
        findings = study(
            folder,
            out,
            only=only or (),
            other=other,
            lexicons=lexicon or (),
            seed=seed,
            progress=progress,
        )
    for name, finding in findings.items():
        if finding.skipped:
            say(f"Skipped {name}. {finding.summary[0]}")
        if finding.answer:
            print(finding.answer.headline, finding.answer.assurance)
    say(f"Wrote {out}, and its numbers in {tables_folder(out)}")
