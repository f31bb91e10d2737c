"""The library's refiner: which items it learns from, and when it learns again."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.context.embedded.fit import ContextFit, PromptLogits, fit_trained, fit_zero_shot
from cotag.detectors.lexicon import Concept
from cotag.detectors.protocol import Detector, Scorer
from cotag.learning.linear import Linear
from cotag.library.store.catalogue import Catalogue
from cotag.library.store.derived import digest
from cotag.library.store.lock import activity
from cotag.library.vocabulary import Vocabulary
from cotag.names import concept_key
from cotag.progress import Progress, silent

SAMPLE_ITEMS = 8192
GROWTH = 1.2
"""A library past `SAMPLE_ITEMS` learns again each time it has grown by this factor."""
READING = "Embedding the lexicon"
CONCEPTS_A_STEP = 32
"""The least between two reports of progress; a detector keeps no trace of just a few prompts."""


def sample_rows(rows: Ints) -> Ints:
    """The rows to learn from. They depend on the items alone, not on how those were added."""
    if len(rows) <= SAMPLE_ITEMS:
        return rows
    steps = int(np.log(len(rows) / SAMPLE_ITEMS) / np.log(GROWTH))
    return rows[np.arange(SAMPLE_ITEMS) * int(SAMPLE_ITEMS * GROWTH**steps) // SAMPLE_ITEMS]


def prompt_logits(
    detector: Detector, concepts: Sequence[Concept], progress: Progress = silent
) -> PromptLogits:
    """The detector's logits of some concepts, as functions of embeddings.

    The second wording is the bare name: "a photo of dog." alone scores every dog low.
    """
    assert not isinstance(detector, Scorer), "only an embedder reads text"
    blocks = []
    for block in np.array_split(range(len(concepts)), max(len(concepts) // CONCEPTS_A_STEP, 1)):
        progress(READING, int(block[0]), len(concepts))
        some = [concepts[index] for index in block]
        bare = [replace(c, prompts=c.prompts or (c.name.replace("_", " "),)) for c in some]
        blocks.append(np.hsplit(detector.directions([*some, *bare]).T, 2))
    progress(READING, len(concepts), len(concepts))
    first, second = (detector.scale * np.concatenate(blocks, axis=2)).astype(np.float32)
    bias = np.full(len(concepts), detector.bias, np.float32)
    return PromptLogits(Linear(first, bias), Linear((first + second) / 2, bias))


def current_fit(
    catalogue: Catalogue,
    vocabulary: Vocabulary,
    detector: Callable[[], Detector],
    refreshing: Progress | None,
) -> ContextFit:
    """The fit that these items call for.

    While an `index` adds items, readers take the one it made last, unless they are `refreshing`.
    """
    derived, context = catalogue.derived, digest(catalogue.epoch, vocabulary.basis)
    rows = sample_rows(catalogue.census.rows)
    basis = f"{context}-{digest(rows)}"
    kept = [name for name in derived.kept("fit") if name.startswith(context)]
    if kept and basis not in kept and not refreshing and activity(catalogue.store):
        basis = kept[0]

    def make() -> ContextFit:
        sample, graph = catalogue.embeddings(rows), _graph(vocabulary)
        if vocabulary.closed:
            keys = [concept_key(name) for name in vocabulary.closed]
            columns = [keys.index(concept_key(concept.name)) for concept in vocabulary.field]
            return fit_trained(columns, len(vocabulary.lexicon), rows, sample, graph)
        logits = derived.keep(
            "prompt_logits",
            context,
            PromptLogits,
            lambda: prompt_logits(detector(), vocabulary.field, refreshing or silent),
        )
        return fit_zero_shot(logits, len(vocabulary.lexicon), rows, sample, graph)

    return derived.keep("fit", basis, ContextFit, make)


def _graph(vocabulary: Vocabulary) -> Floats | None:
    """The user's graph over the concepts that give context, if it joins any of them."""
    keys = vocabulary.positions.keys()
    edges = [edge for edge in vocabulary.edges if {*map(concept_key, edge[:2])} <= keys]
    if not edges:
        return None
    from cotag.tables.edges import EdgeList

    first, second, weights = zip(*edges, strict=True)
    return EdgeList(first, second, np.array(weights)).matrix(list(keys))
