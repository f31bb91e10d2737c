"""`cotag study`: the papers' experiments on a folder of scores, as one web page."""

from pathlib import Path

import click

from cotag.cli.console import file_option, progress_bars, say
from cotag.studies.catalogue import EXPERIMENTS


@click.command("study")
@click.argument("folder", type=Path, help="Holds {train,test}.{scores,labels}.parquet.")
@click.option("--out", "-o", type=Path, required=True, metavar="REPORT.html", help="The page.")
@click.option(
    "--only",
    multiple=True,
    metavar="NAME",
    help=f"Run this alone; repeatable: {', '.join(EXPERIMENTS)}.",
)
@click.option(
    "--other", type=Path, metavar="FOLDER", help="Another collection, or another detector's scores."
)
@file_option("--lexicon", multiple=True, help="Concepts to try against random ones; repeatable.")
@click.option("--seed", default=0, help="For folds, random lexicons and tests.")
def command(
    folder: Path,
    out: Path,
    only: tuple[str, ...],
    other: Path | None,
    lexicon: tuple[Path, ...],
    seed: int,
) -> None:
    """Find out whether context helps your scores, and by which method."""
    from cotag.studies.running import study, tables_folder

    with progress_bars() as progress:
        findings = study(
            folder,
            out,
            only=only,
            other=other,
            lexicons=lexicon,
            seed=seed,
            progress=progress,
        )
    for name, finding in findings.items():
        if finding.skipped:
            say(f"Skipped {name}. {finding.summary[0]}")
        if finding.answer:
            print(finding.answer.headline, finding.answer.assurance)
    say(f"Wrote {out}, and its numbers in {tables_folder(out)}")
