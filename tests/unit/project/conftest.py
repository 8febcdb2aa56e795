import pytest

from lakeweir.core.errors import ConfigError
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from tests.lakehouse import Lakehouse


@pytest.fixture
def load(tmp_path):
    def load(rules, settings="name: test"):
        return load_project(Layout(Lakehouse(tmp_path, rules, settings).root))

    return load


@pytest.fixture
def problems(load):
    """Each as `file:line: message`."""

    def problems(*files):
        try:
            load(*files)
        except ConfigError as error:
            return [str(problem) for problem in error.problems]
        return []

    return problems
