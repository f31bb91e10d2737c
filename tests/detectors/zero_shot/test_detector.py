import numpy as np
import pytest

from cotag.detectors.lexicon import Concept
from cotag.detectors.zero_shot.detector import SMALLEST_LEXICON, ZeroShotDetector, prompts_of

LEXICON = [Concept("a" * n) for n in range(1, 2 * SMALLEST_LEXICON + 4)]


class LetterCounts:
    """Towers whose vector for a text counts its x, y and a."""

    def __init__(self):
        self.read = []

    def encode_texts(self, texts):
        self.read += texts
        return np.array([[*map(text.count, "xya")] for text in texts], np.float32)


def detector(identity="letters"):
    return ZeroShotDetector("letters", identity, 1, 3, 1.0, 0.0, LetterCounts())


@pytest.mark.parametrize(
    ("concept", "prompts"),
    [
        (Concept(" Traffic_Light", synonyms=("signal",)), ["a photo of traffic light."]),
        (Concept("map", prompts=("A  map.", "an atlas")), ["a map.", "an atlas"]),
        (Concept("caf\udce9"), ["a photo of caf?."]),
    ],
)
def test_prompts(concept, prompts):
    assert prompts_of(concept) == prompts


def test_each_prompt_of_a_concept_counts_equally():
    directions = detector().directions([Concept("both", prompts=("xxxx", "y"))])
    np.testing.assert_allclose(directions, [[0.5**0.5, 0.5**0.5, 0]], rtol=1e-6)


def test_nothing_in_gives_no_rows_out():
    assert detector().directions([]).shape == detector().embed([]).shape == (0, 3)


def test_a_lexicon_is_embedded_once_for_each_model(cache):
    first, again, other = detector(), detector(), detector("another")
    directions = first.directions(LEXICON)
    assert np.array_equal(again.directions([*LEXICON, Concept("x")])[:-1], directions)
    assert again.towers.read == ["a photo of x."]
    other.directions(LEXICON)
    assert other.towers.read == first.towers.read


def test_a_query_leaves_no_trace(cache):
    detector().directions([Concept("something private")])
    assert not cache.exists()
