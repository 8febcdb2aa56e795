from tests.unit.outputs.powerbi.conftest import cafe  # noqa: F401
