import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from cotag import CotagError
from cotag.tables import read_scores, write_scores
from cotag.tables.stream import open_scores, write_batches

FRAME = pl.DataFrame(
    {
        "car": np.linspace(0, 1, 25),
        "ID": np.arange(25),
        "group": list("abcde") * 5,
        "path": "some.jpg",
        "bus": np.arange(25, dtype=np.float32),
    }
)


@pytest.mark.parametrize("frame", [FRAME, FRAME.select("car", "bus")])
@pytest.mark.parametrize(("suffix", "read"), [("parquet", pl.read_parquet), ("csv", pl.read_csv)])
def test_streaming_gives_the_result_in_memory(tmp_path, frame, suffix, read):
    frame.write_parquet(tmp_path / "in.parquet", row_group_size=7)
    stream = open_scores(tmp_path / "in.parquet")
    assert [len(batch) for batch in stream.batches(10)] == [10, 10, 5]
    write_batches(stream.outline, stream.batches(10), tmp_path / f"streamed.{suffix}")
    write_scores(read_scores(tmp_path / "in.parquet"), tmp_path / f"whole.{suffix}")
    assert_frame_equal(read(tmp_path / f"streamed.{suffix}"), read(tmp_path / f"whole.{suffix}"))


def test_a_late_fault_names_its_row_and_leaves_no_file(tmp_path):
    FRAME.with_columns(pl.col("bus").replace(22, None)).write_parquet(tmp_path / "in.parquet")
    stream = open_scores(tmp_path / "in.parquet")
    with pytest.raises(CotagError, match='row 23: the score under "bus" is missing'):
        write_batches(stream.outline, stream.batches(10), tmp_path / "out.parquet")
    assert [path.name for path in tmp_path.iterdir()] == ["in.parquet"]


def test_ids_are_unique_across_batches(tmp_path):
    pl.concat([FRAME, FRAME]).write_parquet(tmp_path / "in.parquet", row_group_size=25)
    with pytest.raises(CotagError, match='row 26: the id "0" is also in row 1'):
        open_scores(tmp_path / "in.parquet")
