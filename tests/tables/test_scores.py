import gzip

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from cotag import CotagError
from cotag.tables import ScoreTable, as_scores, like, read_embeddings, read_scores, write_scores
from cotag.tables import sheet as sheet_module
from cotag.tables import text as text_module
from cotag.tables.align import align_columns, id_positions
from cotag.tables.spreadsheet import guarded_cell, unguarded_cell

CLEAN = "id,car,traffic light\n007,0.5,-1.25\ncafé,2,0.125\n"
VALUES = np.array([[0.5, -1.25], [2, 0.125]], np.float32)


@pytest.fixture
def read(tmp_path):
    def read_content(content, name="scores.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_scores(path)

    return read_content


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n") + ",,,\n",
        "\ufeffsep=;\r\n" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").replace(".", ","),
        'id,car,traffic light\n007,"0,5","-1,25"\ncafé,2,"0,125"',
        'Scores, "final\n\nid,car,traffic light\n\n007,5e-1,−1.25\n  \ncafé,2,0.125\n\n',
        "Traffic_Light ,CAR,ID\n0.125,2,cafe\u0301\n-1.25,0.5,007\n",
        ",car,traffic light\n007,0.5,-1.25\ncafé,2,0.125\n",
        ",Unnamed: 0,id,car,traffic light\n0,0,007,0.5,-1.25\n1,1,café,2,0.125\n",
        "id,note,car,traffic light\n007,,0.5,-1.25\ncafé,blurred,2,0.125\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, content):
    table = read(content)
    rows = id_positions(pl.Series(["007", "café"]), table.ids)
    assert sorted(rows) == [0, 1] and table.values.shape == (2, 2)
    np.testing.assert_array_equal(align_columns(table, ["car", "traffic light"])[rows], VALUES)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\nid,car\na,1\n\nb,n/a\n", 'scores.csv, row 5: "n/a" under "car" is not a number'),
        ("id,car,bus\na,1,2\nb,,3\n", 'row 3: the score under "car" is missing'),
        ("id,car,bus\na,1,2\nb,3\n", 'row 3: the score under "bus" is missing'),
        ("id,car,bus\na,NaN,2\n", 'row 2: the score under "car" is missing'),
        ("id,car\na,-inf\n", 'row 2: the score under "car" is infinite'),
        ("id,time,car\na,inf,1\n", "row 2: the time is infinite"),
        ("id,car\na,1\nb,2\na,3\n", 'row 4: the id "a" is also in row 2'),
        ("id,car\na,1\n,2\n", 'row 3: "id" is empty'),
        ("id,car,Car\na,1,2\n", '"car" and "Car" have the same name'),
        ("id,car,\na,1,2\n", "column 3 has values and no name"),
        ("id,car\na,0,5\nb,1\n", "row 2 has 3 cells"),
        ("id,car\na,1\nb,0,5\n", "row 3 has 3 cells"),
        ('id,car\na,1\n"b,2\nc,3\n', "row 3: a quote is not closed"),
        ('id,car\n5" disk,1\nb,2\n7" single,3\nd,4\n', "row 2: a quote is not closed"),
        ("id;car\na;0,5\nb;1.234\n", 'row 3: "1.234" under "car" is not a number with a decimal'),
        ('id,car\na,"1,234"\n', '"1,234" under "car" is not a number'),
        ("id,car\na,1\nb,2\nTotal,3\n", "row 4 holds totals"),
        ("name,car\na,1\n", 'no column named "id"'),
        ("id,^c.*$\na,1\n", "rename column 2"),
        ("id,car\n", "has no rows"),
        ("id\na\n", "no column of numbers"),
        (" \n", "is empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"id,car\n" + b"".join(b"%d,1\n" % n for n in range(99)) + b"\xe9,1\n", "row 101 is not"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged gzip"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_fault_is_named_with_its_place(read, content, message):
    with pytest.raises(CotagError, match=message):
        read(content)


@pytest.mark.parametrize("name", ["scores.parquet", "scores.npy"])
def test_a_binary_file_that_is_not_what_its_name_says(read, name):
    with pytest.raises(CotagError, match=name):
        read(CLEAN, name)


def test_limits(read, monkeypatch):
    names = ",".join(f"c{n}" for n in range(sheet_module.MAX_CONCEPTS + 1))
    with pytest.raises(CotagError, match="the limit is 25,000"):
        read(f"id,{names}\n")
    with pytest.raises(CotagError, match="row 1 is over"):
        read("x" * text_module.MAX_LINE_BYTES)
    monkeypatch.setattr(text_module, "MAX_UNZIPPED_BYTES", 10)
    with pytest.raises(CotagError, match="unzip it first"):
        read(gzip.compress(CLEAN.encode()))


FRAME = pl.DataFrame(
    {
        "car": VALUES[:, 0],
        "Time": pl.Series([1, None], dtype=pl.Int32),
        "path": ["one.jpg", "two.jpg"],
        "ID": [7, 3],
        "bus": VALUES[:, 1],
        "group": [5, 5],
    }
)


def test_columns_come_out_as_they_went_in(tmp_path):
    table = as_scores(FRAME)
    assert (list(table.ids), table.concepts) == (["7", "3"], ("car", "bus"))
    assert_frame_equal(like(FRAME, table), FRAME)
    write_scores(table, tmp_path / "out.parquet")
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), FRAME)


@pytest.mark.parametrize("index", [None, "ID", ["ID", "group"]])
def test_a_pandas_frame_keeps_its_index_and_columns(index):
    frame = FRAME.to_pandas().set_index(index) if index else FRAME.to_pandas()
    table = as_scores(frame)
    assert (list(table.ids), list(table.groups)) == (["7", "3"], [5, 5])
    doubled = frame.assign(car=2 * frame.car, bus=2 * frame.bus)
    pd.testing.assert_frame_equal(like(frame, table.with_values(2 * table.values)), doubled)


def test_the_index_that_pandas_saves_to_parquet_is_the_id(tmp_path):
    pd.DataFrame(VALUES, ["007", "b"], ["car", "bus"]).to_parquet(tmp_path / "s.parquet")
    assert list(read_scores(tmp_path / "s.parquet").ids) == ["007", "b"]


@pytest.mark.parametrize("moment", ["2024-01-0{} 10:00:00", "2024-01-0{}T10:00:00+02:00"])
def test_times_may_be_dates(read, moment):
    times = read(f"id,time,car\na,{moment.format(1)},1\nb,{moment.format(2)},2\n").times
    assert (times[1] - times[0]).total_seconds() == 24 * 3600


def test_a_pandas_frame_may_have_dates_in_any_unit_and_zone():
    days = pd.date_range("2024", periods=2, unit="s", tz="Asia/Tokyo")
    table = as_scores(pd.DataFrame({"time": days, "car": [1, 2]}, days))
    assert (table.times[1] - table.times[0]).days == 1


def test_an_array_is_not_copied():
    assert like(VALUES, as_scores(VALUES)) is VALUES


def test_huge_scores_pass_if_they_are_finite():
    assert as_scores(np.full((9, 2), 3e38, np.float32)).values.max() == np.float32(3e38)
    with pytest.raises(CotagError, match="row 2: the score in column 1 is too large"):
        as_scores(np.array([[0], [1e300]]))


@pytest.mark.parametrize("matrix", [np.zeros(3), np.zeros((0, 3)), [["a"]], [[1], [2, 3]], None])
def test_what_is_not_a_matrix_is_refused(matrix):
    with pytest.raises(CotagError, match="scores"):
        as_scores(matrix)


def test_items_without_a_group_are_each_alone():
    frame = pl.DataFrame({"group": ["b", None, "a", "b", None], "car": [1.0] * 5})
    assert as_scores(frame).group_codes().tolist() == [1, 2, 0, 1, 3]


def test_embeddings_have_a_row_for_each_item(tmp_path):
    np.save(tmp_path / "e.npy", VALUES.astype(np.float16))
    np.testing.assert_array_equal(read_embeddings(tmp_path / "e.npy", 2), VALUES)
    with pytest.raises(CotagError, match="has 2 rows and its score table 3"):
        read_embeddings(tmp_path / "e.npy", 3)


def test_a_pickled_array_is_not_loaded(tmp_path):
    np.save(tmp_path / "e.npy", np.array([[{}]], object), allow_pickle=True)
    with pytest.raises(CotagError, match=r"not a \.npy file of numbers"):
        read_embeddings(tmp_path / "e.npy", 1)


def test_writing_spares_inputs_and_leaves_nothing_on_failure(read, tmp_path):
    table = read(CLEAN)
    with pytest.raises(CotagError, match="also an input"):
        write_scores(table, tmp_path / "scores.csv", [tmp_path / "scores.csv"])
    with pytest.raises(CotagError, match="written as"):
        write_scores(table, tmp_path / "out.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["scores.csv"]


def test_formulas_are_written_as_text(tmp_path):
    ids = pl.Series(["=1+1", "-2+3", "--PJHxphWEs"])
    write_scores(ScoreTable(ids, ("@x", "group"), np.zeros((3, 2))), tmp_path / "out.csv")
    written = pl.read_csv(tmp_path / "out.csv")
    assert written.columns == ["id", "'@x", "group_"]
    assert list(written["id"]) == ["'=1+1", "'-2+3", "--PJHxphWEs"]
    assert align_columns(read_scores(tmp_path / "out.csv"), ["group", "@x"]).shape == (3, 2)


AWKWARD = st.text("ab0'=+-@ ,;\t\n\"é#", min_size=1, max_size=5)


@given(AWKWARD)
def test_the_guard_is_undone_exactly(cell):
    assert unguarded_cell(guarded_cell(cell)) == cell


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet"])
@given(
    ids=st.lists(AWKWARD.map(str.rstrip).filter(bool), min_size=1, max_size=5, unique=True),
    value=st.floats(allow_nan=False, allow_infinity=False, width=32),
)
def test_what_is_written_is_read_back(tmp_path_factory, suffix, ids, value):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{suffix}"
    table = ScoreTable(pl.Series(ids), ("a;b;c;d", "e,f"), np.full((len(ids), 2), value, "f4"))
    write_scores(table, path)
    again = read_scores(path)
    assert (list(again.ids), again.concepts) == (ids, table.concepts)
    np.testing.assert_array_equal(again.values, table.values)
