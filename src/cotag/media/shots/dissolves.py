"""Finding dissolves, and fades, which are dissolves with a plain picture.

A span from A through M to B is a dissolve if A and B are unlike and M is their blend: it lies
between them cell by cell, close to (A + B)/2, and has lost contrast and detail as a blend does.
Movement fails the test of the blend, and a change of light that of the ends.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cotag.arrays import Floats, Ints, Mask
from cotag.media.shots.similarity import dissimilarity
from cotag.media.shots.small_frames import SmallFrame

# Half the lengths, in seconds, at which dissolves are looked for.
HALF_SPANS = (0.04, 0.08, 0.12, 0.2, 0.32, 0.48, 0.72, 1.08, 1.6)
# The ends of a dissolve differ by this much a cell, by this share of their variance,
LEAST_CHANGE, LEAST_SHARE = 4.0, 0.15
# and are this unlike.
DISSOLVE_DISSIMILARITY = 0.45
# Its middle has lost this share of the contrast and detail that a blend would,
LEAST_LOSS = 0.35
# and this share of the cells that change clearly are halfway, give or take this share of the way.
LEAST_BETWEEN, HALFWAY = 0.35, 0.3
# A clear change of luma, and a number of cells too small to go by.
CLEAR_CHANGE, FEW_CELLS = 16, 20
# Evidence is dissimilarity + cells halfway − misfit. The weights within the misfit are rounded from
# a logistic regression that told dissolves from movement.
BEND_WEIGHT, CONTRAST_WEIGHT, LEAST_EVIDENCE = 0.6, 0.3, 0.5
# Among equal fits, the span that changes most covers its dissolve best.
CHANGE_WEIGHT = 0.1
# The share of the way from one picture to the other within which a frame counts as clean.
CLEAN = 0.08


def half_spans(rate: float) -> list[int]:
    """`HALF_SPANS` in frames. A frame's cues depend on twice the last of these to either side."""
    return sorted({max(1, round(seconds * rate)) for seconds in HALF_SPANS} | {1, 2, 3})


def find_dissolves(
    small_frames: SmallFrame, coarse: Floats, cuts: Mask, halves: list[int], near: range
) -> Iterator[tuple[int, int, int]]:
    """The first, middle and end frame of each dissolve whose middle is in `near`."""
    points = (coarse - coarse.mean(axis=(2, 3), keepdims=True)).reshape(len(coarse), -1)
    taken = np.zeros(len(small_frames), bool)
    for _, misfit, middle, half in sorted(_spans(points, cuts, halves)):
        first, last = middle - half, middle + half
        if middle not in near or taken[max(first, middle - 2) : middle + 3].any():
            continue
        three = small_frames[[first, middle, last], 0].astype(np.float32)
        between = _between(*three)
        if between < LEAST_BETWEEN or _detail_lost(three) < LEAST_LOSS:
            continue
        unlike = dissimilarity(small_frames[first], small_frames[last])
        if unlike > DISSOLVE_DISSIMILARITY and unlike + between - misfit > LEAST_EVIDENCE:
            begin, centre, end = first + _extent(points[first : last + 1])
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
        rank = misfit - CHANGE_WEIGHT * np.log(change + 1)
        reach = (half + 1) // 2
        best = sliding_window_view(np.pad(rank, reach, "edge"), 2 * reach + 1).min(axis=1)
        for first in np.flatnonzero((rank == best) & (misfit < np.inf)):
            yield float(rank[first]), float(misfit[first]), int(first) + half, half


def _extent(span: Floats) -> Ints:
    """Where a span leaves its first picture, is halfway, and reaches its last."""
    along = np.einsum("tc,c->t", span - span[0], span[-1] - span[0])
    return np.searchsorted(np.sort(along / along[-1]), [CLEAN, 0.5, 1 - CLEAN])


def _between(first: Floats, middle: Floats, last: Floats) -> float:
    """Of the cells that change clearly, the share that are near halfway in the middle frame."""
    change = np.abs(last - first)
    halfway = np.abs((first + last) / 2 - middle) < HALFWAY * change
    changed = change > CLEAR_CHANGE
    return np.count_nonzero(halfway & changed) / (np.count_nonzero(changed) + FEW_CELLS)


def _detail_lost(three: Floats) -> float:
    """The detail that the middle picture lacks, over what a blend of the outer two would lack."""
    edges = (three[..., 1:] - three[..., :-1]).reshape(3, -1)
    (aa, _, ab), (_, mm, _), (_, _, bb) = np.einsum("ic,jc->ij", edges, edges).tolist()
    return float(((aa + bb) / 2 - mm) / ((aa + bb - 2 * ab) / 4 + 1))
