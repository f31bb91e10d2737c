"""From matching segments to a page of hits: filters, segments joined into hits, and order."""

from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.errors import CotagError
from cotag.library.records import Filters, Hit
from cotag.library.scoring.order import best, best_capped
from cotag.library.search.duplicates import WINDOW, Duplicates
from cotag.library.search.matching import Matcher, Matches
from cotag.library.search.segments import Segments
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.filters import of_files, passing
from cotag.library.store.settings import Revision


@dataclass(frozen=True, eq=False)
class _Runs:
    """Consecutive segments that make one hit each, with the best score among them."""

    first: Ints
    last: Ints
    scores: Floats

    @classmethod
    def of(cls, chosen: Mask, continuing: Mask, scores: Floats) -> "_Runs":
        """A chosen segment that is `continuing` joins the one before it, if that is chosen too."""
        segments = np.flatnonzero(chosen)
        starts = np.flatnonzero(~(continuing[segments] & chosen[segments - 1]))
        stops = np.append(starts[1:], len(segments))[: len(starts)]
        peaks = np.maximum.reduceat(scores[segments], starts)
        return cls(segments[starts], segments[stops - 1], peaks)

    def __getitem__(self, which: Mask | Ints) -> "_Runs":
        return _Runs(self.first[which], self.last[which], self.scores[which])

    def __add__(self, other: "_Runs") -> "_Runs":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return _Runs(*map(np.concatenate, pairs))


def rank(
    matcher: Matcher,
    matches: Matches,
    filters: Filters,
    page: slice,
    *,
    all: bool,
    join: bool,
    fold: bool,
) -> list[Hit]:
    """The hits of a page, best first.

    With `all`, items that are no hit are ranked too. With `join`, adjacent hits in a shot are one,
    and so is a file that matches by its name. With `fold`, the best of a burst stands for it.
    """
    segments = matcher.segments
    runs = _runs(segments, matches, _allowed(segments.catalogue, filters), all=all, join=join)
    if filters.min_duration is not None or filters.max_duration is not None:
        seconds = segments.field("end", runs.last) - segments.field("start", runs.first)
        longest = np.inf if filters.max_duration is None else filters.max_duration
        runs = runs[(seconds >= (filters.min_duration or 0)) & (seconds <= longest)]
    if filters.min_score is not None:
        runs = runs[runs.scores >= filters.min_score]
    if not len(runs.scores):
        return []
    depth = page.stop and page.stop + WINDOW * fold
    if filters.per_file is None:
        order = best(runs.scores, depth)
    else:
        files = segments.field("file", runs.first)
        order = best_capped(runs.scores, files, filters.per_file, depth)
    if not fold:
        return _hits(matcher, matches, runs[order[page]])
    return _folded(matcher, matches, runs[order], page)


def _folded(matcher: Matcher, matches: Matches, ranked: _Runs, page: slice) -> list[Hit]:
    """A page of hits, each with the ids of those that it stands for."""
    segments, top = matcher.segments, ranked[np.arange(min(WINDOW, len(ranked.scores)))]
    # Words are not alike because their pictures are, and one part does not stand for a shot.
    rows = np.minimum(top.first, segments.rows - 1)
    may_fold = (top.first == top.last) & (top.first < segments.rows)
    may_fold &= matches.own[rows] | ~matches.named[rows]
    alone = ([at] for at in range(WINDOW, len(ranked.scores)))
    every = chain(Duplicates(segments.catalogue, rows, may_fold).groups(), alone)
    if not (groups := list(islice(every, page.start, page.stop))):
        return []
    hits = _hits(matcher, matches, ranked[np.array([group[0] for group in groups])])
    return [
        replace(hit, duplicates=tuple(segments.catalogue.ids(rows[others]))) if others else hit
        for hit, (_, *others) in zip(hits, groups, strict=True)
    ]


def _runs(segments: Segments, matches: Matches, allowed: Mask, *, all: bool, join: bool) -> _Runs:
    catalogue, rows = segments.catalogue, slice(segments.rows)
    hits, own, named = matches.hits[rows], matches.own[rows], matches.named[rows]
    whole_files = join and not all and named.any()
    if all:
        chosen = allowed & (catalogue.is_picture | own | named)
    else:
        chosen = allowed & (own | (hits & (catalogue.is_picture | named) & ~(named & whole_files)))
    continuing = catalogue.continues_shot & hits & np.roll(hits, 1) if join else np.zeros_like(hits)
    runs = _Runs.of(chosen, continuing, matches.scores)
    if len(segments.spans):
        spans = slice(segments.rows, None)
        chosen = matches.own[spans] & allowed[segments.spans["row"]]
        found = _Runs.of(chosen, segments.continuing(), matches.scores[spans])
        runs += _Runs(found.first + segments.rows, found.last + segments.rows, found.scores)
    if whole_files:
        files = catalogue.items["file"]
        same_file = np.append(False, files[1:] == files[:-1])
        # A file whose items are all listed already is not listed again.
        found = _Runs.of(named & allowed, same_file, np.where(own, -1, matches.scores[rows]))
        runs += found[found.scores >= 0]
    return runs


def _hits(matcher: Matcher, matches: Matches, runs: _Runs) -> list[Hit]:
    """Each has the id of the item in which its score is reached."""
    segments, catalogue = matcher.segments, matcher.segments.catalogue
    ranges = list(zip(runs.first.tolist(), (runs.last + 1).tolist(), strict=True))
    peaks = [
        segments.row(first + int((matches.scores[first:stop] == score).argmax()))
        for (first, stop), score in zip(ranges, runs.scores, strict=True)
    ]
    rows = np.array(peaks, np.int64)
    is_span = runs.first >= segments.rows
    bounds = np.where(is_span, rows, [runs.first, runs.last])
    hits = []
    for hit, (first, stop) in zip(
        catalogue.hits(rows, runs.scores, matcher.labelled.at(rows), bounds), ranges, strict=True
    ):
        if first >= segments.rows:
            spans = segments.spans[first - segments.rows : stop - segments.rows]
            hit = replace(hit, start=float(spans["start"][0]), end=float(spans["end"].max()))
        hits.append(replace(hit, matched=matcher.matched(hit, first, stop)))
    return hits


def _allowed(catalogue: Catalogue, filters: Filters) -> Mask:
    """The rows whose files pass the filters."""
    if filters.kind not in (None, "photo", "video", "sound"):
        raise CotagError(f'the kind is "photo", "video" or "sound", not "{filters.kind}"')
    if not (given := of_files(filters)):
        return catalogue.is_item

    def select() -> Mask:
        return np.isin(catalogue.items["file"], passing(catalogue.store, given))

    revisions = [catalogue.store.revision(part) for part in (Revision.PLACES, Revision.METADATA)]
    basis = given, catalogue.state, revisions
    return catalogue.derived.remember("allowed", basis, select)
