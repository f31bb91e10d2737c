"""Putting files into the library. Each function joins the caller's transaction."""

import functools
import itertools
import os
from collections.abc import Iterator, Mapping, Sequence

from cotag.extractors.pictures.evidence import EXTRACTOR, VERSION, Analysis
from cotag.library.store import extractions, files, items, places
from cotag.library.store.database import Store, as_text
from cotag.library.store.extractions import Extraction
from cotag.library.store.places import Place
from cotag.library.store.succession import hand_on
from cotag.media.walk import MediaPath


def add_file(store: Store, copies: Sequence[MediaPath], analysis: Analysis) -> None:
    """Store a file, found at one or more paths, with all its items.

    It succeeds a file that lay at these paths alone: it takes that file's id and, if it looks the
    same, its labels.
    """
    with store.writing():
        mark = analysis.description.fingerprint
        if known := files.number_of(store, mark):
            add_places(store, dict.fromkeys(copies, known))
            return
        id = None
        for number in places.vacate(store, [os.fsencode(media.path) for media in copies]):
            if former := files.placeless(store, number):
                id = id or former[0]
                if list(items.items_of(store, number).values()) == analysis.items:
                    hand_on(store, former[1], mark)
                files.drop_placeless(store, [number])
        id = id or next(id for id in _ids(copies[0]) if not files.id_is_taken(store, id))
        number = files.insert(store, id, analysis.description)
        items.insert(store, number, id, analysis)
        extractions.record(store, EXTRACTOR, number, Extraction(VERSION))
        _occupy(store, dict.fromkeys(copies, number))


def add_places(store: Store, numbers: Mapping[MediaPath, int]) -> None:
    """Note where known files lie now, and forget the places that they have moved from."""
    with store.writing():
        displaced = places.vacate(store, [os.fsencode(media.path) for media in numbers])
        is_mounted = functools.cache(places.is_mounted)
        left = [
            place.path
            for known in places.places_of(store, set(numbers.values())).values()
            for place in known
            if is_mounted(place.disk) and not place.state()[0]
        ]
        places.vacate(store, left)
        _occupy(store, numbers)
        files.drop_placeless(store, displaced)


def _occupy(store: Store, numbers: Mapping[MediaPath, int]) -> None:
    disk = functools.cache(places.disk_of)

    def place(media: MediaPath) -> Place:
        path, name = os.fsencode(media.path), as_text(media.name)
        return Place(path, name, disk(media.path.parent), media.size, media.modified_ns)

    places.occupy(store, [(place(media), number) for media, number in numbers.items()])


def _ids(media: MediaPath) -> Iterator[str]:
    """`C0001.MP4`, `card/C0001.MP4`, and for cards that are mounted in turn `card-2/C0001.MP4`."""
    name, folder = as_text(media.name), as_text(media.path.parents[media.name.count("/")].name)
    yield name
    yield f"{folder or 'disk'}/{name}"
    yield from (f"{folder or 'disk'}-{number}/{name}" for number in itertools.count(2))
