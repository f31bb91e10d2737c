"""Whether two frames show the same scene, whatever has moved and however the light has changed."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cotag.arrays import Floats
from cotag.media.shots.small_frames import (
    COLUMNS,
    ROWS,
    SmallFrame,
    background_shift,
    camera_shift,
    without_bars,
)

BLOCK_ROWS, BLOCK_COLUMNS = BLOCK = 6, 8
# How many cells a block may move, beyond the movement of the whole picture.
REACH = 3
# The variance of a block that shows nothing but noise, and of one with half a say.
NOISE, FAINT = 2.0, 40.0
# The mean difference at which two plain colours are wholly unlike.
OTHER_COLOUR = 30
# Below this there is no need to look for a better match by following the camera.
ALIKE = 0.2


def dissimilarity(first: SmallFrame, second: SmallFrame, *, far_apart: bool = False) -> float:
    """The share of the pattern in one small frame that is not in the other.

    It is near 0 for one scene and about 0.7 for two. Each block is correlated with its best match
    nearby. Blocks that are flat in both have no say, and where all are flat, colour decides.
    Between frames that are `far_apart` in time, the camera may have followed a subject.
    """
    first, second = without_bars(np.stack([first, second]))
    colour = min(1, np.abs(np.subtract(first, second, dtype=np.int16)).mean() / OTHER_COLOUR)

    def at(down: int, right: int) -> float:
        lost, say = _match_blocks(first[0], second[0], down, right)
        return float((lost @ say + colour) / (say.sum() + 1))

    if (still := at(0, 0)) < ALIKE:
        return still
    shifts = {camera_shift(first, second)}
    if far_apart:
        shifts.add(background_shift(first, second))
    return min([still, *(at(*shift) for shift in shifts if max(map(abs, shift)) >= REACH)])


def _match_blocks(
    first: SmallFrame, second: SmallFrame, down: int, right: int
) -> tuple[Floats, Floats]:
    """For each block in the overlap, the variance its best match leaves out, and its say."""
    rows = (ROWS - abs(down)) // BLOCK_ROWS * BLOCK_ROWS
    columns = (COLUMNS - abs(right)) // BLOCK_COLUMNS * BLOCK_COLUMNS
    top, left = max(0, -down), max(0, -right)
    own = first[top : top + rows, left : left + columns].astype(np.float32)
    around = second.take(np.arange(-REACH, rows + REACH) + top + down, 0, mode="clip")
    around = around.take(np.arange(-REACH, columns + REACH) + left + right, 1, mode="clip")
    # cells of a block × blocks, and shifts × cells of a block × blocks
    blocks = _tiles(own, BLOCK).reshape(BLOCK_ROWS * BLOCK_COLUMNS, -1)
    searched = _tiles(
        around.astype(np.float32), (BLOCK_ROWS + 2 * REACH, BLOCK_COLUMNS + 2 * REACH)
    )
    options = sliding_window_view(searched, BLOCK, (0, 1)).transpose(0, 1, 3, 4, 2)
    options = options.reshape(-1, *blocks.shape)
    blocks = blocks - blocks.mean(axis=0)
    cells = len(blocks)
    variance = np.einsum("cb,cb->b", blocks, blocks) / cells
    variances = np.einsum("scb,scb->sb", options, options) / cells - options.mean(axis=1) ** 2
    covariances = np.einsum("scb,cb->sb", options, blocks) / cells
    # Adding the noise makes two flat blocks match, and a flat and a patterned one not.
    correlations = (covariances + NOISE) / np.sqrt((variance + NOISE) * (variances + NOISE))
    texture = np.maximum(variance, variances[len(variances) // 2])
    return 1 - correlations.max(axis=0).clip(0, 1) ** 2, texture / (texture + FAINT)


def _tiles(picture: Floats, shape: tuple[int, int]) -> Floats:
    """Rows × columns × blocks: a window of this shape at each block."""
    windows = sliding_window_view(picture, shape)[::BLOCK_ROWS, ::BLOCK_COLUMNS]
    return np.ascontiguousarray(windows.transpose(2, 3, 0, 1)).reshape(*shape, -1)
