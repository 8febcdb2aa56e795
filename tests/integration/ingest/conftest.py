from tests.unit.ingest.conftest import dock  # noqa: F401
