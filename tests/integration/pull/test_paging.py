"""Every record comes once, however the pages behave, or nothing is delivered."""

import pytest

from lakeweir.core.errors import DataError, ServiceError, UsageError
from tests.integration.pull.pulling import payment, payments
from tests.standins.api import as_json
from tests.standins.rest import Reply

PAGINGS = ["cursor", "last", "page", "offset", "link", "body link"]
ALL = list("abcde")


def page(names, **meta):
    return Reply(as_json({"data": [p for p in payments(ALL) if p["id"] in names], "meta": meta}))


def serve_by(api, param, pages):
    """A page for each value of the parameter, and an empty one for any other."""
    api.route("GET", "/p", lambda request: pages.get(request.fields.get(param), page("")))
    return {"kind": "rest", "url": f"{api.url}/p", "records": "data"}


@pytest.mark.parametrize("paging", ["none", *PAGINGS])
def test_each_way_of_paging_reaches_every_record(api, pulling, paging):
    pulling.declare(api.serve("/p", payments(ALL), paging=paging, size=2), params={"limit": 2})
    pulling.pull()
    assert pulling.landed() == ALL
    assert {request.fields["limit"] for request in api.requests} == {"2"}


def test_numbers_keep_their_digits_and_text_its_letters(api, pulling):
    amounts = ["883406386745030.31", "1.10", "0.00000001", "12345678901234567890"]
    records = [payment("Zoë\n\u2028", amount=amount) for amount in amounts]
    pulling.declare(api.serve("/p", [each | {"fee": {"sum": each["amount"]}} for each in records]))
    pulling.pull()
    (file,) = pulling.layout.landing.rglob("*.jsonl")
    assert all(f'"fee":{{"sum":{amount}}}' in file.read_text() for amount in amounts)
    assert pulling.landed("amount")[0] == amounts[0]
    assert pulling.bronze("id")[0].startswith("Zoë")


def test_no_content_is_no_records(api, pulling):
    api.route("GET", "/p", lambda request: Reply(b"", 204))
    pulling.declare(api.serve("/p", []))
    assert (pulling.pull().status, pulling.landed()) == ("delivered", [])


def test_a_reply_may_be_the_list_itself(api, pulling):
    api.route("GET", "/p", lambda request: as_json(payments("ab")))
    pulling.declare({"kind": "rest", "url": f"{api.url}/p", "paging": "none"})
    pulling.pull()
    assert pulling.landed() == ["a", "b"]


@pytest.mark.parametrize("paging", PAGINGS)
@pytest.mark.parametrize("names", ["", "ab"], ids=["empty", "repeated"])
def test_a_page_that_is_wrong_once_loses_and_doubles_nothing(api, pulling, paging, names):
    pulling.declare(api.serve("/p", payments(ALL), paging=paging, size=2))
    api.at_request(2, lambda: page(names, has_more=False))
    pulling.pull()
    assert pulling.landed() == ALL


@pytest.mark.parametrize("names", ["", "ab"], ids=["empty", "repeated"])
def test_a_cursor_leads_past_a_page_that_brings_nothing(api, pulling, names):
    pages = {None: page("ab", next="x"), "x": page(names, next="y"), "y": page("cde")}
    paging = {"kind": "cursor", "param": "cursor", "next": "meta.next"}
    pulling.declare(serve_by(api, "cursor", pages), paging=paging)
    pulling.pull()
    assert pulling.landed() == ALL


def test_a_feed_ends_where_it_hands_its_cursor_back_with_no_records(api, pulling):
    pages = {None: page("ab", next="x"), "x": page("", next="x")}
    paging = {"kind": "cursor", "param": "cursor", "next": "meta.next"}
    pulling.declare(serve_by(api, "cursor", pages), paging=paging)
    pulling.pull()
    assert pulling.landed() == ["a", "b"]


def test_one_empty_numbered_page_is_not_the_end(api, pulling):
    pages = {"0": page("ab"), "2": page("cde")}
    pulling.declare(serve_by(api, "page", pages), paging={"kind": "page", "first": 0})
    pulling.pull()
    assert pulling.landed() == ALL


def test_an_api_that_repeats_its_last_page_needs_a_total(api, pulling):
    pages = {"1": page("abc", total=5)} | dict.fromkeys("234", page("de", total=5))
    pull = serve_by(api, "page", pages) | {"paging": {"kind": "page", "first": 1}}
    pulling.declare(pull)
    with pytest.raises(ServiceError, match="keeps giving a page that it gave before"):
        pulling.pull()
    pulling.declare(pull, total="meta.total")
    pulling.pull()
    assert pulling.landed() == ALL


BROKEN_CURSORS = {
    "leads back to a page": {"x": page("cd", next="x", total=5)},
    "counts 5 records, and its pages held 4": {"x": page("cd", total=5)},
    "counts 5 records, and its pages held 2": {"x": page("", total=0)},
    "replied with an error": {
        "x": Reply({"data": None, "errors": ["later"], "meta": {"total": 2}})
    },
    "answered HTTP 206": {"x": Reply({"data": []}, 206)},
    "counts 5 records, and its pages held 3": {
        "x": page("ab", next="y", total=5),
        "y": page("e", total=5),
    },
}


@pytest.mark.parametrize(("why", "pages"), BROKEN_CURSORS.items(), ids=BROKEN_CURSORS)
def test_a_snapshot_that_is_not_whole_is_never_delivered(api, pulling, why, pages):
    pull = serve_by(api, "cursor", {None: page("ab", next="x", total=5)} | pages)
    paging = {"kind": "cursor", "param": "cursor", "next": "meta.next"}
    pulling.declare(pull, entity="stock", total="meta.total", paging=paging)
    with pytest.raises(ServiceError, match=why):
        pulling.pull()
    assert pulling.has_pulled_nothing()


def test_ever_new_cursors_to_nothing_come_to_an_end(api, pulling, monkeypatch):
    monkeypatch.setattr("lakeweir.ingest.pull.rest.walk._MOST_IDLE_PAGES", 3)
    api.route("GET", "/p", lambda request: page("", next=str(len(api.requests))))
    pulling.declare(api.serve("/p", [], paging="cursor"))
    with pytest.raises(ServiceError, match="3 pages in a row with nothing new"):
        pulling.pull()


def test_an_empty_snapshot_is_believed_only_if_it_is_counted(api, pulling):
    pull = api.serve("/p", []) | {"entity": "stock"}
    pulling.declare(pull)
    with pytest.raises(DataError, match="would close every key"):
        pulling.pull()
    pulling.declare(pull, total="meta.total")
    assert pulling.pull().status == "delivered"
    assert pulling.landed() == []


@pytest.mark.parametrize("paging", ["page", "offset"])
@pytest.mark.parametrize("entity", ["payment", "stock"])
def test_a_record_that_slips_onto_a_page_already_read_is_found(api, pulling, entity, paging):
    records = payments(ALL)
    pulling.declare(api.serve("/p", records, paging=paging, size=2), entity=entity)
    api.at_request(2, lambda: records.append(records.pop(0) | {"at": "2026-06-09T09:00:00Z"}))
    pulling.pull()
    assert pulling.landed() == list("bcdea")


def test_a_second_page_that_empties_meanwhile_hides_no_record(api, pulling):
    records = payments("abc")
    pulling.declare(api.serve("/p", records, paging="page", size=2), entity="stock")
    api.at_request(2, lambda: records.remove(records[0]))
    pulling.pull()
    assert pulling.landed() == ["b", "c"]


@pytest.mark.parametrize("paging", ["page", "offset"])
@pytest.mark.parametrize("total", [None, "meta.total"])
def test_a_line_that_is_pushed_onto_the_next_page_counts_once(api, pulling, paging, total):
    records = payments(ALL)
    pull = api.serve("/p", records, paging=paging, size=2, changed="at")
    pulling.declare(pull, entity="line", total=total)
    api.at_request(2, lambda: records.insert(0, payment("new", "09:00")))
    pulling.pull()
    assert pulling.landed() == ["new", *ALL]


def test_records_that_come_after_a_reading_are_left_to_the_next_window(api, pulling):
    records = payments("abc")
    pulling.declare(
        api.serve("/p", records, paging="page", size=2, changed="at"), total="meta.total"
    )
    api.at_request(3, lambda: records.append(payment("d", "09:00")))
    pulling.pull()
    assert (pulling.landed(), len(api.requests)) == (list("abc"), 4)


def test_numbered_pages_that_never_hold_still_are_not_delivered(api, pulling):
    records = payments(ALL)
    pulling.declare(api.serve("/p", records, paging="page", size=2), total="meta.total")
    for number in (4, 7, 10):
        api.at_request(number, lambda: records[0].update(amount=len(api.requests)))
    with pytest.raises(ServiceError, match="changed each of the 4 times"):
        pulling.pull()
    assert pulling.has_pulled_nothing()


MISDECLARED = {
    "has meta.next, so more pages follow": ("cursor", {"paging": "none"}),
    "has meta.has_more, so more": ("last", {"paging": "link"}),
    "has a Link header, so more": ("link", {"paging": {"kind": "link", "next": "links.next"}}),
    "no list of objects at 'rows'; it has lists at data": ("none", {"records": "rows"}),
    "is not a list of objects; it has lists at data": ("none", {"records": None}),
    "has no count at 'count'": ("none", {"total": "count"}),
    "has a time at 'on'": (
        "none",
        {"incremental": {"column": "on", "param": "s", "overlap": "1h"}},
    ),
}


@pytest.mark.parametrize(("why", "case"), MISDECLARED.items(), ids=MISDECLARED)
def test_a_declaration_that_does_not_fit_the_reply_is_named(api, pulling, why, case):
    paging, changes = case
    pulling.declare(api.serve("/p", payments(ALL), paging=paging, size=2), **changes)
    with pytest.raises(UsageError, match=why):
        pulling.pull()
    assert pulling.has_pulled_nothing()


CURSOR = {"kind": "cursor", "param": "p", "next": "meta.next"}
NUMBERED = {"kind": "page", "param": "p", "first": 1}
ENDING_EARLY = {
    "has meta.has_more": (
        CURSOR,
        None,
        {None: page("ab", next="x"), "x": page("c", has_more=True)},
    ),
    "has meta.next_cursor": (
        CURSOR,
        None,
        {None: page("a", next="x"), "x": page("b", next_cursor="y")},
    ),
    "counts 5 records": (CURSOR, None, {None: page("ab", totalCount=5)}),
    "counts 3 pages": ("none", None, {None: page("ab", pageCount=3)}),
    "has meta.IsTruncated": ("none", None, {None: page("ab", IsTruncated=True)}),
    "is in USD": ("none", None, {None: page("ab", currency="usd")}),
    "counts 9 records": (
        "none",
        None,
        {None: Reply(page("ab").body, headers={"x-total-count": "9"})},
    ),
    "has meta.hasNextPage": (NUMBERED, "meta.n", {"1": page("ab", n=2, hasNextPage=True)}),
    "is not their number": (NUMBERED, "meta.pages", {"1": page("abc", pages=2)}),
}


@pytest.mark.parametrize(("why", "case"), ENDING_EARLY.items(), ids=ENDING_EARLY)
def test_an_end_that_the_replies_themselves_contradict_is_not_believed(api, pulling, why, case):
    paging, total, pages = case
    pulling.declare(serve_by(api, "p", pages), paging=paging, total=total)
    with pytest.raises((UsageError, ServiceError), match=why):
        pulling.pull()
    assert pulling.has_pulled_nothing()


def test_a_reply_that_agrees_with_its_records_is_delivered(api, pulling):
    pages = {None: page("ab", pageCount=1, currency="GBP", truncated=False)}
    pulling.declare(serve_by(api, "p", pages), paging="none")
    pulling.pull()
    assert pulling.landed() == ["a", "b"]
