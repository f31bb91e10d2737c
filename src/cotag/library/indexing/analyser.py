"""The work on one machine: decoder processes that feed one encoder."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from io import BytesIO

import numpy as np
from PIL import Image

from cotag.arrays import Floats
from cotag.detectors.protocol import Detector
from cotag.library.indexing.decoders import DecoderError, Decoders
from cotag.library.indexing.encoder import Encoder
from cotag.library.indexing.reading import memory_needed, read_media
from cotag.library.indexing.results import Analysis, Failure, Item, Keyframe, Model, Outcome
from cotag.media.walk import MediaPath

# Memory, not cores, limits the decoders: each is an interpreter, and holds whole frames.
MAX_DECODERS = 6
DECODING_BYTES = 700_000_000


class Analyser:
    """Turns files into items. `width` threads calling `analyse` at once keep all cores busy."""

    def __init__(self, detector: Detector, cores: int) -> None:
        decoders = min(cores, MAX_DECODERS)
        self.model = Model.of(detector)
        self._side = detector.side
        self._decoders = Decoders(decoders)
        self._encoder = Encoder(detector, cores)
        self._memory = _Budget(DECODING_BYTES)
        self.width = decoders + self._encoder.appetite

    def analyse(
        self, media: MediaPath, on_share: Callable[[float], None] = lambda share: None
    ) -> Outcome:
        """Decode and embed a file. A fault of the file is returned; one of the detector raised."""
        items: list[Item] = []
        vectors: list[Future[Floats]] = []

        def receive(message: Keyframe | float) -> None:
            if isinstance(message, Keyframe):
                picture = message.picture
                items.append(message.item)
                submit = self._encoder.submit
                vectors.append(vectors[picture] if isinstance(picture, int) else submit(picture))
            else:
                on_share(message)

        try:
            needed = self._decoders.run(memory_needed, receive, media, self._side)
            with self._memory.holding(needed):
                description = self._decoders.run(read_media, receive, media, self._side)
        except DecoderError as error:
            return Failure(str(error).removeprefix(os.fspath(media.path)).lstrip(":, "))
        return Analysis(description, items, np.stack([vector.result() for vector in vectors]))

    def embed(self, thumbnails: Sequence[bytes]) -> Floats:
        """The embeddings of stored thumbnails."""
        pictures = (np.asarray(Image.open(BytesIO(jpeg))) for jpeg in thumbnails)
        vectors = [self._encoder.submit(picture) for picture in pictures]
        return np.stack([vector.result() for vector in vectors])

    def stop(self) -> None:
        """Make the calls in progress end soon."""
        self._encoder.stop()
        self._decoders.close()

    def close(self) -> None:
        """Free what is left, once no call is in progress."""
        self._encoder.close()


class _Budget:
    """A sum that holders share, in order of arrival. One that needs more than all gets all."""

    def __init__(self, total: int) -> None:
        self._total = self._left = total
        self._queue = threading.Lock()
        self._changed = threading.Condition()

    @contextmanager
    def holding(self, amount: int) -> Iterator[None]:
        amount = min(amount, self._total)
        with self._queue, self._changed:
            self._changed.wait_for(lambda: self._left >= amount)
            self._left -= amount
        try:
            yield
        finally:
            with self._changed:
                self._left += amount
                self._changed.notify()
