"""Fixtures that all tests share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.library.fakes import register_colours

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

DATA = Path(os.environ.get("COTAG_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of real data, which is not distributed with cotag."""
    if not DATA.is_dir():
        pytest.skip("no real data: set COTAG_DATA")
    return DATA


@pytest.fixture(autouse=True)
def scratch_library(tmp_path, monkeypatch):
    """Keep every test away from the user's own library."""
    monkeypatch.setenv("COTAG_LIBRARY", str(tmp_path / "default-library"))


@pytest.fixture(scope="session")
def cli():
    """Run `cotag` as a process. It must succeed, or with `fails=True` fail without a traceback."""

    def run(*arguments, fails=False, **options):
        command = [sys.executable, "-m", "cotag", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert (result.returncode != 0) == fails, result.stderr
        return result

    return run


@pytest.fixture(autouse=True, scope="session")
def colour_models():
    """Let libraries open the tests' own detector by its name."""
    register_colours()


@pytest.fixture(autouse=True, scope="session")
def word_extractors():
    """The names of the extractors that `Library.index` leaves out, to keep other tests quick."""
    from cotag.library.indexing import stages

    skipped, chosen = ["names", "subtitles", "text", "speech"], stages.stages
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stages, "stages", lambda s, skip, d: chosen(s, [*skip, *skipped], d))
        yield skipped


@pytest.fixture
def with_words(word_extractors):
    """Let `Library.index` run every extractor, as it does for users."""
    skipped = word_extractors.copy()
    word_extractors.clear()
    yield
    word_extractors.extend(skipped)
