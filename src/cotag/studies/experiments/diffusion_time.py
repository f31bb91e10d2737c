"""MAP against diffusion time and step size: figure 5 of Jiang et al."""

from itertools import product

import polars as pl
from matplotlib.figure import Figure

from cotag.context.papers.diffusion import ITERATIONS, STEP
from cotag.metrics.precision import defined_mean
from cotag.refining.graphs import concept_graph
from cotag.studies.charts import SERIES, draw_baseline, panels
from cotag.studies.findings import DIFFUSIONS, METHOD_NAMES, Finding
from cotag.studies.inputs import StudyInputs

STEPS = (0.01, 0.02, STEP, 0.08)
TIMES = (0, 2, 5, 10, ITERATIONS, 30, 45, 60)


def run(study: StudyInputs) -> Finding:
    """SD and DASD over a grid, with α = β as in the paper."""
    test = study.collection.test
    graph = concept_graph(labels=study.collection.train.label_table).weights

    def measure(job: tuple[str, float, int]) -> float:
        method, step, time = job
        steps = {"alpha": step} | ({"beta": step} if method == "dasd" else {})
        return defined_mean(test.refined_ap(method, None, graph=graph, iterations=time, **steps))

    baseline = defined_mean(test.ap)
    results = study.each(measure, list(product(DIFFUSIONS, STEPS, TIMES)))
    table = pl.DataFrame(
        [
            (METHOD_NAMES[m], *at, value, value / baseline - 1)
            for (m, *at), value in results.items()
        ],
        ["method", "step", "iterations", "map", "gain"],
        orient="row",
    )
    caption = (
        "The ring marks the paper's setting. Peaks are read off the test half, so they flatter."
    )
    return Finding(
        [_summary(rows) for rows in table.partition_by("method")],
        {caption: _chart(table, baseline)},
        {"diffusion-time": table},
    )


def _summary(rows: pl.DataFrame) -> str:
    published = rows.filter(step=STEP, iterations=ITERATIONS).row(0, named=True)
    best = rows.filter(pl.col("iterations") > 0).sort("map").row(-1, named=True)
    peak = (
        f"It peaks at {best['gain']:+.1%}, with {best['iterations']} steps of {best['step']}."
        if best["gain"] > 0
        else "No setting gains."
    )
    return (
        f"With the paper's {ITERATIONS} steps of {STEP}, {best['method']} changes MAP by "
        f"{published['gain']:+.1%}. {peak}"
    )


def _chart(table: pl.DataFrame, baseline: float) -> Figure:
    figure, both = panels(2, sharey=True)
    for axes, rows in zip(both, table.partition_by("method"), strict=True):
        for colour, line in zip(SERIES, rows.partition_by("step"), strict=True):
            name = f"step {line['step'][0]}"
            axes.plot(line["iterations"], line["map"], ".-", color=colour, label=name)
        published = rows.filter(step=STEP, iterations=ITERATIONS)["map"]
        axes.plot(ITERATIONS, published, "o", markersize=11, color="#111827", fillstyle="none")
        draw_baseline(axes, baseline)
        axes.set(title=rows["method"][0], xlabel="iterations")
    both[0].set_ylabel("MAP on the test half")
    both[0].legend()
    return figure
