"""Exclusions in plain words: "a beach without people" is `beach NOT people`."""

import re

from cotag.library.search.query import SOURCES, And, Not, Or, Query, SearchTerm, parse
from cotag.library.vocabulary import Vocabulary

MAX_EXCLUSIONS = 8
PREPOSITION = r"(?:on|in|at|by|near|with|under|inside|beside|next to|in front of)"
EXCLUSION = re.compile(
    rf"(?:^|,?\s+)(?:(?:that|which|who) (?:is|are)\s+|(?:but|and)\s+)?"
    rf"(?:(?P<plainly>without|with no|not {PREPOSITION})|(?<!\bdo )(?<=\s)(?:not|no|except))\s+",
    re.IGNORECASE,
)
ARTICLE = re.compile(r"^(?:an?|the|any)\s+", re.IGNORECASE)
LISTING = re.compile(r",?\s+(?:or|nor|and)\s+|,\s*", re.IGNORECASE)


def parse_with_exclusions(text: str, vocabulary: Vocabulary) -> Query | None:
    """The tree of a query. The very name of a concept is that concept, whatever is in it."""
    if concept := vocabulary.named(text):
        return SearchTerm(concept.name)
    query = parse(text)
    return _with_exclusions(query, vocabulary) if query else None


def _with_exclusions(query: Query, vocabulary: Vocabulary) -> Query:
    match query:
        case Not(operand):
            return Not(_with_exclusions(operand, vocabulary))
        case And(operands) | Or(operands):
            return type(query)(tuple(_with_exclusions(each, vocabulary) for each in operands))
    if query.quoted or query.source not in (None, "shows") or vocabulary.find(query.text):
        return query
    if not (split := _split(query.text, vocabulary)):
        return query
    wanted, unwanted = split
    shown = And(
        tuple(SearchTerm(words, query.source) for words in wanted)
        + tuple(Not(SearchTerm(words, "shows")) for words in unwanted)
    )
    # "Doctors without borders" may also be said or written just so.
    phrases = [SearchTerm(query.text, source, True) for source in SOURCES if source != "shows"]
    return shown if query.source else Or((shown, *phrases))


def _split(text: str, vocabulary: Vocabulary) -> tuple[list[str], list[str]] | None:
    """The words that are wanted, and those that are not.

    A bare "no" or "not" excludes only a concept, since it is part of many a phrase.
    """

    def named(words: str) -> str | None:
        return bare if vocabulary.find(bare := ARTICLE.sub("", words)) else None

    first, *rest = EXCLUSION.split(text, MAX_EXCLUSIONS)
    unwanted: list[str] = []
    for plainly, words in zip(rest[::2], rest[1::2], strict=True):
        listed = LISTING.split(words, MAX_EXCLUSIONS)
        if concept := named(words):
            unwanted.append(concept)
        elif all(map(named, listed)):
            unwanted += filter(None, map(named, listed))
        elif plainly:
            unwanted.append(ARTICLE.sub("", words))
        else:
            return None
    if not unwanted or not (first or all(map(named, unwanted))):
        return None
    return [named(first) or first] if first else [], unwanted
