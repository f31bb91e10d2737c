"""How a score came about, in parts that add up and in a sentence."""

from collections.abc import Sequence

import numpy as np

from cotag.arrays import Mask
from cotag.context.auto.columns import probabilities
from cotag.detectors.lexicon import Concept
from cotag.errors import CotagError
from cotag.library.records import Explanation
from cotag.library.scoring.scores import Scoring
from cotag.library.scoring.terms import Term
from cotag.library.store.catalogue import as_label

INFLUENCES = 8
LEAST_INFLUENCE = 0.1
WORTH_SAYING, NAMED = 0.25, 3
"""The sentence names at most so many concepts each way, that moved the log-odds at least so far."""
SEEN = -1.0
"""It names only concepts of these log-odds or more: "no sign of…" would explain little."""
POSSIBLE = 0.1
CONFIDENCE = (
    (0.9, "very likely shows"),
    (0.5, "probably shows"),
    (POSSIBLE, "may show"),
    (0.0, "does not seem to show"),
)
MOST_OF_IT = 0.5
SCATTERED = 0.3
"""Patches that lie this far from their centre, in sides of the picture, have no one place."""
PLACES = (
    ("at the top left", "at the top", "at the top right"),
    ("on the left", "in the middle", "on the right"),
    ("at the bottom left", "at the bottom", "at the bottom right"),
)


def explain(scoring: Scoring, row: int, term: Term) -> Explanation:
    """Split the step from the model's own score to the final one."""
    rows = np.array([row])
    if not scoring.catalogue.is_picture[row]:
        raise CotagError(f'"{scoring.catalogue.ids(rows)[0]}" has only sound, and so no scores')
    refined = scoring.refiner.log_odds([term.concept], rows).item()
    final = scoring.log_odds([term], rows).item()
    learned = final - refined if term.corrections or len(term.implied.rows) else 0.0
    raw = scoring.raw_log_odds([term], rows).item()
    # Scores are slowed near 1, and the parts must add up to the scores that are shown.
    shown = probabilities(np.array([raw, final]))
    change = np.diff(np.log(shown) - np.log1p(-shown)).item()

    reasons = scoring.refiner.reasons(term.concept, row)
    effects = sorted(reasons.effects.items(), key=lambda effect: -abs(effect[1]))
    influences = tuple(each for each in effects[:INFLUENCES] if abs(each[1]) >= LEAST_INFLUENCE)
    others = sum(weight for _, weight in effects[len(influences) :])
    picture = change - learned - sum(reasons.effects.values())

    label = as_label(term.labelled.at(rows).item())
    is_absent = shown[1] < POSSIBLE
    patches = None if is_absent else reasons.patches
    clauses = [_first_sentence(term, label, float(shown[1]), patches)]
    beside = scoring.refiner.log_odds([term.concept, *(Concept(n) for n, _ in influences)], rows)
    seen = [each for each, score in zip(influences, beside[0, 1:], strict=True) if score > SEEN]
    # What speaks for a concept would be an odd reason for its absence.
    if not is_absent and (helped := [name for name, weight in seen if weight >= WORTH_SAYING]):
        clauses.append(f"Signs of {_listed(helped[:NAMED])} make it more likely.")
    if hurt := [name for name, weight in seen if weight <= -WORTH_SAYING]:
        clauses.append(f"Signs of {_listed(hurt[:NAMED])} make it less likely.")
    if abs(learned) >= WORTH_SAYING:
        clauses.append(f"Your labels {'raised' if learned > 0 else 'lowered'} the score.")
    if label is None and scoring.needs_label(term):
        clauses.append("A picture cannot prove this, so only your label makes it a tag.")
    return Explanation(
        term.concept.name,
        float(shown[0]),
        float(shown[1] if label is None else label),
        label,
        influences,
        learned,
        picture,
        float(others),
        None if patches is None else tuple(map(tuple, patches.tolist())),
        " ".join(filter(None, clauses if label is None else clauses[:1])),
    )


def _first_sentence(term: Term, label: bool | None, score: float, patches: Mask | None) -> str:
    name = f"“{term.concept.name}”"
    if label is not None:
        return f"You labelled this as {'showing' if label else 'not showing'} {name}."
    words = next(words for least, words in CONFIDENCE if score >= least)
    percent = "under 1%" if score < 0.01 else f"{min(score, 0.99):.0%}"
    where = "" if patches is None or not patches.any() else f", {_place(patches)}"
    return f"This {words} {name}{where} ({percent})."


def _place(patches: Mask) -> str:
    if patches.mean() >= MOST_OF_IT:
        return "across most of the picture"
    positions = (np.argwhere(patches) + 0.5) / patches.shape
    if positions.var(axis=0).sum() ** 0.5 > SCATTERED:
        return "in several places"
    down, across = (3 * positions.mean(axis=0)).astype(int)
    return str(PLACES[down][across])


def _listed(names: Sequence[str]) -> str:
    *first, last = (f"“{name}”" for name in names)
    return f"{', '.join(first)} and {last}" if first else last
