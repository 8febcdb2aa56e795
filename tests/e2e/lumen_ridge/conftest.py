import pytest

from tests.e2e.lumen_ridge.month import SIZE
from tests.lakehouse import Lakehouse, weir


@pytest.fixture(scope="package")
def demo(tmp_path_factory):
    root = tmp_path_factory.mktemp("demo") / "ridge"
    said = weir("demo", root, *SIZE, "--json", "--debug")
    assert said.status == 0, said.err or [line for line in said.json["findings"] if line["example"]]
    return Lakehouse(root), said.json
