"""`cotag refine`."""

import os
from collections import defaultdict
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import click

from cotag.cli.console import file_option, progress_bars, say
from cotag.names import printable
from cotag.output import check_targets
from cotag.progress import silent

EXPLAINED_CONCEPTS = 10
METHODS_TITLE = "Options of the papers' methods [methods: default]"


class MethodOption(click.Option):
    """An option of the papers' methods. Its help says which take it, and with what default."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        from cotag.context.method import option_defaults

        by_default = defaultdict(list)
        for method, default in option_defaults(str(self.name)).items():
            by_default[default].append(method)
        uses = "; ".join(
            ", ".join(methods) + ("" if default is None else f": {_spelled(default)}")
            for default, methods in by_default.items()
        )
        flags, text = super().get_help_record(ctx) or ("", "")
        return flags, f"{text}  [{uses}]"


class RefineCommand(click.Command):
    """Lists the options of the papers' methods apart from those that most users need."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [option for option in self.get_params(ctx) if isinstance(option, click.Option)]
        for title, of_methods in ("Options", False), (METHODS_TITLE, True):
            chosen = (each for each in options if isinstance(each, MethodOption) == of_methods)
            with formatter.section(title):
                formatter.write_dl([row for each in chosen if (row := each.get_help_record(ctx))])


def _spelled(default: object) -> str:
    return ("off", "on")[default] if isinstance(default, bool) else str(default)


method_option = partial(click.option, cls=MethodOption, default=None)


@click.command("refine", cls=RefineCommand)
@click.argument("scores", type=Path, help="A score table: CSV, TSV, Parquet, .xlsx or .npy.")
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
@method_option("--scale", metavar="NAME", help="Read scores as probability, raw or standard.")
@method_option("--neighbours", type=int, help="Edges a concept in a learned graph.")
@method_option("--sign", metavar="NAME", help="The graph to use: positive, negative or both.")
@method_option("--alpha", type=float, help="Step size of diffusion.")
@method_option("--beta", type=float, help="Step size of adaptation.")
@method_option("--iterations", type=int, help="Steps of diffusion.")
@method_option("--cubic", is_flag=True, help="Use the kernel's cubic approximation.")
@method_option("--input", "inputs", multiple=True, metavar="CONCEPT", help="Read only these.")
@method_option("--halves/--no-halves", help="Fit a model on each half of the rows.")
@method_option("--fuse/--no-fuse", help="Average with the baseline.")
@method_option("--standardise/--no-standardise", help="Standardise what is fused.")
@method_option("--bins", type=int, help="Equal bins on 0–1.")
@method_option("--smoothing", type=float, help="The weight of P(x) in P(x|y).")
@method_option("--cost", type=float, help="C, the weight of the loss.")
@method_option("--gamma", type=float, help="The kernel's γ; by default 1 / (inputs × variance).")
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
