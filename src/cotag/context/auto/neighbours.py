"""What the items before and after an item score."""

import numpy as np

from cotag.arrays import Floats
from cotag.context.items import Items
from cotag.context.windows import Timeline

REACHES = 2, 16
"""Items either side: the same event, and the same scene."""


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
    sums = np.zeros((len(values) + 1, values.shape[1]))
    np.cumsum(values[timeline.order], axis=0, dtype=np.float64, out=sums[1:])
    means: Floats = (sums[end] - sums[first]) / (end - first)[:, None]
    return means.astype(np.float32)
