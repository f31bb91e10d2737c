"""Where a term of a query is said, written or named."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cotag.arrays import Floats, Ints, Mask
from cotag.library.records import Match
from cotag.library.search.query import SearchTerm
from cotag.library.store import passages, terms
from cotag.library.store.database import Store

# The score of a passage that has all the words, but in another order or number.
LOOSE = 0.9
# Stretches that share less, in seconds, only touch.
TOUCHING = 0.05
# Times of different files are kept this many seconds apart on one axis.
FILE_SPACING = 2.0**21
# In "the interview where she talks about the flood", only the flood is said.
_TOPIC = re.compile(r".*\b(?:(?:talk|speak)(?:s|ing)? about|mentions|says) (.+)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Mentions:
    """The passages that match a term, by file and time, and how well each does."""

    found: NDArray[np.void]
    """A `passages.FOUND` for each."""
    scores: Floats
    across: Mask
    """Whether the phrase begins in the passage before."""

    def __len__(self) -> int:
        return len(self.found)

    def __getitem__(self, which: Mask | Ints | slice) -> "Mentions":
        return Mentions(self.found[which], self.scores[which], self.across[which])

    @property
    def keys(self) -> Ints:
        """Equal for mentions of two terms that are the same stretch of a passage."""
        return np.asarray(2 * self.found["id"] + self.across, np.int64)

    @property
    def timed(self) -> Mask:
        return np.asarray(~np.isnan(self.found["start"]))

    def overlap(self, files: Ints, starts: Floats, ends: Floats) -> Mask:
        """Which of some stretches overlap any of these mentions, which all have times."""
        offsets = self.found["file"] * FILE_SPACING
        reach = np.maximum.accumulate(np.append(-np.inf, offsets + self.found["end"]))
        begun = np.searchsorted(
            offsets + self.found["start"], files * FILE_SPACING + ends - TOUCHING
        )
        return np.asarray(reach[begun] > files * FILE_SPACING + starts + TOUCHING)

    def during(self, file: int, start: float | None, end: float | None) -> "Mentions":
        """Those in a stretch of a file, or about all of it."""
        first, stop = (bisect.bisect_left(self.found["file"], at) for at in (file, file + 1))
        some = self[first:stop]
        before = some.found["end"] <= (start or 0) + TOUCHING
        return some[~(before | (some.found["start"] >= (end or np.inf) - TOUCHING))]


def find_mentions(store: Store, term: SearchTerm) -> Mentions:
    """A quoted term is found as it stands, and any other by its words too."""
    text = _sought(term)
    words = terms.terms_of(text) if term.source != "shows" else []
    phrase = terms.phrase(words) if words else ""
    loose = "" if term.quoted or not words else f"({terms.every_word(text)}) NOT {phrase}"
    parts = (
        passages.find(store, phrase, term.source),
        passages.find_across(store, words, term.source),
        passages.find(store, loose, term.source),
    )
    counts = list(map(len, parts))
    scores = np.repeat(np.array([1, 1, LOOSE], np.float32), counts)
    mentions = Mentions(np.concatenate(parts), scores, np.repeat([False, True, False], counts))
    places = mentions.found["file"] * FILE_SPACING + np.nan_to_num(mentions.found["start"])
    return mentions[np.argsort(places, kind="stable")]


def snippets(store: Store, term: SearchTerm, mentions: Mentions) -> Iterator[Match]:
    """The best of some mentions from each source. Those with times come first."""
    mentions = mentions[np.lexsort((-mentions.scores, ~mentions.timed))]
    ids, sought = mentions.found["id"].tolist(), _sought(term)
    for at, source, text in passages.first_of_each_source(store, ids):
        if mentions.across[at]:
            _, text = passages.leading_into(store, ids[at], terms.terms_of(sought))
        yield Match(source, terms.snippet(text, sought))


def _sought(term: SearchTerm) -> str:
    """The words of a term that a passage should have."""
    topic = None if term.quoted or term.source else _TOPIC.fullmatch(term.text)
    return topic[1] if topic else term.text
