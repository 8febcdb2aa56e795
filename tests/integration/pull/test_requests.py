"""Signing in, waiting when told to, and keeping secrets."""

import logging
import traceback
from base64 import b64encode
from contextlib import closing

import pytest

from lakeweir.core.errors import ServiceError, WeirError
from lakeweir.ingest.pull.secrets import Secrets
from lakeweir.project.pulls.parts import Secret
from tests.integration.pull.pulling import payments
from tests.standins.api import SECRETS, USER, Api, as_json
from tests.standins.rest import Reply

AUTHS = ["token", "key", "basic", "oauth"]
HIDDEN = [*SECRETS.values(), "made-up-access", b64encode(f"{USER}:made".encode()).decode()]


@pytest.fixture
def elsewhere():
    with closing(Api()) as other:
        other.serve("/p", payments("z"))
        yield other


@pytest.mark.parametrize("auth", AUTHS)
def test_each_way_of_signing_in_works_and_leaves_no_secret(api, pulling, caplog, auth):
    pulling.declare(api.serve("/p", payments("abc"), auth=auth, paging="link", size=2))
    with caplog.at_level(logging.DEBUG), caplog.at_level(logging.DEBUG, "urllib3"):
        said = pulling.weir("pull", "--json")
    assert [each["status"] for each in said.json] == ["delivered"]
    stored = [file.read_text() for file in pulling.root.rglob("*.json*")]
    assert "GET /p" in caplog.text
    assert [each for each in HIDDEN if each in "".join([*stored, caplog.text, said.out])] == []
    assert pulling.landed() == list("abc")


def test_oauth_can_send_its_client_in_the_body_with_a_scope(api, pulling):
    pull = api.serve("/p", payments("a"), auth="oauth")
    pulling.declare(pull, auth=pull["auth"] | {"send_in": "body", "scope": "payments:read"})
    assert pulling.pull().status == "delivered"
    assert api.calls("token")[0].fields["scope"] == "payments:read"


def test_an_access_token_that_runs_out_midway_is_renewed(api, pulling):
    pulling.declare(api.serve("/p", payments("abc"), auth="oauth", paging="cursor", size=1))
    api.at_request(1, api.access_tokens.clear)
    pulling.pull()
    assert (pulling.landed(), len(api.calls("token"))) == (list("abc"), 2)


def test_a_netrc_file_does_not_replace_the_declared_sign_in(api, pulling, monkeypatch):
    pulling.write("netrc", "machine 127.0.0.1 login someone password else")
    monkeypatch.setenv("NETRC", str(pulling.root / "netrc"))
    pulling.declare(api.serve("/p", payments("a"), auth="token"))
    assert pulling.pull().status == "delivered"


@pytest.mark.parametrize("auth", AUTHS)
@pytest.mark.parametrize("value", ["hush-hush", "hush\nhush", "hush-€"])
def test_a_wrong_secret_is_in_no_error_or_traceback(api, pulling, monkeypatch, auth, value):
    pulling.declare(api.serve("/p", payments("a"), auth=auth))
    for name in SECRETS:
        monkeypatch.setenv(name, value)
    with pytest.raises(WeirError, match=r"HTTP 401|no header can carry") as raised:
        pulling.pull()
    assert "hush" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("kind", [ServiceError, ValueError, OSError])
def test_an_error_that_quotes_a_secret_loses_it_and_its_cause(kind):
    class Vault:
        def read(self, name):
            return "hush/hush\n"

    def connect(password):
        raise kind(f"{password!r} or {password.replace('/', '%2F')}") from KeyError(password)

    secrets = Secrets(Vault())
    with pytest.raises(ServiceError) as raised, secrets.kept_out_of_errors():
        connect(secrets.reveal(Secret(secret="ANY")))
    assert "hush" not in "".join(traceback.format_exception(raised.value))


def test_a_missing_secret_is_named_before_any_request(api, pulling, monkeypatch):
    pulling.declare(api.serve("/p", payments("a"), auth="token"))
    monkeypatch.delenv("API_TOKEN")
    said = pulling.weir("pull")
    assert (said.status, api.requests) == (2, [])
    assert "payment: The secret API_TOKEN is not set" in said.err


WAYS_OUT = {
    "link": lambda url: Reply({"data": [{"id": "a"}]}, headers={"Link": f'<{url}>; rel="next"'}),
    "body link": lambda url: Reply(as_json({"data": [{"id": "a"}], "meta": {"next": url}})),
    "none": lambda url: Reply(status=307, headers={"Location": url}),
}


@pytest.mark.parametrize("paging", WAYS_OUT)
@pytest.mark.parametrize("spelling", ["http://{other}/p", "//{other}/p", "http://{own}@{other}/p"])
def test_nothing_follows_a_link_or_redirect_to_another_host(
    api, elsewhere, pulling, paging, spelling
):
    own, other = (server.url.removeprefix("http://") for server in (api, elsewhere))
    pulling.declare(api.serve("/p", [], auth="key", paging=paging))
    api.at_request(1, lambda: WAYS_OUT[paging](spelling.format(own=own, other=other)))
    with pytest.raises(ServiceError, match=f"points on to {elsewhere.url}, which is not followed"):
        pulling.pull()
    assert elsewhere.requests == []
    assert pulling.has_pulled_nothing()


def test_a_clients_secret_follows_no_redirect_to_another_host(api, elsewhere, pulling):
    api.route("POST", "/moved", lambda _: WAYS_OUT["none"](f"{elsewhere.url}/oauth/token"))
    pull = api.serve("/p", [], auth="oauth")
    pulling.declare(pull, auth=pull["auth"] | {"token_url": f"{api.url}/moved", "send_in": "body"})
    with pytest.raises(ServiceError, match="is not followed"):
        pulling.pull()
    assert elsewhere.requests == []


def test_a_redirect_on_the_same_host_is_followed(api, pulling):
    api.route("GET", "/old", lambda _: WAYS_OUT["none"]("/p"))
    pulling.declare(api.serve("/p", payments("a"), auth="token"), url=f"{api.url}/old")
    pulling.pull()
    assert pulling.landed() == ["a"]


PASSING = {
    "throttled": (Reply(status=429, headers={"Retry-After": 17}), 17),
    "until": (Reply(status=503, headers={"Retry-After": "Tue, 09 Jun 2026 12:02:30 GMT"}), 90),
    "forbidden for now": (Reply(status=403, headers={"Retry-After": 5}), 5),
    "unreadable": (Reply(status=429, headers={"Retry-After": "soon"}), 1),
    "down": (Reply(status=502), 1),
    "cut short": (Reply(b'{"data": [{"id": "x"}'), 1),
}


@pytest.mark.parametrize(("reply", "seconds"), PASSING.values(), ids=PASSING)
def test_a_passing_failure_is_waited_out_for_as_long_as_asked(api, pulling, reply, seconds):
    pulling.declare(api.serve("/p", payments("abc"), paging="cursor", size=2))
    api.at_request(2, lambda: reply)
    pulling.pull()
    assert (pulling.landed(), pulling.pauses) == (list("abc"), [seconds])


@pytest.mark.parametrize(
    ("reply", "why", "pauses"),
    [
        (Reply(status=500), r"failed 7 times \(HTTP 500\)", [1, 2, 4, 8, 16, 32]),
        (Reply(status=429, headers={"Retry-After": 3600}), "asks for a pause of 3,600 seconds", []),
        (Reply(status=404), "/p answered HTTP 404", []),
    ],
)
def test_a_lasting_failure_midway_delivers_nothing(api, pulling, reply, why, pauses):
    pulling.declare(api.serve("/p", payments("abc"), paging="cursor", size=2))
    for number in range(2, 9):
        api.at_request(number, lambda: reply)
    with pytest.raises(ServiceError, match=why):
        pulling.pull()
    assert pulling.pauses == pauses
    assert pulling.has_pulled_nothing()
