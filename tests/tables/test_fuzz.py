"""Whatever a file holds, a reader gives a sound result or a `CotagError`."""

import io
from contextlib import suppress

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cotag import CotagError
from cotag.evaluation.measures import measure
from cotag.tables import read_edges, read_labels, read_scores
from cotag.tables.stream import open_scores

PIECES = [bytes([byte]) for byte in b",;\t \n\r\"'#-.01a\x00\xff"]
PIECES += [b"id", b"concept", b"label", b"time", b"nan", b"1e999", b"\n\n", b"^a.*$", b"*", b""]


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


PARQUET = saved(pl.DataFrame({"id": ["a", "b"], "car": [0.5, 1]}).write_parquet)


def check_scores(path):
    table = read_scores(path)
    assert table.values.shape == (table.ids.n_unique(), len(table.concepts))
    assert np.isfinite(table.values).all()


def check_stream(path):
    assert all(np.isfinite(batch).all() for batch in open_scores(path).batches(8))


def check_labels(path):
    table = read_labels(path)
    assert table.values.shape == (table.ids.n_unique(), len(table.concepts))
    assert np.isin(np.nan_to_num(table.values), [0, 1]).all()


def check_edges(path):
    edges = read_edges(path)
    assert np.isfinite(edges.matrix(edges.concepts)).all()


def check_run(path):
    path.with_name("qrels").write_text("1 0 a 1\n1 0 b 0\n")
    assert 0 <= measure(path, path.with_name("qrels")).mean["ap"] <= 1


def check_qrels(path):
    path.with_name("run").write_text("1 Q0 a 1 0.5 x\n1 Q0 b 2 0.2 x\n")
    assert all(np.isfinite(mean) for mean in measure(path.with_name("run"), path).mean.values())


CASES = [
    (check_scores, "csv", b"id,group,time,car,bus\na,g,1,0.5,1\nb,g,2,-2,3\n"),
    (check_scores, "csv", b";car\na;0,5\nb;1\n"),
    (check_scores, "npy", saved(lambda file: np.save(file, np.eye(2)))),
    (check_scores, "parquet", PARQUET),
    (check_stream, "parquet", PARQUET),
    (check_labels, "csv", b"id,car,bus\na,1,\nb,0,1\n"),
    (check_labels, "csv", b"id,concept,label\na,car,1\nb,car,0\n"),
    (check_labels, "csv", b"id,concept\na,car\nb,bus\n"),
    (check_edges, "csv", b"source,target,weight\ncar,bus,0.5\nsky - sun\n"),
    (check_run, "txt", b"1 Q0 a 1 0.5 x\n1 Q0 b 2 0.2 x\n"),
    (check_qrels, "txt", b"1 0 a 1 1\n1 0 b 2 -1\n"),
]
EDITS = st.tuples(st.integers(0, 999), st.sampled_from([0, 1, 1, 4]), st.sampled_from(PIECES))


@pytest.mark.parametrize(("check", "suffix", "content"), CASES, ids=range(len(CASES)))
@pytest.mark.filterwarnings("ignore:Reading `.npy`")
@settings(max_examples=100)
@given(edits=st.lists(EDITS, min_size=1, max_size=4))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, check, suffix, content, edits):
    for position, length, piece in edits:
        start = position % (len(content) + 1)
        content = content[:start] + piece + content[start + length :]
    path = tmp_path_factory.getbasetemp() / f"fuzzed.{suffix}"
    path.write_bytes(content)
    with suppress(CotagError):
        check(path)
