"""Refiners and models saved by release 0.1.0 load, and new ones use the same stored names."""

import re
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import cotag
from cotag.context.method import METHODS
from cotag.storage import CLASSES

SAVED = Path(__file__).parent / "format-1"
REFINERS = [*METHODS, "auto-unlabelled"]


def stored_names(*paths):
    names = (re.findall(rb"cotag[\w.]*:\w+", path.read_bytes()) for path in paths)
    return {name.decode() for found in names for name in found}


@pytest.mark.parametrize("name", REFINERS)
def test_a_refiner_of_format_1_gives_the_same_scores(name):
    with np.load(SAVED / "refiners.npz") as arrays:
        given = {key: arrays[key] for key in ("scores", "embeddings", "times")}
        refined = cotag.refine(refiner=SAVED / f"{name}.refiner", **given)
        assert_allclose(refined, arrays[name], atol=1e-4)


@pytest.mark.parametrize("kind", ["raw", "refined"])
def test_a_model_of_format_1_gives_the_same_scores(kind):
    scores = cotag.detect(SAVED / "model", SAVED / "pictures", raw=kind == "raw")
    assert_allclose(scores.drop("id"), pl.read_csv(SAVED / f"{kind}.csv").drop("id"), atol=0.01)


def test_the_stored_files_hold_every_stored_class():
    assert stored_names(*SAVED.glob("*.refiner"), *SAVED.glob("model/*")) == set(CLASSES)


@pytest.mark.parametrize("method", METHODS)
def test_a_new_refiner_uses_stored_names_only(method, tmp_path):
    random = np.random.default_rng(0)
    labels = np.tile(random.random((200, 3)) < 0.3, 2)
    scores = np.repeat([1, 4], 3) * labels + random.normal(size=labels.shape)
    cotag.prepare_refinement(scores, method=method, train_labels=labels).save(tmp_path / "saved")
    assert "cotag.api.saving:Fitted" in stored_names(tmp_path / "saved") <= set(CLASSES)


def test_a_library_of_a_trained_model_keeps_its_scores(tmp_path):
    shutil.copy(SAVED / "trained-library.db", tmp_path / "library.db")
    with cotag.Library(tmp_path) as library:
        assert {hit.id for hit in library.search("stripes", top=2)} == {"2.png", "3.png"}
        (table,) = library.score_tables()
    expected = pl.read_csv(SAVED / "refined.csv")
    assert table.ids.to_list() == expected["id"].to_list()
    assert_allclose(table.values, expected.drop("id"), atol=0.002)
