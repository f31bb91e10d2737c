"""`cotag refine`."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from cotag.cli.console import printable, progress_bars, say
from cotag.cli.targets import check_targets
from cotag.progress import silent

EXPLAINED_CONCEPTS = 10


def _file(name: str, help: str) -> Any:
    return typer.Option(name, metavar="FILE", help=help)


def command(
    scores: Annotated[Path, typer.Argument(help="A score table: CSV, TSV, Parquet or .npy.")],
    out: Annotated[
        Path, typer.Option("-o", "--out", metavar="FILE", help="Where to write the refined table.")
    ],
    method: Annotated[
        str, typer.Option(metavar="NAME", help="auto, sd, dasd, nb, logistic, svm-linear, svm-rbf.")
    ] = "auto",
    train_scores: Annotated[
        Path | None, _file("--train-scores", "Other items' scores from the same detectors.")
    ] = None,
    train_labels: Annotated[
        Path | None, _file("--train-labels", "Labels of the training scores, or else of SCORES.")
    ] = None,
    embeddings: Annotated[
        Path | None, _file("--embeddings", "auto: a .npy row for each row of SCORES.")
    ] = None,
    train_embeddings: Annotated[
        Path | None, _file("--train-embeddings", "auto: the same for the training scores.")
    ] = None,
    graph: Annotated[Path | None, _file("--graph", "auto, sd, dasd: edges or a matrix.")] = None,
    save: Annotated[Path | None, _file("--save", "Also save the fitted refiner.")] = None,
    refiner: Annotated[
        Path | None, _file("--refiner", "Apply a saved refiner in place of fitting one.")
    ] = None,
    explain: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="ID CONCEPT", help="auto: print which concepts moved this score."),
    ] = None,
    scale: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Read scores as probability (default of sd, dasd), raw, or standard "
            "(default of logistic and the SVMs).",
        ),
    ] = None,
    neighbours: Annotated[
        int | None, typer.Option(help="sd, dasd: edges a concept in a learned graph. Default: 6.")
    ] = None,
    sign: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="sd, dasd: positive (default), negative or both graphs."),
    ] = None,
    alpha: Annotated[float | None, typer.Option(help="sd, dasd: step size. Default: 0.04.")] = None,
    beta: Annotated[
        float | None, typer.Option(help="dasd: step size of adaptation. Default: 0.04.")
    ] = None,
    iterations: Annotated[int | None, typer.Option(help="sd, dasd. Default: 20.")] = None,
    cubic: Annotated[
        bool | None, typer.Option("--cubic", help="sd: use the cubic approximation.")
    ] = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option(
            "--input", metavar="CONCEPT", help="nb, logistic, SVMs: read only these; repeat it."
        ),
    ] = None,
    halves: Annotated[
        bool | None,
        typer.Option(help="nb, logistic, SVMs: a model on each half of the rows (default)."),
    ] = None,
    fuse: Annotated[
        bool | None, typer.Option(help="nb, logistic, SVMs: average with the baseline (default).")
    ] = None,
    standardise: Annotated[
        bool | None,
        typer.Option(help="nb (default), logistic, SVMs: standardise what is fused."),
    ] = None,
    bins: Annotated[int | None, typer.Option(help="nb. Default: 15.")] = None,
    smoothing: Annotated[float | None, typer.Option(help="nb. Default: 0.06.")] = None,
    cost: Annotated[
        float | None,
        typer.Option(help="C. Default: logistic 0.1, svm-linear 0.01, svm-rbf 1."),
    ] = None,
    gamma: Annotated[
        float | None, typer.Option(help="svm-rbf. Default: 1 / (inputs × their variance).")
    ] = None,
) -> None:
    """Refine a score table with context; the same ids and columns come out."""
    # OpenBLAS's idle threads would spin for 2²⁸ cycles, and slow the threads that work.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "22")
    from cotag.api.opening import is_streamed
    from cotag.api.refinement import prepare_refinement
    from cotag.tables.sources import is_npy, is_parquet, separator_for

    files = {
        "train_scores": train_scores, "train_labels": train_labels, "embeddings": embeddings,
        "train_embeddings": train_embeddings, "graph": graph, "refiner": refiner,
    }  # fmt: skip
    options = {
        "scale": scale, "neighbours": neighbours, "sign": sign, "alpha": alpha, "beta": beta,
        "iterations": iterations, "cubic": cubic, "inputs": inputs, "halves": halves, "fuse": fuse,
        "standardise": standardise, "bins": bins, "smoothing": smoothing, "cost": cost,
        "gamma": gamma,
    }  # fmt: skip
    check_targets([out, save], [scores, *files.values()])
    if not (is_parquet(out) or is_npy(out)):
        separator_for(out)
    given = {name: value for name, value in (files | options).items() if value is not None}
    # Loading the bars would take longer than a small table does.
    with progress_bars() if is_streamed(scores) else nullcontext(silent) as progress:
        refinement = prepare_refinement(scores, method=method, progress=progress, **given)
        found = refinement.explain(*explain) if explain else None
        refinement.write(out)
    if save:
        refinement.save(save)
    if summary := refinement.summary():
        say(summary)
    if found:
        print(f"{found.before:.4g} -> {found.after:.4g}")
        for concept, effect in list(found.effects.items())[:EXPLAINED_CONCEPTS]:
            print(f"{effect:+.3g}\t{printable(concept)}")
