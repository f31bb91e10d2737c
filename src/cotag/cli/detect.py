"""`cotag detect`: score pictures with a trained model."""

from pathlib import Path

import click

from cotag.cli.console import progress_bars, say


@click.command("detect")
@click.argument("model", type=Path, help="A folder written by `cotag train`.")
@click.argument("images", type=Path, help="A folder of pictures, or one picture.")
@click.option(
    "--out", "-o", type=Path, required=True, metavar="SCORES", help="A CSV, TSV or Parquet file."
)
@click.option("--raw", is_flag=True, help="Scores before refinement.")
def command(model: Path, images: Path, out: Path, raw: bool) -> None:
    """Score pictures with a model that you trained."""
    from cotag.output import check_target
    from cotag.tables.writing import table_kind, write_frame
    from cotag.training.detection import detect

    # A name that cannot be written should fail before the work, not after it.
    check_target(out, kind=table_kind(out))
    with progress_bars() as progress:
        scores = detect(model, images, raw=raw, progress=progress, report=say)
    write_frame(scores, out)
    say(f"Scored {len(scores):,} pictures.")
