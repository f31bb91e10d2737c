"""Searching and correcting, in libraries of a thousand to a million items."""

import json
import shutil
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

import numpy as np
import psutil

from benchmarks.large_library import make
from benchmarks.timing import COTAG, DATA, best_of, run, table
from cotag import Filters, Library

SIZES = 1_000, 100_000, 1_000_000
TEXTS = [
    f"{subject} {place}"
    for subject in ("a crowd", "an old car", "two dogs", "a tall tower", "a child playing")
    for place in ("at night", "on a beach", "in the snow", "near a river")
]


def milliseconds(call, inputs):
    """The 95th percentile of `call` over some inputs."""
    return 1000 * np.quantile([best_of(lambda x=x: call(x), 1)[0] for x in inputs], 0.95)


def exact_agreement(library):
    """Of the best 100 for free text, how many are so when every item is scored in full."""
    with library._snapshot() as snapshot:
        scoring, live = snapshot.scoring, snapshot.catalogue.picture_rows
        terms = [scoring.term(words) for words in TEXTS[::4]]
        exact = scoring.refiner.log_odds([term.concept for term in terms], live)
        return np.mean([
            len({*np.argsort(-column)[:100]} & {*np.argsort(-scoring.column(term)[live])[:100]})
            for term, column in zip(terms, exact.T, strict=True)
        ])  # fmt: skip


def plain_scan(library):
    """Seconds for what most tools do: a float32 matrix in memory, one product and a partition."""
    with library._snapshot() as view:
        matrix = view.catalogue.embeddings(slice(None))
    return best_of(lambda: np.argpartition(-(matrix @ matrix[1]), 100)[:100])[0]


def running(folder):
    """Times in one process, after its first searches."""
    with Library(folder) as library:
        library.search("the first words")
        counted, concepts = best_of(library.concepts, 1)
        names = [concept.name for concept in concepts if concept.tagged][:60]
        years = Filters(since=date(2000, 1, 1), per_file=1)

        def correct(name):
            for hit in library.search(name, top=10):
                library.judge(hit.id, name, hit.score > 0.9)
            library.search(name)

        figures = {
            "concept (ms)": milliseconds(library.search, names),
            "concept, --all (ms)": milliseconds(lambda n: library.search(n, all=True), names),
            "concept, with filters (ms)": milliseconds(
                lambda name: library.search(name, filters=years), names
            ),
            "a AND b NOT c (ms)": milliseconds(
                library.search, [f"{name} AND person NOT dog" for name in names]
            ),
            "new free text (ms)": milliseconds(library.search, TEXTS),
            "like an item (ms)": milliseconds(
                lambda n: library.search(like_item=f"tape-00000.mp4#{n}"), range(1, 41)
            ),
            "ten corrections, then a search (ms)": milliseconds(correct, names[:10]),
            "counts of all concepts, first time (ms)": 1000 * counted,
            "memory after all these (GB)": psutil.Process().memory_info().rss / 1e9,
        }
        while library.info().labels:
            library.undo()
        figures["of the exact top 100"] = exact_agreement(library)
        figures["peer: one float32 scan in NumPy, no text model (ms)"] = 1000 * plain_scan(library)
    return figures


def processes(folder):
    """Times of whole commands."""
    search = [*COTAG, "search", "--library", folder]
    figures = {
        "`cotag --help` (s)": best_of(lambda: run(*COTAG, "--help"))[0],
        "`cotag search dog` (s)": best_of(lambda: run(*search, "dog"))[0],
        "`cotag search` of free text (s)": best_of(lambda: run(*search, TEXTS[0]))[0],
    }
    with tempfile.TemporaryDirectory() as scratch:
        clip = shutil.copy(DATA / "videos" / "footage" / "bikes.mp4", Path(scratch))
        start = time.perf_counter()
        run(*COTAG, "index", clip, "--library", folder, "--skip", "speech,text")
        figures["`cotag index` of a 10 s clip, without speech and text (s)"] = (
            time.perf_counter() - start
        )
        remove = [*COTAG, "remove", clip, "--library", folder]
        figures["`cotag remove` of it (s)"] = best_of(lambda: run(*remove), 1)[0]
    return figures


if sys.argv[1:2] == ["--running"]:
    print(json.dumps(running(sys.argv[2])))
else:
    sizes, columns = [*map(int, sys.argv[1:])] or SIZES, []
    for size in sizes:
        measured = run(sys.executable, "-m", "benchmarks.bench_search", "--running", make(size))
        columns.append(json.loads(measured) | processes(make(size)))
    rows = [[name, *(round(column[name], 2) for column in columns)] for name in columns[0]]
    table("Search", ["", *(f"{size:,} items" for size in sizes)], rows)
