"""Chosen lexicons against random ones of the same size: figure 3 of Xie et al."""

from itertools import product

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from cotag.metrics.precision import defined_mean
from cotag.metrics.significance import t_test
from cotag.studies.charts import BLUE, NEUTRAL, draw_baseline, label, panels
from cotag.studies.findings import METHOD_NAMES, SIGNIFICANT, Finding, Skipped
from cotag.studies.inputs import DRAWS, StudyInputs

METHODS = ("nb", "logistic", "svm-linear", "svm-rbf")
SIZE = 36
"""That of the paper's hand-picked lexicon."""


def run(study: StudyInputs) -> Finding:
    """The user's lexicons, and two picked by the train half, each beside random draws."""
    train, test = study.collection.train, study.collection.test
    size = min(SIZE, len(study.collection.concepts) // 2)
    if not size:
        raise Skipped("It needs two or more concepts.")
    merits = {"most frequent": np.sum(train.labels == 1, axis=0), "best detected": train.ap}
    picked = {name: np.argsort(-merit, kind="stable")[:size] for name, merit in merits.items()}
    chosen = {name: tuple(at.tolist()) for name, at in (picked | study.lexicons).items()}
    rivals = {name: study.random_lexicons(len(columns)) for name, columns in chosen.items()}
    jobs = list(product(METHODS, sorted(set(chosen.values()).union(*rivals.values()))))
    maps = study.each(lambda j: defined_mean(test.refined_ap(j[0], train, inputs=j[1])), jobs)

    rows = []
    for name, method in product(chosen, METHODS):
        own = maps[method, chosen[name]]
        random = np.array([maps[method, drawn] for drawn in rivals[name]])
        rows.append(
            {"lexicon": name, "size": len(chosen[name]), "method": METHOD_NAMES[method], "map": own}
            | {"random_map": random.mean(), "deviation": random.std(ddof=1)}
            | {"p_t": t_test(own - random)[1]}
        )
    table = pl.DataFrame(rows)
    caption = f"Grey is the mean of {DRAWS} random lexicons of the same size, ± two deviations."
    return Finding(
        [_summary(part) for part in table.partition_by("lexicon")],
        {caption: _chart(table, defined_mean(test.ap))},
        {"chosen-lexicons": table},
    )


def _summary(rows: pl.DataFrame) -> str:
    sure = rows.filter(pl.col("p_t") < SIGNIFICANT)
    better = int((sure["map"] > sure["random_map"]).sum())
    return (
        f"The lexicon “{rows['lexicon'][0]}” ({rows['size'][0]} concepts) significantly beats the "
        f"average random one with {better} of the {len(rows)} learners, and trails it with "
        f"{len(sure) - better}."
    )


def _chart(table: pl.DataFrame, baseline: float) -> Figure:
    figure, every = panels(len(METHODS), sharey=True)
    for axes, rows in zip(every, table.partition_by("method"), strict=True):
        places, bars = np.arange(len(rows)), 2 * rows["deviation"]
        draw_baseline(axes, baseline)
        axes.errorbar(places, rows["random_map"], bars, fmt="s", color=NEUTRAL, label="random")
        axes.plot(places + 0.12, rows["map"], "o", color=BLUE, label="chosen")
        axes.set_xticks(
            places, [label(name, 20) for name in rows["lexicon"]], rotation=25, ha="right"
        )
        axes.set(title=rows["method"][0], xlim=(-0.5, len(rows) - 0.4))
    every[0].set_ylabel("MAP on the test half")
    figure.legend(*every[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
