"""The table `passages` and its full-text index: what is said, written and named."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cotag.extractors.passages import Passage, Word
from cotag.library.store.database import Store, as_list
from cotag.library.store.terms import SEAM_TERMS, document, phrase_across, terms_of
from cotag.names import as_utf8

FOUND = np.dtype([("id", "i8"), ("file", "i8"), ("said", "?"), ("start", "f8"), ("end", "f8")])
"""A passage that matches. One about a whole file has NaN for its times."""
# A phrase runs on into a sentence that starts within this many seconds.
LONGEST_SEAM = 5.0


@dataclass(frozen=True)
class _Stored:
    id: int
    passage: Passage
    last_terms: list[str]


def add(store: Store, file: int, passages: Iterable[Passage], *, extractor: str) -> None:
    """Add to an extractor's passages of a file, which come in the order they are heard or read."""
    with store.writing() as db:
        last = _last(store, file, extractor)
        for passage in passages:
            text = as_utf8(passage.text).replace("\0", " ")
            follows = last if last and _runs_on(last.passage, passage) else None
            before = follows.last_terms if follows else []
            row = passage.source, passage.start, passage.end, follows and follows.id, extractor
            ((id,),) = db.execute(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                (file, *row, passage.language, text),
            )
            indexed = document(text, passage.variants, before)
            db.execute("INSERT INTO full_text (rowid, terms) VALUES (?, ?)", (id, indexed))
            if passage.words:
                words = [(word.text, word.start, word.end) for word in passage.words]
                packed = json.dumps(words, ensure_ascii=False, separators=(",", ":"))
                db.execute("INSERT INTO timed_words VALUES (?, ?)", (id, packed))
            last = _Stored(id, passage, (before + terms_of(text))[-SEAM_TERMS:])


def clear(store: Store, file: int, *, extractor: str) -> None:
    """Delete an extractor's passages of a file."""
    store.change("DELETE FROM passages WHERE file = ? AND extractor = ?", (file, extractor))


def of_file(store: Store, file: int, source: str) -> dict[str, list[Passage]]:
    """A file's passages from one source, by extractor, in the order they were added."""
    found: dict[str, list[Passage]] = {}
    for extractor, text, start, end, language, packed in store.select(
        "SELECT extractor, text, start, end, language, words FROM passages"
        " LEFT JOIN timed_words ON passage = id WHERE file = ? AND source = ? ORDER BY id",
        (file, source),
    ):
        words = tuple(Word(*word) for word in json.loads(packed or "[]"))
        found.setdefault(extractor, []).append(Passage(source, text, start, end, language, words))
    return found


def find(store: Store, expression: str, source: str | None) -> NDArray[np.void]:
    """A `FOUND` for each passage that an expression matches, from one source or from all."""
    return np.array(_matching(store, expression, source, "start"), FOUND)


def find_across(store: Store, phrase: Sequence[str], source: str | None) -> NDArray[np.void]:
    """As `find`, where a phrase runs on into a passage. Each starts where the phrase's does."""
    before = "(SELECT start FROM passages WHERE id = p.follows)"
    found = np.array(_matching(store, phrase_across(phrase), source, before), FOUND)
    # Two terms lie in two passages, but more may lie in more.
    if len(phrase) > 2:
        starts = [leading_into(store, id, phrase)[0] for id in found["id"].tolist()]
        found["start"] = np.array(starts, float)
    return found


def leading_into(store: Store, id: int, phrase: Sequence[str]) -> tuple[float | None, str]:
    """The start and text of the fewest passages that end with this one and hold a phrase."""
    chain = store.select(
        "WITH RECURSIVE chain AS (SELECT follows, start, text FROM passages WHERE id = ? UNION ALL"
        " SELECT p.follows, p.start, p.text FROM passages AS p, chain WHERE p.id = chain.follows"
        " LIMIT ?) SELECT start, text FROM chain",
        (id, SEAM_TERMS + 1),
    )
    start, text = chain[0]
    for start, earlier in chain[1:]:
        text = f"{earlier} {text}"
        if f" {' '.join(phrase)} " in f" {' '.join(terms_of(text))} ":
            return start, text
    return start, text


def first_of_each_source(store: Store, ids: Sequence[int]) -> list[tuple[int, str, str]]:
    """The position, source and text of those of some passages that are their source's first."""
    return store.select(
        "SELECT min(key) AS position, source, text FROM json_each(?)"
        " JOIN passages ON passages.id = value GROUP BY source ORDER BY position",
        as_list(ids),
    )


def _matching(store: Store, expression: str, source: str | None, start: str) -> list[Any]:
    query = (
        f"SELECT id, file, source = 'said', {start}, end FROM full_text CROSS JOIN passages AS p"
        " ON id = full_text.rowid WHERE terms MATCH ? AND source = ifnull(?, source)"
    )
    return store.select(query, (expression, source)) if expression else []


def _last(store: Store, file: int, extractor: str) -> _Stored | None:
    rows = store.select(
        "SELECT id, source, text, start, end FROM passages WHERE file = ? AND extractor = ?"
        " ORDER BY id DESC LIMIT 1",
        (file, extractor),
    )
    return next((_Stored(id, Passage(*row), terms_of(row[1])) for id, *row in rows), None)


def _runs_on(before: Passage, after: Passage) -> bool:
    """Sentences that follow each other do, and blocks of text that appear together."""
    if before.source == after.source == "said":
        return (before.start or 0) <= (after.start or 0) <= (before.end or 0) + LONGEST_SEAM
    return before.source == after.source == "text" and before.start == after.start
