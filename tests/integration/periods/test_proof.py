"""A close as it was reported: queried, exported for an auditor, and built again."""

import csv
import hashlib
import shutil
import subprocess
import tempfile
from decimal import Decimal

import pyarrow.parquet as pq
import pytest

from lakeweir.api import Lakehouse
from lakeweir.app.session import rebuilding
from lakeweir.periods import Close
from tests.integration.periods.books import MODELS, RULES, SETTINGS, Firm, csv_of

LATE = "8,1,2026-01-15T12:00:00Z,USD,1061.40"
BILLED = "select sum(total) as billed from silver.invoice where currency = 'USD'"
WHY = "--reason", "test"


def reported(firm, query, period="2026-01"):
    return firm.weir("sql", query, "--as-reported", period, "--json")


def files_of(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file: hashlib.sha256(file.read_bytes()).digest() for file in files}


def rows_of(file):
    return list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))


def sha256sum(folder):
    command = ["sha256sum", "--check", "--strict", "SHA256SUMS"]
    return subprocess.run(command, cwd=folder, capture_output=True)


def test_a_query_reads_what_was_reported_and_needs_no_database_or_rules(firm):
    third = "select * from silver.invoice where id = '3'"
    as_it_was = firm.ok("sql", third)
    firm.send("invoice", "late", LATE)
    firm.changed()
    firm.ok("close", "2026-01")
    (firm.root / ".weir/warehouse.duckdb").unlink()
    firm.write("rules/rules.yml", "entities: [")

    assert reported(firm, BILLED).json == [{"billed": "1398.40"}]
    assert reported(firm, BILLED, "2026-01-v1").json == [{"billed": "337.00"}]
    assert reported(firm, third.replace("silver.invoice", '"Silver" . "invoice"')).json == as_it_was
    assert reported(firm, "from ops.reconciliation_breaks").json == []
    assert "fee" in [each["name"] for each in reported(firm, "show all tables").json]
    asked = Lakehouse(firm.root).query(f"{BILLED} and id = ?", ["8"], as_reported="2026-01")
    assert asked == [{"billed": Decimal("1061.40")}]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("from bronze.invoice", "2026-01-v1 keeps ops.reconciliation_breaks, silver.balance"),
        ("from silver.invoice, silver.invoices", "2026-01-v1 keeps"),
        ("select _in_period from silver.invoice", "not found"),
        ("drop view silver.invoice", "cannot change anything"),
        ("from read_text('{root}/weir.yml')", "Permission Error"),
    ],
)
def test_a_query_only_reads_and_only_the_close(closed_firm, query, message):
    said = reported(closed_firm, query.format(root=closed_firm.root))
    assert (said.status, message in said.err) == (2, True), said.err


def test_a_changed_file_is_refused_by_every_command(firm):
    (kept,) = firm.root.glob(".weir/lake/reported/*/*/silver.invoice.parquet")
    content = kept.read_bytes()
    kept.write_bytes(content[::-1])
    assert "has been changed" in reported(firm, BILLED).err
    assert reported(firm, "from silver.fee").status == 0
    assert "has been changed" in firm.weir("export", "--as-reported", "2026-01").err
    assert not list(firm.root.glob("export/*"))

    def causes(*period):
        said = firm.weir("verify", "--json", *period)
        assert said.status == 1
        return [each["cause"] for each in said.json["damage"]]

    assert causes() == causes("--period", "2026-01") == ["HASH_MISMATCH"]
    kept.write_bytes(content)
    (original,) = firm.root.glob(".weir/lake/archive/invoice/more-*/**/*.csv")
    original.chmod(0o600)
    original.write_text(original.read_text().replace("USD,7", "USD,8"))
    assert causes("--period", "2026-01") == ["HASH_MISMATCH"]
    firm.edit(".weir/lake/closes/2026-01/v1.json", "337.00", "338.00")
    assert causes("--period", "2026-01") == ["RECORD_EDITED"]
    assert "nothing is exported" in firm.weir("export", "--as-reported", "2026-01").err


def test_no_export_writes_over_a_pack_or_into_the_lake(firm):
    export, pack = ("export", "--as-reported", "2026-01"), firm.root / "export/2026-01-v1"
    assert (firm.ok(*export, "--dry-run")["started"], pack.exists()) == (False, False)
    assert firm.ok(*export)["outcome"] == "written"
    written = files_of(pack)
    assert firm.ok(*export)["outcome"] == "intact"
    firm.ok("export")
    firm.send("invoice", "late", LATE)
    firm.changed()
    firm.ok("close", "2026-01")
    for command in (export, ["export"]):
        for out in (pack, pack / "tables", firm.root / ".weir/lake/reported/new"):
            assert firm.weir(*command, "--out", out).status == 2
    assert "is not empty" in firm.weir(*export, "--out", firm.root / "export").err
    assert firm.ok(*export)["folder"].endswith("2026-01-v2")
    assert files_of(pack) == written

    firm.edit("export/2026-01-v1/figures.csv", "337.00", "338.00")
    assert sha256sum(pack).returncode == 1
    assert "has been changed" in firm.weir("export", "--as-reported", "2026-01-v1").err


def test_no_other_command_writes_into_a_pack_or_the_lake(firm, monkeypatch):
    monkeypatch.setenv("WEIR_MASK_KEY", "k" * 64)
    pack = firm.root / "evidence"
    assert "personal data" in firm.weir("export", "--as-reported", "2026-01", "--out", pack).out
    assert "personal data" in (pack / "README.txt").read_text()
    for place, why in (pack, "evidence pack"), (firm.root / ".weir/lake", "in the lake"):
        for arguments in (
            ("report", "--out", place / "report.html"),
            ("report", "--as-reported", "2026-01", "--out", place / "report.html"),
            ("break", "export", place / "breaks.csv", "--force"),
            ("powerbi", "--out", place),
            ("package", "--out", place),
            ("sample", "--masked", "--out", place / "new"),
        ):
            said = firm.weir(*arguments)
            assert (said.status, why in said.err) == (2, True), said.err


def test_a_close_is_proven_and_exported_whatever_has_happened_since(tmp_path, monkeypatch):
    firm = Firm(
        tmp_path / "firm", RULES.replace("shrink_percent: 100", "shrink_percent: 10"), SETTINGS
    )
    awkward = "catalog/a\\b é\n*.yml"
    for path, content in (MODELS | {awkward: "{}"}).items():
        firm.write(path, content)
    firm.send(
        "invoice", "=jan", "1,1,2026-01-05T12:00:00Z,USD,100", "2,1,2026-02-09T12:00:00Z,USD,2"
    )
    firm.send("invoice", "wrong", "3,1,2026-01-10T12:00:00Z,USD,7")
    firm.drop("fee", "jan", csv_of("fee", "a,1,1.10", "b,1,2.20"))
    firm.send("bank", "jan", "2026-01-06,x,5")
    firm.send("balance", "jan", *(f"{n},10" for n in range(30)), as_of="2026-01-30T20:00:00Z")
    firm.send("balance", "held", "1,99", as_of="2026-01-31T20:00:00Z")
    firm.weir("run")
    firm.ok("delivery", "retire", "wrong", *WHY)
    firm.weir("run")
    firm.ok("close", "2026-01", "--with-open-items", *WHY)

    firm.ok("decision", "undo", firm.ok("decision", "list")[0]["id"], *WHY)
    firm.ok("delivery", "retire", "held", *WHY)
    firm.send("invoice", "late", LATE)
    firm.send("bank", "fixed", "2026-01-06,x,6", supersedes="jan")
    firm.edit("rules/rules.yml", "  bank:\n", "  cash:\n    renamed_from: [bank]\n")
    firm.edit("rules/rules.yml", "  fee:\n", "  fee:\n    file: {skip_rows: ['^b']}\n")
    ran = firm.weir("run", "--json")
    assert ran.out, ran.err
    (record,) = firm.root.glob(".weir/lake/ledger/fee/*")
    assert '"replaced_rows": true' in record.read_text()
    (firm.root / ".weir/warehouse.duckdb").unlink()
    shutil.rmtree(firm.root / ".weir/lake/bronze")

    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.chdir(firm.root)
    before = files_of(firm.root)
    proof = firm.ok("verify", "--period", "2026-01")
    rebuilt = {(each["table"], each["column"]): each["rebuilt"] for each in proof["figures"]}
    assert (rebuilt["gold.monthly", "billed"], rebuilt["silver.fee", "amount"]) == (
        "100.00",
        "3.30",
    )
    assert (rebuilt["silver.bank", "amount"], proof["obstacles"]) == ("5.00", [])
    assert (files_of(firm.root), list(scratch.iterdir())) == (before, [])

    pack = tmp_path / "for the auditor"
    firm.ok("export", "--as-reported", "2026-01", "--out", pack)
    checked = sha256sum(pack)
    assert (checked.returncode, checked.stdout.count(b": OK")) == (0, len(files_of(pack)) - 1)
    assert (pack / "project" / awkward).is_file()
    assert pq.read_table(pack / "tables/gold.monthly.parquet").to_pylist() == [
        {"month": "2026-01", "currency": "USD", "billed": Decimal("100.00")}
    ]
    left_out = {row["delivery"]: row["left_out"] for row in rows_of(pack / "deliveries.csv")}
    assert left_out == {"'=jan": "", "jan": "", "wrong": "retired", "held": "held"}
    assert len(rows_of(pack / "figures.csv")) == len(rebuilt)
    assert len(files_of(pack / "decisions")) == 1
    assert not any("2.20" in file.read_text() for file in files_of(pack / "manifests"))
    assert not list(pack.glob("tables/silver.*"))
    assert firm.weir("export", "--as-reported", "2026-01", "--out", pack, "--silver").status == 2


def test_figures_that_the_rows_or_the_archive_do_not_give_are_shown(firm, monkeypatch):
    def overstated(close, lake):
        figures = [f.changed(amount=f.amount + (f.column == "owed")) for f in close.figures]
        record(close.changed(figures=tuple(figures)), lake)

    record = Close.record
    monkeypatch.setattr(Close, "record", overstated)
    firm.ok("close", "2026-02")
    said = firm.weir("verify", "--period", "2026-02")
    (line,) = (line for line in said.out.splitlines() if "DIFFERS" in line)
    assert (said.status, line.split()[-4:-1]) == (1, ["34.00", "33.00", "33.00"])

    copy = rebuilding._copy_records
    monkeypatch.setattr(
        rebuilding,
        "_copy_records",
        lambda lake, pins, to: copy(lake, pins.changed(deliveries=pins.deliveries[:-1]), to),
    )
    said = firm.weir("verify", "--period", "2026-01", "--json")
    (usd,) = (f for f in said.json["figures"] if (f["column"], f["currency"]) == ("total", "USD"))
    assert (said.status, usd["kept"], usd["rebuilt"]) == (1, "337.00", "330.00")
