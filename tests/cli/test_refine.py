"""`cotag refine` and `cotag graph` as processes."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from PIL import Image
from polars.testing import assert_frame_equal

from cotag import refine
from cotag.context.papers.diffusion import SD
from cotag.context.papers.multi_concept import Logistic
from tests.context import literal

NAMES = ["car", "road", "sky", "traffic light", "$1 $x^", "=cat"]


@pytest.fixture
def run(cli, tmp_path):
    """Run a command in a folder that holds scores.csv and labels.csv."""
    ids = pl.Series("id", [f"{row:03}" for row in range(400)])
    for name, values in zip(["scores", "labels"], literal.made_up(400, 6), strict=True):
        pl.DataFrame(values, NAMES).insert_column(0, ids).write_csv(tmp_path / f"{name}.csv")
    return lambda line, *more, **options: cli(*line.split(), *more, cwd=tmp_path, **options)


def test_auto_is_the_default_and_says_and_explains_what_it_did(run, tmp_path):
    scores, labels = pl.read_csv(tmp_path / "scores.csv"), pl.read_csv(tmp_path / "labels.csv")
    # Six noisy detectors of one thing, so that context is sure to help.
    noise = np.random.default_rng(0).normal(size=(6, len(scores)))
    columns = {name: labels["car"] + pl.Series(row) for name, row in zip(NAMES, noise, strict=True)}
    scores.with_columns(**columns).write_csv(tmp_path / "scores.csv")
    labels.select("id", "car").write_csv(tmp_path / "labels.csv")
    result = run("refine scores.csv -o out.parquet --train-labels labels.csv --explain 7 car")
    assert "Expected gain" in result.stderr and "interval" in result.stderr
    assert {line.split("\t")[1] for line in result.stdout.splitlines()[1:]} == set(NAMES[1:])
    expected = refine(tmp_path / "scores.csv", train_labels=tmp_path / "labels.csv")
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), expected)


def test_a_saved_refiner_with_options_is_applied_later(run, tmp_path):
    run(
        "refine scores.csv -o first.parquet --method logistic --train-scores scores.csv --no-fuse "
        "--train-labels labels.csv --input Road --input sky --cost 2 --save saved"
    )
    run("refine scores.csv -o later.parquet --refiner saved")
    scores, labels = literal.made_up(400, 6)
    options = {"method": "logistic", "inputs": [1, 2], "cost": 2, "fuse": False}
    expected = refine(scores, train_scores=scores, train_labels=labels, **options)
    for name in ("first", "later"):
        written = pl.read_parquet(tmp_path / f"{name}.parquet")
        np.testing.assert_allclose(written.drop("id"), expected, atol=1e-3)


def test_a_graph_typed_by_hand_moves_only_its_concepts(run, tmp_path):
    (tmp_path / "typed.txt").write_text("Car, Traffic_light\ncar, zebra\n")
    result = run("refine scores.csv -o out.npy --method sd --graph typed.txt --scale raw")
    moved = (np.load(tmp_path / "out.npy") != literal.made_up(400, 6)[0]).any(axis=0)
    assert np.flatnonzero(moved).tolist() == [0, 3]
    assert '"zebra"' in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("refine scores.csv -o labels.csv --train-labels labels.csv", "also an input"),
        ("refine scores.csv -o out.csv --save out.csv", "two outputs"),
        ("refine scores.csv -o out.csv --refiner labels.csv", "not a refiner"),
        ("refine scores.csv -o out.csv --method sd --explain 7 car", "only auto"),
        ("refine scores.csv -o out.xlsx --method nb", "written as"),
        ("graph --labels labels.csv -o labels.csv", "also an input"),
        ("graph --labels labels.csv --scores scores.csv", "give one"),
        ("graph --labels labels.csv --concept zebra -o out.csv", 'no concept "zebra"'),
    ],
)
def test_a_refused_command_changes_no_file(run, tmp_path, line, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in run(line, fails=True).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_diffusion_loads_no_library_it_can_do_without(run, tmp_path):
    line = "-X importtime -m cotag refine scores.csv -o out.parquet --method dasd"
    result = subprocess.run([sys.executable, *line.split()], cwd=tmp_path, capture_output=True)
    loaded = {line.split()[-1] for line in result.stderr.decode().splitlines()}
    assert "polars" in loaded
    assert not loaded & {"sklearn", "scipy", "pandas", "pyarrow", "rich", "dask"}


def test_a_graph_is_saved_drawn_and_listed(run, tmp_path):
    run("graph --labels labels.csv --neighbours 2 --sign both -o edges.csv --draw graph.png")
    assert Image.open(tmp_path / "graph.png").convert("L").getextrema()[0] < 50
    listed = run("graph --graph edges.csv --concept CAR").stdout.splitlines()
    weights = literal.graph(np.corrcoef(literal.made_up(400, 6)[1].T), 2)[0]
    expected = [f"{weight:.4f}" for weight in sorted(weights[weights > 0], reverse=True)]
    assert [line.split("\t")[1] for line in listed] == expected


def test_adaptation_is_shown_as_shares(run):
    lines = run("graph --labels labels.csv --adapt scores.csv --concept car").stdout.splitlines()
    shares = np.array([[cell.strip("(was %)") for cell in line.split("\t")[2:]] for line in lines])
    assert (shares[:, 0] != shares[:, 1]).any()
    np.testing.assert_allclose(shares.astype(int).sum(axis=0), 100, atol=3)


def test_help_lists_the_papers_options_apart_with_the_defaults_of_the_code(cli):
    common, papers = " ".join(cli("refine", "--help").stdout.split()).split("papers' methods")
    assert "--train-labels" in common and "--alpha" not in common
    assert f"[sd, dasd: {SD().alpha}]" in papers
    assert f"[logistic: {Logistic().cost}; svm-" in papers
