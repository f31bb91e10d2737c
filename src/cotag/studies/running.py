"""`study`: run the experiments on a folder, and write their page and their numbers."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from cotag.arrays import Ints
from cotag.detectors.lexicon import read_lexicon
from cotag.errors import CotagError
from cotag.output import FileKind, check_target, replacing
from cotag.progress import Progress, silent
from cotag.studies.catalogue import EXPERIMENTS
from cotag.studies.charts import styled
from cotag.studies.collection import ScoredCollection, read_collection
from cotag.studies.findings import Finding, Skipped
from cotag.studies.inputs import StudyInputs
from cotag.studies.report import render
from cotag.tables.align import required_columns
from cotag.tables.writing import write_frame

PathLike: TypeAlias = str | os.PathLike[str]
PAGE = FileKind("a web page", rb"(?i)\s*<(!doctype )?html")


def study(
    folder: PathLike,
    out: PathLike | None = None,
    *,
    only: Sequence[str] = (),
    other: PathLike | None = None,
    lexicons: Sequence[PathLike] = (),
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, Finding]:
    """Find out whether context helps some scores, and by which method.

    Parameters
    ----------
    folder : path
        Holds `{train,test}.{scores,labels}.parquet`.
    out : path, optional
        A self-contained `.html` page to write, with each table as CSV in a folder beside it.
    only : names, optional
        The experiments to run. Default: all.
    other : path, optional
        A second study folder: another collection, or another detector's scores.
    lexicons : paths
        Files of concepts to try as context against random ones.
    seed : int
        For folds, random lexicons and tests.
    progress : callable, optional
        Told the experiment, the work done and its total.

    Returns
    -------
    Each experiment's `Finding`, by its name.

    Examples
    --------
    >>> study("scenes", "report.html")["methods"].answer.headline  # doctest: +SKIP
    """
    if unknown := [name for name in only if name not in EXPERIMENTS]:
        raise CotagError(
            f'there is no experiment "{unknown[0]}"; choose from {", ".join(EXPERIMENTS)}'
        )
    if seed < 0:
        raise CotagError("the seed must not be negative")
    if out is not None:
        _check_page(Path(out), lexicons)
    collection = read_collection(Path(folder))
    study_inputs = StudyInputs(
        Path(folder),
        collection,
        None if other is None else read_collection(Path(other)),
        {Path(path).name: _columns(Path(path), collection) for path in lexicons},
        seed,
        partial(progress, ""),
    )
    names = [name for name in EXPERIMENTS if name in only or not only]
    with styled():
        findings = {
            name: _run(name, replace(study_inputs, report=partial(progress, name)))
            for name in names
        }
        if out is not None:
            _write(render(collection, findings, seed), findings, Path(out), lexicons)
    return findings


def tables_folder(page: Path) -> Path:
    """Where the numbers of a page go: `report-tables` for `report.html`."""
    return page.with_name(f"{page.stem}-tables")


def _check_page(page: Path, inputs: Sequence[PathLike]) -> None:
    check_target(page, inputs, PAGE)
    if page.suffix.lower() not in (".html", ".htm"):
        raise CotagError(f"{page}: the report is a web page; name it .html")
    if (folder := tables_folder(page)).exists() and not folder.is_dir():
        raise CotagError(f"{folder} is in the way of the report's tables; name the page otherwise")


def _columns(lexicon: Path, collection: ScoredCollection) -> Ints:
    names = [concept.name for concept in read_lexicon(lexicon)]
    columns = required_columns(collection.test.scores, names, by_name=True)
    return np.arange(len(names)) if columns is None else columns


def _run(name: str, study_inputs: StudyInputs) -> Finding:
    try:
        return EXPERIMENTS[name].run(study_inputs)
    except Skipped as reason:
        return Finding([str(reason)], skipped=True)


def _write(html: str, findings: dict[str, Finding], page: Path, inputs: Sequence[PathLike]) -> None:
    tables_folder(page).mkdir(exist_ok=True)
    for finding in findings.values():
        for name, table in finding.tables.items():
            write_frame(table, tables_folder(page) / f"{name}.csv", inputs)
    with replacing(page, inputs, PAGE) as scratch:
        scratch.write_text(html, encoding="utf-8", errors="replace")
