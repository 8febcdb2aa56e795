"""A pull from a REST API: how to sign in, what to ask, and how it pages."""

import json
import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, model_validator

from lakeweir.project.parsing.schema import AnyCase, Declared, either
from lakeweir.project.pulls.parts import Incremental, Secret, Text, by_kind, web_address

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_NAMES_A_CREDENTIAL = re.compile(
    r"(?i)(.*[-_])?(authorization|password|secret|(api|access|auth)[-_]?(key|token))"
)


def _api_url(text: str) -> str:
    parts = urlsplit(web_address(text))
    if "@" in parts.netloc:
        raise ValueError("holds a user or a password; give those under `auth`")
    if parts.query:
        raise ValueError("holds a query; give that as `params`")
    if parts.scheme == "http" and parts.hostname not in _LOOPBACK:
        raise ValueError("must be https, or anyone on the way could read and change what is sent")
    return text


def _without_credentials(given: dict[str, str]) -> dict[str, str]:
    for name in filter(_NAMES_A_CREDENTIAL.fullmatch, given):
        raise ValueError(f"{name} is a credential; give it under `auth`, as a secret")
    return given


def _json_body(given: object) -> str:
    """Validate a JSON request body. It stays text, since the rules read `500` and `"500"` alike."""
    try:
        body = json.loads(given, object_hook=_without_credentials) if isinstance(given, str) else 0
    except (json.JSONDecodeError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise ValueError("""expected a JSON object in quotes, such as '{"limit": 500}'""")
    return str(given)


ApiUrl = Annotated[str, AfterValidator(_api_url)]
Plain = Annotated[dict[str, str], AfterValidator(_without_credentials)]
HeaderName = Annotated[str, Field(pattern="^[A-Za-z0-9_-]+$")]


class TokenAuth(Declared):
    kind: Literal["token"] = "token"
    token: Secret
    header: HeaderName | None = None
    """The header that takes the bare token. Without it, it is `Authorization: Bearer`."""


class BasicAuth(Declared):
    kind: Literal["basic"] = "basic"
    user: Text
    password: Secret


class OAuth(Declared):
    """The client-credentials grant."""

    kind: Literal["oauth"] = "oauth"
    token_url: ApiUrl
    client_id: Text
    client_secret: Secret
    scope: str | None = None
    send_in: AnyCase[Literal["header", "body"]] = "header"


class OnePage(Declared):
    kind: Literal["none"] = "none"


class CursorPaging(Declared):
    kind: Literal["cursor"] = "cursor"
    param: Text
    next: Text | None = None
    """Where a reply holds the next page's cursor."""
    last: Text | None = None
    """In place of `next`: the field of a page's last record that serves as the cursor."""
    more: Text | None = None
    """Where a reply says whether more pages follow."""

    _one_of_both = either(
        "next", "last", "give either `next`, a path in the reply, or `last`, one in a record"
    )


class NumberedPaging(Declared):
    kind: Literal["page"] = "page"
    param: Text = "page"
    first: NonNegativeInt
    """The first page's number. It has no default, since a wrong one would lose a page."""


class OffsetPaging(Declared):
    kind: Literal["offset"] = "offset"
    param: Text = "offset"
    first: NonNegativeInt = 0
    """The offset of the first record."""


class LinkPaging(Declared):
    kind: Literal["link"] = "link"
    next: Text | None = None
    """Where a reply holds the next page's address. Without it, the `Link` header does."""


class RestIncremental(Incremental):
    param: Text
    """The query parameter, or the path in the body, that takes the start of the window."""
    format: AnyCase[Literal["iso", "date", "s", "ms"]] = "iso"


class Header(Declared):
    header: HeaderName


def _path_or_header(given: object) -> object:
    # Validated here, since pydantic would report a fault once for each form.
    return given if isinstance(given, str) and given else Header.model_validate(given)


_Auths = TokenAuth | BasicAuth | OAuth
_Pagings = OnePage | CursorPaging | NumberedPaging | OffsetPaging | LinkPaging
Auth = Annotated[_Auths, by_kind(_Auths)]
Paging = Annotated[_Pagings, by_kind(_Pagings, alone=Literal["none", "link", "offset"])]


class Rest(Declared):
    kind: Literal["rest"] = "rest"
    entity: str
    url: ApiUrl
    params: Plain = Field(default_factory=dict)
    headers: Plain = Field(default_factory=dict)
    body: Annotated[str, BeforeValidator(_json_body)] | None = None
    """A JSON object, which makes each request a POST."""
    send_in: AnyCase[Literal["body", "query"]] | None = None
    """Where a POST takes the window and the page. Without it, in its body."""
    auth: Auth | None = None
    records: Text | None = None
    """Where a reply holds its list of records, unless it is that list."""
    total: Annotated[str | Header, BeforeValidator(_path_or_header)] | None = None
    """Where a reply counts the records of all pages."""
    paging: Paging
    """How to get the next page. It has no default, since a wrong one would lose the rest."""
    incremental: RestIncremental | None = None

    @model_validator(mode="after")
    def _has_a_body_to_send_in(self) -> Self:
        if self.send_in == "body" and self.body is None:
            raise ValueError("`send_in: body` needs a `body`, even if that is only '{}'")
        return self

    @property
    def total_place(self) -> str:
        return repr(self.total.header if isinstance(self.total, Header) else self.total)

    @property
    def origin(self) -> tuple[object, ...]:
        """The request that identifies the source. If it changes, the cursor resets."""
        asked = self.url, self.params, self.headers, self.auth and self.auth.model_dump()
        return asked if self.body is None else (*asked, self.body)
