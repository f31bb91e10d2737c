"""Workers on a Dask cluster. Each does the work of one machine; only the client writes."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial, reduce
from pathlib import Path
from typing import Any

from cotag.errors import CotagError
from cotag.extractors.decoders import DecoderError
from cotag.extractors.pictures.evidence import Embedding, Failure, ModelInfo, Outcome, join
from cotag.extractors.protocol import Checkpoint, PortableExtractor, SourceFile
from cotag.library.indexing.workers import (
    LocalReaders,
    LocalWorkers,
    ModelChoice,
    OnCheckpoint,
    OnShare,
    detector_for,
)
from cotag.media.shots.stretches import WHOLE, Stretch
from cotag.media.walk import MediaPath
from cotag.progress import Progress

CONNECT_SECONDS = 10
WAITING = "Waiting for a worker to open the model"
KILLED = "every worker that tried it died"
PHOTOS_PER_TASK = 32
"""Dask handles a few hundred tasks a second, so photos share them."""
GATHER_SECONDS = 0.05
# A smaller video is not worth asking for its length.
DIVIDED_BYTES = 10_000_000
STRETCHES_PER_WORKER = 2

_opened: dict[object, Any] = {}
_opening = threading.Lock()


class _Scheduler:
    """A connection to a scheduler, made once a worker has run `first`."""

    def __init__(self, address: str, first: Callable[[], Any], progress: Progress) -> None:
        try:
            from distributed import Client
            from distributed.utils import silence_logging_cmgr
        except ImportError:
            raise CotagError("a cluster needs Dask: install cotag with its `dask` extra") from None
        self._address = address
        with ExitStack() as opened:
            # Dask logs a traceback for each of the faults that are explained here.
            opened.enter_context(silence_logging_cmgr(logging.CRITICAL))
            try:
                self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise CotagError(f"no Dask scheduler answers at {address}: {error}") from error
            opened.callback(self._client.close)
            progress(WAITING, 0, 1)
            self.answer = self.call(first)
            progress(WAITING, 1, 1)
            threads = self._client.nthreads().values()
            self.workers, self.threads = len(threads), int(sum(threads))
            self.close = opened.pop_all().close

    def call(self, work: Callable[[], Any]) -> Any:
        """Run a function on a worker, and wait for it."""
        with self._explained():
            return self._client.submit(work, pure=False).result()

    def start(
        self, work: Callable[[], Any], futures: Sequence[Future[Any]], results: Callable[[Any], Any]
    ) -> None:
        """Run a function, and finish `futures` with `results` of its value, or of None if it kills
        every worker that tries it."""
        from distributed import KilledWorker

        def collect(task: Any) -> None:
            try:
                with self._explained():
                    killed = isinstance(task.exception(), KilledWorker)
                    values = results(None if killed else task.result())
            except Exception as error:
                for future in futures:
                    future.set_exception(error)
            else:
                for future, value in zip(futures, values, strict=True):
                    future.set_result(value)

        with self._explained():
            self._client.submit(work, pure=False).add_done_callback(collect)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from distributed.client import ClosedClientError

        try:
            yield
        except (CancelledError, ClosedClientError) as error:
            raise CotagError(
                f"the scheduler at {self._address} is gone; run again to index the rest"
            ) from error


class ClusterWorkers:
    """The workers of a scheduler. They must see the files and the model at the same paths."""

    def __init__(self, address: str, model: ModelChoice, device: str, progress: Progress) -> None:
        if isinstance(model, str | Path) and Path(model).is_dir():
            model = Path(model).absolute()
        self._scheduler = _Scheduler(address, partial(_describe, model, device), progress)
        self.model: ModelInfo = self._scheduler.answer
        self.width = self._scheduler.threads * PHOTOS_PER_TASK
        self._choice = (model, device, self.model.identity)
        self._gathered: dict[Future[Outcome], MediaPath] = {}
        self._gathering = threading.RLock()
        self._dividing = ThreadPoolExecutor(self._scheduler.threads)

    def submit(self, media: MediaPath, on_share: OnShare) -> Future[Outcome]:
        if media.kind == "video" and media.size >= DIVIDED_BYTES and self._scheduler.workers > 1:
            return self._dividing.submit(self._in_stretches, media)
        outcome = Future[Outcome]()
        with self._gathering:
            self._gathered[outcome] = media
            if media.kind != "photo" or len(self._gathered) == PHOTOS_PER_TASK:
                self._send()
            elif len(self._gathered) == 1:
                threading.Timer(GATHER_SECONDS, self._send).start()
        return outcome

    def embed(self, thumbnails: Sequence[bytes]) -> list[Embedding]:
        return list(self._scheduler.call(partial(_embed, *self._choice, thumbnails)))

    def close(self) -> None:
        self._dividing.shutdown(wait=False, cancel_futures=True)
        self._scheduler.close()

    def _in_stretches(self, media: MediaPath) -> Outcome:
        """Share one long video among the workers."""

        def start(work: Callable[[], Any], if_killed: object) -> Future[Any]:
            future = Future[Any]()
            self._scheduler.start(work, [future], lambda value: [value or if_killed])
            return future

        most = STRETCHES_PER_WORKER * self._scheduler.workers
        stretches = start(partial(_stretches, *self._choice, media, most), [WHOLE]).result()
        read = partial(_analyse_stretch, *self._choice, media)
        jobs = [start(partial(read, stretch), Failure(KILLED)) for stretch in stretches]
        outcomes: list[Outcome] = [job.result() for job in jobs]
        return reduce(join, outcomes)

    def _send(self) -> None:
        with self._gathering:
            futures, files = list(self._gathered), list(self._gathered.values())
            self._gathered = {}
        try:
            if files:
                work = partial(_analyse, *self._choice, files)
                killed = [Failure(KILLED)] * len(files)
                self._scheduler.start(work, futures, lambda outcomes: outcomes or killed)
        except CotagError as error:
            for future in futures:
                future.set_exception(error)


class ClusterReaders:
    """The workers of a scheduler. A file's checkpoints arrive when all of it is read."""

    def __init__(self, address: str, extractor: PortableExtractor[Any], progress: Progress) -> None:
        self._scheduler = _Scheduler(address, extractor.prepare, progress)
        self.width, self._extractor = self._scheduler.threads, extractor

    def submit(self, file: SourceFile, on_checkpoint: OnCheckpoint) -> Future[Any]:
        def results(answer: tuple[list[Checkpoint[Any]], Any] | None) -> list[Any]:
            checkpoints, evidence = answer or ([], DecoderError(KILLED))
            for checkpoint in checkpoints:
                on_checkpoint(checkpoint)
            return [evidence]

        future = Future[Any]()
        self._scheduler.start(partial(_extract, self._extractor, file), [future], results)
        return future

    def close(self) -> None:
        self._scheduler.close()


def _describe(model: ModelChoice, device: str) -> ModelInfo:
    return ModelInfo.of(detector_for(model, device))


def _analyse(
    model: ModelChoice, device: str, identity: str, files: Sequence[MediaPath]
) -> list[Outcome]:
    workers = _workers(model, device, identity)
    return [job.result() for job in [workers.submit(media, lambda *_: None) for media in files]]


def _stretches(
    model: ModelChoice, device: str, identity: str, media: MediaPath, most: int
) -> list[Stretch]:
    return _workers(model, device, identity).stretches(media, most)


def _analyse_stretch(
    model: ModelChoice, device: str, identity: str, media: MediaPath, stretch: Stretch
) -> Outcome:
    return _workers(model, device, identity).submit(media, lambda *_: None, stretch).result()


def _embed(
    model: ModelChoice, device: str, identity: str, thumbnails: Sequence[bytes]
) -> list[Embedding]:
    return _workers(model, device, identity).embed(thumbnails)


def _extract(
    extractor: PortableExtractor[Any], file: SourceFile
) -> tuple[list[Checkpoint[Any]], Any]:
    checkpoints: list[Checkpoint[Any]] = []
    readers = _shared(extractor, partial(LocalReaders, extractor))
    return checkpoints, readers.submit(file, checkpoints.append).result()


def _workers(model: ModelChoice, device: str, identity: str) -> LocalWorkers:
    workers: LocalWorkers = _shared((identity, device), partial(LocalWorkers, model, device))
    if workers.model.identity != identity:
        raise CotagError(
            f"one worker opens {workers.model.name} as {workers.model.identity}, another as "
            f"{identity}; give all workers the same cotag, model and device"
        )
    return workers


def _shared(key: object, make: Callable[[int], Any]) -> Any:
    """What this worker made, from its number of threads, for all of them and for later runs."""
    from distributed import get_worker

    with _opening:
        if key not in _opened:
            _opened[key] = make(get_worker().state.nthreads)
        return _opened[key]
