from tests.unit.reconcile.matching.conftest import books, built_books, warehouse  # noqa: F401
