"""Who reads files: this machine's cores, or a cluster behind the same protocols."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, Protocol, TypeVar

from cotag import models
from cotag.detectors.protocol import Detector
from cotag.extractors.decoders import DecoderError, Decoders, Send, SpareDecoders
from cotag.extractors.pictures.evidence import Embedding, ModelInfo, Outcome
from cotag.extractors.pictures.extractor import PictureExtractor
from cotag.extractors.protocol import Checkpoint, PortableExtractor, SourceFile
from cotag.media.shots.stretches import WHOLE, Stretch
from cotag.media.walk import MediaPath

Job = TypeVar("Job")
Result = TypeVar("Result")
ModelChoice = Detector | str | Path | None
OnShare = Callable[[MediaPath, float], None]
OnCheckpoint = Callable[[Checkpoint[Any]], None]

TICK_SECONDS = 0.25
# Files handed out ahead of the oldest unfinished one: enough to work on past a slow file.
MIN_WINDOW = 256
WINDOW_PER_WORKER = 4


class Workers(Protocol):
    """Runs the picture extractor, with one model."""

    @property
    def model(self) -> ModelInfo: ...

    @property
    def width(self) -> int:
        """How many files can be worked on at once."""

    def submit(self, media: MediaPath, on_share: OnShare) -> Future[Outcome]:
        """Analyse a file, telling `on_share` how much of it is decoded where that is known."""

    def embed(self, thumbnails: Sequence[bytes]) -> list[Embedding]: ...

    def close(self) -> None:
        """Abandon the work in progress."""


class Readers(Protocol):
    """Runs one of the further extractors."""

    @property
    def width(self) -> int:
        """How many files can be worked on at once."""

    def submit(self, file: SourceFile, on_checkpoint: OnCheckpoint) -> Future[Any]:
        """A file's evidence, or the `DecoderError` that says why it has none."""

    def close(self) -> None:
        """Abandon the work in progress."""


def detector_for(model: ModelChoice, device: str) -> Detector:
    """A detector as it is, or opened by its name."""
    return models.open_detector(model, device) if isinstance(model, str | Path | None) else model


class LocalWorkers:
    """The cores of this machine."""

    def __init__(
        self, model: ModelChoice, device: str, cores: int, spares: SpareDecoders | None = None
    ) -> None:
        self._extractor = PictureExtractor(detector_for(model, device), cores, spares)
        self.model, self.width = self._extractor.model, self._extractor.width
        self._threads = ThreadPoolExecutor(self.width)

    def submit(
        self, media: MediaPath, on_share: OnShare, stretch: Stretch = WHOLE
    ) -> Future[Outcome]:
        extract = self._extractor.extract
        return self._threads.submit(
            extract, SourceFile(media), lambda at: on_share(media, at.share), stretch
        )

    def stretches(self, media: MediaPath, most: int) -> list[Stretch]:
        """Up to `most` stretches of a video, which `submit` takes one at a time."""
        return self._extractor.stretches(media, most)

    def embed(self, thumbnails: Sequence[bytes]) -> list[Embedding]:
        return self._extractor.embed(thumbnails)

    def close(self) -> None:
        self._extractor.stop()
        self._threads.shutdown(cancel_futures=True)
        self._extractor.close()


class LocalReaders:
    """Processes on this machine, so that a file that crashes or hangs one costs only itself."""

    def __init__(
        self, extractor: PortableExtractor[Any], cores: int, spares: SpareDecoders | None = None
    ) -> None:
        extractor.prepare()
        processes = extractor.processes(cores)
        self.width, self._extractor = max(processes, 1), extractor
        self._decoders = Decoders(processes, spares) if processes else None
        self._threads = ThreadPoolExecutor(self.width)

    def submit(self, file: SourceFile, on_checkpoint: OnCheckpoint) -> Future[Any]:
        return self._threads.submit(self._read, file, on_checkpoint)

    def close(self) -> None:
        if self._decoders:
            self._decoders.close()
        self._threads.shutdown(cancel_futures=True)

    def _read(self, file: SourceFile, on_checkpoint: OnCheckpoint) -> Any:
        if not self._decoders:
            return self._extractor.extract(file, on_checkpoint)
        try:
            return self._decoders.run(_extract, on_checkpoint, self._extractor, file)
        except DecoderError as error:
            return error


def _extract(send: Send, extractor: PortableExtractor[Any], file: SourceFile) -> Any:
    return extractor.extract(file, send)


def analyse_in_order(
    workers: Workers,
    files: Iterable[MediaPath],
    on_share: OnShare,
    deliver: Callable[[list[tuple[MediaPath, Outcome]]], None],
) -> None:
    """`in_order` for the pictures of some files."""
    in_order(files, lambda media: workers.submit(media, on_share), workers.width, deliver)


def in_order(
    jobs: Iterable[Job],
    submit: Callable[[Job], Future[Result]],
    width: int,
    deliver: Callable[[list[tuple[Job, Result]]], None],
) -> None:
    """Deliver results in the order of `jobs`, whatever the workers' timing.

    `deliver` is called every tick, perhaps with nothing. On Ctrl-C it gets all that is finished,
    which may repeat its last results.
    """
    window = max(MIN_WINDOW, WINDOW_PER_WORKER * width)
    waiting = deque(jobs)
    running = deque[tuple[Job, Future[Result]]]()
    try:
        while waiting or running:
            while waiting and len(running) < window:
                job = waiting.popleft()
                running.append((job, submit(job)))
            # Results gather for a tick, to share a transaction, unless the window would run dry.
            wait([future for _, future in list(running)[: window // 2]], TICK_SECONDS)
            ready: list[tuple[Job, Result]] = []
            for job, future in running:
                if not future.done() or (ready and future.exception()):
                    break
                ready.append((job, future.result()))
            deliver(ready)
            for _ in ready:
                running.popleft()
    except KeyboardInterrupt:
        deliver([(job, f.result()) for job, f in running if f.done() and not f.exception()])
        raise
