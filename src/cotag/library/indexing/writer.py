"""Putting files into the library, where an edited file succeeds the one that it was.

Each function joins the caller's transaction.
"""

import functools
import itertools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from cotag.arrays import Floats
from cotag.extractors.pictures.evidence import EXTRACTOR, VERSION, Analysis
from cotag.library.indexing.likeness import (
    IDENTICAL_LEVELS,
    Alignment,
    FilePictures,
    identical,
    miniature,
)
from cotag.library.store import extractions, files, items, places, succession
from cotag.library.store.database import Store
from cotag.library.store.extractions import Extraction
from cotag.library.store.places import Place
from cotag.media.walk import MediaPath
from cotag.names import as_utf8


class VanishedFiles:
    """Those of some files that are gone from a disk that is there. They may have been renamed."""

    def __init__(self, store: Store, candidates: Callable[[], Iterable[int]]) -> None:
        self._store, self._candidates = store, candidates

    def take(self, analysis: Analysis) -> int | None:
        """The one that begins with the same picture as a new file and agrees with it throughout."""
        if not self._firsts:
            return None
        new = FilePictures.found(self._store, analysis)
        first, numbers = new.miniatures[0], list(self._firsts)
        distances = abs(self._colours - first.mean(axis=(0, 1))).max(axis=1)
        for near in np.argsort(distances)[: (distances <= IDENTICAL_LEVELS / 4).sum()]:
            number = numbers[int(near)]
            if identical(self._firsts[number], first) and files.kinds(self._store, [number]):
                alignment = Alignment.of(FilePictures.stored(self._store, number), new)
                if alignment.follow((new.items[0].start, new.items[-1].end)):
                    return number
        return None

    @functools.cached_property
    def _firsts(self) -> dict[int, Floats]:
        is_mounted = functools.cache(places.is_mounted)
        gone = [
            number
            for number, known in places.places_of(self._store, self._candidates()).items()
            if all(is_mounted(place.disk) and not place.state()[0] for place in known)
        ]
        thumbnails = items.first_thumbnails(self._store, gone)
        return {number: miniature(jpeg).astype(np.float16) for number, jpeg in thumbnails.items()}

    @functools.cached_property
    def _colours(self) -> Floats:
        return np.array([first.mean((0, 1), np.float32) for first in self._firsts.values()])


def add_file(
    store: Store,
    copies: Sequence[MediaPath],
    analysis: Analysis,
    vanished: VanishedFiles | None = None,
) -> None:
    """Store a file, found at one or more paths, with all its items.

    It succeeds the files that lay at these paths, or else a vanished one with the same pictures:
    it takes their ids, and their labels and list entries wherever it still shows the same.
    """
    with store.writing():
        content = analysis.description.fingerprint
        if known := files.number_of(store, content):
            add_places(store, dict.fromkeys(copies, known))
            return
        formers = places.vacate(store, [os.fsencode(media.path) for media in copies])
        if not formers and vanished and (renamed := vanished.take(analysis)):
            gone = places.places_of(store, [renamed])[renamed]
            formers = places.vacate(store, [place.path for place in gone])
        own_ids = [files.id_of_copy(store, number, place) for place, number in formers]
        for place, number in formers:
            _succeed(store, number, place, content, lambda: FilePictures.found(store, analysis))
        id = own_ids[0] if own_ids else _free_id(store, copies[0])
        files.free_id(store, id)
        number = files.insert(store, id, analysis.description)
        items.insert(store, number, id, analysis)
        extractions.record(store, EXTRACTOR, number, Extraction(VERSION))
        spare = defaultdict(list, {number: list(dict.fromkeys([id, *own_ids]))})
        _occupy(store, dict.fromkeys(copies, number), spare)


def add_places(store: Store, numbers: Mapping[MediaPath, int]) -> None:
    """Note where known files lie now. A place that a file has moved from hands on its id."""
    with store.writing():
        arrived = {os.fsencode(media.path): number for media, number in numbers.items()}
        displaced = places.vacate(store, arrived)
        is_mounted = functools.cache(places.is_mounted)
        left = [
            place.path
            for known in places.places_of(store, set(numbers.values())).values()
            for place in known
            if is_mounted(place.disk) and not place.state()[0]
        ]
        ids, spare = dict[bytes, str](), defaultdict(list)
        for place, number in displaced + places.vacate(store, left):
            if arrived.get(place.path) == number:
                ids[place.path] = place.id
            else:
                spare[number].append(place.id)
        _occupy(store, numbers, spare, ids)
        for place, number in displaced:
            heir = arrived[place.path]
            if not places.places_of(store, [number]) and (
                content := files.fingerprint(store, heir)
            ):
                _succeed(
                    store,
                    number,
                    place,
                    content,
                    functools.partial(FilePictures.stored, store, heir),
                )


def _succeed(
    store: Store, former: int, place: Place, successor: str, pictures: Callable[[], FilePictures]
) -> None:
    """Hand on the labels and entries of a file that left a place. Drop it if it has no other."""
    content, remains = files.fingerprint(store, former), bool(places.places_of(store, [former]))
    if content and succession.is_referred_to(store, content):
        alignment = Alignment.of(FilePictures.stored(store, former), pictures())
        succession.hand_on(
            store, content, successor, alignment.follow, alignment.shift, keep_labels=remains
        )
        if not remains:
            succession.note_replaced(store, content, Path(os.fsdecode(place.path)))
    files.drop_placeless(store, [former])


def _occupy(
    store: Store,
    numbers: Mapping[MediaPath, int],
    spare: Mapping[int, list[str]],
    ids: Mapping[bytes, str] | None = None,
) -> None:
    """A place's id is the one in `ids`, else one that its file has to `spare`, else a new one."""
    reserved = {*(ids or {}).values(), *itertools.chain(*spare.values())}
    occupied = []
    for media, number in numbers.items():
        path, name = os.fsencode(media.path), as_utf8(media.name)
        id = (ids or {}).get(path) or (spare[number].pop(0) if spare[number] else None)
        reserved.add(id := id or _free_id(store, media, reserved))
        disk = places.disk_of(media.path.parent)
        place = Place(path, name, disk, media.size, media.modified_ns, id)
        occupied.append((place, number))
    places.occupy(store, occupied)


def _free_id(store: Store, media: MediaPath, reserved: set[str] | None = None) -> str:
    taken = reserved or ()
    return next(id for id in _ids(media) if id not in taken and not files.id_is_taken(store, id))


def _ids(media: MediaPath) -> Iterator[str]:
    """`C0001.MP4`, `card/C0001.MP4`, and for cards that are mounted in turn `card-2/C0001.MP4`."""
    name, folder = as_utf8(media.name), as_utf8(media.path.parents[media.name.count("/")].name)
    yield name
    yield f"{folder or 'disk'}/{name}"
    yield from (f"{folder or 'disk'}-{number}/{name}" for number in itertools.count(2))
