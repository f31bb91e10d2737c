"""Which sidecar belongs to which file, and what Google Takeout's sidecars say."""

import json
import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cotag.errors import CotagError
from cotag.media.kinds import RAW_SUFFIXES, kind_of
from cotag.metadata.dates import unix_date
from cotag.metadata.places import position_properties
from cotag.metadata.xmp import Properties, XmpPacket, read_sidecar
from cotag.names import as_utf8

OTHER_SUFFIXES = (".json", ".xml", ".thm")
# Takeout cuts a sidecar's name to this length, and then adds a copy's number and `.json`.
TAKEOUT_NAME_LENGTH = 46
TAKEOUT_STEM = re.compile(r"(.*?)(?:-edited)?(\(\d+\))?", re.DOTALL)
FOLDERS_KEPT = 256


class FolderListing(NamedTuple):
    """A folder's sidecars by their names in lower case, and its other files by their stems."""

    xmp: dict[str, str]
    others: dict[str, str]
    stems: dict[str, list[str]]


class SidecarFinder:
    """Finds files' sidecars with one listing of each folder, which it does not repeat.

    `a.jpg.xmp` belongs to `a.jpg`. Adobe's `a.xmp` belongs to the file whose suffix it states;
    if it states none, to the raw file of that stem, else to the photo, else to the video, and to
    neither of two equals. Letter case makes no difference.
    """

    def __init__(self) -> None:
        self._listing = lru_cache(FOLDERS_KEPT)(_listing)

    def all_of(self, media: Path) -> list[Path]:
        """A file's sidecars of every kind, from the one that counts most."""
        return self.xmp_of(media) + [media.with_name(name) for name in self._others(media)]

    def xmp_of(self, media: Path) -> list[Path]:
        """A file's XMP sidecars: the one with its whole name, then the one with its stem."""
        own, shared, rivals = self._xmp(media)
        if shared and not _owns(media, media.with_name(shared), rivals):
            shared = None
        return [media.with_name(name) for name in (own, shared) if name]

    def stamp(self, media: Path) -> str:
        """A text that changes when a file's sidecars do. None of them is opened for it."""
        own, shared, rivals = self._xmp(media)
        parts = [f"|{len(rivals)}"] if shared else []
        for name in filter(None, (own, shared, *self._others(media))):
            with suppress(OSError):
                # Catalogues can keep the time of modification, but not that of the change.
                status = media.with_name(name).stat()
                parts.append(f"|{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
        return "".join(parts)

    def _xmp(self, media: Path) -> tuple[str | None, str | None, list[str]]:
        """The sidecars named after a file and after its stem, and the other files of that stem."""
        sidecars, _, stems = self._folder_of(media)
        if not sidecars:
            return None, None, []
        name, stem = media.name, media.stem.casefold()
        own, shared = sidecars.get(f"{name.casefold()}.xmp"), sidecars.get(f"{stem}.xmp")
        # `a.jpg.xmp` is that of `a.jpg`, though `a.jpg.png` has that stem.
        if stem in map(str.casefold, stems.get(stem.rpartition(".")[0], ())):
            shared = None
        return own, shared, [other for other in stems.get(stem, ()) if other != name]

    def _others(self, media: Path) -> list[str]:
        sidecars = self._folder_of(media).others
        if not sidecars:
            return []
        names = [*_takeout_names(media), f"{media.stem}M01.xml"]
        names += [f"{media.stem}.thm"] if kind_of(media) != "photo" else []
        return list(dict.fromkeys(filter(None, (sidecars.get(name.casefold()) for name in names))))

    def _folder_of(self, media: Path) -> FolderListing:
        return self._listing(str(media).removesuffix(media.name) or os.curdir)


def takeout_properties(data: bytes, path: Path) -> Properties:
    """What a Google Photos sidecar says. Another program's JSON says nothing."""
    try:
        record = json.loads(data)
    except (ValueError, RecursionError) as error:
        if b"photoTakenTime" not in data:
            return {}
        raise CotagError(f"{path} is damaged: {error}") from error
    found: Properties = {}
    if not isinstance(record, dict) or not {"photoTakenTime", "geoData"} & record.keys():
        return found
    unreadable = suppress(LookupError, TypeError, ValueError, OverflowError)
    with unreadable:
        date = unix_date(float(record["photoTakenTime"]["timestamp"]))
        found["exif:DateTimeOriginal"] = [date] if date else []
    for key in ("geoDataExif", "geoData"):
        with unreadable:
            found |= position_properties(
                *(float(record[key][c]) for c in ("latitude", "longitude"))
            )
    with unreadable:
        found["Iptc4xmpExt:PersonInImage"] = [
            as_utf8(str(each["name"])) for each in record["people"]
        ]
    if description := str(record.get("description") or "").strip():
        found["dc:description"] = [as_utf8(description)]
    return {name: values for name, values in found.items() if values}


def _listing(folder: str) -> FolderListing:
    listing = FolderListing({}, {}, defaultdict(list))
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            folded = entry.name.casefold()
            if not folded.endswith((".xmp", *OTHER_SUFFIXES)):
                listing.stems[folded.rpartition(".")[0]].append(entry.name)
            elif entry.is_file():
                (listing.xmp if folded.endswith(".xmp") else listing.others)[folded] = entry.name
    return listing


def _owns(media: Path, sidecar: Path, rivals: list[str]) -> bool:
    if stated := _stated_suffix(sidecar):
        return stated == media.suffix.casefold()
    return all(_claim(media) > _claim(Path(rival)) for rival in rivals)


def _stated_suffix(sidecar: Path) -> str | None:
    with suppress(CotagError, OSError):
        data = read_sidecar(sidecar)
        if b"SidecarForExtension" in data or b"RawFileName" in data:
            stated = XmpPacket(data, sidecar).properties()
            names = stated.get("photoshop:SidecarForExtension") or stated.get("crs:RawFileName")
            return f".{names[0].rpartition('.')[2].casefold()}" if names else None
    return None


def _claim(file: Path) -> int:
    if file.suffix.lower() in RAW_SUFFIXES:
        return 4
    return {"photo": 3, "video": 2, None: 0}.get(kind_of(file), 1)


def _takeout_names(media: Path) -> list[str]:
    """`a(1).jpg` has `a.jpg(1).json`, and `a-edited.jpg` shares the sidecar of `a.jpg`."""
    match = TAKEOUT_STEM.fullmatch(media.stem)
    spellings = [(media.stem, ""), *([(match[1], match[2] or "")] if match else [])]
    return [
        f"{(stem + ending)[:TAKEOUT_NAME_LENGTH]}{copy}.json"
        for stem, copy in spellings
        for ending in (f"{media.suffix}.supplemental-metadata", media.suffix, "")
    ] + [f"{media.name}.supplemental-metadata.json", f"{media.name}.json"]
