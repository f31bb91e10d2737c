"""Running an extractor on the files that it has not seen, or not as they are now."""

import os
import queue
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from cotag.errors import CotagError
from cotag.extractors.decoders import DecoderError
from cotag.extractors.protocol import Checkpoint, PortableExtractor, SourceFile
from cotag.library.indexing.tracker import ProgressTracker
from cotag.library.indexing.workers import Readers, in_order
from cotag.library.records import IndexReport, Problem
from cotag.library.store import extractions, files, items
from cotag.library.store.database import Store
from cotag.library.store.extractions import Extraction
from cotag.library.store.places import Place, places_of
from cotag.media.walk import MediaPath
from cotag.names import as_utf8
from cotag.progress import Progress

Evidence = TypeVar("Evidence")


@dataclass(frozen=True)
class Stage(Generic[Evidence]):
    """An extractor, with the functions that add to and delete its evidence of a file."""

    title: str
    """What its progress bar says, such as "Transcribing"."""
    extractor: PortableExtractor[Evidence]
    save: Callable[[Store, int, Evidence], None]
    clear: Callable[[Store, int], None]
    costly: bool = False
    """Worth sending to a cluster."""
    spared: Callable[[Store, Iterable[int]], Iterable[int]] = lambda store, numbers: ()
    """Those of some files in which there is nothing to find, so that no model is fetched."""


@dataclass(frozen=True)
class _Task:
    number: int
    file: SourceFile
    stamp: str


def source_files(store: Store, places: Mapping[int, Sequence[Place]]) -> dict[int, SourceFile]:
    """Some files by their numbers, each at the first of its places."""
    sources = {}
    for number, kind in files.kinds(store, places).items():
        copies = tuple((Path(os.fsdecode(place.path)), place.name) for place in places[number])
        first = places[number][0]
        media = MediaPath(*copies[0], kind, first.size, first.modified_ns)
        sources[number] = SourceFile(media, copies)
    return sources


def readable(store: Store, numbers: Sequence[int]) -> dict[int, MediaPath]:
    """Those of some files that lie somewhere as they were indexed, each at such a place."""
    unchanged = {
        number: [place]
        for number, known in places_of(store, numbers).items()
        if (place := next((place for place in known if place.state()[1]), None))
    }
    return {number: file.media for number, file in source_files(store, unchanged).items()}


def run_stage(
    store: Store,
    stage: Stage[Any],
    walked: Mapping[int, SourceFile],
    open_readers: Callable[[Stage[Any]], Readers],
    report: IndexReport,
    progress: Progress,
) -> None:
    """Extract from all files that lack this stage, and from those `walked` whose stamp changed."""
    name = stage.extractor.name
    tasks = _tasks(store, stage.extractor, walked)
    if spared := set(stage.spared(store, [task.number for task in tasks])):
        with store.writing():
            for task in (task for task in tasks if task.number in spared):
                done = Extraction(stage.extractor.version, task.stamp)
                extractions.record(store, name, task.number, done)
    if not (tasks := [task for task in tasks if task.number not in spared]):
        return
    try:
        readers = open_readers(stage)
    except CotagError as error:
        report.waiting[name] = str(error)
        return
    with closing(readers):
        _Run(store, stage, tasks, report, progress).through(readers)


def _tasks(
    store: Store, extractor: PortableExtractor[Any], walked: Mapping[int, SourceFile]
) -> list[_Task]:
    missing = extractions.missing(store, extractor.name, extractor.version, extractor.kinds)
    sources = {n: file for n, file in walked.items() if file.media.kind in extractor.kinds}
    sources |= source_files(store, places_of(store, set(missing) - set(walked)))
    stamps = dict(zip(sources, extractor.stamps(list(sources.values())), strict=True))
    seen = extractions.recorded(store, extractor.name, sources)
    due = sorted(
        {*missing, *(n for n, done in seen.items() if done.stamp != stamps[n])} & {*stamps}
    )
    # An extractor that opens no file serves the offline ones too.
    at = readable(store, due) if extractor.processes(1) else {n: sources[n].media for n in due}

    def task(number: int) -> _Task:
        done = seen.get(number)
        same = done and (done.version, done.stamp) == (extractor.version, stamps[number])
        resume_at = (done.resume_at or 0.0) if done and same else 0.0
        file = replace(sources[number], media=at[number], resume_at=resume_at)
        return _Task(number, file, stamps[number])

    return [task(number) for number in due if number in at]


class _Run:
    """One stage at work. Readers' threads queue checkpoints, and this thread alone writes."""

    def __init__(
        self,
        store: Store,
        stage: Stage[Any],
        tasks: list[_Task],
        report: IndexReport,
        progress: Progress,
    ) -> None:
        self._store, self._stage, self._tasks, self._report = store, stage, tasks, report
        self._tracker = ProgressTracker(
            store, stage.title, [task.file.media for task in tasks], progress
        )
        self._checkpoints = queue.SimpleQueue[tuple[_Task, Checkpoint[Any]]]()
        self._covered = {task.number: task.file.resume_at for task in tasks if task.file.resume_at}
        self._finished = set[int]()

    def through(self, readers: Readers) -> None:
        in_order(self._tasks, partial(self._submit, readers), readers.width, self._write)

    def _submit(self, readers: Readers, task: _Task) -> Future[Any]:
        def on_checkpoint(checkpoint: Checkpoint[Any]) -> None:
            self._tracker.on_share(task.file.media, checkpoint.share)
            if checkpoint.evidence is not None:
                self._checkpoints.put((task, checkpoint))

        file = task.file
        if file.media.kind != "photo":
            times = items.times_of(self._store, task.number)
            file = replace(file, items=times, duration=files.duration(self._store, task.number))
        return readers.submit(file, on_checkpoint)

    def _write(self, outcomes: list[tuple[_Task, Any]]) -> None:
        outcomes = [each for each in outcomes if each[0].number not in self._finished]
        if (checkpoints := list(self._arrived())) or outcomes:
            with self._store.writing():
                for task, checkpoint in checkpoints:
                    self._save(task, checkpoint.evidence, checkpoint.until)
                for task, outcome in outcomes:
                    self._finish(task, outcome)
        self._tracker.finish(task.file.media for task, _ in outcomes)

    def _arrived(self) -> Iterator[tuple[_Task, Checkpoint[Any]]]:
        while not self._checkpoints.empty():
            yield self._checkpoints.get()

    def _finish(self, task: _Task, outcome: Any) -> None:
        name, path = self._stage.extractor.name, task.file.media.path
        self._finished.add(task.number)
        if isinstance(outcome, DecoderError):
            cause = as_utf8(outcome.cause(path))
            self._record(task, self._covered.get(task.number), cause)
            self._report.problems.append(Problem(path, f"{name}: {cause}", True))
        else:
            self._save(task, outcome, None)
            self._report.extracted[name] = self._report.extracted.get(name, 0) + 1

    def _save(self, task: _Task, evidence: Any, until: float | None) -> None:
        if self._record(task, until):
            if task.number not in self._covered:
                self._stage.clear(self._store, task.number)
            self._stage.save(self._store, task.number, evidence)
            self._covered[task.number] = until or 0.0

    def _record(self, task: _Task, until: float | None, failure: str | None = None) -> bool:
        extractor = self._stage.extractor
        extraction = Extraction(extractor.version, task.stamp, until, failure)
        return extractions.record(self._store, extractor.name, task.number, extraction)
