import numpy as np
import pandas as pd
import polars as pl
import pytest

from cotag import CotagError
from cotag.tables import align_labels, as_labels, as_scores, read_labels, write_labels
from cotag.tables import labels as labels_module
from cotag.tables.align import unmatched

U = np.nan
SCORES = as_scores(pl.DataFrame({"id": ["007", "b", "c"], "car": 0.5, "Bus": 0.5, "sky": 0.5}))


@pytest.fixture
def read(tmp_path):
    def read_content(content):
        (tmp_path / "labels.csv").write_text(content)
        return read_labels(tmp_path / "labels.csv")

    return read_content


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id,bus,car\nb,1,\n007,0,1.0\n", [[1, 0, U], [U, 1, U], [U, U, U]]),
        ("id;BUS;car\nb;TRUE;NA\n007;no;Yes\n", [[1, 0, U], [U, 1, U], [U, U, U]]),
        (
            "id,concept,label\nb,bus,1\n007,car,0\nc,car,\nb,BUS,1\n",
            [[0, U, U], [U, 1, U], [U] * 3],
        ),
        ("id,concept\nb,bus\n007,car\n007,Bus\n", [[1, 1, U], [0, 1, U], [U, U, U]]),
        ("id,concept,by\nb,bus,Ann\nc,,Ann\n", [[U, U, U], [U, 1, U], [U, 0, U]]),
    ],
)
def test_unjudged_is_never_read_as_negative(read, content, expected):
    np.testing.assert_array_equal(align_labels(read(content), SCORES), expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,car\nb,1\nc,-1\n", 'row 3: the label under "car" is -1'),
        ("id,concept,label\nb,car,1\nb,Car,0\n", 'row 2: "b" has both 1 and 0'),
        ("id,concept,label\nb,,1\n", 'row 2: "concept" is empty'),
        ("id,concept,relevant\nb,car,1\nc,car,0\n", '"relevant" seems to hold labels'),
        ("id,car\n7,1\n", r'no id in .*labels.csv \("7"\) matches one in scores \("007"'),
        ("id,boat\nb,1\n", r'no concept in .* \("boat"\)'),
    ],
)
def test_a_fault_is_named_with_its_place(read, content, message):
    with pytest.raises(CotagError, match=message):
        align_labels(read(content), SCORES)


def test_labels_that_match_nothing_are_named(read):
    items, concepts = unmatched(read("id,concept\nb,car\nz,boat\n"), SCORES)
    assert "1 of 2 items" in items and '"z"' in items and '"boat"' in concepts


def test_only_a_bare_matrix_is_joined_by_position(read):
    np.testing.assert_array_equal(align_labels(as_labels(np.eye(3, dtype=bool)), SCORES), np.eye(3))
    with pytest.raises(CotagError, match="labels has 2 rows and scores has 3"):
        align_labels(as_labels(np.ones((2, 3))), SCORES)
    with pytest.raises(CotagError, match="no id"):
        align_labels(read("id,concept\na,car\n"), as_scores(np.ones((1, 1))))


def test_a_masked_label_is_unjudged():
    np.testing.assert_array_equal(as_labels(np.ma.array([[1, 0]], mask=[[0, 1]])).values, [[1, U]])


def test_pandas_frames_are_joined_by_their_index():
    labels = pd.DataFrame({"car": pd.array([1, None, 0], "Int8"), "bus": [True, False, None]})
    scores = as_scores(pd.DataFrame({"bus": [0.1, 0.2, 0.3], "car": 0.5}))
    aligned = align_labels(as_labels(labels[::-1]), scores)
    np.testing.assert_array_equal(aligned, [[1, 1], [0, U], [U, 0]])


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_what_is_written_is_read_back(read, tmp_path, suffix):
    labels = read("id,concept,label\n007,concept,1\nb,*,0\n")
    write_labels(labels, tmp_path / f"out.{suffix}")
    np.testing.assert_array_equal(read_labels(tmp_path / f"out.{suffix}").values, [[1, U], [U, 0]])


def test_long_labels_too_large_to_spread_are_refused(read, monkeypatch):
    monkeypatch.setattr(labels_module, "MAX_LONG_CELLS", 3)
    with pytest.raises(CotagError, match="2 items × 2 concepts"):
        read("id,concept\na,car\nb,bus\n")


def test_real_long_labels(data):
    path = data / "photos" / "coco" / "labels.csv"
    labels = read_labels(path)
    assert labels.values.shape == (3000, 80)
    assert labels.values.sum() == len(pl.read_csv(path).drop_nulls().unique())
