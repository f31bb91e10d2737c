"""`cotag refine`."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from cotag.cli.console import file_option, printable, progress_bars, say
from cotag.output import check_targets
from cotag.progress import silent

EXPLAINED_CONCEPTS = 10


@click.command("refine")
@click.argument("scores", type=Path, help="A score table: CSV, TSV, Parquet or .npy.")
@file_option("-o", "--out", required=True, help="Where to write the refined table.")
@click.option(
    "--method",
    default="auto",
    metavar="NAME",
    help="auto, sd, dasd, nb, logistic, svm-linear, svm-rbf.",
)
@file_option("--train-scores", help="Other items' scores from the same detectors.")
@file_option("--train-labels", help="Labels of the training scores, or else of SCORES.")
@file_option("--embeddings", help="auto: a .npy row for each row of SCORES.")
@file_option("--train-embeddings", help="auto: the same for the training scores.")
@file_option("--graph", help="auto, sd, dasd: edges or a matrix.")
@file_option("--save", help="Also save the fitted refiner.")
@file_option("--refiner", help="Apply a saved refiner in place of fitting one.")
@click.option(
    "--explain", nargs=2, metavar="ID CONCEPT", help="auto: print which concepts moved this score."
)
@click.option(
    "--scale",
    metavar="NAME",
    help="Read scores as probability (default of sd, dasd), raw, or standard "
    "(default of logistic and the SVMs).",
)
@click.option(
    "--neighbours", type=int, help="sd, dasd: edges a concept in a learned graph. Default: 6."
)
@click.option(
    "--sign", metavar="NAME", help="sd, dasd: positive (default), negative or both graphs."
)
@click.option("--alpha", type=float, help="sd, dasd: step size. Default: 0.04.")
@click.option("--beta", type=float, help="dasd: step size of adaptation. Default: 0.04.")
@click.option("--iterations", type=int, help="sd, dasd. Default: 20.")
@click.option("--cubic", is_flag=True, default=None, help="sd: use the cubic approximation.")
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="CONCEPT",
    help="nb, logistic, SVMs: read only these; repeat it.",
)
@click.option(
    "--halves/--no-halves",
    default=None,
    help="nb, logistic, SVMs: a model on each half of the rows (default).",
)
@click.option(
    "--fuse/--no-fuse",
    default=None,
    help="nb, logistic, SVMs: average with the baseline (default).",
)
@click.option(
    "--standardise/--no-standardise",
    default=None,
    help="nb (default), logistic, SVMs: standardise what is fused.",
)
@click.option("--bins", type=int, help="nb. Default: 15.")
@click.option("--smoothing", type=float, help="nb. Default: 0.06.")
@click.option("--cost", type=float, help="C. Default: logistic 0.1, svm-linear 0.01, svm-rbf 1.")
@click.option("--gamma", type=float, help="svm-rbf. Default: 1 / (inputs × their variance).")
def command(
    scores: Path, out: Path, save: Path | None, explain: tuple[str, str] | None, **options: Any
) -> None:
    """Refine a score table with context. The same ids and columns come out."""
    # OpenBLAS's idle threads would spin for 2²⁸ cycles, and slow the threads that work.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "22")
    from cotag.refining.opening import is_streamed
    from cotag.refining.refinement import prepare_refinement
    from cotag.storage import SAVED
    from cotag.tables.writing import NPY, table_kind

    given = {name: value for name, value in options.items() if value not in (None, ())}
    inputs = [scores, *(value for value in given.values() if isinstance(value, Path))]
    check_targets([(out, table_kind(out, NPY)), (save, SAVED)], inputs)
    # Loading the bars would take longer than a small table does.
    with progress_bars() if is_streamed(scores) else nullcontext(silent) as progress:
        refinement = prepare_refinement(scores, progress=progress, **given)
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
