"""What the items before and after an item score."""

import numpy as np

from cotag.arrays import Floats
from cotag.context.items import Items
from cotag.context.windows import Timeline
from cotag.learning.blocks import row_blocks

REACHES = 2, 16
"""Items either side: the same event, and the same scene."""
COLUMNS_AT_ONCE = 32
"""Running sums need float64, so they are taken a few concepts at a time."""


def has_neighbours(items: Items) -> bool:
    return items.groups is not None or items.times is not None


def window_means(values: Floats, items: Items, reach: int) -> Floats:
    """The mean of each row and up to `reach` rows either side, by time within its group.

    Without times the rows of a group keep their order. Without groups too, each stands alone.
    """
    if not has_neighbours(items):
        return values
    timeline = Timeline.of(items, reach)
    groups = np.zeros(len(values)) if items.groups is None else items.groups
    in_order = groups[timeline.order]
    first = np.maximum(timeline.places - reach, in_order.searchsorted(groups))
    end = np.minimum(timeline.places + reach + 1, in_order.searchsorted(groups, "right"))
    means = np.empty_like(values)
    for columns in row_blocks(values.shape[1], COLUMNS_AT_ONCE):
        sums = np.cumulative_sum(
            values[timeline.order, columns], axis=0, dtype=np.float64, include_initial=True
        )
        means[:, columns] = (sums[end] - sums[first]) / (end - first)[:, None]
    return means
