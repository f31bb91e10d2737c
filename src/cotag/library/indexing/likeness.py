"""Knowing a file by its pictures: whether two show the same, and at which times."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from typing import Self

import numpy as np
from PIL import Image

from cotag.arrays import Floats, Mask
from cotag.context.auto.columns import unit_rows
from cotag.extractors.pictures.evidence import Analysis, Item
from cotag.library.store import items
from cotag.library.store.database import Store
from cotag.library.store.settings import MODEL
from cotag.library.store.succession import TimeRange

SIDE = 32
IDENTICAL_LEVELS = 8
"""Turning a picture and saving it again moves no cell of its miniature further, out of 255."""
EDITED_CORRELATION = 0.95
EDITED_COSINE = {"photo": 0.92, "video": 0.85}
"""A video is allowed less, since trimming a shot moves its keyframe."""
SHIFTS_TRIED = 5
SAME_TIME = 0.02


@dataclass(frozen=True, eq=False)
class FilePictures:
    """A file's items with their embeddings. A sound has none; a trained model's are left out."""

    items: list[Item]
    vectors: list[bytes]

    @classmethod
    def stored(cls, store: Store, number: int) -> Self:
        held = items.items_of(store, number)
        vectors = [vector for _, vector in sorted(items.vectors(store, held).items())]
        return cls(list(held.values()), _comparable(store, vectors))

    @classmethod
    def found(cls, store: Store, analysis: Analysis) -> Self:
        return cls(analysis.items, _comparable(store, [e.vector for e in analysis.embeddings]))

    @cached_property
    def miniatures(self) -> Floats:
        """Items × `SIDE` × `SIDE` × 3."""
        return np.stack([miniature(item.thumbnail) for item in self.items])

    @cached_property
    def unit_vectors(self) -> Floats:
        """Items × dimensions."""
        return unit_rows(np.array([np.frombuffer(v, "<f2") for v in self.vectors], np.float32))

    @cached_property
    def times(self) -> Floats:
        """The starts and the ends of the items; a photo lasts from 0 to 1."""
        return np.array([(item.start or 0, item.end or 1) for item in self.items], float).T

    @property
    def kind(self) -> str:
        return "photo" if self.items[0].start is None else "video"


def miniature(thumbnail: bytes) -> Floats:
    """A thumbnail as `SIDE` × `SIDE` × 3, whatever its shape."""
    image = Image.open(BytesIO(thumbnail)).convert("RGB")
    return np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float32)


def orientations(miniatures: Floats) -> list[Floats]:
    """Some miniatures in each of EXIF's eight orientations."""
    turned = [np.rot90(miniatures, turns, axes=(-3, -2)) for turns in range(4)]
    return turned + [each[..., ::-1, :] for each in turned]


def identical(first: Floats, second: Floats) -> bool:
    """Whether two miniatures are of one picture, perhaps turned or saved again."""
    return any(abs(each - second).max() <= IDENTICAL_LEVELS for each in orientations(first))


def alike(old: FilePictures, new: FilePictures) -> Mask:
    """Old items × new items: whether one could be an edit or another moment of the other."""
    flat = _patterns(new.miniatures)
    turned = (_patterns(each) @ flat.T for each in orientations(old.miniatures))
    similar: Mask = np.max(list(turned), axis=0) >= EDITED_CORRELATION
    if old.vectors and new.vectors and len(old.vectors[0]) == len(new.vectors[0]):
        cosines = old.unit_vectors @ new.unit_vectors.T
        similar |= cosines >= min(EDITED_COSINE[old.kind], EDITED_COSINE[new.kind])
    return similar


@dataclass(frozen=True, eq=False)
class Alignment:
    """What an edit left of a file: its `kept` items now come `shift` seconds earlier."""

    old: FilePictures
    length: float
    shift: float
    kept: Mask

    @classmethod
    def of(cls, old: FilePictures, new: FilePictures) -> Self:
        similar = alike(old, new) & (old.kind == new.kind)
        (starts, ends), (new_starts, new_ends) = old.times, new.times

        def shared(shift: float) -> Floats:
            """The seconds that each old item has in common with each new one."""
            first = np.maximum.outer(starts - shift, new_starts)
            seconds: Floats = np.maximum(np.minimum.outer(ends - shift, new_ends) - first, 0)
            return seconds

        before, after = np.nonzero(similar)
        gaps = np.append(starts[before] - new_starts[after], ends[before] - new_ends[after])
        common = Counter(gaps.round(3).tolist()).most_common(SHIFTS_TRIED)
        # A lone shot that got shorter may have lost either end; most often it is the tail.
        shift = max(
            [0.0, *(gap for gap, _ in common)],
            key=lambda gap: (shared(gap) * similar).sum() - SAME_TIME * bool(gap),
        )
        overlaps = shared(shift) > SAME_TIME
        kept = np.asarray((overlaps & similar).any(axis=1))
        remaining = np.flatnonzero(overlaps.any(axis=1))
        if kept.sum() >= max(len(remaining) / 2, 1):
            # A trim may have taken the keyframes of the outermost items.
            cut = (starts - shift < -SAME_TIME) | (ends - shift > new_ends[-1] + SAME_TIME)
            kept[remaining] |= cut[remaining]
        return cls(old, float(new_ends[-1]), shift, kept)

    def follow(self, times: TimeRange) -> TimeRange | None:
        """Where a range of the old file lies in the new one, if most of what is left is kept."""
        start, end = times
        if start is None or end is None:
            return times if self.kept.all() else None
        start, end = max(start, self.shift), min(end, self.shift + self.length)
        starts, ends = self.old.times
        seconds = np.maximum(np.minimum(ends, end) - np.maximum(starts, start), 0)
        if end - start <= SAME_TIME or seconds @ self.kept < (end - start) / 2:
            return None
        return start - self.shift, end - self.shift


def _comparable(store: Store, vectors: list[bytes]) -> list[bytes]:
    model = MODEL.get(store)
    return [] if model and model.lexicon else vectors


def _patterns(miniatures: Floats) -> Floats:
    """A unit vector for each miniature, such that the product of two is their correlation."""
    rows = miniatures.reshape(len(miniatures), -1)
    means = rows.mean(axis=1, keepdims=True)
    # With its mean as one more value, a flat picture is like itself and no other.
    return unit_rows(np.hstack([rows - means, means - 127.5]))
