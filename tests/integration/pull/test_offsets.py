"""Offsets neither skip nor repeat a record, and a count is checked wherever it stands."""

import pytest

from lakeweir.core.errors import ServiceError, UsageError
from tests.integration.pull.pulling import payment, payments
from tests.standins.api import as_json
from tests.standins.rest import Reply

ALL = list("abcdefgh")
RECORDS = payments(ALL)


def serve(api, records_at, around=dict, headers=None, status=200):
    def answer(request):
        records = records_at(int(request.fields["offset"]))
        return Reply(as_json({"data": records} | around()), status, headers or {})

    api.route("GET", "/p", answer)
    return {"kind": "rest", "url": f"{api.url}/p", "records": "data", "paging": "offset"}


def test_a_server_that_gives_fewer_than_were_asked_for_loses_none(api, pulling):
    pull = serve(api, lambda at: RECORDS[at : at + 1 + at % 3])
    pulling.declare(pull, params={"limit": 1000})
    pulling.pull()
    assert pulling.landed() == ALL


def test_offsets_that_count_from_one_double_no_line(api, pulling):
    pull = serve(api, lambda at: RECORDS[max(at - 1, 0) :][:5]) | {"entity": "line"}
    pulling.declare(pull)
    with pytest.raises(ServiceError, match="Check `first`"):
        pulling.pull()
    pulling.declare(pull, paging={"kind": "offset", "first": 1})
    pulling.pull()
    assert pulling.landed() == ALL


def test_an_order_with_ties_that_hides_a_record_in_every_reading_is_seen_through(api, pulling):
    swapped = [*RECORDS[:3], RECORDS[4], RECORDS[3], *RECORDS[5:]]
    pull = serve(api, lambda at: (swapped if at else RECORDS)[at : at + 4], lambda: {"n": 8})
    pulling.declare(pull, total="n")
    pulling.pull()
    assert sorted(pulling.landed()) == ALL


def test_two_equal_lines_on_either_side_of_a_pages_end_both_count(api, pulling):
    records = [payment(name) for name in "abccde"]
    pulling.declare(serve(api, lambda at: records[at : at + 3]), entity="line")
    pulling.pull()
    assert pulling.landed() == list("abccde")


def test_an_api_that_ignores_the_offset_is_not_believed(api, pulling):
    pulling.declare(serve(api, lambda at: RECORDS[:3]))
    with pytest.raises(ServiceError, match="keeps giving a page"):
        pulling.pull()


def test_an_offset_that_counts_pages_is_found_out(api, pulling):
    pulling.declare(serve(api, lambda at: RECORDS[at * 5 :][:5]))
    with pytest.raises(UsageError, match="counts pages"):
        pulling.pull()


COUNTED = {
    "in the body": ("n", {"n": 8}, {}),
    "in a header": ({"header": "x-rows"}, {}, {"X-Rows": "8"}),
    "in a range": ({"header": "Content-Range"}, {}, {"Content-Range": "items 0-2/8"}),
    "undeclared, beside an offset": (None, {"total": 8, "offset": 0}, {}),
    "undeclared, in a range": (None, {}, {"Content-Range": "0-2/8"}),
}


@pytest.mark.parametrize(("total", "around", "headers"), COUNTED.values(), ids=COUNTED)
def test_a_server_that_stops_at_some_depth_falls_short_of_its_count(
    api, pulling, total, around, headers
):
    within_reach = RECORDS[:6]
    status = 206 if "Content-Range" in headers else 200
    pull = serve(api, lambda at: within_reach[at : at + 3], lambda: around, headers, status)
    pulling.declare(pull, total=total)
    with pytest.raises(ServiceError, match="counts 8 records, and its pages held 6"):
        pulling.pull()
    within_reach += RECORDS[6:]
    pulling.pull()
    assert pulling.landed() == ALL


def test_a_bare_total_that_every_page_gives_and_no_field_adds_up_to_is_a_count(api, pulling):
    pulling.declare(serve(api, lambda at: RECORDS[at:][:3], lambda: {"total": 23}))
    with pytest.raises(ServiceError, match="counts 23 records, and its pages held 8"):
        pulling.pull()


@pytest.mark.parametrize("size", [3, 8])
def test_a_bare_total_may_be_money(api, pulling, size):
    pulling.declare(serve(api, lambda at: RECORDS[at:][:size], lambda: {"total": 800}))
    pulling.pull()
    assert pulling.landed() == ALL


@pytest.mark.parametrize("paging", ["none", "cursor", "last", "page", "offset", "link"])
def test_the_count_holds_under_every_way_of_paging(api, pulling, paging):
    pull = api.serve("/p", RECORDS, paging=paging, size=3, headers={"X-Rows": "9"})
    pulling.declare(pull, total={"header": "X-Rows"})
    with pytest.raises(ServiceError, match="counts 9 records, and its pages held 8"):
        pulling.pull()
    assert pulling.has_pulled_nothing()


@pytest.mark.parametrize("paging", ["cursor", "page", "offset", "link"])
def test_more_lines_than_are_counted_are_not_delivered(api, pulling, paging):
    pull = api.serve("/p", RECORDS, paging=paging, size=3, headers={"X-Rows": "7"})
    pulling.declare(pull, entity="line", total={"header": "X-Rows"})
    with pytest.raises(ServiceError, match="counts 7 records, and its pages held 8"):
        pulling.pull()


@pytest.mark.parametrize("paging", ["page", "offset"])
def test_the_count_of_one_page_does_not_end_the_paging(api, pulling, paging):
    pull = api.serve("/p", RECORDS, paging=paging, size=3, headers={"X-Rows": "3"})
    pulling.declare(pull, total={"header": "X-Rows"})
    with pytest.raises(UsageError, match="is not their number"):
        pulling.pull()


def test_a_count_may_stand_on_the_first_page_only(api, pulling):
    def around():
        return {"n": 8} if api.requests[-1].fields["offset"] == "0" else {}

    pulling.declare(serve(api, lambda at: RECORDS[at : at + 3], around), total="n")
    pulling.pull()
    assert pulling.landed() == ALL


@pytest.mark.parametrize("around", [{}, {"total_count": 8}])
def test_only_a_count_that_the_api_gave_passes_for_the_senders(api, pulling, around):
    pulling.declare(serve(api, lambda at: RECORDS[at:], lambda: around))
    pulling.pull()
    pulling.sweep()
    (accepted,) = pulling.ledger.accepted()
    assert (accepted.manifest.files[0].counted_under is None) == bool(around)
