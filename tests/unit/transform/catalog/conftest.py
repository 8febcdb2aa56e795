import pytest

from tests.unit.transform.catalog.sketch import Sketch


@pytest.fixture
def sketch(tmp_path):
    return Sketch(tmp_path / "sketch")
