"""`cotag train`: train the papers' SVM detectors on labelled pictures."""

from pathlib import Path

import click

from cotag.cli.console import file_option, progress_bars, say


@click.command("train")
@click.argument("images", type=Path, help="A folder of pictures.")
@click.argument("labels", type=Path, help="Labels whose ids are paths under that folder.")
@click.option(
    "--out",
    "-o",
    type=Path,
    required=True,
    metavar="MODEL",
    help="A new folder, or a model to replace.",
)
@click.option(
    "--fusion",
    default="best-four",
    metavar="NAME",
    help="best-four of the seven features, or three: colour moments, wavelets and words.",
)
@click.option("--method", default="auto", metavar="NAME", help="The refiner, as in `cotag refine`.")
@click.option(
    "--study", type=Path, metavar="DIR", help="Also write a new folder for `cotag study`."
)
@file_option("--test-labels", help="Labels of other pictures, for the study's test half.")
def command(
    images: Path,
    labels: Path,
    out: Path,
    fusion: str,
    method: str,
    study: Path | None,
    test_labels: Path | None,
) -> None:
    """Train SVM detectors on your own labelled pictures."""
    from cotag.training.fitting import train

    with progress_bars() as progress:
        trained = train(
            images,
            labels,
            out,
            fusion=fusion,
            method=method,
            study=study,
            test_labels=test_labels,
            progress=progress,
            report=say,
        )
    print(f"Trained {len(trained.concepts):,} concepts on {trained.pictures:,} pictures.")
    print(
        f"MAP with each half scored by the other: {trained.raw_map:.3f}, "
        f"and {trained.refined_map:.3f} refined."
    )
