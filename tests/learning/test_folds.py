import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cotag.learning.folds import assign_folds


@given(st.integers(1, 200), st.integers(1, 12))
def test_without_groups_folds_are_even_contiguous_blocks(rows, k):
    folds = assign_folds(rows, k)
    sizes = np.bincount(folds)
    assert (np.diff(folds) >= 0).all()
    assert len(sizes) == min(k, rows)
    assert sizes.max() - sizes.min() <= 1


@given(st.lists(st.integers(-3, 20), min_size=2).filter(lambda g: len(set(g)) > 1))
def test_a_group_is_never_split_and_no_fold_is_empty(groups):
    folds = assign_folds(len(groups), 5, np.array(groups))
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert np.bincount(folds).all()
    assert 1 <= folds.max() < 5


def test_the_only_group_is_cut_into_blocks():
    assert assign_folds(4, 2, np.zeros(4, int)).tolist() == [0, 0, 1, 1]
