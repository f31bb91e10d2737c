"""What a term's scores say of the whole library."""

from dataclasses import dataclass

import numpy as np

from cotag.context.auto.columns import probabilities
from cotag.context.embedded.presence import MATCH, is_present, tag_threshold
from cotag.library.scoring import Scoring, Term


@dataclass(frozen=True)
class Verdict:
    """Whether the library shows a concept, the score that earns its tag, and how many do."""

    present: bool
    threshold: float
    tagged: int


def verdict(scoring: Scoring, term: Term) -> Verdict:
    """Remembered until the items or the term change."""
    catalogue = scoring.catalogue

    def judge() -> Verdict:
        open_ = catalogue.census.live.copy()
        open_[term.judged.rows] = False
        column, yes = scoring.column(term), int(term.judged.labels.sum())
        likely = column[np.flatnonzero((column > MATCH) & open_)]
        # Labels show that the concept matters, and a no must not empty the page of hits.
        if not (yes or is_present(likely, 0 if len(term.judged.rows) else len(catalogue))):
            return Verdict(False, np.inf, 0)
        threshold = tag_threshold(likely)
        return Verdict(True, threshold, yes + int((probabilities(likely) >= threshold).sum()))

    return catalogue.derived.remember(f"{term.slot}/verdict", (term, catalogue.state), judge)
