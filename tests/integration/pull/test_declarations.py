"""What could lose rows, double them or give a secret away is refused before anything is sent."""

import pytest

from lakeweir.core.errors import ConfigError
from lakeweir.project.load import load_project
from tests.integration.pull.pulling import rules_with

REST = {"kind": "rest", "url": "https://api.example.com/payments", "paging": "none"}
TABLE = {"kind": "postgres", "connection": {"secret": "DATABASE"}, "table": "payment"}
FOLDER = {"kind": "folder", "folder": "inbox"}
SFTP = FOLDER | {"kind": "sftp", "host": "example.com", "user": "me", "password": {"secret": "P"}}
PINNED = SFTP | {"host_key": "SHA256:" + "a" * 43}
WINDOW = {"column": "changed_at", "overlap": "1h"}
REFUSED = {
    "pull[0]: needs a known `kind`; did you mean 'postgres'?": TABLE | {"kind": "postgresql"},
    "pull[0].paging: is required": REST | {"paging": None},
    "pull[0].paging.first: is required": REST | {"paging": "page"},
    "pull[0].record: unknown key; did you mean 'records'?": REST | {"record": "data"},
    "pull[0].paging.nxt: unknown key; did you mean 'next'?": REST
    | {"paging": {"kind": "link", "nxt": "next"}},
    "pull[0].paging: give either `next`": REST | {"paging": {"kind": "cursor", "param": "after"}},
    "pull[0].url: must be https": REST | {"url": "http://api.example.com"},
    "pull[0].url: holds a user or a password": REST | {"url": "https://me:hush@example.com"},
    "pull[0].url: holds a query": REST | {"url": "https://example.com?key=hush"},
    "pull[0].headers: Authorization is a credential": REST | {"headers": {"Authorization": "hush"}},
    "pull[0].params: api_key is a credential": REST | {"params": {"api_key": "hush"}},
    "pull[0].body: expected a JSON object in quotes": REST | {"body": {"limit": 5}},
    "pull[0].body: expected a JSON object": REST | {"body": "{limit: hush}"},
    "pull[0].body: password is a credential": REST | {"body": '{"login": {"password": "hush"}}'},
    "pull[0]: `send_in: body` needs a `body`": REST | {"send_in": "body"},
    "pull[0].total.header: is required": REST | {"total": {}},
    "pull[0].auth: needs a known `kind`": REST | {"auth": "hush"},
    "pull[0].auth.token: expected a name": REST | {"auth": {"kind": "token", "token": "hush"}},
    "pull[0].connection: expected a name": TABLE | {"connection": {"secret": "password=hush"}},
    "pull[0].incremental.overlap: expected a time span": TABLE
    | {"incremental": WINDOW | {"overlap": "0"}},
    "needs `host_key`, or anyone could pose as the server. Ask the server's owner": SFTP,
    "pull[0].host_key[0]: expected a fingerprint": SFTP | {"host_key": "MD5:00:11"},
    "needs `password` or `private_key`": PINNED | {"password": None},
    "pull[0].password: expected a name": PINNED | {"password": "hush"},
    "pull[0].host: expected only a name": PINNED | {"host": "me:hush@example.com"},
    "pull[0].files[0]: is for names": FOLDER | {"files": "2026/*.csv"},
    "stock is a snapshot, so give `as_of: name`": FOLDER | {"entity": "stock"},
    "every key outside the window would be closed": TABLE
    | {"entity": "stock", "incremental": WINDOW},
    "must be a declared column of line": TABLE | {"entity": "line", "incremental": WINDOW},
}


def problem(pulling):
    with pytest.raises(ConfigError) as raised:
        load_project(pulling.layout)
    (only,) = raised.value.problems
    return only.message


@pytest.mark.parametrize(("why", "pull"), REFUSED.items(), ids=REFUSED)
def test_a_fault_is_named_by_its_place_and_quotes_no_secret(pulling, why, pull):
    pulling.declare(pull)
    assert why in (message := problem(pulling))
    assert "hush" not in message


@pytest.mark.parametrize(
    ("pulls", "old", "new", "why"),
    [
        ([REST | {"entity": "line"}], "overlap: true", "overlap: false", "counts every line"),
        ([TABLE], "file: {}", "file: {decimal_mark: ','}", "has `file.decimal_mark`"),
        ([REST], "file: {}", "file: {skip_rows: Total}", "has `file.skip_rows`"),
        ([REST, TABLE | {"entity": "stock"}], '"payment", "kind"', '"stock", "kind"', "two pulls"),
        ([FOLDER, FOLDER | {"folder": "other"}], '"other"', '"inbox"', "from here already"),
    ],
)
def test_an_entity_that_a_pull_would_harm_is_refused(pulling, pulls, old, new, why):
    pulling.write("rules/rules.yml", rules_with(*pulls))
    load_project(pulling.layout)
    pulling.change_rules(old, new)
    assert why in problem(pulling)


@pytest.mark.parametrize(
    ("environment", "why"),
    [
        ("pulls: {shops: 1h}", "no source 'shops' with a `pull`; did you mean 'shop'?"),
        ("pulls: {shop: hourly}", "expected a time span"),
        ("pulls: {shop: 1h}, real_data: false", "would bring real data"),
    ],
)
def test_a_schedule_that_cannot_work_is_refused(pulling, environment, why):
    pulling.declare(REST)
    pulling.write("weir.yml", f"name: test\nenvironments: {{prod: {{{environment}}}}}")
    assert why in problem(pulling)


def test_a_folder_cannot_be_pulled_by_the_timer_and_a_server_can(pulling):
    pulling.write("weir.yml", "name: test\nenvironments: {prod: {pulls: {shop: 1h}}}")
    pulling.declare(PINNED)
    load_project(pulling.layout)
    pulling.declare(FOLDER)
    assert "the timer in Azure cannot reach" in problem(pulling)
