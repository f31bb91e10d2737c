"""Each single feature's detector as a weak baseline: figure 6 of Jiang et al."""

from itertools import product

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from cotag.studies.charts import NEUTRAL, SERIES, label, panels
from cotag.studies.collection import feature_names, read_collection
from cotag.studies.findings import METHOD_NAMES, Finding, Skipped, outcome
from cotag.studies.inputs import StudyInputs

METHODS = ("sd", "dasd", "auto")


def run(study: StudyInputs) -> Finding:
    """Refine each feature's scores, and the main scores beside them."""
    features = feature_names(study.folder)
    if not features:
        raise Skipped(
            "It needs a score table for each feature, named as in test.FEATURE.scores.parquet; "
            "cotag train --study writes them."
        )
    detectors = {name: read_collection(study.folder, name) for name in features}
    detectors["main scores"] = study.collection

    def measure(job: tuple[str, str]) -> dict[str, object]:
        detector, method = detectors[job[0]], job[1]
        change = study.compare(detector.test.ap, detector.test.refined_ap(method, detector.train))
        return {"detector": job[0], "method": METHOD_NAMES[method]} | outcome(change)

    table = pl.DataFrame(list(study.each(measure, list(product(detectors, METHODS))).values()))
    summary = [
        f"With {rows['method'][0]}, {(rows['gain_low'] > 0).sum()} of the {len(features)} single "
        f"features gain significantly and {(rows['gain_high'] < 0).sum()} lose; changes run from "
        f"{min(rows['gain']):+.1%} to {max(rows['gain']):+.1%}."
        for rows in table.head(-len(METHODS)).partition_by("method")
    ]
    figures = {"Each detector's MAP, before and after refinement.": _chart(table)}
    return Finding(summary, figures, {"weak-baselines": table})


def _chart(table: pl.DataFrame) -> Figure:
    by_method = table.sort("baseline", maintain_order=True).partition_by("method")
    bars = {"baseline": by_method[0]["baseline"]} | {r["method"][0]: r["map"] for r in by_method}
    figure, (axes,) = panels(height=1 + 0.55 * len(by_method[0]))
    places = np.arange(len(by_method[0]))
    for at, (colour, name) in enumerate(zip((NEUTRAL, *SERIES), bars, strict=False)):
        axes.barh(places + (at - 1.5) * 0.2, bars[name], 0.19, color=colour, label=name)
    axes.set_yticks(places, list(map(label, by_method[0]["detector"])))
    axes.set_xlabel("MAP on the test half")
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    figure.legend(loc="outside upper center", ncols=len(bars))
    return figure
