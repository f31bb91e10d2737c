"""A file's metadata and its sidecars', reconciled into one record."""

import io
import math
from collections import ChainMap
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cotag.errors import CotagError
from cotag.media.kinds import kind_of, open_file
from cotag.metadata.dates import RECORDED, recording_date
from cotag.metadata.keywords import FLAT, is_sealed, keywords_in, users_lists
from cotag.metadata.photos import EmbeddedMetadata, read_photo_metadata
from cotag.metadata.places import locate, position_in
from cotag.metadata.records import Keyword, Location, Metadata
from cotag.metadata.sidecars import SidecarFinder, takeout_properties
from cotag.metadata.xmp import Properties, XmpPacket, read_sidecar
from cotag.names import concept_key

STATED_PLACE = ("Iptc4xmpCore:Location", "photoshop:City", "photoshop:State", "photoshop:Country")
# A larger JSON or XML file of the same name is another program's data.
MAX_OTHER_SIDECAR_BYTES = 2**22
REJECTED, BEST_RATING = -1, 5


def read_metadata(path: Path) -> Metadata:
    """What a photo, a video or a sound recording and its sidecars say."""
    inside = embedded_packet(read_embedded(path), path).properties()
    return reconcile(inside, SidecarFinder().all_of(path))


def reconcile(inside: Properties, sidecars: Sequence[Path]) -> Metadata:
    """One record from the properties inside a file and from its sidecars.

    Each field comes from an XMP sidecar, else from the file, else from another kind of sidecar.
    Keywords come from all of them.
    """
    packets: list[Properties] = []
    others: list[Properties] = []
    problems = []
    for sidecar in sidecars:
        try:
            (packets if sidecar.suffix.lower() == ".xmp" else others).append(_sidecar(sidecar))
        except CotagError as error:
            problems.append(str(error))
        except OSError as error:
            problems.append(f"{sidecar}: {error.strerror}")
    own = [inside, *others]
    record = _record([*packets, *own], _keywords(packets, own))
    return replace(record, problems=tuple(problems))


def read_embedded(path: Path) -> EmbeddedMetadata:
    """The metadata inside a photo, a video or a sound recording."""
    with open_file(path) as file:
        if kind_of(path) == "photo":
            return read_photo_metadata(file)
        from cotag.media.decoding.video import open_container
        from cotag.metadata.videos import read_video_metadata

        with suppress(CotagError), open_container(path) as container:
            return read_video_metadata(container, file)
        return EmbeddedMetadata()


def embedded_packet(embedded: EmbeddedMetadata, path: Path) -> XmpPacket:
    """All that a file holds as one packet, without cotag's tags: the start of a new sidecar.

    The file's XMP wins over its other fields, but for the camera's own date.
    """
    try:
        packet = XmpPacket(embedded.packet, path)
    except CotagError:
        packet = XmpPacket(b"", path)
    if not (embedded.packet or embedded.native):
        return packet
    stated, users = packet.properties(), users_lists(packet)
    # A program that saves a sidecar's keywords into the file repeats them in IPTC.
    known = {concept_key(name) for name in stated.get(FLAT, ())}
    users[FLAT] += [
        name for name in embedded.native.get(FLAT, ()) if concept_key(name) not in known
    ]
    native = {
        name: values
        for name, values in embedded.native.items()
        if name not in stated or name == RECORDED[0]
    }
    records: Properties = {name: [] for name in stated if name.startswith("cotag:")}
    for name, values in (native | users | records).items():
        if values != stated.get(name, []):
            packet.set(name, dict.fromkeys(values))
    return packet


def _sidecar(path: Path) -> Properties:
    suffix = path.suffix.lower()
    if suffix != ".xmp" and path.stat().st_size > MAX_OTHER_SIDECAR_BYTES:
        return {}
    data = read_sidecar(path)
    if suffix == ".json":
        return takeout_properties(data, path)
    if suffix == ".thm":
        return read_photo_metadata(io.BytesIO(data)).native
    if suffix == ".xml":
        from cotag.metadata.videos import sony_properties

        return sony_properties(data)
    if is_sealed(data):
        return {}
    packet = XmpPacket(data, path)
    return packet.properties() | users_lists(packet)


def _keywords(sidecars: Iterable[Properties], own: Iterable[Properties]) -> tuple[Keyword, ...]:
    found = [keyword for source in own for keyword in keywords_in(source)]
    for source in sidecars:
        placed = keywords_in(source | {FLAT: []})
        found += [replace(word, unattributed=word not in placed) for word in keywords_in(source)]
    found.sort(key=lambda word: (word.unattributed, not word.parents))
    first = {concept_key(word.name): word for word in reversed(found)}
    return tuple(word for word in found if first[concept_key(word.name)] is word)


def _record(sources: list[Properties], keywords: tuple[Keyword, ...]) -> Metadata:
    stated = ChainMap(*sources)

    def first(*names: str) -> str | None:
        return next((stated[name][0] for name in names if stated.get(name)), None)

    position = next(filter(None, map(position_in, sources)), None)
    # A hundred metres make no difference to the town, and let a day's photos share one look-up.
    found = locate(round(position[0], 3), round(position[1], 3)) if position else Location()
    named = Location(*map(first, STATED_PLACE))
    zone = None
    with suppress(ZoneInfoNotFoundError):
        zone = ZoneInfo(found.time_zone) if found.time_zone else None
    return Metadata(
        keywords=keywords,
        title=first("dc:title", "photoshop:Headline"),
        caption=first("dc:description", "xmpDM:logComment"),
        creator=", ".join(stated.get("dc:creator", ())) or None,
        people=tuple(stated.get("Iptc4xmpExt:PersonInImage", ())),
        rating=_rating(first("xmp:Rating")),
        camera=_camera(first("tiff:Make") or "", first("tiff:Model", "xmpDM:cameraModel") or ""),
        recorded=recording_date(sources, zone),
        position=position,
        place=replace(found, **{field: name for field, name in vars(named).items() if name}),
        place_names=tuple(dict.fromkeys(named.names + found.names)),
    )


def _rating(text: str | None) -> int | None:
    with suppress(ValueError):
        if REJECTED <= (stars := float(text or math.nan)) <= BEST_RATING:
            return round(stars)
    return None


def _camera(make: str, model: str) -> str | None:
    """`NIKON CORPORATION` and `NIKON D750` give `NIKON D750`; `Apple` and `iPhone 8` both count."""
    brand = "".join(make.split()[:1]).rstrip(",")
    named = any(word in model.casefold().split() for word in make.casefold().split())
    return (model if named else f"{brand} {model}".strip()) or None
