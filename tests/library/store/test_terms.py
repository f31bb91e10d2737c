import sqlite3
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotag.library.store import terms


def matches(text, expression, before=()):
    db = sqlite3.connect(":memory:")
    db.execute("""CREATE VIRTUAL TABLE t USING fts5 (x, tokenize = "ascii tokenchars '_'")""")
    db.execute("INSERT INTO t VALUES (?)", (terms.document(text, "", before),))
    found = db.execute("SELECT 1 FROM t(?)", (expression,)).fetchall()
    db.close()
    return bool(found)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Größe", "GROSSE"),
        ("Łódź, Tromsø", "tromso lodz"),
        (unicodedata.normalize("NFD", "Việt がっこう"), "viet がっこう"),
        ("İSTANBUL", "istanbul"),
        ("ＮＨＫニュース", "nhk"),
        ("NASA’s", "nasa's"),
        ("三月才開始通車", "通车"),
        ("서울에서", "서울"),
        ("น้ำท่วมกรุงเทพ", "กรุงเทพ"),
        ("दिल्ली में", "दिल्ली"),
        ("10,000 cities", "10000 city"),
    ],
)
def test_spellings_that_find_each_other(text, query):
    assert matches(text, terms.every_word(query))


@pytest.mark.parametrize(
    ("text", "query"), [("catalogue", "cat"), ("news", "new"), ("かき", "かぎ"), ("दिल", "दाल")]
)
def test_other_words_are_not_found(text, query):
    assert not matches(text, terms.every_word(query))


@given(st.text(st.characters(codec="utf-8")))
def test_any_text_finds_itself(text):
    if words := terms.terms_of(text):
        assert matches(text, terms.phrase(words))
        assert matches(text, terms.every_word(text))


@given(*[st.lists(st.sampled_from("ab"), min_size=least, max_size=4) for least in (1, 1, 2)])
def test_a_phrase_is_found_across_a_seam_only_if_it_crosses_it(before, after, phrase):
    whole = before + after
    starts = range(max(0, len(before) - len(phrase) + 1), len(before))
    crosses = any(whole[start : start + len(phrase)] == phrase for start in starts)
    assert matches(" ".join(after), terms.phrase_across(phrase), before) == crosses


def test_a_long_passage_is_cut_around_the_word():
    cut = terms.snippet("the word " * 50 + "Zürich" + " more" * 50, "the zurich")
    assert cut.startswith("…") and cut.endswith("more…") and " Zürich " in cut
    assert len(cut) <= terms.SNIPPET_LENGTH + 2
