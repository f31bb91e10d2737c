import numpy as np
import pandas as pd
import polars as pl
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.metrics import average_precision_score, f1_score

import cotag
from cotag.evaluation.charts import draw_charts
from cotag.evaluation.measures import measure
from cotag.tables.trec import write_run

TREC_NAMES = {"map": "ap", "infAP": "infap", "P_10": "p@10", "P_100": "p@100"}
RNG = np.random.default_rng(0)
LABELS = pd.DataFrame(RNG.random((40, 3)) < 0.3, [f"item {n}" for n in range(40)], list("abc"))
SCORES = LABELS + RNG.normal(size=LABELS.shape)
AP = average_precision_score(LABELS, SCORES, average=None)


def polars(frame):
    return pl.from_pandas(frame.reset_index(names="id"))


@pytest.mark.parametrize(
    ("convert", "kind"),
    [(np.asarray, np.ndarray), (pd.DataFrame, pd.DataFrame), (polars, pl.DataFrame)],
)
def test_the_result_is_of_the_kind_given(convert, kind):
    result = cotag.evaluate(convert(SCORES), convert(LABELS), baseline=convert(1.0 * LABELS))
    assert isinstance(result, kind)
    np.testing.assert_allclose(result["ap"], AP)
    np.testing.assert_allclose(result["gain_ap"], AP - 1)


def test_tables_are_joined_by_id_and_name():
    result = cotag.evaluate(SCORES, LABELS.iloc[::-1, ::-1], baseline=SCORES.iloc[::-1, :0:-1])
    np.testing.assert_allclose(result["ap"], AP)
    np.testing.assert_array_equal(result["gain_ap"], [np.nan, 0, 0])


def test_a_baseline_is_measured_on_the_same_items():
    assert not cotag.evaluate(SCORES[:30], LABELS, baseline=SCORES)["gain_ap"].any()
    with pytest.raises(cotag.CotagError, match="baseline lacks items"):
        measure(SCORES, LABELS, baseline=SCORES[:30])


def test_double_precision_is_not_rounded_into_ties(tmp_path):
    (tmp_path / "scores.csv").write_text("id,car\na,0.999999999\nb,0.999999998\n")
    assert measure(tmp_path / "scores.csv", [[1], [0]]).mean["ap"] == 1


def test_labels_without_any_positive_are_refused():
    with pytest.raises(cotag.CotagError, match="no positive"):
        measure(SCORES, 0 * LABELS)


def test_a_run_and_a_table_can_be_mixed(tmp_path):
    write_run([(c, i, s) for c in SCORES for i, s in SCORES[c].items()], tmp_path / "run")
    lines = [f"{c} 0 {i.replace(' ', '%20')} {y:d}" for c in LABELS for i, y in LABELS[c].items()]
    (tmp_path / "qrels").write_text("\n".join(lines))
    np.testing.assert_allclose(measure(tmp_path / "run", LABELS).measures["ap"], AP)
    np.testing.assert_allclose(measure(SCORES, tmp_path / "qrels").measures["ap"], AP)


ITEMS = st.text("abc", min_size=1, max_size=3)


@given(
    run=st.dictionaries(ITEMS, st.integers(0, 3).map(float)).map(lambda run: {"a": 1.0} | run),
    pool=st.dictionaries(ITEMS, st.integers(-1, 2)).map(lambda pool: pool | {"a": 0}),
    level=st.integers(1, 2),
)
def test_runs_with_ties_agree_with_pytrec_eval(tmp_path_factory, run, pool, level):
    folder = tmp_path_factory.getbasetemp()
    (folder / "run").write_text("".join(f"t Q0 {i} 0 {score} x\n" for i, score in run.items()))
    (folder / "qrels").write_text("".join(f"t 0 {i} {grade}\n" for i, grade in pool.items()))
    peer = pytrec_eval.RelevanceEvaluator({"t": pool}, set(TREC_NAMES), relevance_level=level)
    expected = {TREC_NAMES[name]: value for name, value in peer.evaluate({"t": run})["t"].items()}
    assert measure(folder / "run", folder / "qrels", level=level).mean == pytest.approx(expected)


@pytest.mark.parametrize(("depth", "expected"), [(None, (1 + 2 * 2 / 3) / 3), (2, 1 / 2)])
def test_xinfap_weighs_each_stratum_by_its_sampling_rate(tmp_path, depth, expected):
    (tmp_path / "run").write_text("t Q0 a 1 3 x\nt Q0 unpooled 2 2 x\nt Q0 b 3 1 x\n")
    (tmp_path / "qrels").write_text("t 0 a 1 1\nt 0 b 2 1\nt 0 c 2 -1\n")
    evaluation = measure(tmp_path / "run", tmp_path / "qrels", depth=depth)
    assert evaluation.mean["xinfap"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("output", "qrels", "run", "options"),
    [
        ("out.test.aq", "qrels.test", "results.test", {}),
        ("out.test.aqc", "qrels.test", "results.trunc", {"complete": True}),
        ("out.test.aqcM", "qrels.test", "results.trunc", {"complete": True, "depth": 100}),
        ("out.test.aql", "qrels.rel_level", "results.test", {"level": 2}),
    ],
)
def test_trec_evals_own_outputs(data, output, qrels, run, options):
    folder = data / "reference" / "trec_eval"
    lines = [line.split() for line in (folder / output).read_text().splitlines()]
    expected = {(TREC_NAMES[n], topic): value for n, topic, value in lines if n in TREC_NAMES}
    evaluation = measure(folder / run, folder / qrels, **options)
    assert expected == {
        (name, topic): f"{value:.4f}"
        for name, values in evaluation.measures.items()
        for topic, value in [
            *zip(evaluation.concepts, values, strict=True),
            ("all", evaluation.mean[name]),
        ]
    }


def test_nists_xinfap(data):
    folder = data / "reference" / "trecvid2021"
    expected = dict(pl.read_csv(folder / "expected.csv", infer_schema=False).rows())
    result = cotag.evaluate(folder / "run.txt.gz", folder / "qrels.txt.gz")
    values = {topic: f"{value:.4f}" for topic, value in result["concept", "xinfap"].rows()}
    assert values == {topic: expected[topic] for topic in values} and len(values) == 20


def test_logits_are_cut_at_zero_and_calibrated_as_probabilities():
    as_logits, as_chances = measure(SCORES, LABELS), measure(expit(SCORES), LABELS)
    assert as_logits.mean == pytest.approx(as_chances.mean)
    for threshold, expected in ((None, SCORES >= 0), (1.5, SCORES >= 1.5)):
        f1 = cotag.evaluate(SCORES, LABELS, threshold=threshold)["f1"]
        np.testing.assert_allclose(f1, f1_score(LABELS, expected, average=None))


def test_curves_are_trec_evals_interpolated_precision(tmp_path):
    run = {c: dict(zip(map(str, range(40)), SCORES[c], strict=True)) for c in SCORES}
    qrels = {c: {str(n): int(y) for n, y in enumerate(LABELS[c])} for c in LABELS}
    peer = pytrec_eval.RelevanceEvaluator(qrels, {"iprec_at_recall"}).evaluate(run)
    expected = [list(peer[concept].values()) for concept in SCORES]
    write_run([(c, i, s) for c in SCORES for i, s in SCORES[c].items()], tmp_path / "run")
    for scores in (SCORES, tmp_path / "run"):
        np.testing.assert_allclose(measure(scores, LABELS).curves[:, ::10], expected)


def test_the_chart_shows_each_concepts_curve_and_gain(tmp_path):
    curves, bars = draw_charts(measure(SCORES, LABELS, baseline=1.0 * LABELS)).axes
    assert [line.get_label() for line in curves.lines] == [*"abc", "mean", "baseline's mean"]
    np.testing.assert_allclose([bar.get_height() for bar in bars.patches], np.sort(AP - 1)[::-1])
    cotag.evaluate(SCORES, csr_array(LABELS.to_numpy()), draw=tmp_path / "chart.png")
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
