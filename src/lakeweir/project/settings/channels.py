"""`channels` in weir.yml: where an environment's alerts go, and which of them."""

import pkgutil
import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from lakeweir.core.errors import suggest
from lakeweir.project.parsing.schema import AnyCase, Declared, OneOrMore
from lakeweir.project.pulls.parts import Secret

MAIL = "mail"
"""A type, and the name of the channel that `mail` and `recipients` make."""
Topic = Literal["breaks", "deliveries", "pipeline", "spend"]


@cache
def _types() -> list[str]:
    """A module each. They are listed, and not imported."""
    modules = pkgutil.iter_modules([str(Path(__file__).parents[2] / "outputs/alerts/channels")])
    return [module.name for module in modules if not module.name.startswith("_")]


def _known_type(name: str) -> str:
    if name not in _types():
        raise ValueError(f"is no type of channel; {suggest(name, _types())}")
    return name


def _mail_address(text: str) -> str:
    if not re.fullmatch(r"[^\s@<>,;]+@[^\s@<>,;]+", text):
        raise ValueError(f"expected one address such as ops@example.com, found {text!r}")
    return text


Address = Annotated[str, AfterValidator(_mail_address)]


class Channel(Declared):
    type: Annotated[AnyCase[str], AfterValidator(_known_type)]
    url: Secret | None = None
    """Whoever has a webhook's address can post to it, so it is only named."""
    to: OneOrMore[Address] = ()
    """For mail. By default the environment's `recipients`."""
    topics: OneOrMore[Literal[Topic, "rest"]] = ()
    """By default all. `rest` is those that no channel names."""

    @model_validator(mode="before")
    @classmethod
    def _is_no_bare_address(cls, given: object) -> object:
        if isinstance(given, str):  # The usual message would repeat it.
            raise ValueError("expected {type: slack, url: {secret: NAME}}, never the address")
        return given

    @model_validator(mode="after")
    def _has_its_kind_of_address(self) -> Self:
        if self.type == MAIL and self.url:
            raise ValueError("mail takes `to`, and no `url`")
        if self.type != MAIL and (self.to or not self.url):
            raise ValueError(f"{self.type} takes `url: {{secret: NAME}}`, and no `to`")
        return self
