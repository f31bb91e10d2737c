"""Reading and editing an XMP packet, keeping whatever else it holds."""

from collections.abc import Iterable
from functools import cache, lru_cache
from html import escape
from pathlib import Path

from lxml import etree

from cotag.errors import CotagError
from cotag.names import plain

Properties = dict[str, list[str]]
"""XMP properties by their usual names, as in `{"dc:subject": ["cat"], "xmp:Rating": ["4"]}`."""

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpDM": "http://ns.adobe.com/xmp/1.0/DynamicMedia/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "cotag": "urn:cotag:xmp:1.0/",
}
PREFIXES = {uri: prefix for prefix, uri in NAMESPACES.items()}
RDF = "{" + NAMESPACES["rdf"] + "}"
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# The properties that are arrays: unordered, ordered, or one text in several languages.
ARRAYS = {
    "dc:subject": "Bag", "lr:hierarchicalSubject": "Bag", "digiKam:TagsList": "Seq",
    "cotag:subject": "Bag", "cotag:hierarchicalSubject": "Bag", "cotag:TagsList": "Bag",
    "dc:creator": "Seq", "Iptc4xmpExt:PersonInImage": "Bag",
    "dc:title": "Alt", "dc:description": "Alt", "dc:rights": "Alt",
}  # fmt: skip
EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{RDF[1:-1]}"/></x:xmpmeta>'
PLACEHOLDER = "lists"
MAX_BYTES = 64 * 2**20


class XmpPacket:
    """An XMP document. Empty data gives an empty one, and damaged data an error naming `path`.

    >>> packet = XmpPacket(b"", Path("a.xmp"))
    >>> packet.set("dc:subject", ["cat", "dog"])
    >>> XmpPacket(packet.to_bytes(), Path("a.xmp")).properties()
    {'dc:subject': ['cat', 'dog']}
    """

    def __init__(self, data: bytes, path: Path) -> None:
        self.data = data
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        try:
            self.tree = etree.fromstring(data.lstrip() or EMPTY, parser).getroottree()
        except etree.XMLSyntaxError as error:
            raise CotagError(f"{path} is damaged: {error.msg}") from error
        if (root := next(self.tree.iter(f"{RDF}RDF"), None)) is None:
            raise CotagError(f"{path} is not XMP")
        self._root: etree._Element = root

    def properties(self) -> Properties:
        """The texts and arrays of text in the known namespaces. Structures are left out."""
        found: Properties = {}
        for description in self._descriptions():
            stated = [(tag, [text]) for tag, text in description.items()]
            stated += [(node.tag, _texts(node)) for node in description.iterchildren(etree.Element)]
            for tag, texts in stated:
                values = [text.strip() for text in texts if text.strip()]
                if values and (name := _name(tag)):
                    found.setdefault(name, []).extend(values)
        return found

    def holds_more_than(self, names: Iterable[str]) -> bool:
        """Whether it has any other property, in any namespace."""
        known = {f"{RDF}about", *map(_tag, names)}
        return any(
            not known.issuperset([*description.attrib, *(node.tag for node in description)])
            for description in self._descriptions()
        )

    def node(self, name: str) -> etree._Element | None:
        """A property's element, if it is written as one."""
        return self._root.find(f"*/{_tag(name)}")

    def update(self, properties: Properties) -> None:
        """Replace some properties."""
        for name, values in properties.items():
            self.set(name, values)

    def set(self, name: str, values: Iterable[str]) -> None:
        """Replace a property. Without values, it is deleted."""
        tag, values = _tag(name), list(values)
        for description in self._descriptions():
            description.attrib.pop(tag, None)
            for old in description.findall(tag):
                description.remove(old)
        if not values:
            return
        prefix = name.partition(":")[0]
        node = etree.SubElement(self._description(), tag, nsmap={prefix: NAMESPACES[prefix]})
        if name not in ARRAYS:
            node.text = _valid(values[0])
            return
        array = etree.SubElement(node, RDF + ARRAYS[name])
        if ARRAYS[name] == "Alt":
            etree.SubElement(array, f"{RDF}li", {LANGUAGE: "x-default"}).text = _valid(values[0])
        else:
            for value in values:
                etree.SubElement(array, f"{RDF}li").text = _valid(value)

    def to_template(self) -> bytes:
        """The document with a place for keywords, which `filled` fills without parsing."""
        about = {f"{RDF}about": self._description().get(f"{RDF}about", "")}
        namespaces = {key: NAMESPACES[key] for key in ("rdf", "dc", "lr", "digiKam", "cotag")}
        description = etree.SubElement(self._root, f"{RDF}Description", about, namespaces)
        description.append(etree.Comment(PLACEHOLDER))
        return self.to_bytes()

    def to_bytes(self) -> bytes:
        """The document, indented, in UTF-8."""
        etree.indent(self.tree, " ")
        return bytes(etree.tostring(self.tree, encoding="utf-8")) + b"\n"

    def _descriptions(self) -> list[etree._Element]:
        return list(self._root.iterchildren(etree.Element))

    def _description(self) -> etree._Element:
        if descriptions := self._descriptions():
            return descriptions[0]
        return etree.SubElement(self._root, f"{RDF}Description", {f"{RDF}about": ""})


def filled(template: bytes, lists: Properties) -> bytes:
    """A document from `XmpPacket.to_template` with lists added, far faster than by `set`."""
    text = "".join(
        f"   <{name}>\n    <rdf:{ARRAYS[name]}>\n{''.join(map(_entry, values))}"
        f"    </rdf:{ARRAYS[name]}>\n   </{name}>\n"
        for name, values in lists.items()
        if values
    )
    before, _, after = template.rpartition(f"<!--{PLACEHOLDER}-->".encode())
    return before + text.strip().encode() + after


def read_sidecar(path: Path) -> bytes:
    """A sidecar's bytes, unless it is too large to be one."""
    if path.stat().st_size > MAX_BYTES:
        raise CotagError(f"{path} is over {MAX_BYTES >> 20} MB, too large for a sidecar")
    return path.read_bytes()


def find_packet(data: bytes) -> bytes:
    """The XMP document within other bytes, such as a packet's padding or a container's box."""
    for element in (b"x:xmpmeta", b"x:xapmeta", b"rdf:RDF"):
        start = data.find(b"<" + element)
        if start >= 0 and (end := data.find(b"</" + element + b">", start)) >= 0:
            return data[start : end + len(element) + 3]
    return b""


def _texts(node: etree._Element) -> list[str]:
    entries = node.findall(f"*/{RDF}li") or [node]
    entries.sort(key=lambda entry: entry.get(LANGUAGE) != "x-default")
    return [entry.text or "" for entry in entries]


@lru_cache(maxsize=8192)
def _entry(text: str) -> str:
    return f"     <rdf:li>{escape(_valid(text), quote=False)}</rdf:li>\n"


def _valid(text: str) -> str:
    """Text that XML can hold. A caption keeps its lines."""
    return text if text.isprintable() else "\n".join(map(plain, text.splitlines()))


@cache
def _tag(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def _name(tag: str) -> str | None:
    uri, _, local = tag[1:].partition("}")
    return f"{PREFIXES[uri]}:{local}" if PREFIXES.get(uri, "rdf") != "rdf" else None
