"""One run of `index`, from paths to stored items and the evidence of every extractor."""

import math
import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import joblib

from cotag.errors import CotagError
from cotag.extractors.decoders import SpareDecoders
from cotag.extractors.pictures.evidence import Failure, Outcome
from cotag.interrupts import keeping_interrupts
from cotag.library.indexing import companions, reembedding, writer
from cotag.library.indexing.cluster import ClusterReaders, ClusterWorkers
from cotag.library.indexing.extraction import Stage, run_stage, source_files
from cotag.library.indexing.plan import Plan, make_plan
from cotag.library.indexing.tracker import ProgressTracker
from cotag.library.indexing.workers import (
    LocalReaders,
    LocalWorkers,
    ModelChoice,
    Readers,
    Workers,
    analyse_in_order,
)
from cotag.library.records import IndexedFolder, IndexReport, Problem
from cotag.library.scoring.snapshot import Snapshot
from cotag.library.store import files, places, succession
from cotag.library.store.database import Store
from cotag.library.store.lock import Stopped, indexing
from cotag.library.store.settings import MODEL
from cotag.library.vocabulary import VocabularyChange
from cotag.media.companions import find_companions
from cotag.media.walk import FoundFiles, MediaPath, canonical, find_media
from cotag.progress import Progress, silent

ANNOUNCE_SECONDS = 20
REFRESH_GROWTH = 1.5
"""During an `index`, scores are derived each time the library has grown by this factor."""


@dataclass
class ScoreRefresher:
    """Keeps scores in step with a run. Its `change` waits until the run has something to show."""

    store: Store
    open_snapshot: Callable[[], AbstractContextManager[Snapshot]]
    change: VocabularyChange | None
    progress: Progress
    scored_items: int = 0

    def on_items(self, growth: float = REFRESH_GROWTH) -> None:
        if self.change:
            self.change.apply(self.store)
            self.change = None
        with self.open_snapshot() as snapshot:
            if len(snapshot.catalogue) >= growth * self.scored_items:
                snapshot.refresh_scores(self.progress)
                self.scored_items = len(snapshot.catalogue)

    def finish(self, succeeded: bool) -> None:
        self.change = self.change if succeeded else None
        self.on_items(growth=0)


@dataclass(frozen=True)
class _Machines:
    """Where a run's work is done."""

    device: str
    scheduler: str | None
    progress: Progress
    spares: SpareDecoders

    def workers(self, model: ModelChoice) -> Workers:
        if self.scheduler:
            return ClusterWorkers(self.scheduler, model, self.device, self.progress)
        return LocalWorkers(model, self.device, joblib.cpu_count(), self.spares)

    def readers(self, stage: Stage[Any]) -> Readers:
        if not stage.costly:
            return LocalReaders(stage.extractor, joblib.cpu_count(), self.spares)
        # These load models, and need the memory.
        self.spares.close()
        if self.scheduler:
            return ClusterReaders(self.scheduler, stage.extractor, self.progress)
        return LocalReaders(stage.extractor, joblib.cpu_count())


@dataclass(frozen=True)
class _NewFiles:
    """The files to decode, and those of the library that they may turn out to be."""

    plan: Plan
    vanished: writer.VanishedFiles

    def record(self, store: Store, first: MediaPath, outcome: Outcome, report: IndexReport) -> None:
        copies = [first, *self.plan.new[first]]
        if isinstance(outcome, Failure):
            for media in copies:
                places.add_failure(store, media.path, outcome.cause)
                report.problems.append(Problem(media.path, outcome.cause, False))
            return
        writer.add_file(store, copies, outcome, self.vanished)
        report.indexed += 1
        report.items += len(outcome.items)
        report.recognised += len(copies) - 1
        if damage := outcome.description.damage:
            report.problems.append(Problem(copies[0].path, damage, True))


def index_files(
    store: Store,
    paths: Iterable[str | os.PathLike[str]] | None,
    *,
    model: ModelChoice = None,
    device: str = "auto",
    scheduler: str | None = None,
    exclude: Sequence[str] | None = None,
    stages: Sequence[Stage[Any]] = (),
    progress: Progress = silent,
    on_items: Callable[[], None] = lambda: None,
    on_pictures: Callable[[bool], None] = lambda succeeded: None,
    on_stage: Callable[[], None] = lambda: None,
) -> IndexReport:
    """Add the new and changed media under some paths, after any other run has ended.

    Without `paths`, those of the indexed folders that are there. Without `model`, a library keeps
    the one it has. `on_items` is called outside any transaction once the first items are stored,
    and then every `ANNOUNCE_SECONDS` while more arrive; `on_pictures` before the `stages` run,
    and `on_stage` after each.
    """
    report = IndexReport()
    try:
        with (
            keeping_interrupts(),
            indexing(store, progress) as progress,
            closing(SpareDecoders()) as spares,
        ):
            known = (folder.path for folder in places.folders(store) if folder.path.exists())
            roots = [canonical(path) for path in (known if paths is None else paths)]
            machines = _Machines(device, scheduler, progress, spares)
            found = _walk(store, roots, exclude)
            found_companions = find_companions(found.files)
            unread = companions.not_to_read(store, found_companions)
            plan = make_plan(store, [m for m in found.files if m not in unread], progress)
            stranded = succession.stranded(store)
            _begin(store, roots, found, plan, report)
            if model is not None or plan.new or reembedding.is_due(store):
                vanished = writer.VanishedFiles(store, partial(_not_found, store, roots, found))
                _add_pictures(store, machines, model, _NewFiles(plan, vanished), report, on_items)
            report.companions = len(unread)
            companions.take_out(store, found_companions, set(plan.new), report)
            report.stranded = [each for each in succession.stranded(store) if each not in stranded]
            on_pictures(bool(report.usable or not roots))
            numbers = {n for root in roots for n in places.files_under(store, root) if stages}
            walked = source_files(store, places.places_of(store, numbers))
            for stage in stages:
                run_stage(store, stage, walked, machines.readers, report, progress)
                on_stage()
    except Stopped:
        report.stopped = True
    return report


def _walk(store: Store, roots: list[Path], exclude: Sequence[str] | None) -> FoundFiles:
    """Find the media, and note the folders. Each keeps its patterns until it is given others."""
    patterns = {folder.path: folder.exclude for folder in places.folders(store)}
    with store.writing():
        for root in filter(Path.is_dir, roots):
            given = patterns.get(root, ()) if exclude is None else tuple(filter(None, exclude))
            if patterns.get(root) != given:
                patterns[root] = given
                places.add_folder(store, IndexedFolder(root, given))
    return find_media(roots, skip=store.folder, exclude=patterns)


def _not_found(store: Store, roots: list[Path], found: FoundFiles) -> set[int]:
    """The files that the walk should have met and did not, and those that matter most to users."""
    met = {os.fsencode(media.path) for media in found.files}
    return {*succession.referred_files(store)} | {
        number
        for root in roots
        for number, known in places.places_under(store, root).items()
        if not any(place.path in met for place in known)
    }


def _begin(
    store: Store, roots: list[Path], found: FoundFiles, plan: Plan, report: IndexReport
) -> None:
    """Record all that needs no decoding."""
    pending = {media.path for media in plan.new}
    with store.writing():
        for root in roots:
            failed = {problem.path for problem in places.failures(store, root)}
            places.drop_failures(store, failed - pending)
        for path, cause in found.unreadable.items():
            if os.path.lexists(path):
                places.add_failure(store, path, cause)
        if plan.known:
            writer.add_places(store, plan.known)
        for path in found.left_out:
            if places.knows(store, path):
                files.drop_placeless(store, places.forget(store, path))
    report.unchanged, report.recognised = plan.unchanged, len(plan.known)
    report.unsupported = dict(found.unsupported)
    report.problems += [Problem(path, cause, False) for path, cause in found.unreadable.items()]


def _add_pictures(
    store: Store,
    machines: _Machines,
    model: ModelChoice,
    new: _NewFiles,
    report: IndexReport,
    on_items: Callable[[], None],
) -> None:
    kept, progress = MODEL.get(store) if model is None else None, machines.progress
    with closing(machines.workers(kept.name if kept else model)) as workers:
        if kept and kept.identity != workers.model.identity:
            raise CotagError(
                f"{kept.name} no longer gives the embeddings that {store.folder} holds; to embed "
                "the whole library again, name it with --model"
            )
        report.provisional = reembedding.use_model(store, workers, progress)
        _add_new(store, workers, new, report, progress, on_items)
        reembedding.catch_up(store, workers, progress)


def _add_new(
    store: Store,
    workers: Workers,
    new: _NewFiles,
    report: IndexReport,
    progress: Progress,
    on_items: Callable[[], None],
) -> None:
    # Photos are quick, so they do not queue behind a long video.
    queue = sorted(new.plan.new, key=lambda media: media.kind != "photo")
    tracker = ProgressTracker(store, "Indexing", queue, progress)
    announced, due, written = 0, 0.0, set[MediaPath]()

    def write(outcomes: list[tuple[MediaPath, Outcome]]) -> None:
        nonlocal announced, due
        if outcomes := [each for each in outcomes if each[0] not in written]:
            with store.writing():
                for media, outcome in outcomes:
                    new.record(store, media, outcome, report)
            written.update(media for media, _ in outcomes)
        tracker.finish(media for media, _ in outcomes)
        if report.items > announced and time.monotonic() >= due:
            # If Ctrl-C cuts this call short, the last delivery must not repeat it.
            announced, due = report.items, math.inf
            on_items()
            due = time.monotonic() + ANNOUNCE_SECONDS

    analyse_in_order(workers, queue, tracker.on_share, write)
