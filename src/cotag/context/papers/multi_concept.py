"""A classifier for each concept over all concepts' scores, fused with the concept's own.

Xie, Yan and Yang, "Multi-concept learning with large-scale multimedia lexicons", ICIP 2008.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from cotag.arrays import Floats, Ints, Mask
from cotag.context.items import Items, Labels, ScoreSource, sample
from cotag.context.method import require_range
from cotag.context.scaling import Scale, Scaling, Standardiser
from cotag.errors import CotagError
from cotag.learning.bayes import BINS, SMOOTHING, fit_bayes
from cotag.learning.blocks import map_rows
from cotag.learning.folds import assign_folds
from cotag.learning.logistic import fit_logistic, sigmoid
from cotag.learning.rbf import fit_rbf_svms
from cotag.learning.svm import fit_linear_svms

COSTS = 1e-9, 1e9
STANDARDISED_ITEMS = 10_000
TINY = 1e-30
MAX_BINS = 256
MAX_INPUTS = 5000
MAX_PAIRS = 4_000_000
"""Inputs × labelled concepts; naive Bayes then needs about 2 GB."""


class Classifier(Protocol):
    """Gives log-odds or margins, items × concepts."""

    def decision(self, features: Floats, /) -> Floats: ...


@dataclass(frozen=True, eq=False)
class EnsembleMember:
    """What one share of the training rows taught, for the concepts it had judged both ways."""

    concepts: Ints
    classifier: Classifier
    standard: Standardiser | None

    def probabilities(self, features: Floats) -> Floats:
        decision = self.classifier.decision(features)
        return sigmoid(decision if self.standard is None else self.standard.apply(decision))


@dataclass(frozen=True, eq=False)
class MultiConceptModel:
    """Averages its members, and with `fuse` that average with the baseline."""

    scaling: Scaling
    inputs: Ints
    members: tuple[EnsembleMember, ...]
    fuse: bool
    standard: Standardiser | None
    """For the baseline, if it is standardised before fusion."""
    taught: Mask
    """The concepts that were judged both ways."""

    reach = 0

    def adapted(self, table: ScoreSource) -> "MultiConceptModel":
        return replace(self, scaling=self.scaling.adapted(table))

    def apply(self, items: Items) -> Floats:
        return map_rows(self._refine, items.scores, items.shape[1])

    def features(self, scores: Floats) -> Floats:
        """What the classifiers read."""
        return self.scaling.apply(scores).take(self.inputs, axis=1)

    def _refine(self, scores: Floats) -> Floats:
        features = self.features(scores)
        total, votes = np.zeros(scores.shape[::-1], np.float32), np.zeros_like(scores[0])
        for member in self.members:
            vote = member.probabilities if self.fuse else member.classifier.decision
            total[member.concepts] += vote(features).T
            votes[member.concepts] += 1
        mean = total.T / np.maximum(votes, 1)
        if not self.fuse:
            if not self.scaling.logits:
                scores = np.log(np.maximum(scores, TINY) / np.maximum(1 - scores, TINY))
            return np.where(votes > 0, mean, scores)
        baseline = self.scaling.probabilities(scores)
        if self.standard is not None:
            baseline = np.where(self.taught, sigmoid(self.standard.apply(baseline)), baseline)
        return np.where(votes > 0, (baseline + mean) / 2, baseline)


@dataclass(eq=False, kw_only=True)
class MultiConcept(ABC):
    """The scheme of the paper's section 4, whatever the classifier."""

    inputs: Sequence[int | str] | None = None
    halves: bool = True
    fuse: bool = True
    standardise: bool = False

    def learn(
        self, train: ScoreSource, labels: Labels | None, table: ScoreSource | None = None
    ) -> MultiConceptModel:
        if labels is None:
            raise CotagError("this method learns from labels; give it training labels")
        items = train.load(labels.rows)
        empty = self._empty(train, items, labels)
        shares = _halves(items) if self.halves else [np.arange(len(labels.rows))]
        members = [self._members(empty, items, labels, rows) for rows in shares]
        return replace(empty, members=sum(members, ()))

    def cross_fit(self, table: ScoreSource, labels: Labels) -> tuple[MultiConceptModel, Floats]:
        items = table.load(labels.rows)
        empty, halves = self._empty(table, items, labels), _halves(items)
        members = [self._members(empty, items, labels, rows) for rows in halves]
        held_out = np.empty_like(items.scores)
        for rows, others in zip(halves, reversed(members), strict=True):
            held_out[rows] = replace(empty, members=others).apply(Items(items.scores[rows]))
        if self.halves:
            return replace(empty, members=sum(members, ())), held_out
        return self.learn(table, labels), held_out

    def _empty(self, train: ScoreSource, items: Items, labels: Labels) -> MultiConceptModel:
        """The ensemble as yet without members."""
        every = range(train.shape[1])
        inputs = every if self.inputs is None else self.inputs
        if not len(inputs) or any(column not in every for column in inputs):
            raise CotagError(f"inputs must be one or more of the columns 0 to {every[-1]}")
        scaling = self._scaling(train)
        standard = self._standard(items, scaling.probabilities)
        return MultiConceptModel(
            scaling, np.unique(inputs), (), self.fuse, standard, _taught(labels.values)
        )

    def _standard(self, items: Items, reading: Callable[[Floats], Floats]) -> Standardiser | None:
        if not (self.standardise and self.fuse):
            return None
        return Standardiser.of(reading(items.scores[sample(items, STANDARDISED_ITEMS)]))

    def _members(
        self, empty: MultiConceptModel, items: Items, labels: Labels, rows: Ints
    ) -> tuple[EnsembleMember, ...]:
        """One member, or none if these rows can teach no concept."""
        values = labels.values[rows]
        concepts = np.flatnonzero(_taught(values))
        if not len(concepts):
            return ()
        if len(empty.inputs) > min(MAX_INPUTS, MAX_PAIRS // len(concepts)):
            raise CotagError(
                f"{len(empty.inputs):,} inputs for {len(concepts):,} labelled concepts pass the "
                f"limit of {MAX_INPUTS:,} inputs or {MAX_PAIRS:,} pairs; choose fewer inputs"
            )
        features = map_rows(empty.features, items.scores[rows], len(empty.inputs))
        classifier = self._classifier(features, values.take(concepts, axis=1))
        standard = self._standard(items, lambda scores: classifier.decision(empty.features(scores)))
        return (EnsembleMember(concepts, classifier, standard),)

    @abstractmethod
    def _scaling(self, train: ScoreSource) -> Scaling: ...

    @abstractmethod
    def _classifier(self, features: Floats, labels: Floats) -> Classifier: ...


def _taught(labels: Floats) -> Mask:
    return np.asarray((labels == 1).any(axis=0) & (labels == 0).any(axis=0))


def _halves(items: Items) -> list[Ints]:
    folds = assign_folds(items.shape[0], 2, items.groups)
    return [np.flatnonzero(folds == half) for half in (0, 1)]


@dataclass(eq=False, kw_only=True)
class BinnedBayes(MultiConcept):
    """Naive Bayes on probabilities in equal bins.

    It counts dependent inputs many times over, so its log-odds run to hundreds, and unless they
    are standardised the logistic function makes every one 0 or 1.
    """

    standardise: bool = True
    bins: int = BINS
    smoothing: float = SMOOTHING

    def _scaling(self, train: ScoreSource) -> Scaling:
        return Scaling.learn(train, "probability")

    def _classifier(self, features: Floats, labels: Floats) -> Classifier:
        require_range("bins", self.bins, 2, MAX_BINS)
        require_range("smoothing", self.smoothing, 1e-9, 1)
        return fit_bayes(features, labels, self.bins, self.smoothing)


@dataclass(eq=False, kw_only=True)
class Discriminative(MultiConcept):
    """A penalised classifier. It reads standardised scores, so that one cost suits any detector.

    The paper gives no costs. The defaults were chosen by validation within training rows.
    """

    scale: Scale = "standard"
    cost: float = 1.0

    def _scaling(self, train: ScoreSource) -> Scaling:
        require_range("cost", self.cost, *COSTS)
        return Scaling.learn(train, self.scale)


@dataclass(eq=False, kw_only=True)
class Logistic(Discriminative):
    """Logistic regression."""

    cost: float = 0.1

    def _classifier(self, features: Floats, labels: Floats) -> Classifier:
        return fit_logistic(features, labels, self.cost)


@dataclass(eq=False, kw_only=True)
class LinearSVM(Discriminative):
    """An SVM with a linear kernel."""

    cost: float = 0.01

    def _classifier(self, features: Floats, labels: Floats) -> Classifier:
        return fit_linear_svms(features, labels, self.cost)


@dataclass(eq=False, kw_only=True)
class RbfSVM(Discriminative):
    """An SVM with an RBF kernel."""

    gamma: float | None = None

    def _classifier(self, features: Floats, labels: Floats) -> Classifier:
        if self.gamma is not None:
            require_range("gamma", self.gamma, *COSTS)
        return fit_rbf_svms(features, labels, self.cost, self.gamma)
