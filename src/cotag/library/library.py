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
from cotag.learning.blocks import row_blocks
from cotag.library import judgements, lists, overview, places, tagging
from cotag.library.catalogue import Catalogue, row_of
from cotag.library.derived import Derived
from cotag.library.query import parse
from cotag.library.records import (
    Activity,
    ConceptSummary,
    Explanation,
    Filters,
    Hit,
    IndexReport,
    Info,
    LabelReport,
    MediaFile,
    TaggedItem,
)
from cotag.library.scoring import Scoring
from cotag.library.searching import Search
from cotag.library.store import DERIVED, NotFound, Store, library_folder
from cotag.library.updating import Update
from cotag.library.view import View
from cotag.library.vocabulary import Edge, Source, read_choices
from cotag.progress import Progress, silent

if TYPE_CHECKING:
    import polars as pl

    from cotag.tables.table import ScoreTable

T = TypeVar("T")
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

NO_FILTERS = Filters()
BATCH_ROWS = 8192


class Library:
    """An index of videos and photos, in a folder. Threads and processes may share it.

    Without `create`, a folder that holds no library is an error.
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
        paths: Paths,
        *,
        lexicon: Source = None,
        graph: Source = None,
        model: Detector | Source = None,
        device: str = "auto",
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> IndexReport:
        """Add new and changed media. The lexicon, graph and model stay as they are unless given."""
        from cotag.library.indexing.pipeline import index_files

        if model is not None and not isinstance(model, str | Path):
            self._opened = model
        name = model if isinstance(model, str | Path | None) else model.name
        choices, paths = read_choices(lexicon, graph, self._store, name), _listed(paths)
        update = Update(self._store, self._view, choices, progress)
        report = index_files(
            self._store,
            paths,
            model=model,
            device=device,
            scheduler=scheduler,
            progress=progress,
            on_items=update.settle,
        )
        if paths and not report.usable:
            choices.clear()
        update.settle(growth=0)
        return report

    def remove(self, paths: Paths) -> int:
        """Forget the files at or under some paths, but not their labels; return how many."""
        removed = places.remove(self._store, _listed(paths))
        self._settle()
        return removed

    def relink(self, old: str | os.PathLike[str], new: str | os.PathLike[str]) -> int:
        """Repoint the files under `old` to where they now lie under `new`; return how many."""
        return places.relink(self._store, old, new)

    def info(self) -> Info:
        """What the library holds, which files are offline, and which could not be read."""
        with self._view() as view:
            return overview.info(self._store, len(view.vocabulary.concepts))

    def activity(self) -> Activity | None:
        """How far a running `index` is."""
        return overview.activity(self._store)

    def owns(self, path: str | os.PathLike[str]) -> bool:
        """Whether a path is one of the library's own files, or indexed media."""
        return places.owns(self._store, path)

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
        filters: Filters = NO_FILTERS,
    ) -> list[Hit]:
        """Hits for a concept, free text or a query with AND, OR and NOT, best first.

        There are none if the library does not show what is asked for, unless `all` ranks every
        item anyway. `like` and `like_item` rank by likeness to a picture file or to an item.
        `raw` ranks without context or labels. An empty query lists the library in order.
        """
        search = Search(parse(query), like, like_item, filters, all=all, raw=raw)
        with self._view() as view:
            return search.run(view, offset, top)

    def concept_named(self, query: str) -> str | None:
        """The concept that a query names, by its name or a synonym."""
        words = parse(query)
        with self._view() as view:
            concept = view.vocabulary.find(words) if isinstance(words, str) else None
        return concept.name if concept else None

    def concepts(self) -> list[ConceptSummary]:
        """The lexicon and the taught concepts, with their counts."""
        with self._view() as view:
            return tagging.summaries(view)

    def concept_graph(self) -> list[Edge]:
        """Pairs of concepts that travel together in this library, with their correlations."""
        with self._view() as view:
            return tagging.concept_graph(view.scoring) if len(view.catalogue) else []

    def item(self, id: str, *, raw: bool = False) -> TaggedItem:
        """An item with its tags. With `raw`, the tags carry the detector's own scores."""
        with self._view() as view:
            rows = view.catalogue.rows_of([id])
            return tagging.tagged_items(view.scoring, rows, raw=raw)[0]

    def items(
        self, file: int | None = None, *, raw: bool = False, ids: Iterable[str] | None = None
    ) -> Iterator[TaggedItem]:
        """The items with some ids, or else those of a file or of the library by file and time."""
        with self._view() as view:
            rows = (
                view.catalogue.rows_of(ids) if file is None else view.catalogue.rows_of_file(file)
            )
        yield from chain.from_iterable(self._batches(rows, partial(tagging.tagged_items, raw=raw)))

    def score_tables(
        self, *, raw: bool = False, ids: Iterable[str] | None = None
    ) -> Iterator["ScoreTable"]:
        """The scores of all concepts, for some items or all, a batch at a time."""
        with self._view() as view:
            rows, concepts = view.catalogue.rows_of(ids), view.vocabulary.concepts
        yield from self._batches(rows, partial(tagging.score_table, concepts=concepts, raw=raw))

    def file(self, number: int) -> MediaFile:
        """A file by its `number`."""
        if found := places.media_files(self._store, [number]):
            return found[number]
        raise NotFound(f"the library has no file {number}")

    def thumbnail(self, id: str) -> bytes:
        """An item's keyframe, as a small JPEG."""
        with self._store.reading() as db:
            query = "SELECT jpeg FROM thumbnails WHERE row = ?"
            return bytes(db.execute(query, (row_of(db, id),)).fetchone()[0])

    def strips(self, file: int, concepts: Sequence[str] | None = None) -> dict[str, list[float]]:
        """Scores along a file's items: of some concepts, or of those most tagged in it."""
        with self._view() as view:
            rows = view.catalogue.rows_of_file(self.file(file).number)
            return tagging.strips(view.scoring, rows, concepts)

    def explain(self, id: str, concept: str) -> Explanation:
        """Which other concepts, and how far labels, raised or lowered an item's score."""
        with self._view() as view:
            row = row_of(view.catalogue.db, id)
            return tagging.explain(view.scoring, row, view.scoring.term(concept))

    def review(self, concept: str | None = None, top: int = 20) -> list[tuple[str, Hit]]:
        """Concepts with the items whose labels would teach the most."""
        with self._view() as view:
            if not len(view.catalogue) or top < 1:
                return []
            return tagging.review(
                view.scoring, view.scoring.term(concept) if concept else None, top
            )

    def judge(self, id: str, concept: str, value: bool | None) -> LabelReport:
        """Say whether an item shows a concept; None withdraws the label."""
        return judgements.judge(self._store, id, concept, value)

    def teach(self, name: str, examples: Iterable[str] = ()) -> LabelReport:
        """Add a concept from its name, the ids of a few items that show it, or both."""
        return judgements.teach(self._store, name, _listed(examples))

    def label(self, labels: Any, *, progress: Progress = silent) -> LabelReport:
        """Import a label table, from a file or a frame, and learn from it."""
        from cotag.library.label_files import import_labels

        report = import_labels(self._store, labels)
        self._settle(progress)
        return report

    def undo(self, batch: int | None = None) -> LabelReport:
        """Take back an import, a correction or a new concept, by default the latest."""
        return judgements.undo(self._store, batch)

    def label_table(self) -> "pl.DataFrame":
        """All labels in force, in the form that `label` imports whole into any library."""
        from cotag.library.label_files import label_table

        with self._view() as view:
            return label_table(view.catalogue.db, view.vocabulary)

    def lists(self) -> dict[str, int]:
        """The collected lists and their lengths."""
        with self._view() as view:
            return lists.sizes(view.catalogue)

    def collected(self, name: str) -> list[Hit]:
        """A list's entries, in the order they were added."""
        with self._view() as view:
            return list(lists.entries(view.catalogue, name).values())

    def collect(
        self, name: str, id: str, start: float | None = None, end: float | None = None
    ) -> None:
        """Add an item to a list, or with `start` and `end` that stretch of its video."""
        lists.add(self._store, name, id, start, end)

    def uncollect(self, name: str, id: str | None = None) -> None:
        """Take an entry off a list, or without an id delete the list."""
        with self._store.writing(), self._view() as view:
            lists.drop(view.catalogue, name, id)

    @contextmanager
    def _view(self) -> Iterator[View]:
        with self._store.reading() as db:
            yield View(Catalogue(self._store, db, self._derived), self._detector)

    def _batches(self, rows: Ints, work: Callable[[Scoring, Ints], T]) -> Iterator[T]:
        """A transaction a batch, so that a slow consumer holds none open."""
        for block in row_blocks(len(rows), BATCH_ROWS):
            with self._view() as view:
                live = rows[block][view.catalogue.census.live[rows[block]]]
                done = [work(view.scoring, live)] if len(live) else []
            yield from done

    def _settle(self, progress: Progress = silent) -> None:
        with self._view() as view:
            view.settle(progress)

    def _detector(self) -> Detector:
        model = self._store.setting("model")
        if not self._opened or self._opened.identity != model["identity"]:
            self._opened = models.open_detector(model["name"])
        if self._opened.identity != model["identity"]:
            raise CotagError(
                f"{model['name']} is no longer the model that {self.folder} was indexed with; "
                "run `cotag index --model` with it to embed the library again"
            )
        return self._opened


def _listed(given: Paths) -> list[Any]:
    """A lone path or id stands for a list of one."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)
