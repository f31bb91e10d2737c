"""The default model's byte-pair encoding, read from SQLite.

Loading its 256,000 pieces and their merges would take a second, and a text needs few of them.
Markers such as `<eos>` in a text stay text.
"""

import json
import math
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np

from cotag.arrays import Ints

PAD = 0
END = 1


def store_tokenizer(source: Path, target: Path) -> None:
    """Turn a `tokenizer.json` into the database that `tokenize` reads."""
    model = json.loads(source.read_bytes())["model"]
    with closing(sqlite3.connect(target)) as db, db:
        db.executescript("""
            CREATE TABLE pieces (piece PRIMARY KEY, id) WITHOUT ROWID;
            CREATE TABLE merges (first, second, rank, PRIMARY KEY (first, second)) WITHOUT ROWID;
        """)
        db.executemany("INSERT INTO pieces VALUES (?, ?)", sorted(model["vocab"].items()))
        merges = sorted((*pair, rank) for rank, pair in enumerate(model["merges"]))
        db.executemany("INSERT INTO merges VALUES (?, ?, ?)", merges)


def tokenize(database: Path, texts: Sequence[str], length: int) -> Ints:
    """Texts × length token ids: each text cut to fit, then the end marker, then padding."""
    rows = np.full((len(texts), length), PAD)
    with closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as db:
        for row, text in zip(rows, texts, strict=True):
            ids = [number for piece in _pieces(db, text) for number in _ids(db, piece)]
            ids = [*ids[: length - 1], END]
            row[: len(ids)] = ids
    return rows


def _pieces(db: sqlite3.Connection, text: str) -> list[str]:
    """Start from characters, and join the best-ranked neighbours until none can be joined."""

    def ranks_of(pieces: list[str]) -> list[float]:
        query = "SELECT rank FROM merges WHERE first = ? AND second = ?"
        return [(db.execute(query, pair).fetchone() or [math.inf])[0] for pair in pairwise(pieces)]

    pieces = list(text.replace(" ", "▁"))
    ranks = ranks_of(pieces)
    while (best := min(ranks, default=math.inf)) < math.inf:
        at = ranks.index(best)
        pieces[at : at + 2] = [pieces[at] + pieces[at + 1]]
        near = slice(max(at - 1, 0), at + 2)
        ranks[near] = ranks_of(pieces[near])
    return pieces


def _ids(db: sqlite3.Connection, piece: str) -> list[int]:
    """A piece's id; for a character outside the vocabulary, the ids of its bytes."""
    if found := db.execute("SELECT id FROM pieces WHERE piece = ?", [piece]).fetchone():
        return list(found)
    return [number for byte in piece.encode() for number in _ids(db, f"<0x{byte:02X}>")]
