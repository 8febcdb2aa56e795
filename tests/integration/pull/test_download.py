import gzip
import hashlib
import io
import json
import zipfile
from threading import Thread

import pytest

from lakeweir.core.errors import ServiceError
from lakeweir.ingest.pull.context import PullContext
from lakeweir.ingest.pull.download import pull_download
from lakeweir.project.load import load_project
from tests.integration.pull.upstream import Reply, Upstream
from tests.unit.ingest.dock import ACCEPTED, GOOD, RULES, Dock
from tests.unit.ingest.interference import Crash, Fuse, Watched

BODY = GOOD.encode()
PASSING = {
    "busy": Reply(status=503),
    "throttled": Reply(status=429),
    "hung up": None,
    "cut": Reply(BODY[:9], headers={"Content-Length": len(BODY)}),
    "cut, with no length": Reply(BODY[:9], announces_length=False),
    "cut in a chunk": Reply(b"1b\r\nid,", 200, {"Transfer-Encoding": "chunked"}, False),
}


@pytest.fixture
def upstream(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Upstream() as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def dock(tmp_path):
    return Dock(tmp_path)


def pinned(upstream, body=BODY, name="june.csv", **fields):
    upstream.replies = [Reply(body)]
    pin = {"bytes": len(body), "sha256": hashlib.sha256(body).hexdigest()}
    return {"entity": "payment", "url": f"{upstream.url}/{name}", **pin, **fields}


def declare(dock, *downloads):
    dock.write("rules/rules.yml", f"{RULES}pull: {json.dumps(downloads)}")


def pull_once(dock, pauses, landing=None):
    project = load_project(dock.layout)
    (source,) = project.sources
    stores = (landing or dock.landing, dock.lake)
    context = PullContext(project, *stores, None, None, dock.now, pauses.append)
    return pull_download(context, source, source.pulls[0])


def statuses(dock):
    return [pulled["status"] for pulled in dock.weir("pull", "--json").json]


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_a_pinned_file_is_fetched_once_and_lands(dock, upstream):
    declare(dock, pinned(upstream, name="all%20of%20june.csv?key=1"))
    assert statuses(dock) + statuses(dock) == ["delivered", "in landing"]
    assert dock.verdict() == ACCEPTED
    assert dock.bronze("id", "_source_file") == [("a", "all of june.csv"), ("b", "all of june.csv")]
    assert dock.weir("pull", "shop").out.endswith(": already accepted.\n")
    assert (upstream.requests, dock.in_landing()) == (1, [])


def test_a_redirect_is_followed(dock, upstream):
    declare(dock, pinned(upstream))
    upstream.replies.insert(0, Reply(status=302, headers={"Location": "/moved"}))
    assert statuses(dock) == ["delivered"]


def test_a_gzip_file_that_is_labelled_as_gzip_encoded_matches_its_pin(dock, upstream):
    body = gzip.compress(BODY)
    declare(dock, pinned(upstream, body, "june.csv.gz"))
    upstream.replies = [Reply(body, headers={"Content-Encoding": "gzip"})]
    assert statuses(dock) == ["delivered"]


@pytest.mark.parametrize("body", [BODY.upper(), BODY[:-1], BODY * 2], ids=["same", "less", "more"])
def test_a_changed_upstream_fails_at_once_and_delivers_nothing(dock, upstream, body):
    declare(dock, pin := pinned(upstream))
    upstream.replies = [Reply(body)]
    said = dock.weir("pull")
    assert (said.status, upstream.requests, dock.in_landing()) == (1, 1, [])
    assert f"has changed: the rules pin 27 bytes with SHA-256 {pin['sha256']}" in said.err


@pytest.mark.parametrize("failure", PASSING.values(), ids=PASSING)
def test_a_passing_failure_is_tried_again_three_times(dock, upstream, failure):
    declare(dock, pinned(upstream))
    upstream.replies = [failure] * 7 + [Reply(BODY)]
    with pytest.raises(ServiceError, match="could not be fetched in 4 tries"):
        pull_once(dock, pauses := [])
    assert (pauses, dock.in_landing()) == ([1, 2, 4], [])
    assert pull_once(dock, []).status == "delivered"
    assert dock.verdict() == ACCEPTED


def test_a_refusal_is_not_tried_again_and_its_message_shows_no_secret(dock, upstream):
    pin = pinned(upstream, name="june.csv?signature=hush")
    declare(dock, pin | {"url": pin["url"].replace("//", "//ada:hush@")})
    upstream.replies = [Reply(status=404)]
    said = dock.weir("pull")
    assert (said.status, upstream.requests) == (3, 1)
    assert said.err == f"payment: {upstream.url}/june.csv answered HTTP 404. Check the url.\n"


def test_one_failed_download_holds_up_no_other(dock, upstream):
    declare(dock, pinned(upstream, b"gone", "gone.csv"), pinned(upstream))
    upstream.replies.insert(0, Reply(status=404))
    assert dock.weir("pull").status == 3
    assert dock.verdict() == ACCEPTED


def test_a_zip_member_is_picked_out(dock, upstream):
    body = zipped(**{"README": "x", "../data/june.csv": GOOD})
    declare(dock, pinned(upstream, body, "all.zip", member="../data/june.csv"))
    dock.weir("pull")
    assert dock.verdict() == ACCEPTED
    assert dock.bronze("_source_file") == ["june.csv"] * 2


@pytest.mark.parametrize(
    ("body", "member", "message"),
    [
        (zipped(june=GOOD), "jun", "all.zip has no member 'jun'; did you mean 'june'?"),
        (zipped(june=GOOD), None, "Name the file to take, with `member`"),
        (zipped(june=GOOD).replace(b"312", b"999"), "june", "Bad CRC"),
        (BODY, "june", "not a zip file"),
    ],
    ids=["misspelt", "not named", "damaged", "no zip"],
)
def test_a_member_that_cannot_be_taken_says_why(dock, upstream, body, member, message):
    declare(dock, pinned(upstream, body, "all.zip", member=member))
    said = dock.weir("pull")
    assert (said.status, dock.in_landing()) == (2, [])
    assert message in said.err


@pytest.mark.parametrize("writes", [0, 1])
def test_the_manifest_comes_last_so_that_a_crash_delivers_nothing(dock, upstream, writes):
    declare(dock, pinned(upstream))
    with pytest.raises(Crash):
        pull_once(dock, [], Watched(dock.landing, Fuse(writes)))
    assert (len(dock.in_landing()), dock.verdicts()) == (writes, {})
    assert statuses(dock) == ["delivered"]
    assert (dock.verdict(), dock.in_landing()) == (ACCEPTED, [])


@pytest.mark.parametrize("corrected", [2, None])
def test_a_pinned_row_count_is_checked_by_intake_and_can_be_corrected(dock, upstream, corrected):
    declare(dock, pinned(upstream, rows=3))
    dock.weir("pull")
    assert dock.verdict() == ("rejected", "ROW_COUNT_MISMATCH")
    declare(dock, pinned(upstream, rows=corrected))
    assert statuses(dock) == ["delivered"]
    assert (dock.verdict(), dock.open_ids()) == (ACCEPTED, [])


def test_a_file_that_went_missing_from_landing_is_fetched_again(dock, upstream):
    declare(dock, pinned(upstream))
    dock.weir("pull")
    next(dock.layout.landing.rglob("june.csv")).unlink()
    assert statuses(dock) == ["delivered"]
    assert dock.verdict() == ACCEPTED


def test_a_snapshot_is_delivered_as_of_its_pinned_time(dock, upstream):
    declare(dock, pinned(upstream, entity="stock", as_of="2026-06-09T02:00:00+02:00"))
    dock.weir("pull")
    dock.sweep()
    assert dock.ledger.accepted()[0].as_of.isoformat() == "2026-06-09T00:00:00+00:00"


def test_an_unknown_source_suggests_a_known_one(dock, upstream):
    declare(dock, pinned(upstream))
    said = dock.weir("pull", "shpo")
    assert (said.status, upstream.requests) == (2, 0)
    assert "did you mean 'shop'?" in said.err
