"""Queries: words joined by AND, OR and NOT, as in `beach AND (dog OR horse) NOT person`.

NOT binds tightest, then AND, then OR, and `a NOT b` is `a AND NOT b`. Brackets and quotation
marks count only in a query that has an operator; any other query is all words.
"""

import re
from collections import deque
from dataclasses import dataclass

from cotag.errors import CotagError

MAX_QUERY = 2000
MAX_TERMS = 32
MAX_DEPTH = 32
OPERATORS = ("AND", "OR", "NOT")
SYMBOLS = (*OPERATORS, "(", ")")
TOKEN = re.compile(r'"[^"]*"|[()]|[^\s()]+')


@dataclass(frozen=True)
class Not:
    operand: "Query"


@dataclass(frozen=True)
class And:
    operands: tuple["Query", ...]


@dataclass(frozen=True)
class Or:
    operands: tuple["Query", ...]


Query = str | Not | And | Or


def parse(text: str) -> Query:
    """The tree of a query; words stand as a string."""
    if len(text) > MAX_QUERY:
        raise CotagError(f"the query has {len(text):,} characters; the limit is {MAX_QUERY:,}")
    text = text.encode(errors="replace").decode().strip()
    tokens = TOKEN.findall(text)
    if not set(tokens) & set(OPERATORS):
        return _unquoted(text) if len(tokens) == 1 else text
    return _Parser(text, tokens).whole()


class _Parser:
    def __init__(self, text: str, tokens: list[str]) -> None:
        self._text, self._tokens, self._terms = text, deque(tokens), 0

    def whole(self) -> Query:
        query = self._either(0)
        if self._tokens:
            raise self._fault(f'"{self._tokens[0]}" is out of place')
        return query

    def _either(self, depth: int) -> Query:
        operands = [self._all(depth)]
        while self._take("OR"):
            operands.append(self._all(depth))
        return Or(tuple(operands)) if operands[1:] else operands[0]

    def _all(self, depth: int) -> Query:
        operands = [self._one(depth)]
        while self._take("AND") or self._next == "NOT":
            operands.append(self._one(depth))
        return And(tuple(operands)) if operands[1:] else operands[0]

    def _one(self, depth: int) -> Query:
        if depth > MAX_DEPTH or self._terms >= MAX_TERMS:
            raise self._fault(f"the limit is {MAX_TERMS} terms, nested {MAX_DEPTH} deep")
        if self._take("NOT"):
            return Not(self._one(depth + 1))
        if self._take("("):
            inner = self._either(depth + 1)
            if not self._take(")"):
                raise self._fault('a ")" is missing')
            return inner
        words = []
        while self._next not in (None, *SYMBOLS):
            words.append(_unquoted(self._tokens.popleft()))
        if not "".join(words).strip():
            raise self._fault(
                f'words are missing before "{self._next}"'
                if self._next
                else "words are missing at the end"
            )
        self._terms += 1
        return " ".join(words)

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
