"""`cotag.refine` on arrays and frames, and refiners saved for later."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from safetensors.numpy import save_file
from scipy.sparse import csr_array
from sklearn.base import clone

from cotag import CotagError, refine
from cotag.context import NaiveBayes, SemanticDiffusion
from cotag.context.method import METHODS
from cotag.context.transformers import TRANSFORMERS
from cotag.metrics import mean_average_precision
from cotag.refining.graphs import concept_graph
from cotag.refining.refinement import prepare_refinement
from cotag.refining.saving import load_refiner, save_refiner
from cotag.tables import as_scores
from tests.context import literal

NAMES = ["car", "road", "sky", "Traffic light", "dog", "cat", "tree", "bus"]
KINDS = dict(zip(METHODS, TRANSFORMERS, strict=True))
SCORES, LABELS = literal.made_up(600)
TRAIN, TEST = slice(0, 400), slice(400, None)


def frame(values, rows=slice(None)):
    ids = pl.Series("id", [f"{row:04}" for row in range(len(values))])
    return pl.DataFrame(values, NAMES).insert_column(0, ids)[rows]


def jumbled(table):
    """The same table in another order and letter case."""
    return table.sample(fraction=1, shuffle=True, seed=0)[:, ::-1].rename(str.upper)


@pytest.mark.parametrize("method", METHODS)
def test_arrays_and_frames_give_the_same_and_come_back_as_they_were(method):
    expected = refine(
        SCORES[TEST], method=method, train_scores=SCORES[TRAIN], train_labels=LABELS[TRAIN]
    )
    train = {
        "train_scores": frame(SCORES, TRAIN)[:, ::-1],
        "train_labels": jumbled(frame(LABELS, TRAIN)),
    }
    polars = refine(frame(SCORES, TEST), method=method, **train)
    pandas = refine(frame(SCORES, TEST).to_pandas().set_index("id"), method=method, **train)
    assert isinstance(expected, np.ndarray)
    assert polars.columns == ["id", *NAMES]
    assert pandas.index.tolist() == polars["id"].to_list() == frame(SCORES, TEST)["id"].to_list()
    np.testing.assert_allclose(polars.drop("id"), expected, atol=2e-3)
    np.testing.assert_allclose(pandas, expected, atol=2e-3)


@pytest.mark.parametrize("method", METHODS)
def test_labels_alone_label_rows_of_the_table(method):
    partly = np.where(np.arange(600)[:, None] < 400, LABELS, np.nan)
    refined = refine(frame(SCORES), method=method, train_labels=jumbled(frame(LABELS, TRAIN)))
    expected = KINDS[method]().fit_transform(SCORES, partly)
    np.testing.assert_allclose(refined.drop("id"), expected, atol=2e-3)


@pytest.mark.parametrize("method", METHODS)
def test_random_labels_do_not_come_back(method):
    random = np.random.default_rng(0)
    scores, labels = random.random((200, 60)), random.random((200, 60)) < 0.3
    refined = refine(scores, method=method, train_labels=labels)
    assert abs(np.corrcoef(refined.ravel(), labels.ravel())[0, 1]) < 0.04


def test_every_form_of_a_graph_gives_the_same(tmp_path):
    scores, labels = frame(SCORES, TEST), jumbled(frame(LABELS, TRAIN))
    graph = concept_graph(labels=labels)
    square = pd.DataFrame(graph.weights, graph.concepts, graph.concepts)
    edges = graph.edges
    listed = pl.DataFrame({"source": edges.first, "target": edges.second, "weight": edges.weights})
    listed.write_csv(tmp_path / "edges.csv")
    expected = refine(scores, method="dasd", train_labels=labels).drop("id")
    upper = np.triu(graph.weights[::-1, ::-1])
    square.to_csv(tmp_path / "square.csv")
    square.iloc[::-1].to_parquet(tmp_path / "square.parquet")
    renamed = pd.DataFrame(listed.rows(), columns=["a", "b", "w"])
    squares = square, square.iloc[::-1], pl.DataFrame(graph.weights, graph.concepts)
    bare = upper, upper.tolist(), csr_array(upper)
    for form in (
        graph,
        edges,
        listed,
        listed.rows(),
        renamed,
        *squares,
        *bare,
        *tmp_path.iterdir(),
    ):
        refined = refine(scores, method="dasd", graph=form)
        np.testing.assert_allclose(refined.drop("id"), expected, atol=1e-6)


def test_inputs_are_left_as_they_were():
    scores, labels = SCORES.copy(), LABELS.copy()
    for method in METHODS:
        refine(scores, method=method, train_labels=labels)
    assert np.array_equal(scores, SCORES) and np.array_equal(labels, LABELS)


def test_says_what_it_left_out():
    labels = frame(LABELS).with_columns(zebra=1)
    graph = np.ones((8, 8))
    summary = prepare_refinement(
        frame(SCORES, TRAIN), method="nb", train_labels=labels, graph=graph
    ).summary()
    for part in ("graph was not used", "200 of 600 items", '"zebra"', "400 labelled items"):
        assert part in summary


def test_auto_explains_the_score_it_gives():
    refinement = prepare_refinement(
        frame(SCORES, TEST), train_scores=frame(SCORES, TRAIN), train_labels=frame(LABELS, TRAIN)
    )
    found = refinement.explain("0407", "traffic_light")
    assert found.before == SCORES[407, 3]
    assert found.after == pytest.approx(refinement.scores()[7, "Traffic light"], abs=1e-5)
    sizes = [abs(effect) for effect in found.effects.values()]
    assert sizes == sorted(sizes, reverse=True)
    assert set(found.effects) == set(NAMES) - {"Traffic light"}
    with pytest.raises(CotagError, match='no item "0007"'):
        refinement.explain("0007", "car")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "magic"}, "choose from auto, sd"),
        ({"method": "sd", "beta": 0.1}, "sd has no option beta"),
        ({"method": "nb"}, "learns from labels"),
        ({"method": "nb", "train_labels": frame(LABELS, TRAIN)}, "no id in"),
        ({"method": "nb", "train_labels": np.full((200, 8), np.nan)}, "judges no item"),
        ({"train_scores": frame(SCORES).drop("sky")}, 'no column for "sky"'),
        ({"train_scores": SCORES[:, 1:]}, "7 concepts where 8"),
        ({"train_scores": SCORES, "embeddings": SCORES[TEST]}, "embeddings for both"),
        ({"train_embeddings": SCORES}, "need training scores"),
        ({"groups": [1, 2]}, "one value for each"),
        ({"method": "sd", "refiner": "saved"}, "takes no method"),
        ({"refiner": NaiveBayes()}, "not been fitted"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(CotagError, match=message):
        refine(frame(SCORES, TEST), **arguments)


@pytest.mark.parametrize("method", ["sd", "dasd", "nb", "logistic"])
def test_too_many_concepts_are_refused(method):
    scores = np.eye(4, 5001)
    with pytest.raises(CotagError, match="5,000"):
        refine(scores, method=method, train_scores=scores, train_labels=scores)


@pytest.mark.parametrize("kind", TRANSFORMERS)
def test_a_saved_refiner_is_the_same_refiner(kind, tmp_path):
    later = frame(SCORES, TEST)
    refiner = kind().fit(frame(SCORES, TRAIN).drop("id"), LABELS[TRAIN])
    expected = refiner.transform(later.drop("id"))
    save_refiner(refiner, tmp_path / "saved")
    loaded = load_refiner(tmp_path / "saved")
    assert repr(clone(loaded)) == repr(refiner)
    np.testing.assert_allclose(loaded.transform(later.drop("id")), expected, atol=1e-6)
    rotated = refine(later.select(*NAMES[3:], "id", *NAMES[:3]), refiner=tmp_path / "saved")
    assert rotated.columns == [*NAMES[3:], "id", *NAMES[:3]]
    np.testing.assert_allclose(rotated.select(NAMES), expected, atol=1e-5)
    with pytest.raises(CotagError, match='does not know "zebra"'):
        refine(later.with_columns(zebra=0.5), refiner=loaded)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"format": 2, "tree": None}, "in format 2"),
        ({"format": 1, "tree": [1]}, "is not a refiner"),
        ({"format": 1, "tree": {"class": "pathlib:Path", "fields": {}}}, "damaged"),
        ({"format": 1, "tree": {"class": "cotag.storage:Path", "fields": {}}}, "damaged"),
        ([], "damaged"),
    ],
)
def test_other_files_are_refused(header, message, tmp_path):
    save_file({}, tmp_path / "saved", {"cotag": json.dumps(header)})
    with pytest.raises(CotagError, match=message):
        load_refiner(tmp_path / "saved")


def test_a_truncated_refiner_is_refused(tmp_path):
    path = tmp_path / "saved"
    save_refiner(SemanticDiffusion().fit(SCORES), path)
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(CotagError, match="damaged"):
        load_refiner(path)


@pytest.mark.parametrize("method", METHODS)
def test_labels_for_half_of_the_concepts_give_one_scale(method):
    random = np.random.default_rng(0)
    labels = np.tile(random.random((600, 3)) < 0.2, 2).astype(float)
    scores = 3 * (np.repeat([1, 3], 3) * labels + random.normal(size=labels.shape)) - 12
    truth, labels[:, 3:] = labels.copy(), np.nan
    refined = refine(scores, train_labels=labels, method=method)
    assert refined.min() >= 0 and refined.max() <= 1.5
    assert mean_average_precision(truth[:, 3:], refined[:, 3:]) > 0.85


def test_results_are_short_in_a_terminal_and_tables_in_a_notebook():
    names = [f"<b>{number}" for number in range(200)]
    scores = pl.DataFrame(np.random.default_rng(0).random((50, 200)), names)
    refinement, graph = prepare_refinement(scores), concept_graph(scores=scores)
    results = refinement, refinement.explain(0, names[0]), graph, graph.edges, as_scores(scores)
    for result in results:
        assert len(repr(result)) < 200
        assert "<table" in result._repr_html_() and "<b>" not in result._repr_html_()
