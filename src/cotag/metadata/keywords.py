"""A packet's keywords, and which of them are cotag's tags rather than the user's.

Keywords stand in three lists: flat in `dc:subject`, and with their parents in Lightroom's and
digiKam's. cotag's tags go under the branch `cotag`, and every entry that cotag adds to a list is
also recorded in cotag's own namespace, so that it can be told from the user's and taken out again.
"""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from hashlib import blake2b

from lxml import etree

from cotag.metadata.records import Keyword, SidecarTemplate
from cotag.metadata.xmp import Properties, XmpPacket, filled
from cotag.names import concept_key

BRANCH = "cotag"
FLAT = "dc:subject"
SEPARATORS = {"lr:hierarchicalSubject": "|", "digiKam:TagsList": "/"}
RECORDS = {name: f"cotag:{name.partition(':')[2]}" for name in (FLAT, *SEPARATORS)}
# darktable files its own bookkeeping, such as darktable|exported, among the keywords.
PROGRAMS_BRANCHES = (BRANCH, "darktable")
# What cotag 0.1 added to a sidecar that had no keywords.
UNMARKED_DESCRIPTION = re.compile(
    rb'<rdf:Description xmlns:dc="[^"]+" rdf:about="[^"]*"><dc:subject><rdf:Bag>'
    rb"(?:<rdf:li>[^<]*</rdf:li>)+</rdf:Bag></dc:subject></rdf:Description></rdf:RDF>"
)


def keywords_in(properties: Properties) -> list[Keyword]:
    """Each keyword once, with its parents where a list gives them."""
    paths = [path for path in _paths(properties) if path[0] not in PROGRAMS_BRANCHES]
    placed = {concept_key(name) for path in _paths(properties) for name in path}
    paths += [(name,) for name in properties.get(FLAT, ()) if concept_key(name) not in placed]
    return [Keyword(path[-1], path[:-1]) for path in dict.fromkeys(paths)]


def users_lists(packet: XmpPacket, concepts: Collection[str] | None = None) -> Properties:
    """The three lists without what cotag added to them.

    The tags of cotag 0.1 are known only by their layout, which a keyword typed into the file may
    share. With `concepts`, those that are none of them therefore stay.
    """
    stated = packet.properties()
    recorded = any(record in stated for record in RECORDS.values())
    lists: Properties = {}
    for name, separator in SEPARATORS.items():
        entries = stated.get(name, [])
        # A program that rewrote the packet may have dropped the record, but not the branch.
        branch = [entry for entry in entries if entry.startswith(BRANCH + separator)]
        added = stated.get(RECORDS[name], []) if recorded else branch
        lists[name] = [entry for entry in entries if entry not in added]
    branch = [name for path in _paths(stated) if path[0] == BRANCH for name in path]
    added = [*stated.get(RECORDS[FLAT], []), *branch[:1]] if recorded else branch
    added += [tag for tag in _unmarked_tags(packet) if concepts is None or tag in concepts]
    users = {concept_key(name) for path in _paths(lists) for name in path}
    lists[FLAT] = list(stated.get(FLAT, []))
    for name in dict.fromkeys(added):
        # If the user has added the same keyword since, it stands twice or in another list.
        if name in lists[FLAT] and concept_key(name) not in users:
            lists[FLAT].remove(name)
    return lists


def tags_in(packet: XmpPacket, concepts: Collection[str]) -> list[str]:
    """The tags that cotag wrote into a packet."""
    marked = [path[-1] for path in _paths(packet.properties()) if path[0] == BRANCH]
    unmarked = [tag for tag in _unmarked_tags(packet) if tag in concepts]
    return list(dict.fromkeys(marked + unmarked))


def with_tags(
    users: Properties, tags: Iterable[str], inside: Properties | None = None
) -> Properties:
    """The lists that hold the user's keywords and `tags`, and the records of what was added.

    digiKam and Immich read only the first list that they find, so each gets all the keywords,
    and those `inside` the file, which the sidecar would otherwise hide.
    """
    tags = list(tags)
    carried = keywords_in(inside) if inside else []
    known = {concept_key(name) for name in users[FLAT]}
    flat = dict.fromkeys([keyword.name for keyword in carried] + tags)
    added = {FLAT: [name for name in flat if not known or concept_key(name) not in known]}
    own = keywords_in(users) if tags and any(users.values()) else []
    paths = [(*word.parents, word.name) for word in own + carried] + [(BRANCH, tag) for tag in tags]
    for name, separator in SEPARATORS.items():
        entries = dict.fromkeys([_entry(path, separator) for path in paths])
        added[name] = [entry for entry in entries if entry not in users[name]]
    lists = {name: users[name] + entries for name, entries in added.items()}
    return lists | {RECORDS[name]: entries for name, entries in added.items()}


def template_of(packet: XmpPacket) -> SidecarTemplate:
    """A packet without cotag's tags, taken apart for `new_sidecar`."""
    users = users_lists(packet)
    packet.update({name: [] for name in (*RECORDS, *RECORDS.values())})
    return SidecarTemplate(packet.to_template(), users)


def new_sidecar(template: SidecarTemplate, tags: Iterable[str]) -> bytes:
    """A sidecar of nothing but a copy of the file's own metadata and tags, sealed to say so."""
    data = filled(template.document, with_tags(template.lists, tags))
    return data + _seal(data)


def is_sealed(data: bytes) -> bool:
    """Whether a sidecar is still as `new_sidecar` made it. It then says nothing new."""
    start = data.rfind(b"<!--")
    return start > 0 and data[start:] == _seal(data[:start])


def _seal(data: bytes) -> bytes:
    return f"<!-- Made by cotag {blake2b(data, digest_size=8).hexdigest()} -->\n".encode()


@lru_cache(maxsize=8192)
def _entry(path: tuple[str, ...], separator: str) -> str:
    return separator.join(part.replace(separator, "-") for part in path)


def _paths(properties: Properties) -> list[tuple[str, ...]]:
    paths = (
        tuple(filter(None, map(str.strip, entry.split(separator))))
        for name, separator in SEPARATORS.items()
        for entry in properties.get(name, ())
    )
    return [path for path in paths if path]


def _unmarked_tags(packet: XmpPacket) -> list[str]:
    """cotag 0.1 saved with lxml and added its tags without indenting them, unlike any catalogue."""
    subject = packet.node(FLAT)
    if subject is None or packet.data != etree.tostring(packet.tree, encoding="utf-8") + b"\n":
        return []
    entries = subject.findall("*/*")
    indented = max((index for index, entry in enumerate(entries) if entry.tail), default=-1)
    if indented < 0 and not subject.text and not UNMARKED_DESCRIPTION.search(packet.data):
        return []
    return [entry.text for entry in entries[indented + 1 :]]
