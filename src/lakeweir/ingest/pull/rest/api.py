"""Build the request for each page of an API, and send it with the pull's authentication."""

from base64 import b64encode
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.ingest.pull.rest import exact
from lakeweir.ingest.pull.rest.client import Client, NotSignedInError, Reply
from lakeweir.ingest.pull.rest.exact import at_or_none
from lakeweir.ingest.pull.secrets import Secrets
from lakeweir.project.pulls.rest import BasicAuth, OAuth, Rest, TokenAuth


@dataclass(frozen=True)
class Request:
    url: str
    body: str | None = None
    """A JSON body. A request that has one is sent as a POST."""
    sets_body: bool = False
    """True if paging and incremental parameters go in the body, and not in the query string."""

    @classmethod
    def of(cls, pull: Rest) -> "Request":
        url = _with_query(pull.url, pull.params)
        return cls(url, pull.body, sets_body=pull.body is not None and pull.send_in != "query")

    @property
    def query(self) -> dict[str, str]:
        return _query(self.url)

    def number(self, param: str) -> int:
        return int(str(exact.at(self._json, param)) if self.sets_body else self.query[param])

    def setting(self, param: str, value: str | int) -> "Request":
        """Return a copy with this parameter. In a body, `param` is a path."""
        if not self.sets_body:
            return replace(self, url=_with_query(self.url, {param: str(value)}))
        body = self._json
        try:
            exact.put(body, param, exact.Number(value) if isinstance(value, int) else value)
        except KeyError:
            raise UsageError(f"`body` has no place for {param!r}. Check `param`.") from None
        return replace(self, body=exact.dump(body))

    @property
    def _json(self) -> object:
        return exact.parse((self.body or "{}").encode())


def _with_query(url: str, params: dict[str, str]) -> str:
    return urlsplit(url)._replace(query=urlencode(_query(url) | params)).geturl()


def _query(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))


class Api:
    def __init__(self, pull: Rest, client: Client, secrets: Secrets) -> None:
        self._pull, self._client, self._secrets = pull, client, secrets
        self._headers = self._signed_in()

    def ask(self, request: Request) -> Reply:
        content = None if request.body is None else request.body.encode()
        try:
            return self._client.ask(request.url, self._headers, content)
        except NotSignedInError:
            if not isinstance(self._pull.auth, OAuth):
                raise
        self._headers = self._signed_in()  # A long pull outlasts its access token.
        return self._client.ask(request.url, self._headers, content)

    def _signed_in(self) -> dict[str, str]:
        credentials = self._credentials()
        if not all(value.isascii() and value.isprintable() for value in credentials.values()):
            raise UsageError("The token holds a line break or a letter that no header can carry.")
        return self._pull.headers | credentials

    def _credentials(self) -> dict[str, str]:
        match self._pull.auth:
            case TokenAuth(token=token, header=str(header)):
                return {header: self._secrets.reveal(token).strip()}
            case TokenAuth(token=token):
                return {"Authorization": f"Bearer {self._secrets.reveal(token).strip()}"}
            case BasicAuth(user=user, password=password):
                return self._basic(user, self._secrets.reveal(password))
            case OAuth() as oauth:
                return {"Authorization": f"Bearer {self._access_token(oauth)}"}
        return {}

    def _basic(self, user: str, password: str) -> dict[str, str]:
        pair = b64encode(f"{user}:{password}".encode()).decode()
        return {"Authorization": f"Basic {self._secrets.hide(pair)}"}

    def _access_token(self, oauth: OAuth) -> str:
        secret, headers = self._secrets.reveal(oauth.client_secret), {}
        scope = {"scope": oauth.scope} if oauth.scope else {}
        form = {"grant_type": "client_credentials", **scope}
        if oauth.send_in == "body":
            form |= {"client_id": oauth.client_id, "client_secret": secret}
        else:  # RFC 6749, 2.3.1: both are form-encoded first.
            headers = self._basic(quote(oauth.client_id, safe=""), quote(secret, safe=""))
        reply = replace(self._client, home=oauth.token_url).ask(oauth.token_url, headers, form)
        token = at_or_none(reply.body, "access_token")
        if not token or not isinstance(token, str):
            raise ServiceError(f"{oauth.token_url} gave no access_token. Check `token_url`.")
        return self._secrets.hide(token)
