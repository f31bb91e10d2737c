import subprocess
import sys

HEAVY = {"numpy", "polars", "av", "onnxruntime", "sklearn", "scipy", "fastapi", "rich", "PIL"}


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "cotag", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "search" in result.stdout
    assert not HEAVY & {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
