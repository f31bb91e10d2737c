"""AP, `cotag eval` and table reading at the size of TRECVID 2006, against their peers."""

import json
import sys

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score

from benchmarks.timing import CACHE, COTAG, best_of, run, table
from cotag.metrics import average_precision
from cotag.tables import read_scores, write_scores

ITEMS, CONCEPTS, TOPICS = 79_484, 374, 20
PEER_CONCEPTS = 20
PYTREC_EVAL = """
import sys, pytrec_eval
run = pytrec_eval.parse_run(open(sys.argv[1]))
qrels = pytrec_eval.parse_qrel(open(sys.argv[2]))
topics = pytrec_eval.RelevanceEvaluator(qrels, {"map", "infAP", "P_10", "P_100"}).evaluate(run)
print(sum(topic["map"] for topic in topics.values()) / len(topics))
"""


def made_up(items, concepts):
    """Labels with 2% positives, and scores that tell something of them."""
    rng = np.random.default_rng(0)
    labels = (rng.random((items, concepts), np.float32) < 0.02).astype(np.float32)
    return labels, rng.standard_normal((items, concepts), np.float32) + 2 * labels


def shot_ids(items):
    return pl.Series("id", [f"shot{n // 300}_{n % 300}" for n in range(items)])


def precision_row(items, concepts):
    labels, scores = made_up(items, concepts)
    ours, values = best_of(lambda: average_precision(labels, scores))
    part = np.s_[:, :PEER_CONCEPTS]
    peer, expected = best_of(
        lambda: average_precision_score(labels[part], scores[part], average=None), 1
    )
    np.testing.assert_allclose(values[:PEER_CONCEPTS], expected)
    peer *= concepts / PEER_CONCEPTS
    return [f"{items:,} × {concepts}", ours, peer, peer / ours]


def trec_files(pooled):
    """A run of every item, best first, and qrels for a share of the items."""
    run_path, qrels_path = CACHE / "evaluation.run", CACHE / f"evaluation-{pooled}.qrels"
    if not qrels_path.exists():
        labels, scores = made_up(ITEMS, TOPICS)
        frame = pl.DataFrame(
            {
                "topic": np.repeat(np.arange(1001, 1001 + TOPICS), ITEMS),
                "zero": 0,
                "item": pl.concat([shot_ids(ITEMS)] * TOPICS),
                "score": scores.T.ravel(),
                "judgement": labels.T.ravel().astype(int),
            }
        )
        style = {"separator": " ", "include_header": False, "float_precision": 6}
        ranked = frame.sort("topic", -pl.col("score"))
        ranked = ranked.with_columns(rank=pl.int_range(pl.len()).over("topic"), name=pl.lit("run"))
        ranked.select("topic", "zero", "item", "rank", "score", "name").write_csv(run_path, **style)
        in_pool = np.random.default_rng(1).random(len(frame)) < pooled
        frame.drop("score").filter(in_pool).write_csv(qrels_path, **style)
    return run_path, qrels_path


def run_row(pooled):
    files = trec_files(pooled)
    ours, output = best_of(lambda: run(*COTAG, "eval", *files, "--json"))
    peer, expected = best_of(lambda: run(sys.executable, "-c", PYTREC_EVAL, *files), 2)
    assert abs(json.loads(output)["mean"]["ap"] - float(expected)) < 5e-5
    return [f"{pooled:.0%}", ours, peer, peer / ours]


def file_row(suffix, read, write):
    source, target = CACHE / f"evaluation.{suffix}", CACHE / f"evaluation-out.{suffix}"
    if not source.exists():
        frame = pl.from_numpy(made_up(ITEMS, CONCEPTS)[1]).insert_column(0, shot_ids(ITEMS))
        write(frame, source)
    ours, _ = best_of(lambda: write_scores(read_scores(source), target), 2)
    peer, _ = best_of(lambda: write(read(source), target), 2)
    target.unlink()
    return [suffix, ours, peer, ours / peer]


def main():
    CACHE.mkdir(exist_ok=True)
    table(
        "AP of all concepts",
        ["table", "cotag, s", "scikit-learn, s", "times faster"],
        [precision_row(*size) for size in [(1_500, 263), (ITEMS, CONCEPTS), (10 * ITEMS, 100)]],
    )
    table(
        f"`cotag eval` on a run of {TOPICS} topics × {ITEMS:,} items",
        ["items in the qrels", "cotag, s", "pytrec_eval, s", "times faster"],
        [run_row(pooled) for pooled in (0.05, 1)],
    )
    table(
        f"Reading, checking and writing {ITEMS:,} × {CONCEPTS}",
        ["format", "cotag, s", "Polars alone, s", "share of Polars' time"],
        [
            file_row("parquet", pl.read_parquet, pl.DataFrame.write_parquet),
            file_row("csv", pl.read_csv, pl.DataFrame.write_csv),
        ],
    )


if __name__ == "__main__":
    main()
