"""The spelling that a mistyped query was likely meant to have."""

import re
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING

from cotag.library.search.mentions import find_mentions
from cotag.library.search.query import SearchTerm, parse, search_terms
from cotag.library.store.database import Store
from cotag.library.vocabulary import Vocabulary
from cotag.names import concept_key

if TYPE_CHECKING:
    from spellchecker import SpellChecker

WORD = re.compile(r"\b[a-zA-Z]{4,30}\b(?!:)")
LEAST_LIKENESS = 0.8
"""One wrong letter in five."""
MAX_WORDS = 12
AMERICAN = (
    ("our", "or"), (r"re(?=s?$)", "er"), (r"(?<=[iy])s(?=e|ing|ation)", "z"),
    (r"(?<=\w{3}e)ll(?=e[dr]|ing)", "l"), ("ence$", "ense"),
)  # fmt: skip
"""The dictionary is American, and a British spelling is no mistake."""


def suggest(store: Store, vocabulary: Vocabulary, text: str) -> str | None:
    """The query with its mistyped words corrected to words of the vocabulary, if it has any.

    A word is mistyped only if neither the dictionary nor the library's own text has it.
    """
    query = None if vocabulary.named(text) else parse(text)
    corrections: dict[str, str] = {}
    for term, _ in search_terms(query) if query else ():
        if term.quoted or term.source not in (None, "shows") or vocabulary.find(term.text):
            continue
        for word in WORD.findall(term.text)[:MAX_WORDS]:
            if right := _meant(store, vocabulary, word, term.text):
                corrections[word] = right
    return WORD.sub(lambda word: corrections.get(word[0], word[0]), text) if corrections else None


def _meant(store: Store, vocabulary: Vocabulary, word: str, phrase: str) -> str | None:
    key = concept_key(word)
    if key in vocabulary.words or vocabulary.find(key):
        return None
    near = get_close_matches(key, vocabulary.words, 5, LEAST_LIKENESS)
    near = [other for other in near if abs(len(other) - len(key)) <= 1]
    if not near or len(find_mentions(store, SearchTerm(word, quoted=True))) or _is_english(key):
        return None
    # "rocket lanch" is nearer to a concept with "launch" than with "ranch".
    return max(near, key=lambda other: bool(vocabulary.find(phrase.replace(word, other))))


def _is_english(word: str) -> bool:
    spellings = {word, *(re.sub(british, american, word) for british, american in AMERICAN)}
    return bool(_dictionary().known(spellings))


@cache
def _dictionary() -> "SpellChecker":
    """It takes a while to load, so it is asked last."""
    from spellchecker import SpellChecker

    return SpellChecker()
