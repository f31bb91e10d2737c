import pytest

from tests.library.painted import painted_library


@pytest.fixture
def library(tmp_path):
    with painted_library(tmp_path) as made:
        yield made
