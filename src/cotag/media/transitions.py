"""Signs of a transition in a run of frames: cuts, dissolves and blank frames.

Cheap measures of all frames at once pick out a few places, and only those are looked at closely.
The figures were chosen on edits made by `benchmarks/footage.py`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cotag.arrays import Floats, Mask
from cotag.media.glances import Glance, blank, halved
from cotag.media.likeness import unlikeness

# A cut changes the picture by this much a cell, this many times more than the frames around it do,
LEAST_JUMP, JUMP_RATIO = 2.0, 1.4
# and leaves it more unlike than they do by this much.
CUT_UNLIKENESS = 0.25
# "Around" is this many seconds to either side, and no fewer frames than this.
AROUND, FEWEST_AROUND = 0.28, 3

# Half the lengths, in seconds, at which dissolves are looked for.
HALF_SPANS = (0.04, 0.08, 0.12, 0.2, 0.32, 0.48, 0.72, 1.08, 1.6)
# The ends of a dissolve differ by this much a cell, by this share of their variance,
LEAST_CHANGE, LEAST_SHARE = 4.0, 0.15
# and are this unlike.
DISSOLVE_UNLIKENESS = 0.45
# Its middle has lost this share of the contrast and detail that a blend would,
LEAST_LOSS = 0.35
# and this share of its cells are halfway.
LEAST_BETWEEN = 0.35
# Weights of a logistic regression between dissolves and movement, rounded. See `_dissolves`.
BEND_WEIGHT, CONTRAST_WEIGHT, LEAST_EVIDENCE = 0.6, 0.3, 0.5
CHANGE_WEIGHT = 0.1
# The share of the way from one picture to the other within which a frame counts as clean.
CLEAN = 0.08
# A fade in lasts while contrast grows by this factor a frame.
FADE_GROWTH = 1.015

# Where signs lie close together, the boundary goes to the strongest. A cut's is its unlikeness.
DISSOLVE_STRENGTH, UNBLANK_STRENGTH = 0.1, 2.0


class Sign(NamedTuple):
    """How strongly a frame claims to begin a shot, and if it is neither blank nor blended."""

    strength: float
    cut: bool
    blank: bool
    steady: bool


def half_spans(rate: float) -> list[int]:
    """`HALF_SPANS` in frames. A frame's signs depend on twice the last of these to either side."""
    return sorted({max(1, round(seconds * rate)) for seconds in HALF_SPANS} | {1, 2, FEWEST_AROUND})


def find_signs(glances: Glance, rate: float, wanted: slice) -> Iterator[Sign]:
    """The signs of the `wanted` frames of a stack. The others serve as their surroundings."""
    coarse, halves = halved(glances), half_spans(rate)
    near = range(len(glances))[max(0, wanted.start - halves[-1]) : wanted.stop + halves[-1]]
    cuts = _cuts(glances, coarse, max(FEWEST_AROUND, round(AROUND * rate)), near)
    strength, blended, empty = cuts.copy(), np.zeros(len(glances), bool), blank(glances)
    for first, middle, end in _dissolves(glances, coarse, cuts > 0, halves, near):
        blended[first:end] = True
        strength[middle] = DISSOLVE_STRENGTH
    contrast = coarse[:, 0].std(axis=(1, 2))
    blended |= _fading_in(contrast, empty) | _fading_in(contrast[::-1], empty[::-1])[::-1]
    strength[1:][empty[:-1] & ~empty[1:]] = UNBLANK_STRENGTH
    columns = strength, cuts > 0, empty, ~(empty | blended)
    return map(Sign, *(column[wanted].tolist() for column in columns))


def jumps(coarse: Floats) -> Floats:
    """How much each of a stack differs from the one before, on average over its cells."""
    steps = coarse[1:] - coarse[:-1]
    return np.append(0, np.abs(steps, out=steps).mean(axis=(1, 2, 3)))


def _cuts(glances: Glance, coarse: Floats, around: int, near: range) -> Floats:
    """The unlikeness to the frame before at each cut, and 0 elsewhere."""
    jump = jumps(coarse)
    windows = sliding_window_view(np.pad(jump, around), 2 * around + 1)
    # The fourth largest jump is of ordinary movement even beside a flash or repeated frames.
    usual = np.arange(len(jump)) - around + windows.argsort(axis=1)[:, -4]
    usual = usual.clip(0, len(jump) - 1)
    cuts = np.zeros(len(glances))
    for frame in np.flatnonzero(jump > LEAST_JUMP + JUMP_RATIO * jump[usual]):
        if frame in near:
            unlike, other = unlikeness(glances[frame - 1], glances[frame]), usual[frame]
            if unlike > CUT_UNLIKENESS and (
                jump[other] < LEAST_JUMP
                or unlike - unlikeness(glances[other - 1], glances[other]) > CUT_UNLIKENESS
            ):
                cuts[frame] = unlike
    return cuts


def _fading_in(contrast: Floats, empty: Mask) -> Mask:
    """The frames after a blank one for as long as their contrast keeps growing."""
    growing = np.append(contrast[1:] > FADE_GROWTH * contrast[:-1], False)
    stops = np.where(empty | ~growing, np.arange(len(empty)), 0)
    return empty[np.maximum.accumulate(stops)]


def _dissolves(
    glances: Glance, coarse: Floats, cuts: Mask, halves: list[int], near: range
) -> Iterator[tuple[int, int, int]]:
    """The first, middle and end frame of each dissolve or fade.

    A span from A through M to B is a dissolve if A and B are unlike and M is their blend: it lies
    between them cell by cell, close to (A + B)/2, and has lost contrast as a blend does.
    """
    points = (coarse - coarse.mean(axis=(2, 3), keepdims=True)).reshape(len(coarse), -1)
    taken = np.zeros(len(glances), bool)
    for _, misfit, middle, half in sorted(_spans(points, cuts, halves)):
        first, last = middle - half, middle + half
        if middle not in near or taken[max(first, middle - 2) : middle + 3].any():
            continue
        three = glances[[first, middle, last], 0].astype(np.float32)
        between = _between(*three)
        evidence = between - misfit
        if between < LEAST_BETWEEN or _detail_lost(three) < LEAST_LOSS:
            continue
        unlike = unlikeness(glances[first], glances[last])
        if unlike > DISSOLVE_UNLIKENESS and evidence + unlike > LEAST_EVIDENCE:
            way = points[last] - points[first]
            shares = np.einsum("tc,c->t", points[first : last + 1] - points[first], way)
            begin, centre, end = first + np.sort(shares / shares[-1]).searchsorted(
                [CLEAN, 0.5, 1 - CLEAN]
            )
            if not taken[begin:end].any():
                yield begin, centre, end
            taken[begin:end] = True


def _spans(
    points: Floats, cuts: Mask, halves: list[int]
) -> Iterator[tuple[float, float, int, int]]:
    """Rank, misfit, middle and half length of each span that ranks ahead of those beside it."""
    halves = [half for half in halves if 2 * half < len(points)]
    count, cells = points.shape
    products = {
        lag: np.einsum("tc,tc->t", points[: count - lag], points[lag:]) / cells
        for lag in {0, *halves, *(2 * half for half in halves)}
    }
    passed = cuts.cumsum()
    for half in halves:
        aa, mm, bb = products[0][: -2 * half], products[0][half:-half], products[0][2 * half :]
        am, mb, ab = products[half][:-half], products[half][half:], products[2 * half]
        change, blend = np.maximum(aa + bb - 2 * ab, 0), (aa + bb + 2 * ab) / 4
        bend = np.sqrt(np.maximum(mm - am - mb + blend, 0) / (change + 1))
        # A frame with far less contrast than a blend is a flash or a blur.
        contrast = 1 + np.abs((mm + 1) / (blend + 1) - 1)
        misfit = BEND_WEIGHT * bend + CONTRAST_WEIGHT * contrast
        misfit[change < np.maximum(LEAST_CHANGE**2, LEAST_SHARE * (aa + bb))] = np.inf
        misfit[(aa + bb) / 2 - mm < LEAST_LOSS * change / 4] = np.inf
        misfit[passed[2 * half :] > passed[: -2 * half]] = np.inf
        # Among equal fits the span that changes most covers its dissolve best.
        rank = misfit - CHANGE_WEIGHT * np.log(change + 1)
        reach = (half + 1) // 2
        best = sliding_window_view(np.pad(rank, reach, "edge"), 2 * reach + 1).min(axis=1)
        for first in np.flatnonzero((rank == best) & (misfit < np.inf)):
            yield float(rank[first]), float(misfit[first]), int(first) + half, half


def _between(first: Floats, middle: Floats, last: Floats) -> float:
    """Of the cells that change clearly, the share that are near halfway in the middle frame."""
    change = np.abs(last - first)
    halfway = np.abs(first + last - 2 * middle) < 0.6 * change
    changed = change > 16
    return np.count_nonzero(halfway & changed) / (np.count_nonzero(changed) + 20)


def _detail_lost(three: Floats) -> float:
    """The detail that the middle picture lacks, over what a blend of the outer two would lack."""
    edges = (three[..., 1:] - three[..., :-1]).reshape(3, -1)
    (aa, _, ab), (_, mm, _), (_, _, bb) = np.einsum("ic,jc->ij", edges, edges).tolist()
    return float(((aa + bb) / 2 - mm) / ((aa + bb - 2 * ab) / 4 + 1))
