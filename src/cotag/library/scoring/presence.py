"""What a term's scores say of the whole library."""

from dataclasses import dataclass

import numpy as np

from cotag.arrays import Ints
from cotag.context.auto.columns import probabilities
from cotag.context.embedded.presence import MATCH, is_present, tag_threshold
from cotag.library.scoring.order import best
from cotag.library.scoring.scores import Scoring, Term

CANDIDATES = 64
"""The best items of a concept in doubt, about which the detector itself is asked."""


@dataclass(frozen=True)
class Presence:
    """Whether the library shows a concept, the score that earns its tag, and how many do."""

    present: bool
    threshold: float
    tagged: int


def presence(scoring: Scoring, term: Term) -> Presence:
    """Remembered until the items or the term change."""
    catalogue = scoring.catalogue

    def judge() -> Presence:
        open_ = catalogue.census.live.copy()
        open_[term.judged.rows] = False
        column, yes = scoring.column(term), int(term.judged.labels.sum())
        rows = np.flatnonzero((column > MATCH) & open_)
        likely = column[rows]
        if not (
            yes
            or is_present(likely, len(catalogue))
            or (len(term.judged.rows) and is_present(likely, 0) and _was_present(scoring, term))
            or (term.is_new and _detector_is_sure(scoring, term, rows[best(likely, CANDIDATES)]))
        ):
            return Presence(False, np.inf, 0)
        threshold = tag_threshold(likely)
        return Presence(True, threshold, yes + int((probabilities(likely) >= threshold).sum()))

    return catalogue.derived.remember(f"{term.slot}/presence", (term, catalogue.state), judge)


def _was_present(scoring: Scoring, term: Term) -> bool:
    """Before any label. A no must neither empty the page of hits nor fill an empty one."""
    catalogue = scoring.catalogue
    return is_present(scoring.scan(term.prior)[catalogue.census.rows], len(catalogue))


def _detector_is_sure(scoring: Scoring, term: Term, rows: Ints) -> bool:
    """Context holds "two zebras" down, as it shares its items with the lexicon's "zebra"."""
    return bool((term.raw.log_odds(*scoring.load(rows)) > 0).any())
