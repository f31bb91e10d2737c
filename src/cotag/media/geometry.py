"""The size to which pictures are shrunk."""

# Keeps a panorama or a picture one pixel high from staying at its full length.
LONGEST_IN_SIDES = 8


def shrunk(width: int, height: int, side: int) -> tuple[int, int]:
    """The size with the same shape whose shorter side is at most `side`.

    >>> shrunk(1920, 1080, 224), shrunk(100, 50, 224)
    ((398, 224), (100, 50))
    """
    scale = min(1, side / min(width, height), LONGEST_IN_SIDES * side / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))
