"""`cotag train`: train the papers' SVM detectors on labelled pictures."""

from pathlib import Path
from typing import Annotated

import typer

from cotag.cli.console import progress_bars, say


def command(
    images: Annotated[Path, typer.Argument(help="A folder of pictures.")],
    labels: Annotated[Path, typer.Argument(help="Labels whose ids are paths under that folder.")],
    out: Annotated[
        Path,
        typer.Option("--out", "-o", metavar="MODEL", help="A new folder, or a model to replace."),
    ],
    fusion: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="best-four of the seven features, or three: colour moments, wavelets and words.",
        ),
    ] = "best-four",
    method: Annotated[
        str, typer.Option(metavar="NAME", help="The refiner, as in `cotag refine`.")
    ] = "auto",
    study: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write a new folder for `cotag study`.")
    ] = None,
    test_labels: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Labels of other pictures, for the study's test half."),
    ] = None,
) -> None:
    """Train SVM detectors on your own labelled pictures."""
    from cotag.api.training import train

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
