"""What a library holds, and whether it is being indexed."""

import os
from collections import Counter
from fractions import Fraction
from pathlib import Path

from cotag.library.indexing.lock import is_indexing
from cotag.library.places import Place, places_of
from cotag.library.records import Activity, Info, Problem
from cotag.library.store import Store


def activity(store: Store) -> Activity | None:
    """How far the running `index` is, if one is running."""
    state = store.setting("activity")
    # A run that was killed leaves its state behind, but not its lock.
    return Activity(**state) if state and is_indexing(store) else None


def info(store: Store, concepts: int) -> Info:
    """Count a library's contents, and look for its files."""
    with store.reading() as db:
        files = db.execute("SELECT number, kind, duration, damage FROM files").fetchall()
        places = places_of(db, [number for number, *_ in files])
        failures = db.execute("SELECT path, cause FROM failures").fetchall()
        (items,) = db.execute("SELECT count(*) FROM items").fetchone()
        (labels,) = db.execute(
            "SELECT count(value) FROM (SELECT value, max(batch) FROM labels"
            " GROUP BY concept, fingerprint, start, end)"
        ).fetchone()
        model = store.setting("model")
    problems = [Problem(Path(os.fsdecode(path)), cause, False) for path, cause in failures]
    problems += [
        Problem(Path(os.fsdecode(places[number][0].path)), damage, True)
        for number, *_, damage in files
        if damage
    ]
    kinds = Counter(kind for _, kind, *_ in files)
    return Info(
        folder=store.folder,
        model=model and model["name"],
        photos=kinds["photo"],
        videos=kinds["video"],
        items=items,
        hours=sum(float(Fraction(duration)) for *_, duration, _ in files if duration) / 3600,
        concepts=concepts,
        labels=labels,
        offline=_offline(list(places.values())),
        problems=tuple(problems),
        activity=activity(store),
    )


def _offline(files: list[list[Place]]) -> dict[str, int]:
    missing = [places[0] for places in files if not any(place.state()[0] for place in places)]
    folders = [place.path.rpartition(os.fsencode(os.sep))[0] for place in missing]
    needs = {
        folder: place.needs() for folder, place in dict(zip(folders, missing, strict=True)).items()
    }
    return dict(Counter(needs[folder] for folder in folders))
