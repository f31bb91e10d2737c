"""The refiner of the default model: the fitted tagger, and one step over the user's graph."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.tagger.model import Tagger
from cotag.context.tagger.reasons import known_effects, open_effects, showing_regions
from cotag.context.tagger.texts import Profiles
from cotag.detectors.lexicon import Concept, built_in_lexicon
from cotag.learning.linear import Linear
from cotag.learning.logistic import sigmoid
from cotag.library.scoring.order import best
from cotag.library.scoring.prompts import Prompts
from cotag.library.scoring.protocol import Cutoffs, Neighbour, Reasons, Survey
from cotag.library.scoring.tagged_rows import TaggedRows
from cotag.library.store.derived import digest
from cotag.names import concept_key

CUTOFFS = Cutoffs(tag=0.0, hit=-0.62, doubt=-4.0)
"""Probabilities of 0.5, 0.35 and 0.02."""
BEST_GUESS = -1.4
"""Free text without a hit still gives its best item, from a probability of 0.2."""
CANDIDATES = 1536
"""Free text is scored in full on so many items, which a rough score of all chooses."""
GRAPH_STEP = 1.0
"""The log-odds that a sure concept adds along an edge of weight 1 in the user's graph."""
UNKNOWN = -1


class FittedRefiner:
    """A concept that the tagger was fitted on has its coefficients; any other has its profile."""

    label_reach = 1.0

    def __init__(self, tagger: Tagger, prompts: Prompts) -> None:
        self._tagger, self._prompts = tagger, prompts
        self._catalogue, self._vocabulary = prompts.catalogue, prompts.vocabulary
        self._rows = TaggedRows(tagger, prompts.catalogue, prompts.progress)
        self.basis = digest(self._rows.basis, self._vocabulary.basis)

    def logits(self, concepts: Sequence[Concept]) -> Linear:
        return self._prompts.raw(concepts)

    def calibrated(self, concepts: Sequence[Concept]) -> Linear:
        logits, tagger = self.logits(concepts), self._tagger
        offsets = np.pad(tagger.raw_offsets, (0, 1))[self._places(concepts)]
        calibrated = tagger.calibrated(logits, tagger.texts.pictures.mean)
        return Linear(calibrated.weights, calibrated.bias + offsets)

    def log_odds(self, concepts: Sequence[Concept], rows: Ints) -> Floats:
        others, weights = self._edges(concepts)
        own, beside = np.hsplit(self._before_graph([*concepts, *others], rows), [len(concepts)])
        return own + GRAPH_STEP * sigmoid(beside) @ weights if others else own

    def search(self, text: Concept) -> Floats:
        rows = self._catalogue.picture_rows
        scores: Floats = np.zeros(self._catalogue.length, np.float32)
        if len(rows) > CANDIDATES and self._places([text])[0] == UNKNOWN:
            scores = self._rows.roughly(self._profiles([text]))
            rows = np.sort(rows[best(scores[rows], CANDIDATES)])
        scores[rows] = self.log_odds([text], rows)[:, 0]
        return scores

    def cutoffs(self, survey: Survey) -> Cutoffs:
        if self._vocabulary.named(survey.concept.name):
            return CUTOFFS
        return replace(CUTOFFS, hit=hit_cutoff(survey.unjudged()))

    def neighbours(self, concept: Concept) -> Sequence[Neighbour]:
        if (place := self._places([concept])[0]) == UNKNOWN:
            return ()
        others, if_yes, if_no = self._tagger.graph.bearing_on(place)
        keys = [concept_key(self._tagger.names[other]) for other in others]
        return list(map(Neighbour, keys, if_yes.tolist(), if_no.tolist()))

    def reasons(self, concept: Concept, row: int) -> Reasons:
        tagger, (view, regions) = self._tagger, self._rows.view(row)
        if (place := self._places([concept])[0]) == UNKNOWN:
            profile = self._profiles([concept])
            logits, added = profile.logits, open_effects(tagger, view, profile)
        else:
            logits, added = (
                tagger.texts.lexicon.columns([place]),
                known_effects(tagger, view, place),
            )
        effects = {tagger.names[other]: float(added[other]) for other in np.flatnonzero(added)}
        others, weights = self._edges([concept])
        steps = GRAPH_STEP * sigmoid(self._before_graph(others, np.array([row])))[0] * weights[:, 0]
        for other, step in zip(others, steps.tolist(), strict=True):
            effects[other.name] = effects.get(other.name, 0) + step
        if regions is None:
            return Reasons(effects)
        return Reasons(effects, np.isin(regions.patches[0], showing_regions(tagger, view, logits)))

    def _before_graph(self, concepts: Sequence[Concept], rows: Ints) -> Floats:
        places = self._places(concepts)
        scores = self._rows.known(rows, places)
        if len(unknown := np.flatnonzero(places == UNKNOWN)):
            profiles = self._profiles([concepts[at] for at in unknown.tolist()])
            scores[:, unknown] = self._rows.open(rows, profiles)
        return scores

    def _places(self, concepts: Sequence[Concept]) -> Ints:
        """Among the tagger's concepts. A name that is given other prompts means something else."""
        places = _places_by_prompts(self._tagger.names)
        found = (places.get((concept_key(c.name), c.prompts), UNKNOWN) for c in concepts)
        return np.fromiter(found, np.int64)

    def _profiles(self, concepts: Sequence[Concept]) -> Profiles:
        return self._tagger.texts.profiles(self._prompts.blended(concepts))

    def _edges(self, concepts: Sequence[Concept]) -> tuple[list[Concept], Floats]:
        """These concepts' neighbours in the user's graph, and neighbours × concepts of weights."""
        graph = self._prompts.graph
        if graph is None:
            return [], np.empty((0, len(concepts)), np.float32)
        weights = np.zeros((len(graph), len(concepts)), np.float32)
        for column, concept in enumerate(concepts):
            if (place := self._prompts.place(concept)) is not None:
                weights[:, column] = graph[place]
        joined = np.flatnonzero(weights.any(axis=1))
        return [self._vocabulary.context_concepts[place] for place in joined], weights[joined]


def hit_cutoff(log_odds: Floats) -> float:
    """For free text with these log-odds."""
    return float(np.clip(log_odds.max(), BEST_GUESS, CUTOFFS.hit))


@cache
def _places_by_prompts(names: tuple[str, ...]) -> dict[tuple[str, tuple[str, ...]], int]:
    prompts = {concept.name: concept.prompts for concept in built_in_lexicon()}
    return {
        (concept_key(name), wording): place
        for place, name in enumerate(names)
        for wording in ((), prompts.get(name, ()))
    }
