"""A study folder: the scores and labels of a train half and a test half."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.errors import CotagError
from cotag.metrics.precision import average_precision
from cotag.refining.refinement import refine
from cotag.studies.findings import Skipped
from cotag.tables.align import align_columns, align_labels, some, unmatched
from cotag.tables.labels import read_labels
from cotag.tables.matrices import read_embeddings
from cotag.tables.scores import read_scores
from cotag.tables.table import LabelTable, ScoreTable

SUFFIXES = (".parquet", ".csv", ".tsv")


@dataclass(frozen=True, eq=False)
class ScoredItems:
    """Scores, with labels in the same shape and perhaps an embedding a row."""

    scores: ScoreTable
    labels: Floats
    embeddings: Floats | None = None

    @cached_property
    def ap(self) -> Floats:
        """Each concept's AP before refinement: the baseline."""
        return average_precision(self.labels, self.scores.values)

    @property
    def label_table(self) -> LabelTable:
        """The labels under their ids and names."""
        return LabelTable(self.scores.ids, self.scores.concepts, self.labels)

    def take(self, rows: Ints) -> "ScoredItems":
        """These items only."""
        embeddings = None if self.embeddings is None else self.embeddings[rows]
        return ScoredItems(self.scores.take(rows), self.labels[rows], embeddings)

    def select(self, columns: Ints) -> "ScoredItems":
        """These concepts only."""
        concepts = tuple(self.scores.concepts[at] for at in columns.tolist())
        scores = replace(self.scores, concepts=concepts, values=self.scores.values[:, columns])
        return ScoredItems(scores, self.labels[:, columns], self.embeddings)

    def refined_ap(self, method: str, train: "ScoredItems | None" = None, **options: Any) -> Floats:
        """Each concept's AP after `cotag.refine`, which never sees this half's labels."""
        if train is not None:
            options |= {"train_scores": train.scores, "train_labels": train.label_table}
            if method == "auto" and self.embeddings is not None and train.embeddings is not None:
                options |= {"embeddings": self.embeddings, "train_embeddings": train.embeddings}
        return average_precision(self.labels, refine(self.scores, method=method, **options).values)


@dataclass(frozen=True, eq=False)
class ScoredCollection:
    """The halves of one detector's scores, over the same concepts in the same order."""

    name: str
    test: ScoredItems
    train_half: ScoredItems | None
    notes: tuple[str, ...] = ()

    @property
    def train(self) -> ScoredItems:
        """The train half. An experiment that asks for it is skipped if there is none."""
        if self.train_half is None:
            raise Skipped(f"{self.name} has no train.scores and train.labels.")
        return self.train_half

    @property
    def concepts(self) -> tuple[str, ...]:
        """The lexicon."""
        return self.test.scores.concepts


def read_collection(folder: Path, feature: str = "") -> ScoredCollection:
    """Read the main scores of a study folder, or those of one feature's detector."""
    scores = f"{feature}.scores" if feature else "scores"
    test, notes = _read_half(folder, "test", scores, None)
    if test is None:
        raise CotagError(
            f"{folder} has no test.{scores}.parquet and test.labels.parquet (or .csv, or .tsv)"
        )
    train, train_notes = _read_half(folder, "train", scores, test.scores.concepts)
    if train is not None:
        shared = test.scores.ids.filter(test.scores.ids.is_in(train.scores.ids.implode()))
        if len(shared):
            notes.append(
                f"{len(shared):,} ids are in both halves ({some(shared)}). "
                "If they are the same items, the gains below are too high."
            )
    return ScoredCollection(feature or folder.resolve().name, test, train, (*train_notes, *notes))


def feature_names(folder: Path) -> list[str]:
    """The features that have a test table of their own."""
    files = [file for file in folder.glob("test.*.scores.*") if file.suffix in SUFFIXES]
    return sorted({file.stem.removeprefix("test.").removesuffix(".scores") for file in files})


def _read_half(
    folder: Path, half: str, kind: str, concepts: tuple[str, ...] | None
) -> tuple[ScoredItems | None, list[str]]:
    scores_path, labels_path = _find(folder, f"{half}.{kind}"), _find(folder, f"{half}.labels")
    if scores_path is None or labels_path is None:
        return None, []
    scores, labels = read_scores(scores_path), read_labels(labels_path)
    if concepts is not None:
        scores = replace(scores, concepts=concepts, values=align_columns(scores, concepts))
    truth = align_labels(labels, scores)
    if not np.any(truth == 1):
        raise CotagError(f"{labels_path} has no positive label for any item of {scores_path}")
    vectors = folder / f"{half}.embeddings.npy"
    has_vectors = kind == "scores" and vectors.exists()
    embeddings = read_embeddings(vectors, len(truth)) if has_vectors else None
    # The page is passed around, so its notes name files and not where they lie.
    notes = unmatched(
        replace(labels, source=labels_path.name), replace(scores, source=scores_path.name)
    )
    return ScoredItems(scores, truth, embeddings), notes


def _find(folder: Path, stem: str) -> Path | None:
    paths = [path for suffix in SUFFIXES if (path := folder / f"{stem}{suffix}").exists()]
    if len(paths) > 1:
        raise CotagError(f"{folder} has both {paths[0].name} and {paths[1].name}; keep one")
    return paths[0] if paths else None
