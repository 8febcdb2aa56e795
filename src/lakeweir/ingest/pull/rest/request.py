"""What is asked of an API for one page."""

from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, urlencode, urlsplit

from lakeweir.core.errors import UsageError
from lakeweir.ingest.pull.rest import exact
from lakeweir.project.pulls.rest import Rest


@dataclass(frozen=True)
class Request:
    url: str
    body: str | None = None
    """JSON, which makes it a POST."""
    sets_body: bool = False
    """Whether the window and the page go into the body, and not into the query."""

    @classmethod
    def of(cls, pull: Rest) -> "Request":
        url = _with_query(pull.url, pull.params)
        return cls(url, pull.body, sets_body=pull.body is not None and pull.send_in != "query")

    @property
    def query(self) -> dict[str, str]:
        return _query(self.url)

    def number(self, param: str) -> int:
        """One that was set."""
        return int(str(exact.at(self._json, param)) if self.sets_body else self.query[param])

    def setting(self, param: str, value: str | int) -> "Request":
        """In a body, `param` is a path, and a number is sent as one."""
        if not self.sets_body:
            return replace(self, url=_with_query(self.url, {param: str(value)}))
        body = self._json
        try:
            exact.put(body, param, exact.Number(value) if isinstance(value, int) else value)
        except KeyError:
            raise UsageError(f"`body` has no place for {param!r}. Check `param`.") from None
        return replace(self, body=exact.spell(body))

    @property
    def _json(self) -> object:
        return exact.parse((self.body or "{}").encode())


def _with_query(url: str, params: dict[str, str]) -> str:
    return urlsplit(url)._replace(query=urlencode(_query(url) | params)).geturl()


def _query(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
