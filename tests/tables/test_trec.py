import pytest
import pytrec_eval

from cotag import CotagError
from cotag.tables.text import TextFile
from cotag.tables.trec import is_trec, parse_qrels, parse_run, write_run


@pytest.mark.parametrize(
    "content",
    [
        b"1 Q0 007 1 0.5 x\n1 Q0 b 2 -1 x\n2 Q0 b 1 3 x\n",
        b"1\tQ0\t007\t1\t0.5\tx\r\n2\tQ0\tb\t1\t3\tx\r\n1\tQ0\tb\t2\t-1\tx\r\n",
        b"1 Q0 007 1 0.5 x\n1 Q0 b  2 -1 x\n2 Q0 b 1 3 x\n",
        b"# a run\n\n 1 Q0\t007 1   5e-1 x and more\n1 Q0 b 2 -1 x\n\n2 Q0 b 1 3 x",
    ],
)
def test_any_white_space_parts_fields(content):
    assert is_trec(TextFile(content, "run"))
    frames = parse_run(TextFile(content, "run")).frames
    topics = {topic: dict(frame.rows()) for topic, frame in frames.items()}
    assert topics == {"1": {"007": 0.5, "b": -1}, "2": {"b": 3}}


@pytest.mark.parametrize(
    ("parse", "content", "message"),
    [
        (parse_run, b"1 Q0 a 1 0.5 x\n1 Q0 a 2 0.4 x\n", 'lists "a" twice for topic "1"'),
        (parse_run, b"1 Q0 a 1 0.5 x\n\n1 Q0 b\n", "row 3: expected the fields"),
        (parse_run, b"1 Q0 a 1 0.5 x\n1 Q0 b 2 nan x\n", "row 2: the score is missing"),
        (parse_run, b"1 Q0 a 1 high x\n", 'row 1: "high" under "score" is not a number'),
        (parse_run, b"1 0 a 1\n", "is not a run"),
        (parse_qrels, b"1 Q0 a 1 0.5 x\n", "is not qrels"),
        (parse_qrels, b"1 0 a 1\n1 0 b 2 1\n", "row 2: expected the fields"),
    ],
)
def test_a_fault_is_named_with_its_place(parse, content, message):
    with pytest.raises(CotagError, match=message):
        parse(TextFile(content, "file"))


def test_a_table_under_a_title_with_numbers_is_not_a_run():
    assert not is_trec(TextFile(b"Scores of run 12 2024\nid\ta\tb\tc\nx\t1\t2\t3\n", "file"))


def test_pytrec_eval_reads_a_written_run(tmp_path):
    write_run([("red car", "my photo.jpg", 0.5), ("red car", "v.mp4#2", 1e-9)], tmp_path / "run")
    with (tmp_path / "run").open() as lines:
        assert pytrec_eval.parse_run(lines) == {"red_car": {"my%20photo.jpg": 0.5, "v.mp4#2": 1e-9}}
