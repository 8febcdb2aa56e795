"""Breaks go to a spreadsheet, are filled in and rearranged there, and come back."""

import csv
import shutil
import subprocess
import zipfile
from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from lakeweir.outputs.workbook.cells import could_be_amount, could_be_key, guarded, unguarded
from tests.lakehouse import Lakehouse

RULES = r"""
source: shop
entities:
  invoice:
    key: id
    currency: {code: GBP}
    columns: {id: text, customer: text, day: date, total: money}
  bank:
    key: line
    currency: {code: GBP}
    columns: {line: integer, ref: text, text: text, day: date, paid: money}
business_checks:
  paid:
    ours: {from: silver.invoice, key: id, amount: total, currency: GBP, day: day, show: customer}
    theirs: {from: silver.bank, key: ref, amount: paid, currency: GBP, day: day, show: text}
"""
INVOICES = """id,customer,day,total
00123,Ashdown Mills,2026-06-01,1234.50
1E5,=1+1,2026-06-01,80
123,<r>Cole</r>,2026-06-02,7
INV-7,Dürer,2026-06-02,19
"""
BANK = "line,ref,text,day,paid\n"
PAYMENT = "TRF-1"
WORK = {
    "00123": {"action": "match", "group": "1", "reason": "remittance"},
    PAYMENT: {"action": "match", "group": "1"},
    "1E5": {"action": "accept", "reason": "bad debt"},
    "INV-7": {"note": "=ring Émile, 5 €", "assignee": "007"},
}
DONE = (
    [("accept", ["1E5"], "bad debt"), ("match", ["00123", PAYMENT], "remittance")],
    [("INV-7", "assignee", "007"), ("INV-7", "note", "=ring Émile, 5 €")],
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    books = Lakehouse(tmp_path_factory.mktemp("books"), RULES)
    books.drop("invoice", "i", INVOICES)
    books.drop("bank", "b", f"{BANK}1,{PAYMENT},ASHDOWN MILLS 00123,2026-06-03,1234.50\n")
    books.run(status=1)
    export(books, "breaks.xlsx")
    export(books, "breaks.csv")
    return books


@pytest.fixture
def books(built, tmp_path):
    return built.copy_to(tmp_path / "books")


def export(books, name, *options):
    said = books.weir("break", "export", books.root / name, *options)
    assert said.status == 0, said.err
    return books.root / name


def read(file):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return {row["item_key"]: row for row in csv.DictReader(text)}


def save(file, rows, title="", encoding="utf-8", delimiter=","):
    with file.open("w", encoding=encoding, newline="") as text:
        text.write(title)
        writer = csv.DictWriter(text, [*rows[0]], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return file


def filled(books, work=WORK, source="breaks.csv"):
    return [row | work.get(key, {}) for key, row in read(books.root / source).items()]


def hand_in(books, work, *options, source="breaks.csv", name="filled.csv"):
    file = save(books.root / name, filled(books, work, source))
    return books.weir("break", "import", file, *options)


def fill_xlsx(file, work=WORK):
    book = openpyxl.load_workbook(file)
    header, *rows = book["Breaks"].rows
    for row in rows:
        for name, cell in zip(header, row, strict=True):
            if text := work.get(row[0].value, {}).get(name.value):
                cell.value, cell.data_type = text, "s"
    book.save(file)
    return file


def planned(books, file):
    said = books.weir("break", "import", file, "--dry-run", "--json")
    assert said.status == 0, said.err
    decisions = [(d["action"], sorted(d["keys"]), d["reason"]) for d in said.json["decisions"]]
    return sorted(decisions), sorted((n["key"], n["field"], n["text"]) for n in said.json["notes"])


def listed(books, field):
    breaks = books.weir("break", "list", "--json").json
    return {each["item_key"]: each[field] for each in breaks if each[field]}


def test_the_workbook_has_numbers_dates_and_text_and_no_formula(built):
    sheet = openpyxl.load_workbook(built.root / "breaks.xlsx")["Breaks"]
    header, *body = sheet.values
    rows = {row[0]: dict(zip(header, row, strict=True)) for row in body}
    first = rows["00123"]
    assert (first["difference"], first["day"].date()) == (1234.5, date(2026, 6, 1))
    assert (first["our_details"], first["our_rows"]) == ("Ashdown Mills", "i.csv row 2 in i")
    assert first["suggested_group"] == rows[PAYMENT]["suggested_group"] == "S1"
    assert PAYMENT in first["suggestion"]
    assert [rows[key]["our_details"].strip() for key in ("1E5", "123")] == ["=1+1", "<r>Cole</r>"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", "A1:X6")
    assert sheet.data_validations.dataValidation[0].formula1 == '"accept,match"'
    with zipfile.ZipFile(built.root / "breaks.xlsx") as parts:
        assert b"<f>" not in parts.read("xl/worksheets/sheet1.xml")
    assert read(built.root / "breaks.csv")["1E5"]["our_details"] == "'=1+1"


def test_an_import_shows_at_once_and_is_safe_to_repeat_before_and_after_a_run(books):
    file = fill_xlsx(books.root / "breaks.xlsx")
    assert planned(books, file) == DONE
    assert listed(books, "decided") == {}
    said = books.weir("break", "import", file, "--by", "ada")
    assert "Recorded: match 2 items in 1 group, write off 1 break, change 1 note" in said.out
    assert read(export(books, "next.csv"))["1E5"]["decided"] == "written off by ada"
    assert planned(books, file) == ([], [])
    books.run(status=1)
    assert listed(books, "amount") == {"123": "7.00", "INV-7": "19.00"}
    assert listed(books, "user_note") == {"INV-7": "=ring Émile, 5 €"}
    assert planned(books, file) == planned(books, export(books, "next.csv")) == ([], [])


def test_a_decision_that_was_undone_returns_only_from_a_new_export(books):
    work = {"1E5": WORK["1E5"]}
    (decision,) = hand_in(books, work, "--json").json["decisions"]
    assert books.weir("decision", "undo", decision["id"], "--reason", "too soon").status == 0
    said = hand_in(books, work)
    assert (said.status, "was undone" in said.err, listed(books, "decided")) == (0, True, {})
    export(books, "next.csv")
    hand_in(books, work, source="next.csv")
    assert [*listed(books, "decided")] == ["1E5"]


def test_a_decision_that_waits_for_approval_is_recorded_once_and_sealed_with_the_notes(books):
    books.write("rules/rules.yml", RULES + "    approval: {above: 100}\n")
    assert "must approve 1 of 2 decisions" in hand_in(books, WORK).out
    assert planned(books, books.root / "filled.csv") == ([], [])
    assert books.weir("verify").status == 0
    (notes,) = (books.root / ".weir/lake/break-notes").iterdir()
    books.edit(notes, '"007"', '"008"')
    assert books.weir("verify").status == 1


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("cp1252", ";"), ("utf-16", "\t"), ("utf-8-sig", ",")]
)
def test_it_survives_what_people_and_spreadsheets_do_to_a_csv_file(books, encoding, delimiter):
    mangled = {"00123": "123", "1E5": "1,00E+05"}
    rows = [
        {"Mine": "x"} | {name.replace("_", " ").title(): row[name] for name in reversed(row)}
        for row in reversed(filled(books))
        if row["item_key"] != "123"
    ]
    for row in rows:
        row["Item Key"] = mangled.get(row["Item Key"], row["Item Key"])
        row["Action"], row["Difference"] = (
            row["Action"].upper(),
            row["Difference"].replace(".", ","),
        )
    file = save(books.root / "saved.csv", rows, "June, open items\n\n", encoding, delimiter)
    assert planned(books, file) == DONE


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_workbook_that_libreoffice_saved_again_imports_the_same(books, tmp_path):
    fill_xlsx(books.root / "breaks.xlsx")
    texts = {"INV-7": {name: guarded(text) for name, text in WORK["INV-7"].items()}}
    save(books.root / "text.csv", filled(books, WORK | texts), encoding="utf-8-sig")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    for kind in ("xlsx", "csv"):
        convert = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", "saved"]
        files = ["breaks.xlsx", "text.csv"]
        subprocess.run([*convert, *files], cwd=books.root, check=True, capture_output=True)
    assert [planned(books, file) for file in (books.root / "saved").iterdir()] == [DONE] * 4


def test_every_bad_row_is_named_and_nothing_is_recorded(books):
    rows = {row["item_key"]: row for row in filled(books)}
    good, base = rows["1E5"], rows["123"]
    cases = [
        (good, "Row 2 is the same break"),
        (base | {"action": "acept"}, "did you mean 'accept'"),
        (base | {"action": "accept"}, "needs a reason"),
        (base | {"action": "match", "reason": "r"}, "needs a group"),
        (base | {"action": "accept", "reason": "r", "group": "g"}, "has a group"),
        (base | {"action": "accept", "reason": "r", "row_id": ""}, "row_id is missing"),
        (rows["00123"], "Group '1' has only this row"),
    ]
    file = save(books.root / "bad.csv", [good, *(row for row, _ in cases)])
    said = books.weir("break", "import", file, "--json")
    found = {each["line"]: each["message"] for each in said.json["problems"]}
    assert (said.status, [*found]) == (2, [*range(3, 10)])
    assert [why for at, (_, why) in enumerate(cases, start=3) if why not in found[at]] == []
    assert listed(books, "decided") == {}


@pytest.mark.parametrize("moved", ["item_key", "difference", "row_id"])
def test_a_sort_of_only_some_columns_is_noticed(books, moved):
    rows = {row["item_key"]: row for row in filled(books)}
    rows["1E5"][moved], rows["123"][moved] = rows["123"][moved], rows["1E5"][moved]
    said = books.weir("break", "import", save(books.root / "sorted.csv", [*rows.values()]))
    assert (said.status, "only some columns were sorted" in said.err) == (2, True)


def test_a_row_is_refused_if_its_break_has_changed_closed_or_been_decided_otherwise(books):
    books.drop("bank", "c", f"{BANK}2,1E5,,2026-06-04,30\n3,INV-7,,2026-06-04,19\n")
    books.run(status=1)
    books.weir("break", "accept", "paid", PAYMENT, "--reason", "a gift", "--by", "bo")
    said = hand_in(books, WORK)
    assert said.status == 2
    assert "'1E5' has changed since the export. It is now 80.00 against 30.00 GBP" in said.err
    assert "no longer open" in said.err
    assert "already written off by bo" in said.err


def test_an_old_workbook_never_undoes_a_newer_note(books):
    def write(text, **files):
        said = hand_in(books, {"123": {"note": text}}, **files)
        return said.status, listed(books, "user_note").get("123")

    assert write("frist") == (0, "frist")
    assert write("first") == (0, "first")
    export(books, "next.csv")
    assert write("second", source="next.csv", name="new.csv") == (0, "second")
    assert (write(""), write("first"), write("third")) == ((0, "second"),) * 2 + ((2, "second"),)
    export(books, "last.csv")
    assert write("", source="last.csv") == (0, None)
    assert books.weir("status", "--json").json["is_behind"] is False


def test_an_export_keeps_a_file_with_work_that_was_never_imported(books):
    file = fill_xlsx(books.root / "breaks.xlsx")
    own = save(books.root / "own.csv", [row | {"mine": "x"} for row in filled(books, {})])
    other = books.write("other.csv", "a,b\n1,2\n")
    for each, why in ((file, "never imported"), (own, "'mine'"), (other, "not a workbook")):
        before, said = each.read_bytes(), books.weir("break", "export", each)
        assert (said.status, why in said.err, each.read_bytes()) == (2, True, before)
    assert len(read(export(books, "other.csv", "paid", "--force"))) == 5
    books.weir("break", "import", file)
    assert planned(books, export(books, "breaks.xlsx")) == ([], [])


def test_personal_values_are_masked_and_the_import_still_finds_their_breaks(books):
    plain = read(books.root / "breaks.csv")["INV-7"]["row_id"]
    columns = "{id: {personal: pseudonym}, customer: {personal: direct}}"
    books.write("catalog/shop.yml", f"entities: {{invoice: {{columns: {columns}}}}}")
    text = (file := export(books, "masked.csv")).read_text(encoding="utf-8")
    assert [each for each in ("INV-7", "Dürer", "Ashdown", plain[:21]) if each in text] == []
    assert "ASHDOWN MILLS" in text
    (row,) = (row for row in read(file).values() if row["difference"] == "19.00")
    save(file, [row | {"action": "accept", "reason": "small"}])
    assert planned(books, file) == ([("accept", ["INV-7"], "small")], [])
    assert read(export(books, "open.csv", "--unmasked"))["INV-7"]["our_details"] == "Dürer"


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"PK\x03\x04 cut short", "cannot be read"),
        (b'item_key,action,row_id\n"open,accept,x\n', "cannot be read"),
        (b"item_key,action\n", "has no header row"),
        (b"item_key,action,Action,row_id\n", "two columns named action"),
    ],
)
def test_a_file_that_cannot_be_imported_says_why(built, tmp_path, content, why):
    (file := tmp_path / "odd.xlsx").write_bytes(content)
    said = built.weir("break", "import", file)
    assert (said.status, why in said.err) == (2, True)


@pytest.mark.parametrize(
    ("cell", "key", "could_be"),
    [
        ("1.23457E+18", "1234567890123456789", True),
        ("02-Jan", "1-2", True),
        ("#NAME?", "-A", True),
        ("124", "00123", False),
        ("INV-8", "INV-7", False),
        ("3-4", "1-2", False),
    ],
)
def test_a_key_that_a_spreadsheet_changed_is_told_from_another_key(cell, key, could_be):
    assert could_be_key(cell, key, {"34"}) == could_be


def test_an_amount_is_recognised_however_it_is_written():
    cells = ("-1234.5", "-1.234,50", "(1,234.50)", "1234.5", "-12345", "-1.234,60")
    found = [could_be_amount(cell, Decimal("-1234.50")) for cell in cells]
    assert found == [True] * 3 + [False] * 3


@pytest.mark.parametrize("text", ["=A1", "'=A1", "'tis", "007", "-", "+44 20", "plain"])
def test_guarded_text_comes_back_as_it_was(text):
    assert unguarded(guarded(text)) == text
