"""Every change to labels and taught concepts is a batch, which can be undone.

A label is stored under the name that the user gave, and counts for the concept which that name
finds in today's vocabulary. A batch only adds rows, so deleting it restores what was before.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from cotag.detectors.lexicon import MAX_CONCEPTS
from cotag.errors import CotagError
from cotag.library.records import LabelReport
from cotag.library.store import labels
from cotag.library.store.database import NotFound, Store
from cotag.library.store.labels import KEYWORDS_BATCH, Label, stretch_of
from cotag.library.vocabulary import Vocabulary, bare_name
from cotag.names import concept_key

MAX_NAME = 200


@dataclass(frozen=True)
class NamedLabels:
    """Labels under one name. If they `teach`, a name that finds no concept becomes one."""

    name: str
    labels: list[Label]
    teach: bool = False


def teach(store: Store, name: str, examples: Iterable[str]) -> LabelReport:
    """Add a concept, with the ids of any items that show it."""
    with store.writing():
        labelled: list[Label] = [(stretch_of(store, id), True) for id in examples]
        if not labelled and Vocabulary.of(store).closed:
            raise CotagError("a trained model reads no names; give examples of the concept")
        return add_batch(store, "new concept", [NamedLabels(name, labelled, teach=True)])


def add_batch(store: Store, source: str, named: Iterable[NamedLabels]) -> LabelReport:
    """Store labels under some names, all or none."""
    with store.writing():
        batch, before = labels.new_batch(store, source), Vocabulary.of(store)
        for each in named:
            name = " ".join(checked_name(bare_name(each.name)).split())
            labels.add(store, batch, name, each.labels)
            known = before.find(name)
            # Teaching again keeps the concept when the first batch is undone.
            if each.teach and (known is None or known in before.taught):
                labels.add_teaching(store, batch, known.name if known else name)
        after = Vocabulary.of(store)
        if len(after.concepts) > MAX_CONCEPTS:
            raise CotagError(f"{source}: a library may have at most {MAX_CONCEPTS:,} concepts")
        return _with_new_concepts(_report(store, batch, after), after=after, before=before)


def rename(store: Store, name: str, new: str) -> LabelReport:
    """Give a taught concept, with its labels, a name that finds no other concept."""
    with store.writing():
        vocabulary, new = Vocabulary.of(store), " ".join(checked_name(bare_name(new)).split())
        old, taken = _own_name(store, vocabulary, name), vocabulary.find(new)
        if taken and taken.name != old:
            raise CotagError(f'"{new}" already names the concept "{taken.name}"; merge them')
        return _hand_over(store, f'renaming "{old}" to "{new}"', old, new, teach=True)


def merge(store: Store, name: str, into: str) -> LabelReport:
    """Give a taught concept's labels to another concept. Where both have one, that one's stays."""
    with store.writing():
        vocabulary = Vocabulary.of(store)
        old, target = _own_name(store, vocabulary, name), vocabulary.find(into)
        if not target:
            raise NotFound(f'the library has no concept "{into}"; to give a new name, rename')
        if target.name == old:
            raise CotagError(f'"{name}" and "{into}" are one concept already')
        return _hand_over(store, f'merging "{old}" into "{target.name}"', old, target.name)


def delete(store: Store, name: str) -> LabelReport:
    """Give up a taught concept, or the corrections of a search, and withdraw its labels."""
    with store.writing():
        old = _own_name(store, Vocabulary.of(store), name)
        return _hand_over(store, f'deleting "{old}"', old, None)


def undo(store: Store, batch: int | None) -> LabelReport:
    """Take back a batch, by default the latest, and say what it held."""
    with store.writing():
        numbers = labels.batches(store)
        found = max(numbers, default=0) if batch is None else batch
        if found not in numbers:
            raise NotFound(
                "there is nothing to undo" if batch is None else f"there is no batch {batch}"
            )
        after = Vocabulary.of(store)
        report = _report(store, found, after)
        labels.drop_batch(store, found)
        return _with_new_concepts(report, after=after, before=Vocabulary.of(store))


def checked_name(name: str, of: str = "concept") -> str:
    """A name that can be stored, of a concept or a list."""
    if not concept_key(name):
        raise CotagError(f"a {of} needs a name")
    if name.encode(errors="replace").decode() != name:
        raise CotagError(f"the name {name!r} has bytes that are not UTF-8")
    if len(name) > MAX_NAME:
        raise CotagError(f'"{name[:40]}…" is over {MAX_NAME} characters, too long for a {of}')
    return name


def shown_names(store: Store, vocabulary: Vocabulary) -> dict[str, str]:
    """For each key that has had labels, the name of its concept, or else its own spelling."""
    spellings = labels.spellings(store)
    return {
        key: concept.name if (concept := vocabulary.find(key)) else spellings.get(owner, owner)
        for owner, keys in vocabulary.grouped(labels.stored_keys(store)).items()
        for key in keys
    }


def _own_name(store: Store, vocabulary: Vocabulary, name: str) -> str:
    """The name of a taught concept or of a corrected search; the lexicon's are not the user's."""
    concept = vocabulary.find(name)
    if concept in vocabulary.lexicon:
        assert concept
        raise CotagError(
            f'"{concept.name}" is in the lexicon; change that with `cotag index --lexicon`'
        )
    if concept:
        return concept.name
    keys = vocabulary.keys_of(name, labels.stored_keys(store))
    if not any(label.value is not None for label in labels.latest(store, keys)):
        raise NotFound(f'the library has no concept "{name}"')
    return shown_names(store, vocabulary)[keys[0]]


def _hand_over(
    store: Store, source: str, old: str, new: str | None, *, teach: bool = False
) -> LabelReport:
    """In one batch, withdraw a name's labels, give it up, and store them under another."""
    before, stored = Vocabulary.of(store), labels.stored_keys(store)
    keys, batch = before.keys_of(old, stored), labels.new_batch(store, source)
    held = [label for label in labels.latest(store, keys) if label.value is not None]
    theirs = labels.latest(store, before.keys_of(new, stored)) if new else []
    own = {it.stretch: it for it in theirs if it.value is not None and it.batch != KEYWORDS_BATCH}
    # The labels of keywords need no withdrawing: they follow the vocabulary.
    withdrawn = [(label.stretch, None) for label in held if label.batch != KEYWORDS_BATCH]
    labels.add(store, batch, old, withdrawn)
    labels.add_teaching(store, batch, old, given_up=True)
    if new:
        kept = (own.get(label.stretch, label) for label in held)
        labels.add(store, batch, new, [(label.stretch, label.value) for label in kept])
        if teach:
            labels.add_teaching(store, batch, new)
    after = Vocabulary.of(store)
    return _with_new_concepts(_report(store, batch, after), after=after, before=before)


def _report(store: Store, batch: int, vocabulary: Vocabulary) -> LabelReport:
    """What a batch holds, while it is in force."""
    source, tallies = labels.contents(store, batch)
    names, counts = shown_names(store, vocabulary), Counter[bool | None]()
    for _, value, count in tallies:
        counts[value] += count
    concepts = tuple(dict.fromkeys(names[key] for key, _, _ in tallies))
    if not concepts and len(taught := labels.taught_in(store, batch)) == 1:
        concepts = tuple(taught)
    yes, no, withdrawn = counts[True], counts[False], counts[None]
    return LabelReport(batch, yes, no, withdrawn=withdrawn, concepts=concepts, source=source)


def _with_new_concepts(
    report: LabelReport, *, after: Vocabulary, before: Vocabulary
) -> LabelReport:
    had = set(before.taught)
    return replace(report, new_concepts=tuple(c.name for c in after.taught if c not in had))
