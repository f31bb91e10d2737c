"""Keeping the files that belong to an original out of the library."""

import os

from cotag.library.indexing.likeness import FilePictures, alike
from cotag.library.records import IndexReport
from cotag.library.store import files, places, succession
from cotag.library.store.database import Store
from cotag.media.companions import Companions
from cotag.media.walk import MediaPath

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
    """Take companions out of the library, unless they have labels or list entries.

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
            if media in companions.proxies or _is_other_half(
                pictures, FilePictures.stored(store, owner)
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
