"""Streamed Parquet and Dask arrays give the in-memory result."""

import dask.array as da
import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster

from cotag import CotagError, refine
from cotag.context import windows
from cotag.context.method import METHODS
from cotag.refining import opening
from cotag.refining.refinement import prepare_refinement
from cotag.refining.streamed_table import StreamedTable
from tests.context import literal

ITEMS = 5000
NAMES = list("abcde")
SCORES, LABELS = literal.made_up(ITEMS, 5)
LABELS[np.arange(ITEMS) % 9 > 0] = np.nan


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    """Stream every Parquet table, a block of rows at a time."""
    monkeypatch.setattr(opening, "STREAMED_CELLS", 0)
    monkeypatch.setattr(windows, "PIECE_CELLS", 1)


def frame(values, **columns):
    ids = [f"{row:05}" for row in range(len(values))]
    return pl.DataFrame({"id": ids, **columns, **dict(zip(NAMES, values.T, strict=True))})


def streamed(table, folder, suffix=".parquet", **arguments):
    table.write_parquet(folder / "in.parquet", row_group_size=777)
    refinement = prepare_refinement(folder / "in.parquet", **arguments)
    assert isinstance(refinement.table, StreamedTable)
    refinement.write(folder / f"out{suffix}")
    return refinement


def shuffled_recordings():
    """Scores of events that last a while, so that neighbours in time help; rows are shuffled."""
    random = np.random.default_rng(0)
    labels = np.repeat(random.random((ITEMS // 50, 5)) < 0.3, 50, axis=0).astype(np.float32)
    scores = labels + random.normal(size=labels.shape).astype(np.float32)
    order = random.permutation(ITEMS)
    labels[3000:] = np.nan
    return scores[order], labels[order], order // 250, order % 250 / 10


@pytest.mark.parametrize("method", METHODS)
def test_a_streamed_table_gives_the_in_memory_result(method, tmp_path):
    streamed(frame(SCORES), tmp_path, method=method, train_labels=frame(LABELS))
    written = pl.read_parquet(tmp_path / "out.parquet")
    expected = refine(frame(SCORES), method=method, train_labels=frame(LABELS))
    assert written.schema == expected.schema and written["id"].equals(expected["id"])
    np.testing.assert_allclose(written.drop("id"), expected.drop("id"), atol=2e-3)


def test_streamed_training_scores_may_have_another_column_order(tmp_path):
    frame(SCORES)[:, ::-1].write_parquet(tmp_path / "train.parquet")
    table = frame(SCORES[:2500])
    refined = streamed(table, tmp_path, method="dasd", train_scores=tmp_path / "train.parquet")
    expected = refine(SCORES[:2500], method="dasd", train_scores=SCORES)
    np.testing.assert_allclose(refined.scores().drop("id"), expected, atol=1e-5)


def test_neighbours_in_time_and_embeddings_are_found_wherever_they_lie(tmp_path):
    scores, labels, groups, times = shuffled_recordings()
    table, vectors = frame(scores, group=groups, time=times), tmp_path / "vectors.npy"
    np.save(vectors, literal.made_up(ITEMS, 3)[0].astype(np.float16))
    refinement = streamed(table, tmp_path, ".csv", train_labels=labels, embeddings=vectors)
    assert refinement.table_refiner.model.reach > 0
    expected = refine(table, train_labels=labels, embeddings=vectors).select(NAMES)
    np.testing.assert_allclose(pl.read_csv(tmp_path / "out.csv")[NAMES], expected, atol=1e-4)
    row = int(np.flatnonzero(np.isnan(labels[:, 0]))[0])
    assert refinement.explain(f"{row:05}", "b").after == pytest.approx(expected[row, 1], abs=1e-4)
    assert {path.name for path in tmp_path.iterdir()} == {"in.parquet", "out.csv", "vectors.npy"}


def test_a_missing_score_late_in_a_stream_is_named_and_leaves_no_file(tmp_path):
    scores = SCORES.copy()
    scores[-1, 2] = np.nan
    with pytest.raises(CotagError, match=r'row 5,?000: the score under "c" is missing'):
        streamed(frame(scores), tmp_path, method="sd", graph=np.ones((5, 5)))
    assert [path.name for path in tmp_path.iterdir()] == ["in.parquet"]


@pytest.mark.parametrize("method", METHODS)
def test_a_dask_array_gives_a_dask_array_of_the_in_memory_result(method):
    refined = refine(da.from_array(SCORES, (900, 2)), method=method, train_labels=LABELS)
    assert isinstance(refined, da.Array)
    expected = refine(SCORES, method=method, train_labels=LABELS)
    np.testing.assert_allclose(refined.compute(), expected, atol=1e-5)


def test_dask_rows_of_unknown_number_and_missing_scores():
    array = da.from_array(SCORES, (900, 5))
    refined = refine(array[array[:, 0] > 0], method="dasd").compute()
    np.testing.assert_allclose(refined, refine(SCORES[SCORES[:, 0] > 0], method="dasd"), atol=1e-5)
    with pytest.raises(CotagError, match="row 5001: column 1 is missing"):
        refine(da.concatenate([array, np.full((1, 5), np.nan)]), method="dasd")


def test_worker_processes_give_the_in_memory_result():
    scores, labels, groups, times = shuffled_recordings()
    vectors = literal.made_up(ITEMS, 3)[0]
    about = {"train_labels": labels, "groups": groups, "times": times}
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with LocalCluster(n_workers=1, **options) as cluster, Client(cluster):
        array = da.from_array(scores, (900, 5))
        auto = refine(array, embeddings=da.from_array(vectors, 700), **about).compute()
        dasd = refine(array, method="dasd").compute()
    np.testing.assert_allclose(auto, refine(scores, embeddings=vectors, **about), atol=1e-4)
    np.testing.assert_allclose(dasd, refine(scores, method="dasd"), atol=1e-5)
