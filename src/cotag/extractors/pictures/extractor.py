"""The work on one machine: decoder processes that feed one encoder."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from io import BytesIO

import numpy as np
from PIL import Image

from cotag.detectors.protocol import Detector
from cotag.extractors.decoders import DecoderError, Decoders, SpareDecoders
from cotag.extractors.pictures.encoder import Encoder
from cotag.extractors.pictures.evidence import (
    EXTRACTOR,
    VERSION,
    Analysis,
    Embedding,
    Failure,
    Item,
    Keyframe,
    ModelInfo,
    Outcome,
)
from cotag.extractors.pictures.reading import memory_needed, plan_stretches, read_media
from cotag.extractors.protocol import Checkpoint, SourceFile
from cotag.media.shots.stretches import WHOLE, Stretch
from cotag.media.walk import MediaPath

# Memory, not cores, limits the decoders: each is an interpreter, and holds whole frames.
MAX_DECODERS = 6
DECODING_BYTES = 700_000_000


class PictureExtractor:
    """Turns files into items. `width` threads calling `extract` at once keep all cores busy."""

    name, version, kinds = EXTRACTOR, VERSION, ("photo", "video")

    def __init__(self, detector: Detector, cores: int, spares: SpareDecoders | None = None) -> None:
        decoders = min(cores, MAX_DECODERS)
        self._side = detector.side
        self._decoders = Decoders(decoders, spares)
        # The first decoder starts while the model loads.
        self._decoders.warm_up(read_media.__module__)
        try:
            self.model = ModelInfo.of(detector)
        except BaseException:
            self._decoders.close()
            raise
        self._encoder = Encoder(detector, cores)
        self._memory = _Budget(DECODING_BYTES)
        self.width = decoders + self._encoder.appetite

    def stretches(self, media: MediaPath, most: int) -> list[Stretch]:
        """Up to `most` stretches of a video, whose outcomes `join` makes into the whole file's."""
        try:
            return self._decoders.run(plan_stretches, lambda _: None, media, most)
        except DecoderError:
            # Reading the file will report the fault.
            return [WHOLE]

    def extract(
        self,
        file: SourceFile,
        report: Callable[[Checkpoint[Outcome]], None],
        stretch: Stretch = WHOLE,
    ) -> Outcome:
        """Decode and embed a file. A fault of the file is returned; one of the detector raised."""
        media, items = file.media, list[Item]()
        vectors: list[Future[Embedding]] = []

        def receive(message: Keyframe | float) -> None:
            if isinstance(message, Keyframe):
                picture = message.picture
                items.append(message.item)
                submit = self._encoder.submit
                if picture is not None:
                    vectors.append(
                        vectors[picture] if isinstance(picture, int) else submit(picture)
                    )
            else:
                report(Checkpoint(message))

        try:
            needed = self._decoders.run(memory_needed, receive, media, self._side)
            with self._memory.holding(needed):
                description = self._decoders.run(read_media, receive, media, self._side, stretch)
        except DecoderError as error:
            return Failure(error.cause(media.path))
        return Analysis(description, items, [vector.result() for vector in vectors])

    def embed(self, thumbnails: Sequence[bytes]) -> list[Embedding]:
        """The embeddings of stored thumbnails."""
        pictures = (np.asarray(Image.open(BytesIO(jpeg))) for jpeg in thumbnails)
        vectors = [self._encoder.submit(picture) for picture in pictures]
        return [vector.result() for vector in vectors]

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
