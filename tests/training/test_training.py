import json
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy.special import expit

import cotag
from cotag.context.method import METHODS
from cotag.detectors.classic.features import FEATURES
from cotag.detectors.lexicon import Concept
from cotag.detectors.protocol import Scorer
from cotag.media.photos import read_photo
from cotag.metrics import mean_average_precision
from cotag.models import open_detector
from cotag.training import examples, pictures, trained_model
from cotag.training.trained_model import MANIFEST

CONCEPTS = ["red", "stripes"]


def paint(folder, count, seed):
    """Noisy pictures that are red, striped, both or neither, and their labels."""
    random, rows = np.random.default_rng(seed), []
    for number in range(count):
        red, stripes = number % 2, number // 2 % 2
        pixels = random.integers(60, size=(48, 64, 3)) + random.integers(40, size=3)
        pixels[..., 0] += 90 * red
        pixels[np.arange(48) % 8 < 4] += 60 * stripes
        name = f"{seed}/{number:03}.png"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.astype(np.uint8)).save(folder / name)
        rows.append((name, red, stripes))
    return pl.DataFrame(rows, ["id", *CONCEPTS], orient="row")


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    return tmp_path_factory.mktemp("images")


@pytest.fixture(scope="module")
def labels(images):
    return paint(images, 40, 0)


@pytest.fixture(scope="module")
def new_labels(images):
    return paint(images, 16, 1)


@pytest.fixture(scope="module")
def model(images, labels, new_labels, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    cotag.train(images, labels, folder / "model", study=folder / "study", test_labels=new_labels)
    return folder / "model"


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy")


def accuracy(scores, labels):
    joined = labels.select("id").join(scores, on="id", maintain_order="left")
    return np.mean((joined[CONCEPTS].to_numpy() > 0.5) == labels[CONCEPTS].to_numpy())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("raw", [True, False])
def test_new_pictures_get_probabilities_on_the_right_side_of_a_half(model, images, new_labels, raw):
    assert accuracy(cotag.detect(model, images, raw=raw), new_labels) == 1


def test_commands_report_what_they_leave_out(cli, tmp_path):
    folder, table, out = tmp_path / "images", tmp_path / "labels.csv", tmp_path / "scores.csv"
    known = paint(folder, 24, 0)
    pl.concat([known, known[:1].with_columns(id=pl.lit("gone.png"))]).with_columns(
        never=0
    ).write_csv(table)
    (folder / "0/005.png").write_bytes(b"not a picture")
    trained = cli("train", folder, table, "-o", tmp_path / "model", "--study", tmp_path / "study")
    assert "3 concepts on 23 pictures" in trained.stdout
    assert all(name in trained.stderr for name in ("gone.png", "005.png", "never"))
    halves = [
        pl.read_parquet(tmp_path / f"study/{half}.scores.parquet") for half in ("train", "test")
    ]
    assert pl.concat(halves)["id"].n_unique() == sum(map(len, halves)) == 23

    assert "005.png" in cli("detect", tmp_path / "model", folder, "-o", out).stderr
    scores = pl.read_csv(out)
    assert accuracy(scores, known.remove(id="0/005.png")) == 1
    assert scores["never"].max() < 0.1
    assert (
        ".csv"
        in cli("detect", tmp_path / "model", folder, "-o", folder / "0/001.png", fails=True).stderr
    )


def test_a_study_folder_has_a_table_for_each_feature(model, images, labels, new_labels):
    study = model.with_name("study")
    kinds = ["labels", "scores", *(f"{feature}.scores" for feature in FEATURES)]
    assert set(contents(study)) == {
        f"{h}.{kind}.parquet" for h in ("train", "test") for kind in kinds
    }
    for half, given in [("train", labels), ("test", new_labels)]:
        assert pl.read_parquet(study / f"{half}.labels.parquet").sort("id").rows() == given.rows()
    tested = pl.read_parquet(study / "test.scores.parquet").sort("id")[CONCEPTS]
    assert_allclose(tested, cotag.detect(model, images / "1", raw=True)[CONCEPTS], atol=1e-4)


def test_the_detector_protocol_gives_the_scores_of_detect(model, images):
    detector = open_detector(model)
    picture = read_photo(images / "1/003.png", detector.side).picture
    raw, refined = detector.score([picture])
    assert_allclose(expit(raw), cotag.detect(model, images / "1", raw=True)[3, 1:], atol=1e-4)
    assert_allclose(expit(refined), cotag.detect(model, images / "1")[3, 1:], atol=1e-4)
    assert isinstance(detector, Scorer) and detector.lexicon == tuple(map(Concept, CONCEPTS))


def test_asking_for_concepts_loads_no_picture_library(model):
    code = (
        "import sys; from cotag.models import open_detector; "
        "d = open_detector(sys.argv[1]); d.lexicon; "
        "assert not {'PIL', 'scipy', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, model], check=True)


@pytest.mark.parametrize("method", [name for name in METHODS if name != "auto"])
def test_any_refiner_serves_with_three_features(images, labels, new_labels, tmp_path, method):
    cotag.train(images, labels[:16], tmp_path / "model", method=method, fusion="three")
    assert [*open_detector(tmp_path / "model").weights.ensemble.machines] == [*FEATURES[:3]]
    scores = cotag.detect(tmp_path / "model", images / "1")[CONCEPTS].to_numpy()
    assert mean_average_precision(new_labels[CONCEPTS].to_numpy(), scores) > 0.9


def test_the_order_of_labels_does_not_matter(images, labels, model, tmp_path):
    cotag.train(images, labels.reverse(), tmp_path / "model")
    first, second = (cotag.detect(m, images / "1")[CONCEPTS] for m in (model, tmp_path / "model"))
    assert_allclose(first, second, atol=1e-4)


def test_processes_measure_as_the_parent_does(images, labels, model, monkeypatch):
    alone = cotag.detect(model, images)
    monkeypatch.setattr(pictures, "PICTURES_PER_PROCESS", 10)
    assert_allclose(cotag.detect(model, images)[CONCEPTS], alone[CONCEPTS], atol=1e-3)


def test_training_again_replaces_the_model_and_nothing_else(images, labels, copy):
    old = open_detector(copy).identity
    (copy / "notes.txt").write_text("mine")
    cotag.train(images, labels[:16], copy)
    new = open_detector(copy).identity
    assert new != old
    assert set(contents(copy)) == {MANIFEST, new, "notes.txt"}


def test_a_failed_save_leaves_all_as_it_was(images, labels, copy, monkeypatch):
    def fail(tree, path):
        path.write_bytes(b"half")
        raise OSError("the disk is full")

    before = contents(copy)
    monkeypatch.setattr(trained_model, "save_tree", fail)
    for target in (copy, copy.with_name("new")):
        with pytest.raises(OSError, match="full"):
            cotag.train(images, labels[:16], target)
    assert contents(copy) == before
    assert [*copy.parent.iterdir()] == [copy]


def test_bad_requests_are_refused(images, labels, tmp_path, monkeypatch):
    def refused(message, table=labels, out=tmp_path / "model", folder=images, **options):
        with pytest.raises(cotag.CotagError, match=message):
            cotag.train(folder, table, out, **options)

    refused("not an empty folder", out=images)
    refused("not an empty folder", study=images)
    refused("does not exist", out=tmp_path / "no" / "model")
    refused("holds no picture", folder=tmp_path)
    refused("no id in", folder=images / "0")
    refused("needs an id column", table=np.ones((40, 2)))
    refused("labels 7 readable pictures", table=labels[:7])
    refused("both a positive and a negative", table=labels.with_columns(red=1, stripes=0))
    refused("repeats training pictures", study=tmp_path / "study", test_labels=labels[:2])
    refused("only a study folder", test_labels=labels)
    refused("fusion must be", fusion="all")
    refused("svm-rbf", method="magic")
    monkeypatch.setattr(examples, "MAX_CONCEPTS", 1)
    refused("has 2 concepts")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "is in format 2"),
        ({"weights": "../elsewhere"}, "damaged"),
        ({"concepts": ["red"]}, "does not list"),
    ],
)
def test_an_altered_manifest_is_refused(copy, images, change, message):
    (copy / MANIFEST).write_text(json.dumps(json.loads((copy / MANIFEST).read_text()) | change))
    with pytest.raises(cotag.CotagError, match=message):
        cotag.detect(copy, images)


def test_damaged_weights_and_other_folders_are_refused(copy, images):
    weights = copy / open_detector(copy).identity
    weights.write_bytes(weights.read_bytes()[:-4] + b"rot!")
    with pytest.raises(cotag.CotagError, match="missing or damaged"):
        cotag.detect(copy, images)
    with pytest.raises(cotag.CotagError, match="not a model's folder"):
        cotag.detect(images, images)


def test_a_library_indexes_and_searches_with_a_model(model, images, new_labels, tmp_path):
    with cotag.Library(tmp_path / "library") as library:
        library.index([images / "1"], model=model)
        found = {f"1/{hit.id}" for hit in library.search("stripes", top=8, fold=False)}
    assert found == set(new_labels.filter(stripes=1)["id"])


def test_real_photos_are_ranked_far_above_chance(data, tmp_path):
    coco = data / "photos" / "coco"
    pairs = pl.read_csv(coco / "labels.csv").with_columns(rank=pl.col("id").rank("dense"))
    labels = pairs.filter(pl.col("rank") <= 300).drop("rank")
    trained = cotag.train(coco / "images", labels, tmp_path / "model", report=print)
    chance = len(labels) / trained.pictures / len(trained.concepts)
    assert trained.raw_map > 2.5 * chance
