"""Exclusions in plain words, spelling, and `like` with an id."""

import pytest

from cotag import CotagError, Library
from cotag.detectors.lexicon import built_in_lexicon
from cotag.library.search.exclusions import parse_with_exclusions
from cotag.library.search.query import SearchTerm, parse, search_terms
from cotag.library.vocabulary import Vocabulary
from tests.library.fakes import COLOURS, ColourDetector, write_photo
from tests.library.painted import ids

PICTURES = {"a.png": "red", "b.png": "red red blue", "red without blue.png": "green"}
VOCABULARY = Vocabulary(built_in_lexicon(), (), (), (), None)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("dog without people", "dog NOT people"),
        ("dogs not on a beach", "dogs NOT beach"),
        ("Dogs that are not on the beach", "Dogs NOT beach"),
        ("a street with no cars or people", "street NOT cars NOT people"),
        ("empty street, no people", "empty street NOT people"),
        ("dog without a red leash", "dog NOT red leash"),
        ("without people", "NOT people"),
        ("cat AND sofa but not dog", "cat AND sofa NOT dog"),
    ],
)
def test_plain_words_exclude(text, meaning):
    def terms(query):
        return [(term.text, wanted) for term, wanted in search_terms(query) if not term.quoted]

    assert terms(parse_with_exclusions(text, VOCABULARY)) == terms(parse(meaning))


@pytest.mark.parametrize(
    "text",
    ["no parking sign", "do not swim", "this is not a drill", '"dog without people"', "not"],
)
def test_other_phrases_stay_whole(text):
    assert isinstance(parse_with_exclusions(text, VOCABULARY), SearchTerm)


def test_an_exclusion_leaves_hits_out_and_still_finds_the_phrase(tmp_path, with_words):
    with Library(tmp_path / "library") as library:
        # With the same grain, they would be folded as near-duplicates.
        for seed, (name, colours) in enumerate(PICTURES.items()):
            write_photo(tmp_path / "media" / name, colours, seed)
        (lexicon := tmp_path / "lexicon.txt").write_text("\n".join(COLOURS))
        library.index(tmp_path / "media", lexicon=lexicon, model=ColourDetector(), skip=["text"])
        assert "b.png" in ids(library.search("red"))
        assert set(ids(library.search("red without blue"))) == {"a.png", "red without blue.png"}
        assert library.search(like="b.png") == library.search(like_item="b.png")
        with pytest.raises(CotagError, match="neither a picture file nor"):
            library.search(like="gone.png")


def test_only_mistyped_words_get_a_suggestion(tmp_path):
    library = Library(tmp_path)
    mistyped = {
        "rocket lanch": "rocket launch",
        "girafe AND NOT shows:elefant": "giraffe AND NOT shows:elephant",
        "two peple talking": "two people talking",
    }
    assert {text: library.suggest(text) for text in mistyped} == mistyped
    correct = ["rocket lunch", "mouser", "bleach", "harbours", "theatre", "xqzvw", "said:lanch"]
    assert [library.suggest(text) for text in correct] == [None] * len(correct)
