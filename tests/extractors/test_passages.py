from hypothesis import given
from hypothesis import strategies as st

from cotag.extractors.passages import LONGEST_SENTENCE, Word, sentences, spoken


def split(text):
    words = [Word(f" {word}", n, n + 0.5) for n, word in enumerate(text.split())]
    return [spoken(sentence, None).text for sentence in sentences(words)]


def test_sentences_end_at_stops_but_not_at_titles_or_initials():
    assert split('Dr. J. Smith left the U.S. today. "Why?" So did I. 好。 Yes') == [
        "Dr. J. Smith left the U.S. today.",
        '"Why?"',
        "So did I.",
        "好。",
        "Yes",
    ]


@given(st.lists(st.tuples(st.sampled_from([" a", " b."]), st.floats(0, 3)), max_size=120))
def test_no_word_is_lost_and_no_sentence_runs_on(steps):
    words, time = [], 0.0
    for text, pause in steps:
        words.append(Word(text, time + pause, time := time + pause + 0.4))
    found = list(sentences(words))
    assert [word for sentence in found for word in sentence] == words
    assert all(each[-1].end - each[0].start <= LONGEST_SENTENCE for each in found)
