"""Who analyses files: this machine's cores, or a cluster behind the same protocol."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Protocol

from cotag import models
from cotag.arrays import Floats
from cotag.detectors.protocol import Detector
from cotag.library.indexing.analyser import Analyser
from cotag.library.indexing.results import Model, Outcome
from cotag.media.walk import MediaPath

ModelChoice = Detector | str | Path | None
OnShare = Callable[[MediaPath, float], None]

TICK_SECONDS = 0.25
# Files handed out ahead of the oldest unfinished one: enough to work on past a slow file.
MIN_WINDOW = 256
WINDOW_PER_WORKER = 4


class Workers(Protocol):
    @property
    def model(self) -> Model: ...

    @property
    def width(self) -> int:
        """How many files can be worked on at once."""

    def submit(self, media: MediaPath, on_share: OnShare) -> Future[Outcome]:
        """Analyse a file, telling `on_share` how much of it is decoded where that is known."""

    def embed(self, thumbnails: Sequence[bytes]) -> Floats: ...

    def close(self) -> None:
        """Abandon the work in progress."""


def detector_for(model: ModelChoice, device: str) -> Detector:
    """A detector as it is, or opened by its name."""
    return models.open_detector(model, device) if isinstance(model, str | Path | None) else model


class LocalWorkers:
    """The cores of this machine."""

    def __init__(self, model: ModelChoice, device: str, cores: int) -> None:
        self._analyser = Analyser(detector_for(model, device), cores)
        self.model, self.width = self._analyser.model, self._analyser.width
        self._threads = ThreadPoolExecutor(self.width)

    def submit(self, media: MediaPath, on_share: OnShare) -> Future[Outcome]:
        return self._threads.submit(self._analyser.analyse, media, lambda s: on_share(media, s))

    def embed(self, thumbnails: Sequence[bytes]) -> Floats:
        return self._analyser.embed(thumbnails)

    def close(self) -> None:
        self._analyser.stop()
        self._threads.shutdown(cancel_futures=True)
        self._analyser.close()


def analyse_in_order(
    workers: Workers,
    files: Iterable[MediaPath],
    on_share: OnShare,
    deliver: Callable[[list[tuple[MediaPath, Outcome]]], None],
) -> None:
    """Deliver outcomes in the order of `files`, whatever the workers' timing.

    `deliver` is called every tick, perhaps with nothing. On Ctrl-C it gets all that is finished,
    which may repeat its last outcomes.
    """
    window = max(MIN_WINDOW, WINDOW_PER_WORKER * workers.width)
    waiting = deque(files)
    running = deque[tuple[MediaPath, Future[Outcome]]]()
    try:
        while waiting or running:
            while waiting and len(running) < window:
                media = waiting.popleft()
                running.append((media, workers.submit(media, on_share)))
            # Outcomes gather for a tick, to share a transaction, unless the window would run dry.
            wait([future for _, future in list(running)[: window // 2]], TICK_SECONDS)
            ready: list[tuple[MediaPath, Outcome]] = []
            for media, future in running:
                if not future.done() or (ready and future.exception()):
                    break
                ready.append((media, future.result()))
            deliver(ready)
            for _ in ready:
                running.popleft()
    except KeyboardInterrupt:
        deliver([(m, f.result()) for m, f in running if f.done() and not f.exception()])
        raise
