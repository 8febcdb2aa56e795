"""A business check's stored items, as Delta tables."""

import pytest

from tests.integration.matching.test_kept import KINDS, Books, follow


@pytest.mark.parametrize("kind", ["booked alike", "due later"])
def test_items_are_merged_to_what_adding_up_afresh_gives(databricks, warehouse, kind):
    warehouse.create_schemas(["recon", "business", "ops"])
    books = Books(seed=1)
    books.match()
    books.write_off()
    books.change = books.book_on_one_side
    follow(warehouse, KINDS[kind], books, steps=2)
    assert any(sql.startswith("merge into") for sql in databricks.stand_in.statements)
