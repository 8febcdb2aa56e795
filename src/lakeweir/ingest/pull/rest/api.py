"""An API, signed in to as its pull declares."""

from base64 import b64encode
from dataclasses import replace
from urllib.parse import quote

from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.ingest.pull.rest.client import Client, NotSignedInError, Reply
from lakeweir.ingest.pull.rest.exact import at_or_none
from lakeweir.ingest.pull.rest.request import Request
from lakeweir.ingest.pull.secrets import Secrets
from lakeweir.project.pulls.rest import BasicAuth, OAuth, Rest, TokenAuth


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
        form = {"grant_type": "client_credentials"} | (
            {"scope": oauth.scope} if oauth.scope else {}
        )
        if oauth.send_in == "body":
            form |= {"client_id": oauth.client_id, "client_secret": secret}
        else:  # RFC 6749, 2.3.1: both are form-encoded first.
            headers = self._basic(quote(oauth.client_id, safe=""), quote(secret, safe=""))
        reply = replace(self._client, home=oauth.token_url).ask(oauth.token_url, headers, form)
        token = at_or_none(reply.body, "access_token")
        if not token or not isinstance(token, str):
            raise ServiceError(f"{oauth.token_url} gave no access_token. Check `token_url`.")
        return self._secrets.hide(token)
