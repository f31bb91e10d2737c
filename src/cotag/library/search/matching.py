"""How well every segment answers a query or resembles a picture.

A term holds on a segment if the segment has it, or lies in something longer that does: a sentence
lies in on-screen text, text in an item, and an item in a file. So `said:flood AND shows:river`
holds on the sentence and not on the whole shot. Under NOT, any overlap counts.
"""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from cotag.arrays import Floats, Mask
from cotag.context.auto.columns import unit_rows
from cotag.library.labels.rows import RowLabels, labelled_rows
from cotag.library.records import Hit, Match
from cotag.library.scoring.scores import Answer
from cotag.library.scoring.snapshot import Snapshot
from cotag.library.scoring.terms import Term
from cotag.library.search.exclusions import parse_with_exclusions
from cotag.library.search.mentions import LOOSE, Mentions, find_mentions, snippets
from cotag.library.search.query import And, Not, Or, Query, SearchTerm, search_terms
from cotag.library.search.segments import Segments
from cotag.library.store.labels import stored_keys

# In a plain query, the score of a mention of a name, and the most for one of something visible.
NAME_SCORE, CONCEPT_SCORE = 0.9, 0.5


@dataclass(frozen=True, eq=False)
class Matches:
    """A score in 0–1 for each segment, whether it is a hit, and whether it surely is none."""

    scores: Floats
    hits: Mask
    ruled_out: Mask
    own: Mask
    """The hits that rest on what the segment itself shows or says."""
    named: Mask
    """The hits that rest on the name or keywords of the segment's file."""

    def __and__(self, other: "Matches") -> "Matches":
        hits, ruled_out = self.hits & other.hits, self.ruled_out | other.ruled_out
        own, named = (self.own | other.own) & hits, (self.named | other.named) & hits
        return Matches(self.scores * other.scores, hits, ruled_out, own, named)

    def __or__(self, other: "Matches") -> "Matches":
        hits, ruled_out = self.hits | other.hits, self.ruled_out & other.ruled_out
        scores = np.maximum(self.scores, other.scores)
        return Matches(scores, hits, ruled_out, self.own | other.own, self.named | other.named)

    def __invert__(self) -> "Matches":
        none = np.zeros_like(self.hits)
        return Matches(1 - self.scores, self.ruled_out, self.hits, none, none)


@dataclass(frozen=True, eq=False)
class _Pictures:
    term: Term
    answer: Answer


class Matcher:
    """Decides one query. With `raw`, pictures have the detector's own scores and the same hits."""

    def __init__(self, snapshot: Snapshot, text: str, *, raw: bool = False) -> None:
        self._snapshot, self._text, self._raw = snapshot, text, raw
        self._query = query = parse_with_exclusions(text, snapshot.vocabulary)
        self._catalogue = snapshot.catalogue
        signed = list(search_terms(query)) if query else []
        self._wanted = list(dict.fromkeys(term for term, wanted in signed if wanted))
        self._mentions = {term: find_mentions(self._catalogue.store, term) for term, _ in signed}
        self._pictures = {term: self._look_for(term) for term in self._mentions}
        self.segments = Segments(self._catalogue, [self._mentions[term] for term in self._wanted])

    @cached_property
    def labelled(self) -> RowLabels:
        """The labels of the concept, if the query is one, or else the query's own corrections."""
        catalogue = self._catalogue
        if self._alone and np.array_equal(catalogue.is_item, catalogue.is_picture):
            return self._alone.term.labelled
        name = self._alone.term.concept.name if self._alone else self._text
        keys = self._snapshot.vocabulary.keys_of(name, stored_keys(catalogue.store))
        return labelled_rows(catalogue, keys, with_sounds=True)

    @property
    def _alone(self) -> _Pictures | None:
        return self._pictures.get(self._query) if isinstance(self._query, SearchTerm) else None

    def matches(self) -> Matches:
        """Of the query; without one, every item is a hit."""
        if self._query:
            matches, labelled = self._match(self._query, wanted=True), self.labelled
            if self._alone:
                # A picture's label is part of its score already, and a sound shows nothing.
                noes = ~self._catalogue.is_picture[labelled.rows] & (labelled.labels == 0)
                labelled = RowLabels(labelled.rows[noes], labelled.labels[noes])
            return self._corrected(matches, labelled) if len(labelled.rows) else matches
        is_item = self._catalogue.is_item
        return Matches(
            np.ones(len(is_item), np.float32), is_item, ~is_item, is_item, np.zeros_like(is_item)
        )

    def resembling(self, embedding: Floats) -> Matches:
        """The cosine with an embedding, seen from the library's centre and put into 0–1."""
        spread, catalogue = self._snapshot.scoring.spread, self._catalogue
        direction = unit_rows(spread.centred(embedding[None]))[0]
        centre = spread.centre / catalogue.step

        def lengths(embeddings: Floats, _: slice) -> Floats:
            embeddings -= centre
            squares: Floats = np.vecdot(embeddings, embeddings)
            return np.maximum(catalogue.step * np.sqrt(squares), 1e-9)

        distances = catalogue.derived.remember(
            "distances",
            (spread, catalogue.state),
            lambda: catalogue.scan(slice(0, catalogue.length), lengths),
        )
        found = (catalogue.project(direction) - spread.centre @ direction) / distances
        scores = self.segments.spread(np.clip((1 + found) / 2, 0, 1), np.maximum)
        hits = self.segments.spread(catalogue.is_picture, np.logical_or)
        return Matches(scores, hits, ~hits, np.zeros_like(hits), np.zeros_like(hits))

    def matched(self, hit: Hit, first: int, stop: int) -> tuple[Match, ...]:
        """What matched in the hit of a run of segments."""
        found = []
        for term in self._wanted:
            pictures = self._pictures[term]
            if pictures and pictures.answer.hits[self.segments.rows_in(first, stop)].any():
                found.append(Match("shows", pictures.term.concept.name))
            if len(during := self._mentions[term].during(hit.file.number, hit.start, hit.end)):
                found += snippets(self._catalogue.store, term, during)
        return tuple(dict.fromkeys(found))

    def _corrected(self, matches: Matches, labelled: RowLabels) -> Matches:
        """A no takes an item out with its words, and a yes puts it first."""
        rows = np.append(np.arange(self.segments.rows), self.segments.spans["row"])
        labels = labelled.at(rows)
        no, yes = labels == 0, labels == 1
        # An item that is listed for its words is not listed again for its yes.
        listed = np.isin(rows, rows[matches.own])
        yes &= np.where(listed, matches.own, np.arange(len(rows)) < self.segments.rows)
        scores = matches.scores if self._raw else np.where(yes | no, labels, matches.scores)
        hits, own = (matches.hits | yes) & ~no, (matches.own | yes) & ~no
        return Matches(scores, hits, (matches.ruled_out | no) & ~yes, own, matches.named & ~no)

    def _look_for(self, term: SearchTerm) -> _Pictures | None:
        """A trained model refuses words that it does not know, unless they are mentioned."""
        if term.source not in (None, "shows") or not len(self._catalogue):
            return None
        vocabulary = self._snapshot.vocabulary
        if vocabulary.closed and len(self._mentions[term]) and not vocabulary.find(term.text):
            return None
        asked = self._snapshot.scoring.term(term.text)
        answer = self._snapshot.scoring.answer(asked, raw=self._raw)
        is_picture = self._catalogue.is_picture
        shown = Answer(
            answer.scores * is_picture, answer.hits & is_picture, answer.ruled_out | ~is_picture
        )
        return _Pictures(asked, shown)

    def _match(self, query: Query, wanted: bool) -> Matches:
        match query:
            case Not(operand):
                return ~self._match(operand, not wanted)
            case And(operands) | Or(operands):
                combine = Matches.__and__ if isinstance(query, And) else Matches.__or__
                return reduce(combine, (self._match(operand, wanted) for operand in operands))
        pictures, mentions = self._pictures[query], self._mentions[query]
        if pictures is None:
            return self._mentioned(mentions, wanted)
        if not len(mentions):
            return self._shown(pictures.answer)
        return self._either(pictures, self._mentioned(mentions, wanted))

    def _shown(self, answer: Answer) -> Matches:
        spread = self.segments.spread
        hits, ruled_out = (
            spread(answer.hits, np.logical_or),
            spread(answer.ruled_out, np.logical_and),
        )
        own = np.pad(answer.hits, (0, len(self.segments.spans)))
        return Matches(spread(answer.scores, np.maximum), hits, ruled_out, own, np.zeros_like(hits))

    def _mentioned(self, mentions: Mentions, wanted: bool) -> Matches:
        segments, spans = self.segments, self.segments.spans
        scores = np.zeros(len(segments), np.float32)
        if len(whole := mentions[~mentions.timed]):
            files = self._catalogue.items["file"]
            of_files = np.zeros(max(files.max(), whole.found["file"].max()) + 1, np.float32)
            np.maximum.at(of_files, whole.found["file"], whole.scores)
            scores = segments.spread(of_files[files], np.maximum)
        named, own = scores > 0, np.zeros(len(segments), bool)
        if len(timed := mentions[mentions.timed]):
            during = timed.overlap(spans["file"], spans["start"], spans["end"])
            if wanted:
                written = timed[~timed.found["said"]]
                during &= spans["said"] | written.overlap(
                    spans["file"], spans["start"], spans["end"]
                )
            else:
                scores[segments.rows_during(timed)] = 1
            is_own = own[segments.rows :] = np.isin(spans["key"], timed.keys, kind="table")
            is_exact = np.isin(spans["key"], timed.keys[timed.scores == 1], kind="table")
            of_spans = np.where(is_exact, 1, LOOSE * (is_own | during))
            scores[segments.rows :] = np.maximum(scores[segments.rows :], of_spans)
        hits = scores > 0
        return Matches(scores, hits, ~hits, own, named)

    def _either(self, pictures: _Pictures, mentioned: Matches) -> Matches:
        """Pictures of something visible come before its mentions, and a "no" overrules a name."""
        term, answer = pictures.term, pictures.answer
        level = NAME_SCORE
        if not term.is_free or any(map(self._snapshot.vocabulary.find, term.concept.name.split())):
            level = 0.99 * float(answer.scores.min(where=answer.hits, initial=CONCEPT_SCORE))
        kept = np.ones(len(self.segments), bool)
        kept[term.labelled.rows[term.labelled.labels == 0]] = False
        hits, scores = mentioned.hits & kept, mentioned.scores * kept * np.float32(level)
        either = self._shown(answer) | Matches(
            scores, hits, ~hits, mentioned.own, mentioned.named & kept
        )
        # A sentence is listed for what it says, and the shot around it for what it shows.
        either.scores[mentioned.own] = scores[mentioned.own]
        return either
