"""Workers on a Dask cluster. Each runs the analyser of one machine; only the client writes."""

import logging
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from cotag.arrays import Floats
from cotag.errors import CotagError
from cotag.library.indexing.analyser import Analyser
from cotag.library.indexing.results import Failure, Model, Outcome
from cotag.library.indexing.workers import ModelChoice, OnShare, detector_for
from cotag.media.walk import MediaPath
from cotag.progress import Progress

CONNECT_SECONDS = 10
WAITING = "Waiting for a worker to open the model"

_analysers: dict[tuple[str, str], Analyser] = {}
_opening = threading.Lock()


class ClusterWorkers:
    """The workers of a scheduler. They must see the files and the model at the same paths."""

    def __init__(self, address: str, model: ModelChoice, device: str, progress: Progress) -> None:
        try:
            from distributed import Client
            from distributed.utils import silence_logging_cmgr
        except ImportError:
            raise CotagError("a cluster needs Dask: install cotag with its `dask` extra") from None
        self._address = address
        if isinstance(model, str | Path) and Path(model).is_dir():
            model = Path(model).absolute()
        with ExitStack() as opened:
            # Dask logs a traceback for each of the faults that are explained here.
            opened.enter_context(silence_logging_cmgr(logging.CRITICAL))
            try:
                self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise CotagError(f"no Dask scheduler answers at {address}: {error}") from error
            opened.callback(self._client.close)
            progress(WAITING, 0, 1)
            with self._explained():
                self.model: Model = self._client.submit(_open, model, device, pure=False).result()
            progress(WAITING, 1, 1)
            self.width: int = sum(self._client.nthreads().values())
            self._opened = opened.pop_all()
        self._choice = (model, device, self.model.identity)

    def submit(self, media: MediaPath, on_share: OnShare) -> Future[Outcome]:
        from distributed import KilledWorker

        outcome = Future[Outcome]()

        def collect(task: Any) -> None:
            try:
                with self._explained():
                    outcome.set_result(task.result())
            except KilledWorker:
                outcome.set_result(Failure("every worker that tried it died"))
            except Exception as error:
                outcome.set_exception(error)

        with self._explained():
            self._client.submit(_analyse, *self._choice, media, pure=False).add_done_callback(
                collect
            )
        return outcome

    def embed(self, thumbnails: Sequence[bytes]) -> Floats:
        with self._explained():
            task = self._client.submit(_embed, *self._choice, thumbnails, pure=False)
            embeddings: Floats = task.result()
        return embeddings

    def close(self) -> None:
        self._opened.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from distributed.client import ClosedClientError

        try:
            yield
        except (CancelledError, ClosedClientError) as error:
            raise CotagError(
                f"the scheduler at {self._address} is gone; run again to index the rest"
            ) from error


def _open(model: ModelChoice, device: str) -> Model:
    return Model.of(detector_for(model, device))


def _analyse(model: ModelChoice, device: str, identity: str, media: MediaPath) -> Outcome:
    return _analyser(model, device, identity).analyse(media)


def _embed(model: ModelChoice, device: str, identity: str, thumbnails: Sequence[bytes]) -> Floats:
    return _analyser(model, device, identity).embed(thumbnails)


def _analyser(model: ModelChoice, device: str, identity: str) -> Analyser:
    """This worker's analyser, which its threads share and later runs reuse."""
    from distributed import get_worker

    with _opening:
        if (identity, device) not in _analysers:
            worker, detector = get_worker(), detector_for(model, device)
            if detector.identity != identity:
                raise CotagError(
                    f"the worker at {worker.address} opens {detector.name} as {detector.identity}, "
                    f"another as {identity}; give all workers the same cotag, model and device"
                )
            _analysers[identity, device] = Analyser(detector, worker.state.nthreads)
        return _analysers[identity, device]
