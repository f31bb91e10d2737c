"""Semantic diffusion and its domain-adaptive form, on concept × concept matrices alone.

Jiang, Wang, Chang and Ngo, "Domain adaptive semantic diffusion for large scale context-based
video annotation", ICCV 2009. Every step is linear in the scores S and adaptation reads them only
through SᵀS, so all iterations fold into one kernel K, and the refined scores are S K.
"""

from typing import Literal, TypeAlias

import numpy as np

from cotag.arrays import Floats, Mask
from cotag.context.graph import normalised
from cotag.context.moments import inverse_lengths
from cotag.errors import CotagError
from cotag.learning.blocks import map_threads, row_blocks

Sign: TypeAlias = Literal["positive", "negative", "both"]
DIRECTIONS = {"positive": (1,), "negative": (-1,), "both": (1, -1)}

# Section 7 of the paper.
STEP = 0.04
ITERATIONS = 20

STEP_ROWS = 192


@np.errstate(over="ignore", invalid="ignore")
def diffuse(
    graph: Floats,
    gram: Floats | None = None,
    *,
    alpha: float = STEP,
    beta: float = STEP,
    iterations: int = ITERATIONS,
    sign: Sign = "positive",
) -> tuple[Floats, Floats]:
    """The kernel K and the final normalised graph: DASD given `gram`, which is SᵀS, else SD.

    A step is S ← S (I − αL) on the positive edges (equation 15) and S ← S (I + αL) on the
    negative (equation 17). A concept without edges stays as it is and takes no part.
    """
    affinities = {direction: normalised(direction * graph) for direction in DIRECTIONS[sign]}
    linked = {direction: affinity.sum(axis=1) > 0 for direction, affinity in affinities.items()}
    kernel: Floats = np.eye(len(graph), dtype=np.float32)
    for _ in range(iterations):
        for direction, affinity in affinities.items():
            step = direction * alpha * affinity
            np.fill_diagonal(step, 1 - direction * alpha * linked[direction])
            kernel, gram = _stepped(kernel, gram, step)
            if gram is not None:
                _link_nearest(affinity, gram, linked[direction], direction * beta)
    if not np.isfinite(kernel).all():
        raise CotagError("the diffusion overflows; lower alpha, beta or the iterations")
    final = [direction * np.maximum(affinity, 0) for direction, affinity in affinities.items()]
    return kernel, np.sum(final, axis=0)


def cubic_kernel(
    graph: Floats, *, alpha: float = STEP, iterations: int = ITERATIONS, sign: Sign = "positive"
) -> Floats:
    """Equation 9: SD's kernel as I − X + X²/2 − X³/6, with X = tαL."""
    x = np.zeros(graph.shape)
    for direction in DIRECTIONS[sign]:
        affinity = normalised(direction * graph)
        x += direction * iterations * alpha * (np.diag(affinity.any(axis=1)) - affinity)
    kernel: Floats = np.eye(len(graph)) - x + x @ x / 2 - x @ x @ x / 6
    return kernel.astype(np.float32)


def _stepped(kernel: Floats, gram: Floats | None, step: Floats) -> tuple[Floats, Floats | None]:
    """K T and T G T, without waking BLAS's threads before the next pass over S."""
    single, kernel = step.astype(np.float32), kernel.copy()
    stepped = None if gram is None else np.empty(gram.shape)

    @np.errstate(over="ignore", invalid="ignore")
    def fill(rows: slice) -> None:
        kernel[rows] = kernel[rows] @ single
        if gram is not None and stepped is not None:
            np.matmul(step[rows] @ gram, step, out=stepped[rows])

    list(map_threads(fill, row_blocks(len(step), STEP_ROWS)))
    return kernel, stepped


def _link_nearest(affinity: Floats, gram: Floats, linked: Mask, rate: float) -> None:
    """Add rate · (A + Aᵀ)/2 to `affinity`, where A holds each concept's largest cosine."""
    inverse = inverse_lengths(gram) * linked
    similarity = gram * inverse
    np.fill_diagonal(similarity, 0)
    concepts = np.flatnonzero(linked)
    nearest = similarity.argmax(axis=1)[concepts]
    gain = rate / 2 * similarity[concepts, nearest] * inverse[concepts]
    affinity[concepts, nearest] += gain
    affinity[nearest, concepts] += gain
