"""`--pull` and `--fail-on`, which the command line and the API answer alike."""

from decimal import Decimal

import pytest

from lakeweir import api
from lakeweir.adapters.local.locks import FileLeases
from lakeweir.ingest.pull.puller import Puller
from tests.e2e.manual.pages import blocks
from tests.lakehouse import Lakehouse

SIDE = "key: id, amount: amount, currency: GBP, day: day"
RULES = f"""
source: books
entities:
  invoice: &lines
    key: id
    currency: {{code: GBP}}
    columns: {{id: text, day: date, amount: money}}
    checks: [{{name: plausible, expect: amount < 1000, severity: error}}]
  payment: *lines
business_checks:
  paid:
    ours: {{from: silver.invoice, {SIDE}}}
    theirs: {{from: silver.payment, {SIDE}}}
  idle:
    ours: {{from: silver.invoice, where: amount < 0, {SIDE}}}
    theirs: {{from: silver.payment, where: amount < 0, {SIDE}}}
"""
HEADER = "id,day,amount\n"


@pytest.fixture(scope="module")
def overdue(tmp_path_factory):
    """One invoice is unpaid, and one check has no lines to compare."""
    books = Lakehouse(tmp_path_factory.mktemp("overdue"), RULES)
    books.drop("invoice", "june", HEADER + "a,2026-06-01,10\nb,2026-06-01,20\n")
    books.drop("payment", "june", HEADER + "a,2026-06-02,10\n")
    books.run(status=1)
    return books


def fails(books, command, fail_on):
    status = books.weir(command, "--fail-on", fail_on).status
    try:
        getattr(api.Lakehouse(books.root), command)(fail_on=fail_on)
    except api.ProblemsError:
        assert status == 1
        return True
    assert status == 0
    return False


@pytest.mark.parametrize("command", ["run", "status", "reconcile"])
def test_an_overdue_invoice_fails_all_but_the_pipeline_and_is_still_shown(overdue, command):
    assert fails(overdue, command, "any")
    assert not fails(overdue, command, "pipeline")
    assert overdue.weir(command).status == 1
    assert overdue.weir(command, "--fail-on", "pipeline").out == overdue.weir(command).out


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (
            lambda b: b.drop("invoice", "x", HEADER + "c,2026-06-01,1\n", rows=2),
            "ROW_COUNT_MISMATCH",
        ),
        (lambda b: b.drop("invoice", "x", HEADER + "c,2026-06-01,5000\n"), "GATE_FAILED"),
        (lambda b: b.edit("rules/rules.yml", "amount < 0", "no_such_function(id)"), "QUERY_FAILED"),
    ],
)
def test_any_other_problem_beside_it_fails_the_pipeline(overdue, tmp_path, harm, cause):
    books = overdue.copy_to(tmp_path / "books")
    harm(books)
    assert fails(books, "run", "pipeline")
    assert fails(books, "status", "pipeline")
    assert cause in [problem.cause for problem in api.Lakehouse(books.root).status().problems]


def test_a_rung_that_does_not_add_up_fails_the_pipeline(overdue, tmp_path):
    books = overdue.copy_to(tmp_path / "books")
    books.damage("update silver.invoice set amount = 11 where id = 'a'")
    assert fails(books, "reconcile", "pipeline")


@pytest.fixture
def pulling(tmp_path):
    """With a delivery in landing, and no folder to pull from."""
    books = Lakehouse(
        tmp_path, blocks("docs/guides/file-pulls.md", "yaml")[0] + "    settle_seconds: 0\n"
    )
    books.drop("sale", "by_hand", "id,amount\nS-1,12.50\n")
    return books


def test_a_failed_pull_fails_the_command_after_the_run_until_it_is_fixed(pulling):
    said = pulling.weir("run", "--pull", "--fail-on", "pipeline", "--json")
    assert said.status == pulling.weir("pull").status != 0
    assert [problem["cause"] for problem in said.json["problems"]] == ["PULL_FAILED"]
    assert pulling.value("select amount from silver.sale") == Decimal("12.50")

    pulling.write("inbox/sales_2026-06-02.csv", "id,amount\nS-2,1.25\n")
    assert pulling.weir("run", "--pull", "--dry-run").status == 2
    assert [each["status"] for each in pulling.run("--pull")["pulled"]] == ["delivered"]
    assert pulling.value("select sum(amount) from silver.sale") == Decimal("13.75")
    assert pulling.run("--pull")["run_id"] is None
    pulling.write("inbox/sales_2026-06-03.csv", "id,amount\nS-3,1\n")
    assert [each.status for each in api.Lakehouse(pulling.root).pull()] == ["delivered"]


def test_a_pull_that_leaves_no_record_of_failing_is_a_problem_too(pulling, monkeypatch):
    house = api.Lakehouse(pulling.root)
    with monkeypatch.context() as patch:
        patch.setattr(Puller, "pull", lambda *_, **__: 1 / 0)
        with pytest.raises(api.ProblemsError, match="PULL_FAILED") as raised:
            house.run(pull=True, fail_on="pipeline")
    assert [each.status for each in raised.value.result.deliveries] == ["accepted"]

    pulling.write("inbox/sales_2026-06-02.csv", "id,amount\nS-2,1.25\n")
    with FileLeases(pulling.root / ".weir/leases").hold("pull-shop"):
        said = pulling.weir("run", "--pull")
    assert said.status == 3
    assert "PULL_FAILED" in said.out
    assert house.run(pull=True).ok
