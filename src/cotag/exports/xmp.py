"""XMP sidecars with a file's tags as keywords. Only what cotag added is ever taken out of one."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import islice
from pathlib import Path

from cotag.errors import CotagError
from cotag.exports.job import ExportedItem, ExportJob
from cotag.exports.paths import is_one_file, place_under
from cotag.library.records import MediaFile
from cotag.metadata import keywords
from cotag.metadata.reading import embedded_packet, read_embedded
from cotag.metadata.records import SidecarTemplate
from cotag.metadata.sidecars import SidecarFinder
from cotag.metadata.xmp import XmpPacket, read_sidecar
from cotag.names import plain
from cotag.output import check_outside_bundles, enclosing_bundle, is_stream, replacing

FileEntries = tuple[MediaFile, list[ExportedItem]]

FILES_PER_BATCH = 256
PROBLEMS_SHOWN = 10

_plain = lru_cache(maxsize=8192)(plain)


def write(job: ExportJob, out: Path | None) -> Iterator[Path]:
    """Write under `out`, or beside the media if it is None. A failure costs its own file only."""
    sources, alone = job.by_file(), False
    if out:
        check_outside_bundles(out)
        alone, sources = is_one_file(out, ".xmp", sources)
    writer, problems, selected = SidecarWriter(job, alone), [], False
    for file, entries in writer.prepared(sources):
        selected = True
        target = job.safe(out) if out and alone else writer.target(file, out)
        if file.changed and not job.remove:
            job.notify(f"Skipped {file.path}: it changed since it was indexed; run `cotag index`")
            continue
        if not (out or file.online) and entries[0].file.online:
            job.notify(f"Skipped {file.path}: this copy is offline")
            continue
        if bundle := writer.bundle_of(str(target).removesuffix(target.name)):
            job.notify(f"Skipped {file.path}: {bundle.name} is another program's library")
            continue
        try:
            if not out and not file.online:
                raise CotagError(f"{file.path} is offline; connect {file.disk}")
            changed = writer.update(file, target, _tags(job, file, entries))
        except (CotagError, OSError) as error:
            problems.append(str(error))
        else:
            if changed or not (job.dry_run or job.remove):
                yield target
    if problems:
        heading = f"all sidecars were written but {len(problems):,}:"
        raise CotagError("\n".join([heading, *problems[:PROBLEMS_SHOWN]]))
    if not selected:
        raise job.nothing()


def _tags(job: ExportJob, file: MediaFile, entries: list[ExportedItem]) -> list[str]:
    """A sidecar speaks for its whole file, however few of its shots were selected."""
    if job.remove:
        return []
    whole = file.kind == "photo" or (job.is_whole_library and job.top is None)
    items = entries if whole else job.library.items(file.number, raw=job.raw)
    return list(dict.fromkeys(_plain(tag.concept) for item in items for tag in item.tags))


class SidecarWriter:
    """Brings the sidecars of one export up to date. With `single`, the user named the only one."""

    def __init__(self, job: ExportJob, single: bool) -> None:
        self.job, self.single = job, single
        self.finder = SidecarFinder()
        # Folders are given as text, which is far quicker to make and look up than a path.
        self.bundle_of = cache(lambda folder: enclosing_bundle(Path(folder)))
        self.templates: dict[int, SidecarTemplate] = {}

    def prepared(self, sources: Iterator[FileEntries]) -> Iterator[FileEntries]:
        """Pass files on, and fetch their templates a batch at a time."""
        while batch := list(islice(sources, FILES_PER_BATCH)):
            self.templates = self.job.library.sidecar_templates(file.number for file, _ in batch)
            yield from batch

    def target(self, file: MediaFile, out: Path | None) -> Path:
        """The file's own sidecar, or else `a.jpg.xmp`, which cannot clash with that of `a.mov`."""
        writes = not (self.job.dry_run or self.job.remove)
        media = place_under(out, file, make=writes) if out else file.path
        # Only where the media lies can one tell whose `a.xmp` is.
        existing = self.finder.xmp_of(media) if not out or media == file.path else []
        return existing[0] if existing else media.with_name(f"{media.name}.xmp")

    def update(self, file: MediaFile, target: Path, tags: list[str]) -> bool:
        """Make `target` hold `tags` as cotag's, and say whether that changes it."""
        exists = target.is_file() and not (self.single and is_stream(target))
        if self.job.remove and not exists:
            return False
        # A copy elsewhere starts from the media's own sidecar, so that it can safely replace it.
        base = target if exists else next(iter(self.finder.xmp_of(file.path)), None)
        try:
            before = read_sidecar(base) if base else b""
            after = self._revised(file, before, base or target, tags)
        except CotagError as error:
            raise CotagError(f"{error}, and was left as it is") from error
        if exists and after == before:
            return False
        if self.job.dry_run:
            self.job.notify(self._changes(target, before if exists else b"", tags))
        elif not after:
            target.unlink()
        else:
            _save(target, after, careful=exists or self.single)
        return True

    def _revised(self, file: MediaFile, data: bytes, path: Path, tags: list[str]) -> bytes:
        """A sidecar's new content; nothing, if all that it held is taken out."""
        if data and not keywords.is_sealed(data):
            packet = XmpPacket(data, path)
            stated, users = packet.properties(), keywords.users_lists(packet, self._concepts)
            # Lists that are new to a sidecar would hide the keywords inside the file.
            inside = {} if any(users.values()) or not tags else self._template(file).lists
            lists = keywords.with_tags(users, tags, inside)
            changes = {name: new for name, new in lists.items() if new != stated.get(name, [])}
            if not changes:
                return data
            if any(users.values()) or packet.holds_more_than(lists):
                packet.update(changes)
                return packet.to_bytes()
        return b"" if self.job.remove else keywords.new_sidecar(self._template(file), tags)

    def _template(self, file: MediaFile) -> SidecarTemplate:
        """What the library knows a file to hold; if it does not yet, what can be read of it now."""
        if stored := self.templates.get(file.number):
            return stored
        with suppress(CotagError):
            return keywords.template_of(embedded_packet(read_embedded(file.path), file.path))
        return keywords.template_of(XmpPacket(b"", file.path))

    def _changes(self, target: Path, before: bytes, tags: list[str]) -> str:
        old = keywords.tags_in(XmpPacket(before, target), self._concepts)
        changes = [f"+{tag}" for tag in tags if tag not in old]
        changes += [f"-{tag}" for tag in old if tag not in tags]
        return f"{target}: {', '.join(changes) or 'no tag changes'}"

    @cached_property
    def _concepts(self) -> set[str]:
        return {concept.name for concept in self.job.library.concepts()}


def _save(target: Path, data: bytes, *, careful: bool) -> None:
    if careful:
        with replacing(target) as scratch:
            scratch.write_bytes(data)
        return
    # A new file replaces nothing, and so needs no scratch file, which would double the time.
    with target.open("xb") as file:
        try:
            file.write(data)
            file.flush()
        except BaseException:
            target.unlink()
            raise
