"""Word search: its time in a large library, and what it does to picture queries.

Name parts to run only those: `python -m benchmarks.bench_words latency`.
"""

import csv
import itertools
import shutil
import sys
import tempfile
import time

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks import large_library
from benchmarks.timing import CACHE, DATA, table
from cotag import Library
from cotag.extractors.passages import Passage
from cotag.library.store import passages
from cotag.library.store.database import Store

ITEMS, HOURS = 1_000_000, 1000
# As in English: 150 words a minute, in sentences of 15, with the frequencies of Zipf's law.
SENTENCE_WORDS, SENTENCE_SECONDS, VOCABULARY = 15, 6, 100_000
WORDS = ["".join(letters) for letters in itertools.product("bcdfghjklmnpqrtvw", repeat=5)]


def transcribed():
    """A cached large library with made-up speech. A search for words reads no embeddings."""
    folder = CACHE / f"library-{ITEMS}-words"
    if not (folder / "transcribed").exists():
        shutil.rmtree(folder, ignore_errors=True)
        large_library.fill(Store(folder, create=True), ITEMS // large_library.ITEMS_PER_VIDEO, [])
        add_speech(Store(folder, create=False))
        (folder / "transcribed").touch()
    return folder


def add_speech(store):
    random, chances = np.random.default_rng(0), 1 / np.arange(1, VOCABULARY + 1)
    count = int(large_library.ITEMS_PER_VIDEO * large_library.SECONDS / SENTENCE_SECONDS)
    files = -(-HOURS * 3600 // (count * SENTENCE_SECONDS))
    ranks = random.choice(VOCABULARY, (files, count, SENTENCE_WORDS), p=chances / chances.sum())
    with store.writing():
        for file, sentences in enumerate(ranks, 1):
            said = [
                Passage("said", " ".join(WORDS[rank] for rank in sentence), start, start + 5.5)
                for start, sentence in zip(itertools.count(0, SENTENCE_SECONDS), sentences)
            ]
            passages.add(store, file, said, extractor="speech")
    store.close()


def latency():
    def word(rank):
        return WORDS[rank - 1]

    queries = {
        f"the word of rank {rank:,}": f"said:{word(rank)}" for rank in (10_000, 1000, 100, 10)
    }
    queries |= {
        "a phrase of common words": f'said:"{word(20)} {word(30)}"',
        "two words with OR": f"said:{word(500)} OR said:{word(600)}",
        "one word NOT another": f"said:{word(1000)} NOT said:{word(200)}",
    }
    rows = []
    with Library(transcribed()) as library:
        for name, query in queries.items():
            times = []
            for _ in range(8):
                start = time.perf_counter()
                library.search(query)
                times.append(1000 * (time.perf_counter() - start))
            rows.append([name, np.median(times[1:])])
    table(f"{ITEMS:,} items and {HOURS:,} hours of speech", ["query", "median, ms"], rows)


def pictures():
    """`shows:` stands for a search without words."""
    rows = []
    for name in "photos", "frames":
        listed = (DATA / f"tags/queries-{name}.pictures.txt").read_text().split()
        with (DATA / f"tags/queries-{name}.csv").open(encoding="utf-8") as file:
            queries = list(csv.DictReader(file))
        with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
            library.index([DATA / path for path in listed])
            for label, form in ("pictures alone", 'shows:"{}"'), ("with words", "{}"):
                rows.append([name, label, *judge(library, queries, form)])
    header = ["", "", "MAP", "precision", "recall", "absent queries with hits, %"]
    table("Picture queries", header, rows)


def judge(library, queries, form):
    precisions, counts, absent = [], np.zeros(3), []
    for row in queries:
        yes, maybe = (set(filter(None, row[column].split(";"))) for column in ("yes", "maybe"))
        query = form.format(row["query"])
        hits = [hit for hit in library.search(query, top=None) if hit.path.name not in maybe]
        if not yes:
            absent.append(bool(hits))
            continue
        ranked = [
            hit for hit in library.search(query, top=None, all=True) if hit.path.name not in maybe
        ]
        truth = [hit.path.name in yes for hit in ranked]
        precisions.append(average_precision_score(truth, [hit.score for hit in ranked]))
        counts += sum(hit.path.name in yes for hit in hits), len(hits), len(yes)
    return np.mean(precisions), counts[0] / counts[1], counts[0] / counts[2], 100 * np.mean(absent)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["latency", "pictures"]:
        {"latency": latency, "pictures": pictures}[part]()
