"""The example's pull, pinned to a small stand-in for the upstream archive on loopback."""

import hashlib
import re
import threading
import zipfile
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from openpyxl import Workbook

from tests.e2e.examples.retail import HEADER, RULES, new_project

UK = "United Kingdom"
at = datetime.fromisoformat
REPEATED = [600002, 10102, "ENAMEL MUG", 6, at("2010-12-01 08:26"), 2.55, 20001, UK]
SHEETS = {
    "Year 2009-2010": [
        [600001, "10103a", "PAPER LANTERN ", 12, at("2010-06-01 00:00"), 1.1, 20001, UK],
        REPEATED,
        REPEATED,
    ],
    "Year 2010-2011": [
        REPEATED,
        REPEATED,
        ["C600003", 10102, "ENAMEL MUG", -1, at("2011-01-05 10:00"), 2.55, 20001, "France"],
        [600004, 10108, "SPARE WICK", 3, at("2011-01-06 11:30"), 0.001, None, UK],
        [600005, 10102, None, -4, at("2011-01-07 09:15"), 0, None, UK],
    ],
}


def write_archive(folder):
    book = Workbook(write_only=True)
    for title, rows in SHEETS.items():
        sheet = book.create_sheet(title)
        for row in [HEADER.split(","), *rows]:
            sheet.append(row)
    book.save(folder / "online_retail_II.xlsx")
    with zipfile.ZipFile(folder / "retail.zip", "w") as archive:
        archive.write(folder / "online_retail_II.xlsx", "online_retail_II.xlsx")
    return (folder / "retail.zip").read_bytes()


def repin(lakehouse, **pin):
    rules = (lakehouse.root / RULES).read_text()
    for key, value in pin.items():
        rules, replaced = re.subn(rf"(?m)^  {key}: .*$", f"  {key}: {value}", rules)
        assert replaced == 1
    lakehouse.write(RULES, rules)


@pytest.fixture(scope="module")
def pulled(tmp_path_factory):
    lakehouse, served = new_project(tmp_path_factory), tmp_path_factory.mktemp("served")
    archive = write_archive(served)
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        repin(
            lakehouse,
            url=f"http://127.0.0.1:{server.server_port}/retail.zip",
            bytes=len(archive),
            sha256=f'"{hashlib.sha256(archive).hexdigest()}"',
            rows=sum(map(len, SHEETS.values())),
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            said = lakehouse.weir("pull")
        finally:
            server.shutdown()
    assert said.status == 0, said.err
    lakehouse.run()
    return lakehouse


def test_numeric_and_date_cells_reach_gold_exactly(pulled):
    assert pulled.rows(
        "select distinct invoice, stock_code, customer_id, invoice_date, line_type, amount "
        "from gold.fct_transaction_line order by invoice_date"
    ) == [
        ("600001", "10103A", 20001, date(2010, 6, 1), "sale", Decimal("13.20")),
        ("600002", "10102", 20001, date(2010, 12, 1), "sale", Decimal("15.30")),
        ("C600003", "10102", 20001, date(2011, 1, 5), "cancellation", Decimal("-2.55")),
        ("600004", "10108", None, date(2011, 1, 6), "sale", Decimal("0.003")),
        ("600005", "10102", None, date(2011, 1, 7), "stock_adjustment", 0),
    ]


def test_a_line_that_is_twice_on_both_sheets_counts_twice(pulled):
    repeated = "transaction_line where invoice = '600002'"

    assert pulled.value(f"select count(*) from bronze.{repeated}") == 4
    assert pulled.value(f"select count(*) from silver.{repeated}") == 2


def test_the_same_lines_as_csv_add_nothing_to_the_workbook(pulled, tmp_path):
    both = pulled.copy_to(tmp_path / "both")
    rows = [",".join(str(cell or "") for cell in row) for row in SHEETS["Year 2009-2010"]]
    both.drop("transaction_line", "as-csv", "\n".join([HEADER, *rows]))

    assert [attempt["status"] for attempt in both.run()["attempts"]] == ["accepted"]
    assert both.value("select count(*) from silver.quarantine") == 0
    assert both.contents("gold") == pulled.contents("gold")
