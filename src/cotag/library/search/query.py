"""Queries: words joined by AND, OR and NOT, as in `beach AND (dog OR horse) NOT person`.

NOT binds tightest, then AND, then OR, and `a NOT b` is `a AND NOT b`. Brackets and quotation
marks count only in a query that has an operator or a prefix; any other query is all words.
A prefix such as `said:` restricts what follows to one source: a quoted phrase, a bracket, or the
words up to the next operator or prefix. AND may be left out next to it.
"""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from cotag.errors import CotagError

MAX_QUERY = 2000
MAX_TERMS = 32
MAX_DEPTH = 32
OPERATORS = ("AND", "OR", "NOT")
SYMBOLS = (*OPERATORS, "(", ")")
SOURCES = ("shows", "said", "text", "name", "keyword", "place")
PREFIX = re.compile(f"(?i:{'|'.join(SOURCES)}):")
TOKEN = re.compile(rf'{PREFIX.pattern}|"[^"]*"|[()]|[^\s()]+')
# Phones and word processors curl quotation marks.
STRAIGHT_QUOTES = str.maketrans("“”„", '"""')


@dataclass(frozen=True)
class SearchTerm:
    """Words to look for in one source, or in all. Quoted, they are mentioned only as a phrase."""

    text: str
    source: str | None = None
    quoted: bool = False


@dataclass(frozen=True)
class Not:
    operand: "Query"


@dataclass(frozen=True)
class And:
    operands: tuple["Query", ...]


@dataclass(frozen=True)
class Or:
    operands: tuple["Query", ...]


Query = SearchTerm | Not | And | Or


def parse(text: str) -> Query | None:
    """The tree of a query, unless it is empty."""
    if len(text) > MAX_QUERY:
        raise CotagError(f"the query has {len(text):,} characters; the limit is {MAX_QUERY:,}")
    text = text.encode(errors="replace").decode().translate(STRAIGHT_QUOTES).strip()
    tokens = TOKEN.findall(text)
    if any(token in OPERATORS or PREFIX.fullmatch(token) for token in tokens):
        return _Parser(text, tokens).whole()
    words = _unquoted(text) if len(tokens) == 1 else text
    return SearchTerm(words, quoted=words != text) if words else None


def search_terms(query: Query, wanted: bool = True) -> Iterator[tuple[SearchTerm, bool]]:
    """Each term, and whether it is wanted rather than excluded."""
    match query:
        case Not(operand):
            yield from search_terms(operand, not wanted)
        case And(operands) | Or(operands):
            for operand in operands:
                yield from search_terms(operand, wanted)
        case SearchTerm():
            yield query, wanted


class _Parser:
    def __init__(self, text: str, tokens: list[str]) -> None:
        self._text, self._tokens, self._terms = text, deque(tokens), 0

    def whole(self) -> Query:
        query = self._either(0, None)
        if self._tokens:
            raise self._fault(f'"{self._tokens[0]}" is out of place')
        return query

    def _either(self, depth: int, source: str | None) -> Query:
        operands = [self._all(depth, source)]
        while self._take("OR"):
            operands.append(self._all(depth, source))
        return Or(tuple(operands)) if operands[1:] else operands[0]

    def _all(self, depth: int, source: str | None) -> Query:
        operands = [self._one(depth, source)]
        while self._take("AND") or self._next == "NOT" or self._at_prefix or self._after_phrase:
            operands.append(self._one(depth, source))
        return And(tuple(operands)) if operands[1:] else operands[0]

    def _one(self, depth: int, source: str | None) -> Query:
        if depth > MAX_DEPTH or self._terms >= MAX_TERMS:
            raise self._fault(f"the limit is {MAX_TERMS} terms, nested {MAX_DEPTH} deep")
        if self._take("NOT"):
            return Not(self._one(depth + 1, source))
        if self._at_prefix:
            return self._one(depth + 1, self._tokens.popleft()[:-1].lower())
        if self._take("("):
            inner = self._either(depth + 1, source)
            if not self._take(")"):
                raise self._fault('a ")" is missing')
            return inner
        tokens: list[str] = []
        while self._next not in (None, *SYMBOLS) and not self._at_prefix:
            # Under a prefix, a phrase is a term by itself.
            if source and tokens and '"' in (tokens[0][0], self._tokens[0][0]):
                break
            tokens.append(self._tokens.popleft())
        words = list(map(_unquoted, tokens))
        if not "".join(words).strip():
            raise self._fault(
                f'words are missing before "{self._next}"'
                if self._next
                else "words are missing at the end"
            )
        self._terms += 1
        return SearchTerm(" ".join(words), source, len(tokens) == 1 and words != tokens)

    @property
    def _at_prefix(self) -> bool:
        return bool(PREFIX.fullmatch(self._next or ""))

    @property
    def _after_phrase(self) -> bool:
        """Only a phrase leaves words behind it."""
        return self._next not in (None, *SYMBOLS)

    @property
    def _next(self) -> str | None:
        return self._tokens[0] if self._tokens else None

    def _take(self, symbol: str) -> bool:
        return self._next == symbol and bool(self._tokens.popleft())

    def _fault(self, cause: str) -> CotagError:
        return CotagError(
            f"query {self._text[:80]!r}: {cause}. "
            "To search for AND, OR or NOT as a word, write it in lower case"
        )


def _unquoted(token: str) -> str:
    return token[1:-1] if len(token) > 1 and token[0] == token[-1] == '"' else token
