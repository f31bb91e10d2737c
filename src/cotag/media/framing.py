"""The size to which pictures are shrunk, and the black bars that are cropped from them."""

import numpy as np

from cotag.arrays import Mask, Picture

# Keeps a panorama or a picture one pixel high from staying at its full length.
LONGEST_IN_SIDES = 8
# The sRGB level up to which a pixel may belong to a bar. Tape and coding lift black above 0.
BAR_LEVEL = 20
# Each bar takes at most this share of the length. Upright video in a 2.39:1 frame leaves 0.38.
WIDEST_BAR = 0.42
# A bar ends in a straight edge: at least this share of the picture's width is lit there.
STRAIGHT_EDGE = 0.6
# Subtitles or a station's logo may light this share of a line in one of a video's two bars.
OVERLAY = 0.35


def shrunk(width: int, height: int, side: int) -> tuple[int, int]:
    """The size with the same shape whose shorter side is at most `side`.

    >>> shrunk(1920, 1080, 224), shrunk(100, 50, 224)
    ((398, 224), (100, 50))
    """
    scale = min(1, side / min(width, height), LONGEST_IN_SIDES * side / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def find_bars(lit: Mask, overlay: float = 0) -> tuple[int, int]:
    """The rows to crop at top and bottom, and the columns at each side, given what is not black.

    Bars come in equal pairs with straight edges, so a night sky or a lamp in the dark is kept.
    """
    if all(edge.any() for edge in (lit[0], lit[-1], lit[:, 0], lit[:, -1])):
        return 0, 0
    return _bar(lit, overlay), _bar(lit.T, overlay)


def picture_bars(picture: Picture, overlay: float = 0) -> tuple[int, int]:
    """`find_bars` for an sRGB picture."""
    edges = picture[0], picture[-1], picture[:, 0], picture[:, -1]
    if all(edge.max() > BAR_LEVEL for edge in edges):
        return 0, 0
    brightest = np.maximum(np.maximum(picture[..., 0], picture[..., 1]), picture[..., 2])
    return find_bars(brightest > BAR_LEVEL, overlay)


def _bar(lit: Mask, overlay: float) -> int:
    """The rows in each of the bars at the top and the bottom."""
    shares = lit.mean(axis=1)
    pairs = np.stack([shares, shares[::-1]])
    rows = int(((pairs.min(axis=0) == 0) & (pairs.max(axis=0) <= overlay)).argmin())
    if not 0 < rows <= WIDEST_BAR * len(lit) - 1:
        return 0
    # The row on a bar's edge is partly black, and coding blurs it into the next.
    edge = pairs[:, rows : rows + 3].max()
    # With bars on all four sides, the edge is as long as the picture between the other two.
    return rows + 1 if edge >= STRAIGHT_EDGE * lit.any(axis=0).mean() else 0
