from tests.unit.project.conftest import load, problems  # noqa: F401
