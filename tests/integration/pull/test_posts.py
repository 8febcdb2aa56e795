"""A pull with a body posts it, with the window and the page set in it as data."""

import json

import pytest

from lakeweir.core.errors import UsageError
from tests.integration.pull.pulling import payment, payments
from tests.standins.api import as_json

ALL = list("abcde")


@pytest.mark.parametrize("paging", ["none", "cursor", "last", "page", "offset", "body link"])
def test_each_way_of_paging_reaches_every_record(api, pulling, paging):
    pulling.declare(api.serve("/p", payments(ALL), paging=paging, size=2), body='{"limit": 2}')
    pulling.pull()
    assert pulling.landed() == ALL
    sent = {(r.method, r.headers["content-type"], r.fields["limit"]) for r in api.requests}
    assert sent == {("POST", "application/json", 2)}


def test_the_window_and_the_offset_are_set_deep_in_the_body_and_the_rest_stays(api, pulling):
    def answer(request):
        return as_json(payments(ALL)[request.fields["page"]["from"] :])

    api.route("POST", "/p", answer)
    body = '{"id": "007", "min": 0.10, "where": [{"after": null}], "note": "{{ x }} Zoë"}'
    window = {"column": "at", "param": "where.0.after", "overlap": "1h"}
    paging = {"kind": "offset", "param": "page.from"}
    pulling.declare(
        {"kind": "rest", "url": f"{api.url}/p", "body": body}, paging=paging, incremental=window
    )
    pulling.pull()
    assert api.requests[0].fields["where"] == [{"after": None}]
    api.requests.clear()
    pulling.pull()
    assert api.requests[1].body == (
        rb'{"id":"007","min":0.10,"where":[{"after":"2026-06-09T07:04:00Z"}],'
        rb'"note":"{{ x }} Zo\u00eb","page":{"from":5}}'
    )


@pytest.mark.parametrize("cursor", ['x", "all": true, "y": "\\', 17, "17"])
def test_a_cursor_goes_back_just_as_it_came(api, pulling, cursor):
    def answer(request):
        is_first = "cursor" not in request.fields
        meta = {"next": cursor} if is_first else {}
        return as_json({"data": [payment("a" if is_first else "b")], "meta": meta})

    api.route("POST", "/p", answer)
    pulling.declare(api.serve("/p", [], paging="cursor"), body="{}")
    pulling.pull()
    assert json.loads(api.requests[-1].body) == {"cursor": cursor}


def test_the_page_may_go_into_the_query_of_a_post(api, pulling):
    pull = api.serve("/p", payments(ALL), paging="offset", size=2)
    pulling.declare(pull, body="{}", send_in="query")
    pulling.pull()
    assert pulling.landed() == ALL
    assert {request.body for request in api.requests} == {b"{}"}


def test_another_body_starts_the_cursor_again(api, pulling):
    pull = api.serve("/p", payments(ALL), changed="at")
    for account in (1, 1, 2):
        pulling.declare(pull, body=json.dumps({"account": account}))
        pulling.pull()
    assert ["since" in request.fields for request in api.requests] == [False, True, False]


def test_a_path_that_the_body_has_no_place_for_is_named(api, pulling):
    paging = {"kind": "offset", "param": "limit.from"}
    pulling.declare(api.serve("/p", []), body='{"limit": 2}', paging=paging)
    with pytest.raises(UsageError, match=r"has no place for 'limit\.from'"):
        pulling.pull()
