"""The stretches of time on which a query is decided."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.library.search.mentions import FILE_SPACING, TOUCHING, Mentions
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.passages import FOUND

# Text is timed to about this many seconds, so a shorter part of it in another item is none.
TEXT_PRECISION = 0.6
# Text that was seen more briefly, as a sign from a moving camera is, is shown for this long.
SHORTEST_TEXT = 2.0
# Text that returns within this many seconds, or in the next item, has not been away.
LONGEST_TEXT_GAP = 5.0

SPAN = np.dtype([*FOUND.descr, ("key", "i8"), ("term", "i4"), ("row", "i8")])


class Segments:
    """Every row of a catalogue, and after them the spans of some mentions.

    A span is a sentence, or on-screen text within one item. Its `row` is the item that it most
    lies in. Sentences come last, and both kinds are in order of file and time.
    """

    def __init__(self, catalogue: Catalogue, mentions: Sequence[Mentions]) -> None:
        self.catalogue, self.rows = catalogue, catalogue.length
        spans = _distinct(mentions)
        if len(spans):
            said = spans["said"]
            spans = np.concatenate([self._by_item(spans[~said]), self._placed(spans[said])])
        self.spans = spans

    def __len__(self) -> int:
        return self.rows + len(self.spans)

    def spread(self, of_rows: np.ndarray, combine: np.ufunc) -> np.ndarray:
        """A value for each segment from one for each row: a span combines those of its items."""
        if not len(self.spans):
            return of_rows
        which, rows = self._overlapped
        of_spans = of_rows[self.spans["row"]]
        combine.at(of_spans, which, of_rows[rows])
        return np.concatenate([of_rows, of_spans])

    def field(self, name: str, segments: Ints) -> np.ndarray:
        """The `file`, `start` or `end` of some segments."""
        is_span = segments >= self.rows
        values: np.ndarray = self.catalogue.items[name][np.where(is_span, 0, segments)]
        values[is_span] = self.spans[name][segments[is_span] - self.rows]
        return values

    def row(self, segment: int) -> int:
        return segment if segment < self.rows else int(self.spans["row"][segment - self.rows])

    def rows_in(self, first: int, stop: int) -> Ints:
        """The items that a run of segments overlaps."""
        if first < self.rows:
            return np.arange(first, stop)
        _, rows, shared = self._covered(self.spans[first - self.rows : stop - self.rows])
        return rows[shared > TOUCHING]

    def rows_during(self, mentions: Mentions) -> Ints:
        """The items that some timed mentions overlap."""
        _, rows, shared = self._covered(mentions.found)
        return rows[shared > TOUCHING]

    def continuing(self) -> Mask:
        """The spans that are one hit with the span before, if both match.

        Those are two versions of one sentence, and text that stays or returns.
        """
        before, span = self.spans[:-1], self.spans[1:]
        offsets = self.spans["file"] * FILE_SPACING
        # No sentence starts before the end of the last text.
        offsets += self.spans["said"] * (offsets.max(initial=0) + FILE_SPACING)
        gaps = (offsets + self.spans["start"])[1:] - np.maximum.accumulate(
            offsets + self.spans["end"]
        )[:-1]
        shorter = np.minimum(span["end"] - span["start"], before["end"] - before["start"])
        next_item = (span["row"] == before["row"] + 1) & (span["file"] == before["file"])
        returns = (span["term"] == before["term"]) & ((gaps <= LONGEST_TEXT_GAP) | next_item)
        joined = np.where(span["said"], gaps < -shorter / 2, returns | (gaps < -TOUCHING))
        return np.append(False, joined)[: len(self.spans)]

    @cached_property
    def _overlapped(self) -> tuple[Ints, Ints]:
        which, rows, shared = self._covered(self.spans)
        return which[shared > TOUCHING], rows[shared > TOUCHING]

    def _covered(self, spans: np.ndarray) -> tuple[Ints, Ints, Floats]:
        return self.catalogue.covered(spans["file"], spans["start"], spans["end"])

    def _placed(self, spans: np.ndarray) -> np.ndarray:
        which, rows, shared = self._covered(spans)
        most = _is_largest(which, shared)
        spans["row"][which[most]] = rows[most]
        return _in_order(spans[spans["row"] >= 0])

    def _by_item(self, spans: np.ndarray) -> np.ndarray:
        which, rows, shared = self._covered(spans)
        kept = _is_largest(which, shared) | (shared > TEXT_PRECISION)
        pieces, items = spans[which[kept]], self.catalogue.items[rows[kept]]
        margin = np.maximum(0, SHORTEST_TEXT - (pieces["end"] - pieces["start"])) / 2
        pieces["row"] = rows[kept]
        pieces["start"] = np.maximum(pieces["start"] - margin, items["start"])
        pieces["end"] = np.minimum(pieces["end"] + margin, items["end"])
        return _in_order(pieces)


def _distinct(mentions: Sequence[Mentions]) -> np.ndarray:
    """The timed mentions of several terms, each once."""
    parts = [np.empty(0, SPAN)]
    for term, each in enumerate(mentions):
        timed = each[each.timed]
        spans = np.empty(len(timed), SPAN)
        spans[list(FOUND.names or ())] = timed.found
        spans["key"], spans["term"], spans["row"] = timed.keys, term, -1
        parts.append(spans)
    spans = np.concatenate(parts)
    return spans[np.unique(spans["key"], return_index=True)[1]] if mentions[1:] else spans


def _in_order(spans: np.ndarray) -> np.ndarray:
    return spans[np.argsort(spans["file"] * FILE_SPACING + spans["start"], kind="stable")]


def _is_largest(groups: Ints, values: Floats) -> Mask:
    largest = np.full(groups.max(initial=0) + 1, -np.inf)
    np.maximum.at(largest, groups, values)
    return np.asarray(values == largest[groups])
