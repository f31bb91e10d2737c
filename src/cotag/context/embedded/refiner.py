"""Refining zero-shot scores without labels, for any direction in the embedding space."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cotag.arrays import Floats
from cotag.context.moments import Moments
from cotag.context.papers.diffusion import diffuse
from cotag.context.scaling import Standardiser
from cotag.context.self_training import Teacher, log_mean_exp, trust_in_student
from cotag.learning.linear import Linear

FULL_LEXICON = 80
"""A lexicon of this many concepts is its own context; a smaller one borrows the rest."""
LEAST_BORROWED = 0.02
TEMPER = 0.5
"""Concepts compete with this share of their logits."""
TEACHER_SHARPNESS = 1.75
STUDENT_PENALTY = 0.005
"""Relative to the embeddings' total variance."""
LARGEST_SHARE = 40
"""In even shares. More would let one stray item teach a concept that is not there."""
LEAST_NOISE = 1.0
"""About the deviation of a student whose concept is absent; it is not scaled up past that."""
# Log-odds from the share alone, and from the share and the student: logistic fits to COCO.
SHARE_ALONE = np.array([1.5, 0, -3.1])
WITH_STUDENT = np.array([0.55, 0.75, -3.0])
DIFFUSION_ITERATIONS = 8


@dataclass(frozen=True, eq=False)
class ContextConcepts:
    """The concepts that compete for an item: their raw logits, and weights that sum to 1."""

    logits: Linear
    weights: Floats

    @classmethod
    def of(cls, logits: Linear, own: int) -> "ContextConcepts":
        """The first `own` concepts are the lexicon; any others are borrowed as context."""
        borrowed = len(logits.bias) - own
        share = min(own / FULL_LEXICON, 1 - LEAST_BORROWED) if borrowed else 1
        weights = np.repeat([share / own, (1 - share) / max(borrowed, 1)], [own, borrowed])
        return cls(logits, weights.astype(np.float32))

    def levels(self, embeddings: Floats) -> Floats:
        """The soft mean of each item's tempered logits, which its scores are judged against."""
        tempered = Linear(TEMPER * self.logits.weights, TEMPER * self.logits.bias)
        return log_mean_exp(tempered, self.weights, embeddings)


@dataclass(frozen=True, eq=False)
class LinearScores:
    """Refined log-odds: `linear` of an item's embedding, less `on_level` times its level."""

    linear: Linear
    on_level: Floats

    @classmethod
    def plain(cls, linear: Linear) -> "LinearScores":
        return cls(linear, np.zeros_like(linear.bias))

    @classmethod
    def from_matrix(cls, matrix: Floats) -> "LinearScores":
        matrix = matrix.astype(np.float32, copy=False)
        return cls(Linear(matrix[:-2], matrix[-2]), matrix[-1])

    @classmethod
    def together(cls, scorers: Iterable["LinearScores"]) -> "LinearScores":
        return cls.from_matrix(np.hstack([scorer.matrix for scorer in scorers]))

    @property
    def matrix(self) -> Floats:
        """All coefficients, a column a concept, so that scorers mix as their scores would."""
        return np.vstack([self.linear.weights, self.linear.bias, self.on_level])

    def column(self, index: int) -> "LinearScores":
        """The scorer of one concept."""
        one = slice(index, index + 1)
        linear = Linear(self.linear.weights[:, one].copy(), self.linear.bias[one])
        return LinearScores(linear, self.on_level[one])

    def log_odds(self, embeddings: Floats, levels: Floats) -> Floats:
        """Items × concepts."""
        return self.linear.decision(embeddings) - np.outer(levels, self.on_level)

    def diffused(self, graph: Floats, log_odds: Floats) -> "LinearScores":
        """After DASD on the standardised columns of these items' `log_odds`."""
        standard = Standardiser.of(log_odds)
        gram = Moments.of(standard.apply(log_odds)).gram
        kernel, _ = diffuse(graph, gram, iterations=DIFFUSION_ITERATIONS)
        # Diffusion flattens scores, and would pass one concept's presence on to its neighbours.
        variances = np.sum(kernel * (gram @ kernel), axis=0) / len(log_odds)
        kernel = kernel / np.sqrt(np.where(variances > 0, variances, 1))
        mixing = kernel * standard.deviation / standard.deviation[:, None]
        matrix = self.matrix @ mixing
        matrix[-2] += standard.mean - standard.mean @ mixing
        return LinearScores.from_matrix(matrix)


@dataclass(frozen=True, eq=False)
class EmbeddedRefiner:
    """What a sample of items teaches about every concept.

    A linear student of the teacher's soft labels finds what a concept's items have in common here.
    The refined score is the student's opinion plus the concept's own logit against the item's
    level. Neither is standardised, so an absent concept stays low.
    """

    teacher: Teacher

    @classmethod
    def learn(cls, context: ContextConcepts, sample: Floats) -> "EmbeddedRefiner":
        """Learn from a sample of embeddings, items × dimensions."""
        return cls(Teacher.learn(sample, context.logits, context.weights, TEACHER_SHARPNESS))

    def scorers(self, logits: Linear, sample: Floats) -> LinearScores:
        """Refine the concepts with these raw logits, given the sample that was learned from."""
        embeddings = self.teacher.features
        cross, mean_share = self.teacher.soft_labels(logits, sample, sample, LARGEST_SHARE)
        student = embeddings.ridge(cross, STUDENT_PENALTY)
        noise = max(LARGEST_SHARE / len(sample) ** 0.5, LEAST_NOISE)
        scale = 1 / np.hypot(embeddings.deviations(student), noise)
        trust = trust_in_student(len(sample))
        on_share, on_student, constant = (1 - trust) * SHARE_ALONE + trust * WITH_STUDENT
        weights = on_share * TEMPER * logits.weights + on_student * scale * student
        student_bias = scale * (mean_share - 1 - embeddings.mean @ student)
        bias = on_share * TEMPER * logits.bias + on_student * student_bias + constant
        return LinearScores.from_matrix(np.vstack([weights, bias, np.full_like(bias, on_share)]))
