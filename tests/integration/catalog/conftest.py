from tests.unit.transform.catalog.conftest import sketch  # noqa: F401
