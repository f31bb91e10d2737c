"""Users' keywords as labels: one that names a concept is a yes for it, while it is there."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import takewhile

from cotag.detectors.lexicon import Concept
from cotag.library.store import labels, metadata
from cotag.library.store.database import Store
from cotag.library.store.settings import FIRST_RELEASE_FILES, KEYWORDS_LABELLED, Revision
from cotag.library.vocabulary import Vocabulary
from cotag.metadata.records import Keyword
from cotag.names import concept_key

# Keywords that are spelled exactly as concepts are taken for tags that cotag 0.1 exported: from
# this many in a file that it indexed,
SUSPECT_COUNT = 2
# and in any file from this many in a row at the end of the list.
SUSPECT_RUN = 5


def label_from_keywords(store: Store, vocabulary: Vocabulary) -> bool:
    """Bring the labels of keywords in step with the files and concepts; True if any changed."""
    basis = [store.revision(r) for r in (Revision.METADATA, Revision.LEXICON)]
    if basis == KEYWORDS_LABELLED.get(store):
        return False
    with store.writing():
        find, first_release = cache(vocabulary.find), FIRST_RELEASE_FILES.get(store)
        wanted = {
            (concept_key(concept.name), *stretch)
            for number, stretch, keywords in metadata.keyworded(store)
            for keyword in _trusted(keywords, find, number <= first_release)
            if (concept := find(keyword.name))
        }
        KEYWORDS_LABELLED.set(store, basis)
        return labels.set_from_keywords(store, wanted)


def _trusted(
    keywords: Sequence[Keyword], find: Callable[[str], Concept | None], first_release: bool
) -> Sequence[Keyword]:
    """Leave out what may be tags of cotag 0.1 in a sidecar that another program has since saved.

    Their layout is then lost, but they still end the flat list, spelled as the lexicon does.
    """

    def as_exported(keyword: Keyword) -> bool:
        concept = find(keyword.name)
        return keyword.unattributed and concept is not None and concept.name == keyword.name

    exported = [keyword for keyword in keywords if as_exported(keyword)]
    if first_release and len(exported) >= SUSPECT_COUNT:
        return [keyword for keyword in keywords if keyword not in exported]
    run = len(list(takewhile(as_exported, reversed(keywords))))
    return keywords[:-run] if run >= SUSPECT_RUN else keywords
