"""What is pulled is exact, and the manifest has the database's own totals."""

from datetime import date, datetime
from decimal import Decimal
from urllib.parse import quote

from lakeweir.ingest.pull.postgres import read as postgres


def totals(manifest):
    return {(total.column, total.currency): total.sum for total in manifest.totals}


def before_the_copy(monkeypatch, act):
    copy = postgres._copy
    monkeypatch.setattr(postgres, "_copy", lambda *given: (act(), copy(*given)))


def test_the_manifest_has_the_databases_own_count_and_a_total_for_each_currency(books):
    rows = [("0.10", "GBP"), ("0.20", " gbp "), ("9" * 30 + ".99", "EUR"), ("0.02", "EUR")]
    rows += [("NaN", "GBP"), ("Infinity", "GBP"), (None, "CAD"), ("7.00", None)]
    for number, (amount, currency) in enumerate(rows):
        books.pay(number, amount=amount, currency=currency)
    books.pay(None, None, None, "")
    manifest = books.pull()
    assert manifest.files[0].rows == len(rows)
    assert totals(manifest) == {
        ("amount", "EUR"): Decimal("1" + "0" * 30 + ".01"),
        ("amount", "GBP"): Decimal("0.30"),
    }


def test_totals_follow_the_rules_for_names_currencies_minor_units_and_nulls(books):
    books.sql('alter table payment add "Fee (pence)" numeric, add tip text')
    books.sql("insert into payment values (1, 5, 'EUR', null, 250, '1.5')")
    books.sql("insert into payment values (2, -1, 'EUR', null, 5.0, null)")
    books.sql("insert into payment values (3, 7, 'ERU', null, null, null)")
    fee = "fee: {type: money, from: Fee (pence), minor_units: true, currency: {code: GBP}}"
    amount = "amount: {type: money, minor_units: true}"
    books.change_rules("amount: money", f"{amount}, {fee}, tip: money")
    books.change_rules("file: {}", "file: {nulls: ['-1']}")
    expected = {("amount", "EUR"): Decimal("0.05"), ("fee", "GBP"): Decimal("2.55")}
    assert totals(books.pull()) == expected


def test_what_is_committed_during_a_pull_is_in_neither_its_totals_nor_its_rows(books, monkeypatch):
    books.pay(1)
    before_the_copy(monkeypatch, lambda: books.sql("update payment set amount = amount + 1"))
    assert totals(books.pull()) == {("amount", "GBP"): 1}
    assert books.bronze("amount") == ["1.00"]


def test_a_file_that_differs_from_the_databases_total_is_rejected(books, monkeypatch):
    def copy_wrongly(session, rows, file):
        file.write_text("id,amount,currency\n1,1.01,GBP\n")

    books.pay(1)
    monkeypatch.setattr(postgres, "_copy", copy_wrongly)
    books.weir("pull")
    assert books.verdict() == ("rejected", "TOTAL_MISMATCH")


def test_values_reach_silver_exactly_whatever_the_session_prefers(books, monkeypatch):
    kinds = "price money, rate float8, local timestamp, due date, paid bool, note text, tags int[]"
    books.sql(f"alter table payment add {kinds.replace(', ', ', add ')}")
    habits = quote("-c datestyle=SQL,DMY -c timezone=-8 -c extra_float_digits=-10")
    options = f"sslmode=disable&client_encoding=LATIN1&options={habits}"
    monkeypatch.setenv("BOOKS", books.database.url(options=options))
    with books.database.connect() as connection:
        connection.execute(
            "insert into payment values (1, 999999999999999.99, 'GBP', %s, 1234.5::numeric, "
            "0.000012345678, '2020-06-09 14:05', '2020-02-03', true, %s, '{1,2}')",
            ["2020-10-25 01:30:00.000001+01", note := 'Zoë, "€";\n\\.\n\\N'],
        )
    more = "price: money, rate: {type: decimal, scale: 12}, local: timestamp, due: date"
    books.change_rules("changed_at: timestamp", f"changed_at: timestamp, {more}")
    books.change_rules("id: integer", "id: integer, paid: boolean, note: text, tags: text")
    books.change_rules("file: {}", "file: {timezone: Europe/Malta}")
    assert totals(books.pull())["price", "GBP"] == Decimal("1234.50")
    books.run()
    query = (
        "select amount, price, rate, changed_at, local, due, paid, note, tags from silver.payment"
    )
    assert books.rows(query) == [
        (
            *map(Decimal, ("999999999999999.99", "1234.50", "0.000012345678")),
            *map(datetime.fromisoformat, ("2020-10-25 00:30:00.000001", "2020-06-09 12:05")),
            *(date(2020, 2, 3), True, note, "{1,2}"),
        )
    ]
