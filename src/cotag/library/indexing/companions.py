"""Keeping the files that belong to an original out of the library."""

import os
from pathlib import Path

from cotag.errors import CotagError
from cotag.library.indexing.likeness import FilePictures, alike
from cotag.library.records import IndexReport
from cotag.library.store import files, places, succession
from cotag.library.store.database import Store
from cotag.media.companions import Companions
from cotag.media.walk import MediaPath
from cotag.metadata.reading import read_metadata

LIVE_SECONDS = 6


def not_to_read(store: Store, companions: Companions) -> set[MediaPath]:
    """Proxies, unless their clip cannot be read, and files that an earlier run found paired."""
    failed = {problem.path for problem in places.failures(store)}
    known = places.companions(store)
    return {proxy for proxy, clip in companions.proxies.items() if clip.path not in failed} | {
        media
        for media in companions.paired
        if (os.fsencode(media.path), media.size, media.modified_ns) in known
    }


def take_out(
    store: Store, companions: Companions, new: set[MediaPath], report: IndexReport
) -> None:
    """Take companions out of the library, unless users have labelled, listed or catalogued them.

    `new` are the files that `report` counts as indexed.
    """
    pairs = companions.proxies | companions.paired
    with store.writing():
        numbers = places.files_at(store, [media.path for pair in pairs.items() for media in pair])
        for media, original in pairs.items():
            number, owner = numbers.get(media.path), numbers.get(original.path)
            if number is None or owner is None or number == owner:
                continue
            if succession.is_referred_to(store, files.fingerprint(store, number)):
                continue
            pictures = FilePictures.stored(store, number)
            if media in companions.proxies or (
                _is_other_half(pictures, FilePictures.stored(store, owner))
                and not _says_more(media, original)
            ):
                places.add_companion(store, media, owner)
                dropped = files.drop_placeless(store, [number])
                report.companions += 1
                if media in new:
                    report.indexed -= 1
                    report.items -= dropped * len(pictures.items)
                elif report.unchanged:
                    report.unchanged -= 1
                else:
                    report.recognised -= 1


def _is_other_half(pictures: FilePictures, original: FilePictures) -> bool:
    short = pictures.times.max() <= LIVE_SECONDS
    return bool(short and original.items and alike(pictures, original).any())


def _says_more(media: MediaPath, original: MediaPath) -> bool:
    """Whether a JPEG has keywords or the like that its raw file, seldom written to, lacks."""

    def catalogued(path: Path) -> set[object]:
        said = read_metadata(path)
        stated = *said.keywords, *said.people, said.title, said.caption, said.rating
        return set(filter(None, stated))

    try:
        return media.kind == "photo" and bool(catalogued(media.path) - catalogued(original.path))
    except (CotagError, OSError):
        return True
