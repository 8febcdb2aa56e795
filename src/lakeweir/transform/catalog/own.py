"""What the toolkit says of its own columns and tables."""

from functools import cache
from importlib.resources import files
from typing import Annotated, Literal

import yaml

from lakeweir.project.parsing.schema import Declared, Shorthand

OWNER, DOMAIN = "Lakeweir", "operations"


class OwnColumn(Declared):
    meaning: str
    holds: Literal["rows", "keys", "digest", "names"] | None = None


class OwnTable(Declared):
    meaning: str
    grain: tuple[str, ...] = ()
    columns: dict[str, Annotated[OwnColumn, Shorthand("meaning")] | None]
    """None for one that other tables have too."""


class Own(Declared):
    columns: dict[str, Annotated[OwnColumn, Shorthand("meaning")]]
    tables: dict[str, OwnTable]


@cache
def own() -> Own:
    return Own.model_validate(yaml.safe_load((files(__package__) / "own.yml").read_bytes()))
