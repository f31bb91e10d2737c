"""MAP against the number of input concepts: figure 2 of Xie et al."""

from typing import Any

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from cotag.arrays import Floats
from cotag.metrics.precision import defined_mean
from cotag.metrics.significance import t_test
from cotag.studies.charts import SERIES, draw_baseline, panels
from cotag.studies.findings import METHOD_NAMES, SIGNIFICANT, Finding, Skipped, in_words
from cotag.studies.inputs import DRAWS, StudyInputs

METHODS = ("nb", "logistic")
SIZES = 14


def run(study: StudyInputs) -> Finding:
    """Refine every concept from K random ones, for K up to the whole lexicon."""
    train, test = study.collection.train, study.collection.test
    whole = len(study.collection.concepts)
    if whole < 3:
        raise Skipped("It needs three or more concepts.")
    # Sizes lie closer where the curve is steep.
    sizes = np.unique(np.ceil(whole * np.linspace(0.12, 1, SIZES) ** 2).astype(int)).tolist()
    lexicons = {size: study.random_lexicons(size) for size in sizes}
    jobs = [(m, drawn) for m in METHODS for size in sizes for drawn in sorted(set(lexicons[size]))]
    ap = study.each(lambda job: test.refined_ap(job[0], train, inputs=job[1]), jobs)
    maps = {job: defined_mean(values) for job, values in ap.items()}
    baseline, rows = defined_mean(test.ap), []
    for method in METHODS:
        draws = {size: np.array([maps[method, d] for d in lexicons[size]]) for size in sizes}
        rows += [
            {"method": METHOD_NAMES[method], "size": size} | _tested(row, baseline, draws[whole][0])
            for size, row in draws.items()
        ]
    table = pl.DataFrame(rows)
    every_draw = pl.DataFrame(
        {"method": METHOD_NAMES[method], "size": size, "draw": number, "map": maps[method, drawn]}
        for method in METHODS
        for size in sizes
        for number, drawn in enumerate(lexicons[size], 1)
    )
    caption = (
        f"Means of {DRAWS} random lexicons, with bars of two standard deviations. Below, the "
        "paper's one-sided t-tests over the draws, at 5%: ▲ above the baseline, ▼ below the whole "
        "lexicon. They weigh the luck of the draw, not that of the test items."
    )
    of_whole = " and ".join(
        f"{METHOD_NAMES[m]} gives {in_words(study.compare(test.ap, ap[m, lexicons[whole][0]]))}"
        for m in METHODS
    )
    summary = [f"With the whole lexicon, and tested over concepts, {of_whole}. Tested over draws:"]
    summary += [f"With {p['method'][0]}: {conclusion(p)}." for p in table.partition_by("method")]
    return Finding(
        summary,
        {caption: _chart(table, baseline)},
        {"lexicon-size": table, "lexicon-size-draws": every_draw},
    )


def conclusion(rows: pl.DataFrame) -> str:
    """One method's rows, by rising size, as "significant from K, saturated at K".

    Each K is the size from which its test gives the same answer for all larger lexicons.
    """
    sizes, above = rows["size"], rows["p_above_baseline"] < SIGNIFICANT
    saturated = sizes.filter(_holds_onward(rows["p_below_whole"] >= SIGNIFICANT))[0]
    if above[-1]:
        return f"significant from {sizes.filter(_holds_onward(above))[0]}, saturated at {saturated}"
    if above.any():
        where = ", ".join(map(str, sizes.filter(above)))
        return f"significant at {where} only; the whole lexicon gains nothing"
    return "significant at no size, so there is no gain to saturate"


def _holds_onward(holds: pl.Series) -> pl.Series:
    return holds.cum_min(reverse=True)


def _tested(maps: Floats, baseline: float, whole: float) -> dict[str, Any]:
    return {
        "map": maps.mean(),
        "deviation": maps.std(ddof=1),
        "p_above_baseline": _p_of_gain(maps - baseline),
        "p_below_whole": _p_of_gain(whole - maps),
    }


def _p_of_gain(gains: Floats) -> float:
    half = t_test(gains)[1] / 2
    return half if gains.mean() > 0 else 1 - half


def _chart(table: pl.DataFrame, baseline: float) -> Figure:
    figure, (axes,) = panels(height=4.4)
    for at, rows in enumerate(table.partition_by("method")):
        name, colour = rows["method"][0], SERIES[at]
        bars = 2 * rows["deviation"]
        axes.errorbar(
            rows["size"], rows["map"], bars, fmt=".-", capsize=3, color=colour, label=name
        )
        for line, (test, marker) in enumerate(
            {"p_above_baseline": "^", "p_below_whole": "v"}.items()
        ):
            sizes = rows.filter(pl.col(test) < SIGNIFICANT)["size"]
            heights = np.full(len(sizes), 0.17 - 0.09 * at - 0.04 * line)
            axes.plot(sizes, heights, marker, color=colour, transform=axes.get_xaxis_transform())
    draw_baseline(axes, baseline)
    low, high = axes.get_ylim()
    axes.set(ylim=(low - 0.28 * (high - low), high))
    axes.set(xlabel="input concepts", ylabel="MAP on the test half")
    figure.legend(loc="outside upper center", ncols=3)
    return figure
