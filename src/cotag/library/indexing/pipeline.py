"""One run of `index`, from paths to stored items."""

import math
import os
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

import joblib

from cotag.errors import CotagError
from cotag.library.indexing import reembedding, writer
from cotag.library.indexing.cluster import ClusterWorkers
from cotag.library.indexing.lock import indexing
from cotag.library.indexing.plan import Plan, make_plan
from cotag.library.indexing.results import Failure, Outcome
from cotag.library.indexing.tracker import Tracker
from cotag.library.indexing.workers import LocalWorkers, ModelChoice, Workers, analyse_in_order
from cotag.library.records import IndexReport, Problem
from cotag.library.store import Store
from cotag.media.walk import Found, MediaPath, canonical, find_media
from cotag.progress import Progress, silent

ANNOUNCE_SECONDS = 20


def index_files(
    store: Store,
    paths: Iterable[str | os.PathLike[str]],
    *,
    model: ModelChoice = None,
    device: str = "auto",
    scheduler: str | None = None,
    progress: Progress = silent,
    on_items: Callable[[], None] = lambda: None,
) -> IndexReport:
    """Add the new and changed media under some paths, after any other run has ended.

    Without `model`, a library keeps the one it has. `on_items` is called outside any transaction
    once the first items are stored, and then every `ANNOUNCE_SECONDS` while more arrive.
    """
    roots = [canonical(path) for path in paths]
    with indexing(store, progress):
        store.set_setting("activity", None)
        found = find_media(roots, skip=store.folder)
        plan = make_plan(store, found.files, progress)
        report = _begin(store, roots, found, plan)
        if model is None and not plan.new and not reembedding.returned_files(store):
            return report
        kept = store.setting("model") if model is None else None
        model = kept["name"] if kept else model
        with closing(_open_workers(model, device, scheduler, progress)) as workers:
            if kept and kept["identity"] != workers.model.identity:
                raise CotagError(
                    f"{model} no longer gives the embeddings that {store.folder} holds; to embed "
                    "the whole library again, name it with --model"
                )
            report.provisional = reembedding.use_model(store, workers, progress)
            _add_new(store, workers, plan, report, progress, on_items)
    return report


def _begin(store: Store, roots: list[Path], found: Found, plan: Plan) -> IndexReport:
    """Record all that needs no decoding."""
    with store.writing():
        writer.clear_failures(store, roots, {media.path for media in plan.new})
        for path, cause in found.unreadable.items():
            if os.path.lexists(path):
                writer.add_failure(store, path, cause)
        if plan.known:
            writer.add_places(store, plan.known)
    return IndexReport(
        unchanged=plan.unchanged,
        recognised=len(plan.known),
        unsupported=dict(found.unsupported),
        problems=[Problem(path, cause, False) for path, cause in found.unreadable.items()],
    )


def _open_workers(
    model: ModelChoice, device: str, scheduler: str | None, progress: Progress
) -> Workers:
    if scheduler:
        return ClusterWorkers(scheduler, model, device, progress)
    return LocalWorkers(model, device, joblib.cpu_count())


def _add_new(
    store: Store,
    workers: Workers,
    plan: Plan,
    report: IndexReport,
    progress: Progress,
    on_items: Callable[[], None],
) -> None:
    # Photos are quick, so they do not queue behind a long video.
    files = sorted(plan.new, key=lambda media: media.kind == "video")
    tracker = Tracker(store, "Indexing", files, progress)
    announced, due = 0, 0.0

    def write(outcomes: list[tuple[MediaPath, Outcome]]) -> None:
        nonlocal announced, due
        if outcomes:
            with store.writing():
                for media, outcome in outcomes:
                    _record(store, [media, *plan.new[media]], outcome, report)
        tracker.finish(media for media, _ in outcomes)
        if report.items > announced and time.monotonic() >= due:
            # If Ctrl-C cuts this call short, the last delivery must not repeat it.
            announced, due = report.items, math.inf
            on_items()
            due = time.monotonic() + ANNOUNCE_SECONDS

    analyse_in_order(workers, files, tracker.on_share, write)


def _record(store: Store, copies: list[MediaPath], outcome: Outcome, report: IndexReport) -> None:
    if isinstance(outcome, Failure):
        for media in copies:
            writer.add_failure(store, media.path, outcome.cause)
            report.problems.append(Problem(media.path, outcome.cause, False))
        return
    writer.add_file(store, copies, outcome)
    report.indexed += 1
    report.items += len(outcome.items)
    report.recognised += len(copies) - 1
    if damage := outcome.description.damage:
        report.problems.append(Problem(copies[0].path, damage, True))
