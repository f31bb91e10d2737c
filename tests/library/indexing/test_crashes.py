import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(("fault", "count"), [("kill", 100), ("full", 15)])
def test_a_sequence_cut_short_loses_nothing_and_ends_as_a_clean_one(tmp_path, fault, count):
    command = [sys.executable, "-m", "tests.library.indexing.crashes", fault, tmp_path, str(count)]
    result = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert len(result.stdout.splitlines()) == count
