"""The measures of a TREC run against qrels, topic by topic."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl

from cotag.arrays import Floats
from cotag.errors import CotagError
from cotag.metrics.ranked import Ranking
from cotag.tables.align import ABSENT, concept_positions, some
from cotag.tables.trec import Topics

LONGEST_RUN = 1000
"""TRECVID's usual limit, which xinfAP assumes unless told another."""
NOTHING_RETURNED = pl.DataFrame(schema={"item": pl.String, "score": pl.Float64})


@dataclass(frozen=True)
class RunRules:
    """trec_eval's options: the ranks of `P_k`, `-c`, `-M` and `-l`."""

    cutoffs: Sequence[int]
    complete: bool
    depth: int | None
    level: int


def measure_run(
    run: Topics, qrels: Topics, rules: RunRules
) -> tuple[dict[str, dict[str, float]], Floats, list[str]]:
    """Each judged topic's measures and curve, and messages about what was left out."""
    returned = list(run.frames.values())
    positions = concept_positions(list(qrels.frames), list(run.frames))
    if (positions == ABSENT).all():
        raise CotagError(
            f"no topic in {qrels.source} ({some(list(qrels.frames))}) "
            f"matches one in {run.source} ({some(list(run.frames))})"
        )
    lists = {
        topic: NOTHING_RETURNED if at == ABSENT else returned[at]
        for topic, at in zip(qrels.frames, positions, strict=True)
        if at != ABSENT or rules.complete
    }
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        rankings = list(pool.map(lambda t: _ranking(lists[t], qrels.frames[t], rules), lists))
    if not any(len(ranking.found) for ranking in rankings):
        raise CotagError(
            f"no item in {qrels.source} ({some(next(iter(qrels.frames.values()))['item'])}) "
            f"matches one in {run.source} ({some(returned[0]['item'])})"
        )
    measures = {
        topic: _measures(ranking, qrels.frames[topic], rules)
        for topic, ranking in zip(lists, rankings, strict=True)
    }
    missing = [topic for topic in qrels.frames if topic not in lists]
    note = f"{run.source} lacks the topics {some(missing)}; left out (--complete scores them 0)"
    return measures, np.array([ranking.curve() for ranking in rankings]), [note] if missing else []


def _ranking(returned: pl.DataFrame, pool: pl.DataFrame, rules: RunRules) -> Ranking:
    ranked = returned.sort("score", "item", descending=True).head(rules.depth or len(returned))
    found = ranked.select("item").with_row_index("rank", 1)
    found = found.join(pool.select("item").with_row_index(), on="item", maintain_order="left")
    grades = pool["judgement"].to_numpy()
    labels = np.where(grades < 0, np.nan, grades >= rules.level)
    return Ranking(labels, found["rank"].to_numpy(), found["index"].to_numpy())


def _measures(ranking: Ranking, pool: pl.DataFrame, rules: RunRules) -> dict[str, float]:
    measures = {"ap": ranking.average_precision(), "infap": ranking.inferred_average_precision()}
    if "stratum" in pool.columns:
        strata = pool["stratum"].rank("dense").to_numpy() - 1
        longest = rules.depth or LONGEST_RUN
        measures["xinfap"] = ranking.extended_inferred_average_precision(strata, longest)
    return measures | {f"p@{k}": ranking.precision_at(k) for k in rules.cutoffs}
