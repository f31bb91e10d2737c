import json

import pytest


@pytest.fixture
def files(tmp_path):
    contents = {
        "scores.csv": "id,car,bus,sky\na,0.9,0.1,0\nb,0.2,0.8,0\n",
        "labels.csv": "id,concept\na,car\nb,bus\nelsewhere,car\n",
        "baseline.csv": "id,car\na,0.1\nb,0.9\n",
        "run": "1 Q0 a 1 0.9 x\n1 Q0 b 2 0.5 x\n",
        "qrels": "1 0 a 1\n1 0 b 2\n2 0 a 2\n",
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    return tmp_path


def test_json_with_a_baseline(cli, files):
    arguments = "scores.csv labels.csv --baseline baseline.csv --at 1 --json"
    result = cli("eval", *arguments.split(), cwd=files)
    document = json.loads(result.stdout, parse_constant=pytest.fail)
    assert document["mean"] == pytest.approx(
        {"ap": 1, "infap": 1, "p@1": 1, "auc": 1, "f1": 1, "best_f1": 1, "ece": 0.15}
    )
    assert {c: v["gain_ap"] for c, v in document["concepts"].items()} == {"car": 0.5, "bus": None}
    assert document["comparison"]["ap"]["rose"] == 1
    assert all(name in result.stderr for name in ('"elsewhere"', '"sky"', '"bus"'))


def test_the_report_ends_with_the_comparison(cli, files):
    result = cli("eval", "scores.csv", "labels.csv", "--baseline", "baseline.csv", cwd=files)
    assert "mean ap: 0.5000 -> 1.0000, gain +0.5000 (+100.0%)" in result.stdout


def test_trec_evals_flags(cli, files):
    result = cli("eval", "run", "qrels", "-c", "-l2", "-M100", "--json", cwd=files)
    assert json.loads(result.stdout)["mean"]["ap"] == 0.25


def test_swapped_arguments_get_a_message(cli, files):
    assert "qrels is not a run" in cli("eval", "qrels", "run", cwd=files, fails=True).stderr
