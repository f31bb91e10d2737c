"""`Library`: everything that can be done with an archive, from Python."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from cotag import models
from cotag.arrays import Ints
from cotag.detectors.protocol import Detector
from cotag.errors import CotagError
from cotag.extractors.passages import Passage
from cotag.learning.blocks import row_blocks
from cotag.library import overview
from cotag.library.labels import batches, lists
from cotag.library.labels.keywords import label_from_keywords
from cotag.library.records import (
    Activity,
    ConceptSummary,
    Edge,
    Explanation,
    Facets,
    Filters,
    Hit,
    IndexedFolder,
    IndexReport,
    Info,
    LabelReport,
    ListEntry,
    ListReport,
    MediaFile,
    TaggedItem,
)
from cotag.library.scoring import explaining, tagging
from cotag.library.scoring.snapshot import Snapshot
from cotag.library.search import judging
from cotag.library.search.searching import SearchRequest
from cotag.library.search.spelling import suggest
from cotag.library.search.transcripts import transcript
from cotag.library.store import files, items, lock, metadata, places
from cotag.library.store import lists as stored_lists
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.database import DERIVED, NotFound, Store, library_folder
from cotag.library.store.derived import Derived
from cotag.library.store.filters import count_undated
from cotag.library.store.settings import MODEL
from cotag.library.vocabulary import Source, read_change
from cotag.media.walk import canonical
from cotag.metadata.records import Metadata, SidecarTemplate
from cotag.progress import Progress, silent

if TYPE_CHECKING:
    import polars as pl

    from cotag.tables.table import ScoreTable

T = TypeVar("T")
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

NO_FILTERS = Filters()
BATCH_ROWS = 8192


class Library:
    """An index of videos, photos and recordings, in a folder. Threads and processes may share it.

    Parameters
    ----------
    folder : path, optional
        Default: `$COTAG_LIBRARY`, else your data folder.
    create : bool
        Make a library if the folder holds none. Otherwise that is an error.

    Examples
    --------
    The examples of the methods go on from this one.

    >>> library = Library("my-library")
    >>> library.index("archive").usable
    14
    """

    def __init__(
        self, folder: str | os.PathLike[str] | None = None, *, create: bool = True
    ) -> None:
        self._store = Store(library_folder(folder), create=create)
        self.folder = self._store.folder
        self._derived = Derived(self.folder / DERIVED)
        self._opened: Detector | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the library's files."""
        self._store.close()
        self._derived = Derived(self._derived.folder)

    def index(
        self,
        paths: Paths | None = None,
        *,
        lexicon: Source = None,
        graph: Source = None,
        model: Detector | Source = None,
        device: str = "auto",
        scheduler: str | None = None,
        skip: Iterable[str] = (),
        speech_model: str | os.PathLike[str] | None = None,
        exclude: Iterable[str] | None = None,
        progress: Progress = silent,
    ) -> IndexReport:
        """Add new and changed media, and run the extractors that any file lacks.

        The lexicon, the graph and both models stay as they are unless given.

        Parameters
        ----------
        paths : path or paths, optional
            Files and folders. Default: the folders that were indexed before.
        lexicon : path or "built-in", optional
            The concepts to tag, one a line.
        graph : path or "none", optional
            An edge list, by which related concepts raise and lower each other.
        model : str, path or detector, optional
            A hub name, a registered name, or a model's folder. Another model embeds all again.
        device : "auto", "cpu" or "cuda"
        scheduler : str, optional
            The address of a Dask scheduler to send the files to.
        skip : names
            Extractors to leave out this time: speech, text, subtitles, metadata or names.
        speech_model : str or path, optional
            The hub name or folder of a Whisper.
        exclude : patterns, optional
            Files and folders to leave out, which each folder remembers.
        progress : callable, optional
            Told the stage, the work done and its total.

        Examples
        --------
        >>> report = library.index("archive", skip=["speech", "text"])
        >>> report.unchanged, report.problems
        (14, [])
        """
        from cotag.library.indexing.pipeline import ScoreRefresher, index_files
        from cotag.library.indexing.stages import choose_speech_model, stages

        if model is not None and not isinstance(model, str | Path):
            self._opened = model
        name = model if isinstance(model, str | Path | None) else model.name
        change = read_change(lexicon, graph, self._store, name)
        if speech_model is not None:
            choose_speech_model(self._store, speech_model)
        refresher = ScoreRefresher(self._store, self._snapshot, change, progress)

        def on_stage() -> None:
            if self._label_from_keywords():
                refresher.on_items(growth=0)

        return index_files(
            self._store,
            None if paths is None else _listed(paths),
            model=model,
            device=device,
            scheduler=scheduler,
            exclude=None if exclude is None else _listed(exclude),
            stages=stages(self._store, _listed(skip), device),
            progress=progress,
            on_items=refresher.on_items,
            on_pictures=refresher.finish,
            on_stage=on_stage,
        )

    def stop_indexing(self) -> bool:
        """Make a running `index`, in any thread or process, end soon; False if none is running."""
        return lock.request_stop(self._store)

    def folders(self) -> list[IndexedFolder]:
        """The folders that were indexed."""
        return places.folders(self._store)

    def watch(self, folder: str | os.PathLike[str], watched: bool = True) -> None:
        """Say whether a running `cotag serve` is to index a folder's new files by itself.

        Parameters
        ----------
        folder : path
            A folder that was indexed.
        watched : bool
        """
        places.watch_folder(self._store, canonical(folder), watched)

    def remove(self, paths: Paths) -> int:
        """Forget the files at or under some paths, but not their labels; return how many.

        Parameters
        ----------
        paths : path or paths
            Files or folders, present or not.
        """
        from cotag.library.indexing.relocation import remove

        removed = remove(self._store, _listed(paths))
        self._refresh_scores()
        return removed

    def relink(self, old: str | os.PathLike[str], new: str | os.PathLike[str]) -> int:
        """Repoint the files under `old` to where they now lie under `new`; return how many.

        Parameters
        ----------
        old, new : path
            Where a folder was, and where it is now. Files of other content stay as they are.
        """
        from cotag.library.indexing.relocation import relink

        return relink(self._store, old, new)

    def info(self) -> Info:
        """What the library holds, which files are offline, and which could not be read."""
        with self._snapshot() as snapshot:
            return overview.info(self._store, snapshot.vocabulary)

    def offline_files(self) -> dict[str, list[Path]]:
        """The files that cannot be reached, by the disk or folder they need."""
        return overview.offline_files(self._store)

    def activity(self) -> Activity | None:
        """How far a running `index` is."""
        return lock.activity(self._store)

    def owns(self, path: str | os.PathLike[str]) -> bool:
        """Whether a path is one of the library's own files, or indexed media."""
        return overview.owns(self._store, path)

    def search(
        self,
        query: str = "",
        *,
        top: int | None = 20,
        offset: int = 0,
        like: str | os.PathLike[str] | None = None,
        like_item: str | None = None,
        all: bool = False,
        raw: bool = False,
        fold: bool = True,
        filters: Filters = NO_FILTERS,
    ) -> list[Hit]:
        """Hits among pictures and words, best first; none if the library has nothing that matches.

        Parameters
        ----------
        query : str
            A concept or free text, or several with AND, OR and NOT. `shows:`, `said:`, `text:`,
            `name:`, `keyword:` and `place:` restrict a term to one source. An empty query lists
            the library in order.
        top : int or None
            The most hits to return; None for all.
        offset : int
            The number of best hits to pass over.
        like : path or str, optional
            Rank by likeness to this picture, or to the item of this id if there is no such file.
        like_item : str, optional
            Rank by likeness to the item of this id.
        all : bool
            Rank every item, matching or not.
        raw : bool
            Rank by the model's own scores, without regions, context or labels.
        fold : bool
            Make one hit, with `duplicates`, of a burst or of near-duplicates, unless `all` is on.
        filters : Filters

        Examples
        --------
        >>> [hit.id for hit in library.search("a rocket launch", top=1)]
        ['rocket.jpg']
        >>> library.search("a rocket launch", filters=Filters(kind="video"))
        []
        """
        search = SearchRequest(query, like, like_item, filters, all=all, raw=raw, fold=fold)
        with self._snapshot() as snapshot:
            return search.run(snapshot, offset, top)

    def facets(self) -> Facets:
        """The folders, places, cameras and dates that the filters can choose from."""
        return metadata.facets(self._store)

    def undated(self, filters: Filters) -> int:
        """How many files the `since` and `until` of some filters leave out for having no date."""
        return count_undated(self._store, filters)

    def concept_named(self, query: str) -> str | None:
        """The concept that a query names, by its name or a synonym."""
        with self._snapshot() as snapshot:
            concept = snapshot.vocabulary.find(query)
        return concept.name if concept else None

    def suggest(self, query: str) -> str | None:
        """The query as it was likely meant, if a word of it is mistyped."""
        with self._snapshot() as snapshot:
            return suggest(self._store, snapshot.vocabulary, query)

    def concepts(self) -> list[ConceptSummary]:
        """The lexicon and the taught concepts, with their counts."""
        with self._snapshot() as snapshot:
            return tagging.summaries(snapshot)

    def concept_graph(self) -> list[Edge]:
        """Pairs of concepts that travel together in this library, with their correlations."""
        with self._snapshot() as snapshot:
            return tagging.concept_graph(snapshot.scoring) if len(snapshot.catalogue) else []

    def item(self, id: str, *, raw: bool = False) -> TaggedItem:
        """An item with its tags.

        Parameters
        ----------
        id : str
            An item's id, such as `cat.jpg` or `clip.mp4#3`.
        raw : bool
            Give the tags and scores of the model alone.

        Examples
        --------
        >>> "cat" in [tag.concept for tag in library.item("cat.jpg").tags]
        True
        """
        with self._snapshot() as snapshot:
            rows = snapshot.catalogue.rows_of([id])
            return tagging.tagged_items(snapshot, rows, raw=raw)[0]

    def items(
        self, file: int | None = None, *, raw: bool = False, ids: Iterable[str] | None = None
    ) -> Iterator[TaggedItem]:
        """Items with their tags, by default all of them, by file and time.

        Parameters
        ----------
        file : int, optional
            Only those of the file with this `number`.
        raw : bool
            Give the tags and scores of the model alone.
        ids : strs, optional
            Only these, unless `file` is given.
        """
        with self._snapshot() as snapshot:
            rows = (
                snapshot.catalogue.rows_of(ids)
                if file is None
                else snapshot.catalogue.rows_of_file(file)
            )
        yield from chain.from_iterable(self._batches(rows, partial(tagging.tagged_items, raw=raw)))

    def score_tables(
        self, *, raw: bool = False, ids: Iterable[str] | None = None
    ) -> Iterator["ScoreTable"]:
        """The scores of all concepts, for some items or all, a batch at a time.

        Parameters
        ----------
        raw : bool
            Give the model's own logits, through the logistic function.
        ids : strs, optional
            Only these items.
        """
        with self._snapshot() as snapshot:
            rows, concepts = snapshot.catalogue.rows_of(ids), snapshot.vocabulary.concepts
            rows = rows[snapshot.catalogue.is_picture[rows]]
        yield from self._batches(
            rows, lambda at, some: tagging.score_table(at.scoring, some, concepts, raw=raw)
        )

    def file(self, number: int) -> MediaFile:
        """A file by its `number`."""
        if found := files.media_files(self._store, [number]):
            return found[number]
        raise NotFound(f"the library has no file {number}")

    def copied_files(self) -> list[MediaFile]:
        """The files that have `copies`."""
        return files.copied(self._store)

    def metadata(self, file: int) -> Metadata:
        """What a file and its sidecars said when it was last indexed.

        Parameters
        ----------
        file : int
            A file's `number`, as in `hit.file.number`.
        """
        return metadata.of_file(self._store, self.file(file).number)

    def sidecar_templates(self, files: Iterable[int]) -> dict[int, SidecarTemplate]:
        """What new sidecars start from, for those of some files whose metadata was read."""
        return metadata.templates(self._store, files)

    def item_count(self) -> int:
        """How many items the library holds, files of sound included."""
        return items.count(self._store)

    def transcript(self, file: int) -> list[Passage]:
        """The sentences that are said in a file, each with its timed words.

        Where the file has subtitles they stand for what Whisper heard.

        Parameters
        ----------
        file : int
            A file's `number`, as in `hit.file.number`.
        """
        return transcript(self._store, self.file(file).number)

    def thumbnail(self, id: str) -> bytes:
        """An item's keyframe, as a small JPEG."""
        with self._store.reading():
            row = items.row_of(self._store, id)
            return items.thumbnails(self._store, [row])[row]

    def strips(self, file: int, concepts: Sequence[str] | None = None) -> dict[str, list[float]]:
        """For some concepts, the score of each of a file's items.

        Parameters
        ----------
        file : int
            A file's `number`, as in `hit.file.number`.
        concepts : strs, optional
            Default: those most tagged in the file.
        """
        with self._snapshot() as snapshot:
            rows = snapshot.catalogue.rows_of_file(self.file(file).number)
            return tagging.strips(snapshot.scoring, rows, concepts)

    def explain(self, id: str, concept: str) -> Explanation:
        """Which other concepts, and how far labels, raised or lowered an item's score.

        Parameters
        ----------
        id : str
            An item's id, such as `cat.jpg` or `clip.mp4#3`.
        concept : str
            A concept or free text.

        Examples
        --------
        >>> why = library.explain("coffee.jpg", "cup")
        >>> why.score > 0.5, why.label
        (True, None)
        """
        with self._snapshot() as snapshot:
            row = items.row_of(self._store, id)
            return explaining.explain(snapshot.scoring, row, snapshot.scoring.term(concept))

    def review(self, concept: str | None = None, top: int = 20) -> list[tuple[str, Hit]]:
        """Concepts with the items whose labels would teach the most.

        Parameters
        ----------
        concept : str, optional
            Ask about this one only.
        top : int
            The most questions to return.
        """
        with self._snapshot() as snapshot:
            if not len(snapshot.catalogue) or top < 1:
                return []
            return tagging.review(
                snapshot.scoring, snapshot.scoring.term(concept) if concept else None, top
            )

    def judge(
        self,
        id: str,
        concept: str,
        value: bool | None,
        start: float | None = None,
        end: float | None = None,
    ) -> LabelReport:
        """Say whether a hit shows a concept or answers a search.

        Parameters
        ----------
        id : str
            An item's id, such as `cat.jpg` or `clip.mp4#3`.
        concept : str
            Words that name no concept correct that search, and tag nothing.
        value : bool or None
            None withdraws the label.
        start, end : float, optional
            Judge all items in this range of seconds. Without them, a no to the id of a hit that
            joins several parts covers them all.

        Examples
        --------
        >>> library.judge("grass.jpg", "cat", False).no
        1
        """
        return self.judge_all([(id, start, end)], concept, value)

    def judge_all(
        self, hits: Iterable[judging.JudgedHit], concept: str, value: bool | None
    ) -> LabelReport:
        """Give several hits one answer, which one `undo` takes back.

        Parameters
        ----------
        hits : tuples
            Each an id, a start and an end; the last two may be None.
        concept, value
            As for `judge`.
        """
        with self._snapshot() as snapshot:
            each = (judging.judged_stretches(snapshot, hit, concept, value) for hit in hits)
            stretches = list(dict.fromkeys(chain.from_iterable(each)))
        return judging.judge(self._store, stretches, concept, value)

    def labelled(self, concept: str) -> list[Hit]:
        """The items judged for a concept or a search, each with its `label`, the yeses first."""
        with self._snapshot() as snapshot:
            return judging.labelled(snapshot, concept)

    def teach(self, name: str, examples: Iterable[str] = ()) -> LabelReport:
        """Add a concept from its name, a few examples, or both.

        Parameters
        ----------
        name : str
        examples : strs
            The ids of items that show it.

        Examples
        --------
        >>> library.teach("Tom", ["cat.jpg"]).new_concepts
        ('Tom',)
        >>> library.search("Tom")[0].id
        'cat.jpg'
        """
        return self._with_keywords(batches.teach(self._store, name, _listed(examples)))

    def rename_concept(self, name: str, new: str) -> LabelReport:
        """Give the taught concept `name`, with its labels, a `new` name."""
        return self._with_keywords(batches.rename(self._store, name, new))

    def merge_concept(self, name: str, into: str) -> LabelReport:
        """Move the labels of the taught concept `name` to the concept `into`, and delete it."""
        return self._with_keywords(batches.merge(self._store, name, into))

    def delete_concept(self, name: str) -> LabelReport:
        """Delete a taught concept with its labels, or the corrections of a search."""
        return self._with_keywords(batches.delete(self._store, name))

    def label(self, labels: Any, *, progress: Progress = silent) -> LabelReport:
        """Import labels, and learn from them.

        Parameters
        ----------
        labels : path or frame
            A label table, wide or long, or what `label_table` gave.
        progress : callable, optional
            Told the stage, the work done and its total.

        Examples
        --------
        >>> import polars as pl
        >>> report = library.label(pl.DataFrame({"id": ["cat.jpg", "bricks.jpg"], "cat": [1, 0]}))
        >>> report.yes, report.no
        (1, 1)
        """
        from cotag.library.labels.tables import import_labels

        report = import_labels(self._store, labels)
        self._refresh_scores(progress)
        return report

    def undo(self, batch: int | None = None) -> LabelReport:
        """Take back a change to labels or concepts, and say what it was.

        Parameters
        ----------
        batch : int, optional
            The `batch` of the change's `LabelReport`. Default: the latest.
        """
        return self._with_keywords(batches.undo(self._store, batch))

    def label_table(self) -> "pl.DataFrame":
        """All labels in force, in the form that `label` imports whole into any library."""
        from cotag.library.labels.tables import label_table

        with self._snapshot() as snapshot:
            return label_table(self._store, snapshot.vocabulary)

    def lists(self) -> dict[str, int]:
        """The lists and their lengths, oldest first."""
        return stored_lists.sizes(self._store)

    def create_list(self, name: str) -> None:
        """Make an empty list, unless there is one of this name."""
        lists.create(self._store, name)

    def rename_list(self, name: str, new: str) -> None:
        """Give the list `name` a `new` name, which no other has."""
        lists.rename(self._store, name, new)

    def collected(self, name: str) -> list[ListEntry]:
        """A list's entries, in its order."""
        with self._snapshot() as snapshot:
            return lists.entries(snapshot.catalogue, name)

    def entries_for(self, name: str, hits: Iterable[Hit]) -> list[int | None]:
        """For each hit, the entry that it was collected as, or None if it is not on the list."""
        return lists.entries_for(self._store, name, hits)

    def collect(
        self, name: str, id: str, start: float | None = None, end: float | None = None
    ) -> int:
        """Add an item to the end of a list, and return the number of its entry.

        Parameters
        ----------
        name : str
            The list's name. A new name makes a list.
        id : str
            An item's id, such as `cat.jpg` or `clip.mp4#3`.
        start, end : float, optional
            Add this stretch of the item's file instead, in seconds from its first frame.

        Examples
        --------
        >>> entry = library.collect("Selects", "cat.jpg")
        >>> [hit.id for hit in library.collected("Selects")]
        ['cat.jpg']
        """
        return lists.add(self._store, name, id, start, end)

    def uncollect(self, name: str, id: str | None = None, *, entry: int | None = None) -> None:
        """Take one entry off a list; with neither `id` nor `entry`, delete the list.

        Parameters
        ----------
        name : str
            The list's name.
        id : str, optional
            Take off the last entry of this item.
        entry : int, optional
            Take off the entry of this number.
        """
        if entry is not None:
            lists.drop(self._store, name, entry)
        elif id is None:
            stored_lists.delete(self._store, name)
        else:
            with self._store.writing(), self._snapshot() as snapshot:
                lists.drop_item(snapshot.catalogue, name, id)

    def move_entry(self, name: str, entry: int, index: int) -> None:
        """Put an entry elsewhere in its list.

        Parameters
        ----------
        name : str
            The list's name.
        entry : int
            The number that `collect` returned.
        index : int
            Its new place, counted from 0.
        """
        lists.move(self._store, name, entry, index)

    def trim_entry(
        self, name: str, entry: int, start: float | None = None, end: float | None = None
    ) -> None:
        """Move an entry's start, its end or both.

        Parameters
        ----------
        name : str
            The list's name.
        entry : int
            The number that `collect` returned.
        start, end : float, optional
            Seconds from the file's first frame.
        """
        lists.trim(self._store, name, entry, start, end)

    def list_table(self) -> "pl.DataFrame":
        """All lists, in the form that `import_lists` takes whole into any library."""
        from cotag.library.labels.backups import list_table

        with self._snapshot() as snapshot:
            return list_table(snapshot.catalogue)

    def import_lists(self, table: Any) -> ListReport:
        """Add lists. Entries that are there already stay as they are.

        Parameters
        ----------
        table : path or frame
            What `list_table` gave, or just the columns `list` and `id`.
        """
        from cotag.library.labels.backups import import_lists

        return import_lists(self._store, table)

    @contextmanager
    def _snapshot(self) -> Iterator[Snapshot]:
        with self._store.reading():
            yield Snapshot(Catalogue(self._store, self._derived), self._detector)

    def _batches(self, rows: Ints, work: Callable[[Snapshot, Ints], T]) -> Iterator[T]:
        """A transaction a batch, so that a slow consumer holds none open."""
        for block in row_blocks(len(rows), BATCH_ROWS):
            with self._snapshot() as snapshot:
                held = rows[block][snapshot.catalogue.is_item[rows[block]]]
                done = [work(snapshot, held)] if len(held) else []
            yield from done

    def _with_keywords(self, report: LabelReport) -> LabelReport:
        """Keywords follow a change of concepts."""
        self._label_from_keywords()
        return report

    def _label_from_keywords(self) -> bool:
        with self._store.writing(), self._snapshot() as snapshot:
            return label_from_keywords(self._store, snapshot.vocabulary)

    def _refresh_scores(self, progress: Progress = silent) -> None:
        self._label_from_keywords()
        with self._snapshot() as snapshot:
            snapshot.refresh_scores(progress)

    def _detector(self) -> Detector:
        model = MODEL.get(self._store)
        assert model, "only a library with items needs its detector"
        if not self._opened or self._opened.identity != model.identity:
            self._opened = models.open_detector(model.name)
        if self._opened.identity != model.identity:
            raise CotagError(
                f"{model.name} is no longer the model that {self.folder} was indexed with; "
                "run `cotag index --model` with it to embed the library again"
            )
        return self._opened


def _listed(given: Paths) -> list[Any]:
    """A lone path or id stands for a list of one."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)
