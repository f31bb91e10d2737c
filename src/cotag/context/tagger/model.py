"""The tagger's stages, and the file that holds their coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from cotag.arrays import Floats
from cotag.context.tagger.evidence import TEMPER, Views, best_of, competition, evidence
from cotag.context.tagger.graph import LabelGraph
from cotag.context.tagger.texts import Profiles, TextSpace
from cotag.learning.blocks import row_blocks
from cotag.learning.linear import Linear
from cotag.learning.logistic import sigmoid
from cotag.learning.offset import Corrections
from cotag.storage import load_tree, save_tree

T = TypeVar("T")

SHIPPED = Path(__file__).with_name("tagger.safetensors")
SHARED_TRAITS = 2
"""With more of a concept's traits, a network would learn the lexicon's concepts by heart."""
BLOCK_PAIRS = 4096
"""The hidden units of so many pairs of a concept and a picture stay in cache."""
LARGEST_EXACT = 10_000
"""Larger arrays are stored in half precision."""


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Log-odds from features, through one hidden layer of rectified units."""

    hidden: Linear
    output: Linear

    def __call__(self, features: Sequence[Floats]) -> Floats:
        """The features broadcast to one shape, which is the result's."""
        full = np.broadcast_arrays(*features)
        log_odds = np.empty(full[0].shape, np.float32)
        for some in row_blocks(len(log_odds), 1 + BLOCK_PAIRS // max(log_odds[0].size, 1)):
            stacked = np.array([feature[some] for feature in full], np.float32)
            units = self.hidden.weights.T @ stacked.reshape(len(full), -1)
            # max(u + b, 0) = max(u, −b) + b saves a pass.
            np.maximum(units, -self.hidden.bias[:, None], out=units)
            log_odds[some] = (self.output.weights.T @ units).reshape(stacked.shape[1:])
        return log_odds + self.output.decision(self.hidden.bias)


@dataclass(frozen=True, eq=False)
class Stages:
    """The coefficients for one kind of picture: with regions, or without."""

    shared: Perceptron
    """From a concept's evidence and profile, whichever concept it is."""
    corrections: Corrections
    """What each concept's own labels add to that."""
    context: Perceptron
    """From all the above and the other concepts' probabilities, by the label graph."""
    open: Perceptron
    """For a concept outside the lexicon: from its evidence, its profile and related concepts."""


@dataclass(frozen=True, eq=False)
class Appearance:
    """What pictures say of the lexicon's concepts, before the concepts are heard on each other."""

    features: list[Floats]
    """Concepts × pictures, as all that follow."""
    shared: Floats
    log_odds: Floats
    rivals: Floats
    """The `competition` for each view."""


@dataclass(frozen=True, eq=False)
class Tagger:
    """Log-odds of the concepts that it was fitted on, and of any other text."""

    identity: str
    """Of the model whose embeddings it takes."""
    names: tuple[str, ...]
    texts: TextSpace
    graph: LabelGraph
    regional: Stages
    whole: Stages
    rough: Linear
    """For any text, from the features of `rough_features`."""
    raw: Linear
    """From the model's own logit, and that logit's mean on reference pictures."""
    raw_offsets: Floats

    @property
    def fingerprint(self) -> bytes:
        """Differs between any two fits, since all else bears on the last layers."""
        networks = (each for s in (self.regional, self.whole) for each in (s.context, s.open))
        return b"".join(n.output.weights.tobytes() + n.output.bias.tobytes() for n in networks)

    def known(self, views: Views) -> tuple[Floats, Floats]:
        """The log-odds of its own concepts, concepts × pictures, and the views' `competition`."""
        seen = self.appearance(views)
        support = self.graph.support(sigmoid(seen.log_odds))
        return self.stages(views).context(context_features(seen, self.graph, support)), seen.rivals

    def appearance(self, views: Views) -> Appearance:
        stages = self.stages(views)
        features, rivals = lexicon_features(self.texts, views)
        shared = stages.shared(features)
        corrected = stages.corrections.applied(shared.T, views.embeddings)
        return Appearance(features, shared, np.ascontiguousarray(corrected.T), rivals)

    def open(self, profiles: Profiles, views: Views, rivals: Floats, related: Floats) -> Floats:
        """The log-odds of other concepts, given what `known` gave for these pictures.

        `related` holds the log-odds of `profiles.related`: concepts × related × pictures.
        """
        features = open_features(self.texts, profiles, views, rivals)
        return self.stages(views).open([*features, *profiles.support(related)])

    def roughly(self, profiles: Profiles, logits: Floats, levels: Floats, parts: Floats) -> Floats:
        """A quick stand-in for `open`, to choose the pictures that are worth a closer look."""
        features = rough_features(profiles, logits, levels, parts)
        # The profile's small terms go first, so that few sums are as long as the pictures.
        terms = zip(features[::-1], self.rough.weights[::-1, 0], strict=True)
        return np.asarray(sum((weight * feature for feature, weight in terms), self.rough.bias))

    def calibrated(self, logits: Linear, typical: Floats) -> Linear:
        """The model's own logits as log-odds: the same ranking, without regions or context.

        `typical` is the mean embedding of many pictures.
        """
        slope, on_mean = self.raw.weights[:, 0]
        mean = TEMPER * logits.decision(typical)
        bias = slope * logits.bias + on_mean * mean + self.raw.bias
        return Linear(slope * logits.weights, bias)

    def stages(self, views: Views) -> Stages:
        return self.regional if views.has_regions else self.whole

    def save(self, path: Path) -> None:
        save_tree(_converted(self, np.float16), path)


@cache
def shipped_tagger() -> Tagger:
    """The tagger of the default model and the built-in lexicon."""
    return _converted(load_tree(SHIPPED, Tagger, "a tagger"), np.float32)


def lexicon_features(texts: TextSpace, views: Views) -> tuple[list[Floats], Floats]:
    """The evidence and the profile of each of the lexicon's concepts, and their `competition`."""
    own = views.tempered(texts.lexicon)
    rivals = competition(own)
    found = evidence(own, best_of(own, texts.own.look_alikes), rivals, views.areas)
    return [*found, *texts.own.features()[:SHARED_TRAITS]], rivals


def open_features(
    texts: TextSpace, profiles: Profiles, views: Views, rivals: Floats
) -> list[Floats]:
    """The same for other concepts, at the cost of their own and their look-alikes' logits."""
    needed, places = np.unique(profiles.look_alikes, return_inverse=True)
    alike = views.tempered(texts.lexicon.columns(needed))
    found = evidence(views.tempered(profiles.logits), best_of(alike, places), rivals, views.areas)
    return [*found, *profiles.features()]


def context_features(
    seen: Appearance, graph: LabelGraph, support: list[Floats], concepts: slice = slice(None)
) -> list[Floats]:
    """The count of a concept's positives says how far its correction can be trusted."""
    own = [*seen.features, seen.shared, seen.log_odds, np.log1p(graph.positives)[:, None]]
    return [*(feature[concepts] if feature.ndim > 1 else feature for feature in own), *support]


def rough_features(
    profiles: Profiles, logits: Floats, levels: Floats, parts: Floats
) -> list[Floats]:
    """From the whole pictures' logits and levels, and the log-odds of `profiles.parts`."""
    return [TEMPER * logits, levels, profiles.blend(parts.clip(-8, 8)), *profiles.features()]


def _converted(tree: T, precision: type[np.floating[Any]]) -> T:
    """A tree of dataclasses with its large arrays of floats in another precision."""
    node: Any = tree
    if isinstance(node, np.ndarray) and node.dtype.kind == "f" and node.size > LARGEST_EXACT:
        node = node.astype(precision)
    elif is_dataclass(tree):
        parts = {part.name: getattr(node, part.name) for part in fields(node)}
        node = replace(node, **{name: _converted(part, precision) for name, part in parts.items()})
    converted: T = node
    return converted
