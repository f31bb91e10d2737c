"""From matching rows to a page of hits: filters, parts joined into hits, and order."""

import numpy as np

from cotag.arrays import Mask
from cotag.errors import CotagError
from cotag.library.labels.rows import RowLabels
from cotag.library.records import Filters, Hit
from cotag.library.scoring.order import best, best_capped
from cotag.library.search.matching import Matches
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.filters import of_files, passing
from cotag.library.store.settings import Revision


def rank(
    catalogue: Catalogue,
    matches: Matches,
    judged: RowLabels,
    filters: Filters,
    page: slice,
    *,
    all: bool,
    join: bool,
) -> list[Hit]:
    """The hits of a page, best first.

    With `all`, rows that are no hit are ranked too. With `join`, adjacent hits in a shot are one.
    """
    wanted = _allowed(catalogue, filters)
    rows = np.flatnonzero(wanted if all else wanted & matches.hits)
    if not len(rows):
        return []
    joins = catalogue.census.continues & matches.hits & np.roll(matches.hits, 1) & join
    starts = np.flatnonzero(~joins[rows])
    spans = np.stack([rows[starts], rows[np.append(starts[1:], len(rows)) - 1]])
    scores = np.maximum.reduceat(matches.scores[rows], starts)
    if filters.min_duration is not None or filters.max_duration is not None:
        seconds = catalogue.items["end"][spans[1]] - catalogue.items["start"][spans[0]]
        longest = np.inf if filters.max_duration is None else filters.max_duration
        fits = (seconds >= (filters.min_duration or 0)) & (seconds <= longest)
        spans, scores = spans[:, fits], scores[fits]
    if filters.min_score is not None:
        spans, scores = spans[:, scores >= filters.min_score], scores[scores >= filters.min_score]
    if filters.per_file is None:
        order = best(scores, page.stop)
    else:
        order = best_capped(scores, catalogue.items["file"][spans[0]], filters.per_file, page.stop)
    spans, scores = spans[:, order[page]], scores[order[page]]
    peaks = [first + matches.scores[first : last + 1].argmax() for first, last in spans.T.tolist()]
    rows = np.array(peaks, np.int64)
    return catalogue.hits(rows, scores, judged.at(rows), spans)


def _allowed(catalogue: Catalogue, filters: Filters) -> Mask:
    """The rows whose files pass the filters."""
    if filters.kind not in (None, "photo", "video", "sound"):
        raise CotagError(f'the kind is "photo", "video" or "sound", not "{filters.kind}"')
    if not (given := of_files(filters)):
        return catalogue.census.live

    def select() -> Mask:
        return np.isin(catalogue.items["file"], passing(catalogue.store, given))

    revisions = [catalogue.store.revision(part) for part in (Revision.PLACES, Revision.METADATA)]
    basis = given, catalogue.state, revisions
    return catalogue.derived.remember("allowed", basis, select)
