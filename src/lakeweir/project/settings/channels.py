"""The `channels` of an environment, which say where each alert goes."""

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
"""A type of channel, and the name of the channel that `mail` and `recipients` imply."""
Topic = Literal["breaks", "deliveries", "pipeline", "spend"]


@cache
def _types() -> list[str]:
    """List the types of channel, one for each module, without importing the modules."""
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
    """One destination for alerts."""

    type: Annotated[AnyCase[str], AfterValidator(_known_type)]
    """`teams`, `slack`, `webhook` or `mail`."""
    url: Secret | None = None
    """The secret that holds the webhook's address. Every type but `mail` needs one."""
    to: OneOrMore[Address] = ()
    """The addresses for `mail`. By default the environment's `recipients`."""
    topics: OneOrMore[Literal[Topic, "rest"]] = ()
    """The topics to send, by default all. `rest` means those that no channel names."""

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
