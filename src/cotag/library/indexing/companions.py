"""Keeping the files that belong to an original out of the library."""

import os

from cotag.library.indexing.likeness import Look, alike
from cotag.library.records import IndexReport
from cotag.library.store import files, places, succession
from cotag.library.store.database import Store
from cotag.media.companions import Companions
from cotag.media.walk import MediaPath

LIVE_SECONDS = 6


def settled(store: Store, companions: Companions) -> set[MediaPath]:
    """Those that need not be read. The proxy of a clip that cannot be read stands in for it."""
    failed = {problem.path for problem in places.failures(store)}
    known = places.companions(store)
    return {proxy for proxy, clip in companions.proxies.items() if clip.path not in failed} | {
        media
        for media in companions.paired
        if (os.fsencode(media.path), media.size, media.modified_ns) in known
    }


def fold(store: Store, companions: Companions, new: set[MediaPath], report: IndexReport) -> None:
    """Take out of the library the companions that are in it, unless users have said something of
    them. `new` are the files that `report` counts as indexed."""
    pairs = companions.proxies | companions.paired
    with store.writing():
        numbers = places.files_at(store, [media.path for pair in pairs.items() for media in pair])
        for media, original in pairs.items():
            number, owner = numbers.get(media.path), numbers.get(original.path)
            mark = number and owner and number != owner and files.fingerprint(store, number)
            if not (number and owner and mark) or succession.is_referred_to(store, mark):
                continue
            look = Look.stored(store, number)
            if media in companions.proxies or _is_other_half(look, Look.stored(store, owner)):
                places.add_companion(store, media, owner)
                dropped = files.drop_placeless(store, [number])
                report.companions += 1
                if media in new:
                    report.indexed -= 1
                    report.items -= dropped * len(look.items)
                elif report.unchanged:
                    report.unchanged -= 1
                else:
                    report.recognised -= 1


def _is_other_half(look: Look, original: Look) -> bool:
    short = look.times.max() <= LIVE_SECONDS
    return bool(short and original.items and alike(look, original).any())
