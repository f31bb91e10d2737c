"""`cotag detect`: score pictures with a trained model."""

from pathlib import Path
from typing import Annotated

import typer

from cotag.cli.console import progress_bars, say


def command(
    model: Annotated[Path, typer.Argument(help="A folder written by `cotag train`.")],
    images: Annotated[Path, typer.Argument(help="A folder of pictures, or one picture.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="SCORES", help="A CSV, TSV or Parquet file.")
    ],
    raw: Annotated[bool, typer.Option("--raw", help="Scores before refinement.")] = False,
) -> None:
    """Score pictures with a model that you trained."""
    from cotag.api.detection import detect
    from cotag.output import check_target
    from cotag.tables.sources import is_parquet, separator_for, write_frame

    # A name that cannot be written should fail before the work, not after it.
    check_target(out)
    if not is_parquet(out):
        separator_for(out)
    with progress_bars() as progress:
        scores = detect(model, images, raw=raw, progress=progress, report=say)
    write_frame(scores, out)
    say(f"Scored {len(scores):,} pictures.")
