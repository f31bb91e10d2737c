"""Words found in a file, and how timed words are grouped into sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

# A sentence also ends at a pause of this many seconds, or when it has run for this long.
LONGEST_PAUSE = 2.0
LONGEST_SENTENCE = 30.0
SHORTEST_SENTENCE = 0.2
_FULL_STOP = re.compile(r"[.!?…。！？؟।][\"'”’»」』)\]]*$")
# Initials, "U.S." and titles end with a stop that does not end the sentence.
_ABBREVIATION = re.compile(r"(?:[A-HJ-Z]|(?:\w\.)+\w|Mrs?|Ms|Dr|Prof|St|Sra?|Mme|vs)\.")


@dataclass(frozen=True, slots=True)
class Word:
    """A spoken word and its times in seconds. `text` starts with the space before it, if any."""

    text: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Passage:
    """Words that belong together: a spoken sentence, a block of on-screen text, or a name.

    `source` is the prefix that searches it, such as `said` or `text`. `start` and `end` are seconds
    from the file's first frame, or None if the passage is about the whole file. Speech has a
    `language` code where it is known, and `words` whose texts join to give `text`. `variants` are
    other readings of the text, which a search finds too.
    """

    source: str
    text: str
    start: float | None = None
    end: float | None = None
    language: str | None = None
    words: tuple[Word, ...] = ()
    variants: str = ""


@dataclass(frozen=True)
class Cue:
    """A subtitle and its times in seconds."""

    text: str
    start: float
    end: float


def spoken(words: Sequence[Word], language: str | None) -> Passage:
    """The passage of one sentence."""
    text = "".join(word.text for word in words).strip()
    end = max(words[0].start + SHORTEST_SENTENCE, *(word.end for word in words))
    return Passage("said", text, words[0].start, end, language, tuple(words))


def shared_seconds(passages: Iterable[Passage], start: float, end: float) -> float:
    """How much of a stretch of time some passages cover."""
    return sum(max(0, min(end, each.end or 0) - max(start, each.start or 0)) for each in passages)


def ends_sentence(text: str) -> bool:
    text = text.strip()
    return bool(_FULL_STOP.search(text)) and not _ABBREVIATION.fullmatch(text)


def sentences(words: Iterable[Word]) -> Iterator[list[Word]]:
    """Split words at full stops and long pauses. A sentence that runs on is split at a breath."""
    sentence: list[Word] = []
    for word in words:
        if sentence and (
            ends_sentence(sentence[-1].text) or word.start - sentence[-1].end >= LONGEST_PAUSE
        ):
            yield sentence
            sentence = []
        sentence.append(word)
        if len(sentence) > 1 and word.end - sentence[0].start > LONGEST_SENTENCE:
            later_half = range(len(sentence) // 2, len(sentence))
            cut = max(later_half, key=lambda n: sentence[n].start - sentence[n - 1].end)
            yield sentence[:cut]
            sentence = sentence[cut:]
    if sentence:
        yield sentence
