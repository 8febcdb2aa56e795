"""An entity's `without_manifest`: which files in its landing folder are deliveries, and when."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from lakeweir.project.parsing.schema import Declared, OneOrMore
from lakeweir.project.values.day_patterns import NAME, day_pattern

MODIFIED = "modified"


def _as_of(given: str) -> str:
    if given in (NAME, MODIFIED):
        return given
    if "%" not in given:
        raise ValueError(
            f"expected name, modified or a pattern such as '%d.%m.%Y', found {given!r}"
        )
    return day_pattern(given)


class WithoutManifest(Declared):
    files: OneOrMore[Annotated[str, Field(min_length=1)]] = ("*",)
    """Patterns of names, such as `*.csv`."""
    as_of: Annotated[str, AfterValidator(_as_of)] | None = None
    """Where a file's `as_of` comes from: `name`, `modified`, or a pattern for its name."""
    wait_for_checksum: bool = False
    settle_seconds: Annotated[int, Field(ge=0, le=86_400)] | None = None
    """How long a file must have stayed the same, unless something shows that it is whole."""


def _switched(given: Any) -> Any:
    return {"true": {}, "false": None}.get(str(given).lower(), given)


Switch = BeforeValidator(_switched, json_schema_input_type=bool | WithoutManifest)
