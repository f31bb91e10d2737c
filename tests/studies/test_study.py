import re
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from sklearn.metrics import average_precision_score

import cotag
from cotag.studies import study
from cotag.studies.catalogue import EXPERIMENTS
from tests.studies.folders import write_folder

NAMES = ["<script>alert(1)</script>", "=1+1", "$\\broken{$", "猫\x07", *"abcdefgh"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    write_folder(root / "own", names=NAMES, noise={"scores": 2, "colour.scores": 3})
    write_folder(root / "other", names=NAMES, noise={"scores": 0.7}, seed=1)
    (root / "mine.txt").write_text("a\nB\nc\n")
    return root


@pytest.fixture(scope="module")
def findings(root):
    return study(root / "own", root / "r.html", other=root / "other", lexicons=[root / "mine.txt"])


def refined_map(folder, **options):
    train_scores, train_labels, scores, labels = (
        folder / f"{half}.{kind}.parquet"
        for half in ("train", "test")
        for kind in ("scores", "labels")
    )
    refined = cotag.refine(scores, train_scores=train_scores, train_labels=train_labels, **options)
    return average_precision_score(pl.read_parquet(labels).drop("id"), refined.drop("id"))


def test_every_experiment_runs_and_saves_its_numbers(root, findings):
    assert list(findings) == list(EXPERIMENTS)
    for name, finding in findings.items():
        assert finding.figures and not finding.skipped
        saved = pl.read_csv(root / "r-tables" / f"{name}.csv")
        assert_frame_equal(*(t.select(pl.col(pl.Float64)) for t in (saved, finding.tables[name])))


def test_where_context_helps_the_answer_is_a_confirmed_method(root, findings):
    answer, table = findings["methods"].answer, findings["methods"].tables["methods"]
    assert answer.certainty == "confirmed" and f"--method {answer.method}" in answer.command
    chosen = table.sort("train_gain")["map"][-1]
    assert chosen == pytest.approx(refined_map(root / "own", method=answer.method))


@pytest.mark.parametrize(
    ("name", "row", "options"),
    [
        (
            "diffusion-time",
            {"step": 0.08, "iterations": 5},
            {"alpha": 0.08, "beta": 0.08, "iterations": 5},
        ),
        ("negative-graph", {"graph": "both"}, {"sign": "both"}),
        ("score-graph", {"graph": "from labels"}, {}),
        ("other-graph", {"graph": "own"}, {}),
        ("weak-baselines", {"detector": "main scores"}, {}),
        ("lexicon-size", {"method": "naive Bayes", "size": 12}, {"method": "nb"}),
        ("other-scores", {"method": "naive Bayes", "context": "own"}, {"method": "nb"}),
        (
            "chosen-lexicons",
            {"method": "naive Bayes", "lexicon": "mine.txt"},
            {"method": "nb", "inputs": list("abc")},
        ),
    ],
)
def test_a_figure_is_what_refine_and_scikit_learn_give(root, findings, name, row, options):
    value = findings[name].tables[name].filter(**{"method": "DASD"} | row)["map"].item()
    assert value == pytest.approx(refined_map(root / "own", **{"method": "dasd"} | options))


def test_a_better_detector_is_better_context(findings):
    table = findings["other-scores"].tables["other-scores"].filter(method="logistic regression")
    own, other, _ = table["map"]
    assert other > own + 0.05


def test_the_lexicon_tests_are_scipys(findings):
    tables = findings["lexicon-size"].tables
    means, draws = (table.filter(method="naive Bayes") for table in tables.values())
    baseline = findings["methods"].tables["methods"]["baseline"][0]
    row, maps = means.filter(size=5).row(0, named=True), draws.filter(size=5)["map"].to_numpy()
    assert len(maps) == 5
    above = stats.ttest_1samp(maps, baseline, alternative="greater").pvalue
    below = stats.ttest_1samp(maps, means["map"][-1], alternative="less").pvalue
    assert (row["p_above_baseline"], row["p_below_whole"]) == pytest.approx((above, below))
    assert re.search(
        r"significant from \d+, saturated at \d+\.$", findings["lexicon-size"].summary[-1]
    )


def test_each_concepts_shares_sum_to_one(findings):
    edges = findings["adaptation"].tables["adaptation"]
    totals = edges.group_by("concept").agg(pl.col("share_before", "share_after").sum())
    np.testing.assert_allclose(totals.drop("concept"), 1)


def test_the_page_stands_alone_and_names_stay_text(root, findings):
    page = (root / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page and str(root) not in page
    assert all(url.startswith(("#", "data:")) for url in re.findall(r'(?:src|href)="(.*?)"', page))
    figures = [ElementTree.fromstring(b64decode(d)) for d in re.findall(r'base64,(.*?)"', page)]
    assert any("$\\broken{$" in "".join(figure.itertext()) for figure in figures)
    assert "\n'=1+1," in (root / "r-tables" / "concepts.csv").read_text(encoding="utf-8")


def test_an_experiment_alone_gives_the_same_for_the_same_seed(root, findings):
    tables = [
        study(root / "own", only=["lexicon-size"], seed=seed)["lexicon-size"].tables["lexicon-size"]
        for seed in (0, 1)
    ]
    assert_frame_equal(tables[0], findings["lexicon-size"].tables["lexicon-size"])
    assert not tables[1].equals(tables[0])


def test_without_context_the_scores_are_left_alone(tmp_path):
    answer = study(write_folder(tmp_path / "f", scenes=0), only=["methods"])["methods"].answer
    assert (answer.method, answer.certainty) == (None, "confirmed")


def test_what_lacks_its_inputs_is_shown_as_skipped(tmp_path):
    (write_folder(tmp_path / "f") / "train.labels.parquet").unlink()
    findings = study(tmp_path / "f", tmp_path / "r.html")
    assert [name for name, finding in findings.items() if not finding.skipped] == ["score-graph"]
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count("Skipped. ") == len(findings) - 1


def test_the_other_collection_cannot_bring_in_the_test_labels(root, tmp_path):
    for path in (root / "own").glob("test.*"):
        for half in ("train", "test"):
            (tmp_path / path.name.replace("test", half)).write_bytes(path.read_bytes())
    assert study(root / "own", only=["other-graph"], other=tmp_path)["other-graph"].skipped


@pytest.mark.parametrize("concepts", [1, 3])
def test_a_tiny_folder_gives_a_page(tmp_path, concepts):
    folder = write_folder(tmp_path / "f", items=6, concepts=concepts)
    study(folder, tmp_path / "r.html", other=folder)
    text = re.sub(r"<[^>]*>", "", (tmp_path / "r.html").read_text(encoding="utf-8"))
    assert not re.search(r"\b(nan|inf)\b", text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": ["speed"]}, 'no experiment "speed"'),
        ({"out": "test.scores.parquet"}, "name it .html"),
        ({"other": "nowhere"}, "nowhere has no test.scores"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(root, options, message):
    with pytest.raises(cotag.CotagError, match=message):
        study(root / "own", progress=lambda *_: pytest.fail("work began"), **options)
