"""Joining a folder of pictures to the labels for training and for testing."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.detectors.classic.ensemble import learnable
from cotag.errors import CotagError
from cotag.media.walk import MediaPath
from cotag.tables.align import match_labels, some, unmatched
from cotag.tables.labels import as_labels
from cotag.tables.table import LabelTable, ScoreTable
from cotag.training.pictures import find_pictures, ids_of

MIN_PICTURES = 8
"""Each fold of each half needs a positive and a negative."""
MAX_PICTURES = 250_000
MAX_CONCEPTS = 2_000


@dataclass(frozen=True, eq=False)
class LabelledPictures:
    """Pictures with some label: first those for training, then any for testing."""

    files: Sequence[MediaPath]
    concepts: tuple[str, ...]
    labels: Floats
    training: int
    """How many are for training."""
    source: str

    def __post_init__(self) -> None:
        if not MIN_PICTURES <= self.training <= MAX_PICTURES:
            raise CotagError(
                f"{self.source} labels {self.training:,} readable pictures; "
                f"training takes from {MIN_PICTURES} to {MAX_PICTURES:,}"
            )
        if len(self.unlearnable()) == len(self.concepts):
            raise CotagError(
                f"{self.source}: no concept has both a positive and a negative picture"
            )

    def only(self, files: Sequence[MediaPath]) -> "LabelledPictures":
        """The examples of these files, which lie in the same order."""
        kept = list(map(set(files).__contains__, self.files))
        training = sum(kept[: self.training])
        return LabelledPictures(files, self.concepts, self.labels[kept], training, self.source)

    def unlearnable(self) -> list[str]:
        """The concepts that lack a positive or a negative training picture."""
        return list(compress(self.concepts, ~learnable(self.labels[: self.training])))


def find_examples(
    images: str | os.PathLike[str], labels: Any, test_labels: Any, report: Callable[[str], None]
) -> LabelledPictures:
    """Join by id. The pictures come in a random order that depends only on their names."""
    given = as_labels(labels)
    if len(given.concepts) > MAX_CONCEPTS:
        raise CotagError(
            f"{given.source} has {len(given.concepts):,} concepts; training takes {MAX_CONCEPTS:,}"
        )
    files, faults = find_pictures(images)
    for fault in faults:
        report(f"left out {fault}")
    blank = np.broadcast_to(np.float32(0), (len(files), len(given.concepts)))
    folder = ScoreTable(ids_of(files), given.concepts, blank, source=str(images))
    rows, values = _labelled_rows(given, folder, report)
    training = len(rows)
    if test_labels is not None:
        tests = as_labels(test_labels, "test labels")
        test_rows, test_values = _labelled_rows(tests, folder, report)
        if len(shared := np.intersect1d(rows, test_rows)):
            raise CotagError(
                f"{tests.source} repeats training pictures: {some(folder.ids[shared])}"
            )
        rows, values = np.concatenate([rows, test_rows]), np.concatenate([values, test_values])
    return LabelledPictures(
        [files[row] for row in rows], given.concepts, values, training, given.source
    )


def _labelled_rows(
    labels: LabelTable, folder: ScoreTable, report: Callable[[str], None]
) -> tuple[Ints, Floats]:
    if not labels.has_ids:
        raise CotagError(f"{labels.source} needs an id column of paths under {folder.source}")
    rows, values = match_labels(labels, folder)
    for message in unmatched(labels, folder):
        report(message)
    order = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(values).all(axis=1)))
    return rows[order], values[order]
