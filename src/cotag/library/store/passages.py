"""The table `passages` and its full-text index: what is said, written and named."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cotag.extractors.passages import Passage, Word
from cotag.library.store.database import Store, as_list, as_text
from cotag.library.store.terms import SEAM_TERMS, document, terms_of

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
            text = as_text(passage.text).replace("\0", " ")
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


def find(
    store: Store, expression: str, source: str | None, *, across: bool = False
) -> NDArray[np.void]:
    """A `FOUND` for each passage that an expression matches, from one source or from all.

    With `across`, each starts with the passage before it.
    """
    start = "(SELECT start FROM passages WHERE id = p.follows)" if across else "start"
    rows = store.select(
        f"SELECT id, file, source = 'said', {start}, end FROM full_text CROSS JOIN passages AS p"
        " ON id = full_text.rowid WHERE terms MATCH ? AND source = ifnull(?, source)",
        (expression, source),
    )
    return np.array(rows, FOUND)


def texts(store: Store, ids: Sequence[int]) -> dict[int, tuple[str, str, str]]:
    """The source and text of some passages, and the text of the passage that each follows."""
    rows = store.select(
        "SELECT p.id, p.source, p.text, ifnull(before.text, '') FROM passages AS p"
        " LEFT JOIN passages AS before ON before.id = p.follows"
        " WHERE p.id IN (SELECT value FROM json_each(?))",
        as_list(ids),
    )
    return {id: (source, text, before) for id, source, text, before in rows}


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
