from datetime import date
from decimal import Decimal

import pytest

from lakeweir.cli.commands import source
from lakeweir.pipeline.preview.proposal import ProposalPreview, Span, Total
from lakeweir.project.catalog import load_catalog
from lakeweir.project.load import load_project
from tests.lakehouse import weir

STATEMENT = """\
id;Day;Amount;S/H
t1;03/04/2026;1250;H
t1;03/04/2026;1250;H
t2;04/04/2026;300;S
t3;05/04/2026;oops;S
"""
ANSWERS = ("--currency", "eur", "--minor-units", "--date-order", "dmy")


@pytest.fixture
def add(project, tmp_path):
    def add(*flags, entity="payment"):
        (tmp_path / "june.csv").write_text(STATEMENT)
        where = ("--from", tmp_path / "june.csv", "--project", project.layout.root)
        return weir("source", "add", entity, *where, *flags)

    return add


@pytest.fixture
def written(project):
    root = project.layout.root
    return lambda: sorted(f.relative_to(root).as_posix() for f in root.rglob("*") if f.is_file())


@pytest.fixture
def _unrehearsed(monkeypatch):
    """A run of dbt takes seconds, and one test has it."""
    monkeypatch.setattr(source, "_preview", lambda *_: ProposalPreview(4, {}, [], [], [], [], []))


def test_it_reports_a_real_run_and_writes_two_files_and_no_lake(add, project, written):
    said = add(*ANSWERS, "--json")
    assert (said.status, [p["cause"] for p in said.json["problems"]]) == (1, ["MUCH_QUARANTINED"])
    assert said.json["rows"] == {"current": 2, "duplicate": 1, "quarantined": 1}
    totals = {total["column"]: (total["currency"], total["sum"]) for total in said.json["totals"]}
    assert totals == {"amount": ("EUR", "15.50"), "signed_amount": ("EUR", "9.50")}
    assert said.json["amount"] == "signed_amount"
    assert said.json["spans"] == [{"column": "day", "first": "2026-04-03", "last": "2026-04-04"}]
    (row,) = said.json["quarantined"]
    assert (row["_source_row"], row["reason"], row["column_name"]) == (5, "BAD_VALUE", "amount")

    assert written() == ["catalog/payment.yml", "rules/payment.yml", "weir.yml"]
    entities = load_project(project.layout).entities
    described = load_catalog(project.layout, entities).entities["payment"].columns
    assert list(described) == list(entities["payment"].columns)


def test_the_output_leads_with_the_rows_the_dates_and_the_signed_total(add, monkeypatch):
    totals = [Total("amount", "EUR", Decimal(15)), Total("signed_amount", "EUR", Decimal("9.5000"))]
    spans = [Span("day", date(2026, 4, 3), date(2026, 4, 4))]
    preview = ProposalPreview(2, {"current": 2}, totals, spans, [], [], [])
    monkeypatch.setattr(source, "_preview", lambda *_: preview)
    assert add(*ANSWERS).out.splitlines()[:3] == [
        "Tried on june.csv, 2 records: 2 current.",
        "  From 2026-04-03 to 2026-04-04, by day.",
        "  Signed total: 9.50 EUR, of signed_amount.",
    ]


@pytest.mark.usefixtures("_unrehearsed")
def test_a_dry_run_shows_the_rules_and_writes_nothing(add, written):
    said = add(*ANSWERS, "--dry-run")
    assert "minor_units: true" in said.out
    assert "Would write rules/payment.yml and catalog/payment.yml" in said.out
    assert written() == ["weir.yml"]


@pytest.mark.usefixtures("_unrehearsed")
def test_a_person_at_a_terminal_is_asked_until_the_answer_will_do(add, monkeypatch):
    replies = iter(["sideways", "MDY", "pounds", "gbp", "n"])
    monkeypatch.setattr(source, "_has_terminal", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *_, **__: next(replies))
    rules = add("--json").json["rules"]
    assert "date_order: mdy" in rules
    assert "currency: {code: GBP}" in rules
    assert "minor_units" not in rules


@pytest.mark.parametrize("path", ["rules/payment.yml", "catalog/payment.yml"])
def test_it_never_writes_over_a_file(add, project, written, path):
    mine = project.layout.root / path
    mine.parent.mkdir()
    mine.write_text("# mine")
    said = add(*ANSWERS)
    assert (said.status, mine.read_text(), written()) == (2, "# mine", [path, "weir.yml"])
    assert path in said.err


@pytest.mark.parametrize(
    ("entity", "flags", "message"),
    [
        ("payment", (), "--minor-units or --no-minor-units"),
        ("../payment", ANSWERS, "must be lower-case words"),
        ("quarantine", ANSWERS, "silver.quarantine has this name"),
        ("payment", ("--currency", "euros"), "--currency: expected a code"),
        ("payment", ("--encoding", "ansii"), "--encoding: 'ansii' is not an encoding"),
        ("payment", ("--date-order", "uk"), "--date-order: should be 'dmy'"),
        ("payment", ("--amount", "a**b"), "--amount: expected a column"),
        ("payment", (*ANSWERS, "--amount", "amonut"), "--amount: the file has no column"),
        ("payment", (*ANSWERS, "--money-out", "S/H=X"), "--money-out: 'X' tells no rows"),
        ("payment", ("--zone", "CST"), "--zone: expected a pair"),
        ("payment", (*ANSWERS, "--snapshot", "--key", "none"), "A snapshot needs a key"),
    ],
)
def test_what_is_refused_names_its_cause_and_writes_nothing(add, written, entity, flags, message):
    said = add(*flags, entity=entity)
    assert (said.status, written()) == (2, ["weir.yml"])
    assert message in said.err
