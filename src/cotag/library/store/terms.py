"""Text as the full-text index holds it, and queries as FTS5 expressions.

A term is a word without case or accents. In scripts without spaces every character is a term, and
a word is found as a phrase. So that a phrase can run on from one passage into the next, the terms
around the seam are indexed again with a mark: "the river" and "rose fast" give the second passage
`rose fast __ _the _river _ _rose _fast`, and "river rose" is also sought as `_river _ _rose`.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

# A phrase is found across a seam if it has at most this many terms on each side.
SEAM_TERMS = 12
SNIPPET_LENGTH = 160
# Latin, Greek and Cyrillic accents, the vowel points of Hebrew and Arabic, and invisible joiners.
_DROPPED = re.compile("[\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f\u00ad\u200c\u200d\u2060]")
# Thai, Lao, Tibetan, Burmese, Khmer, kana, Han, and Hangul, whose words take their particles.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"
)
_HAN = re.compile("[\u3400-\u9fff]")
# Letters that Unicode does not split into a base and an accent.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_JOINT = re.compile(r"(?<=[a-zß-ÿ])(?=[A-ZÀ-Þ])|(?<=[^\W\d_])(?=\d)|(?<=\d)(?=[^\W\d_])")
_NUMBER_MARK = re.compile(r"(?<=\d)[,.](?=\d{3}\b)")
COMMON_WORDS = frozenset({
    "a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "he", "her", "his", "i", "in",
    "is", "it", "its", "of", "on", "or", "she", "that", "the", "their", "they", "this", "to", "was",
    "we", "were", "with", "you",
})  # fmt: skip


@cache
def _simplifier() -> Any:
    """Whisper writes Chinese in traditional or simplified characters, as it happens."""
    from opencc import OpenCC

    return OpenCC("t2s")


class _Folding(dict[int, str]):
    """A table for `str.translate`, which is filled as characters are met."""

    def __missing__(self, code: int) -> str:
        bare = _DROPPED.sub("", unicodedata.normalize("NFKD", chr(code)).casefold())
        letters = unicodedata.normalize("NFC", bare).translate(_PLAIN)
        kept = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters)
        if _HAN.search(kept):
            kept = _simplifier().convert(kept)
        self[code] = _UNSPACED.sub(r" \g<0> ", kept)
        return self[code]


_FOLDING = _Folding()


def terms_of(text: str) -> list[str]:
    """
    >>> terms_of("L’Église, STRAẞE 7 東京")
    ['l', 'eglise', 'strasse', '7', '东', '京']
    """
    return unicodedata.normalize("NFKC", text).translate(_FOLDING).split()


def document(text: str, variants: str, before: Sequence[str]) -> str:
    """What is indexed for a passage that comes after the terms `before`."""
    own = terms_of(text)
    parts = [own]
    # "FloodInterview2019" is also found by its parts, and "10,000" as 10000.
    for other in variants, _JOINT.sub(" ", text), _NUMBER_MARK.sub("", text):
        if other and other != text:
            parts.append(terms_of(other))
    if before:
        parts.append(_across(before[-SEAM_TERMS:], own[:SEAM_TERMS]))
    return " __ ".join(map(" ".join, parts))


def phrase(terms: Sequence[str]) -> str:
    """The expression for these terms in this order. No term holds a quotation mark."""
    return f'"{" ".join(terms)}"'


def phrase_across(terms: Sequence[str]) -> str:
    """The expression for a phrase that begins in the passage before; empty if it cannot."""
    cuts = range(max(1, len(terms) - SEAM_TERMS), min(len(terms), SEAM_TERMS + 1))
    return " OR ".join(phrase(_across(terms[:cut], terms[cut:])) for cut in cuts)


def every_word(text: str) -> str:
    """The expression for a text's words in any order, singular or plural, but for common ones."""
    words = [terms for word in text.split() if (terms := terms_of(word))]
    telling = [terms for terms in words if not COMMON_WORDS.issuperset(terms)] or words
    return " AND ".join(
        f"({' OR '.join(phrase([*terms[:-1], form]) for form in forms(terms[-1]))})"
        for terms in telling
    )


def forms(term: str) -> list[str]:
    """
    >>> forms("church"), forms("cities"), forms("glass")
    (['church', 'churches'], ['cities', 'citie', 'city'], ['glass', 'glasses'])
    """
    if len(term) < 3 or not (term.isascii() and term.isalpha()) or term in ("new", "news"):
        return [term]
    if len(term) > 3 and term.endswith("s") and not term.endswith("ss"):
        singular = re.sub(r"(?<=[sxz])es$|(?<=[cs]h)es$", "", re.sub("ies$", "y", term))
        return list(dict.fromkeys([term, term[:-1], singular]))
    if term.endswith(("s", "x", "z", "ch", "sh")):
        return [term, f"{term}es"]
    return [term, re.sub("(?<=[^aeiou])y$", "ie", term) + "s"]


def snippet(text: str, sought: str) -> str:
    """A passage on one line, cut to the surroundings of the first word that was sought."""
    line = " ".join(text.split())
    if len(line) <= SNIPPET_LENGTH:
        return line
    asked = terms_of(sought)
    wanted = {form for term in set(asked) - COMMON_WORDS or asked for form in forms(term)}
    words = re.finditer(rf"{_UNSPACED.pattern}|(?:(?!{_UNSPACED.pattern})\S)+", line)
    at = next((word.start() for word in words if wanted.intersection(terms_of(word[0]))), 0)
    start = max(0, min(at - SNIPPET_LENGTH // 3, len(line) - SNIPPET_LENGTH))
    part = line[start : start + SNIPPET_LENGTH]
    if start:
        part = "…" + re.sub(r"^\S{0,20} ", "", part)
    return re.sub(r" \S{0,20}$", "", part) + "…" if start + SNIPPET_LENGTH < len(line) else part


def _across(before: Sequence[str], after: Sequence[str]) -> list[str]:
    return [f"_{term}" for term in (*before, "", *after)]
