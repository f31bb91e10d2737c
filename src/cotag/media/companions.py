"""Files that belong to another: proxies, thumbnails, and the halves of a pair."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from cotag.media.kinds import RAW_SUFFIXES
from cotag.media.walk import MediaPath

PROXY_FOLDERS = frozenset({"icon", "proxies", "proxy", "sub", "thmbnl"})
CLIP_FOLDERS = frozenset({"clip", "video"})
"""On Sony's and Panasonic's cards, the originals lie in these siblings of the proxies' folders."""
PROXY_MARK = re.compile(r"([st]\d\d|[-_ ]?proxy)$")
LIVE_CLIP_MARK = re.compile(r"_(3|hevc)$")
"""What Apple's Photos library and iCloud's downloads add to the name of a Live Photo's clip."""


@dataclass(frozen=True)
class Companions:
    """Files by their originals. A proxy's place proves it one; a `paired` file must look alike."""

    proxies: dict[MediaPath, MediaPath] = field(default_factory=dict)
    paired: dict[MediaPath, MediaPath] = field(default_factory=dict)


def find_companions(files: Iterable[MediaPath]) -> Companions:
    """Go by names alone. A file whose original is not among `files` is an original itself."""
    by_stem, clips = defaultdict(list), {}
    for media in files:
        folder, _, name = str(media.path).lower().replace("\\", "/").rpartition("/")
        above, _, parent = folder.rpartition("/")
        stem = name.rpartition(".")[0]
        if media.kind == "video":
            clips[above if parent in CLIP_FOLDERS else folder, stem] = media
            stem = LIVE_CLIP_MARK.sub("", stem)
        by_stem[above, parent, stem].append(media)
    found = Companions()
    for (above, parent, stem), group in by_stem.items():
        clip = clips.get((above, stem)) or clips.get((above, PROXY_MARK.sub("", stem)))
        if parent in PROXY_FOLDERS and clip:
            # A folder of the user's may be called "sub" too, so it counts on a card only.
            sure = parent.startswith("prox") or clip.path.parent.name.lower() in CLIP_FOLDERS
            smaller = [media for media in group if media.size < clip.size]
            (found.proxies if sure else {}).update(dict.fromkeys(smaller, clip))
        elif len(group) > 1:
            original = min(group, key=_precedence)
            others = (m for m in group if _precedence(original) < _precedence(m) < 4)
            found.paired.update(dict.fromkeys(others, original) if original.kind == "photo" else {})
    return found


def _precedence(media: MediaPath) -> int:
    """Raw files come before what the camera made of them, and stills before their clips."""
    suffix = media.path.suffix.lower()
    if suffix in RAW_SUFFIXES:
        return 1
    if suffix in (".jpg", ".jpeg", ".heic", ".heif", ".hif"):
        return 2
    return 3 if suffix in (".mov", ".mp4") else 4
