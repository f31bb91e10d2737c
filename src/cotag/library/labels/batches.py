"""Adding labels and concepts in batches, and undoing those."""

from collections import Counter
from collections.abc import Iterable

from cotag.detectors.lexicon import MAX_CONCEPTS
from cotag.errors import CotagError
from cotag.library.records import LabelReport
from cotag.library.store import labels
from cotag.library.store.database import NotFound, Store
from cotag.library.store.labels import Label, stretch_of
from cotag.library.vocabulary import Vocabulary
from cotag.names import concept_key

MAX_NAME = 200


def judge(store: Store, id: str, concept: str, value: bool | None) -> LabelReport:
    """Store one label, or with None withdraw it."""
    if value not in (True, False, None):
        raise CotagError(f"a label is True, False or None, not {value!r}")
    with store.writing():
        judged = [(stretch_of(store, id), value if value is None else bool(value))]
        return add_batch(store, "correction", [(concept, judged)])


def teach(store: Store, name: str, examples: Iterable[str]) -> LabelReport:
    """Add a concept, with the ids of any items that show it."""
    with store.writing():
        judged: list[Label] = [(stretch_of(store, id), True) for id in examples]
        if not judged and Vocabulary.of(store).closed:
            raise CotagError("a trained model reads no names; give examples of the concept")
        return add_batch(store, "new concept", [(name, judged)])


def add_batch(store: Store, source: str, named: Iterable[tuple[str, list[Label]]]) -> LabelReport:
    """Store each named concept's labels, all or none. An unknown name becomes a concept."""
    with store.writing():
        batch = labels.new_batch(store, source)
        vocabulary, counts = Vocabulary.of(store), Counter[bool | None]()
        new: dict[str, str] = {}
        for name, judged in named:
            key = concept_key(checked_name(name))
            if not vocabulary.named(name) and key not in new:
                new[key] = " ".join(name.split())
                labels.add_taught(store, batch, key, new[key])
            labels.add(store, batch, key, judged)
            counts.update(value for _, value in judged)
        if len(vocabulary.concepts) + len(new) > MAX_CONCEPTS:
            raise CotagError(f"{source}: a library may have at most {MAX_CONCEPTS:,} concepts")
    return LabelReport(batch, counts[True], counts[False], tuple(new.values()))


def undo(store: Store, batch: int | None) -> LabelReport:
    """Take back a batch, by default the latest, and say what it held."""
    with store.writing():
        numbers = labels.batches(store)
        found = max(numbers, default=0) if batch is None else batch
        if found not in numbers:
            raise NotFound(
                "there is nothing to undo" if batch is None else f"there is no batch {batch}"
            )
        yes, no, dropped = labels.drop_batch(store, found)
    return LabelReport(found, yes, no, tuple(dropped))


def checked_name(name: str, of: str = "concept") -> str:
    """A name that can be stored, of a concept or a list."""
    if not concept_key(name):
        raise CotagError(f"a {of} needs a name")
    if name.encode(errors="replace").decode() != name:
        raise CotagError(f"the name {name!r} has bytes that are not UTF-8")
    if len(name) > MAX_NAME:
        raise CotagError(f'"{name[:40]}…" is over {MAX_NAME} characters, too long for a {of}')
    return name
