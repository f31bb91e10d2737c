"""The findings as one web page that needs no other file."""

import math
from base64 import b64encode
from typing import Any

import numpy as np
import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from cotag.metrics.precision import defined_mean
from cotag.studies.catalogue import EXPERIMENTS
from cotag.studies.charts import as_svg
from cotag.studies.collection import ScoredCollection
from cotag.studies.findings import Finding

OPEN_ROWS = 12
"""A longer table is folded away."""
MOST_ROWS = 1000
"""The rest of a table is only in its CSV file."""
SMALLEST_P = 1e-4

HEADINGS = {
    "map": "MAP",
    "random_map": "random MAP",
    "train_gain": "gain in train",
    "gain_low": "95% from",
    "gain_high": "to",
    "p_t": "p (t)",
    "p_randomisation": "p (rand.)",
    "p_above_baseline": "p, above baseline",
    "p_below_whole": "p, below whole lexicon",
}
FORMATS = {
    **dict.fromkeys(["gain", "train_gain", "gain_low", "gain_high", "change"], "+.1%"),
    **dict.fromkeys(["share_before", "share_after"], ".1%"),
    "seconds": ".3f",
    "step": "g",
}


def render(collection: ScoredCollection, findings: dict[str, Finding], seed: int) -> str:
    """The page. Every name from the user's files is escaped by the template."""
    environment = Environment(
        loader=PackageLoader("cotag.studies", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "title_of": lambda name: EXPERIMENTS[name].title,
        "data_url": lambda figure: (
            f"data:image/svg+xml;base64,{b64encode(as_svg(figure)).decode()}"
        ),
        "heading": lambda column: HEADINGS.get(column.name, column.name.replace("_", " ")),
        "is_text": lambda column: column.dtype == pl.String,
        "cell": _cell,
    }
    return environment.get_template("report.html").render(
        collection=collection,
        measured=np.count_nonzero(~np.isnan(collection.test.ap)),
        baseline=defined_mean(collection.test.ap),
        findings=findings,
        answer=next((finding.answer for finding in findings.values() if finding.answer), None),
        seed=seed,
        open_rows=OPEN_ROWS,
        most_rows=MOST_ROWS,
    )


def _cell(value: Any, column: str) -> str:
    if not isinstance(value, float):
        return str(value)
    if not math.isfinite(value):
        return "–"
    if column.startswith("p_"):
        return f"< {SMALLEST_P:.4f}" if value < SMALLEST_P else f"{value:.2g}"
    return format(value, FORMATS.get(column, ".4f")).replace("-", "−")
