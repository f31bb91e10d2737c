"""Groups lines of text into the blocks that a person would read as one."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from cotag.extractors.passages import Passage
from cotag.extractors.text.ocr import Line

# Lines are in one block if the gaps between them are within these multiples of the smaller height.
GAP_BESIDE, GAP_BELOW = 1.5, 1.2


def group_lines(lines: Sequence[Line]) -> list[list[Line]]:
    """The blocks from the top down, each with its lines in reading order."""
    legible = (line for line in lines if line.text)
    if not (ordered := sorted(legible, key=lambda line: line.box.top + line.box.bottom)):
        return []
    left, top, right, bottom = np.array(
        [(line.box.left, line.box.top, line.box.right, line.box.bottom) for line in ordered]
    ).T
    height = np.minimum.outer(bottom - top, bottom - top)
    beside = np.maximum.outer(left, left) - np.minimum.outer(right, right)
    below = np.maximum.outer(top, top) - np.minimum.outer(bottom, bottom)
    near = (beside < GAP_BESIDE * height) & (below < GAP_BELOW * height)
    count, numbers = connected_components(near, directed=False)
    blocks = [[ordered[n] for n in np.flatnonzero(numbers == block)] for block in range(count)]
    # Many shapes pass for a single character.
    return [_reading_order(block) for block in blocks if len(block) > 1 or len(block[0].text) > 1]


def _reading_order(lines: list[Line]) -> list[Line]:
    """Lines that are sorted by their middles, with those of one row from left to right."""
    rows: list[list[Line]] = []
    for line in lines:
        first = rows[-1][0].box if rows else None
        if first is None or (line.box.top + line.box.bottom) / 2 > first.bottom - first.height / 5:
            rows.append([])
        rows[-1].append(line)
    return [line for row in rows for line in sorted(row, key=lambda line: line.box.left)]


def passage_of(
    block: Sequence[Line], start: float | None = None, end: float | None = None
) -> Passage:
    variants = "\n".join(variant for line in block for variant in line.variants)
    return Passage("text", "\n".join(line.text for line in block), start, end, variants=variants)
