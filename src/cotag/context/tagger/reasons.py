"""Why the tagger gave a score: which region shows the concept, and what other concepts added."""

from collections.abc import Callable

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.tagger.evidence import Views
from cotag.context.tagger.model import Tagger, context_features, open_features
from cotag.context.tagger.texts import Profiles
from cotag.learning.linear import Linear
from cotag.learning.logistic import sigmoid

ORDERED = 16
"""So many concepts get their own step; the little that the rest add is left out."""


def known_effects(tagger: Tagger, view: Views, concept: int) -> Floats:
    """What each of the tagger's concepts adds to the log-odds of one of them, for one picture."""
    seen, one = tagger.appearance(view), slice(concept, concept + 1)

    def score(others: Floats) -> Floats:
        support = tagger.graph.support(sigmoid(others), one)
        return tagger.stages(view).context(context_features(seen, tagger.graph, support, one))

    return _effects(score, seen.log_odds[:, 0], _usual(tagger))


def open_effects(tagger: Tagger, view: Views, profile: Profiles) -> Floats:
    """The same for a concept outside the lexicon."""
    known, rivals = tagger.known(view)
    features = open_features(tagger.texts, profile, view, rivals)

    def score(others: Floats) -> Floats:
        return tagger.stages(view).open([*features, *profile.support(others[profile.related])])

    return _effects(score, known[:, 0], _usual(tagger))


def showing_regions(tagger: Tagger, view: Views, logits: Linear) -> Ints:
    """The regions of one picture that speak for a concept about as much as its best one does."""
    level = np.log(np.exp(view.tempered(tagger.texts.lexicon)).mean(axis=0))
    judged = (view.tempered(logits)[0] - level)[1:, 0]
    return np.flatnonzero(judged >= 0.8 * judged.max(initial=0))


def _usual(tagger: Tagger) -> Floats:
    return np.asarray(np.log(tagger.graph.rates / (1 - tagger.graph.rates)))


def _effects(score: Callable[[Floats], Floats], actual: Floats, usual: Floats) -> Floats:
    """Starting from the concepts' usual log-odds, make them actual one by one, strongest first.

    Each effect is the step that the score then takes. `score` takes concepts × variants.
    """

    def scores(is_actual: Ints) -> Floats:
        return score(
            np.where(is_actual, actual[:, None], usual[:, None]).astype(np.float32)
        ).ravel()

    count = len(actual)
    alone = scores(np.eye(count, count + 1, dtype=np.int8))
    effects = alone[:-1] - alone[-1]
    strongest = np.argsort(-abs(effects))[:ORDERED]
    in_turn = np.zeros((count, ORDERED + 1), np.int8)
    in_turn[strongest] = np.triu(np.ones((ORDERED, ORDERED + 1)), 1)
    effects = np.zeros(count, np.float32)
    effects[strongest] = np.diff(scores(in_turn))
    return effects
