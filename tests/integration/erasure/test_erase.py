"""`weir erase`: the person goes from everywhere, and stays gone. Nothing else changes."""

import gzip
import json

import pytest

from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse
from lakeweir.adapters.local.folder import FolderDraft, FolderStore
from tests.integration.erasure.store import (
    ADA,
    CUSTOMERS,
    ERASE,
    INVOICES,
    MODELS,
    figures,
    open_store,
)
from tests.integration.erasure.traces import traces
from tests.integration.periods.books import Firm
from tests.lakehouse import weir
from tests.unit.ingest.files import parquet
from tests.unit.ingest.formats import book_files
from tests.unit.ingest.formats.banks import swift_files, xml_files


def test_the_person_is_found_nowhere_and_every_figure_and_close_holds(tmp_path):
    store = open_store(tmp_path, MODELS)
    store.run(status=1)
    store.ok("close", "2026-01", "--with-open-items", "--reason", "unpaid")
    store.ok("break", "accept", "paid", "INV-2", "--reason", "Ada Vexworth will not pay")
    store.run()
    for written in ("export", "--silver"), ("export", "--as-reported", "2026-01"), ("report",):
        store.ok(*written)
    before, head = figures(store), store.ok("export", "--silver")["chain_head"]
    held = {name.split("/")[2] if "lake" in name else name for name in traces(tmp_path, *ADA)}
    assert held >= {
        *("archive", "bronze", "reported", "chain", "break-decisions", "runs"),
        *("silver.quarantine", "set_aside.customer", "gold.fct_invoice", "gold.dim_customer"),
        *("export/fct_invoice.parquet", "export/2026-01-v1/tables/gold.dim_customer.parquet"),
    }

    assert store.ok(*ERASE)["finished"]
    assert traces(tmp_path, *ADA) == []
    assert figures(store) == before
    assert store.ok("verify", "--head", head)["ok"]
    assert store.ok("verify", "--period", "2026-01")["ok"]
    assert not any(each["parts"] for each in store.bridge())
    assert (tmp_path / "export/2026-01-v1/SHA256SUMS").exists()
    others = "select payer, ship_to from gold.fct_invoice where invoice_no = 'INV-3'"
    for reported in (), ("--as-reported", "2026-01"):
        assert store.ok("sql", others, *reported) == [
            {"payer": "BO LARCH", "ship_to": "1 Larch Row"}
        ]
    assert store.rows("select distinct clerk_id from silver.invoice") == [(1,)]

    tables = store.contents("silver", "gold")
    (tmp_path / ".weir/warehouse.duckdb").unlink()
    for part in tmp_path.glob(".weir/lake/bronze/*/*"):
        part.unlink()
    store.run()
    assert store.contents("silver", "gold") == tables


def tables_in_every_format():
    header, rows = ["id", "who", "amount"], [["1", "Zyx Planted", "1.50"], ["2", "Bo Larch", "2"]]
    text = "".join(",".join(row) + "\n" for row in (header, *rows)).encode()
    records, sheets = [dict(zip(header, row, strict=True)) for row in rows], {"S": [header, *rows]}
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in (header, *rows))
    xml = (
        "".join(f'<Cell><Data ss:Type="String">{c}</Data></Cell>' for c in r) for r in sheets["S"]
    )
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    return {
        "a.csv": b"Statement for Zyx Planted\n\n" + text,
        "a.csv.gz": gzip.compress(text),
        "a.zip": book_files.zipped({"one.csv": text}),
        "a.json": json.dumps(records).encode(),
        "a.jsonl": "\n".join(map(json.dumps, records)).encode(),
        "a.parquet": parquet(dict(zip(header, zip(*rows, strict=True), strict=True))),
        "a.xlsx": book_files.as_xlsx(sheets | {"Hidden": [["Zyx Planted"]]}, hidden=["Hidden"]),
        "a.xls": book_files.as_xls(sheets),
        "a.ods": book_files.as_ods(sheets),
        "html.xls": f"<html><table><tr>{'</tr><tr>'.join(cells)}</tr></table></html>".encode(),
        "xml.xls": f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">'
        f'<Worksheet ss:Name="S"><Table><Row>{"</Row><Row>".join(xml)}</Row></Table></Worksheet>'
        "</Workbook>".encode(),
    }


def test_originals_of_every_format_are_rewritten_with_both_hashes_on_record(tmp_path):
    banks = {
        "mt940": swift_files.mt940(2).replace(b"Customer 1", b"Zyx Planted"),
        "camt": xml_files.camt(2).replace("Müller 1".encode(), b"Zyx Planted"),
        "ofx": xml_files.ofx(2).replace("Café 1".encode("cp1252"), b"Zyx Planted"),
        "bai2": swift_files.bai2(2).replace(b"Invoice 1\r\n88,Customer 1", b"Zyx\r\n88,Planted"),
    }
    columns = "{booking_date: date, amount: money, currency: text, who: {type: text, from: %s}}"
    rules = "source: s\nentities:\n  sale:\n    key: id\n    currency: {code: GBP}\n"
    rules += "    columns: {id: text, who: text, amount: money}\n"
    for name in banks:
        rules += f"  {name}:\n    kind: lines\n    currency: {{column: currency}}\n"
        rules += f"    columns: {columns % ('text' if name == 'bai2' else 'counterparty')}\n"
    house, files = Firm(tmp_path, rules), tables_in_every_format()
    entries = (f"  {e}: {{columns: {{who: {{personal: direct}}}}}}\n" for e in ("sale", *banks))
    house.write("catalog/c.yml", "entities:\n" + "".join(entries))
    for name, content in files.items():
        house.drop("sale", name, {name: content}, rows=2)
    for name, content in banks.items():
        house.drop(name, "june", {f"june.{name}": content}, rows=2)
    house.run()
    before = figures(house)
    assert sum("/archive/" in name for name in traces(tmp_path, "Planted")) == len(files | banks)

    erased = house.ok("erase", "sale", "--where", "who=zyx planted", "--reason", "request 1")
    assert len(erased["files"]) == len(files | banks)
    assert traces(tmp_path, "Planted") == []
    assert (figures(house), house.ok("verify")["ok"]) == (before, True)
    accepted = house.ok("delivery", "show", "a.xlsx")["accepted"]
    (note,) = accepted["rewritten"]
    assert note["sha256"] != note["was"] == accepted["manifest"]["files"][0]["sha256"]
    house.edit("rules/rules.yml", "    key: id\n", "    key: id\n    file: {nulls: [n/a]}\n")
    house.run("--full-refresh")
    assert figures(house) == before


def test_the_person_stays_erased_when_files_come_again_until_that_is_undone(store):
    erasure = store.ok(*ERASE)["id"]
    store.drop("customer", "first", CUSTOMERS)
    store.drop("customer", "again", CUSTOMERS)
    store.drop("invoice", "again", INVOICES + "INV-9,C-7QX9,1,2026-02-01,2 Wyvernhatch Mews,0\n")
    store.drop("gift", "more", "invoice_no,message\nINV-9,From Snugglebadger\n")
    store.run()
    assert traces(store.root, *ADA) == []
    assert store.value("select sum(total) from silver.invoice") == 123
    assert store.value("select count(*) from silver.gift") == 3
    assert store.ok(*ERASE)["id"] is None

    store.ok("decision", "undo", erasure, "--reason", "she is a customer again")
    store.drop("customer", "back", "customer_id,edit,name,email,born\nC-7QX9,9,Ada Back,a@b,\n")
    store.run()
    assert (
        store.value("select name from silver.customer where customer_id = 'C-7QX9'") == "Ada Back"
    )


def test_the_person_stays_erased_in_a_restore_and_goes_from_the_next_backup(store, tmp_path):
    catalog, backup = store.root / "catalog", tmp_path / "backup"
    catalog.rename(tmp_path / "catalog")  # It is written only when the request comes.
    store.ok("backup", backup)
    (tmp_path / "catalog").rename(catalog)
    assert any(str(backup) in each for each in store.ok(*ERASE)["out_of_reach"])
    assert traces(backup, *ADA)
    restored = weir("restore", backup, tmp_path / "restored")
    assert (restored.status, traces(tmp_path / "restored", *ADA)) == (0, []), restored.out
    store.ok("backup", backup)
    assert traces(backup, *ADA) == []


def test_a_second_person_with_a_numeric_id_is_erased_without_breaking_a_join(store):
    store.ok(*ERASE)
    before = figures(store)
    store.ok("erase", "invoice", "--where", "Clerk ID=001", "--reason", "request 18")
    assert traces(store.root, "Tallyman", *ADA) == []
    assert (figures(store), store.ok("verify")["ok"]) == (before, True)
    joined = "from silver.invoice join silver.clerk using (clerk_id) where clerk_id > 99"
    assert store.value(f"select count(*) {joined}") == 3
    assert store.value("select name from silver.customer where customer_id = 'C-2'") == "Bo Larch"


def test_a_birthday_goes_addresses_are_followed_and_what_is_not_searched_is_named(tmp_path):
    rules = """
    source: s
    entities:
      customer:
        key: id
        version: edit
        currency: {code: GBP}
        retention: 24 months
        columns: {id: text, edit: integer, name: text, email: text, birth_date: date, credit: money}
      ticket: {key: no, columns: {no: text, from_email: text, body: text}}
      bank: {kind: lines, currency: {code: GBP}, columns: {day: date, text: text, amount: money}}
    """
    personal = {"customer": "name email birth_date", "ticket": "from_email body", "bank": "text"}
    columns = {e: {c: {"personal": "direct"} for c in own.split()} for e, own in personal.items()}
    house = Firm(tmp_path, rules)
    house.write(
        "catalog/c.yml", json.dumps({"entities": {e: {"columns": c} for e, c in columns.items()}})
    )
    people = "1,1,Zoë Old,zq.old@example.org,1984-03-17,5\n1,2,Zoë Vex,none,1984-03-17,5\n"
    people += "2,1,Bo,b@example.org,,1"
    house.drop("customer", "c", f"id,edit,name,email,birth_date,credit\n{people}\n")
    house.drop(
        "ticket", "t", "no,from_email,body\nA,ZQ.OLD@example.org,Wyvernhatch\nB,none,Anonymous\n"
    )
    house.drop("bank", "b", "day,text,amount\n2026-01-05,Zoë Vex,5\n")
    house.run()
    house.ok("close", "2026-01")
    assert house.value("select count(*) from silver.customer where name like 'erased%'") == 0

    said = house.ok("erase", "customer", "--where", "name=Zoe\u0308 Vex", "--reason", "request 1")
    assert traces(tmp_path, "zq.old", "1984-03-17", "Wyvernhatch") == []
    assert house.value("select body from silver.ticket where no = 'B'") == "Anonymous"
    assert (said["keys"], said["kept"][0][:27]) == (1, "bank.text: nothing links it")
    reported = house.ok("sql", "select text from silver.bank", "--as-reported", "2026-01")
    assert reported == [{"text": "Zoë Vex"}]


def test_a_dry_run_lists_each_place_and_changes_nothing(loaded_store):
    before = traces(loaded_store.root, *ADA)
    said = loaded_store.ok(*ERASE, "--dry-run")
    assert [(each["delivery"], each["rows"]) for each in said["files"]] == [
        *(("edits", 4), ("first", 1), ("gifts", 1), ("january", 2), ("bank", 1)),
    ]
    assert {"bronze.customer", "silver.invoice", "silver.quarantine"} <= set(said["tables"])
    assert any(path.startswith("break-decisions/") for path in said["records"])
    kept = [each.partition(":")[0] for each in said["kept"]]
    assert kept == ["invoice.clerk_id", "clerk.clerk_id", "clerk.name"]
    assert "Out of reach" in loaded_store.weir(*ERASE, "--dry-run").out
    assert traces(loaded_store.root, *ADA) == before
    assert not (loaded_store.root / ".weir/lake/erasures").exists()


class Killed(BaseException):
    pass


@pytest.mark.parametrize("share", [0.3, 0.6, 0.9])
def test_an_erasure_that_is_cut_short_is_finished_by_the_next_run(store, monkeypatch, share):
    before, left = figures(store), [round(share * 45)]

    def dying(write):
        def method(*arguments):
            left[0] -= 1
            if left[0] < 0:
                raise Killed
            return write(*arguments)

        return method

    with monkeypatch.context() as patch:
        writes = (FolderDraft, "create"), (FolderDraft, "replace"), (FolderStore, "delete")
        for owner, name in (*writes, (DuckDBWarehouse, "shred")):
            patch.setattr(owner, name, dying(getattr(owner, name)))
        with pytest.raises(Killed):
            store.weir(*ERASE)
    store.run()
    assert traces(store.root, *ADA) == []
    assert (figures(store), store.ok("verify")["ok"]) == (before, True)


def test_it_is_not_finished_while_a_table_keeps_its_old_rows(store):
    gate = "    checks: [{name: small, expect: total < 50, severity: error}]\n  clerk:"
    store.edit("rules/rules.yml", "  clerk:", gate)
    said = store.weir(*ERASE, "--json")
    assert (said.status, said.json["finished"]) == (1, False)
    store.edit("rules/rules.yml", "total < 50", "total < 500")
    store.run()
    assert traces(store.root, *ADA) == []


def test_an_edit_to_a_link_that_an_erasure_rewrote_is_found(store):
    store.ok(*ERASE)
    (link,) = (f for f in store.root.glob(".weir/lake/chain/*") if json.loads(f.read_text())["was"])
    link.write_text(link.read_text().replace('"is_start": false', '"is_start":  false'))
    assert [d["cause"] for d in store.weir("verify", "--json").json["damage"]] == ["RECORD_EDITED"]


@pytest.mark.parametrize(
    ("where", "reason", "message"),
    [
        ("email", "r", "takes COLUMN=VALUE"),
        ("e-mail=a@b", "r", "did you mean 'email'"),
        ("born=1984-03-09", "r", "by text or whole numbers"),
        ("email=nobody@example.com", "r", "No loaded row of customer has that value"),
        ("name=' or 1=1 --{{ x }}", "r", "No loaded row"),
        ("customer_id=C-7QX9", "Ada Vexworth asked", "--reason holds a value"),
    ],
)
def test_a_mistake_is_named(loaded_store, where, reason, message):
    said = loaded_store.weir("erase", "customer", "--where", where, "--reason", reason)
    assert (said.status, message in said.err) == (2, True), said.err
