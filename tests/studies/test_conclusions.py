import polars as pl
import pytest

from cotag.metrics import compare
from cotag.studies.experiments.lexicon_size import conclusion
from cotag.studies.experiments.methods import choose

BEFORE = [0.4, 0.5, 0.6]
GAIN, NOISE, LOSS = (
    compare(BEFORE, after) for after in ([0.5, 0.61, 0.7], [0.6, 0.4, 0.6], [0.3, 0.39, 0.5])
)


@pytest.mark.parametrize(
    ("train", "test", "method", "certainty", "has_command"),
    [
        (GAIN, GAIN, "nb", "confirmed", True),
        (GAIN, NOISE, "nb", "unconfirmed", True),
        (GAIN, LOSS, "nb", "contradicted", False),
        (NOISE, NOISE, None, "confirmed", False),
        (NOISE, GAIN, None, "contradicted", False),
    ],
)
def test_the_test_half_never_changes_the_choice(train, test, method, certainty, has_command):
    answer = choose("nb", train, test, embeddings=False)
    assert (answer.method, answer.certainty, bool(answer.command)) == (
        method,
        certainty,
        has_command,
    )


@pytest.mark.parametrize(
    ("above", "below", "expected"),
    [
        ([0, 1, 0, 0, 0], [0, 1, 0, 1, 1], "significant from 16, saturated at 32"),
        ([1, 0, 0, 1, 1], [1, 1, 1, 1, 1], "significant at 8, 16 only"),
        ([1, 1, 1, 1, 1], [0, 0, 0, 0, 1], "significant at no size"),
    ],
)
def test_a_size_counts_only_if_all_larger_ones_agree(above, below, expected):
    rows = {"size": [4, 8, 16, 32, 64], "p_above_baseline": above, "p_below_whole": below}
    assert conclusion(pl.DataFrame(rows)).startswith(expected)
