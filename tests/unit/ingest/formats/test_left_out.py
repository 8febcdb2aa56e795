"""Records in another array, on another sheet or on another page than the one that is read."""

import json
import re

import pytest

from lakeweir.ingest.readers import UnreadableError
from lakeweir.project.rules.file_options import FileOptions
from tests.unit.ingest.dock import ACCEPTED
from tests.unit.ingest.files import workbook
from tests.unit.ingest.tables import KEYED, Read

UNREAD = "UNREAD_ROWS"
DATA = [{"id": "k1", "text": "Oak", "amount": 10}, {"id": "k2", "text": "Elm", "amount": 25.5}]
REFUNDS = [{"id": "r1", "text": "Oak", "amount": -4}]
AS_READ = (2, 35.5)

SIBLINGS = {
    "of the same shape": ({"refunds": REFUNDS}, UNREAD),
    "a long one": ({"refunds": REFUNDS * 1000}, UNREAD),
    "with other extras": ({"Gutschriften": [{"ID": "r1", "Amount": 4, "why": "x"}]}, UNREAD),
    "a nested one": ({"refunds": {"object": "list", "data": REFUNDS}}, UNREAD),
    "an empty one": ({"refunds": [], "errors": []}, AS_READ),
    "links": ({"links": [{"rel": "self", "href": "a"}], "tags": ["a", 1, None, []]}, AS_READ),
    "accounts": ({"accounts": [{"id": "a1", "text": "Current"}]}, AS_READ),
    "sums": ({"by_day": [{"day": "2026-06-01", "amount": 35.5}]}, AS_READ),
    "included": ({"included": REFUNDS}, AS_READ),
    "pending": ({"pending": REFUNDS, "pendingTransactions": REFUNDS}, AS_READ),
}


def read_json(options, whole):
    return Read(f"{KEYED}\nfile: {{{options}}}", json.dumps(whole), "a.json")


@pytest.mark.parametrize(("beside", "outcome"), SIBLINGS.values(), ids=SIBLINGS)
def test_an_array_beside_the_records_is_held_if_it_has_records_too(beside, outcome):
    for whole in ({"data": DATA} | beside, beside | {"data": DATA}):
        assert read_json("records: data", whole).outcome == outcome
        assert read_json("records: result.data", {"result": whole}).outcome == outcome


@pytest.mark.parametrize(
    ("options", "outcome"),
    [
        ("records: [r.data, r.refunds]", (3, 31.5)),
        ("records: [r.data, r.credits]", UNREAD),
        ("records: r.data, leave_out: r.refunds", AS_READ),
    ],
)
def test_the_rules_list_an_array_as_read_or_as_left_out(options, outcome):
    assert read_json(options, {"r": {"data": DATA, "refunds": REFUNDS}}).outcome == outcome


def test_one_of_the_listed_arrays_is_enough():
    assert read_json("records: [data, refunds]", {"data": DATA}).outcome == AS_READ
    with pytest.raises(UnreadableError, match="has 0 keys called data"):
        read_json("records: [data, refunds]", {"items": DATA})


def test_one_array_keeps_the_digest_that_lakes_have_stored():
    assert FileOptions(records="data").parsing == ("utf-8", None, (), ".", ("records", "data"))


HEADER, OAK, ELM = ["id", "text", "amount"], ["k1", "Oak", 10.5], ["k2", "Elm", 4.25]


@pytest.mark.parametrize(
    ("listed", "other", "rows", "outcome"),
    [
        ("Data", "Data (2)", [HEADER, ELM], UNREAD),
        ("Data", "data_1", [HEADER, ELM], UNREAD),
        ("Data", "Data2", [ELM], UNREAD),
        ("Daten", "Daten Teil 2", [HEADER, ELM], UNREAD),
        ("Data", "Data (cont.)", [HEADER, ELM], UNREAD),
        ("Part 1", "Part 2", [HEADER, ELM], UNREAD),
        ("June 2026", "June 2026 (2)", [HEADER, ELM], UNREAD),
        ("Data", "Data (2)", [HEADER, OAK], (1, 10.5)),
        ("Data", "Data (2)", [HEADER], (1, 10.5)),
        ("Data", "Data 2025", [HEADER, ELM], (1, 10.5)),
        ("Actual", "Budget", [HEADER, ELM], (1, 10.5)),
        ("Week 2", "Week 23", [HEADER, ELM], (1, 10.5)),
        ("Sheet1", "Sheet2", [["Who", "Team", "Limit"], ELM], (1, 10.5)),
    ],
)
def test_a_sheet_that_goes_on_from_the_listed_one_is_held(listed, other, rows, outcome):
    book = workbook(**{listed: [HEADER, OAK], other: rows})
    assert Read(f"{KEYED}\nfile: {{sheet: {listed}}}", book, "a.xlsx").outcome == outcome


ARRAYS = "a.json", json.dumps({"data": DATA, "refunds": REFUNDS}).encode(), "records: data"
SHEETS = "a.xlsx", workbook(Data=[HEADER, OAK], Data_2=[HEADER, ELM]), "sheet: Data"


@pytest.mark.parametrize(
    ("sent", "options", "ids"),
    [
        (ARRAYS, "records: [data, refunds]", ["k1", "k2", "r1"]),
        (ARRAYS, "records: data, leave_out: refunds", ["k1", "k2"]),
        (SHEETS, "", ["k1", "k2"]),
        (SHEETS, "sheet: Data, leave_out: Data_2", ["k1"]),
        (SHEETS, "leave_out: [data_2]", ["k1"]),
    ],
    ids=range(5),
)
def test_each_rule_that_a_remedy_names_loads_the_held_delivery(dock, sent, options, ids):
    name, content, before = sent
    dock.change_rules("file: {}", f"file: {{{before}}}")
    (file := dock.root / name).write_bytes(content)
    dock.weir("deliver", "payment", file)
    assert dock.verdict() == ("held", UNREAD)
    dock.change_rules(before, options)
    assert dock.verdict() == ACCEPTED
    assert dock.bronze("id") == ids


@pytest.mark.parametrize("count", [{}, {"total_count": 3}])
def test_pages_that_came_apart_load_by_the_command_in_the_remedy(dock, count):
    dock.change_rules("file: {}", "file: {records: data}")
    pages = [
        dock.write(f"{at}.json", json.dumps({"data": data, "has_more": not at} | count))
        for at, data in enumerate([DATA, REFUNDS])
    ]
    for page in pages:
        dock.weir("deliver", "payment", page, "--id", f"page{pages.index(page)}")
    first = next(each for each in dock.sweep().attempts if each.delivery == "page0")
    assert first.cause == "CUT_SHORT"
    command = re.search(r"`weir (.*) FIRST_PAGE SECOND_PAGE \.\.\.`", first.detail)[1]
    assert dock.weir(*command.split(), *pages).status == 0
    assert dock.verdict() == ACCEPTED
    for delivery in ("page0", "page1"):
        dock.retire("payment", delivery)
    dock.sweep()
    assert dock.open_ids() == []
    assert set(dock.bronze("id")) == {"k1", "k2", "r1"}
