"""Wrote the files beside it, under cotag 0.1.0. They stand for users' files: never rewrite them."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from PIL import Image

import cotag

HERE = Path(__file__).parent
ITEMS, CONCEPTS, KEPT = 240, 30, 40
METHODS = ("sd", "dasd", "nb", "logistic", "svm-linear", "svm-rbf")


def write_refiners(random):
    """A table on which `auto` keeps every kind of view, and a refiner of each method."""
    labels = np.repeat(random.random((ITEMS // 3, CONCEPTS // 2)) < 0.06, 3, axis=0)
    labels = np.tile(labels, 2).astype(np.float32)
    noise = random.normal(size=labels.shape) + 1.5 * random.normal(size=(ITEMS, 1))
    scores = (np.repeat([4, 6], CONCEPTS // 2) * labels + noise - 8).astype(np.float32)
    embeddings = (labels[:, :9] + 0.4 * random.normal(size=(ITEMS, 9))).astype(np.float32)
    graph, times = np.roll(np.eye(CONCEPTS), CONCEPTS // 2, axis=0), np.arange(ITEMS, dtype=float)
    given = {"scores": scores[:KEPT], "embeddings": embeddings[:KEPT], "times": times[:KEPT]}
    settings = {method: {"method": method, "train_labels": labels} for method in METHODS}
    settings["auto"] = {"train_labels": labels, "graph": graph}
    settings["auto-unlabelled"] = {}
    expected = {}
    for name, options in settings.items():
        path = HERE / f"{name}.refiner"
        cotag.prepare_refinement(scores, embeddings=embeddings, times=times, **options).save(path)
        expected[name] = cotag.refine(refiner=path, **given)
    np.savez(HERE / "refiners.npz", **given, **expected)


def paint(folder, count, random):
    rows = []
    for number in range(count):
        red, stripes = number % 2, number // 2 % 2
        pixels = random.integers(60, size=(24, 32, 3)) + random.integers(40, size=3)
        pixels[..., 0] += 90 * red
        pixels[np.arange(24) % 8 < 4] += 60 * stripes
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{number}.png")
        rows.append((f"{number}.png", red, stripes))
    return pl.DataFrame(rows, ["id", "red", "stripes"], orient="row")


def write_model(random):
    """A trained model, four new pictures, and their scores."""
    with TemporaryDirectory() as folder:
        labels = paint(Path(folder), 24, random)
        cotag.train(folder, labels, HERE / "model", method="logistic", fusion="three")
    (HERE / "pictures").mkdir()
    paint(HERE / "pictures", 4, random)
    for name, raw in (("raw", True), ("refined", False)):
        cotag.detect(HERE / "model", HERE / "pictures", raw=raw).write_csv(HERE / f"{name}.csv")


def write_library():
    """A library of those pictures, indexed with that model. Neither lies where it says."""
    with TemporaryDirectory() as folder:
        copy = shutil.copytree(HERE, Path(folder, "copy"))
        with cotag.Library(Path(folder, "library")) as library:
            library.index(copy / "pictures", model=copy / "model")
        with closing(sqlite3.connect(Path(folder, "library", "library.db"))) as db:
            db.execute("VACUUM INTO ?", (str(HERE / "trained-library.db"),))


if __name__ == "__main__":
    write_refiners(np.random.default_rng(0))
    write_model(np.random.default_rng(0))
    write_library()
