"""Lexicons: the concepts to look for, and the text files that list them.

A file has one concept a line. The parts after the name, and the headings, are optional::

    # A comment
    [Category]
    name | synonym, synonym | a prompt | another prompt
"""

import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from cotag.errors import CotagError
from cotag.names import concept_key

MAX_CONCEPTS = 25_000
MAX_LINE = 2_000
MAX_BYTES = 16 * 2**20

# Who people are to each other, what they do for a living, or why they are somewhere: a picture
# cannot show it, and a wrong tag would be a claim about them.
_CLAIMS = frozenset({
    "couple", "election", "family", "jail", "politician", "prison", "prisoner", "refugee",
    "refugee camp", "riot", "scientist", "student", "teacher", "war",
})  # fmt: skip

_HEADING = re.compile(r"\[(.*)\]")
# Spaces, the empty cells of a spreadsheet, and the invisible marks that come with pasted text.
_PADDING = " \t,;\xa0\u200b\ufeff"
_COLUMN_TITLES = ("concept", "concepts")
_SEPARATOR_HINT = re.compile(r'(?i)"?sep=.?"?')  # A line that Excel reads and people do not.
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


@dataclass(frozen=True)
class Concept:
    """Something to look for. Synonyms find it in a search; prompts describe it to the model."""

    name: str
    synonyms: tuple[str, ...] = ()
    prompts: tuple[str, ...] = ()
    category: str = ""

    @property
    def bare(self) -> "Concept":
        """The second wording: the name alone, since "a photo of dog." scores every dog low."""
        return replace(self, prompts=self.prompts or (self.name.replace("_", " "),))

    @property
    def needs_label(self) -> bool:
        """Whether it claims something that no picture can show, so that only a label tags it."""
        return concept_key(self.name) in _CLAIMS


@cache
def built_in_lexicon() -> tuple[Concept, ...]:
    """The concepts that a library has unless it is given a lexicon."""
    return read_lexicon(Path(__file__).with_name("lexicon.txt"))


def read_lexicon(path: str | os.PathLike[str]) -> tuple[Concept, ...]:
    """The concepts of a lexicon file, in its order. A repeated concept counts once."""
    concepts: dict[str, Concept] = {}
    category = ""
    for number, text in enumerate(_read_lines(Path(path)), start=1):
        place = f"{path}, line {number}"
        line = unicodedata.normalize("NFC", text).strip(_PADDING).strip()
        if not line or line.startswith("#") or _SEPARATOR_HINT.fullmatch(line):
            continue
        if quoted := _QUOTED.fullmatch(line):
            line = quoted[1].replace('""', '"')
        elif Path(path).suffix.lower() == ".csv" and ("," in line or ";" in line):
            raise CotagError(f"{place} has several columns; write one concept a line")
        if not concepts and concept_key(line) in _COLUMN_TITLES:
            continue
        if heading := _HEADING.fullmatch(line):
            category = heading[1].strip()
            continue
        concept = _parse_concept(line, category, place)
        first = concepts.setdefault(concept_key(concept.name), concept)
        if {*concept.synonyms, *concept.prompts} - {*first.synonyms, *first.prompts}:
            raise CotagError(f'{place}: "{concept.name}" is already listed; join the two lines')
        if len(concepts) > MAX_CONCEPTS:
            raise CotagError(f"{place}: a lexicon may have at most {MAX_CONCEPTS:,} concepts")
    if not concepts:
        raise CotagError(f"{path} lists no concept; write one a line")
    return tuple(concepts.values())


def _read_lines(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise CotagError(f"{path} is over {MAX_BYTES >> 20} MB, too large for a lexicon")
        if content.startswith(b"{\\rtf"):
            raise CotagError(f"{path} is rich text; save it as plain text in UTF-8")
        return content.decode("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise CotagError(f"{path} is not UTF-8 text; save it as plain text in UTF-8") from error
    except OSError as error:
        raise CotagError(f"{path}: {error.strerror}") from error


def _parse_concept(line: str, category: str, place: str) -> Concept:
    if len(line) > MAX_LINE:
        raise CotagError(f"{place} is over {MAX_LINE:,} characters; write one concept a line")
    if _CONTROL.search(line):
        raise CotagError(f"{place} has a tab or a control character; write one concept a line")
    name, _, rest = line.partition("|")
    synonyms, _, prompts = rest.partition("|")
    if not concept_key(name):
        raise CotagError(f"{place}: the concept has no name")
    return Concept(
        " ".join(name.split()), _tidy(synonyms.split(",")), _tidy(prompts.split("|")), category
    )


def _tidy(parts: Iterable[str]) -> tuple[str, ...]:
    return tuple(" ".join(part.split()) for part in parts if part.strip())
