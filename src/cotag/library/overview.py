"""What a library holds, and what of it cannot be reached or read."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

from cotag.library.records import Info, Problem
from cotag.library.store import extractions, files, items, labels, succession
from cotag.library.store.database import DERIVED, Store
from cotag.library.store.lock import activity
from cotag.library.store.places import Place, failures, is_place, places_of
from cotag.library.store.settings import MODEL
from cotag.library.vocabulary import Vocabulary
from cotag.media.walk import canonical


def info(store: Store, vocabulary: Vocabulary) -> Info:
    """Count a library's contents, and look for its files."""
    with store.reading():
        held, model = files.summaries(store), MODEL.get(store)
        places = places_of(store, [file.number for file in held])
        faults = [(file.number, file.damage) for file in held if file.damage]
        partial = [
            Problem(Path(os.fsdecode(places[number][0].path)), cause, True)
            for number, cause in faults + extractions.failures(store)
        ]
        kinds = Counter(file.kind for file in held)
        return Info(
            folder=store.folder,
            model=model.name if model else None,
            photos=kinds["photo"],
            videos=kinds["video"],
            sounds=kinds["sound"],
            items=items.count(store),
            hours=sum(float(Fraction(file.duration)) for file in held if file.duration) / 3600,
            concepts=len(vocabulary.concepts),
            labels=labels.count_in_force(store, vocabulary.owners(labels.stored_keys(store))),
            offline={need: len(paths) for need, paths in _offline(places.values()).items()},
            problems=(*failures(store), *partial),
            activity=activity(store),
            stranded=tuple(succession.stranded(store)),
        )


def owns(store: Store, path: str | os.PathLike[str]) -> bool:
    """Whether a path is one of the library's own files, or indexed media."""
    real, folder = Path(path).resolve(), store.folder.resolve()
    return (
        real.is_relative_to(folder / DERIVED)
        or (real.parent == folder and real.name.startswith("library.db"))
        or is_place(store, canonical(path))
    )


def offline_files(store: Store) -> dict[str, list[Path]]:
    """The files that cannot be reached, by the disk or folder they need."""
    with store.reading():
        places = places_of(store, [file.number for file in files.summaries(store)])
    missing = _offline(places.values())
    return {
        need: [Path(os.fsdecode(at)) for at in sorted(paths)] for need, paths in missing.items()
    }


def _offline(files: Iterable[list[Place]]) -> dict[str, list[bytes]]:
    missing = [places[0] for places in files if not any(place.state()[0] for place in places)]
    folders = [place.path.rpartition(os.fsencode(os.sep))[0] for place in missing]
    needs = {
        folder: place.needs() for folder, place in dict(zip(folders, missing, strict=True)).items()
    }
    paths = defaultdict(list)
    for folder, place in zip(folders, missing, strict=True):
        paths[needs[folder]].append(place.path)
    return paths
