"""One copy of a detector, fed with the pictures of all files by a thread for each core."""

import queue
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress

import numpy as np

from cotag.arrays import Picture
from cotag.detectors.protocol import Detector, RegionEmbedder, item_vectors
from cotag.extractors.pictures.evidence import Embedding

STORED_TYPE = np.dtype("<f2")
MAX_THREADS = 24
# A detector that wants large batches runs on a GPU, which a few calls at a time keep busy.
MAX_PICTURES = 128
GATHER_SECONDS = 0.1
# Keyframes come in bursts, which should not hold up their decoder.
SPARE_PICTURES = 64

_Request = tuple[Picture, Future[Embedding]]


class Encoder:
    """Embeds pictures in batches. `appetite` pictures keep it busy; far more must wait."""

    def __init__(self, detector: Detector, cores: int) -> None:
        threads = min(cores, MAX_THREADS, max(2, MAX_PICTURES // detector.batch))
        self.appetite = 2 * threads * detector.batch
        self._detector = detector
        self._room = threading.Semaphore(self.appetite + SPARE_PICTURES)
        self._requests = queue.SimpleQueue[_Request | None]()
        self._gathering = threading.Lock()
        self._stopped = False
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(threads)]
        for thread in self._threads:
            thread.start()

    def submit(self, picture: Picture) -> Future[Embedding]:
        """A picture's embedding, in the form that is stored."""
        self._room.acquire()
        future = Future[Embedding]()
        future.add_done_callback(lambda _: self._room.release())
        self._requests.put((picture, future))
        return future

    def stop(self) -> None:
        """From now on, cancel pictures instead of embedding them."""
        self._stopped = True

    def close(self) -> None:
        """End the threads, once nothing submits any more."""
        self._requests.put(None)
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while batch := self._gather():
            pictures, futures = zip(*batch, strict=True)
            if self._stopped:
                for future in futures:
                    future.cancel()
                continue
            try:
                embeddings = self._embed(pictures)
            except Exception as error:
                for future in futures:
                    future.set_exception(error)
            else:
                for future, embedding in zip(futures, embeddings, strict=True):
                    future.set_result(embedding)

    def _embed(self, pictures: Sequence[Picture]) -> list[Embedding]:
        if isinstance(self._detector, RegionEmbedder):
            vectors, regions = self._detector.embed_with_regions(pictures)
        else:
            vectors, regions = item_vectors(self._detector, pictures), [b""] * len(pictures)
        halves = (vector.tobytes() for vector in vectors.astype(STORED_TYPE))
        return list(map(Embedding, halves, regions))

    def _gather(self) -> list[_Request]:
        """The next batch, as full as it gets in `GATHER_SECONDS`; empty once closed."""
        batch: list[_Request] = []
        with self._gathering, suppress(queue.Empty):
            request = self._requests.get()
            deadline = time.monotonic() + GATHER_SECONDS
            while request is not None:
                batch.append(request)
                if len(batch) == self._detector.batch:
                    return batch
                request = self._requests.get(timeout=max(deadline - time.monotonic(), 0))
            self._requests.put(None)
        return batch
