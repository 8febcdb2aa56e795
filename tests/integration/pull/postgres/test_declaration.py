"""Which table and columns are read, and what a mistake in naming them comes to."""

import json

import pytest

from tests.integration.pull.postgres.books import WINDOW
from tests.standins.postgres import PASSWORD


def test_names_are_taken_as_they_are_and_never_as_sql(books):
    table, column = 'Pay "x"; drop table payment; --', 'When? %s {0} "'
    quoted_table, quoted_column = (name.replace('"', '""') for name in (table, column))
    books.pay(1)
    books.sql(f"""
        create schema "Select";
        create table "Select"."{quoted_table}" as
        select id, amount, currency, changed_at as "{quoted_column}" from payment""")
    books.change_rules("table: payment", f"table: {json.dumps(f'Select.{table}')}")
    books.change_rules("column: changed_at", f"column: {json.dumps(column)}")
    assert books.pulled_ids() == [1]
    books.sql(f'insert into "Select"."{quoted_table}" values (2, 1, null, now())')
    assert books.pulled_ids() == [1, 2]
    assert books.sql("select id from payment") == [(1,)]


def test_only_the_listed_columns_leave_the_database_and_only_they_need_a_grant(books, monkeypatch):
    books.pay(1)
    books.sql(f"""
        alter table payment add card text default 'kept back';
        create role narrow login password '{PASSWORD}';
        grant select (id, amount, currency, changed_at) on payment to narrow""")
    monkeypatch.setenv("BOOKS", books.database.url("narrow"))
    assert "permission denied for table payment" in books.refusal(2)
    books.change_rules(WINDOW, f"{WINDOW}\n    columns: [id, amount, currency]")
    books.pull()
    assert books.bronze("id", "card", "changed_at") == [("1", None, None)]


def test_a_materialized_view_can_be_pulled(books):
    books.pay(1)
    books.sql("create materialized view kept as select * from payment")
    books.change_rules("table: payment", "table: kept")
    assert books.pulled_ids() == [1]


def test_a_column_that_was_renamed_holds_the_delivery(books):
    books.pay(1)
    books.sql("alter table payment rename amount to gross")
    assert books.weir("pull").status == 0
    assert books.verdict() == ("held", "SCHEMA_DRIFT")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("table: payment", "table: Payment", '"Payment" does not exist. Check the pull\'s names'),
        ("column: changed_at", "column: changed_on", 'meant to reference the column "payment.cha'),
        ("overlap: 1h", "overlap: 60", "changed_at is of type timestamptz. `incremental` takes"),
        ("column: changed_at", "column: id", "id is of type int4"),
        ("column: changed_at", "column: currency", "currency is of type text"),
    ],
)
def test_a_mistake_in_the_declaration_is_named(books, old, new, message):
    books.change_rules(old, new)
    assert message in books.refusal(2)
