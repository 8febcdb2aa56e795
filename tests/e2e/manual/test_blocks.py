"""Each page's `sh` blocks, pasted into a terminal as they stand."""

import shutil
from decimal import Decimal
from pathlib import Path

import pytest

from tests.e2e.manual.pages import CHECKOUT, PAGES, blocks
from tests.e2e.manual.terminal import Terminal
from tests.integration.pull.conftest import api  # noqa: F401
from tests.lakehouse import Lakehouse
from tests.standins.api import SECRETS
from tests.standins.postgres import Server

PASTED_HERE = {
    *(
        "README.md",
        "docs/guides/business-checks.md",
        "docs/guides/gold.md",
        "docs/guides/postgres.md",
    ),
    *(
        "docs/guides/powerbi.md",
        "docs/guides/pulls.md",
        "docs/production/upgrading.md",
        "docs/guides/samples.md",
    ),
    *("docs/guides/file-pulls.md", "docs/guides/sources.md"),
}
# These tests run the same commands, the last two on smaller data.
RUN_ELSEWHERE = {
    "docs/guides/recipes.md": "tests/e2e/examples/test_recipes.py",
    "docs/start/lumen-ridge.md": "tests/e2e/lumen_ridge/test_demo.py",
    "examples/online-retail/README.md": "tests/e2e/examples/test_workbook.py",
}
NEED_AZURE = {"docs/production/deploying.md", "docs/design/packaging.md"}


@pytest.fixture
def terminal(monkeypatch, tmp_path):
    return Terminal(monkeypatch, tmp_path)


def test_no_page_with_commands_is_left_out():
    with_commands = {page for page in PAGES if blocks(page, "sh")}
    assert with_commands == PASTED_HERE | RUN_ELSEWHERE.keys() | NEED_AZURE


def test_the_readme_takes_a_file_to_silver(terminal):
    _make, start, load = blocks("README.md", "sh")
    _pip, init, propose = start.splitlines()
    terminal.paste(init)
    Path("payments.csv").write_text(
        "payment_id,changed_at,amount,currency\n"
        "P-1,2026-06-01 09:00,10.00,GBP\nP-1,2026-06-01 10:00,12.50,GBP\n"
        "P-2,2026-06-01 11:00,7.25,EUR\n"
    )
    terminal.paste(propose)
    Path("rules/payment.yml").write_text(*blocks("README.md", "yaml"))
    assert "12.5" in terminal.paste(load)
    assert Lakehouse(Path.cwd()).value("select count(*) from silver.payment") == 2


def test_a_source_is_added_with_the_totals_that_the_page_quotes(terminal):
    terminal.paste("weir init books && cd books")
    shutil.copy(CHECKOUT / "examples/recipes/files/uk-statement-1-to-14-june.csv", "statement.csv")
    printed = terminal.paste(*blocks("docs/guides/sources.md", "sh"))
    assert blocks("docs/guides/sources.md", "")[0] in printed


def test_breaks_are_matched_and_accepted(terminal, tmp_path):
    side = "key: id, amount: amount, currency: GBP, day: day"
    rules = f"""
    source: books
    entities:
      payment: &lines
        key: id
        currency: {{code: GBP}}
        columns: {{id: text, day: date, amount: money}}
      settlement: *lines
    business_checks:
      payment_vs_settlement:
        ours: {{from: silver.payment, {side}}}
        theirs: {{from: silver.settlement, {side}}}
    """
    books, header = Lakehouse(tmp_path, rules), "id,day,amount\n"
    ours = "P-17,2026-06-01,10\nP-18,2026-06-01,20\nP-21,2026-06-01,3\n"
    books.drop("payment", "june", header + ours)
    books.drop("settlement", "june", header + "TRANSFER-9,2026-06-02,30\n")
    books.run(status=1)
    terminal.paste(*blocks("docs/guides/business-checks.md", "sh"))
    books.run()
    assert books.rows("from ops.reconciliation_breaks") == []


def test_a_built_project_is_upgraded_built_by_dbt_and_published(terminal, shop):
    gold = shop.contents("gold")
    terminal.type(f'cd "{shop.root}"')
    for page in "production/upgrading", "guides/gold", "guides/powerbi":
        terminal.paste(*blocks(f"docs/{page}.md", "sh"))
    assert shop.contents("gold") == gold
    assert [*shop.root.glob("powerbi/**/*.pbip")]


def test_a_masked_sample_loads_in_dev(terminal, tmp_path):
    rules = "source: s\nentities:\n  customer:\n    key: customer_id\n"
    rules += "    columns: {customer_id: text, email: text, tier: text}"
    prod, dev = (Lakehouse(tmp_path / name, rules) for name in ("prod", "dev"))
    prod.write("catalog/customer.yml", *blocks("docs/guides/samples.md", "yaml"))
    rows = "".join(f"C-{n},c{n}@example.com,gold\n" for n in range(200))
    prod.drop("customer", "all", f"customer_id,email,tier\n{rows}")
    prod.run()
    terminal.paste("cd prod\n" + blocks("docs/guides/samples.md", "sh")[0])
    assert dev.rows("select distinct tier, email like '%@%' from silver.customer") == [
        ("gold", False)
    ]


def test_an_api_is_pulled(terminal, tmp_path, api, monkeypatch):  # noqa: F811
    record = {"id": "P-1", "updated_at": "2026-06-01T09:00:00Z", "amount": Decimal("12.50")}
    api.serve("/v1/payments", [record], auth="token", paging="cursor")
    monkeypatch.setenv("PAYMENTS_TOKEN", SECRETS["API_TOKEN"])
    rules = blocks("docs/guides/pulls.md", "yaml")[0].replace("https://api.example.com", api.url)
    books = Lakehouse(tmp_path, rules)
    terminal.paste(*blocks("docs/guides/pulls.md", "sh"))
    assert books.value("select amount from silver.payment") == record["amount"]


def test_a_folder_is_pulled(terminal, tmp_path):
    books = Lakehouse(
        tmp_path, blocks("docs/guides/file-pulls.md", "yaml")[0] + "    settle_seconds: 0\n"
    )
    books.write("inbox/sales_2026-06-01.csv", "id,amount\nS-1,12.50\n")
    terminal.paste(*blocks("docs/guides/file-pulls.md", "sh"))
    assert books.value("select amount from silver.sale") == Decimal("12.50")


def test_a_database_is_pulled(terminal, tmp_path, monkeypatch):
    books = Lakehouse(tmp_path, blocks("docs/guides/postgres.md", "yaml")[0])
    with Server.started() as server:
        database = server.empty_database()
        database.run(
            "create table payment as select 1 as id, timestamptz '2026-06-01 09:00Z' as changed_at,"
            " 12.50 as amount, 'GBP' as currency"
        )
        monkeypatch.setenv("BOOKS_DATABASE", database.url())
        terminal.paste(*blocks("docs/guides/postgres.md", "sh"))
    assert books.value("select amount from silver.payment") == Decimal("12.50")
