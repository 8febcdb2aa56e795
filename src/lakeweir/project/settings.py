"""`weir.yml`."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import Field, PositiveInt

from lakeweir.project.rules import Name
from lakeweir.project.schema import Declared, OneOrMore, TimeZone


class DuckDBSettings(Declared):
    """Past `memory_limit` the engine spills to disk."""

    memory_limit: Annotated[str, Field(pattern=r"^[0-9.]+ ?[MG]i?B$")] = "2500MB"
    threads: PositiveInt | None = None


class Budget(Declared):
    monthly: Decimal | None = None
    currency: str | None = None
    alerts: OneOrMore[Decimal] = ()
    kill_at: Decimal | None = None


class Environment(Declared):
    trial: bool = False
    teardown: bool = False
    budget: Budget | None = None


class Generate(Declared):
    start: date
    shares: Annotated[dict[Name, Annotated[Decimal, Field(gt=0)]], Field(min_length=1)]
    """Each generator in `generators/`, and its weight in the rows asked for."""


class Settings(Declared):
    name: Annotated[str, Field(min_length=1)]
    timezone: TimeZone = "UTC"
    duckdb: DuckDBSettings = DuckDBSettings()
    holidays: OneOrMore[date] = ()
    money_on_one_fact: bool = False
    generate: Generate | None = None
    budget: Budget | None = None
    environments: dict[str, Environment] = Field(default_factory=dict)
