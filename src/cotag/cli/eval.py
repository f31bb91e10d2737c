"""`cotag eval`: measure a score table or a TREC run, and compare it with a baseline."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cotag.cli.console import file_option, json_option, say
from cotag.names import printable

if TYPE_CHECKING:
    from cotag.evaluation.results import Evaluation


@click.command("eval")
@click.argument("scores", type=Path, help="A score table or a TREC run.")
@click.argument("labels", type=Path, help="Labels, wide or long, or TREC qrels.")
@file_option("--baseline", help="Scores or a run to compare with.")
@click.option(
    "--at",
    type=int,
    multiple=True,
    metavar="K",
    help="Precision at this rank; repeatable. Default: 10 and 100.",
)
@click.option(
    "--threshold",
    type=float,
    help="F1 counts a yes from this score. Default: 0.5, or 0 for logits.",
)
@file_option(
    "--draw", help="Draw precision–recall curves and each concept's gain: PNG, SVG or PDF."
)
@click.option("--complete", "-c", is_flag=True, help="Runs: a topic the run lacks scores 0.")
@click.option(
    "--depth",
    "-M",
    type=int,
    help="Runs: read each topic to this rank. Default: all; xinfAP 1,000.",
)
@click.option("--level", "-l", default=1, help="Qrels: the lowest judgement that is relevant.")
@json_option
def command(
    scores: Path,
    labels: Path,
    baseline: Path | None,
    at: tuple[int, ...],
    threshold: float | None,
    draw: Path | None,
    complete: bool,
    depth: int | None,
    level: int,
    as_json: bool,
) -> None:
    """Measure scores against labels, and against a baseline."""
    from cotag.evaluation.measures import CUTOFFS, measure

    evaluation = measure(
        scores,
        labels,
        baseline=baseline,
        at=at or CUTOFFS,
        threshold=threshold,
        complete=complete,
        depth=depth,
        level=level,
    )
    if draw:
        from cotag.evaluation.charts import write_charts

        write_charts(evaluation, draw, [scores, labels, baseline])
    for note in evaluation.notes:
        say(note)
    print(json.dumps(_document(evaluation), indent=2) if as_json else _report(evaluation))


def _document(evaluation: "Evaluation") -> dict[str, Any]:
    document: dict[str, Any] = {
        "mean": evaluation.mean,
        "concepts": _rows(evaluation, list(evaluation.columns())),
    }
    if evaluation.baseline:
        document["comparison"] = {
            name: asdict(comparison) | {"relative_gain": comparison.relative_gain}
            for name, comparison in evaluation.comparisons().items()
        }
    # JSON has no NaN and no infinity; they become null.
    plain: dict[str, Any] = json.loads(json.dumps(document), parse_constant=lambda _: None)
    return plain


def _rows(evaluation: "Evaluation", names: list[str]) -> dict[str, dict[str, float]]:
    """These columns for each concept that has a value."""
    columns = evaluation.columns()
    return {
        concept: {name: float(columns[name][at]) for name in names}
        for at, concept in enumerate(evaluation.concepts)
        if not math.isnan(columns["ap"][at])
    }


def _report(evaluation: "Evaluation") -> str:
    main = evaluation.main_measure
    names = list(evaluation.measures)
    if evaluation.baseline:
        names += [f"baseline_{main}", f"gain_{main}"]
    rows = [*_rows(evaluation, names).items(), ("mean", evaluation.mean)]
    width = max(len(printable(concept)) for concept in ("concept", *dict(rows)))
    lines = ["concept".ljust(width) + "".join(f"  {name:>7}" for name in names)]
    for concept, values in rows:
        cells = "".join(f"  {value:{max(7, len(name))}.4f}" for name, value in values.items())
        lines.append(printable(concept).ljust(width) + cells)
    if evaluation.baseline:
        lines += ["", *_comparison(evaluation, main)]
    return "\n".join(lines)


def _comparison(evaluation: "Evaluation", name: str) -> list[str]:
    change = evaluation.comparisons()[name]
    low, high = change.interval
    return [
        f"mean {name}: {change.before:.4f} -> {change.after:.4f}, "
        f"gain {change.gain:+.4f} ({change.relative_gain:+.1%})",
        f"95% interval of the gain: {low:+.4f} to {high:+.4f}",
        f"of {change.concepts} concepts, {change.rose} rose and {change.fell} fell",
        f"paired t-test p = {change.p_t:.2g}, randomisation test p = {change.p_randomisation:.2g}",
    ]
