"""XMP sidecars with a file's tags as keywords. An existing sidecar is only ever added to."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from cotag.errors import CotagError
from cotag.exports.job import ExportJob
from cotag.exports.paths import is_one_file, place_under
from cotag.library.records import MediaFile
from cotag.names import concept_key
from cotag.output import replacing

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
DC = "http://purl.org/dc/elements/1.1/"
PREFIXES = {"rdf": RDF, "dc": DC}
EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{RDF}"/></x:xmpmeta>'.encode()
MAX_SIDECAR_BYTES = 64 * 2**20
PROBLEMS_SHOWN = 10


def write(job: ExportJob, out: Path | None) -> Iterator[Path]:
    """Write under `out`, or beside the media if it is None. A failure costs its own file only."""
    sources, alone = job.by_file(), False
    if out:
        alone, sources = is_one_file(out, ".xmp", sources)
    problems = []
    for file, entries in sources:
        media = place_under(out, file) if out and not alone else file.path
        target = out if out and alone else _sidecar_of(media)
        try:
            if not out and not file.online:
                raise CotagError(f"{file.path} is offline; connect {file.disk}")
            _update(job, file, target, [word for entry in entries for word in entry.keywords])
        except (CotagError, OSError) as error:
            problems.append(str(error))
        else:
            yield target
    if problems:
        heading = f"all sidecars were written but {len(problems):,}:"
        raise CotagError("\n".join([heading, *problems[:PROBLEMS_SHOWN]]))


def _sidecar_of(media: Path) -> Path:
    """`a.jpg.xmp`, which cannot clash with that of `a.mov`, unless only Adobe's `a.xmp` exists."""
    names = [name + suffix for name in (media.name, media.stem) for suffix in (".xmp", ".XMP")]
    return next(filter(Path.is_file, map(media.with_name, names)), media.with_name(names[0]))


def _update(job: ExportJob, file: MediaFile, target: Path, keywords: list[str]) -> None:
    # A copy elsewhere starts from the media's own sidecar, so that it can safely replace it.
    existing = next(filter(Path.is_file, [target, _sidecar_of(file.path)]), None)
    document = _read(existing) if existing else etree.fromstring(EMPTY).getroottree()
    bag = _keyword_bag(document)
    known = {concept_key(entry.text or "") for entry in bag}
    missing = [word for word in dict.fromkeys(keywords) if concept_key(word) not in known]
    if existing == target and not missing:
        return
    for word in missing:
        etree.SubElement(bag, f"{{{RDF}}}li").text = word
    with replacing(job.safe(target)) as scratch:
        scratch.write_bytes(etree.tostring(document, encoding="utf-8") + b"\n")
        if existing == target:
            shutil.copymode(target, scratch)


def _read(path: Path) -> etree._ElementTree:
    if path.stat().st_size > MAX_SIDECAR_BYTES:
        raise CotagError(f"{path} is over {MAX_SIDECAR_BYTES >> 20} MB, too large for a sidecar")
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        document = etree.fromstring(path.read_bytes().strip() or EMPTY, parser).getroottree()
    except etree.XMLSyntaxError as error:
        raise CotagError(f"{path} is damaged and was left as it is: {error.msg}") from error
    if not document.xpath("//rdf:RDF", namespaces=PREFIXES):
        raise CotagError(f"{path} is not XMP and was left as it is")
    return document


def _keyword_bag(document: etree._ElementTree) -> etree._Element:
    """The list under `dc:subject`, which is made if it is missing."""
    root = document.xpath("//rdf:RDF", namespaces=PREFIXES)[0]
    subject = root.find("*/dc:subject", PREFIXES)
    if subject is None:
        # All descriptions of a packet must be about the same thing.
        about = {f"{{{RDF}}}about": root.xpath("string(*/@rdf:about)", namespaces=PREFIXES)}
        description = etree.SubElement(root, f"{{{RDF}}}Description", about, nsmap={"dc": DC})
        subject = etree.SubElement(description, f"{{{DC}}}subject")
        # Some programs write a lone keyword as an attribute, or as text, and not in a list.
        for holder in root.xpath("*[@dc:subject]", namespaces=PREFIXES):
            subject.text = holder.attrib.pop(subject.tag)
    bag = subject.find("*")
    if bag is None:
        lone, subject.text = (subject.text or "").strip(), None
        bag = etree.SubElement(subject, f"{{{RDF}}}Bag")
        if lone:
            etree.SubElement(bag, f"{{{RDF}}}li").text = lone
    return bag
