"""The tables `metadata` and `sidecar_templates`, and the dates of `files`."""

import json
import os
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cotag.library.records import Facets
from cotag.library.store.database import LISTED, Store, as_list
from cotag.library.store.labels import FileStretch
from cotag.library.store.settings import Revision
from cotag.library.store.terms import terms_of
from cotag.metadata.records import Keyword, Location, Metadata, SidecarTemplate


def words(name: str) -> str:
    """A name as filters compare it: plain lower-case words, each followed by a space.

    >>> words("The Île-de-France"), words("Tromsø")
    ('ile de france ', 'tromso ')
    """
    return "".join(f"{word} " for word in terms_of(name)).removeprefix("the ")


def save(store: Store, number: int, metadata: Metadata) -> None:
    """Store what a file says, in place of what it said."""
    place = metadata.place
    row = (
        number,
        metadata.rating,
        metadata.camera,
        ", ".join(filter(None, (place.town, place.region, place.country))) or None,
        " " + words(metadata.camera or ""),
        "".join(f"|{words(name)}" for name in metadata.place_names),
        json.dumps(asdict(metadata), default=str),
    )
    with store.writing():
        store.change("REPLACE INTO metadata VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        store.change("UPDATE files SET recorded = ? WHERE number = ?", (metadata.recorded, number))
        store.bump(Revision.METADATA)


def save_template(store: Store, number: int, template: SidecarTemplate) -> None:
    """Store what a new sidecar of a file starts from."""
    row = number, zlib.compress(template.document), json.dumps(template.lists)
    store.change("REPLACE INTO sidecar_templates VALUES (?, ?, ?)", row)


def templates(store: Store, numbers: Iterable[int]) -> dict[int, SidecarTemplate]:
    """Those of some files that have one."""
    query = f"SELECT * FROM sidecar_templates WHERE file IN {LISTED}"
    return {
        number: SidecarTemplate(zlib.decompress(document), json.loads(lists))
        for number, document, lists in store.select(query, as_list(numbers))
    }


def of_file(store: Store, number: int) -> Metadata:
    """What a file says; nothing, until `index` has read it."""
    found = store.column("SELECT record FROM metadata WHERE file = ?", (number,))
    if not found:
        return Metadata()
    fields: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in json.loads(found[0]).items()
    }
    fields |= {"keywords": _keywords(fields["keywords"]), "place": Location(**fields["place"])}
    return Metadata(**fields)


def keyworded(
    store: Store,
) -> list[tuple[int, FileStretch, tuple[Keyword, ...]]]:
    """The number, stretch and keywords of each photo, and each video of one shot, that has some."""
    found = store.select(
        "SELECT number, fingerprint, min(start), max(end), json_extract(record, '$.keywords') AS k"
        " FROM metadata JOIN files ON number = metadata.file JOIN items ON items.file = number"
        " WHERE k != '[]' AND kind != 'sound' GROUP BY number HAVING count(DISTINCT shot) <= 1"
    )
    return [
        (number, (key, start, end), _keywords(json.loads(k)))
        for number, key, start, end, k in found
    ]


def facets(store: Store) -> Facets:
    """The values that the filters can take."""

    def counted(column: str) -> dict[str, int]:
        query = f"SELECT {column}, count(*) AS n FROM metadata WHERE {column} IS NOT NULL"
        return dict(store.select(f"{query} GROUP BY 1 ORDER BY n DESC, 1"))

    with store.reading():
        paths = store.column("SELECT path FROM places")
        ((first, last, undated),) = store.select(
            "SELECT substr(min(recorded), 1, 10), substr(max(recorded), 1, 10),"
            " count(*) - count(recorded) FROM files"
        )
        places, cameras = counted("place"), counted("camera")
    counts = Counter(path.rpartition(os.fsencode(os.sep))[0] for path in paths)
    folders = {Path(os.fsdecode(folder) + os.sep): n for folder, n in sorted(counts.items())}
    return Facets(folders, places, cameras, first, last, undated)


def _keywords(stored: list[dict[str, str]]) -> tuple[Keyword, ...]:
    return tuple(Keyword(k["name"], tuple(k["parents"]), bool(k["unattributed"])) for k in stored)
