from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotag import CotagError
from cotag.detectors.lexicon import MAX_BYTES, MAX_CONCEPTS, Concept, built_in_lexicon, read_lexicon
from cotag.names import concept_key


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexicons")

    def read(content, name="concepts.txt"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_lexicon(folder / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "café\ntraffic light",
        "\ufeffcafé\r\ntraffic light\r\n",
        "café\rtraffic light\r",
        "# mine\n\n  cafe\u0301 \t\n\ntraffic\xa0 light\n\n",
        "café\ntraffic light\nCafé\ntraffic_light\n",
        '"café"\n"traffic light"\n',
        "café,,\n,,\ntraffic light;\n",
        "\u200bcafé\n\ufefftraffic light\n",
    ],
)
def test_a_list_as_people_save_it(read, text):
    assert read(text) == (Concept("café"), Concept("traffic light"))


def test_the_richer_form(read):
    text = "crane\n[Boats]\nferry | car ferry, ro-ro\ntug | | A tug, at sea. | a tugboat.\nC#"
    assert read(text) == (
        Concept("crane"),
        Concept("ferry", ("car ferry", "ro-ro"), (), "Boats"),
        Concept("tug", (), ("A tug, at sea.", "a tugboat."), "Boats"),
        Concept("C#", category="Boats"),
    )


def test_a_spreadsheet_of_one_column(read):
    text = 'Concept\n"Paris, France"\n"12"" record"\n'
    assert read(text, "concepts.csv") == (Concept("Paris, France"), Concept('12" record'))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "lists no concept"),
        ("# nothing\n[Empty]\n", "lists no concept"),
        ("cat\n| kitten", "line 2: the concept has no name"),
        ("cat\tanimal", "line 1 has a tab"),
        ("cat\ncat | kitten", 'line 2: "cat" is already listed'),
        ("café".encode("cp1252"), "not UTF-8"),
        ("cat".encode("utf-16"), "not UTF-8"),
        ("cat".encode("utf-16-le"), "control character"),
        ("{\\rtf1\\ansi\ncat\\\n}", "plain text"),
        pytest.param("cat, " * 500, "line 1 is over 2,000 characters", id="long line"),
        pytest.param("\n".join(map(str, range(MAX_CONCEPTS + 1))), "at most 25,000", id="many"),
        pytest.param(b"\n" * (MAX_BYTES + 1), "too large", id="large"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, content, message):
    with pytest.raises(CotagError, match=f"concepts.txt.*{message}"):
        read(content)


@pytest.mark.parametrize("text", ["cat,animal\n", "cat;animal\n", '"cat","animal"\n'])
def test_a_spreadsheet_of_several_columns_is_not_read_as_names(read, text):
    with pytest.raises(CotagError, match="line 1 has several columns"):
        read(text, "concepts.csv")


def test_a_missing_file(tmp_path):
    with pytest.raises(CotagError, match="absent: No such file"):
        read_lexicon(tmp_path / "absent")


@given(st.binary() | st.text() | st.text('ab _|,;"[]#\n\t\u200b'))
def test_any_file_gives_distinct_named_concepts_or_a_message(read, content):
    try:
        keys = [concept_key(concept.name) for concept in read(content)]
    except CotagError as error:
        assert "concepts.txt" in str(error)
    else:
        assert all(keys) and len(set(keys)) == len(keys)


def test_the_built_in_lexicon_is_broad_and_no_word_has_two_meanings():
    lexicon = built_in_lexicon()
    words = Counter(concept_key(word) for c in lexicon for word in (c.name, *c.synonyms))
    assert len(lexicon) >= 400
    assert min(Counter(concept.category for concept in lexicon).values()) >= 10
    assert max(words.values()) == 1


def test_the_built_in_lexicon_knows_every_name_of_coco(data):
    words = {concept_key(word) for c in built_in_lexicon() for word in (c.name, *c.synonyms)}
    assert {c.name for c in read_lexicon(data / "photos/coco/concepts.txt")} <= words
