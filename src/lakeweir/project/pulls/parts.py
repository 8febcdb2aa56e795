"""Types that every kind of `pull` shares: secrets, durations, URLs and incremental windows."""

import re
from contextlib import suppress
from datetime import timedelta
from typing import Annotated, Any, get_args
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from lakeweir.core.errors import suggest
from lakeweir.project.parsing.schema import Declared

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def web_address(text: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(text)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return text
    raise ValueError("expected an address such as https://example.com/payments.csv")


def _duration(value: object) -> timedelta:
    if not (found := re.fullmatch(r"([1-9][0-9]{0,4}) ?([smhd])", str(value))):
        raise ValueError(f"expected a time span such as 15m, 2h or 1d, found {value!r}")
    return timedelta(**{_UNITS[found[2]]: int(found[1])})


def _overlap(value: object) -> timedelta | int:
    if re.fullmatch("[1-9][0-9]*", str(value)):
        return int(str(value))
    with suppress(ValueError):
        return _duration(value)
    raise ValueError(
        "expected a time span such as 15m, 2h or 1d, or for a column of whole numbers a count "
        f"above 0; found {value!r}"
    )


def by_kind(union: Any, default: str | None = None, alone: Any = None) -> BeforeValidator:
    """Return a validator that picks a union's model by `kind`, keeping it out of error paths.

    `alone` has the kinds that need no other key, and so may be written as bare text.
    """
    models: tuple[type[Declared], ...] = get_args(union)
    kinds = {model.model_fields["kind"].default: model for model in models}

    def choose(given: object) -> Declared:
        fields = given if isinstance(given, dict) else {"kind": given}
        kind = str(fields.get("kind") or default or "").lower()
        if kind not in kinds:  # What was found is not shown: under `auth` it may be a secret.
            raise ValueError(f"needs a known `kind`; {suggest(kind, kinds)}")
        return kinds[kind].model_validate(fields | {"kind": kind})

    return BeforeValidator(choose, json_schema_input_type=union | alone if alone else union)


Duration = Annotated[timedelta, BeforeValidator(_duration), WithJsonSchema({"type": "string"})]
Text = Annotated[str, Field(min_length=1)]


class Secret(Declared):
    """The name of an environment variable on a laptop, and of a Key Vault secret in Azure."""

    secret: str

    @model_validator(mode="before")
    @classmethod
    def _is_only_named(cls, given: object) -> object:
        name = given.get("secret") if isinstance(given, dict) else None
        if not re.fullmatch(r"[A-Z][A-Z0-9_]{0,99}", name if isinstance(name, str) else ""):
            raise ValueError("expected a name in capitals, as {secret: API_TOKEN}, never the value")
        return given


class Incremental(Declared):
    """Each pull starts `overlap` before the highest value of `column` that was delivered."""

    column: Text
    """As the source names it: a column of the table, or a path in a record."""
    overlap: Annotated[
        timedelta | int, BeforeValidator(_overlap), WithJsonSchema({"type": ["string", "integer"]})
    ]

    @property
    def is_by_time(self) -> bool:
        return isinstance(self.overlap, timedelta)
